//! Puts a sentence and a fact into the words that an entailment model is given.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::align::Label;
use crate::ingest::corpus::{Mention, Sentence};
use crate::ingest::kb::{Kb, entity_name};
use crate::ml::encoder::Inference;
use crate::text::{WordClass, is_pronoun, tokens};

pub const SUBJECT_SLOT: &str = "{subject}";
pub const OBJECT_SLOT: &str = "{object}";
/// A longer sentence is cut to so many bytes on each side of its mentions.
const CONTEXT_BYTES: usize = 100;
/// A longer middle keeps half of this at each end.
const MIDDLE_BYTES: usize = 600;

/// A relation in words, with a slot for its subject and one for its object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Hypothesis(pub String);

impl Hypothesis {
    /// A slot within a name stays as it is.
    fn filled(&self, [subject, object]: [&str; 2]) -> String {
        let parts = self.0.split(SUBJECT_SLOT).map(|part| part.replace(OBJECT_SLOT, object));
        parts.collect::<Vec<_>>().join(subject)
    }

    /// That of the inverse relation.
    pub fn inverted(&self) -> Self {
        Self(self.filled([OBJECT_SLOT, SUBJECT_SLOT]))
    }

    /// `label` is in the order of the text.
    pub fn about(&self, sentence: &Sentence<&str>, label: Label, kb: &Kb) -> Inference {
        let [before, _, middle, _, after] = sentence.parts();
        let [first, second] =
            sentence.mentions.each_ref().map(|mention| Name::of(sentence.text, mention, kb));
        let middle = if middle.len() > MIDDLE_BYTES {
            format!(
                "{} … {}",
                &middle[start_of(middle, MIDDLE_BYTES / 2)],
                &middle[end_of(middle, MIDDLE_BYTES / 2)]
            )
        } else {
            middle.into()
        };
        let premise = [
            &before[end_of(before, CONTEXT_BYTES)],
            &first.name,
            first.ending,
            &middle,
            &second.name,
            second.ending,
            &after[start_of(after, CONTEXT_BYTES)],
        ];
        let mut hypothesis = self.filled(label.arrange([&first.name, &second.name]));
        if !self.0.trim_end().ends_with(['.', '!']) {
            hypothesis.push('.');
        }
        Inference { premise: premise.concat(), hypothesis }
    }
}

/// What stands for a mention. The model sees one sentence, so it must be told who a pronoun is.
struct Name {
    name: String,
    /// Keeps a possessive one.
    ending: &'static str,
}

impl Name {
    fn of(text: &str, mention: &Mention<&str>, kb: &Kb) -> Self {
        let words = &text[mention.bytes()];
        if !is_pronoun(words) {
            return Self { name: words.into(), ending: "" };
        }
        let name = entity_name(kb, mention.entity, None);
        let without_remark = name.rsplit_once(" (").map_or(&*name, |(name, _)| name);
        let next = tokens(&text[mention.end as usize..]).next();
        let is_possessive = tokens(words).all(|token| token.class() == WordClass::Possessive)
            && next.is_some_and(|token| matches!(token.class(), WordClass::Open | WordClass::Past));
        Self { name: without_remark.into(), ending: if is_possessive { "'s" } else { "" } }
    }
}

/// The whole words within so many bytes of the start.
fn start_of(text: &str, bytes: usize) -> Range<usize> {
    if text.len() <= bytes {
        return 0..text.len();
    }
    let end = text.floor_char_boundary(bytes);
    0..text[..end].rfind(' ').unwrap_or(end)
}

fn end_of(text: &str, bytes: usize) -> Range<usize> {
    if text.len() <= bytes {
        return 0..text.len();
    }
    let start = text.ceil_char_boundary(text.len() - bytes);
    text[start..].find(' ').map_or(start, |space| start + space + 1)..text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ingest::corpus::Source;

    fn inference(parts: [&str; 5], hypothesis: &str, reversed: bool) -> Inference {
        let text = parts.concat();
        let offset = |count: usize| parts[..count].concat().len() as u32;
        let mention = |part: usize, entity| Mention {
            start: offset(part),
            end: offset(part + 1),
            entity,
            kind: "",
        };
        let sentence = Sentence {
            text: &*text,
            offset: 0,
            mentions: [mention(1, "Ada_Venn_(poet)"), mention(3, "Tarn")],
            tags: "",
            source: Source::default(),
        };
        Hypothesis(hypothesis.into()).about(
            &sentence,
            Label { target: 0, reversed },
            &Kb::default(),
        )
    }

    #[test]
    fn a_pronoun_gives_way_to_its_name() {
        let asked =
            inference(["", "Her", " home is ", "Tarn", "."], "{object} lives in {subject}", true);
        assert_eq!(asked.premise, "Ada Venn's home is Tarn.");
        assert_eq!(asked.hypothesis, "Ada Venn lives in Tarn.");
        let asked = inference(["They sent ", "her", " to ", "Tarn", "."], "{subject} left.", false);
        assert_eq!(asked.premise, "They sent Ada Venn to Tarn.");
    }

    #[test]
    fn a_long_sentence_keeps_both_mentions_and_a_name_stays_text() {
        let filler = "größer ".repeat(500);
        let asked = inference(
            [&filler, "{object}", &filler, "{subject}", &filler],
            "{subject} met {object}",
            false,
        );
        assert!(asked.premise.len() < 2 * CONTEXT_BYTES + MIDDLE_BYTES + 30);
        assert!(asked.premise.contains("{object}") && asked.premise.contains("{subject}"));
        assert_eq!(asked.hypothesis, "{object} met {subject}.");
    }
}
