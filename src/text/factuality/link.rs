//! Decides whether a cue governs the words that link two mentions.

use std::ops::Range;

use super::Scope;
use crate::text::WordClass;
use crate::text::doubt::Doubt;
use crate::text::words::Words;

/// The most words between a possessive and the mention that they describe.
const MAX_ASIDE: usize = 4;

#[derive(Clone, Debug)]
pub struct LinkDoubt {
    /// The cue that says most: one that reverses the sense, if there is one.
    pub scope: Scope,
    /// All cues that govern the link, each with its first token.
    pub cues: Vec<(Doubt, usize)>,
    /// Whether the second mention is introduced as in "never forgave *his wife* Y". The cue does
    /// not touch such words, so they may state one relation while the verb withholds another.
    pub has_aside: bool,
}

/// The words must have two mentions.
pub fn find_link_doubt(words: Words, scopes: &[Scope]) -> Option<LinkDoubt> {
    let [first, second] = words.mentions else { return None };
    let middle = first.end..second.start;
    let reaches = |scope: &&Scope| {
        let inside = [first, second].map(|mention| scope.covers(mention.start));
        if middle.contains(&scope.cue.start) {
            inside[1]
        } else if inside == [true; 2] {
            is_predicated(words, &middle, scope)
        } else {
            // "X and Y never married", "Y, which X never founded".
            let verb = (second.end..scope.cue.start).all(|at| {
                words.plain(at).is_some_and(|word| {
                    matches!(word.class(), WordClass::Auxiliary | WordClass::Adverb)
                })
            });
            let is_near = scope.cue.start >= second.end && scope.cue.start < second.end + 4;
            is_near && verb && awaits_verb(words, &middle)
        }
    };

    let mut reaching: Vec<&Scope> = scopes.iter().filter(reaches).collect();
    reaching.sort_by_key(|scope| scope.doubt);
    let scope = *reaching.first()?;
    let cues = reaching.iter().map(|scope| (scope.doubt, scope.cue.start)).collect();
    let aside = (middle.start.max(second.start.saturating_sub(MAX_ASIDE + 1))..second.start)
        .rfind(|&at| words.tokens[at].class() == WordClass::Possessive);
    let has_aside = aside.zip(scope.head).is_some_and(|(possessive, head)| {
        let describes = |at: usize| words.tokens[at].is_content_word() || words.is(at, &[","]);
        head < possessive
            && possessive + 1 < second.start
            && (possessive + 1..second.start).all(describes)
    });
    Some(LinkDoubt { scope: scope.clone(), cues, has_aside })
}

/// With both mentions in a scope: whether their link is what the cue is about, and not taken for
/// granted, as it is in "never saw X's capital Y".
fn is_predicated(words: Words, middle: &Range<usize>, scope: &Scope) -> bool {
    let before_first = words.mentions[0].start;
    let is_bare = middle.len() == 1
        && words.is(middle.start, &["and", "to", "with", "into", "as", "from", "nor"]);
    let is_inverted =
        words.before(before_first, 1).is_some_and(|word| word.class() == WordClass::Auxiliary);
    let in_scope = || middle.clone().filter(|&at| scope.covers(at));
    let has_verb = words.plain(middle.start).is_some_and(|word| word.is_content_word())
        || in_scope()
            .any(|at| words.is_verb(at) || words.is(at, &["to"]) || scope.head == Some(at));
    let is_reduced_relative = words.is(middle.start, &[",", "("])
        && (middle.start..middle.end).filter(|&at| words.is(at, &[",", ")"])).count() < 2
        && !words.is(middle.end - 1, &[")"]);
    // A noun before both may be the link: "a marriage between X and Y", "X's marriage to Y".
    let is_event = scope.head.is_some_and(|head| middle.contains(&head))
        || scope.clausal && words.is(middle.end.saturating_sub(1), &["to", "with"]);
    is_bare || scope.clausal && (is_inverted || (has_verb || is_event) && !is_reduced_relative)
}

/// Whether the middle says nothing itself, so that the verb after the mentions links them.
fn awaits_verb(words: Words, middle: &Range<usize>) -> bool {
    let is_glue = |at: usize| words.is(at, &[",", "and", "which", "whom", "who", "that", "where"]);
    middle.len() <= 2
        && middle.clone().all(is_glue)
        && !words.is(middle.end.saturating_sub(1), &[","])
}
