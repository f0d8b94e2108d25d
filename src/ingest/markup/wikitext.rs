//! The prose of a wiki page.

use std::sync::LazyLock;
use std::time::Duration;

use parse_wiki_text_2::{Configuration, Node};

use super::escaping::parsable;
use super::writer::{MAX_NESTING, Writer};
use super::{Prose, WikiPage};

/// Twice what Wikipedia allows.
const MAX_PAGE_BYTES: usize = 4 << 20;
/// The parser starts over for each bracket that is never closed, which doubles its time.
const MAX_UNCLOSED: usize = 8;
const MAX_TIME: Duration = Duration::from_secs(10);

static PARSER: LazyLock<Configuration> = LazyLock::new(Configuration::default);

pub struct Wikitext<'a> {
    pub(super) page: &'a WikiPage,
    pub(super) markup: String,
}

impl<'a> Wikitext<'a> {
    pub fn of(page: &'a WikiPage) -> Result<Self, String> {
        if page.text.len() > MAX_PAGE_BYTES {
            return Err(format!(
                "the page is larger than the limit of {} MiB",
                MAX_PAGE_BYTES >> 20
            ));
        }
        let markup = parsable(page);
        check(&markup)?;
        Ok(Self { page, markup })
    }

    pub(super) fn nodes(&self) -> Result<Vec<Node<'_>>, String> {
        let parsed = PARSER.parse_with_timeout(&self.markup, MAX_TIME);
        Ok(parsed.map_err(|_| "its markup is too tangled to parse")?.nodes)
    }

    pub(super) fn writer(&self) -> Writer<'_> {
        Writer::new(&self.markup, &self.page.language)
    }

    pub fn prose(&self) -> Result<Prose, String> {
        let mut writer = self.writer();
        writer.write(&self.nodes()?);
        Ok(writer.finish())
    }
}

fn check(text: &str) -> Result<(), String> {
    let prefix = |line: &str| line.bytes().take_while(|byte| b"*#:;".contains(byte)).count();
    let (mut open, mut deepest) = ([0usize; 2], text.lines().map(prefix).max().unwrap_or(0));
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, b"{}[]".contains(&byte) && bytes.next_if_eq(&byte).is_some()) {
            (b'{' | b'[', true) => open[usize::from(byte == b'[')] += 1,
            (b'}' | b']', true) => {
                open[usize::from(byte == b']')] = open[usize::from(byte == b']')].saturating_sub(1)
            }
            _ => continue,
        }
        deepest = deepest.max(open[0] + open[1]);
    }
    match () {
        () if deepest > MAX_NESTING => {
            Err(format!("its markup nests deeper than the limit of {MAX_NESTING}"))
        }
        () if open[0] > MAX_UNCLOSED => {
            Err(format!("more than {MAX_UNCLOSED} of its templates are never closed"))
        }
        () => Ok(()),
    }
}
