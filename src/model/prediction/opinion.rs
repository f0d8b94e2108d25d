//! An opinion as it is published: one holder's view of one target, in one sentence.

use std::io::{self, Write};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{BagScores, Basis, Evidence, Scorer};
use crate::dataset::align::{Bag, Label};
use crate::ingest::corpus::Passage;
use crate::ml::linear::sigmoid;
use crate::model::calibration::ProbabilityKind;
use crate::opinions::{RELATIONS, SURE_ENOUGH, Stance, target_side};
use crate::util::inert_cell;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    /// None for the document's author.
    pub holder: Option<String>,
    pub target: String,
    /// From -1 to 1. Its size is the strength.
    pub polarity: f64,
    pub expression: String,
    /// What the holder says or believes.
    pub claim: Option<String>,
    pub probability: f64,
    /// Its subject is the holder, or for an author the expression.
    pub evidence: Evidence,
}

impl Opinion {
    fn new(
        [holder, target]: [Option<&str>; 2],
        stance: Stance,
        probability: f64,
        evidence: Evidence,
    ) -> Self {
        Self {
            holder: holder.map(String::from),
            target: target.unwrap_or_default().into(),
            polarity: (f64::from(stance.value) * 100.0)
                .round()
                .abs()
                .max(1.0)
                .copysign(stance.value.into())
                / 100.0,
            expression: evidence.text[stance.expression].trim().into(),
            claim: stance.claim.map(|(bytes, is_denied)| {
                [if is_denied { "it is not true that " } else { "" }, &evidence.text[bytes]]
                    .concat()
            }),
            probability,
            evidence,
        }
    }

    pub fn relation(&self) -> &'static str {
        RELATIONS[usize::from(self.polarity > 0.0)]
    }

    /// What tells the document from others, and so its author.
    pub fn document(&self) -> String {
        let source = &self.evidence.source;
        match [&source.url, &source.document] {
            [url, _] if !url.is_empty() => url.clone(),
            [_, id] if !id.is_empty() => format!("{}#{id}", source.file),
            _ => format!("{}:{}", source.file, source.line),
        }
    }

    pub fn holder_id(&self) -> String {
        self.holder
            .clone()
            .unwrap_or_else(|| format!("author:{}", self.document().replace(char::is_control, " ")))
    }

    /// From the surest down.
    pub fn sort(all: &mut [Self]) {
        all.sort_by(|a, b| {
            let [first, second] = [a, b].map(|own| (&own.holder, &own.target, &own.evidence.text));
            b.probability.total_cmp(&a.probability).then_with(|| first.cmp(&second))
        });
    }
}

/// Its first five columns are those of facts.
pub fn write_opinions(all: &[Opinion], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "relation\tsubject\tobject\tprobability\taccepted\tstrength\texpression\tclaim\tsource\tsentence"
    )?;
    all.iter().try_for_each(|own| {
        let Opinion { target, probability, polarity, evidence, .. } = own;
        let source = format!("{}:{}", evidence.source.file, evidence.source.line);
        let texts =
            [&own.expression, own.claim.as_deref().unwrap_or_default(), &source, &evidence.text]
                .map(inert_cell);
        writeln!(
            out,
            "{}\t{}\t{target}\t{probability:.6}\ttrue\t{:.2}\t{}",
            own.relation(),
            own.holder_id(),
            polarity.abs(),
            texts.join("\t")
        )
    })
}

impl Scorer<'_> {
    /// Adds the opinions of the bag that was heard last. They are what the text expresses, so it does
    /// not matter whether the KB has them.
    pub fn opinions(&self, bag: Bag, bag_scores: &mut BagScores, found: &mut Vec<Opinion>) {
        let Some(reader) = &self.model.ensemble.opinions else { return };
        if target_side(&bag.sentence(0)).is_some() {
            return self.opinions_of_authors(bag, found);
        }
        if !bag_scores.reading.scores.iter().any(|own| reader.is_positive(own.label).is_some()) {
            return;
        }
        bag_scores.known.clear();
        for label in self.candidates(bag_scores, false) {
            let Some(is_positive) = reader.is_positive(label) else { continue };
            let prediction = self.prediction(bag, bag_scores, label, ProbabilityKind::ByText);
            if !prediction.is_accepted() {
                continue;
            }
            let mut seen = FxHashSet::default();
            for (index, strength, evidence) in
                self.clear_sentences(bag, bag_scores, label, prediction.basis)
            {
                // A claim is each sentence's own, while the stacker judges them together.
                let is_claimed = matches!(prediction.basis, Basis::Claimed { .. });
                let probability = if is_claimed { strength.into() } else { prediction.probability };
                if Some(probability) >= prediction.threshold
                    && seen.insert(bag.sentence(index).text)
                {
                    let passage = Passage::of(bag.sentence(index));
                    let mut evidence = evidence();
                    let is_reversed = self.note_reversal(&mut evidence);
                    let holder_side = usize::from(label.reversed != bag.is_reversed(index));
                    let stance = reader
                        .wording(&passage, holder_side, is_positive != is_reversed)
                        .reversed_if(is_reversed);
                    found.push(Opinion::new(
                        label.arrange(bag.names()).map(Some),
                        stance,
                        probability,
                        evidence,
                    ));
                }
            }
        }
    }

    /// Whether a screen reverses the sentence.
    fn note_reversal(&self, evidence: &mut Evidence) -> bool {
        let class = self.model.ensemble.screens.pass(&evidence.text).reversed_as;
        evidence.found_by.extend(class.map(|own| format!("screen {own}")));
        class.is_some()
    }

    fn opinions_of_authors(&self, bag: Bag, found: &mut Vec<Opinion>) {
        let (ensemble, mut seen) = (&self.model.ensemble, FxHashSet::default());
        for index in 0..bag.size() {
            let sentence = bag.sentence(index);
            let stance = ensemble.opinions.as_ref().and_then(|own| own.of_author(&sentence));
            if let Some((stance, side)) =
                stance.filter(|own| own.log_odds >= SURE_ENOUGH).zip(target_side(&sentence))
                && seen.insert(sentence.text)
            {
                let label = Label { target: 0, reversed: (side == 0) != bag.is_reversed(index) };
                let mut evidence = Evidence {
                    found_by: vec!["lexicon".into()],
                    ..Evidence::of(bag, index, label)
                };
                let probability = sigmoid(stance.log_odds).into();
                let stance = stance.reversed_if(self.note_reversal(&mut evidence));
                found.push(Opinion::new(
                    [None, Some(sentence.mentions[side].entity)],
                    stance,
                    probability,
                    evidence,
                ));
            }
        }
    }
}
