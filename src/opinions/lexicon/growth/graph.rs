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
    links.retain(|&(ends, _)| ends[0] != ends[1]);
    links.iter_mut().for_each(|(ends, _)| ends.sort_unstable());
    links.par_sort_by_key(|&(ends, _)| ends);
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
    for &(ends, link_weight) in links {
        let [first, second] = ends.map(|end| end as usize);
        sums[first] += weight(link_weight) * values[second];
        sums[second] += weight(link_weight) * values[first];
    }
    sums
}

/// Spreading alone ranks highest whatever stood beside a seed once. So its result only gives each word
/// a voice, and a word's polarity is the vote of its neighbours, over the spread that chance would give it.
pub fn polarities(links: &[Link], seeds: &[f64]) -> Vec<f64> {
    let ones = vec![1.0; seeds.len()];
    let roots: Vec<f64> =
        received(links, &ones, f64::abs).iter().map(|degree| (degree + 1.0).sqrt()).collect();
    let volume: f64 = roots.iter().map(|root| root * root).sum();
    let mut spread = seeds.to_vec();
    for _ in 0..ROUNDS {
        let shares: Vec<f64> =
            spread.iter().zip(&roots).map(|(score, root)| score / root).collect();
        let sums = received(links, &shares, |weight| weight);
        // Without this, the polarity with the commoner seeds would colour every word.
        let drift = sums.iter().sum::<f64>() / volume;
        for (at, score) in spread.iter_mut().enumerate() {
            *score = PASSED_ON * (sums[at] / roots[at] - drift * roots[at]) + seeds[at];
        }
    }
    let mut sizes: Vec<f64> = spread
        .iter()
        .zip(&roots)
        .filter(|&(_, root)| *root > 1.0)
        .map(|(score, _)| score.abs())
        .collect();
    sizes.sort_unstable_by(|a, b| b.total_cmp(a));
    let full = sizes
        .get((FULL_VOICES * sizes.len() as f64) as usize)
        .map_or(1.0, |size| size.max(f64::MIN_POSITIVE));
    let voice = |(score, seed): (&f64, &f64)| {
        if *seed == 0.0 { (score / full).clamp(-1.0, 1.0) } else { SEED_VOICES * seed }
    };
    let votes =
        received(links, &spread.iter().zip(seeds).map(voice).collect::<Vec<_>>(), |weight| weight);
    let chance = received(links, &ones, |weight| weight * weight);
    votes.iter().zip(chance).map(|(vote, chance)| vote / (chance + 1.0).sqrt()).collect()
}
