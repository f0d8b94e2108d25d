//! Reads the pattern language, which `docs/rules.md` describes.

use std::collections::BTreeMap;

use super::pattern::{Element, Pattern, Slot, Step, Test};
use crate::ingest::kb::Type;
use crate::text::{forms, tokens};

const MAX_DEPTH: usize = 16;
const MAX_GAP: usize = 50;
const DEFAULT_GAP: usize = 3;
/// A list of single words counts as one element, however long it is.
const MAX_ELEMENTS: usize = 10_000;
const SPECIAL: &str = "(){}<>|?!@~`*";

pub type WordLists = BTreeMap<String, Element>;

#[derive(Debug)]
pub struct SyntaxError {
    /// Bytes into the pattern.
    pub at: usize,
    pub message: String,
}

type Parsed<T> = Result<T, SyntaxError>;

/// A token as a pattern must spell it.
pub fn quoted(token: &str) -> Option<String> {
    match token {
        "`" => None,
        _ if token.contains(|c| SPECIAL.contains(c) || c == '/') => Some(format!("`{token}`")),
        _ => Some(token.to_lowercase()),
    }
}

pub fn parse_pattern(text: &str, lists: &WordLists) -> Parsed<Pattern> {
    let mut parser = Parser { text, at: 0, lists, elements: 0 };
    let (mut parts, mut slots) = (vec![Vec::new()], Vec::new());
    while let Some(next) = parser.peek() {
        let start = parser.at;
        if next == '{' {
            let (is_object, slot) = parser.slot()?;
            if slots.iter().any(|(earlier, _)| *earlier == is_object) {
                return parser.fail(start, "a pattern has one subject and one object");
            }
            slots.push((is_object, slot));
            parts.push(Vec::new());
        } else {
            let element = parser.element(0)?;
            let step = Step { element, text: text[start..parser.at].into() };
            parts.last_mut().expect("it starts with one").push(step);
        }
    }
    match (<[_; 2]>::try_from(slots), parts.try_into()) {
        (Ok([(reversed, first), (_, second)]), Ok(parts)) => {
            Ok(Pattern::new(parts, [first, second], reversed))
        }
        _ => parser.fail(0, "a pattern needs both {subject} and {object}"),
    }
}

/// One entry of a word list.
pub fn parse_entry(text: &str) -> Parsed<Vec<Element>> {
    let mut parser = Parser { text, at: 0, lists: &WordLists::new(), elements: 0 };
    let mut elements = Vec::new();
    while parser.peek().is_some() {
        elements.push(parser.element(0)?);
    }
    if elements.is_empty() { parser.fail(0, "the entry is empty") } else { Ok(elements) }
}

/// Joins the alternatives that are single words, so that one search tries them all.
pub fn either(alternatives: Vec<Vec<Element>>) -> Element {
    let (mut words, mut others) = (Vec::new(), Vec::new());
    for sequence in alternatives {
        match &sequence[..] {
            [Element::One(Test::Words(spelling))] => words.extend(spelling),
            _ => others.push(sequence),
        }
    }
    if !words.is_empty() {
        others.push(vec![one_of(words)]);
    }
    match &mut others[..] {
        [only] if only.len() == 1 => only.remove(0),
        _ => Element::Either(others),
    }
}

fn one_of(mut words: Vec<u64>) -> Element {
    words.sort_unstable();
    words.dedup();
    Element::One(Test::Words(words))
}

fn literal(text: &str) -> Vec<Element> {
    tokens(text).map(|token| one_of(vec![token.word])).collect()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    lists: &'a WordLists,
    elements: usize,
}

impl<'a> Parser<'a> {
    fn fail<T>(&self, at: usize, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { at, message: message.into() })
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        self.take_while(char::is_whitespace);
        self.rest().chars().next()
    }

    fn eat(&mut self, start: &str) -> bool {
        let found = self.rest().starts_with(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// What stands between the opening mark here and `close`.
    fn enclosed(&mut self, close: char) -> Parsed<&'a str> {
        let (start, open) = (self.at, &self.rest()[..1]);
        self.at += 1;
        let inside = self.take_while(|c| c != close);
        if self.eat(close.encode_utf8(&mut [0; 4])) {
            Ok(inside)
        } else {
            self.fail(start, format!("this {open} is never closed with {close}"))
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let word = self.take_while(|c| !c.is_whitespace() && !SPECIAL.contains(c));
        let length = word.find("...").unwrap_or(word.len());
        self.at -= word.len() - length;
        &rest[..length]
    }

    /// Also tells whether it is the object's.
    fn slot(&mut self) -> Parsed<(bool, Slot)> {
        let start = self.at;
        let inside = self.enclosed('}')?;
        let (name, types) =
            inside.split_once(':').map_or((inside, None), |(name, types)| (name, Some(types)));
        let name = name.trim().to_lowercase();
        if !matches!(name.as_str(), "subject" | "subjects" | "object" | "objects") {
            return self.fail(
                start,
                format!(
                    "{{{inside}}} is no slot; write {{subject}} or {{object}}, with an s for a list"
                ),
            );
        }
        let types: Vec<Type> = types
            .into_iter()
            .flat_map(|all| all.split('|'))
            .map(|name| Type(name.trim().into()))
            .collect();
        if types.iter().any(|slot_type| slot_type.0.is_empty()) {
            return self.fail(start, "a type is missing; write it as in {subject:PER|ORG}");
        } else if self.rest().starts_with('?') {
            return self.fail(self.at, "a slot cannot be optional");
        }
        let slot =
            Slot { is_list: name.ends_with('s'), types, text: self.text[start..self.at].into() };
        Ok((name.starts_with('o'), slot))
    }

    fn element(&mut self, depth: usize) -> Parsed<Element> {
        let start = self.at;
        if depth > MAX_DEPTH {
            return self.fail(start, format!("groups are nested more than {MAX_DEPTH} deep"));
        }
        let element = self.atom(depth)?;
        self.elements += if self.text[start..].starts_with('@') { element.size() } else { 1 };
        if self.elements > MAX_ELEMENTS {
            return self.fail(start, format!("the pattern has more than {MAX_ELEMENTS} elements"));
        }
        Ok(if self.eat("?") { either(vec![vec![element], Vec::new()]) } else { element })
    }

    fn atom(&mut self, depth: usize) -> Parsed<Element> {
        let start = self.at;
        if self.eat("...") || self.eat("…") {
            return match self.take_while(|c| c.is_ascii_digit()) {
                "" => Ok(Element::Gap(DEFAULT_GAP)),
                digits => match digits.parse() {
                    Ok(most @ 1..=MAX_GAP) => Ok(Element::Gap(most)),
                    _ => self.fail(start, format!("a gap takes from 1 to {MAX_GAP} tokens")),
                },
            };
        } else if self.eat("(") {
            return self.group(start, depth);
        } else if self.eat("!") {
            let inner = self.element(depth + 1)?;
            // Nested, each would multiply the work by the number of tokens.
            return match inner.has_negation() {
                true => self.fail(start, "a ! cannot hold another"),
                false => Ok(Element::Not(Box::new(inner))),
            };
        } else if self.eat("@") {
            return self.list(start);
        } else if self.eat("~") {
            let word = self.word().to_lowercase();
            if word.is_empty() || !word.chars().all(char::is_alphabetic) {
                return self.fail(start, "~ needs one word after it, as in ~marry");
            }
            return Ok(either(forms(&word).iter().map(|form| literal(form)).collect()));
        } else if self.eat("/") {
            let name = self.word().into();
            return match self.at - start {
                1 => {
                    self.fail(start, "/ needs a tag after it, as in /VBD; for the mark, write `/`")
                }
                _ => Ok(Element::One(Test::Tag { name, is_prefix: self.eat("*") })),
            };
        }
        match self.rest().chars().next() {
            Some('<') => self.class(start),
            Some('`') => match literal(self.enclosed('`')?) {
                words if words.is_empty() => {
                    self.fail(start, "there is nothing between the backticks")
                }
                words => Ok(either(vec![words])),
            },
            Some('{') => self.fail(
                start,
                "a slot cannot stand in a group or a word list; give the rule several patterns",
            ),
            Some(mark) if SPECIAL.contains(mark) => self.fail(
                start,
                format!("{mark} cannot stand here; for the mark itself, write `{mark}`"),
            ),
            _ => self.words(start),
        }
    }

    fn words(&mut self, start: usize) -> Parsed<Element> {
        let word = self.word();
        if word.is_empty() {
            self.fail(start, "a word is missing here")
        } else if !self.eat("*") {
            Ok(either(vec![literal(word)]))
        } else if tokens(word).count() == 1 {
            Ok(Element::One(Test::Prefix(word.to_lowercase())))
        } else {
            self.fail(start, "* needs the start of one word before it, as in found*")
        }
    }

    fn group(&mut self, start: usize, depth: usize) -> Parsed<Element> {
        let mut alternatives = vec![Vec::new()];
        loop {
            let is_empty = alternatives.last().is_some_and(Vec::is_empty);
            match self.peek() {
                None => {
                    return self.fail(
                        start,
                        "this ( is never closed; for a bracket in the text, write `(`",
                    );
                }
                Some('|' | ')') if is_empty => {
                    return self.fail(
                        self.at,
                        "an alternative is empty; put ? after a group to make it optional",
                    );
                }
                Some(_) if self.eat(")") => return Ok(either(alternatives)),
                Some(_) if self.eat("|") => alternatives.push(Vec::new()),
                Some(_) => {
                    let element = self.element(depth + 1)?;
                    alternatives.last_mut().expect("it starts with one").push(element);
                }
            }
        }
    }

    fn list(&mut self, start: usize) -> Parsed<Element> {
        let name = self.take_while(|c| c.is_alphanumeric() || "_-".contains(c));
        match self.lists.get(name) {
            Some(list) => Ok(list.clone()),
            None => self.fail(start, format!("there is no word list {name} under [words] in this file; a list cannot use another")),
        }
    }

    fn class(&mut self, start: usize) -> Parsed<Element> {
        match self.enclosed('>')? {
            "name" => Ok(Element::Run(Test::Capitalised)),
            "number" => Ok(Element::Run(Test::Number)),
            "word" => Ok(Element::One(Test::Word)),
            "start" => Ok(Element::Start),
            "end" => Ok(Element::End),
            other => self.fail(
                start,
                format!("<{other}> is none of <name>, <number>, <word>, <start> and <end>"),
            ),
        }
    }
}
