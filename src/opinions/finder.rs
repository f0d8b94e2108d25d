//! Takes opinions from a model's scores, and from the excerpts that authors' opinions were kept in.

use std::any::Any;

use rustc_hash::FxHashSet;

use super::author::AuthorStance;
use super::extractor::{OpinionExtractor, SOURCE_NAME};
use super::filter::OpinionFilter;
use super::opinion::Opinion;
use super::screen::{ActiveScreens, ScreenOutcome};
use crate::dataset::align::Bags;
use crate::ingest::corpus::Excerpt;
use crate::ml::encoder::EncoderError;
use crate::ml::linear::sigmoid;
use crate::model::Model;
use crate::model::calibration::ProbabilityKind;
use crate::model::prediction::{BagScores, Basis, Evidence};
use crate::util::EntityId;
use crate::util::packing::unpack;

pub struct OpinionFinder<'a> {
    extractor: &'a OpinionExtractor,
    screens: &'a ActiveScreens,
}

impl<'a> OpinionFinder<'a> {
    /// None if the model looks for no opinions.
    pub fn of(model: &'a Model) -> Option<Self> {
        let (_, extractor) = model.ensemble.find()?;
        let filter: &OpinionFilter =
            (model.ensemble.filter.as_deref()? as &dyn Any).downcast_ref()?;
        Some(Self { extractor, screens: &filter.screens })
    }

    /// They are what the text expresses, so it does not matter whether the KB has them.
    pub fn of_entities(&self, scores: BagScores) -> Vec<Opinion> {
        let mut opinions = Vec::new();
        if scores.found.scores.iter().all(|score| self.extractor.is_positive(score.label).is_none())
        {
            return opinions;
        }
        let (scores, bag) = (scores.with_known_as_candidates(), scores.bag);
        for label in scores.candidates() {
            let Some(is_positive) = self.extractor.is_positive(label) else { continue };
            let prediction = scores.predict(label, ProbabilityKind::ByText);
            if !prediction.is_accepted() {
                continue;
            }
            // A claim is each sentence's own, while the stacker judges them together.
            let is_claimed = matches!(prediction.basis, Basis::Claimed { .. });
            let mut seen = FxHashSet::default();
            for clear in scores.clear_sentences(label, prediction.basis) {
                let probability =
                    if is_claimed { clear.strength.into() } else { prediction.probability };
                if Some(probability) < prediction.threshold
                    || !seen.insert(bag.sentence(clear.index).text)
                {
                    continue;
                }
                let reversed_as = scores
                    .found
                    .screening_of(clear.index)
                    .and_then(|screened| screened.reversed_as.as_deref());
                let holder_side = usize::from(label.reversed != bag.is_reversed(clear.index));
                let is_worded_positive = is_positive != reversed_as.is_some();
                let stance = self.extractor.wording(
                    &bag.passage(clear.index),
                    holder_side,
                    is_worded_positive,
                );
                let [holder, target] = label.arrange(bag.names());
                let opinion = Opinion::new(
                    Some(holder),
                    target,
                    stance,
                    probability,
                    scores.as_evidence(&clear, label),
                );
                opinions.push(opinion.reversed_by(reversed_as));
            }
        }
        opinions
    }

    pub fn of_authors(&self, bags: &Bags) -> Result<Vec<Opinion>, EncoderError> {
        let mut excerpts: Vec<&Excerpt> = bags.excerpts().collect();
        // Which copy of a sentence is kept must not depend on the order of the input.
        excerpts.sort_by_key(|&excerpt| {
            (
                EntityId::of(&excerpt.mention.entity),
                &excerpt.text,
                &excerpt.source,
                excerpt.offset,
                excerpt.mention.start,
            )
        });
        excerpts
            .dedup_by_key(|&mut excerpt| (EntityId::of(&excerpt.mention.entity), &excerpt.text));
        let texts: Vec<&str> = excerpts.iter().map(|excerpt| excerpt.text.as_str()).collect();
        let opinion = |(excerpt, outcome): (&Excerpt, ScreenOutcome)| {
            let Excerpt { text, offset, mention, source, finding } = excerpt;
            let AuthorStance { stance, leading } =
                unpack(finding).expect("a checksum has vouched for the bytes");
            let evidence = Evidence {
                found_by: vec![SOURCE_NAME.into()],
                ..Evidence::new(text, *offset, [leading, mention.bytes()], source.clone())
            };
            let probability = sigmoid(stance.log_odds).into();
            Opinion::new(None, &mention.entity, stance, probability, evidence)
                .reversed_by(outcome.reversed_as)
        };
        Ok(excerpts.into_iter().zip(self.screens.outcomes(&texts)?).map(opinion).collect())
    }
}
