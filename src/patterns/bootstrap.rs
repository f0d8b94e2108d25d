//! Grows one relation's patterns from its seeds: patterns give pairs, and pairs give patterns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, Ordered};
use crate::align::Label;
use crate::base::EntityId;
use crate::extractor::Claim;
use crate::learn::Examples;

pub const MAX_ROUNDS: usize = 4;
/// A pattern needs this many seeds, or one more of seeds and promoted pairs together.
const MIN_SEEDS: u32 = 2;
/// Patterns below this confidence are forgotten, and those from `TRUSTED` up promote their pairs.
const KEPT: f64 = 0.03;
const TRUSTED: f64 = 0.6;
/// The pairs that count against any pattern beforehand, by its looseness.
const SCEPTICISM: [f64; 4] = [0.8, 1.0, 2.0, 3.0];
/// Where the KB has only seeds, so many pairs that it lacks count as one wrong one.
const UNKNOWN_PER_WRONG: f64 = 100.0;
/// A promoted pair counts as this much of a seed.
const PROMOTED_WEIGHT: f64 = 0.5;
/// A round promotes at most this many pairs for each that is known.
const GROWTH: usize = 5;
/// Each round's confidence is this share of the one before, since it rests on guesses.
const DECAY: f64 = 0.95;
/// A round has drifted when the KB contradicts this share of what it finds and can judge.
const DRIFT: f64 = 0.4;

/// The pairs outside one fold.
pub struct Ground<'a> {
    index: &'a Index,
    examples: Examples<'a>,
    visible: Vec<bool>,
    /// For each pattern, its pairs and those of them that the KB relates.
    counts: Vec<[u32; 2]>,
}

/// What is known of a relation beforehand.
pub struct Seeds {
    pub target: u16,
    pub symmetric: bool,
    /// Sorted.
    pub pairs: Vec<Ordered>,
    /// None if the KB may have no more than a few seeds of it.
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
    credit: f64,
}

impl<'a> Ground<'a> {
    pub fn new(index: &'a Index, examples: Examples<'a>, held_out: Option<usize>) -> Self {
        let bags = 0..examples.pairs.len();
        let visible: Vec<bool> = bags.clone().map(|bag| Some(examples.fold_of(bag)) != held_out).collect();
        let marks: Vec<[bool; 2]> = bags.map(|bag| [visible[bag], visible[bag] && !examples.labels[bag].is_empty()]).collect();
        let count = |id: usize| {
            index.pairs_of((id as u32) << 1).fold([0, 0], |[pairs, related], pair| {
                let [is_visible, is_related] = marks[(pair >> 1) as usize];
                [pairs + u32::from(is_visible), related + u32::from(is_related)]
            })
        };
        Self { index, examples, counts: (0..index.keys.len()).map(count).collect(), visible }
    }

    pub fn sees(&self, pair: Ordered) -> bool {
        self.visible[(pair >> 1) as usize]
    }

    /// The pair's facts, with `reversed` counted from this order of it.
    fn labels(&self, pair: Ordered) -> impl Iterator<Item = Label> {
        self.examples.labels[(pair >> 1) as usize].iter().map(move |label| label.flipped(pair & 1 == 1))
    }

    fn subject(&self, pair: Ordered) -> EntityId {
        self.examples.pairs[(pair >> 1) as usize].entities()[(pair & 1) as usize]
    }
}

pub struct Bootstrap<'a> {
    ground: &'a Ground<'a>,
    seeds: &'a Seeds,
    /// The seeds and the promoted pairs.
    known: FxHashSet<Ordered>,
    /// Their subjects, if a subject seems to have one object.
    subjects: FxHashSet<EntityId>,
    has_one_object: bool,
    /// The facts that the seeds have besides, which are therefore no rivals.
    companions: FxHashSet<Label>,
    support: FxHashMap<Ordered, Support>,
    pub found: FxHashMap<Ordered, Found>,
}

impl<'a> Bootstrap<'a> {
    pub fn run(ground: &'a Ground, seeds: &'a Seeds) -> Self {
        let known: FxHashSet<Ordered> = seeds.pairs.iter().copied().filter(|&pair| ground.sees(pair)).collect();
        let subjects: FxHashSet<EntityId> = known.iter().map(|&pair| ground.subject(pair)).collect();
        let mut companions: FxHashMap<Label, usize> = FxHashMap::default();
        let mut support: FxHashMap<Ordered, Support> = FxHashMap::default();
        for &pair in &known {
            ground.labels(pair).for_each(|label| *companions.entry(label).or_default() += 1);
            for pattern in ground.index.patterns_of(pair, |_| true) {
                support.entry(pattern).or_default().seeds += 1;
            }
        }
        let is_usual = |&(_, pairs): &(Label, usize)| pairs * 5 >= known.len();
        let mut bootstrap = Self {
            ground,
            seeds,
            has_one_object: subjects.len() * 5 >= known.len() * 4,
            companions: companions.into_iter().filter(is_usual).map(|(label, _)| label).collect(),
            known,
            subjects,
            support,
            found: FxHashMap::default(),
        };
        for round in 0..MAX_ROUNDS {
            if !bootstrap.find_patterns(round) || round + 1 == MAX_ROUNDS || !bootstrap.promote_pairs() {
                break;
            }
        }
        bootstrap
    }

    fn is_trusted(&self, pattern: Ordered) -> bool {
        self.found.get(&pattern).is_some_and(|found| found.trusted_in.is_some())
    }

    /// Whether the KB relates the pair in a rival way, or its subject has another object.
    pub fn contradicts(&self, pair: Ordered) -> bool {
        let is_rival = |label: Label| !self.companions.contains(&label);
        let is_own = |label: Label| label == Label { target: self.seeds.target, reversed: false };
        let is_taken = |pair: Ordered| self.has_one_object && self.subjects.contains(&self.ground.subject(pair));
        !self.known.contains(&pair)
            && !self.ground.labels(pair).any(is_own)
            && (self.ground.labels(pair).any(is_rival) || is_taken(pair) || self.seeds.symmetric && is_taken(pair ^ 1))
    }

    fn visible_pairs(&self, pattern: Ordered) -> impl Iterator<Item = Ordered> {
        self.ground.index.pairs_of(pattern).filter(|&pair| self.ground.sees(pair))
    }

    /// Right pairs over right and wrong ones. A pair that the KB lacks counts as wrong by the
    /// chance that the KB would have had it.
    fn confidence(&self, pattern: Ordered, support: Support) -> f64 {
        let [pairs, related] = self.ground.counts[(pattern >> 1) as usize].map(f64::from);
        let (right, seeds) = (f64::from(support.seeds) + support.credit, f64::from(support.seeds));
        let unknown_weight = self.seeds.coverage.unwrap_or(1.0 / UNKNOWN_PER_WRONG);
        let scepticism = SCEPTICISM[usize::from(self.ground.index.key(pattern).looseness())];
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
        let is_new = |&(&pattern, support): &(&Ordered, &Support)| match round {
            0 => support.seeds >= MIN_SEEDS,
            _ => support.promoted > 0 && support.seeds + support.promoted > MIN_SEEDS && !self.is_trusted(pattern),
        };
        let judge = |(&pattern, &support): (&Ordered, &Support)| {
            let confidence = self.confidence(pattern, support) * DECAY.powi(round as i32);
            let is_trusted = confidence >= TRUSTED && self.ground.index.key(pattern).has_content_word();
            (pattern, Found { confidence, trusted_in: is_trusted.then_some(round) })
        };
        let mut found: Vec<_> = self.support.iter().filter(is_new).map(judge).collect();
        found.retain(|(_, own)| if round == 0 { own.confidence >= KEPT } else { own.trusted_in.is_some() });
        let trusted = found.iter().filter(|(_, own)| own.trusted_in.is_some());
        let pairs: FxHashSet<Ordered> = trusted.flat_map(|&(pattern, _)| self.visible_pairs(pattern)).collect();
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
        let mut beliefs: FxHashMap<Ordered, (f64, u32)> = FxHashMap::default();
        for (&pattern, found) in self.found.iter().filter(|(_, own)| own.trusted_in.is_some()) {
            let belief = Claim { confidence: found.confidence, coverage: self.seeds.coverage.unwrap_or(0.0) }.though_missing();
            for pair in self.visible_pairs(pattern).filter(|_| belief >= TRUSTED) {
                let (best, patterns) = beliefs.entry(pair).or_default();
                (*best, *patterns) = (best.max(belief), *patterns + 1);
            }
        }
        let mut best: Vec<_> = beliefs.into_iter().filter(|&(pair, _)| !self.known.contains(&pair) && !self.contradicts(pair)).collect();
        best.sort_by(|a, b| b.1.0.total_cmp(&a.1.0).then(b.1.1.cmp(&a.1.1)).then(a.0.cmp(&b.0)));
        best.truncate(GROWTH * self.known.len());
        for &(pair, (belief, _)) in &best {
            if self.contradicts(pair) && !self.known.contains(&(pair ^ 1)) {
                continue;
            }
            // Only the pair's other sentences count, or a pattern would vouch for its own variants.
            let is_other = |patterns: &[Ordered]| !patterns.iter().any(|&own| self.is_trusted(own));
            for pattern in self.ground.index.patterns_of(pair, is_other) {
                let support = self.support.entry(pattern).or_default();
                support.promoted += 1;
                support.credit += PROMOTED_WEIGHT * belief;
            }
            self.known.insert(pair);
            self.subjects.insert(self.ground.subject(pair));
        }
        !best.is_empty()
    }
}
