//! Words linked by signed weights, over which the seeds' polarity spreads.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

const ROUNDS: usize = 20;
/// The share of a word's polarity that it passes on.
const PASSED_ON: f64 = 0.9;
/// In the last vote, this share of the words have a full voice, and a seed has several.
const FULL_VOICES: f64 = 0.03;
const SEED_VOICES: f64 = 3.0;

/// A positive weight says that two words are alike in polarity, and a negative one that they differ.
pub type Link = ([u32; 2], f64);

#[derive(Default)]
pub struct Names {
    pub all: Vec<String>,
    places: FxHashMap<String, u32>,
}

impl Names {
    pub fn add(&mut self, word: &str) -> u32 {
        self.get(word).unwrap_or_else(|| {
            self.places.insert(word.into(), self.all.len() as u32);
            self.all.push(word.into());
            self.all.len() as u32 - 1
        })
    }

    pub fn get(&self, word: &str) -> Option<u32> {
        self.places.get(word).copied()
    }
}

/// Adds up the links between the same two words, and sorts them.
pub fn merged(mut links: Vec<Link>) -> Vec<Link> {
    links.retain(|own| own.0[0] != own.0[1]);
    links.iter_mut().for_each(|own| own.0.sort_unstable());
    links.par_sort_by_key(|own| own.0);
    links.dedup_by(|later, kept| {
        later.0 == kept.0 && {
            kept.1 += later.1;
            true
        }
    });
    links
}

fn received(links: &[Link], values: &[f64], weight: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; values.len()];
    for &(ends, own) in links {
        let [first, second] = ends.map(|own| own as usize);
        sums[first] += weight(own) * values[second];
        sums[second] += weight(own) * values[first];
    }
    sums
}

/// Spreading alone ranks highest whatever stood beside a seed once. So its result only gives each word
/// a voice, and a word's polarity is the vote of its neighbours, over the spread that chance would give it.
pub fn polarities(links: &[Link], seeds: &[f64]) -> Vec<f64> {
    let ones = vec![1.0; seeds.len()];
    let roots: Vec<f64> =
        received(links, &ones, f64::abs).iter().map(|own| (own + 1.0).sqrt()).collect();
    let volume: f64 = roots.iter().map(|own| own * own).sum();
    let mut spread = seeds.to_vec();
    for _ in 0..ROUNDS {
        let shares: Vec<f64> = spread.iter().zip(&roots).map(|(own, root)| own / root).collect();
        let sums = received(links, &shares, |own| own);
        // Without this, the polarity with the commoner seeds would colour every word.
        let drift = sums.iter().sum::<f64>() / volume;
        for (at, own) in spread.iter_mut().enumerate() {
            *own = PASSED_ON * (sums[at] / roots[at] - drift * roots[at]) + seeds[at];
        }
    }
    let mut sizes: Vec<f64> =
        spread.iter().zip(&roots).filter(|own| *own.1 > 1.0).map(|own| own.0.abs()).collect();
    sizes.sort_unstable_by(|a, b| b.total_cmp(a));
    let full = sizes
        .get((FULL_VOICES * sizes.len() as f64) as usize)
        .map_or(1.0, |own| own.max(f64::MIN_POSITIVE));
    let voice = |(own, seed): (&f64, &f64)| {
        if *seed == 0.0 { (own / full).clamp(-1.0, 1.0) } else { SEED_VOICES * seed }
    };
    let votes =
        received(links, &spread.iter().zip(seeds).map(voice).collect::<Vec<_>>(), |own| own);
    let chance = received(links, &ones, |own| own * own);
    votes.iter().zip(chance).map(|(vote, chance)| vote / (chance + 1.0).sqrt()).collect()
}
