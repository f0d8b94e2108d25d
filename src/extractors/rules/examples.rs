//! Tries rules on a sentence that a person has typed.

use super::extractor::RuleExtractor;
use super::matcher::{Matcher, Stop, Wanted};
use super::parser::{WordLists, parse_pattern};
use super::pattern::Pattern;
use super::{Rule, Rules};
use crate::extractors::cue_exceptions::CueExceptions;
use crate::extractors::extractor::Instance;
use crate::extractors::hit::Hit;
use crate::extractors::reading::read_with_doubts;
use crate::ingest::corpus::{
    AnalysedDocument, AnalysedSentence, Argument, Batch, DocumentStage, Mention, PHRASE_KIND,
    Passage, Sentence, Source,
};
use crate::ingest::kb::{Kb, Typed};
use crate::text::Doubt;

const MAX_BYTES: usize = 10_000;
const MAX_MENTIONS: usize = 50;

/// A sentence with each mention as `[Ada Venn]` or `[Ada Venn|PER]`, and any tags as `word/TAG`.
pub struct MarkedSentence {
    text: String,
    /// An entity's id is its name.
    mentions: Vec<Mention<String>>,
    /// Each tagged word's first byte, with its tag.
    tags: Vec<(u32, String)>,
}

/// What one rule made of a sentence.
#[derive(Default)]
pub struct Attempt {
    /// The subject and the object of each match.
    pub facts: Vec<[String; 2]>,
    /// If there is none, why the nearest miss failed.
    pub miss: String,
}

impl MarkedSentence {
    pub fn parse(marked: &str) -> Result<Self, String> {
        if marked.len() > MAX_BYTES || marked.matches('[').count() > MAX_MENTIONS {
            return Err(format!(
                "a sentence may have {MAX_BYTES} bytes and {MAX_MENTIONS} mentions"
            ));
        }
        let mut parsed = Self { text: String::new(), mentions: Vec::new(), tags: Vec::new() };
        let mut pieces = marked.split('[');
        parsed.push_words(pieces.next().unwrap_or_default())?;
        for piece in pieces {
            let (mention, after) = piece.split_once(']').ok_or("a [ is never closed with ]")?;
            let (name, kind) = mention.split_once('|').unwrap_or((mention, ""));
            if name.trim().is_empty() {
                return Err("a mention is empty".into());
            }
            let start = parsed.text.len() as u32;
            parsed.text.push_str(name.trim());
            let (end, entity) = (parsed.text.len() as u32, name.trim().into());
            parsed.mentions.push(Mention { start, end, entity, kind: kind.trim().into() });
            parsed.push_words(after)?;
        }
        Ok(parsed)
    }

    fn push_words(&mut self, words: &str) -> Result<(), String> {
        if words.contains(']') {
            return Err("a ] has no [ before it".into());
        }
        for piece in words.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            let is_tag = |tag: &str| {
                !tag.is_empty() && tag.chars().all(|c| c.is_ascii_uppercase() || c == '$')
            };
            match word.rsplit_once('/').filter(|(word, tag)| !word.is_empty() && is_tag(tag)) {
                Some((bare, tag)) => {
                    self.tags.push((self.text.len() as u32, tag.into()));
                    self.text.extend([bare, &piece[word.len()..]]);
                }
                None => self.text.push_str(piece),
            }
        }
        Ok(())
    }

    /// The tags as pair TSV has them, for a sentence with these two mentions.
    fn tag_columns(&self, [first, second]: &[Mention<&str>; 2]) -> String {
        let cuts = [0, first.start, first.end, second.start, second.end, self.text.len() as u32];
        let column = |cut: &[u32]| {
            let mut byte = cut[0];
            let words =
                self.text[cut[0] as usize..cut[1] as usize].split_inclusive(char::is_whitespace);
            let tagged = words.filter_map(|word| {
                let tag =
                    self.tags.iter().find(|(start, _)| *start == byte).map_or("", |(_, tag)| tag);
                byte += word.len() as u32;
                (!word.trim().is_empty()).then(|| format!("/{tag}"))
            });
            tagged.collect::<Vec<_>>().join(" ")
        };
        cuts.windows(2).map(column).collect::<Vec<_>>().join("\t")
    }

    /// Its pairs, as reading a corpus would give them.
    pub fn to_batch(&self, stages: &[Box<dyn DocumentStage>]) -> Batch {
        let mut batch = Batch::default();
        batch.add(&AnalysedDocument::of_sentence(self.analysed(), false), stages);
        batch.with_tags(|mentions| self.tag_columns(mentions))
    }

    /// As a document of its own.
    fn analysed(&self) -> AnalysedSentence<'_> {
        let links = self.mentions.iter().map(|Mention { start, end, entity, kind }| Mention {
            start: *start,
            end: *end,
            entity: entity.as_str(),
            kind: kind.as_str(),
        });
        AnalysedSentence::new(&self.text, links.collect(), "", 1)
    }

    /// Calls `read` for each two mentions, and for the pairs with phrases that the rule would take.
    fn each_passage(&self, rule: &Rule, mut read: impl FnMut(Passage)) {
        let analysed = self.analysed();
        let links = &analysed.links;
        let linked = (0..links.len())
            .flat_map(|later| (0..later).map(move |earlier| [earlier, later].map(Argument::Link)));
        let finder = Rules(vec![Rule { confidence: Some(1.0), ..rule.clone() }]).phrase_finder();
        let with_phrases = finder.into_iter().flat_map(|finder| finder.pairs(&analysed, true));
        for pair in linked.chain(with_phrases) {
            let mentions = pair.each_ref().map(|argument| match argument {
                Argument::Link(index) => links[*index],
                Argument::Phrase { bytes, id } => Mention {
                    start: bytes.start,
                    end: bytes.end,
                    entity: id.as_str(),
                    kind: PHRASE_KIND,
                },
            });
            if mentions[0].entity != mentions[1].entity {
                let tags = &self.tag_columns(&mentions);
                let sentence = Sentence {
                    text: &*self.text,
                    offset: 0,
                    mentions,
                    tags,
                    source: Source::default(),
                };
                read(Passage::in_analysis(sentence, &analysed.analysis));
            }
        }
    }
}

impl Rule {
    pub fn attempt(&self, sentence: &MarkedSentence, kb: &Kb) -> Attempt {
        let (mut facts, mut nearest) = (Vec::new(), None);
        let mut consider = |progress: usize, miss: &dyn Fn() -> String| {
            if nearest.as_ref().is_none_or(|&(best, _)| progress > best) {
                nearest = Some((progress, miss()));
            }
        };
        let extractor = RuleExtractor::new(Rules(vec![self.clone()]), |_| Some(0));
        sentence.each_passage(self, |passage| {
            let batch = [Instance { passage, fold: None }];
            let passage = &batch[0].passage;
            let names = passage.sentence.mentions.map(|mention| mention.entity);
            let take = |_, hit: Hit, doubt: Option<Doubt>| match doubt {
                None => facts.push(hit.label.arrange(names).map(String::from)),
                Some(Doubt::Displaced) => consider(usize::MAX, &|| {
                    format!("the words fit, but they are said of \"{}\"", passage.cue_text())
                }),
                Some(_) => {}
            };
            read_with_doubts(&extractor, &batch, &CueExceptions::default(), kb, take)
                .expect("rules use no encoder");
            let matcher = Matcher::of(passage, kb);
            if let Some(link) = &passage.link {
                let plain = passage.as_if_asserted();
                self.read(&plain, &mut Matcher::of(&plain, kb), |_, _| {
                    let cue = passage.cue_text();
                    consider(usize::MAX, &|| {
                        format!(
                            "the words fit, but the link is {} (\"{cue}\")",
                            link.scope.doubt.name()
                        )
                    });
                });
            }
            for pattern in &self.patterns {
                if let Err(stop) = matcher.run(pattern) {
                    consider(stop.progress, &|| describe(stop, pattern, passage));
                }
            }
        });
        facts.sort();
        facts.dedup();
        let unmarked = if self.phrases {
            "no two mentions or noun phrases fit"
        } else {
            "it needs two mentions, marked as in [Ada Venn] or [Ada Venn|PER]"
        };
        Attempt { facts, miss: nearest.map_or(unmarked.into(), |(_, miss)| miss) }
    }
}

/// A passage's mentions and the words near them as an example, if the pattern matches that.
pub fn example_for(pattern: &str, passage: &Passage) -> Option<String> {
    const CONTEXT: usize = 4;
    let [first, second] = passage.mentions.clone();
    let mention = |side: usize| {
        let Typed { text, kind, .. } = passage.sentence.typed(side);
        if kind.is_empty() { format!("[{text}]") } else { format!("[{text}|{kind}]") }
    };
    let parts = [
        passage.text_of(first.start.saturating_sub(CONTEXT)..first.start),
        &mention(0),
        passage.text_of(passage.middle()),
        &mention(1),
        passage.text_of(second.end..passage.tokens.len().min(second.end + CONTEXT)),
    ];
    let example =
        parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ");
    let patterns = vec![parse_pattern(pattern, &WordLists::new()).ok()?];
    let rule = Rule {
        name: String::new(),
        relation: String::new(),
        confidence: None,
        phrases: false,
        patterns,
    };
    let attempt = rule.attempt(&MarkedSentence::parse(&example).ok()?, &Kb::default());
    (!attempt.facts.is_empty()).then_some(example)
}

fn describe(stop: Stop, pattern: &Pattern, passage: &Passage) -> String {
    let [first, second] = passage.mentions.clone().map(|mention| passage.text_of(mention));
    let found = match passage.mentions.iter().find(|mention| mention.start == stop.token) {
        Some(mention) => format!("[{}]", passage.text_of(mention.clone())),
        None if stop.token < passage.tokens.len() => {
            let note = if passage.is_withheld(stop.token) { ", which is not asserted" } else { "" };
            format!("\"{}\"{note}", passage.text_of(stop.token..stop.token + 1))
        }
        None => "the end".into(),
    };
    let cause = match stop.wanted {
        Wanted::Step(step) => format!("it wants `{}` and finds {found}", step.text),
        Wanted::SecondSlot => format!("it wants {} and finds {found}", pattern.slots[1].text),
        Wanted::TypeOf(side) => match passage.sentence.typed(side).kind {
            "" => format!("it wants {}, and {found} has no type", pattern.slots[side].text),
            kind => {
                format!("it wants {}, and {found} has the type {kind}", pattern.slots[side].text)
            }
        },
        Wanted::WholePhrase => format!("[{second}] only describes the word after it"),
    };
    format!("with [{first}] and [{second}], {cause}")
}
