//! The expanded Wikilinks release: Thrift items back to back, each a page's links with their contexts.

use std::io::BufRead;

use thrift::TConfiguration;
use thrift::protocol::{TBinaryInputProtocol, TInputProtocol, TType};

use super::{Document, Linking, MarkedMention, Source};
use crate::ingest::input::{Cutter, Halt, MAX_RECORD_BYTES};
use crate::ingest::markup::entity_at;

const MAX_MENTIONS: usize = 100_000;
/// Two contexts that share fewer characters may do so by chance, unless those hold an anchor.
const MIN_OVERLAP: usize = 14;
/// Real contexts have 25 words a side.
const MAX_CONTEXT_BYTES: usize = 2048;

#[derive(Default)]
pub(super) struct Item {
    pub number: u64,
    id: i32,
    pub url: String,
    mentions: Vec<Mention>,
}

#[derive(Default)]
struct Mention {
    target: String,
    anchor: String,
    offset: i32,
    /// Left, right and middle, in the schema's order.
    context: Option<[String; 3]>,
}

type Protocol<'a> = &'a mut dyn TInputProtocol;

pub(super) fn cut(mut stream: impl BufRead, items: &mut Cutter<Item>) -> Result<(), Halt> {
    let limits = TConfiguration::builder()
        .max_string_size(Some(MAX_RECORD_BYTES))
        .max_container_size(Some(10 * MAX_MENTIONS));
    let limits = limits.build().map_err(Halt::at(1))?;
    for number in 1.. {
        let damaged = |cause: String| {
            Halt::at(number)(format!("this Thrift item is cut short or damaged: {cause}"))
        };
        if stream.fill_buf().map_err(|error| damaged(error.to_string()))?.is_empty() {
            break;
        }
        let mut item = Item { number, ..Item::default() };
        let limited = std::io::Read::take(&mut stream, 4 * MAX_RECORD_BYTES as u64);
        let read =
            item.read(&mut TBinaryInputProtocol::with_config(limited, false, limits.clone()));
        read.map_err(|error| damaged(cause_of(error)))?;
        let size = item.mentions.len() * 400;
        items.emit(item, size)?;
    }
    Ok(())
}

fn cause_of(error: thrift::Error) -> String {
    match error {
        thrift::Error::Protocol(error) => error.message,
        thrift::Error::Transport(error) => error.message,
        other => other.to_string(),
    }
}

/// `read` returns whether it has read the field. The others are skipped.
fn each_field(
    protocol: Protocol,
    mut read: impl FnMut(Protocol, i16, TType) -> thrift::Result<bool>,
) -> thrift::Result<()> {
    protocol.read_struct_begin()?;
    loop {
        let field = protocol.read_field_begin()?;
        if field.field_type == TType::Stop {
            return protocol.read_struct_end();
        } else if !read(protocol, field.id.unwrap_or_default(), field.field_type)? {
            protocol.skip(field.field_type)?;
        }
    }
}

/// The crawl has pages in every encoding, and one bad byte should not cost a whole file.
fn text(protocol: Protocol) -> thrift::Result<String> {
    Ok(String::from_utf8_lossy(&protocol.read_bytes()?).into())
}

impl Item {
    fn read(&mut self, protocol: Protocol) -> thrift::Result<()> {
        each_field(protocol, |protocol, id, kind| {
            match (id, kind) {
                (1, TType::I32) => self.id = protocol.read_i32()?,
                (2, TType::String) => self.url = text(protocol)?,
                (5, TType::List) => {
                    for _ in 0..protocol.read_list_begin()?.size {
                        self.mentions.push(Mention::read(protocol)?);
                    }
                }
                _ => return Ok(false),
            }
            Ok(true)
        })
    }

    /// Joins the contexts that overlap into stretches of the page's text, each a paragraph.
    pub(super) fn to_document(&self) -> Result<Document, String> {
        if self.mentions.len() > MAX_MENTIONS {
            return Err(format!("the page has more than the limit of {MAX_MENTIONS} mentions"));
        }
        let mut mentions: Vec<&Mention> = self.mentions.iter().collect();
        mentions.sort_by_key(|mention| mention.offset);
        let source = Source {
            line: self.number,
            document: self.id.to_string(),
            url: self.url.clone(),
            ..Source::default()
        };
        let mut document = Document { source, linking: Linking::Contexts, ..Document::default() };
        let mut last = None;
        for (window, entity) in mentions
            .into_iter()
            .filter_map(|mention| mention.window().zip(entity_at(&mention.target)))
        {
            last = Some(window.append_to(&mut document, last, &entity));
        }
        Ok(document)
    }
}

/// A mention's context as one text. Contexts are compared without their spaces, since an anchor may
/// end within a word.
struct Window {
    text: String,
    /// Its characters but the spaces, and the byte at which each starts.
    characters: Vec<char>,
    starts: Vec<usize>,
    /// Among the characters.
    anchor: std::ops::Range<usize>,
}

impl Mention {
    fn read(protocol: Protocol) -> thrift::Result<Self> {
        let mut mention = Self::default();
        each_field(protocol, |protocol, id, kind| {
            match (id, kind) {
                (1, TType::String) => mention.target = text(protocol)?,
                (2, TType::String) => mention.anchor = text(protocol)?,
                (3, TType::I32) => mention.offset = protocol.read_i32()?,
                (4, TType::Struct) => each_field(protocol, |protocol, id, kind| {
                    let is_text = (1..=3).contains(&id) && kind == TType::String;
                    if is_text {
                        mention.context.get_or_insert_default()[id as usize - 1] = text(protocol)?;
                    }
                    Ok(is_text)
                })?,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(mention)
    }

    fn window(&self) -> Option<Window> {
        let [left, right, middle] = self
            .context
            .as_ref()
            .filter(|context| context.iter().all(|part| part.len() <= MAX_CONTEXT_BYTES))?;
        let anchor = if middle.trim().is_empty() { &self.anchor } else { middle };
        let [left, anchor, right] =
            [left, anchor, right].map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
        let gap =
            if right.starts_with([',', '.', ';', ':', ')', '!', '?', '\'']) { "" } else { " " };
        let text = format!("{left} {anchor}{gap}{right}").trim().to_owned();
        let [first, length] =
            [&left, &anchor].map(|part| part.chars().filter(|&c| c != ' ').count());
        let (starts, characters) =
            text.char_indices().filter(|&(_, character)| character != ' ').unzip();
        (length > 0).then_some(Window { text, characters, starts, anchor: first..first + length })
    }
}

impl Window {
    /// The byte at which so many of its characters end.
    fn end_of(&self, count: usize) -> usize {
        count.checked_sub(1).map_or(0, |last| self.starts[last] + self.characters[last].len_utf8())
    }

    /// How many of its characters lie before the earlier window's end, if it goes on from that one.
    fn overlap(&self, earlier: &Self) -> Option<usize> {
        let (length, theirs) = (earlier.characters.len(), &earlier.characters);
        let fits = |&overlap: &usize| {
            let shared = overlap.min(length);
            let is_after = length + self.anchor.start >= overlap + earlier.anchor.end;
            let holds_anchor =
                overlap >= self.anchor.end || overlap >= length - earlier.anchor.start;
            is_after
                && (overlap >= MIN_OVERLAP || holds_anchor)
                && theirs.ends_with(&self.characters[overlap - shared..overlap])
        };
        (1..=self.characters.len()).rev().find(fits)
    }

    /// The document's text ends with the earlier window's, from that one's anchor on at least.
    fn append_to(self, document: &mut Document, earlier: Option<Self>, entity: &str) -> Self {
        let mut from = 0;
        if let Some((earlier, overlap)) =
            earlier.and_then(|window| self.overlap(&window).map(|overlap| (window, overlap)))
        {
            let first = overlap.min(self.anchor.start);
            let kept = earlier.end_of(earlier.characters.len() + first - overlap);
            document.text.truncate(document.text.len() - (earlier.text.len() - kept));
            from = self.end_of(first);
        } else if !document.text.is_empty() {
            document.text += "\n\n";
        }
        let place = |byte: usize| document.text.len() + byte - from;
        let bytes = place(self.starts[self.anchor.start])..place(self.end_of(self.anchor.end));
        document.mentions.push(MarkedMention::new(bytes, entity, ""));
        document.text += &self.text[from..];
        self
    }
}
