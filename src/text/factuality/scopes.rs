//! How far each cue reaches.

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cues::{Cue, Reach, cues};
use crate::text::doubt::Doubt;
use crate::text::english::cues::{BRIDGES, STANCES};
use crate::text::words::Words;
use crate::text::{Shape, Token, WordClass, name_at};

/// A cue governs no more tokens than this, which keeps the work linear.
const MAX_SCOPE: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub doubt: Doubt,
    pub cue: Range<usize>,
    /// Whether it takes in a whole clause, subject and all.
    pub clausal: bool,
    /// Its first verb, or the noun that stands for one.
    pub head: Option<usize>,
    /// The words whose event it withholds. Others in its reach are taken for granted, as "wrote"
    /// is in "never read the book she wrote".
    pub governed: Vec<usize>,
    reach: Range<usize>,
    insertion: Range<usize>,
}

impl Scope {
    pub fn reach(&self) -> Range<usize> {
        self.reach.clone()
    }

    pub fn covers(&self, token: usize) -> bool {
        self.reach.contains(&token) && !self.insertion.contains(&token)
    }
}

pub fn scopes(words: Words) -> Vec<Scope> {
    let of_cue = |(index, cue): (usize, Cue)| match cue.reach {
        Reach::Backwards => backwards(words, cue.doubt, index..cue.end),
        _ => forwards(words, index, cue),
    };
    let mut scopes: Vec<Scope> = cues(words).map(of_cue).collect();
    for index in (0..words.tokens.len()).filter(|&index| is_question_mark(words, index)) {
        scopes.push(backwards(words, Doubt::Questioned, index..index + 1));
    }
    scopes
}

/// One that ends a title or stands for an unknown date is none.
#[inline(always)]
fn is_question_mark(words: Words, index: usize) -> bool {
    let is_quote = |at: &usize| words.is(*at, &["\"", "”", "'", "?", "!"]);
    words.tokens[index].is("?") && !words.in_mention(index) && {
        let next = index + 1 + (index + 1..).take(4).take_while(is_quote).count();
        let goes_on = |after: &Token| after.shape != Shape::Capital;
        let is_said = (next..next + 4).any(|at| words.is(at, &["asked", "asks", "wondered"]));
        is_said || !words.tokens.get(next).is_some_and(goes_on)
    }
}

fn backwards(words: Words, doubt: Doubt, cue: Range<usize>) -> Scope {
    let ends_sentence = |&at: &usize| {
        words.is(at, &[";", "?", "!"])
            || words.is_full_stop(at) && at + 1 < cue.start
            || doubt == Doubt::Questioned && words.is(at, &[":", "but", "“", "—"])
    };
    let earliest = cue.start.saturating_sub(MAX_SCOPE);
    let start = (earliest..cue.start).rev().find(ends_sentence).map_or(earliest, |at| at + 1);
    let reach = start..cue.start;
    let mut scope = Scope {
        doubt,
        cue,
        clausal: true,
        head: None,
        governed: Vec::new(),
        reach,
        insertion: 0..0,
    };
    // "Why did X marry Y?" does not put the marriage itself in doubt.
    let opener = words.plain(words.past_adverbs(start)).map(Token::class);
    if doubt != Doubt::Questioned || opener == Some(WordClass::Auxiliary) {
        let is_verb = |&at: &usize| {
            words.plain(at).is_some_and(Token::is_content_word)
                && (words.is_verb(at) || follows_subject(words, at))
        };
        scope.head = scope.reach.clone().find(is_verb);
        scope.governed = predicates(words, &scope);
    }
    scope
}

fn forwards(words: Words, start: usize, cue: Cue) -> Scope {
    let mut scope = Scope {
        doubt: cue.doubt,
        cue: start..cue.end.max(start + 1),
        clausal: cue.reach == Reach::Clause,
        head: None,
        governed: Vec::new(),
        reach: cue.end..words.tokens.len().min(cue.end + MAX_SCOPE),
        insertion: 0..0,
    };
    // Whether the scope has its verb, so that another one starts a new clause.
    let mut has_verb = false;
    let in_relative = !scope.clausal
        && (1..=2).any(|places| {
            words.before(start, places).is_some_and(|token| token.is_any(&["who", "which"]))
        });
    let mut index = cue.end;
    while index < scope.reach.end {
        let Some(token) = words.plain(index) else {
            index += 1;
            continue;
        };
        let goes_on = match token.class() {
            WordClass::Mark if token.is_any(&[",", "(", "—", "–"]) => {
                let is_open = !has_verb || token.is("(");
                if is_open && let Some(end) = words.aside_end(index) {
                    (scope.insertion, index) = (index..end, end);
                }
                is_open && scope.insertion.end == index
                    || index == cue.end
                    || token.is(",") && is_object(words, index + 1)
            }
            WordClass::Mark if token.is(".") => !words.is_full_stop(index),
            WordClass::Mark => !token.is_any(&[";", ":", ")", "?", "!"]),
            WordClass::Relative if token.is("that") && words.follows(index, BRIDGES) => {
                (scope.clausal, scope.head, has_verb) = (true, None, false);
                true
            }
            WordClass::Relative | WordClass::Subordinator if token.shape == Shape::Lower => {
                !has_verb && !token.is("but")
            }
            WordClass::Coordinator if token.is("and") && has_verb => {
                !starts_clause(words, index + 1, &scope)
            }
            WordClass::Pronoun if token.is_any(&["i", "he", "she", "we", "they"]) && has_verb => {
                words.follows(index, BRIDGES)
            }
            // "X who never drank married Y".
            WordClass::Open | WordClass::Past | WordClass::Auxiliary
                if in_relative
                    && has_verb
                    && words.is_verb(index)
                    && !words.follows(index, &["to", "or", "and", "be", "been"]) =>
            {
                false
            }
            // In "if she has a draft signed", the auxiliary was the verb.
            WordClass::Determiner | WordClass::Possessive
                if scope.clausal
                    && has_verb
                    && scope.head.is_none()
                    && words.is_verb(index - 1)
                    && index > cue.end + 1 =>
            {
                scope.head = Some(index - 1);
                true
            }
            _ => {
                if (token.is_content_word() || index == start) && !token.is_adverb(words.text) {
                    let is_verb =
                        !scope.clausal || words.is_verb(index) || follows_subject(words, index);
                    scope.head = scope.head.or(is_verb.then_some(index));
                    scope.clausal |= token.is_any(BRIDGES) && scope.head == Some(index);
                    has_verb |= is_verb;
                }
                has_verb |= scope.clausal && words.is_verb(index);
                true
            }
        };
        if !goes_on {
            scope.reach.end = index;
        }
        index += 1;
    }
    scope.governed = predicates(words, &scope);
    scope
}

/// The head with its auxiliaries, and the verbs that hang on it by "to", "and" or "or".
fn predicates(words: Words, scope: &Scope) -> Vec<usize> {
    let head = scope.head.unwrap_or(scope.reach.end);
    let is_stance = matches!(scope.doubt, Doubt::Negated | Doubt::Supposed)
        && !scope.clausal
        && words.is(head, STANCES);
    let is_stance =
        is_stance || scope.clausal && words.is(head, STANCES) && words.follows(head, &["i"]);
    let is_predicate = |&at: &usize| {
        let word = match words.plain(at) {
            Some(word) if scope.covers(at) => word,
            _ => return false,
        };
        let can_be_verb =
            word.is_content_word() || at == scope.cue.start || word.class() == WordClass::Auxiliary;
        match at.cmp(&head) {
            Ordering::Less => word.class() == WordClass::Auxiliary && !scope.doubt.reverses(),
            Ordering::Equal => !is_stance,
            Ordering::Greater => {
                let has_own_tense =
                    words.is_verb(at) && !words.is_verb(head) && word.is_content_word()
                        || word.text(words.text).ends_with('s');
                can_be_verb
                    && !has_own_tense
                    && words.follows(at, &["to", "and", "or", "then", "me", "us"])
            }
        }
    };
    scope.reach.clone().filter(is_predicate).collect()
}

/// A word straight after a name or a pronoun is taken for its verb.
fn follows_subject(words: Words, index: usize) -> bool {
    index > 0
        && (words.is_name(index - 1) && !words.opens(index - 1)
            || words.tokens[index - 1].class() == WordClass::Pronoun)
}

/// The place after the name or mention at `index`.
fn past_name(words: Words, index: usize) -> usize {
    let mention = words.mentions.iter().find(|mention| mention.start == index);
    let rest = words.tokens.get(index..).unwrap_or_default();
    mention.map_or_else(|| index + name_at(rest, words.text), |mention| mention.end)
}

/// Whether a name stands here that is one more object, and not the subject of a new clause.
fn is_object(words: Words, index: usize) -> bool {
    let index = index + usize::from(words.is(index, &["or", "nor", "and"]));
    let after = past_name(words, index);
    let next = words.past_adverbs(after);
    let is_subject = words.is_verb(next) || words.plain(next).is_some_and(|w| w.is_content_word());
    after > index && !is_subject && !words.is(index, &["i"])
}

/// After "and". A bare verb shares the cue ("will marry and move"), and one with a tense does not.
fn starts_clause(words: Words, index: usize, scope: &Scope) -> bool {
    let verb = words.past_adverbs(index);
    let Some(&next) = words.tokens.get(verb) else { return true };
    if words.is_name(verb) {
        !is_object(words, verb)
    } else if words.is_verb(verb) {
        // "If X had founded and run Y", "was rumoured to have met and married Y".
        let shares = scope.head.is_some_and(|head| head + 2 == index && words.is_verb(head));
        !(shares || scope.clausal && scope.doubt != Doubt::Negated)
    } else {
        next.class() == WordClass::Pronoun || verb > index || next.text(words.text).ends_with('s')
    }
}
