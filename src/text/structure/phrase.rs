//! The noun phrase that a mention lies in.

use std::ops::Range;

use super::clauses::MAX_REACH;
use crate::text::english::structure::{COPULAS, is_adverbial};
use crate::text::{MAX_ASIDE_TOKENS, Shape, WordClass, Words};

/// The most tokens of a phrase on each side of its mention.
const MAX_MODIFIERS: usize = 8;
const MAX_LIST_ITEMS: usize = 6;

/// What a mention is within its phrase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Head,
    /// "*Ada*'s agent"
    Possessor,
    /// "a *Tarn* firm", "a *Tarn*-based firm"
    Modifier,
    /// It describes the name after it: "the *poet* Ada", "*Quill* founder Ada".
    Title,
}

impl Role {
    /// By the name that a rule's slot gives it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "phrase.head" => Some(Self::Head),
            "phrase.possessor" => Some(Self::Possessor),
            "phrase.modifier" => Some(Self::Modifier),
            "phrase.title" => Some(Self::Title),
            _ => None,
        }
    }
}

/// What a phrase hangs on. Each place is that of a token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attachment {
    /// Nothing before it takes it, so it is mostly a subject.
    Free,
    /// "married *Bo*", "born in *Tarn*"
    Object { verb: usize, preposition: Option<usize> },
    /// "is a *poet*"
    Predicate { copula: usize },
    /// "the agent for *Ada*"
    Noun { noun: usize, preposition: usize },
    /// "in *Tarn*", with no noun or verb before it
    Adjunct { preposition: usize },
    /// "Ada, a *poet*"
    Apposition { comma: usize },
}

/// Whom a phrase describes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    Nobody,
    /// The pair's other mention.
    Partner,
    /// The name that has this token.
    Other(usize),
}

#[derive(Clone, Debug)]
pub struct Phrase {
    pub tokens: Range<usize>,
    /// The last token of what the phrase names.
    pub head: usize,
    pub role: Role,
    /// In a list, it is that of the first item.
    pub attachment: Attachment,
    /// Where the list starts that it is an item of, or else where it starts itself.
    pub list_start: usize,
    pub has_determiner: bool,
}

impl Phrase {
    /// The mention must not be empty.
    pub fn around(words: Words, mention: &Range<usize>) -> Self {
        let start = start_of(words, mention.start);
        let has_determiner = is_determiner(words, start);
        let (role, end) = role_and_end(words, mention, has_determiner);
        let mut list_start = start;
        for _ in 0..MAX_LIST_ITEMS {
            let Some(earlier) = earlier_item(words, list_start, mention) else { break };
            list_start = earlier;
        }
        let attachment = attachment_of(words, list_start);
        Self { tokens: start..end, head: end - 1, role, attachment, list_start, has_determiner }
    }

    pub fn tie(&self, words: Words, partner: &Range<usize>) -> Tie {
        match (self.role, self.attachment) {
            (Role::Title, _) if partner.start <= self.head && partner.end > self.tokens.start => {
                Tie::Partner
            }
            (Role::Title, _) => tie_of_name(words, self.head, partner),
            (_, Attachment::Apposition { comma }) => tie_before(words, comma, partner),
            (_, Attachment::Predicate { copula }) => {
                let Some(before) = words.word_before(copula, true) else { return Tie::Nobody };
                if words.is(before, &["who", "which"]) {
                    return tie_before(
                        words,
                        before - usize::from(words.follows(before, &[","])),
                        partner,
                    );
                }
                // In "Henry Samuel, known as Seal, is a singer", the aside names the subject again.
                match aside_start(words, before) {
                    Some(open) if (open..before).contains(&partner.start) => Tie::Partner,
                    open => tie_before(words, open.unwrap_or(before + 1), partner),
                }
            }
            _ => Tie::Nobody,
        }
    }
}

/// A noun or an adjective in lower case, as far as its form tells.
pub fn is_nominal(words: Words, at: usize) -> bool {
    words.tokens.get(at).is_some_and(|&token| {
        token.shape == Shape::Lower
            && (words.in_mention(at)
                || token.class() == WordClass::Open
                    && !token.is_verb(words.text)
                    && !token.is_adverb(words.text)
                    && !is_adverbial(token))
    })
}

fn is_determiner(words: Words, at: usize) -> bool {
    matches!(words.class_at(at), Some(WordClass::Determiner | WordClass::Possessive))
}

/// A word with a capital that is no function word, or one of a mention.
fn is_proper(words: Words, at: usize) -> bool {
    words.tokens.get(at).is_some_and(|token| {
        token.shape == Shape::Capital && (words.in_mention(at) || token.has_content())
    })
}

/// Without a determiner, "marries" and "marrying" could pass for nouns.
fn may_be_verb(words: Words, at: usize) -> bool {
    words.plain(at).is_some_and(|token| {
        let word = token.text(words.text);
        word.ends_with("ing") || word.ends_with('s') && !word.ends_with("ss")
    })
}

/// The first token of the phrase that has this one.
pub fn start_of(words: Words, from: usize) -> usize {
    let (mut start, mut sure_start) = (from, from);
    while start > 0 && from - start < MAX_MODIFIERS {
        let before = start - 1;
        if is_determiner(words, before) {
            return before;
        }
        let is_modifier = is_nominal(words, before)
            || is_proper(words, before)
            || words.tokens[before].shape == Shape::Number
            || words.is(before, &["-"])
            || words.follows(before, &["-", "a", "an", "the"])
                && words.tokens[before].is_content_word();
        // In "the lawyer representing Ada", the phrase starts after the verb.
        let is_verb = words.is_gerund(before) && is_nominal(words, before.wrapping_sub(1));
        if !is_modifier || is_verb {
            break;
        }
        if sure_start == start && !(is_nominal(words, before) && may_be_verb(words, before)) {
            sure_start = before;
        }
        start = before;
    }
    sure_start
}

fn role_and_end(words: Words, mention: &Range<usize>, has_determiner: bool) -> (Role, usize) {
    let after = mention.end;
    let ends_in_s = words.tokens[after - 1].text(words.text).ends_with('s');
    let is_quoted = words.follows(mention.start, &["'"]);
    let (mut role, mut end) = (Role::Modifier, after);
    if words.is(after, &["'"]) && (words.is(after + 1, &["s"]) || ends_in_s && !is_quoted) {
        (role, end) = (Role::Possessor, after + 1 + usize::from(words.is(after + 1, &["s"])));
    } else if words.is(after, &["-"])
        && words.plain(after + 1).is_some_and(|next| next.is_content_word())
    {
        end = after + 2;
    }
    let nouns_start = end;
    let is_open = has_determiner || end > after;
    while end < after + MAX_MODIFIERS {
        let next_is_noun = is_nominal(words, end + 1);
        let is_noun = is_nominal(words, end)
            && !words.is_gerund(end)
            && (!may_be_verb(words, end)
                || end == nouns_start && end > after
                || words.is_verb(end + 1));
        // As in "Ada's estranged wife" and "the Tarn singer and poet Ada".
        let is_inside = next_is_noun
            && (words.is(end, &["-", "/"])
                || role == Role::Possessor
                    && end == nouns_start
                    && words.tokens[end].is_content_word()
                || words.is(end, &["and"])
                    && is_nominal(words, end - 1)
                    && is_proper(words, end + 2));
        if !is_noun && !is_inside {
            break;
        }
        end += 1;
    }
    let is_described =
        is_nominal(words, end - 1) || role == Role::Possessor || is_open && end > after;
    let name = (end..).take(MAX_MODIFIERS).take_while(|&at| is_proper(words, at)).count();
    match role {
        Role::Possessor if end + name > nouns_start => (role, end + name),
        Role::Modifier if is_described && name > 0 => (Role::Title, end + name),
        Role::Modifier if end > after => (role, end),
        _ => (Role::Head, after),
    }
}

/// The start of the item before the one at `start`, if they are in a list. Its items are all names, or none is.
fn earlier_item(words: Words, start: usize, mention: &Range<usize>) -> Option<usize> {
    let mut joint = start.checked_sub(1).filter(|&at| words.is(at, &[",", "and", "or"]))?;
    joint -= usize::from(!words.is(joint, &[","]) && words.follows(joint, &[","]));
    let last = joint.checked_sub(1)?;
    let is_alike = if is_nominal(words, mention.end - 1) {
        is_nominal(words, last)
    } else {
        is_proper(words, last) && !words.is(start, &["a", "an"])
    };
    is_alike.then(|| start_of(words, last))
}

fn attachment_of(words: Words, start: usize) -> Attachment {
    let Some(before) = words.word_before(start, false) else { return Attachment::Free };
    let Some(token) = words.plain(before) else { return Attachment::Free };
    if token.is_any(COPULAS) {
        return Attachment::Predicate { copula: before };
    }
    let is_verb = |at: usize| {
        words.is_verb(at) || words.is_gerund(at) && !is_determiner(words, at.wrapping_sub(1))
    };
    match token.class() {
        WordClass::Preposition => {
            let preposition = before;
            match words.word_before(preposition, false) {
                Some(verb) if is_verb(verb) => {
                    Attachment::Object { verb, preposition: Some(preposition) }
                }
                Some(noun)
                    if noun + 1 == preposition
                        && (is_nominal(words, noun) || is_proper(words, noun)) =>
                {
                    Attachment::Noun { noun, preposition }
                }
                _ => Attachment::Adjunct { preposition },
            }
        }
        WordClass::Open | WordClass::Past
            if token.shape == Shape::Lower && (is_verb(before) || may_be_verb(words, before)) =>
        {
            Attachment::Object { verb: before, preposition: None }
        }
        WordClass::Mark
            if token.is(",") && (is_determiner(words, start) || is_nominal(words, start)) =>
        {
            let follows_name =
                is_proper(words, before.wrapping_sub(1)) || words.follows(before, &[")"]);
            if follows_name { Attachment::Apposition { comma: before } } else { Attachment::Free }
        }
        _ => Attachment::Free,
    }
}

/// The mark that opens the aside which this one closes.
fn aside_start(words: Words, close: usize) -> Option<usize> {
    let open =
        if words.is(close, &[")"]) { "(" } else { words.is(close, &[","]).then_some(",")? };
    (0..close).rev().take(MAX_ASIDE_TOKENS).find(|&at| words.is(at, &[open]))
}

/// The tie to the phrase that ends before `end`. In "Ada of Tarn (1901–1980), a poet", that is Ada.
fn tie_before(words: Words, end: usize, partner: &Range<usize>) -> Tie {
    let Some(mut last) = end.checked_sub(1) else { return Tie::Nobody };
    if words.is(last, &[")"]) {
        let Some(before) = aside_start(words, last).and_then(|open| open.checked_sub(1)) else {
            return Tie::Nobody;
        };
        if (before..last).contains(&partner.start) {
            return Tie::Partner;
        }
        last = before;
    }
    if partner.contains(&last) {
        return Tie::Partner;
    } else if !is_proper(words, last) {
        return Tie::Nobody;
    }
    let is_joined = |&at: &usize| {
        words.is_name(at)
            || words.is(at, &["of", "from", "in", "the", "-", ".", "\"", "'", "de", "van", "von"])
    };
    let mut name = (0..last).rev().take(MAX_REACH).take_while(is_joined);
    if name.any(|at| partner.contains(&at)) {
        Tie::Partner
    } else {
        tie_of_name(words, last, partner)
    }
}

/// A surname stands for the full name that the partner has.
fn tie_of_name(words: Words, name: usize, partner: &Range<usize>) -> Tie {
    let is_repeated =
        words.tokens[partner.clone()].iter().any(|token| token.word == words.tokens[name].word);
    if is_repeated { Tie::Partner } else { Tie::Other(name) }
}
