//! The settings in which a word is a cue.

use crate::text::doubt::Doubt;
use crate::text::english::cues::{
    BEFORE_COMMANDS, COMMAND_FILTER, COMMANDS, CUE_FILTER, CUE_WORDS, CueUse, EMPHATIC, HEARSAY,
    LATER, NEGATORS, OBJECT_OPENERS,
};
use crate::text::english::speech::introduces_report;
use crate::text::words::Words;
use crate::text::{Shape, Token, WordClass};

/// What a cue governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The verb or noun after it, with its objects.
    Phrase,
    /// The clause after it, with its subject.
    Clause,
    /// All that comes before it in the sentence.
    Backwards,
}

#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub doubt: Doubt,
    pub reach: Reach,
    /// The first token after the cue.
    pub end: usize,
}

/// How far a cue's infinitive or clause may lie from it.
const MAX_OBJECT_TOKENS: usize = 5;

/// How far back a report may start that a word such as "retracted" passes judgement on.
const MAX_REPORT_TOKENS: usize = 30;

/// Each cue with its first token.
pub fn cues(words: Words) -> impl Iterator<Item = (usize, Cue)> {
    let filter = &*CUE_FILTER;
    let may_start = move |&index: &usize| {
        let before = words.tokens.get(index.wrapping_sub(1));
        filter.may_have(words.tokens[index].word)
            || words.tokens[index].shape != Shape::Mark
                && before
                    .is_none_or(|token| token.shape == Shape::Mark || token.is_any(BEFORE_COMMANDS))
    };
    (0..words.tokens.len())
        .filter(may_start)
        .filter_map(move |index| Some((index, cue_at(words, index)?)))
}

fn cue_at(words: Words, index: usize) -> Option<Cue> {
    let token = words.tokens[index];
    let Some(uses) = CUE_WORDS.get(&token.word) else { return command(words, index) };
    let is_title =
        token.shape == Shape::Capital && !words.opens(index) && !is_shouted(words, index);
    let is_compound = words.is(index + 1, &["-"]) && words.follows(index, &["-"])
        || words.plain(index + 1).is_some_and(|next| next.is("-") && next.start == token.end);
    if words.in_mention(index) || is_title || is_compound {
        return None;
    }
    uses.iter()
        .find_map(|&(doubt, usage)| {
            let (reach, end) = reach(words, index, usage)?;
            Some(Cue { doubt, reach, end })
        })
        .or_else(|| command(words, index))
}

/// A bare verb that opens its clause, as in "Send the letter".
fn command(words: Words, index: usize) -> Option<Cue> {
    words.tokens[index..].iter().take(2).find(|token| COMMAND_FILTER.may_have(token.word))?;
    let (verb, is_first) = (words.plain(index)?, words.opens(index));
    let is_placed = is_first
        || verb.shape == Shape::Lower
            && (words.follows(index, BEFORE_COMMANDS) || words.follows(index, &[",", "-"]));
    // After a comma, a word before "the" is seldom a command.
    let takes_object = |next: Token| match words.follows(index, &[","]) {
        true => next.is_any(&["your", "me", "it"]),
        false => next.shape == Shape::Lower && next.is_any(OBJECT_OPENERS),
    };
    let is_bare = || {
        let word = verb.text(words.text);
        verb.class() == WordClass::Open
            && verb.shape != Shape::Number
            && !["s", "ed", "ing", "ly"].iter().any(|end| word.ends_with(end))
    };
    let has_subject = || {
        !is_first
            && words.before(index, 2).is_some_and(|token| {
                matches!(token.class(), WordClass::Pronoun | WordClass::Auxiliary)
            })
    };
    let is_command = is_placed
        && (words.plain(index + 1).is_some_and(takes_object)
            || verb.is_any(COMMANDS) && !words.is_name(index + 1))
        && is_bare()
        && !has_subject()
        && !verb.is_any(&["thank", "love"]);
    is_command.then_some(Cue { doubt: Doubt::Planned, reach: Reach::Phrase, end: index })
}

fn is_shouted(words: Words, index: usize) -> bool {
    let word = words.tokens[index].text(words.text);
    word.len() > 2 && word.bytes().all(|letter| letter.is_ascii_uppercase())
}

fn reach(words: Words, index: usize, usage: CueUse) -> Option<(Reach, usize)> {
    let (token, next) = (words.tokens[index], index + 1);
    let verb = words.past_adverbs(next);
    let starts_clause = words.opens(index) || words.follows(index, &[",", "and", "but", "that"]);
    let usual = (if starts_clause { Reach::Clause } else { Reach::Phrase }, next);
    let is_lower = |index| words.plain(index).is_some_and(|word| word.shape == Shape::Lower);
    let after_article = words.before(index, 1).is_some_and(|before| {
        before.is_any(&["a", "an", "the"]) || before.class() == WordClass::Possessive
    });
    match usage {
        CueUse::Negator | CueUse::Quantifier
            if words.is(next + usize::from(words.is(next, &["one"])), EMPHATIC) =>
        {
            None
        }
        CueUse::Negator if words.follows(index, &["or", "if", "why"]) => None,
        CueUse::Negator => Some(if words.opens(index) { usual } else { (Reach::Phrase, next) }),
        CueUse::Quantifier => (is_lower(next) || words.is_name(next)).then_some(usual),
        CueUse::Modal if after_article || token.is("would") && words.is(next, LATER) => None,
        // "Must have married" is a firm inference.
        CueUse::Modal if token.is("must") && words.is(verb, &["have", "be"]) => None,
        CueUse::Modal if words.opens(index) => (!token.is_any(&["may", "will"])
            || words.is(next, &["i", "you", "he", "she", "they"]))
        .then_some(usual),
        CueUse::Modal => {
            (is_lower(next) || words.is(next, &[",", "i"])).then_some((Reach::Phrase, next))
        }
        CueUse::Opener => Some((Reach::Clause, next)),
        CueUse::Modifier
            if token.is_adverb(words.text) && cancelled_report(words, index).is_some() =>
        {
            cancelled_report(words, index)
        }
        CueUse::Modifier if words.is(next, &["that", "."]) => None,
        CueUse::Modifier => Some(usual),
        CueUse::Adjective => {
            (after_article && words.is(next + 1, &["of"])).then_some((Reach::Phrase, next))
        }
        CueUse::BeforeVerb => Some((Reach::Phrase, next)),
        CueUse::BeforeInfinitive => infinitive(words, next).map(|end| (Reach::Phrase, end)),
        CueUse::BeforeObject => (next + 1..=next + MAX_OBJECT_TOKENS)
            .take_while(|&to| !words.is_verb(to - 1) && !words.is(to - 1, &[",", "and"]))
            .find_map(|to| infinitive(words, to))
            .map(|_| (Reach::Clause, next)),
        CueUse::BeforeGerund => is_gerund(words, verb).then_some((Reach::Phrase, next)),
        CueUse::BeforeClause => complement(words, index),
        CueUse::Verdict => {
            let is_last = words.tokens.get(next).is_none_or(|after| after.shape == Shape::Mark);
            // "The bill was withdrawn" and "the road was wrong" judge no report.
            let is_general = token.is_verb(words.text)
                || token.is_any(&["wrong", "incorrect", "inaccurate", "erroneous"]);
            let has_report = || {
                (0..index).rev().take(MAX_REPORT_TOKENS).any(|at| {
                    words.plain(at).is_some_and(introduces_report) && words.is(at + 1, &["that"])
                })
            };
            if is_general && !has_report() {
                return None;
            }
            let is_predicate = (1..=3).any(|places| {
                words
                    .before(index, places)
                    .is_some_and(|be| be.is_any(&["is", "was", "proved", "be"]))
            });
            if words.opens(index) && words.is(next, &[":"]) {
                return Some((Reach::Clause, next + 1));
            }
            (is_last && is_predicate).then_some((Reach::Backwards, next))
        }
        CueUse::OfReport => cancelled_report(words, index),
        CueUse::InContext => reach_in_context(words, index),
    }
}

/// What a word governs that stands by a report, as in "falsely reported that", "said, wrongly, that"
/// and "…, the paper wrongly reported."
fn cancelled_report(words: Words, index: usize) -> Option<(Reach, usize)> {
    let is_report = |at: &usize| words.plain(*at).is_some_and(introduces_report);
    let is_filler = |at: &usize| {
        words.is(
            *at,
            &[
                ",", "(", "in", "by", "the", "a", "an", "its", "his", "her", "their", "earlier",
                "own",
            ],
        )
    };
    let after = (index + 1..).take(4).find(|at| !is_filler(at)).filter(is_report);
    let is_adverbial = !words.is_verb(index);
    let before = (0..index)
        .rev()
        .take(3)
        .find(|at| !is_filler(at))
        .filter(|at| is_adverbial && is_report(at));
    let next = after.or(before)?.max(index) + 1;
    let in_clause = |at: &usize| {
        *at < words.tokens.len() && !words.is_verb(*at) && !words.is(*at, &[".", ";", "and"])
    };
    if let Some(that) = (next..)
        .take(MAX_OBJECT_TOKENS + 3)
        .take_while(in_clause)
        .find(|&at| words.is(at, &["that"]))
    {
        return Some((Reach::Clause, that + 1));
    }
    let start = next + usize::from(words.is(next, &[",", ")", ":"]));
    let is_last = words.tokens.get(start).is_none_or(|token| token.is("."));
    let is_added = (1..=MAX_OBJECT_TOKENS)
        .any(|places| words.before(index, places).is_some_and(|comma| comma.is(",")));
    if is_last {
        return is_added.then_some((Reach::Backwards, next));
    }
    (words.is_name(start) || words.is(start, &["he", "she", "they", "\"", "“"]))
        .then_some((Reach::Clause, start))
}

/// The place after "to", if a verb can follow it.
fn infinitive(words: Words, index: usize) -> Option<usize> {
    let to = index + usize::from(words.is(index, NEGATORS));
    if !words.is(to, &["to"]) {
        return None;
    }
    let verb = words.plain(words.past_adverbs(to + 1))?;
    let can_be_verb = verb.is_content_word() || verb.is_any(&["be", "have", "do"]);
    can_be_verb.then_some(to + 1)
}

fn is_gerund(words: Words, index: usize) -> bool {
    words.plain(index).is_some_and(|word| word.text(words.text).ends_with("ing"))
}

/// What a word of saying or thinking governs.
fn complement(words: Words, index: usize) -> Option<(Reach, usize)> {
    let next = index + 1;
    let negated = (1..=2).any(|places| {
        words
            .before(index, places)
            .is_some_and(|not| not.is_any(&["no", "not", "never", "little", "nobody"]))
    });
    // As a verb, "reports" casts no doubt.
    if words.is(index, &["reports"])
        && !words.opens(index)
        && !words.follows(
            index,
            &["were", "are", "the", "by", "of", "to", "despite", "unconfirmed", "been"],
        )
    {
        return None;
    }
    if negated
        && words.is(
            index,
            &["doubt", "doubts", "denies", "disputes", "deny", "denied", "dispute", "disputed"],
        )
    {
        return None;
    }
    if let Some(end) = infinitive(words, next) {
        return Some((Reach::Phrase, end));
    } else if is_gerund(words, words.past_adverbs(next)) {
        return Some((Reach::Phrase, next));
    }
    let in_clause =
        |&at: &usize| at < words.tokens.len() && !words.is(at, &[",", ".", "and", ";", "a", "an"]);
    let mut ahead = (next..=next + MAX_OBJECT_TOKENS).take_while(in_clause);
    if let Some(that) = ahead.clone().find(|&at| words.is(at, &["that"])) {
        return Some((Reach::Clause, that + 1));
    }
    let is_rumour_of = words.is(index, HEARSAY) && words.is(next, &["of", "about"]);
    let has_subject = words.is_name(next)
        || words.plain(next).is_some_and(|word| {
            matches!(word.class(), WordClass::Pronoun | WordClass::Possessive) || word.is("the")
        });
    let is_adjective =
        words.follows(index, &["a", "the"]) || words.is(index, &["possible", "false"]);
    if is_rumour_of || has_subject && !is_adjective && ahead.any(|at| words.is_verb(at)) {
        return Some((Reach::Clause, next));
    } else if words.is(index, HEARSAY) && words.is(next, &["has", "had"]) {
        return Some((Reach::Clause, next + 2));
    }
    // "…, the paper claimed." and "…, which she denied."
    let is_last = words.tokens.get(next).is_none_or(|after| after.is("."));
    let is_added = (2..=MAX_OBJECT_TOKENS + 1)
        .any(|places| words.before(index, places).is_some_and(|comma| comma.is(",")));
    (is_last && is_added && !is_adjective).then_some((Reach::Backwards, next))
}

fn reach_in_context(words: Words, index: usize) -> Option<(Reach, usize)> {
    let (token, next) = (words.tokens[index], index + 1);
    let ahead = next..=next + MAX_OBJECT_TOKENS;
    if token.is_any(&["instead", "rather"]) {
        words.is(next, &["of", "than"]).then_some((Reach::Phrase, next + 1))
    } else if token.is_any(&["almost", "nearly"]) {
        words.is_verb(next).then_some((Reach::Phrase, next))
    } else if token.is_any(&["error", "mistake", "jest"]) {
        words.follows(index, &["in", "by"]).then(|| cancelled_report(words, index))?
    } else if token.is("or") {
        (words.follows(index, &[","]) && words.is(next, &["so"]))
            .then_some((Reach::Backwards, next + 1))
    } else if token.is("some") {
        let verb = next + usize::from(words.is(next, &["people", "sources", "historians"]));
        words.is(verb, &["say", "think", "believe"]).then_some((Reach::Clause, verb + 1))
    } else if token.is("according") {
        let source = ahead.take(3).find(|&at| words.is(at, HEARSAY))?;
        let is_first = words.opens(index);
        Some((if is_first { Reach::Clause } else { Reach::Backwards }, source + 1))
    } else if token.is_any(&["had", "were"]) {
        // "Had X founded Y", without a question mark.
        let has_subject = words.is_name(next) || words.is(next, &["he", "she", "it", "they"]);
        (words.opens(index) && has_subject).then_some((Reach::Clause, next))
    } else if token.is_any(&["when", "until"]) {
        words.is(next, &["you"]).then_some((Reach::Clause, next))
    } else if token.is("d") {
        (words.follows(index, &["'"]) && !words.is_verb(words.past_adverbs(next))
            || words.is(next, &["be", "have"]))
        .then_some((Reach::Phrase, next))
    } else if token.is("going") {
        infinitive(words, next).map(|_| (Reach::Phrase, index))
    } else if token.is("let") {
        (words.is(next, &["me", "us", "you", "'"]) && !words.follows(index, &["to", "they"]))
            .then_some((Reach::Phrase, index))
    } else if token.is("like") {
        let end = infinitive(words, next)?;
        words.follows(index, &["would", "d"]).then_some((Reach::Phrase, end))
    } else if token.is_any(&["sure", "case"]) {
        (words.follows(index, &["make", "in"]) && !words.is(next, &["of"]))
            .then_some((Reach::Clause, next))
    } else if token.is_any(&["is", "are"]) {
        // "X is to marry Y", but not "the aim is to".
        let has_agent =
            index > 0 && words.is_name(index - 1) || words.follows(index, &["he", "she", "who"]);
        has_agent.then_some((Reach::Phrase, infinitive(words, next)?))
    } else if token.text(words.text).starts_with("prevent") {
        let from = ahead.into_iter().find(|&at| words.is(at, &["from"]))?;
        is_gerund(words, from + 1).then_some((Reach::Clause, next))
    } else {
        let muses = words.is(next, &["of", "about", "on"]) && is_gerund(words, next + 1);
        muses.then_some((Reach::Phrase, next + 1))
    }
}
