//! OpenNRE's instances as documents.

use super::document::Offsets;
use super::{Document, MarkedMention};
use crate::ingest::input::Line;
use crate::ingest::input::opennre::{Argument, Instance};

pub(super) fn parse(line: Line) -> Result<Document, String> {
    to_document(Instance::parse(line)?, line.number)
}

pub(super) fn to_document(instance: Instance, line: u64) -> Result<Document, String> {
    let Instance { token: tokens, text, h, t, .. } = instance;
    let (mut joined, mut spans) = (String::new(), Vec::new());
    for token in tokens.iter().flatten().map(|token| token.trim()) {
        joined.extend([if joined.is_empty() || token.is_empty() { "" } else { " " }, token]);
        spans.push(joined.len() - token.len()..joined.len());
    }
    let text =
        if tokens.is_some() { joined } else { text.ok_or("it has neither `token` nor `text`")? };
    let mark = |argument: Argument| {
        let (start, end) = argument.pos;
        let bytes = match spans.get(start..end) {
            _ if tokens.is_none() => Offsets::of(&text).checked("mention", start, end)?,
            Some(ranges @ [first, ..]) => first.start..ranges[ranges.len() - 1].end,
            _ => {
                return Err(format!(
                    "the mention {start}..{end} is not within the {} tokens",
                    spans.len()
                ));
            }
        };
        let bytes = Some(bytes).filter(|bytes| !bytes.is_empty()).ok_or("a mention is empty")?;
        Ok(MarkedMention::new(
            bytes,
            argument.entity()?,
            argument.kind.as_deref().filter(|kind| *kind != "UNK").unwrap_or_default(),
        ))
    };
    let mentions = vec![mark(h)?, mark(t)?];
    Ok(Document::of_pair(text, mentions, line))
}
