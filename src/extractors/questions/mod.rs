//! Finds the relations that are declared by a question.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::extractor::{Choice, Instance, Kind, LoadError, Support};
use super::findings::Finding;
use super::training::{Prepared, TrainingInput, untrained};
use super::verifier::SUBJECT_SLOT;
use crate::dataset::QuestionSettings;
use crate::dataset::align::{Bag, Label, Target};
use crate::extractors::{Claim, Extractor, Hit, logit};
use crate::ingest::corpus::{Mention, Passage, Sentence};
use crate::ingest::kb::{Kb, Type};
use crate::ml::encoder::{Answer, Answerer, Caching, EncoderError, Query};
use crate::ml::linear::sigmoid;
use crate::util::packing::{pack, unpack};

pub const KIND: Kind = Kind {
    is_selectable: false,
    is_costly: true,
    is_stacked: false,
    ..Kind::new("questions", load)
};

/// The questions are put to so many sentences of a bag.
const SENTENCES_TO_ASK: usize = 8;
/// The model gives some answer to everything. One counts for half at this strength, and again if it is
/// only this much stronger than as the answer to an empty question, such as "Who Quillworks?".
const HALF_STRENGTH: f32 = 18.0;
const HALF_LEAD: f32 = 1.5;
const STRENGTH_UNIT: f32 = 1.5;
/// No answer is surer, since nothing has measured them.
const MAX_CONFIDENCE: f32 = 0.9;
/// A longer sentence is cut to so many bytes on each side of its mentions.
const CONTEXT_BYTES: usize = 250;

#[derive(Serialize, Deserialize)]
struct RelationQuestion {
    text: String,
    target: u16,
    types: [Vec<Type>; 2],
}

#[derive(Serialize, Deserialize)]
pub struct StoredQuestions {
    settings: QuestionSettings,
    all: Vec<RelationQuestion>,
}

struct Questions {
    stored: StoredQuestions,
    answerer: Box<dyn Answerer>,
}

/// A question about one mention of a sentence, and the other mention's bytes in the query's text.
struct Asked {
    instance: usize,
    source: u32,
    reversed: bool,
    object: Range<usize>,
}

/// A relation that has a question is still learned, if the KB has enough of its facts.
pub fn prepare(input: TrainingInput) -> Prepared<'static> {
    let TrainingInput { targets, settings, .. } = input;
    let unlearned = targets.all.iter().zip(0..).skip(targets.learned);
    let all: Vec<RelationQuestion> = unlearned
        .filter_map(|(Target { relation, types, .. }, target)| {
            let text = settings.schema.get(relation)?.question.clone()?;
            Some(RelationQuestion { text, target, types: types.clone() })
        })
        .collect();
    match settings.questions.clone() {
        Some(settings) if !all.is_empty() => {
            untrained(Questions::open(StoredQuestions { settings, all })?)
        }
        _ => Ok(None),
    }
}

fn load(bytes: &[u8]) -> Result<Arc<dyn Extractor>, LoadError> {
    Ok(Arc::new(Questions::open(unpack(bytes)?).map_err(LoadError::Encoder)?))
}

impl Questions {
    fn open(stored: StoredQuestions) -> Result<Self, EncoderError> {
        Ok(Self { answerer: stored.settings.model.answerer()?, stored })
    }

    /// Each question whose types fit, about each of the sentence's mentions.
    fn ask<'a>(
        &self,
        instance: usize,
        sentence: Sentence<&'a str>,
        kb: &Kb,
    ) -> Vec<(Query<'a>, Asked)> {
        let [first, second] = sentence.mentions.each_ref().map(Mention::bytes);
        let is_boundary = |&byte: &usize| sentence.text.is_char_boundary(byte);
        let start = (0..=first.start.saturating_sub(CONTEXT_BYTES)).rfind(is_boundary).unwrap_or(0);
        let end = (second.end + CONTEXT_BYTES..sentence.text.len()).find(is_boundary);
        let text = &sentence.text[start..end.unwrap_or(sentence.text.len())];
        let mut asked = Vec::new();
        for (question, source) in self.stored.all.iter().zip(0..) {
            for reversed in [false, true] {
                let label = Label { target: question.target, reversed };
                if !sentence.may_have(&question.types, reversed, kb) {
                    continue;
                }
                let [subject, object] = label
                    .arrange([&first, &second])
                    .map(|bytes| bytes.start - start..bytes.end - start);
                let question = question.text.replace(SUBJECT_SLOT, &text[subject.clone()]);
                asked.push((
                    Query { question, text, subject, only: None },
                    Asked { instance, source, reversed, object },
                ));
            }
        }
        asked
    }

    fn hit(&self, answer: &Answer, control: Option<Answer>, asked: &Asked) -> Option<Hit> {
        let above = |level: f32| sigmoid((answer.strength - level) / STRENGTH_UNIT);
        let lead = control.map_or(1.0, |answer| above(answer.strength + HALF_LEAD));
        let confidence = f64::from(MAX_CONFIDENCE * answer.share * above(HALF_STRENGTH) * lead);
        let label = Label {
            target: self.stored.all[asked.source as usize].target,
            reversed: asked.reversed,
        };
        (confidence >= self.stored.settings.threshold)
            .then(|| Hit::supporting(label, logit(confidence), asked.source))
    }
}

/// An answer may have more words on one side, as "Tarn, Norway" and "the poet Ada Venn" do.
fn is_mention(answer: &Range<usize>, mention: &Range<usize>) -> bool {
    let shared = answer.end.min(mention.end).saturating_sub(answer.start.max(mention.start));
    let is_at_an_end = mention.start <= answer.start || answer.end <= mention.end;
    shared * 2 > mention.len()
        && (is_at_an_end && shared * 4 >= answer.len() || shared * 2 > answer.len())
}

impl Extractor for Questions {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn read(&self, batch: &[Instance], kb: &Kb) -> Result<Vec<Vec<Hit>>, EncoderError> {
        let (queries, asked): (Vec<Query>, Vec<Asked>) = batch
            .iter()
            .enumerate()
            .flat_map(|(place, instance)| self.ask(place, instance.passage.sentence, kb))
            .unzip();
        let (mut controls, mut plausible) = (Vec::new(), Vec::new());
        for ((answer, query), asked) in
            self.answerer.answer(&queries)?.into_iter().zip(queries).zip(asked)
        {
            let Some(answer) = answer else { continue };
            if is_mention(&answer.bytes, &asked.object) && self.hit(&answer, None, &asked).is_some()
            {
                let opening = self.stored.all[asked.source as usize]
                    .text
                    .split(' ')
                    .next()
                    .unwrap_or_default();
                let question = format!("{opening} {}?", &query.text[query.subject.clone()]);
                controls.push(Query { question, only: Some(answer.bytes.clone()), ..query });
                plausible.push((answer, asked));
            }
        }
        let mut hits = vec![Vec::new(); batch.len()];
        for ((answer, asked), control) in
            plausible.into_iter().zip(self.answerer.answer(&controls)?)
        {
            hits[asked.instance].extend(self.hit(&answer, control, &asked));
        }
        Ok(hits)
    }

    fn to_bytes(&self) -> Vec<u8> {
        pack(&self.stored)
    }

    fn choose(&self, bag: Bag, _: &[Finding]) -> Choice {
        Choice {
            sentences: (0..bag.size().min(SENTENCES_TO_ASK) as u32).collect(),
            stand_ins: Vec::new(),
        }
    }

    fn source_name(&self, _passage: &Passage, source: u32) -> String {
        format!("question {}", self.stored.all[source as usize].text)
    }

    fn claim(&self, support: Support) -> Option<Claim> {
        support.claim_of_best_hit()
    }

    fn cache(&self) -> Option<&dyn Caching> {
        Some(&*self.answerer)
    }
}
