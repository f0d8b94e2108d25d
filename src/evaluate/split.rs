//! Holds part of a KB and a corpus out of the training.

use std::fmt;

use super::{Decisions, Evaluation, Gold, Listed, Measuring, Scope};
use crate::dataset::align::{Bag, Bags};
use crate::ingest::kb::Kb;
use crate::util::hash::{self, mix};
use crate::util::{Draw, EntityId, Pair};

/// The course's shares of the subjects. It sets the other hundredth aside.
const COURSE_TEST: f64 = 0.25;
const COURSE_TRAINING: f64 = 0.74;
const COURSE_NEGATIVES: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Split {
    /// New pairs of entities that the KB may know well
    #[default]
    Pair,
    /// Subjects of which the KB has no facts yet
    Subject,
    /// New documents
    Document,
}

/// What to train on, and the bags to test on. No pair is in both.
pub struct Part {
    pub kb: Kb,
    pub training: Bags,
    pub test: Bags,
}

impl Split {
    pub const PARTS: u64 = 4;

    /// Each pair is tested in just one of the parts.
    pub fn part(self, part: u64, bags: &Bags, kb: &Kb, seed: u64) -> Part {
        let is_in = |group: u64| mix(seed, group) % Self::PARTS == part;
        let is_tested = |bag: Bag| is_in(self.group(bag, kb, seed));
        let is_set_aside = |bag: Bag, index| self == Self::Document && is_in(document(bag, index));
        let test = bags.select(|bag| {
            let is_tested = is_tested(bag);
            move |index| is_tested && (self != Self::Document || is_set_aside(bag, index))
        });
        let is_held = |pair: Pair| {
            test.find(pair).is_some()
                || self == Self::Subject && subjects(pair, kb).any(|entity| is_in(entity.hash()))
        };
        let training = bags.select(|bag| {
            let is_held = is_held(bag.pair);
            move |index| !is_held && !is_set_aside(bag, index)
        });
        let mut facts = kb.sorted_facts();
        facts.retain(|[_, subject, object]| !is_held(Pair::named(subject, object).0));
        Part { kb: Kb::from_facts(facts.into_iter()), training, test }
    }

    /// What decides the part in which a pair is tested. A choice among several is by a hash of its own,
    /// so that it favours no part.
    fn group(self, bag: Bag, kb: &Kb, seed: u64) -> u64 {
        let Bag { pair, .. } = bag;
        let choose = |group: &u64| mix(pair.draw(seed, Draw::Fold), *group);
        let found = match self {
            Self::Pair => None,
            Self::Subject => {
                let of_others =
                    pair.entities().into_iter().filter(|&entity| is_subject(entity, kb));
                let subject_group = subjects(pair, kb).map(EntityId::hash).min_by_key(choose);
                subject_group.or(of_others.map(EntityId::hash).min_by_key(choose))
            }
            Self::Document => (0..bag.size()).map(|index| document(bag, index)).min_by_key(choose),
        };
        found.unwrap_or(pair.key())
    }
}

impl fmt::Display for Split {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["pair", "subject", "document"][*self as usize])
    }
}

/// The subjects of a pair's facts.
fn subjects(pair: Pair, kb: &Kb) -> impl Iterator<Item = EntityId> {
    let entities = pair.entities();
    let edges = kb.node(entities[0]).edges_to(entities[1]).iter();
    edges.map(move |edge| entities[usize::from(edge.role.is_object)])
}

fn is_subject(entity: EntityId, kb: &Kb) -> bool {
    kb.node(entity).roles.iter().any(|(role, _)| !role.is_object)
}

/// A document without an id is known by its place. Files often number their documents from 1 each.
fn document(bag: Bag, index: usize) -> u64 {
    let source = bag.sentence(index).source;
    let document_key =
        if source.document.is_empty() { source.line } else { hash::text(source.document) };
    mix(hash::text(source.file), document_key)
}

/// The set-up of Stanford's CS224u. A fact goes with its subject, and a sentence with the first of its
/// entities that is a subject. Each side keeps a tenth of the pairs that its own facts do not relate.
/// Facts are taken up to the pair `last`, where the bags are a sample that ends there.
pub fn course_split(bags: &Bags, kb: &Kb, last: Option<Pair>, seed: u64) -> (Part, Gold) {
    let side_of = |group: u64| match hash::unit(mix(seed, group)) {
        ..COURSE_TRAINING => Some(0),
        share => (share >= 1.0 - COURSE_TEST).then_some(1),
    };
    let all = kb.sorted_facts();
    let on_side = |side| {
        all.iter()
            .copied()
            .filter(move |&[_, subject, _]| side_of(EntityId::of(subject).hash()) == Some(side))
    };
    let [training_kb, test_kb] = [0, 1].map(|side| Kb::from_facts(on_side(side)));
    let is_related = |pair: Pair, kb: &Kb| subjects(pair, kb).next().is_some();
    let [training, test] = [(0, &training_kb), (1, &test_kb)].map(|(side, side_kb)| {
        bags.select(|bag| {
            let is_drawn = hash::unit(bag.pair.draw(!seed, Draw::Negative)) < COURSE_NEGATIVES;
            let is_kept = is_drawn || is_related(bag.pair, side_kb);
            move |index| {
                let [first, second] = bag.pair.entities();
                let named = if bag.is_reversed(index) { [second, first] } else { [first, second] };
                let subject = named.into_iter().find(|&entity| is_subject(entity, kb));
                is_kept && side_of(subject.map_or(bag.pair.key(), EntityId::hash)) == Some(side)
            }
        })
    });
    let negatives = test.pairs().iter().copied().filter(|&pair| !is_related(pair, &test_kb));
    let facts =
        on_side(1).map(Listed::fact).filter(|fact| last.is_none_or(|last| fact.pair() <= last));
    let relations = kb.relations().iter().cloned().collect();
    let gold = Gold::new(relations, facts.collect(), Scope::Pairs(negatives.collect()));
    (Part { kb: training_kb, training, test }, gold)
}

/// Says how much of a score is due to the facts that have no sentence, if there are any.
pub fn about_unstated(decisions: &Decisions, measuring: Measuring) -> Option<String> {
    let (mut stated, mut by_silence) = (decisions.clone(), decisions.clone());
    stated
        .relations
        .values_mut()
        .for_each(|all| all.retain(|decision| decisions.was_shown(decision.pair().0)));
    by_silence
        .relations
        .values_mut()
        .flatten()
        .for_each(|decision| decision.accepted = !decisions.was_shown(decision.pair().0));
    by_silence.relations.values().flatten().find(|decision| decision.accepted)?;
    let [stated, by_silence] =
        [stated, by_silence].map(|decisions| Evaluation::of(&decisions, measuring));
    Some(format!(
        "{} of the {} test facts have no sentence on their side of the split, and factmill accepts no such fact. On the others, its macro-F{} is {:.3}. Accepting just the triples without a sentence would score {:.3}",
        by_silence.micro_average.accepted,
        by_silence.micro_average.support,
        measuring.beta,
        stated.macro_average.f_beta,
        by_silence.macro_average.f_beta
    ))
}
