//! Writes a wiki page's nodes as prose.

use std::ops::Range;

use parse_wiki_text_2::Node;

use super::html::text_of;
use super::prose::Prose;
use super::templates::{Shown, plain, shown, simple};
use super::titles::{entity_of, is_appendix};
use crate::util::Article;

pub struct Writer<'a> {
    pub prose: Prose,
    markup: &'a str,
    language: &'a str,
    depth: usize,
    is_in_appendix: bool,
    /// In an infobox, each item of a list is a paragraph, and small print is left out.
    pub is_in_infobox: bool,
    is_in_small: bool,
    is_struck: bool,
}

impl<'a> Writer<'a> {
    pub fn new(markup: &'a str, language: &'a str) -> Self {
        Self {
            prose: Prose::default(),
            markup,
            language,
            depth: 0,
            is_in_appendix: false,
            is_in_infobox: false,
            is_in_small: false,
            is_struck: false,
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
                self.is_struck = false;
                self.is_in_appendix =
                    if *level <= 2 { is_appendix(&plain(nodes)) } else { self.is_in_appendix };
            }
            Node::StartTag { name, .. } | Node::EndTag { name, .. } if name == "small" => {
                self.is_in_small = self.is_in_infobox && matches!(node, Node::StartTag { .. });
            }
            Node::StartTag { name, .. } | Node::EndTag { name, .. }
                if ["s", "del", "strike"].contains(&&**name) =>
            {
                self.is_struck = matches!(node, Node::StartTag { .. })
            }
            _ if self.is_in_appendix || self.is_in_small || self.is_struck => {}
            Node::StartTag { name, .. } if name == "sup" || name == "sub" => {
                self.prose.start_script()
            }
            Node::EndTag { name, .. } if name == "sup" || name == "sub" => {
                self.prose.end_script(name == "sup")
            }
            Node::Tag { name, .. }
                if ["ce", "chem", "hiero", "score", "source", "syntaxhighlight", "maplink"]
                    .contains(&&**name) =>
            {
                self.prose.push_hole()
            }
            Node::Parameter { .. } => self.prose.push_hole(),
            Node::Text { value, .. } => self.text(value),
            Node::CharacterEntity { character, .. } => {
                self.prose.push(character.encode_utf8(&mut [0; 4]))
            }
            Node::Link { target, text, start, end } => self.link(target, text, *start..*end),
            Node::ExternalLink { nodes, .. } => {
                if let [Node::Text { value, .. }, rest @ ..] = &nodes[..] {
                    self.prose.push(value.split_once(' ').map_or("", |(_, words)| words));
                    self.write(rest);
                }
            }
            Node::Template { name, .. } if self.is_in_infobox && simple(name) == "small" => {}
            Node::Template { name, parameters, start, end } => {
                self.template(shown(name, parameters), *start..*end)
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
            Node::Preformatted { .. } => self.end_paragraph(),
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        // Within a template, the parser leaves a list's items as text.
        for (place, item) in text.split("\n*").enumerate() {
            if place > 0 {
                self.end_paragraph();
            }
            let item = if place > 0 { item.trim_start_matches('*') } else { item };
            // It also leaves the tags that it does not know, and the entities within a link's target.
            if item.contains(['<', '&']) {
                self.prose.push(&text_of(item));
            } else {
                self.prose.push(item);
            }
        }
    }

    fn template(&mut self, shown: Shown, bytes: Range<usize>) {
        match shown {
            Shown::Nothing => {}
            Shown::Text(text) => self.prose.push(&text),
            Shown::Nodes(nodes) => self.write(nodes),
            Shown::Items(items) => items.into_iter().for_each(|item| self.write_apart(item)),
            Shown::Link { title, anchor } => {
                self.prose.start_link(Article::titled(self.language, &title).and_then(entity_of));
                self.prose.push(&anchor);
                self.prose.end_link();
            }
            Shown::Unknown if self.has_own_line(bytes) => {}
            Shown::Unknown => self.prose.push_hole(),
        }
    }

    /// A template on a line of its own is a box or a note, and no part of a sentence.
    fn has_own_line(&self, bytes: Range<usize>) -> bool {
        let before = self.markup[..bytes.start].trim_end_matches(' ');
        let after = self.markup[bytes.end..].trim_start_matches(' ');
        let starts_line =
            before.is_empty() || ["\n", "}}", "-->"].iter().any(|end| before.ends_with(end));
        let ends_line = after.is_empty()
            || ["\n", "{{", "<!--", "[[File:", "[[Image:"]
                .iter()
                .any(|start| after.starts_with(start));
        let is_between_sentences = self
            .prose
            .paragraph()
            .trim_end()
            .chars()
            .next_back()
            .is_none_or(|last| !last.is_alphanumeric());
        // A box of many lines may end where the first sentence starts.
        starts_line && is_between_sentences && (ends_line || self.markup[bytes].contains('\n'))
    }

    fn link(&mut self, target: &str, text: &[Node], bytes: Range<usize>) {
        let is_code = |prefix: &str| {
            prefix.split('-').next().is_some_and(|code| (2..=3).contains(&code.len()))
                && prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let mut title = target.trim_start_matches(':');
        for prefix in ["w:", &format!("{}:", self.language)] {
            title = title.strip_prefix(prefix).unwrap_or(title);
        }
        let is_foreign = title.split_once(':').is_some_and(|(prefix, _)| is_code(prefix));
        let article = Article::titled(self.language, &text_of(title));
        let entity = if is_foreign { None } else { article.and_then(entity_of) };
        // Without words of its own, a link to anything but an article would show its markup.
        if entity.is_some() || !plain(text).starts_with(target) {
            self.prose.start_link(entity);
            self.write(text);
            self.prose.end_link();
        } else if !self.has_own_line(bytes) {
            self.prose.push_hole();
        }
    }
}

pub const MAX_NESTING: usize = 50;

const MARKUP: [&str; 14] =
    ["<br", "<BR", "==", "<!--", "{{", "}}", "[[", "]]", "{|", "|}", "||", "''", "</", "<ref"];

/// Whether a text that should be prose still has wiki markup or tags.
pub fn has_markup(text: &str) -> bool {
    text.starts_with(['|', '!', '='])
        || text.contains(['{', '}', '[', ']', '|', '\'', '<', '='])
            && MARKUP.iter().any(|mark| text.contains(mark))
}
