//! An extracted fact, and the sentences behind it.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Objection;
use crate::dataset::align::{Bag, Label};
use crate::ingest::corpus::{Mention, Sentence, Source};
use crate::ingest::kb::{Kb, Labels};
use crate::text::{Doubt, Period, is_pronoun};
use crate::util::stats::Interval;
use crate::util::{Pair, hash};

/// A triple that the text states and the KB lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fact {
    pub relation: String,
    pub subject: String,
    pub object: String,
    /// The chance that it is true.
    pub probability: f64,
    /// For a new fact, where that may lie, since the propensity is an estimate.
    pub probability_range: Option<Interval>,
    /// Whether it is sure enough, and nothing speaks against it.
    pub accepted: bool,
    /// Whether it keeps the status of the run before, against a probability that has just crossed the threshold.
    pub(crate) kept_status: bool,
    /// Its propensity: the chance that the KB would have it if it were true.
    pub kb_coverage: f64,
    pub threshold: Option<f64>,
    /// Whether the probability is a rule's or a pattern's own, and not the stacker's.
    pub(crate) claimed: bool,
    /// Whether a person's verdict has settled it.
    pub reviewed: bool,
    /// Whether a whole document gives it, and no one sentence states it.
    pub inferred: bool,
    /// The two facts that it is inferred from, if it rests on a path.
    pub premises: Vec<Premise>,
    /// When it held, if its evidence tells.
    pub period: Option<Period>,
    /// Best first. For an inferred fact, the sentences that together give it, in their order.
    pub evidence: Vec<Evidence>,
    /// Those of the sentences that state it.
    pub dates: Vec<String>,
    pub(crate) doubts: Vec<Doubting>,
    pub(crate) conflict: Option<Conflict>,
}

/// The same for all spellings of a triple.
pub type FactKey = (u64, (Pair, bool));

pub fn fact_key([relation, subject, object]: [&str; 3]) -> FactKey {
    (hash::text(relation), Pair::named(subject, object))
}

/// A fact from which another is inferred.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Premise {
    pub relation: String,
    pub subject: String,
    pub object: String,
    /// Otherwise it is one of the new facts.
    pub in_kb: bool,
}

impl Premise {
    /// Its relation, its subject and its object.
    pub fn triple(&self) -> [&str; 3] {
        [&self.relation, &self.subject, &self.object]
    }
}

/// A sentence that words a fact without asserting it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubting {
    pub sentence: Evidence,
    pub doubt: Doubt,
    pub cue: String,
    pub speaker: Option<String>,
}

/// Why a fact that the text states is not accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub objection: Objection,
    /// The probability that the text gives it.
    pub by_text: f64,
}

impl Fact {
    /// By relation, and then from the surest down.
    pub(crate) fn sort(facts: &mut [Fact]) {
        facts.par_sort_unstable_by(|a, b| {
            let surer = || b.probability.total_cmp(&a.probability);
            a.relation.cmp(&b.relation).then_with(surer).then_with(|| a.triple().cmp(&b.triple()))
        });
    }

    /// Whether its probability decides on it, and no verdict or conflict.
    pub(crate) fn is_open(&self) -> bool {
        !self.reviewed && self.conflict.is_none()
    }

    /// Whether only its probability keeps it from being published.
    pub(crate) fn is_runner_up(&self) -> bool {
        !self.accepted && self.is_open()
    }

    /// Its relation, its subject and its object.
    pub fn triple(&self) -> [&str; 3] {
        [&self.relation, &self.subject, &self.object]
    }

    /// Its clearest sentence, or all that it is inferred from as one text.
    pub fn best_evidence(&self) -> Option<Evidence> {
        if self.inferred {
            Evidence::joined(&self.evidence, " … ")
        } else {
            self.evidence.first().cloned()
        }
    }

    /// As the graph and the exports call it.
    pub(crate) fn basis(&self) -> &'static str {
        if self.inferred { "inferred" } else { "stated" }
    }

    /// Notes what to call its entities, those of its premises, and those that hold it back.
    pub(crate) fn add_labels(&self, kb: &Kb, labels: &mut Labels) {
        match self.best_evidence() {
            Some(evidence) => evidence.add_labels([&self.subject, &self.object], kb, labels),
            None => [&self.subject, &self.object]
                .into_iter()
                .for_each(|id| labels.add_entity(kb, id, None)),
        }
        let of_premises =
            self.premises.iter().flat_map(|premise| [&premise.subject, &premise.object]);
        for id in self
            .conflict
            .iter()
            .flat_map(|conflict| conflict.objection.entities())
            .chain(of_premises)
        {
            labels.add_entity(kb, id, None);
        }
    }

    /// The probability as it is printed and published.
    pub(crate) fn probability_text(&self) -> String {
        format!("{:.6}", self.probability)
    }
}

/// A sentence behind a fact. Offsets count code points, and ends are exclusive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub text: String,
    /// Where `text` starts in its document.
    pub offset: u32,
    /// The start and the end of each mention within `text`. They are equal if it has none.
    pub subject: [u32; 2],
    pub object: [u32; 2],
    pub source: Source<String>,
    /// The classifier, a pattern or a rule.
    #[serde(default)]
    pub found_by: Vec<String>,
}

impl Evidence {
    /// One of a bag's sentences, with its mentions in the roles that the fact gives them.
    pub(super) fn of(bag: Bag, index: usize, label: Label) -> Self {
        let Sentence { text, offset, mentions, source, .. } = bag.sentence(index);
        let roles =
            label.flipped(bag.is_reversed(index)).arrange(mentions.each_ref().map(Mention::bytes));
        Self::new(text, offset, roles, source.map(String::from))
    }

    /// Takes the bytes of the subject and of the object.
    pub(crate) fn new(
        text: &str,
        offset: u32,
        roles: [Range<usize>; 2],
        source: Source<String>,
    ) -> Self {
        let code_points = |byte: usize| text[..byte].chars().count() as u32;
        let [subject, object] = roles.map(|bytes| [bytes.start, bytes.end].map(code_points));
        Self { text: text.into(), offset, subject, object, source, found_by: Vec::new() }
    }

    /// Several sentences as one text, with one mention of the subject and one of the object. A name beats a pronoun.
    pub(crate) fn joined(sentences: &[Self], joint: &str) -> Option<Self> {
        let span_of = |role: fn(&Self) -> [u32; 2]| {
            let (mut spans, mut origin) = (Vec::new(), 0);
            for sentence in sentences {
                let span = role(sentence);
                if span[0] < span[1] {
                    spans.push((
                        is_pronoun(&sentence.slice(span)),
                        span.map(|offset| origin + offset),
                    ));
                }
                origin += (sentence.text.chars().count() + joint.chars().count()) as u32;
            }
            spans.into_iter().min().map_or([0, 0], |(_, span)| span)
        };
        Some(Self {
            text: Vec::from_iter(sentences.iter().map(|sentence| &*sentence.text)).join(joint),
            subject: span_of(|sentence| sentence.subject),
            object: span_of(|sentence| sentence.object),
            ..sentences.first()?.clone()
        })
    }

    /// Takes the ids of the subject and of the object.
    pub(crate) fn add_labels(&self, ids: [&str; 2], kb: &Kb, labels: &mut Labels) {
        for (id, span) in ids.into_iter().zip([self.subject, self.object]) {
            labels.add_entity(kb, id, Some(&self.slice(span)));
        }
    }

    /// The text cut at its mentions. Every second piece is a mention.
    pub(crate) fn pieces(&self) -> Vec<String> {
        let [first, second] = [self.subject.min(self.object), self.subject.max(self.object)];
        let cuts = [0, first[0], first[1], second[0], second[1], u32::MAX];
        cuts.windows(2).map(|cut| self.slice([cut[0], cut[1]])).collect()
    }

    /// The text with both mentions in square brackets.
    pub fn bracketed(&self) -> String {
        // The evidence for a merge has one mention.
        let mark = |(place, piece): (usize, String)| {
            if place % 2 == 1 && !piece.is_empty() { format!("[{piece}]") } else { piece }
        };
        self.pieces().into_iter().enumerate().map(mark).collect()
    }

    /// The part of the text between two offsets.
    pub fn slice(&self, [start, end]: [u32; 2]) -> String {
        self.text.chars().take(end as usize).skip(start as usize).collect()
    }
}
