//! OpenNRE's instances as documents.

use super::document::Offsets;
use super::{Document, MarkedMention};
use crate::ingest::input::Line;
use crate::ingest::input::opennre::{Argument, Instance};

pub(super) fn parse(line: Line) -> Result<Document, String> {
    let Instance { token: tokens, text, h, t, .. } = Instance::parse(line)?;
    let (mut joined, mut spans) = (String::new(), Vec::new());
    for token in tokens.iter().flatten().map(|own| own.trim()) {
        joined.extend([if joined.is_empty() || token.is_empty() { "" } else { " " }, token]);
        spans.push(joined.len() - token.len()..joined.len());
    }
    let text =
        if tokens.is_some() { joined } else { text.ok_or("it has neither `token` nor `text`")? };
    let mark = |own: Argument| {
        let (start, end) = own.pos;
        let bytes = match spans.get(start..end) {
            _ if tokens.is_none() => Offsets::of(&text).checked("mention", start, end)?,
            Some(own @ [first, ..]) => first.start..own[own.len() - 1].end,
            _ => {
                return Err(format!(
                    "the mention {start}..{end} is not within the {} tokens",
                    spans.len()
                ));
            }
        };
        let bytes = Some(bytes).filter(|own| !own.is_empty()).ok_or("a mention is empty")?;
        Ok(MarkedMention::new(
            bytes,
            own.entity()?,
            own.kind.as_deref().filter(|own| *own != "UNK").unwrap_or_default(),
        ))
    };
    let mentions = vec![mark(h)?, mark(t)?];
    Ok(Document::of_pair(text, mentions, line.number))
}
