//! The prose of a wiki page.

use std::sync::LazyLock;
use std::time::Duration;

use parse_wiki_text_2::{Configuration, Node};

use super::html::text_of;
use super::{Prose, WikiPage, entity_of, is_appendix, templates};
use crate::util::Article;

/// Twice what Wikipedia allows.
const MAX_PAGE_BYTES: usize = 4 << 20;
const MAX_NESTING: usize = 50;
/// The parser starts over for each bracket that is never closed, which doubles its time.
const MAX_UNCLOSED: usize = 8;
const MAX_TIME: Duration = Duration::from_secs(10);
const MARKUP: [&str; 14] =
    ["<br", "<BR", "==", "<!--", "{{", "}}", "[[", "]]", "{|", "|}", "||", "''", "</", "<ref"];

static PARSER: LazyLock<Configuration> = LazyLock::new(Configuration::default);

pub struct Wikitext<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) language: &'a str,
}

pub(super) struct Writer<'a> {
    pub prose: Prose,
    language: &'a str,
    depth: usize,
    is_in_appendix: bool,
    /// In an infobox, each item of a list is a paragraph, and small print is left out.
    pub is_in_infobox: bool,
    is_in_small: bool,
}

impl<'a> Wikitext<'a> {
    pub fn parse(page: &'a WikiPage) -> Result<Self, String> {
        check(&page.text)?;
        let parsed = PARSER.parse_with_timeout(&page.text, MAX_TIME);
        let nodes = parsed.map_err(|_| "its markup is too tangled to parse")?.nodes;
        Ok(Self { nodes, language: &page.language })
    }

    pub fn prose(&self) -> Prose {
        let mut writer = Writer::new(self.language);
        writer.write(&self.nodes);
        writer.finish()
    }
}

/// Whether a text that should be prose still has wiki markup or tags.
pub fn has_markup(text: &str) -> bool {
    text.starts_with(['|', '!', '='])
        || text.contains(['{', '}', '[', ']', '|', '\'', '<', '='])
            && MARKUP.iter().any(|mark| text.contains(mark))
}

fn check(text: &str) -> Result<(), String> {
    if text.len() > MAX_PAGE_BYTES {
        return Err(format!("the page is larger than the limit of {} MiB", MAX_PAGE_BYTES >> 20));
    }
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

impl<'a> Writer<'a> {
    pub fn new(language: &'a str) -> Self {
        Self {
            prose: Prose::default(),
            language,
            depth: 0,
            is_in_appendix: false,
            is_in_infobox: false,
            is_in_small: false,
        }
    }

    pub fn finish(mut self) -> Prose {
        self.end_paragraph();
        self.prose.finish()
    }

    pub fn end_paragraph(&mut self) {
        if has_markup(self.prose.paragraph()) {
            self.prose.drop_paragraph();
        }
        self.prose.end_paragraph();
    }

    pub fn write(&mut self, nodes: &[Node]) {
        self.depth += 1;
        for node in nodes.iter().take(if self.depth > MAX_NESTING { 0 } else { usize::MAX }) {
            self.node(node);
        }
        self.depth -= 1;
    }

    pub fn write_apart(&mut self, nodes: &[Node]) {
        self.end_paragraph();
        self.write(nodes);
        self.end_paragraph();
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Heading { level, nodes, .. } => {
                self.end_paragraph();
                self.is_in_appendix =
                    if *level <= 2 { is_appendix(&plain(nodes)) } else { self.is_in_appendix };
            }
            Node::StartTag { name, .. } | Node::EndTag { name, .. } if name == "small" => {
                self.is_in_small = self.is_in_infobox && matches!(node, Node::StartTag { .. });
            }
            _ if self.is_in_appendix || self.is_in_small => {}
            // The parser leaves the tags that it does not know, and the entities within a link's target.
            Node::Text { value, .. } if value.contains(['<', '&']) => {
                self.prose.push(&text_of(value))
            }
            Node::Text { value, .. } => self.prose.push(value),
            Node::CharacterEntity { character, .. } => {
                self.prose.push(character.encode_utf8(&mut [0; 4]))
            }
            Node::Link { target, text, .. } => self.link(target, text),
            Node::ExternalLink { nodes, .. } => {
                if let [Node::Text { value, .. }, rest @ ..] = &nodes[..] {
                    self.prose.push(value.split_once(' ').map_or("", |(_, words)| words));
                    self.write(rest);
                }
            }
            Node::Template { name, parameters, .. } => {
                templates::write(&plain(name), parameters, self)
            }
            Node::UnorderedList { items, .. } | Node::OrderedList { items, .. } => {
                items.iter().for_each(|item| self.write_apart(&item.nodes));
            }
            Node::DefinitionList { items, .. } => {
                items.iter().for_each(|item| self.write_apart(&item.nodes))
            }
            Node::StartTag { name, .. } if name == "br" && !self.is_in_infobox => {
                self.prose.push(" ")
            }
            Node::StartTag { name, .. } | Node::EndTag { name, .. }
                if ["br", "p", "div", "blockquote", "li", "td", "th"].contains(&&**name) =>
            {
                self.end_paragraph()
            }
            Node::ParagraphBreak { .. } | Node::Table { .. } | Node::HorizontalDivider { .. } => {
                self.end_paragraph()
            }
            Node::Preformatted { nodes, .. } if self.is_in_infobox => self.write_apart(nodes),
            _ => {}
        }
    }

    fn link(&mut self, target: &str, text: &[Node]) {
        let is_code = |prefix: &str| {
            prefix.split('-').next().is_some_and(|code| (2..=3).contains(&code.len()))
                && prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let is_foreign = target
            .trim_start_matches(':')
            .split_once(':')
            .is_some_and(|(prefix, _)| is_code(prefix));
        let article = Article::titled(self.language, &text_of(target.trim_start_matches(':')));
        let entity = if is_foreign { None } else { article.and_then(entity_of) };
        // Without words of its own, a link to anything but an article would show its markup.
        if entity.is_some() || !plain(text).starts_with(target) {
            self.prose.start_link(entity);
            self.write(text);
            self.prose.end_link();
        }
    }
}

/// The text of some nodes, without any markup.
pub(super) fn plain(nodes: &[Node]) -> String {
    let texts = nodes
        .iter()
        .filter_map(|node| if let Node::Text { value, .. } = node { Some(*value) } else { None });
    texts.collect::<String>().trim().into()
}
