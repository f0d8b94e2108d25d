//! Scores one partition. This is all that runs on a cluster's workers, besides reading.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::dataset::align::{Bag, Bags, Tally};
use crate::graph::history::{BagState, BagStates, margin_below};
use crate::ingest::corpus::Batch;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::model::Model;
use crate::model::documents::DocumentScorer;
use crate::model::prediction::{Fact, FactKey, Scorer, Selection, fact_key};
use crate::opinions::{Opinion, OpinionFinder};
use crate::util::Pair;

/// A partition keeps this many of the candidates that are well under their threshold.
const RUNNERS_UP_KEPT: usize = 64;

pub struct Scoring<'a> {
    pub model: &'a Model,
    pub kb: &'a Kb,
    pub selection: Selection,
    /// Replaces the model's thresholds for new facts.
    pub least_published: Option<f64>,
    /// The bags that this same model has scored before.
    pub earlier: &'a BagStates,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scored {
    pub facts: Vec<Fact>,
    /// Only a run finds them.
    pub opinions: Vec<Opinion>,
    /// Those behind the facts of a run, for explaining them later.
    pub sentences: Vec<Batch>,
    /// The pairs about which nothing is inferred, in their order.
    pub doubted: Vec<Pair>,
    pub tally: Tally,
    pub states: BagStates,
    /// The bags that were scored, and not passed over.
    pub bags_scored: u64,
}

impl<'a> Scoring<'a> {
    /// With the model's own thresholds, and no earlier run.
    pub fn new(model: &'a Model, kb: &'a Kb, selection: Selection) -> Self {
        static UNSCORED: BagStates = BagStates(Vec::new());
        Self { model, kb, selection, least_published: None, earlier: &UNSCORED }
    }

    /// Passes over the bags that gave nothing before and have not changed. Those that gave a fact
    /// are scored again, since their evidence may have moved to another line.
    pub fn score(&self, bags: &Bags) -> Result<Scored, EncoderError> {
        let is_run = matches!(self.selection, Selection::NewFacts);
        let finder = if is_run { OpinionFinder::of(self.model) } else { None };
        let mut states: Vec<BagState> = bags.iter().map(|bag| BagState::of(bag, self.kb)).collect();
        let places: Vec<usize> =
            (0..bags.len()).filter(|&place| !self.earlier.gave_nothing(states[place])).collect();
        let wanted: Vec<Bag> = places.iter().map(|&place| bags.get(place)).collect();

        let (mut facts, mut opinions, mut doubted) = (Vec::new(), Vec::new(), Vec::new());
        let scorer = Scorer::new(self.model, self.kb)
            .publishing_from(self.least_published)
            .verifying_listed(matches!(self.selection, Selection::Blind));
        let fruitful = scorer.score(&wanted, |scores| {
            let before = facts.len() + opinions.len();
            facts.extend(scores.select(self.selection)?);
            opinions.extend(finder.iter().flat_map(|finder| finder.of_entities(scores)));
            let is_doubted = scores.rules_out_inference();
            doubted.extend(is_doubted.then_some(scores.bag.pair));
            Ok(is_doubted || facts.len() + opinions.len() > before)
        })?;
        for (place, is_fruitful) in places.into_iter().zip(fruitful) {
            states[place].fruitful = is_fruitful;
        }
        if let Some(finder) = finder {
            opinions.extend(finder.of_authors(bags)?);
        }
        let mut states = BagStates(states);
        facts.extend(self.infer(bags, &mut states)?);
        let mut sentences = Vec::new();
        if is_run && !facts.is_empty() {
            keep_best_runners_up(&mut facts);
            sentences.push(sentences_behind(&facts, bags));
        }
        Ok(Scored {
            facts,
            opinions,
            sentences,
            doubted,
            tally: Tally::of(bags, self.kb),
            states,
            bags_scored: wanted.iter().filter(|bag| bag.is_linked()).count() as u64,
        })
    }

    /// The facts of the partition's documents. Adds the states of their sections.
    fn infer(&self, bags: &Bags, states: &mut BagStates) -> Result<Vec<Fact>, EncoderError> {
        let Some(scorer) = DocumentScorer::new(self.model, self.kb) else { return Ok(Vec::new()) };
        let (mut wanted, mut places) = (Vec::new(), Vec::new());
        for section in bags.sections() {
            let state = BagState::of_section(section, self.kb);
            if !self.earlier.gave_nothing(state) {
                wanted.push(section);
                places.push(states.0.len());
            }
            states.0.push(state);
        }
        let mut facts = Vec::new();
        for (place, of_section) in
            places.into_iter().zip(scorer.select(&wanted, self.selection, self.least_published)?)
        {
            states.0[place].fruitful = !of_section.is_empty();
            facts.extend(of_section);
        }
        states.sort();
        keep_best_derivations(&mut facts);
        Ok(facts)
    }
}

/// Many documents may give one fact. A second derivation stands in if the first loses a premise.
fn keep_best_derivations(facts: &mut Vec<Fact>) {
    const KEPT: usize = 2;
    facts.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut counts: FxHashMap<FactKey, usize> = FxHashMap::default();
    facts.retain(|fact| {
        let count = counts.entry(fact_key(fact.triple())).or_default();
        *count += 1;
        *count <= KEPT
    });
}

/// A large corpus has millions. Those near their threshold all stay, since the next night needs them.
fn keep_best_runners_up(facts: &mut Vec<Fact>) {
    let is_distant = |fact: &Fact| {
        fact.is_runner_up()
            && fact.threshold.is_none_or(|threshold| fact.probability < margin_below(threshold))
    };
    let mut probabilities: Vec<f64> =
        facts.iter().filter(|fact| is_distant(fact)).map(|fact| fact.probability).collect();
    probabilities.sort_unstable_by(|a, b| b.total_cmp(a));
    let Some(&first_dropped) = probabilities.get(RUNNERS_UP_KEPT) else { return };
    // A rule gives all its facts one probability, so ties fill the places that are left.
    let mut places =
        RUNNERS_UP_KEPT - probabilities.partition_point(|&probability| probability > first_dropped);
    facts.retain(|fact| {
        if !is_distant(fact) || fact.probability > first_dropped {
            return true;
        }
        let is_kept = fact.probability == first_dropped && places > 0;
        places -= usize::from(is_kept);
        is_kept
    });
}

/// The facts' evidence, and the first few sentences of their bags. Expects the stated facts first, in the order of the bags.
fn sentences_behind(facts: &[Fact], bags: &Bags) -> Batch {
    const FIRST: usize = 20;
    let pair_of = |fact: &Fact| Pair::named(&fact.subject, &fact.object).0;
    let mut batch = Batch::default();
    let stated = &facts[..facts.partition_point(|fact| !fact.inferred)];
    for of_pair in stated.chunk_by(|a, b| pair_of(a) == pair_of(b)) {
        let Some(bag) = bags.find(pair_of(&of_pair[0])) else { continue };
        let is_evidence = |text: &str| {
            of_pair.iter().flat_map(|fact| &fact.evidence).any(|evidence| evidence.text == text)
        };
        let is_kept = |&index: &usize| index < FIRST || is_evidence(bag.sentence(index).text);
        bag.copy_to(&mut batch, (0..bag.size()).filter(is_kept));
    }
    batch
}

impl Scored {
    /// Adds the partition that comes next.
    pub fn add(&mut self, next: Self) {
        self.facts.extend(next.facts);
        self.opinions.extend(next.opinions);
        self.sentences.extend(next.sentences);
        self.doubted.extend(next.doubted);
        self.tally.add(next.tally);
        self.states.0.extend(next.states.0);
        self.bags_scored += next.bags_scored;
    }
}
