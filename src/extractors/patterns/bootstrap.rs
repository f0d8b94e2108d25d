//! Grows one relation's patterns from its seeds: patterns give pairs, and pairs give patterns.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Ordered;
use super::training_pairs::TrainingPairs;
use crate::dataset::align::{Label, MIN_PAIRS};
use crate::dataset::though_unlisted;
use crate::util::EntityId;

pub const MAX_ROUNDS: usize = 4;
/// A pattern needs this many seeds, or one more of seeds and promoted pairs together.
const MIN_SEEDS: u32 = 2;
/// Patterns below this confidence are forgotten, and those from `TRUSTED` up promote their pairs.
const KEPT: f64 = 0.15;
const KEPT_FROM_SEEDS: f64 = 0.05;
const TRUSTED: f64 = 0.6;
/// The pairs that count against any pattern beforehand, by its looseness.
const SCEPTICISM: [f64; 4] = [0.8, 1.0, 2.0, 3.0];
/// What a sentence says for its keyword, likewise.
const CLOSENESS: [f64; 4] = [1.0, 0.8, 0.35, 0.2];
/// Where the KB has only seeds, so many pairs that it lacks count as one wrong one. In a large corpus
/// it takes more, so that a pattern that matched every pair would have `WRONG_IF_EVERYWHERE`.
const UNKNOWN_PER_WRONG: f64 = 100.0;
const WRONG_IF_EVERYWHERE: f64 = 500.0;
/// A pattern gets this share of its keyword's other seeds, or half of that with `RARE_PATTERN` pairs.
const INHERITED: f64 = 0.7;
const RARE_PATTERN: f64 = 2.0;
const FEW_SENTENCES: f64 = 4.0;
/// A promoted pair counts as this much of a seed.
const PROMOTED_WEIGHT: f64 = 0.5;
/// A round promotes at most this many pairs for each that is known.
const GROWTH: usize = 5;
/// Each round's confidence is this share of the one before, since it rests on guesses.
const DECAY: f64 = 0.95;
/// A round has drifted when the KB contradicts this share of what it finds and can judge.
const DRIFT: f64 = 0.4;

/// What is known of a relation beforehand.
pub struct Seeds {
    pub target: u16,
    pub symmetric: bool,
    /// Sorted.
    pub pairs: Vec<Ordered>,
    /// The level of its propensity. None if the KB may have no more than a few seeds of it.
    pub coverage: Option<f64>,
}

impl Seeds {
    pub fn has(&self, pair: Ordered) -> bool {
        self.pairs.binary_search(&pair).is_ok()
    }
}

#[derive(Clone, Copy)]
pub struct Found {
    pub confidence: f64,
    /// The round from which it was trusted, counting from 0.
    pub trusted_in: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Support {
    seeds: u32,
    promoted: u32,
    /// What they are worth together.
    credit: f64,
}

pub struct Bootstrap<'a> {
    training_pairs: &'a TrainingPairs<'a>,
    seeds: &'a Seeds,
    /// The seeds and the promoted pairs.
    known: FxHashSet<Ordered>,
    /// Their subjects, if a subject seems to have one object.
    subjects: FxHashSet<EntityId>,
    has_one_object: bool,
    /// Two of five seeds that share a wording say more than two of twenty.
    strictness: f64,
    /// The facts that the seeds have besides, which are therefore no rivals.
    companions: FxHashSet<Label>,
    support: FxHashMap<Ordered, Support>,
    /// Likewise for the patterns' keywords, if there are only seeds.
    keywords: FxHashMap<Ordered, Support>,
    pub found: FxHashMap<Ordered, Found>,
}

impl<'a> Bootstrap<'a> {
    pub fn run(training_pairs: &'a TrainingPairs, seeds: &'a Seeds) -> Self {
        let known: FxHashSet<Ordered> =
            seeds.pairs.iter().copied().filter(|&pair| training_pairs.sees(pair)).collect();
        let subjects: FxHashSet<EntityId> =
            known.iter().map(|&pair| training_pairs.subject(pair)).collect();
        let mut companions: FxHashMap<Label, usize> = FxHashMap::default();
        for &pair in &known {
            training_pairs
                .labels(pair)
                .for_each(|label| *companions.entry(label).or_default() += 1);
        }
        let is_usual = |&(_, pairs): &(Label, usize)| pairs * 5 >= known.len();
        let orders = if seeds.symmetric { 2.0 } else { 1.0 };
        let surplus = known.len() as f64 / orders / MIN_PAIRS as f64;
        let mut bootstrap = Self {
            training_pairs,
            seeds,
            strictness: if seeds.coverage.is_some() { 1.0 } else { surplus.sqrt().max(1.0) },
            has_one_object: subjects.len() * 5 >= known.len() * 4,
            companions: companions.into_iter().filter(is_usual).map(|(label, _)| label).collect(),
            known,
            subjects,
            support: FxHashMap::default(),
            keywords: FxHashMap::default(),
            found: FxHashMap::default(),
        };
        for &pair in seeds.pairs.iter().filter(|&&pair| training_pairs.sees(pair)) {
            let patterns = training_pairs.index.patterns_of(pair, |_| true);
            bootstrap.credit(pair, &patterns, None);
            if seeds.coverage.is_none() {
                bootstrap.credit_keywords(pair);
            }
        }
        for round in 0..MAX_ROUNDS {
            if !bootstrap.find_patterns(round)
                || round + 1 == MAX_ROUNDS
                || !bootstrap.promote_pairs()
            {
                break;
            }
        }
        bootstrap
    }

    /// Counts a seed, or a promoted pair with its belief, for some of its patterns.
    fn credit(&mut self, pair: Ordered, patterns: &[Ordered], belief: Option<f64>) {
        let mut weight = belief.map_or(1.0, |belief| PROMOTED_WEIGHT * belief);
        if self.seeds.coverage.is_none() {
            weight *= libm::pow(telling(self.training_pairs.index.sentences_of(pair).count()), 2.0);
        }
        for &pattern in patterns {
            let support = self.support.entry(pattern).or_default();
            *if belief.is_some() { &mut support.promoted } else { &mut support.seeds } += 1;
            support.credit += weight;
        }
    }

    /// Counts a seed for its keywords: more for one that is close to the mentions or is repeated.
    fn credit_keywords(&mut self, pair: Ordered) {
        let index = self.training_pairs.index;
        let mut closeness = BTreeMap::new();
        for sentence in index.sentences_of(pair) {
            let mut keywords: Vec<_> = sentence
                .filter_map(|pattern| {
                    Some((index.keyword(pattern)?, index.key(pattern).looseness()))
                })
                .collect();
            keywords.sort_unstable();
            keywords.dedup_by_key(|(keyword, _)| *keyword);
            for (keyword, looseness) in keywords {
                *closeness.entry(keyword).or_insert(0.0) += CLOSENESS[usize::from(looseness)];
            }
        }
        for (keyword, closeness) in closeness {
            let support = self.keywords.entry(keyword).or_default();
            support.seeds += 1;
            support.credit += f64::sqrt(closeness) * telling(index.sentences_of(pair).count());
        }
    }

    /// A tight pattern shares in the seeds that have its keyword in other wordings: "was born in"
    /// gains from "was born on 1 May in".
    fn with_keyword(&self, pattern: Ordered, support: Support) -> Support {
        if self.seeds.coverage.is_some() {
            return support;
        }
        let index = self.training_pairs.index;
        let all = index
            .keyword(pattern)
            .and_then(|keyword| self.keywords.get(&keyword))
            .copied()
            .unwrap_or_default();
        let pairs = f64::from(self.training_pairs.counts(pattern).pairs);
        let is_tight = index.key(pattern).looseness() <= 1;
        let share = if is_tight { INHERITED * pairs / (pairs + RARE_PATTERN) } else { 0.0 };
        let credit =
            support.credit + share * (all.credit.min(all.seeds.into()) - support.credit).max(0.0);
        Support {
            credit,
            seeds: if is_tight { all.seeds.max(support.seeds) } else { support.seeds },
            ..support
        }
    }

    fn is_trusted(&self, pattern: Ordered) -> bool {
        self.found.get(&pattern).is_some_and(|found| found.trusted_in.is_some())
    }

    /// Whether the KB relates the pair in a rival way, or its subject has another object.
    pub fn contradicts(&self, pair: Ordered) -> bool {
        let is_rival = |label: Label| !self.companions.contains(&label);
        let is_seed_label =
            |label: Label| label == Label { target: self.seeds.target, reversed: false };
        let is_taken = |pair: Ordered| {
            self.has_one_object && self.subjects.contains(&self.training_pairs.subject(pair))
        };
        !self.known.contains(&pair)
            && !self.training_pairs.labels(pair).any(is_seed_label)
            && (self.training_pairs.labels(pair).any(is_rival)
                || is_taken(pair)
                || self.seeds.symmetric && is_taken(pair ^ 1))
    }

    fn visible_pairs(&self, pattern: Ordered) -> impl Iterator<Item = Ordered> {
        self.training_pairs.index.pairs_of(pattern).filter(|&pair| self.training_pairs.sees(pair))
    }

    /// The mean propensity of a pattern's pairs that the KB lacks.
    fn propensity(&self, pattern: Ordered) -> Option<f64> {
        let attention = self.training_pairs.counts(pattern).mean_attention();
        Some(self.training_pairs.propensity(self.seeds.target, self.seeds.coverage?, attention))
    }

    /// Right pairs over right and wrong ones. A pair that the KB lacks counts as wrong by the
    /// chance that the KB would have had it.
    fn confidence(&self, pattern: Ordered, support: Support) -> f64 {
        let counts = self.training_pairs.counts(pattern);
        let [pairs, related] = [counts.pairs, counts.related].map(f64::from);
        let (right, seeds) = (self.with_keyword(pattern, support).credit, f64::from(support.seeds));
        let unknown_weight = self.propensity(pattern).unwrap_or(
            1.0 / UNKNOWN_PER_WRONG
                .max(self.training_pairs.all_pairs() as f64 / WRONG_IF_EVERYWHERE),
        );
        let scepticism = self.strictness
            * SCEPTICISM[usize::from(self.training_pairs.index.key(pattern).looseness())];
        let given = |wrong: f64| {
            let unknown = (pairs - seeds - wrong - f64::from(support.promoted)).max(0.0);
            right / (right + wrong + unknown_weight * unknown + scepticism)
        };
        // The closer look takes a pass over the pattern's pairs, which few patterns deserve.
        if self.seeds.coverage.is_some() || given(0.0) < TRUSTED {
            return given(related - seeds);
        }
        given(self.visible_pairs(pattern).filter(|&pair| self.contradicts(pair)).count() as f64)
    }

    /// Tells whether the round found patterns to trust.
    fn find_patterns(&mut self, round: usize) -> bool {
        let is_new = |&(&pattern, &support): &(&Ordered, &Support)| {
            let Support { seeds, promoted, .. } = self.with_keyword(pattern, support);
            match round {
                0 => seeds >= MIN_SEEDS,
                _ => promoted > 0 && seeds + promoted > MIN_SEEDS && !self.is_trusted(pattern),
            }
        };
        let judge = |(&pattern, &support): (&Ordered, &Support)| {
            let confidence = self.confidence(pattern, support) * DECAY.powi(round as i32);
            let is_trusted =
                confidence >= TRUSTED && self.training_pairs.index.keyword(pattern).is_some();
            (pattern, Found { confidence, trusted_in: is_trusted.then_some(round) })
        };
        let mut found: Vec<_> = self.support.iter().filter(is_new).map(judge).collect();
        let least = if self.seeds.coverage.is_some() { KEPT } else { KEPT_FROM_SEEDS };
        found.retain(|(_, learned)| {
            if round == 0 { learned.confidence >= least } else { learned.trusted_in.is_some() }
        });
        let trusted = found.iter().filter(|(_, learned)| learned.trusted_in.is_some());
        let pairs: FxHashSet<Ordered> =
            trusted.flat_map(|&(pattern, _)| self.visible_pairs(pattern)).collect();
        let right = pairs.iter().filter(|pair| self.known.contains(pair)).count();
        let wrong = pairs.iter().filter(|&&pair| self.contradicts(pair)).count();
        if round > 0 && wrong as f64 > DRIFT * (right + wrong) as f64 {
            return false;
        }
        self.found.extend(found);
        !pairs.is_empty()
    }

    /// Adds the surest new pairs to the known ones, and tells whether there were any.
    fn promote_pairs(&mut self) -> bool {
        #[derive(Default)]
        struct Backing {
            belief: f64,
            patterns: u32,
        }

        let mut beliefs: FxHashMap<Ordered, Backing> = FxHashMap::default();
        for (&pattern, found) in
            self.found.iter().filter(|(_, learned)| learned.trusted_in.is_some())
        {
            let belief = though_unlisted(found.confidence, self.propensity(pattern).unwrap_or(0.0));
            if belief < TRUSTED {
                continue;
            }
            for pair in self.visible_pairs(pattern) {
                let backing = beliefs.entry(pair).or_default();
                backing.belief = backing.belief.max(belief);
                backing.patterns += 1;
            }
        }
        let mut best: Vec<_> = beliefs
            .into_iter()
            .filter(|&(pair, _)| !self.known.contains(&pair) && !self.contradicts(pair))
            .collect();
        best.sort_by(|(pair_a, a), (pair_b, b)| {
            b.belief.total_cmp(&a.belief).then(b.patterns.cmp(&a.patterns)).then(pair_a.cmp(pair_b))
        });
        best.truncate(GROWTH * self.known.len());
        for &(pair, Backing { belief, .. }) in &best {
            if self.contradicts(pair) && !self.known.contains(&(pair ^ 1)) {
                continue;
            }
            // Only the pair's other sentences count, or a pattern would vouch for its own variants.
            let is_other =
                |patterns: &[Ordered]| !patterns.iter().any(|&pattern| self.is_trusted(pattern));
            self.credit(pair, &self.training_pairs.index.patterns_of(pair, is_other), Some(belief));
            self.known.insert(pair);
            self.subjects.insert(self.training_pairs.subject(pair));
        }
        !best.is_empty()
    }
}

/// How much a pair with so many sentences says about the wording of each.
fn telling(sentences: usize) -> f64 {
    libm::pow((FEW_SENTENCES / sentences as f64).min(1.0), 0.2)
}
