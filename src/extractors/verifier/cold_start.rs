//! Finds a relation that has `says` and too few facts. The verifier labels the likeliest sentences, a
//! linear classifier learns from those which sentences are worth reading, and the verifier checks them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::highest_log_odds;
use super::inference::Hypothesis;
use crate::dataset::align::Label;
use crate::dataset::features::features;
use crate::extractors::TrainingInput;
use crate::ingest::corpus::Passage;
use crate::ingest::kb::{Kb, Type};
use crate::ml::encoder::{EncoderError, EntailmentModel};
use crate::ml::linear::sigmoid;
use crate::text::{Token, WordClass, tokens};

/// The most sentences of one bag that are considered.
pub const SENTENCES_PER_BAG: usize = 16;
/// The classifier learns from a sample of at most so many sentences.
const POOL_SENTENCES: usize = 200_000;
/// The budget is spent in so many equal parts. The last is for what the finished classifier finds.
const ROUNDS: usize = 4;
const EPOCHS: usize = 8;
const RATE: f32 = 0.1;
/// For each labelled sentence, so many unread ones are taken as weak negative examples.
const UNREAD_PER_LABELLED: usize = 2;
const UNREAD_WEIGHT: f32 = 0.3;
/// What the log-odds gain by a word of the hypothesis, and lose with the log of the mentions' distance.
const KEYWORD_BETWEEN: f32 = 3.0;
const KEYWORD_OUTSIDE: f32 = 1.5;
const DISTANCE: f32 = 0.7;

#[derive(Serialize, Deserialize)]
pub struct ColdStart {
    pub target: u16,
    pub is_symmetric: bool,
    types: [Vec<Type>; 2],
    /// The stems of the hypotheses' words.
    keywords: Vec<u64>,
    bias: f32,
    /// Sorted by feature.
    weights: Vec<(u64, f32)>,
    /// A sentence with lower log-odds is not read. None if the budget allows all.
    least_read: Option<f32>,
}

/// One order of one sentence, as the classifier sees it.
struct Row {
    bag: usize,
    sentence: usize,
    /// In the order of the text.
    label: Label,
    prior: f32,
    features: Vec<u64>,
}

impl ColdStart {
    pub fn train(
        target: u16,
        hypotheses: &[Hypothesis],
        input: TrainingInput,
        entailment: &dyn EntailmentModel,
        budget: usize,
    ) -> Result<Self, EncoderError> {
        let TrainingInput { bags, kb, targets, progress, .. } = input;
        let described = &targets.all[usize::from(target)];
        let words = hypotheses.iter().flat_map(|hypothesis| tokens(&hypothesis.0));
        let keywords = words.filter(|word| {
            matches!(word.class(), WordClass::Open | WordClass::Past)
                && !word.is_any(&["subject", "object"])
        });
        let mut relation = Self {
            target,
            is_symmetric: described.symmetric,
            types: described.types.clone(),
            keywords: keywords.map(|word| word.stem).collect(),
            bias: 0.0,
            weights: Vec::new(),
            least_read: None,
        };
        let pooled_bags =
            bags.len().min(bags.len() * POOL_SENTENCES / bags.sentence_count().max(1));
        let pool: Vec<Row> = (0..pooled_bags)
            .into_par_iter()
            .flat_map_iter(|bag| relation.rows_of(bag, input))
            .collect();
        let budget = budget / hypotheses.len();
        if pool.len() * bags.len() <= budget * pooled_bags {
            return Ok(relation);
        }

        let per_round = (budget / ROUNDS).max(1);
        let mut labels: Vec<Option<f32>> = vec![None; pool.len()];
        progress.step(
            &format!("Labelling sentences for {}", described.relation),
            ((ROUNDS - 1) * per_round * hypotheses.len()) as u64,
        );
        for _ in 1..ROUNDS {
            let chosen: Vec<usize> = relation
                .ranked_unread(&pool, &labels)
                .into_iter()
                .take(per_round)
                .map(|(_, row)| row)
                .collect();
            let asked = chosen.iter().map(|&row| {
                let Row { bag, sentence, label, .. } = pool[row];
                (bags.get(bag).sentence(sentence), label, hypotheses)
            });
            for (&row, log_odds) in
                chosen.iter().zip(highest_log_odds(entailment, asked, kb, progress)?)
            {
                labels[row] = Some(super::confidence(log_odds));
            }
            relation.fit(&pool, &labels);
        }
        // The pool may be a sample, and the rest of the corpus has as many sentences above any score.
        let allowed = per_round * pooled_bags / bags.len();
        relation.least_read =
            relation.ranked_unread(&pool, &labels).get(allowed).map(|&(score, _)| score);
        Ok(relation)
    }

    /// The orders in which a sentence is worth the verifier's time.
    pub fn worth_reading(&self, passage: &Passage, kb: &Kb) -> Vec<Label> {
        let mut labels = self.possible_labels(passage, kb);
        if let Some(least) = self.least_read {
            labels.retain(|&label| {
                self.score(self.prior(passage), &self.features(passage, label)) > least
            });
        }
        labels
    }

    fn possible_labels(&self, passage: &Passage, kb: &Kb) -> Vec<Label> {
        let labels = [false, true].map(|reversed| Label { target: self.target, reversed });
        let fitting = labels
            .into_iter()
            .filter(|&label| passage.sentence.may_have(&self.types, label.reversed, kb));
        fitting.take(if self.is_symmetric { 1 } else { 2 }).collect()
    }

    fn rows_of(&self, place: usize, TrainingInput { bags, kb, .. }: TrainingInput) -> Vec<Row> {
        let (bag, mut rows) = (bags.get(place), Vec::new());
        for sentence in 0..bag.size().min(SENTENCES_PER_BAG) {
            let passage = bag.passage(sentence);
            if passage.doubt().is_some() {
                continue;
            }
            for label in self.possible_labels(&passage, kb) {
                let (prior, features) = (self.prior(&passage), self.features(&passage, label));
                rows.push(Row { bag: place, sentence, label, prior, features });
            }
        }
        rows
    }

    /// The log-odds before anything is learned.
    fn prior(&self, passage: &Passage) -> f32 {
        let has_keyword =
            |tokens: &[Token]| tokens.iter().any(|token| self.keywords.contains(&token.stem));
        let middle = &passage.tokens[passage.middle()];
        let bonus = if has_keyword(middle) {
            KEYWORD_BETWEEN
        } else if has_keyword(&passage.tokens) {
            KEYWORD_OUTSIDE
        } else {
            0.0
        };
        bonus - DISTANCE * libm::logf(middle.len().max(2) as f32)
    }

    fn features(&self, passage: &Passage, label: Label) -> Vec<u64> {
        let directed = features(passage).into_iter().map(|feature| {
            let is_reversed = !self.is_symmetric && label.reversed != feature.is_crossed();
            2 * u64::from(feature.key()) + u64::from(is_reversed)
        });
        directed.collect()
    }

    fn score(&self, prior: f32, features: &[u64]) -> f32 {
        let weight = |feature: &u64| {
            self.weights
                .binary_search_by_key(feature, |&(known, _)| known)
                .map_or(0.0, |place| self.weights[place].1)
        };
        prior + self.bias + features.iter().map(weight).sum::<f32>()
    }

    /// With their scores, the highest first.
    fn ranked_unread(&self, pool: &[Row], labels: &[Option<f32>]) -> Vec<(f32, usize)> {
        let unread = (0..pool.len()).into_par_iter().filter(|&row| labels[row].is_none());
        let mut ranked: Vec<_> =
            unread.map(|row| (self.score(pool[row].prior, &pool[row].features), row)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    /// Logistic regression by AdaGrad, on the verifier's confidences.
    fn fit(&mut self, pool: &[Row], labels: &[Option<f32>]) {
        struct Weight {
            value: f32,
            squares: f32,
        }
        const START: Weight = Weight { value: 0.0, squares: 0.1 };
        let step = |weight: &mut Weight, slope: f32| {
            weight.squares += slope * slope;
            weight.value -= RATE * slope / weight.squares.sqrt();
        };
        let labelled = labels.iter().flatten().count();
        let stride = (pool.len() / (UNREAD_PER_LABELLED * labelled).max(1)).max(1);
        let (mut weights, mut bias) = (FxHashMap::<u64, Weight>::default(), START);
        for epoch in 0..EPOCHS {
            for (place, (row, label)) in pool.iter().zip(labels).enumerate() {
                let (truth, importance) = match label {
                    Some(confidence) => (*confidence, 1.0),
                    None if (place + epoch) % stride == 0 => (0.0, UNREAD_WEIGHT),
                    None => continue,
                };
                let learned: f32 = row
                    .features
                    .iter()
                    .filter_map(|feature| Some(weights.get(feature)?.value))
                    .sum();
                let slope = importance * (sigmoid(row.prior + bias.value + learned) - truth);
                step(&mut bias, slope);
                row.features
                    .iter()
                    .for_each(|&feature| step(weights.entry(feature).or_insert(START), slope));
            }
        }
        self.bias = bias.value;
        self.weights =
            weights.into_iter().map(|(feature, weight)| (feature, weight.value)).collect();
        self.weights.sort_unstable_by_key(|&(feature, _)| feature);
    }
}
