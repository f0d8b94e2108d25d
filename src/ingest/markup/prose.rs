//! Collects text and links, and mends the holes that dropped markup leaves.

use std::ops::Range;

/// An empty bracket is sought this far back.
const MAX_EMPTY_BRACKET: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub bytes: Range<usize>,
    pub entity: String,
}

/// Paragraphs with an empty line between them, and single spaces within.
#[derive(Debug, Default)]
pub struct Prose {
    pub text: String,
    /// In the order of the text.
    pub links: Vec<Link>,
    paragraph_start: usize,
    open_link: Option<(usize, String)>,
}

impl Prose {
    pub(super) fn push(&mut self, text: &str) {
        for c in text.chars() {
            let last = self.paragraph().chars().next_back();
            match (last, c) {
                (_, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}') => {}
                (None | Some(' ' | '('), _) if c.is_whitespace() || c.is_control() => {}
                (_, _) if c.is_whitespace() || c.is_control() => self.text.push(' '),
                (Some('('), ';' | ',') => {}
                (_, ')') if self.drop_empty_bracket() => {}
                (Some(' '), ',' | ';' | ')') => {
                    self.truncate(self.text.len() - 1);
                    self.text.push(c);
                }
                _ => self.text.push(c),
            }
        }
    }

    fn drop_empty_bracket(&mut self) -> bool {
        let rest = self.paragraph().char_indices().rev().take(MAX_EMPTY_BRACKET);
        let open =
            rest.take_while(|(_, c)| !c.is_alphanumeric() && *c != ')').find(|(_, c)| *c == '(');
        open.inspect(|(place, _)| self.truncate(self.paragraph_start + place)).is_some()
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        while self.links.pop_if(|link| link.bytes.end > length).is_some() {}
        self.open_link.iter_mut().for_each(|(start, _)| *start = length.min(*start));
    }

    pub(super) fn paragraph(&self) -> &str {
        &self.text[self.paragraph_start..]
    }

    pub(super) fn start_link(&mut self, entity: Option<String>) {
        self.open_link = entity.map(|entity| (self.text.len(), entity));
    }

    pub(super) fn end_link(&mut self) {
        let Some((start, entity)) = self.open_link.take() else { return };
        let anchor = self.text[start..].trim_start();
        let start = self.text.len() - anchor.len();
        if anchor.contains(char::is_alphanumeric) {
            self.links.push(Link { bytes: start..start + anchor.trim_end().len(), entity });
        }
    }

    pub(super) fn end_paragraph(&mut self) {
        self.end_link();
        if self.paragraph().contains(char::is_alphanumeric) {
            self.truncate(self.text.trim_end().len());
            self.text.push_str("\n\n");
            self.paragraph_start = self.text.len();
        } else {
            self.drop_paragraph();
        }
    }

    pub(super) fn drop_paragraph(&mut self) {
        self.truncate(self.paragraph_start);
    }

    pub(super) fn finish(mut self) -> Self {
        self.end_paragraph();
        self.text.truncate(self.text.trim_end().len());
        self
    }
}
