//! Finds the relations that are declared by a question.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Label, Schema, Targets};
use crate::extractors::{Claim, Context, Extractor, ExtractorKind, Hit, logit};
use crate::ingest::corpus::{Passage, Sentence};
use crate::ingest::kb::{Kb, Type};
use crate::ml::encoder::{Answer, Answerer, Caching, Pretrained, Query, Result};
use crate::ml::linear::sigmoid;

pub const SUBJECT_SLOT: &str = "{subject}";
/// The model gives some answer to everything. One counts for half at this strength, and again if it is
/// only this much stronger than as the answer to an empty question, such as "Who Quillworks?".
const HALF_STRENGTH: f32 = 18.0;
const HALF_LEAD: f32 = 1.5;
const STRENGTH_UNIT: f32 = 1.5;
/// No answer is surer, since nothing has measured them.
const MAX_CONFIDENCE: f32 = 0.9;
/// A longer sentence is cut to so many bytes on each side of its mentions.
const CONTEXT_BYTES: usize = 250;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionSettings {
    pub model: Pretrained,
    /// A less sure answer is none.
    pub threshold: f64,
}

impl QuestionSettings {
    pub const DEFAULT_MODEL: &str = "distilbert/distilbert-base-cased-distilled-squad";
    pub const DEFAULT_THRESHOLD: f64 = 0.5;
}

#[derive(Serialize, Deserialize)]
struct RelationQuestion {
    text: String,
    target: u16,
    types: [Vec<Type>; 2],
}

#[derive(Serialize, Deserialize)]
pub struct Questions {
    settings: QuestionSettings,
    all: Vec<RelationQuestion>,
    #[serde(skip)]
    answerer: Option<Box<dyn Answerer>>,
}

/// A question about one mention of a sentence, and the other mention's bytes in the query's text.
struct Asked {
    sentence: usize,
    source: u32,
    reversed: bool,
    object: Range<usize>,
}

impl Questions {
    /// None if every relation that has a question is learned from the KB.
    pub fn new(
        settings: &QuestionSettings,
        schema: &Schema,
        targets: &Targets,
    ) -> Result<Option<Self>> {
        let unlearned = targets.all.iter().zip(0..).skip(targets.learned);
        let all: Vec<RelationQuestion> = unlearned
            .filter_map(|(own, target)| {
                Some(RelationQuestion {
                    text: schema.get(&own.relation)?.question.clone()?,
                    target,
                    types: own.types.clone(),
                })
            })
            .collect();
        let mut own = Self { settings: settings.clone(), all, answerer: None };
        (!own.all.is_empty()).then(|| own.open().map(|()| own)).transpose()
    }

    pub fn open(&mut self) -> Result<()> {
        self.answerer = Some(self.settings.model.answerer()?);
        Ok(())
    }

    fn answerer(&self) -> &dyn Answerer {
        self.answerer.as_deref().expect("a model is opened when it is loaded")
    }

    pub fn of(&self, target: u16) -> Option<&str> {
        self.all.iter().find(|own| own.target == target).map(|own| own.text.as_str())
    }

    pub fn cache(&self) -> &dyn Caching {
        self.answerer()
    }

    pub fn read_all(&self, sentences: &[Sentence<&str>], kb: &Kb) -> Result<Vec<Vec<Hit>>> {
        let (mut queries, mut asked) = (Vec::new(), Vec::new());
        for (index, sentence) in sentences.iter().enumerate() {
            let (text, [first, second]) =
                (sentence.text, sentence.mentions.map(|own| own.start as usize..own.end as usize));
            let start = (0..=first.start.saturating_sub(CONTEXT_BYTES))
                .rfind(|&at| text.is_char_boundary(at))
                .unwrap_or(0);
            let end = (second.end + CONTEXT_BYTES..text.len())
                .find(|&at| text.is_char_boundary(at))
                .unwrap_or(text.len());
            for ((question, source), reversed) in
                self.all.iter().zip(0..).flat_map(|own| [(own, false), (own, true)])
            {
                let label = Label { target: question.target, reversed };
                let fits = |(types, side): (&Vec<Type>, usize)| {
                    types.is_empty()
                        || types.iter().any(|own| own.fits(sentence.typed(side), kb) != Some(false))
                };
                if question.types.iter().zip(label.arrange([0, 1])).all(fits) {
                    let [subject, object] = label
                        .arrange([&first, &second])
                        .map(|own| own.start - start..own.end - start);
                    let text = &text[start..end];
                    queries.push(Query {
                        question: question.text.replace(SUBJECT_SLOT, &text[subject.clone()]),
                        text,
                        subject,
                        only: None,
                    });
                    asked.push(Asked { sentence: index, source, reversed, object });
                }
            }
        }
        let (mut controls, mut plausible) = (Vec::new(), Vec::new());
        for ((answer, query), asked) in
            self.answerer().answer(&queries)?.into_iter().zip(queries).zip(asked)
        {
            let Some(answer) = answer.filter(|own| {
                is_mention(&own.bytes, &asked.object) && self.hit(own, None, &asked).is_some()
            }) else {
                continue;
            };
            let opening =
                self.all[asked.source as usize].text.split(' ').next().unwrap_or_default();
            let question = format!("{opening} {}?", &query.text[query.subject.clone()]);
            controls.push(Query { question, only: Some(answer.bytes.clone()), ..query });
            plausible.push((answer, asked));
        }
        let mut hits = vec![Vec::new(); sentences.len()];
        for ((answer, asked), control) in
            plausible.into_iter().zip(self.answerer().answer(&controls)?)
        {
            hits[asked.sentence].extend(self.hit(&answer, control, &asked));
        }
        Ok(hits)
    }

    fn hit(&self, answer: &Answer, control: Option<Answer>, asked: &Asked) -> Option<Hit> {
        let above = |level: f32| sigmoid((answer.strength - level) / STRENGTH_UNIT);
        let lead = control.map_or(1.0, |own| above(own.strength + HALF_LEAD));
        let confidence = f64::from(MAX_CONFIDENCE * answer.share * above(HALF_STRENGTH) * lead);
        let label =
            Label { target: self.all[asked.source as usize].target, reversed: asked.reversed };
        (confidence >= self.settings.threshold)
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
    fn kind(&self) -> ExtractorKind {
        ExtractorKind::Questions
    }

    fn read(&self, passage: &Passage, context: Context, hits: &mut Vec<Hit>) {
        hits.extend(self.read_all(&[passage.sentence], context.kb).into_iter().flatten().flatten());
    }

    fn source_name(&self, _passage: &Passage, source: u32) -> String {
        format!("question {}", self.all[source as usize].text)
    }

    fn claim(&self, hits: &mut dyn Iterator<Item = (u32, Hit)>) -> Option<Claim> {
        let best = hits.map(|own| own.1.score()).reduce(f32::max)?;
        Some(Claim { confidence: sigmoid(best).into(), coverage: 0.0 })
    }
}
