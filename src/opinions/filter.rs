//! Keeps opinions and screened sentences from passing for facts.

use std::sync::Arc;

use super::extractor::OpinionExtractor;
use super::screen::{ActiveScreens, ScreenOutcome};
use crate::dataset::align::Bag;
use crate::extractors::{BagFindings, BagInFold, Effect, Finding, LoadError, Screened};
use crate::ml::encoder::{Caching, EncoderError};
use crate::model::{Ensemble, SentenceFilter};
use crate::text::Doubt;
use crate::util::sections::{Section, Sections};

const SCREENS: Section = Section { name: "screens", version: 1 };

pub struct OpinionFilter {
    /// None if no opinions are looked for.
    opinions: Option<OpinionExtractor>,
    pub(super) screens: ActiveScreens,
}

impl OpinionFilter {
    /// None if there is nothing to filter by.
    pub fn shared(
        opinions: Option<OpinionExtractor>,
        screens: ActiveScreens,
    ) -> Option<Arc<dyn SentenceFilter>> {
        (opinions.is_some() || !screens.0.is_empty())
            .then(|| Arc::new(Self { opinions, screens }) as _)
    }

    pub fn store_screens(screens: &ActiveScreens, sections: &mut Sections) {
        sections.put(SCREENS, screens);
    }

    /// That of a model whose extractors are loaded.
    pub fn load(
        sections: &mut Sections,
        ensemble: &Ensemble,
    ) -> Result<Option<Arc<dyn SentenceFilter>>, LoadError> {
        let mut screens: ActiveScreens = sections.take_optional(SCREENS)?.unwrap_or_default();
        screens.open_encoders().map_err(LoadError::Encoder)?;
        let opinions = ensemble.find::<OpinionExtractor>().map(|(_, opinions)| opinions.clone());
        Ok(Self::shared(opinions, screens))
    }

    fn judging_word<'a>(&self, bag: Bag<'a>, sentence: usize) -> Option<&'a str> {
        let lexicon = &self.opinions.as_ref()?.lexicon;
        lexicon
            .may_judge(&bag.sentence(sentence))
            .then(|| lexicon.judging_word(&bag.passage(sentence)))?
    }

    /// Takes the findings of one sentence.
    fn screen(
        &self,
        bag: Bag,
        findings: &mut [Finding],
        outcome: ScreenOutcome,
    ) -> Option<Screened> {
        let sentence = findings[0].sentence;
        let judged =
            self.judging_word(bag, sentence as usize).map(|word| (Doubt::Subjective, word));
        let barred = judged.or(outcome.barred_as.map(|class| (Doubt::Screened, class)));
        if barred.is_none() && outcome.reversed_as.is_none() {
            return None;
        }
        for finding in findings.iter_mut().filter(|finding| finding.hit.effect != Effect::Vetoes) {
            match self.opinions.as_ref().and_then(|opinions| opinions.opposite(finding.label)) {
                Some(opposite) if outcome.reversed_as.is_some() => finding.label = opposite,
                Some(_) => {}
                None => finding.doubt = barred.map(|(doubt, _)| doubt).or(finding.doubt),
            }
        }
        Some(Screened {
            sentence,
            barred: barred.map(|(doubt, cue)| (doubt, cue.into())),
            reversed_as: outcome.reversed_as.map(String::from),
        })
    }
}

impl SentenceFilter for OpinionFilter {
    /// Only the sentences in which something is found are screened.
    fn apply(&self, bags: &[BagInFold], found: &mut [BagFindings]) -> Result<(), EncoderError> {
        let is_same_sentence = |a: &Finding, b: &Finding| a.sentence == b.sentence;
        let mut texts = Vec::new();
        for (BagInFold { bag, .. }, BagFindings { findings, .. }) in bags.iter().zip(&mut *found) {
            findings.sort_by_key(|finding| finding.sentence);
            texts.extend(
                findings
                    .chunk_by(is_same_sentence)
                    .map(|same| bag.sentence(same[0].sentence as usize).text),
            );
        }
        let mut outcomes = self.screens.outcomes(&texts)?.into_iter();
        for (BagInFold { bag, .. }, BagFindings { findings, screened, .. }) in
            bags.iter().zip(found)
        {
            for (findings, outcome) in findings.chunk_by_mut(is_same_sentence).zip(&mut outcomes) {
                screened.extend(self.screen(*bag, findings, outcome));
            }
        }
        Ok(())
    }

    fn caches(&self) -> Vec<&dyn Caching> {
        self.screens.caches().collect()
    }

    fn store(&self, sections: &mut Sections) {
        Self::store_screens(&self.screens, sections);
    }
}
