//! Grows a lexicon from a few seed words.

mod basilisk;
mod graph;
mod links;
mod text;
mod wordnet;

use std::path::PathBuf;

use clap::ValueEnum;

use super::Scores;
use super::degree::is_grammar;
use crate::ingest::input::InputError;
use crate::text::english::opinion_words::subjective_nouns;
use crate::text::tokens;
use crate::util::Progress;
use graph::{Link, Names, merged};
use text::Text;

pub use text::Sample;

/// What each kind of link weighs against a conjunction.
const ASSOCIATION: f64 = 0.1;
const FORM: f64 = 0.5;
const WORDNET: f64 = 4.0;
/// What the first of Basilisk's nouns gains in strength.
const NOUN_BONUS: f64 = 0.5;
/// A word is particular to a target if it is so many standard deviations commoner there.
const PARTICULAR: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// Words that stand near each other (Turney)
    Pmi,
    /// Words that "and" or "but" joins (Hatzivassiloglou and McKeown)
    Conjunctions,
    /// Synonyms and antonyms
    Wordnet,
    /// Nouns and their patterns, bootstrapped from each other (Riloff)
    Basilisk,
}

pub struct Growth {
    pub seeds: Scores,
    pub methods: Vec<Method>,
    pub wordnet: Option<PathBuf>,
    /// The most words of each polarity.
    pub count: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum GrowthError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(
        "every {polarity} seed is missing from {source_name}, or too rare there: {seeds}; give seeds that it has"
    )]
    NoSeeds { polarity: &'static str, source_name: &'static str, seeds: String },
}

impl Growth {
    /// From the most positive word to the most negative.
    pub fn grow(
        &self,
        sample: &Sample,
        progress: &dyn Progress,
    ) -> Result<Vec<(String, f32)>, GrowthError> {
        progress.step("Linking the words", 0);
        let mut names = Names::default();
        let text = Text::of(sample, &mut names);
        let links = self.links(&text, &mut names)?;
        let seeds = self.seeds_among(&text, &names, progress)?;
        progress.step("Spreading the polarity", 0);
        let mut scores = graph::polarities(&links, &seeds);
        let top = scores
            .iter()
            .zip(&seeds)
            .filter(|&(_, seed)| *seed == 0.0)
            .map(|(score, _)| score.abs())
            .fold(f64::MIN_POSITIVE, f64::max);
        // The root keeps all but the first few words from looking faint.
        for (score, &seed) in scores.iter_mut().zip(&seeds) {
            *score = if seed == 0.0 { (score.abs() / top).sqrt().copysign(*score) } else { seed };
        }
        if self.methods.contains(&Method::Basilisk) {
            self.add_nouns(&text, &names, &seeds, &mut scores);
        }
        for (score, _) in
            scores.iter_mut().zip(&names.all).filter(|&(_, word)| tokens(word).all(is_grammar))
        {
            *score = 0.0;
        }
        if sample.about_target() > 0 {
            keep_particular(&text, sample.about_target(), &mut scores);
        }
        let strongest = [1.0, -1.0].map(|sign| strongest(&scores, sign, self.count));
        let all = strongest[0].iter().chain(strongest[1].iter().rev());
        Ok(all.map(|&word| (names.all[word].clone(), scores[word] as f32)).collect())
    }

    fn links(&self, text: &Text, names: &mut Names) -> Result<Vec<Link>, InputError> {
        let (mut links, has) = (Vec::new(), |method| self.methods.contains(&method));
        let is_alone = self.methods == [Method::Basilisk];
        let gradability: Vec<f64> = (0..text.words.len() as u32)
            .map(|word| links::gradability(text, names, word))
            .collect();
        let graded = |weight: f64| {
            let of = |word: u32| gradability[word as usize];
            move |(ends, link_weight): Link| {
                (ends, link_weight * weight * of(ends[0]) * of(ends[1]))
            }
        };
        if has(Method::Pmi) || is_alone {
            links.extend(links::associations(text).into_iter().map(graded(ASSOCIATION)));
        }
        if has(Method::Conjunctions) || is_alone {
            links.extend(links::conjunctions(text, names).into_iter().map(graded(1.0)));
            links.extend(
                links::forms(text, names).into_iter().map(|(ends, weight)| (ends, FORM * weight)),
            );
        }
        if let Some(folder) = &self.wordnet
            && has(Method::Wordnet)
        {
            links.extend(
                wordnet::links(folder, names)?
                    .into_iter()
                    .map(|(ends, weight)| (ends, WORDNET * weight)),
            );
        }
        Ok(merged(links))
    }

    /// For each word, its score as a seed or 0.
    fn seeds_among(
        &self,
        text: &Text,
        names: &Names,
        progress: &dyn Progress,
    ) -> Result<Vec<f64>, GrowthError> {
        let has_wordnet = self.methods.contains(&Method::Wordnet);
        let source_name = match (text.words.is_empty(), has_wordnet) {
            (true, true) => "WordNet",
            (false, true) => "both the corpus and WordNet",
            (_, false) => "the corpus",
        };
        let mut scores = vec![0.0; names.all.len()];
        for (polarity, sign) in [("positive", 1.0), ("negative", -1.0)] {
            let (mut missing, mut has_any) = (Vec::new(), false);
            for (word, &score) in self.seeds.iter().filter(|&(_, score)| score * sign > 0.0) {
                let is_usable = |&word: &u32| has_wordnet || text.word(word).is_candidate();
                match names.get(word).filter(is_usable) {
                    Some(place) => (scores[place as usize], has_any) = (score.into(), true),
                    None => missing.push(word.as_str()),
                }
            }
            let seeds = missing[..missing.len().min(20)].join(", ")
                + if missing.len() > 20 { ", …" } else { "" };
            if !has_any {
                return Err(GrowthError::NoSeeds { polarity, source_name, seeds });
            } else if !missing.is_empty() {
                progress.warn(&format!("these {polarity} seeds are missing from {source_name}, or too rare there: {seeds}"));
            }
        }
        Ok(scores)
    }

    /// Seeds are mostly adjectives, so the nouns also start from factmill's own.
    fn add_nouns(&self, text: &Text, names: &Names, seeds: &[f64], scores: &mut [f64]) {
        let mut known = seeds.to_vec();
        for (place, score) in
            subjective_nouns().filter_map(|(noun, score)| Some((names.get(noun)?, score)))
        {
            if seeds[place as usize] == 0.0 {
                known[place as usize] = score.into();
            }
        }
        let nouns = basilisk::nouns(text, known, scores);
        if self.methods == [Method::Basilisk] {
            scores.copy_from_slice(seeds);
        }
        for (rank, &(noun, sign)) in nouns.iter().enumerate() {
            let bonus = NOUN_BONUS * (1.0 - rank as f64 / nouns.len() as f64);
            let score = &mut scores[noun as usize];
            *score = sign * ((*score * sign).max(0.0) + bonus).min(1.0);
        }
    }
}

fn strongest(scores: &[f64], sign: f64, count: usize) -> Vec<usize> {
    let mut all: Vec<usize> =
        (0..scores.len()).filter(|&word| scores[word] * sign >= 0.001).collect();
    all.sort_by(|&a, &b| scores[b].abs().total_cmp(&scores[a].abs()));
    all.truncate(count);
    all
}

/// The text's first `sentences` are about the target.
fn keep_particular(text: &Text, sentences: usize, scores: &mut [f64]) {
    let mut counts = vec![0.0; scores.len()];
    text.sentences().take(sentences).flatten().for_each(|&word| counts[word as usize] += 1.0);
    let share =
        counts.iter().sum::<f64>() / text.sentences().map(<[u32]>::len).sum::<usize>() as f64;
    for (place, (score, count)) in scores.iter_mut().zip(counts).enumerate() {
        let expected = share * text.words.get(place).map_or(0.0, |word| f64::from(word.count));
        if count < 2.0 || count - expected < PARTICULAR * (expected * (1.0 - share)).sqrt() {
            *score = 0.0;
        }
    }
}
