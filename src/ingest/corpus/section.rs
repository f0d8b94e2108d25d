//! Keeps a document's sentences together, in sections that are small enough to compare all their entities.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::analysed::{AnalysedDocument, AnalysedSentence};
use super::sentence::{Mention, Source};
use super::stage::{DocumentStage, StageOutput};
use crate::util::{EntityId, Pair, hash};

/// These limits keep the cost of a document in proportion to its length.
const MAX_ENTITIES: usize = 48;
const MAX_SENTENCES: usize = 40;
/// A sentence with more is a list or a table, and is left out.
const MAX_LINKS: usize = MAX_ENTITIES / 2;
const MAX_SENTENCE_BYTES: usize = 1500;

/// Some sentences of one document, in their order. The first that names its topic is in every section.
#[derive(Serialize, Deserialize)]
pub struct Section<'a> {
    #[serde(borrow)]
    pub sentences: Vec<SectionSentence<'a>>,
    /// The entity that the document is about, or else the first that it names.
    pub topic: &'a str,
    pub source: Source<&'a str>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SectionSentence<'a> {
    pub text: &'a str,
    /// Among all the document's sentences.
    pub place: u32,
    /// Where it starts in its document, in code points.
    pub offset: u32,
    pub line: u64,
    #[serde(borrow)]
    pub links: Vec<Mention<&'a str>>,
    pub link_chances: Vec<f32>,
}

/// A section as a shard holds it.
#[derive(Clone, Serialize, Deserialize)]
pub struct PackedSection {
    /// A hash of its sentences and their links, which copies share.
    pub key: u64,
    pub(super) file: String,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl PackedSection {
    fn of(section: &Section) -> Self {
        let add_link = |key: u64, link: &Mention<&str>| {
            let parts = [
                link.start.into(),
                link.end.into(),
                hash::text(link.entity),
                hash::text(link.kind),
            ];
            parts.into_iter().fold(key, hash::mix)
        };
        let add_sentence = |key: u64, sentence: &SectionSentence| {
            sentence.links.iter().fold(hash::mix(key, hash::text(sentence.text)), add_link)
        };
        Self {
            key: section.sentences.iter().fold(hash::text(section.topic), add_sentence),
            file: String::new(),
            bytes: postcard::to_stdvec(section).expect("it is plain data"),
        }
    }

    pub fn unpack(&self) -> Section<'_> {
        let mut section: Section =
            postcard::from_bytes(&self.bytes).expect("a checksum has vouched for the bytes");
        section.source.file = &self.file;
        section
    }

    /// About how many bytes it takes in memory.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }

    /// Sorts them by their keys, and keeps one copy of each, whatever order they came in.
    pub fn sort(sections: &mut Vec<&Self>) {
        sections
            .sort_unstable_by(|a, b| (a.key, &a.file, &a.bytes).cmp(&(b.key, &b.file, &b.bytes)));
        sections.dedup_by_key(|section| section.key);
    }
}

impl<'a> Section<'a> {
    pub fn has(&self, pair: Pair) -> bool {
        let links = || self.sentences.iter().flat_map(|sentence| &sentence.links);
        pair.entities()
            .into_iter()
            .all(|entity| links().any(|link| EntityId::of(link.entity) == entity))
    }

    pub fn source_of(&self, sentence: &SectionSentence) -> Source<&'a str> {
        Source { line: sentence.line, ..self.source }
    }

    pub fn analysed(&self) -> AnalysedDocument<'a> {
        let analyse = |sentence: &SectionSentence<'a>| AnalysedSentence {
            link_chances: sentence.link_chances.clone(),
            offset: sentence.offset,
            source: self.source_of(sentence),
            ..AnalysedSentence::new(sentence.text, sentence.links.clone(), "", sentence.line)
        };
        AnalysedDocument::of_sentences(self.sentences.iter().map(analyse).collect())
    }
}

/// The stage that keeps the sections.
pub struct Sectioning;

impl DocumentStage for Sectioning {
    fn fingerprint(&self) -> String {
        "sections".into()
    }

    fn read(&self, document: &AnalysedDocument, output: &mut StageOutput) {
        if document.sentences.len() < 2 {
            return;
        }
        let sentences: Vec<SectionSentence> = document
            .sentences
            .iter()
            .zip(0..)
            .filter_map(|(sentence, place)| kept(sentence, place))
            .collect();
        let Some((lead, topic)) = topic_of(&sentences, document.subject) else { return };
        let source = Source { file: "", ..document.sentences[0].source };
        let mut start = 0;
        while start < sentences.len() {
            let end = start + fitting(&sentences[lead], &sentences[start..]);
            let mut places: Vec<usize> = (start..end).chain([lead]).collect();
            places.sort_unstable();
            places.dedup();
            if places.len() > 1 {
                let sentences = places.into_iter().map(|place| sentences[place].clone()).collect();
                output.sections.push(PackedSection::of(&Section { sentences, topic, source }));
            }
            // Each sentence shares a section with the next.
            start = if end < sentences.len() && end - start > 2 { end - 1 } else { end };
        }
    }
}

fn kept<'a>(sentence: &AnalysedSentence<'a>, place: u32) -> Option<SectionSentence<'a>> {
    let is_kept = (1..=MAX_LINKS).contains(&sentence.links.len())
        && sentence.text().len() <= MAX_SENTENCE_BYTES;
    is_kept.then(|| SectionSentence {
        text: sentence.text(),
        place,
        offset: sentence.offset,
        line: sentence.source.line,
        links: sentence.links.clone(),
        link_chances: sentence.link_chances.clone(),
    })
}

/// The first sentence that names the topic, and the topic.
fn topic_of<'a>(
    sentences: &[SectionSentence<'a>],
    subject: Option<&str>,
) -> Option<(usize, &'a str)> {
    let mut links = sentences
        .iter()
        .enumerate()
        .flat_map(|(place, sentence)| sentence.links.iter().map(move |link| (place, link.entity)));
    let of_subject = links.clone().find(|&(_, entity)| Some(entity) == subject);
    of_subject.or_else(|| links.find(|(_, entity)| !entity.starts_with('"')))
}

/// How many of the sentences fit into a section beside the lead. One always does.
fn fitting(lead: &SectionSentence, sentences: &[SectionSentence]) -> usize {
    let mut entities: FxHashSet<&str> = lead.links.iter().map(|link| link.entity).collect();
    for (count, sentence) in sentences.iter().enumerate() {
        entities.extend(sentence.links.iter().map(|link| link.entity));
        if count == MAX_SENTENCES || entities.len() > MAX_ENTITIES {
            return count;
        }
    }
    sentences.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::util::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn sections_are_small_and_hold_every_sentence_beside_the_lead(
            all in prop::collection::vec(prop::collection::vec(0..200usize, 1..=MAX_LINKS), 2..120),
        ) {
            let (names, text) = (Vec::from_iter((0..200).map(|number| format!("E{number}"))), "x ".repeat(MAX_LINKS));
            let sentence = |entities: &Vec<usize>| {
                let link = |(&entity, place): (&usize, u32)| Mention { start: 2 * place, end: 2 * place + 1, entity: &*names[entity], kind: "" };
                AnalysedSentence::new(&text, entities.iter().zip(0..).map(link).collect(), "", 1)
            };
            let mut output = StageOutput::default();
            Sectioning.read(&AnalysedDocument::of_sentences(all.iter().map(sentence).collect()), &mut output);
            let (mut seen, mut copies) = (FxHashSet::default(), 0);
            for section in output.sections.iter().map(PackedSection::unpack) {
                let links = section.sentences.iter().flat_map(|sentence| &sentence.links);
                prop_assert!(FxHashSet::from_iter(links.map(|link| link.entity)).len() <= MAX_ENTITIES);
                prop_assert_eq!(section.sentences[0].place, 0);
                seen.extend(section.sentences.iter().map(|sentence| sentence.place));
                copies += section.sentences.len();
            }
            prop_assert_eq!(seen.len(), all.len());
            prop_assert!(copies <= 3 * all.len());
        }
    }
}
