//! Has the encoders read, ahead of the ensemble and many sentences at a time.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{BagFindings, Ensemble, Finding};
use crate::dataset::align::Bag;
use crate::extractors::neural::{Neural, Referral};
use crate::extractors::{Context, Extractor, ExtractorKind, Hit};
use crate::ingest::corpus::Passage;
use crate::ingest::kb::Kb;
use crate::ml::encoder::{Caching, Result};
use crate::util::{Pair, Progress};

/// The questions are put to so many sentences of a bag.
pub(super) const SENTENCES_TO_ASK: usize = 8;
/// The source of a classifier's finding that stands in for the neural extractor's.
pub(super) const STAND_IN: u32 = 1;

/// The encoders' hits, by extractor, pair and sentence.
#[derive(Default)]
pub struct Consulted(FxHashMap<(ExtractorKind, Pair, u32), Vec<Hit>>);

impl Consulted {
    /// What was not read ahead is read now.
    pub(super) fn read(
        &self,
        extractor: &dyn Extractor,
        (bag, index): (Bag, usize),
        passage: &Passage,
        context: Context,
        hits: &mut Vec<Hit>,
    ) {
        match self.0.get(&(extractor.kind(), bag.pair, index as u32)) {
            Some(known) => hits.extend(known),
            None => extractor.read(passage, context, hits),
        }
    }
}

impl Ensemble {
    pub fn open_encoders(&mut self) -> Result<()> {
        self.neural.iter_mut().try_for_each(|own| own.open())?;
        self.screens.open_encoders()?;
        self.questions.iter_mut().try_for_each(|own| own.open())
    }

    pub fn caches(&self) -> impl Iterator<Item = &dyn Caching> {
        self.neural
            .iter()
            .map(|own| own.cache())
            .chain(self.questions.iter().map(|own| own.cache()))
            .chain(self.screens.caches())
    }

    /// What the classifier would pass on of a bag.
    pub fn referral(&self, bag: Bag, context: Context) -> Referral {
        let opinions = |index: usize| {
            let mut hits = Vec::new();
            self.classifier
                .iter()
                .for_each(|own| own.read(&Passage::of(bag.sentence(index)), context, &mut hits));
            hits.into_iter().map(move |own| {
                (index as u32, own.label.flipped(bag.is_reversed(index)), own.score())
            })
        };
        Referral::of((0..bag.size()).flat_map(opinions))
    }

    /// A screen is asked only about the sentences in which something is found.
    fn screen_ahead<'a>(&self, bags: &[(Bag<'a>, Option<usize>)], kb: &Kb) -> Result<()> {
        let with_findings = |&(bag, fold): &(Bag<'a>, Option<usize>)| {
            let mut reading = BagFindings::default();
            self.find(bag, Context { kb, fold }, None, &mut reading);
            let has_any = move |&index: &usize| {
                !bag.is_linked()
                    || reading
                        .findings
                        .binary_search_by_key(&index, |own| own.sentence as usize)
                        .is_ok()
            };
            (0..bag.size()).filter(has_any).map(move |index| bag.sentence(index).text)
        };
        let bags = if self.screens.caches().next().is_some() { bags } else { &[] };
        self.screens.read_ahead(&bags.par_iter().flat_map_iter(with_findings).collect::<Vec<_>>())
    }

    /// Takes bags with the folds that did not see them.
    pub fn consult<'a>(
        &self,
        bags: impl Iterator<Item = (Bag<'a>, Option<usize>)>,
        kb: &Kb,
        progress: &dyn Progress,
    ) -> Result<Consulted> {
        let mut consulted = Consulted::default();
        let bags: Vec<_> = bags.take_while(|_| self.caches().next().is_some()).collect();
        self.screen_ahead(&bags, kb)?;
        let bags: Vec<_> = bags.into_iter().filter(|own| own.0.is_linked()).collect();
        let mut keep = |kind, places: &[(Bag, usize, _)], hits: Vec<Vec<Hit>>| {
            consulted.0.extend(places.iter().map(|own| (kind, own.0.pair, own.1 as u32)).zip(hits));
        };
        if let Some(neural) = &self.neural {
            let chosen = |&(bag, fold): &(Bag<'a>, Option<usize>)| {
                let referral = Some(self.referral(bag, Context { kb, fold }))
                    .filter(|own| neural.is_asked(own));
                referral
                    .into_iter()
                    .flat_map(|own| own.sentences)
                    .map(move |own| (bag, own as usize, fold))
            };
            let places: Vec<_> = bags.par_iter().flat_map_iter(chosen).collect();
            progress.step("Asking the encoder", places.len() as u64);
            let sentences: Vec<_> =
                places.iter().map(|&(bag, index, fold)| (bag.sentence(index), fold)).collect();
            keep(neural.kind(), &places, neural.read_all(&sentences, progress)?);
        }
        if let Some(questions) = &self.questions {
            let places: Vec<_> = bags
                .iter()
                .flat_map(|&(bag, fold)| {
                    (0..bag.size().min(SENTENCES_TO_ASK)).map(move |own| (bag, own, fold))
                })
                .collect();
            keep(
                questions.kind(),
                &places,
                questions.read_all(
                    &places.iter().map(|own| own.0.sentence(own.1)).collect::<Vec<_>>(),
                    kb,
                )?,
            );
        }
        Ok(consulted)
    }
}

/// Adds the neural extractor's findings to the classifier's. Where it is not asked, those stand in for
/// its own, so that the stacker does not take its silence for a no.
pub(super) fn add_second_opinion(
    neural: &Neural,
    consulted: &Consulted,
    bag: Bag,
    context: Context,
    findings: &mut Vec<Finding>,
) {
    let first: Vec<Finding> =
        findings.iter().filter(|own| own.extractor == ExtractorKind::Classifier).copied().collect();
    let referral = Referral::of(first.iter().map(|own| (own.sentence, own.label, own.hit.score())));
    let (is_asked, extractor) = (neural.is_asked(&referral), neural.kind());
    let unread = first.iter().filter(|own| !is_asked || referral.unread.contains(&own.label));
    findings.extend(unread.map(|own| Finding {
        extractor,
        hit: Hit { source: STAND_IN, ..own.hit },
        ..*own
    }));
    for &sentence in referral.sentences.iter().filter(|_| is_asked) {
        let (index, mut hits) = (sentence as usize, Vec::new());
        let passage = Passage::of(bag.sentence(index));
        consulted.read(neural, (bag, index), &passage, context, &mut hits);
        findings.extend(hits.into_iter().map(|hit| {
            let label = hit.label.flipped(bag.is_reversed(index));
            let alike = first.iter().find(|own| (own.sentence, own.label) == (sentence, label));
            Finding {
                extractor,
                sentence,
                label,
                hit,
                doubt: alike.map_or(passage.doubt(), |own| own.doubt),
            }
        }));
    }
}
