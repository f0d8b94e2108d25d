//! Has a list of extractors read bags, and sets aside what a sentence does not assert.

use std::sync::Arc;

use super::cue_exceptions::CueExceptions;
use super::extractor::{Choice, Extractor, Instance};
use super::findings::{BagFindings, Finding, STAND_IN};
use super::hit::{Effect, Hit};
use crate::dataset::align::Bag;
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::EncoderError;
use crate::text::Doubt;
use crate::text::structure::{Displacement, displacements};

/// An aside states a fact by itself if the verb would add no more than this to its log-odds.
const VERB_ADDS_LITTLE: f32 = 1.0;
/// A hit in "married the agent for Bo" is about the agent if "married Bo" would state the fact, and score
/// nearly as high. One in "holds a degree from Tarn" needs the words in between, and so is about Tarn.
const DETOUR_ADDS_LITTLE: f32 = 1.0;
/// With higher log-odds, a wording is taken to state a fact.
const STATED: f32 = -1.0;
/// A sentence with no log-odds above this is not worth reading twice.
const WEAK: f32 = STATED - DETOUR_ADDS_LITTLE;
/// Cheap extractors share each batch, which should stay in the processor's cache.
const CHEAP_BATCH: usize = 32;
/// An encoder is faster with many sentences at once.
const COSTLY_BATCH: usize = 4096;

#[derive(Clone, Copy)]
pub struct BagInFold<'a> {
    pub bag: Bag<'a>,
    /// As in [`Instance`].
    pub fold: Option<usize>,
}

impl<'a> BagInFold<'a> {
    pub fn instance(self, sentence: usize) -> Instance<'a> {
        Instance { passage: self.bag.passage(sentence), fold: self.fold }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub extractors: &'a [Arc<dyn Extractor>],
    pub cue_exceptions: &'a CueExceptions,
    pub kb: &'a Kb,
}

/// A sentence among some bags.
#[derive(Clone, Copy)]
struct Place {
    bag: usize,
    sentence: u32,
}

impl Reader<'_> {
    /// The findings of each bag, not yet pooled.
    pub fn read(&self, bags: &[BagInFold]) -> Result<Vec<BagFindings>, EncoderError> {
        let mut found: Vec<BagFindings> = bags.iter().map(|_| BagFindings::default()).collect();
        for are_linked in [true, false] {
            let mut places = Vec::new();
            for (place, BagInFold { bag, .. }) in bags.iter().enumerate() {
                if bag.is_linked() == are_linked {
                    places.extend(
                        (0..bag.size() as u32).map(|sentence| Place { bag: place, sentence }),
                    );
                }
            }
            for batch in places.chunks(CHEAP_BATCH) {
                self.read_cheaply(bags, batch, are_linked, &mut found)?;
            }
        }
        for (extractor, place) in self.extractors.iter().zip(0..) {
            if extractor.kind().is_costly {
                self.read_chosen(place, bags, &mut found)?;
            }
        }
        Ok(found)
    }

    fn read_cheaply(
        &self,
        bags: &[BagInFold],
        places: &[Place],
        are_linked: bool,
        found: &mut [BagFindings],
    ) -> Result<(), EncoderError> {
        let batch = instances(bags, places);
        for (place, instance) in places.iter().zip(&batch) {
            found[place.bag].asserted += usize::from(instance.passage.link.is_none());
        }
        for (extractor, number) in self.extractors.iter().zip(0..) {
            let kind = extractor.kind();
            if kind.is_costly || !are_linked && !kind.reads_phrases {
                continue;
            }
            read_with_doubts(
                &**extractor,
                &batch,
                self.cue_exceptions,
                self.kb,
                |index, hit, doubt| {
                    let Place { bag, sentence } = places[index];
                    let label = hit.label.flipped(bags[bag].bag.is_reversed(sentence as usize));
                    found[bag].findings.push(Finding {
                        extractor: number,
                        sentence,
                        label,
                        hit,
                        doubt,
                    });
                },
            )?;
        }
        Ok(())
    }

    /// A costly extractor reads the text as it stands, so it takes its doubts from the first extractor.
    fn read_chosen(
        &self,
        number: u8,
        bags: &[BagInFold],
        found: &mut [BagFindings],
    ) -> Result<(), EncoderError> {
        let extractor = &self.extractors[usize::from(number)];
        let mut places = Vec::new();
        for (place, (BagInFold { bag, .. }, BagFindings { findings, .. })) in
            bags.iter().zip(&mut *found).enumerate()
        {
            if !bag.is_linked() {
                continue;
            }
            let earlier: Vec<Finding> =
                findings.iter().filter(|finding| finding.extractor == 0).copied().collect();
            let Choice { sentences, stand_ins } = extractor.choose(*bag, &earlier);
            places.extend(sentences.into_iter().map(|sentence| Place { bag: place, sentence }));
            findings.extend(stand_ins.into_iter().map(|finding| Finding {
                extractor: number,
                hit: Hit { source: STAND_IN, ..finding.hit },
                ..finding
            }));
        }
        for places in places.chunks(COSTLY_BATCH) {
            let batch = instances(bags, places);
            let all_hits = extractor.read(&batch, self.kb)?;
            for ((&Place { bag, sentence }, instance), hits) in
                places.iter().zip(&batch).zip(all_hits)
            {
                let findings = &mut found[bag].findings;
                for hit in hits {
                    let label = hit.label.flipped(bags[bag].bag.is_reversed(sentence as usize));
                    let is_alike = |finding: &&Finding| {
                        (finding.extractor, finding.sentence, finding.label) == (0, sentence, label)
                    };
                    let doubt = findings
                        .iter()
                        .find(is_alike)
                        .map_or(instance.passage.doubt(), |alike| alike.doubt);
                    findings.push(Finding { extractor: number, sentence, label, hit, doubt });
                }
            }
        }
        Ok(())
    }
}

fn instances<'a>(bags: &[BagInFold<'a>], places: &[Place]) -> Vec<Instance<'a>> {
    places.iter().map(|place| bags[place.bag].instance(place.sentence as usize)).collect()
}

/// Gives `take` each hit with its instance's place, and the doubt that keeps it from being evidence.
pub fn read_with_doubts(
    extractor: &dyn Extractor,
    batch: &[Instance],
    cue_exceptions: &CueExceptions,
    kb: &Kb,
    mut take: impl FnMut(usize, Hit, Option<Doubt>),
) -> Result<(), EncoderError> {
    let has_aside = |passage: &Passage| passage.link.as_ref().is_some_and(|link| link.has_aside);
    for (index, (instance, hits)) in batch.iter().zip(extractor.read(batch, kb)?).enumerate() {
        let Instance { passage, fold } = instance;
        let mut hits_with_verb = None;
        if has_aside(passage) && !hits.is_empty() {
            let asserted = Instance { passage: passage.as_if_asserted(), fold: *fold };
            hits_with_verb = extractor.read(&[asserted], kb)?.pop();
        }
        let mut displaced = Vec::new();
        let states_it = |hit: &Hit| !extractor.kind().is_statistical || hit.score() > STATED;
        let is_weak = |hit: &Hit| extractor.kind().is_statistical && hit.score() < WEAK;
        if !extractor.kind().follows_structure && !hits.iter().all(is_weak) {
            for displacement in displacements(passage.words()).into_iter().flatten() {
                let mut hits_without = Vec::new();
                if !displacement.detour.is_empty() {
                    let shortened = Instance {
                        passage: passage.without(displacement.detour.clone()),
                        fold: *fold,
                    };
                    hits_without = extractor.read(&[shortened], kb)?.concat();
                }
                displaced.push((displacement, hits_without));
            }
        }
        for hit in hits {
            let is_in_aside = hits_with_verb.as_ref().is_some_and(|with_verb| {
                let mut same = with_verb.iter().filter(|other| other.label == hit.label);
                same.all(|other| other.score() <= hit.score() + VERB_ADDS_LITTLE)
            });
            let is_displaced = |(displacement, hits_without): &(Displacement, Vec<Hit>)| {
                let mut same = hits_without.iter().filter(|other| other.label == hit.label);
                displacement.detour.is_empty()
                    || same.any(|other| {
                        states_it(other) && hit.score() <= other.score() + DETOUR_ADDS_LITTLE
                    })
            };
            let doubt = match &passage.link {
                Some(link) if !hit.spells_cue && !is_in_aside => {
                    cue_exceptions.doubt(extractor.kind().is_handmade, hit.label, link)
                }
                _ => None,
            };
            let is_displaced = doubt.is_none()
                && hit.effect != Effect::Vetoes
                && displaced.iter().any(is_displaced)
                && !cue_exceptions.allow(hit.label, Doubt::Displaced);
            take(index, hit, if is_displaced { Some(Doubt::Displaced) } else { doubt });
        }
    }
    Ok(())
}
