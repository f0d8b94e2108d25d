//! Collects text and links, and tidies the spaces and brackets that dropped markup leaves.

use std::ops::Range;

use super::titles::linked_entity;
use crate::text::HOLE;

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
    /// Where the superscript or subscript starts that is being written.
    script_start: Option<usize>,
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
                // A bracket may open with a name in another script, or with how it is said.
                (Some(HOLE), ';' | ',') if self.drop_empty_bracket() => self.text.push('('),
                // As in "[[Ofenbau]]übungen".
                (_, _)
                    if c.is_lowercase()
                        && last.is_some_and(char::is_alphabetic)
                        && self
                            .links
                            .last()
                            .is_some_and(|link| link.bytes.end == self.text.len())
                        && self.open_link.is_none()
                        && self.script_start.is_none() =>
                {
                    self.text.push(c);
                    self.links.last_mut().expect("it was just seen").bytes.end = self.text.len();
                }
                (_, ')') if self.drop_empty_bracket() => {}
                (Some(' '), ',' | ';' | ')') => {
                    self.truncate(self.text.len() - 1);
                    self.text.push(c);
                }
                _ => self.text.push(c),
            }
        }
    }

    /// Marks the place of something that a reader would see, and that cannot be written as words. What
    /// clings to the end of a sentence or a clause is taken for a footnote.
    pub(super) fn push_hole(&mut self) {
        let clings = self
            .paragraph()
            .trim_end_matches(['"', '”', '\'', ')'])
            .ends_with(['.', ',', ';', '!', '?', HOLE]);
        if !clings {
            self.text.push(HOLE);
        }
    }

    pub(super) fn start_script(&mut self) {
        self.script_start = Some(self.text.len());
    }

    /// Keeps the digits of a power or of a footnote's mark from joining the number before them.
    pub(super) fn end_script(&mut self, is_raised: bool) {
        let Some(start) = self.script_start.take().filter(|&start| start >= self.paragraph_start)
        else {
            return;
        };
        let Some(script) = self.text.get(start..).map(|script| script.trim().to_owned()) else {
            return;
        };
        let before = self.text[self.paragraph_start..start]
            .rsplit(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let follows_digit = before.ends_with(|c: char| c.is_ascii_digit());
        let is_ordinal =
            follows_digit && ["st", "nd", "rd", "th", "e", "er", "re"].contains(&script.as_str());
        if script.is_empty() || is_ordinal || !is_raised && !follows_digit {
            return;
        }
        // No unit or variable has four letters, and no year has a power.
        let is_note = is_raised
            && (script.starts_with(['[', '*', '†', '‡'])
                || before.len() >= 4
                || before.is_empty() && !self.text[..start].ends_with(' '));
        self.truncate(start);
        if !is_note {
            self.text.extend([if is_raised { "^" } else { "_" }, &script]);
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
        if anchor.contains(char::is_alphanumeric)
            && let Some(entity) = linked_entity(&entity, anchor.trim_end())
        {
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
