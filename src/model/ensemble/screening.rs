//! Keeps opinions and screened sentences from passing for facts.

use super::{Ensemble, Finding};
use crate::dataset::align::Bag;
use crate::extractors::Effect;
use crate::ingest::corpus::Passage;
use crate::opinions::Opinions;
use crate::text::factuality::Doubt;

impl Ensemble {
    /// Why a sentence is no evidence for facts, with the word or the class that shows it.
    pub fn bar<'a>(&'a self, passage: &Passage<'a>) -> Option<(Doubt, &'a str)> {
        let judged = self.opinions.as_ref().and_then(|own| own.judging_word(passage));
        let screened = || self.screens.pass(passage.sentence.text).barred_as;
        judged.map(|own| (Doubt::Subjective, own)).or_else(|| Some((Doubt::Screened, screened()?)))
    }

    pub(super) fn screen(&self, bag: Bag, findings: &mut [Finding]) {
        let may_judge =
            |own: &Opinions| (0..bag.size()).any(|index| own.may_judge(&bag.sentence(index)));
        if findings.is_empty()
            || self.screens.0.is_empty() && !self.opinions.as_ref().is_some_and(may_judge)
        {
            return;
        }
        findings.sort_by_key(|own| own.sentence);
        for same in findings.chunk_by_mut(|a, b| a.sentence == b.sentence) {
            let sentence = bag.sentence(same[0].sentence as usize);
            let passed = self.screens.pass(sentence.text);
            let scorers = self.opinions.as_ref().is_some_and(|own| {
                own.may_judge(&sentence) && own.judging_word(&Passage::of(sentence)).is_some()
            });
            let bar =
                scorers.then_some(Doubt::Subjective).or(passed.barred_as.map(|_| Doubt::Screened));
            for finding in same.iter_mut().filter(|own| own.hit.effect != Effect::Vetoes) {
                match self.opinions.as_ref().filter(|own| own.is_positive(finding.label).is_some())
                {
                    Some(opinions) if passed.reversed_as.is_some() => {
                        finding.label = opinions.opposite(finding.label)
                    }
                    Some(_) => {}
                    None => finding.doubt = bar.or(finding.doubt),
                }
            }
        }
    }
}
