//! Writes a wiki page's nodes as prose, with the few templates that stand for words of a sentence.

use parse_wiki_text_2::{Node, Parameter};

use super::html::text_of;
use super::prose::Prose;
use super::{entity_of, is_appendix};
use crate::text::english::phrases::MONTHS;
use crate::util::Article;

const WRAPPERS: &[&str] = &[
    "nowrap",
    "nobr",
    "sic",
    "abbr",
    "val",
    "formatnum",
    "marriage",
    "awrap",
    "nihongo",
    "big",
    "sc",
    "smallcaps",
];

const LISTS: &[&str] = &[
    "plainlist",
    "plain list",
    "flatlist",
    "flat list",
    "hlist",
    "ubl",
    "unbulleted list",
    "bulleted list",
    "collapsible list",
];

const DATES: &[&str] = &[
    "birth date",
    "death date",
    "start date",
    "end date",
    "film date",
    "release date",
    "birth year",
    "death year",
    "dob",
    "bda",
    "dda",
];

pub struct Writer<'a> {
    pub prose: Prose,
    language: &'a str,
    depth: usize,
    is_in_appendix: bool,
    /// In an infobox, each item of a list is a paragraph, and small print is left out.
    pub is_in_infobox: bool,
    is_in_small: bool,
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
                write_template(&plain(name), parameters, self)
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
pub fn plain(nodes: &[Node]) -> String {
    let texts = nodes
        .iter()
        .filter_map(|node| if let Node::Text { value, .. } = node { Some(*value) } else { None });
    texts.collect::<String>().trim().into()
}

pub const MAX_NESTING: usize = 50;

pub fn simple(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], " ")
}

fn write_template(name: &str, parameters: &[Parameter], writer: &mut Writer) {
    let name = simple(name);
    let given: Vec<&[Node]> = parameters
        .iter()
        .filter(|parameter| parameter.name.is_none())
        .map(|parameter| &parameter.value[..])
        .collect();
    let words =
        |count: usize| given.iter().take(count).map(|nodes| plain(nodes)).collect::<Vec<_>>();
    match (name.as_str(), &given[..]) {
        ("'s" | "'", _) => writer.prose.push(&name),
        ("ndash" | "snd" | "spaced ndash" | "spnd" | "mdash", _) => writer.prose.push(" – "),
        ("nbsp" | "spaces", _) => writer.prose.push(" "),
        ("convert" | "cvt", [_, second, ..]) => {
            let is_range = ["to", "-", "–", "and", "by", "or"].contains(&plain(second).as_str());
            writer.prose.push(&words(if is_range { 4 } else { 2 }).join(" "));
        }
        ("as of", [year, ..]) => writer.prose.push(&format!("As of {}", plain(year))),
        ("circa" | "c.", [year, ..]) => writer.prose.push(&format!("c. {}", plain(year))),
        ("lang" | "transl", [_, .., last]) => writer.write(last),
        ("small", [first, ..]) if !writer.is_in_infobox => writer.write(first),
        (name, [first, ..]) if WRAPPERS.contains(&name) => writer.write(first),
        (name, items) if LISTS.contains(&name) => {
            items.iter().for_each(|item| writer.write_apart(item))
        }
        (name, _) if DATES.iter().any(|prefix| name.starts_with(prefix)) => {
            let mut parts = words(if name.contains("year") { 1 } else { 3 });
            let month = parts.get(1).and_then(|number| {
                MONTHS.into_iter().nth(number.parse::<usize>().ok()?.checked_sub(1)?)
            });
            match month {
                Some(month) => parts[1] = month.into(),
                None => parts.truncate(1),
            }
            parts.reverse();
            writer.prose.push(&parts.join(" "));
        }
        _ => {}
    }
}

const MARKUP: [&str; 14] =
    ["<br", "<BR", "==", "<!--", "{{", "}}", "[[", "]]", "{|", "|}", "||", "''", "</", "<ref"];

/// Whether a text that should be prose still has wiki markup or tags.
pub fn has_markup(text: &str) -> bool {
    text.starts_with(['|', '!', '='])
        || text.contains(['{', '}', '[', ']', '|', '\'', '<', '='])
            && MARKUP.iter().any(|mark| text.contains(mark))
}
