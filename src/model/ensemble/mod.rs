//! Has every extractor read a bag, and pools what they find.

mod consulting;
mod cue_exceptions;
mod records;
mod screening;

use crate::dataset::align::{Bag, Label};
use crate::extractors::classifier::Classifier;
use crate::extractors::neural::{Neural, Questions};
use crate::extractors::patterns::Patterns;
use crate::extractors::rules::RuleExtractor;
use crate::extractors::{Context, Extractor, ExtractorKind, Hit, SCORE_FLOOR};
use crate::ingest::corpus::Passage;
use crate::ml::linear::exp;
use crate::opinions::screen::ActiveScreens;
use crate::opinions::{Opinions, is_by_author};
use crate::text::factuality::Doubt;
use consulting::{SENTENCES_TO_ASK, STAND_IN, add_second_opinion};

pub use consulting::Consulted;
pub use cue_exceptions::{CueCounts, CueExceptions};
pub use records::Records;

/// An aside states a fact by itself if the verb would add no more than this to its log-odds.
const VERB_ADDS_LITTLE: f32 = 1.0;

#[derive(Default)]
pub struct Ensemble {
    pub classifier: Option<Classifier>,
    pub patterns: Option<Patterns>,
    pub rules: Option<RuleExtractor>,
    pub opinions: Option<Opinions>,
    pub neural: Option<Neural>,
    pub questions: Option<Questions>,
    pub screens: ActiveScreens,
    pub cue_exceptions: CueExceptions,
}

/// A hit within its bag.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub extractor: ExtractorKind,
    pub sentence: u32,
    /// In the order of the pair.
    pub label: Label,
    pub hit: Hit,
    /// Why it is no evidence, if it is none.
    pub doubt: Option<Doubt>,
}

/// What one extractor makes of a whole bag, for one possible fact.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub extractor: ExtractorKind,
    pub label: Label,
    pub doubt: Option<Doubt>,
    /// The log-odds that its clearest sentence gives.
    pub best: f32,
    /// How many sentences of that strength the whole bag is worth.
    pub support: f32,
}

impl Score {
    /// Whether the stacker, which knows so many relations, takes it.
    pub fn is_evidence(&self, learned: usize) -> bool {
        self.doubt.is_none() && usize::from(self.label.target) < learned
    }
}

/// The bag that was read last.
#[derive(Default)]
pub struct BagFindings {
    /// Sorted by label, and then by extractor, doubt and sentence.
    pub findings: Vec<Finding>,
    /// In the same order.
    pub scores: Vec<Score>,
    /// The sentences whose link no cue governs.
    pub asserted: usize,
    hits: Vec<Hit>,
    hits_if_asserted: Vec<Hit>,
}

impl Ensemble {
    pub fn extractors(&self) -> impl Iterator<Item = &dyn Extractor> {
        let classifier = self.classifier.as_ref().map(|own| own as &dyn Extractor);
        let patterns = self.patterns.as_ref().map(|own| own as &dyn Extractor);
        let cheap =
            classifier.into_iter().chain(patterns).chain(self.rules.as_ref().map(|own| own as _));
        cheap
            .chain(self.opinions.as_ref().map(|own| own as _))
            .chain(self.neural.as_ref().map(|own| own as _))
            .chain(self.questions.as_ref().map(|own| own as _))
    }

    /// Only rules read a bag with an unlinked phrase, and none reads an author's.
    pub fn readers(&self, bag: Bag) -> impl Iterator<Item = &dyn Extractor> + use<'_> {
        let is_linked = bag.is_linked();
        let is_for_rules = !is_by_author(bag);
        self.extractors()
            .filter(move |own| is_linked || is_for_rules && own.kind() == ExtractorKind::Rules)
    }

    pub fn extractor(&self, kind: ExtractorKind) -> &dyn Extractor {
        self.extractors().find(|own| own.kind() == kind).expect("a finding names one of the panel")
    }

    pub fn read(
        &self,
        bag: Bag,
        context: Context,
        consulted: &Consulted,
        reading: &mut BagFindings,
    ) {
        self.find(bag, context, Some(consulted), reading);
        if let Some(neural) = &self.neural {
            add_second_opinion(neural, consulted, bag, context, &mut reading.findings);
        }
        self.screen(bag, &mut reading.findings);
        reading.pool();
    }

    /// Without the encoders.
    pub fn read_plainly(&self, bag: Bag, context: Context, reading: &mut BagFindings) {
        self.find(bag, context, None, reading);
        self.screen(bag, &mut reading.findings);
        reading.pool();
    }

    pub(super) fn find(
        &self,
        bag: Bag,
        context: Context,
        consulted: Option<&Consulted>,
        reading: &mut BagFindings,
    ) {
        let BagFindings { findings, asserted, hits, hits_if_asserted, .. } = reading;
        findings.clear();
        *asserted = 0;
        for index in 0..bag.size() {
            let passage = Passage::of(bag.sentence(index));
            *asserted += usize::from(passage.link.is_none());
            let has_aside = passage.link.as_ref().is_some_and(|link| link.has_aside);
            let plain = has_aside.then(|| passage.as_if_asserted());
            for extractor in self.readers(bag) {
                hits.clear();
                hits_if_asserted.clear();
                match (extractor.kind(), consulted) {
                    (ExtractorKind::Questions, Some(consulted)) if index < SENTENCES_TO_ASK => {
                        consulted.read(extractor, (bag, index), &passage, context, hits)
                    }
                    (ExtractorKind::Questions | ExtractorKind::Neural, _) => continue,
                    _ => {
                        extractor.read(&passage, context, hits);
                        plain
                            .iter()
                            .for_each(|plain| extractor.read(plain, context, hits_if_asserted));
                    }
                }
                let needs_no_verb = |hit: Hit| {
                    let mut same = hits_if_asserted.iter().filter(|other| other.label == hit.label);
                    has_aside && same.all(|other| other.score() <= hit.score() + VERB_ADDS_LITTLE)
                };
                findings.extend(hits.iter().map(|&hit| {
                    Finding {
                        extractor: extractor.kind(),
                        sentence: index as u32,
                        label: hit.label.flipped(bag.is_reversed(index)),
                        hit,
                        doubt: passage
                            .link
                            .as_ref()
                            .filter(|_| !hit.spells_cue && !needs_no_verb(hit))
                            .and_then(|link| {
                                self.cue_exceptions.doubt(extractor.kind(), hit.label, link)
                            }),
                    }
                }));
            }
        }
    }
}

/// A sentence counts once, by its best hit.
fn pool(findings: &[Finding]) -> Option<Score> {
    let best_of =
        |findings: &[Finding]| findings.iter().map(|own| own.hit.score()).fold(f32::MIN, f32::max);
    let (Finding { extractor, label, doubt, .. }, best) = (findings[0], best_of(findings));
    (best > SCORE_FLOOR).then(|| {
        let sentences = findings.chunk_by(|a, b| a.sentence == b.sentence);
        Score {
            extractor,
            label,
            doubt,
            best,
            support: sentences.map(|own| exp(best_of(own) - best)).sum(),
        }
    })
}

impl BagFindings {
    fn pool(&mut self) {
        let Self { findings, scores, .. } = self;
        findings.sort_unstable_by_key(|own| {
            (own.label, own.extractor, own.doubt, own.sentence, own.hit.source)
        });
        scores.clear();
        let groups = findings
            .chunk_by(|a, b| (a.label, a.extractor, a.doubt) == (b.label, b.extractor, b.doubt));
        scores.extend(groups.filter_map(pool));
        findings.retain(|own| (own.extractor, own.hit.source) != (ExtractorKind::Neural, STAND_IN));
    }

    pub fn findings_of(&self, label: Label) -> &[Finding] {
        let rest = &self.findings[self.findings.partition_point(|own| own.label < label)..];
        &rest[..rest.partition_point(|own| own.label == label)]
    }
}
