//! Opinions that lie in what the holder says or believes.

use std::ops::Range;

use super::Stance;
use super::distance::{as_object, as_subject, past_ending};
use super::judgements::{self, Judgement, predicate};
use super::parties::Parties;
use super::stance::ReportedClaim;
use crate::opinions::lexicon::Expression;
use crate::text::english::opinion_grammar::{NAMING, QUOTES};
use crate::text::english::opinion_words::OpinionUse;
use crate::text::english::speech::{is_believing, is_saying};
use crate::text::{Shape, Words};

/// With a higher cost, someone else is speaking.
const MAX_SPEAKER_COST: f32 = 1.6;
/// What it costs if the claim's words of opinion are not plainly about the target.
const LOOSE: f32 = 1.9;

pub fn is_reporting(words: Words, at: usize) -> bool {
    words.plain(at).is_some_and(is_saying)
        || words.plain(at).is_some_and(is_believing)
        || words.is(at, &["according"])
}

/// Whether the words lack "not", "would" and their like. One who does not think so thinks the opposite.
fn is_done(words: Words, verb: usize) -> bool {
    let has = |cues: &[&str]| {
        (1..=2).any(|places| words.before(verb, places).is_some_and(|token| token.is_any(cues)))
    };
    // "Rejected claims that" has a noun.
    let is_noun = words.is(verb, &["claims", "claim"])
        && verb > 0
        && (words.is_verb(verb - 1) || words.follows(verb, &["the", "a"]));
    !is_noun
        && !has(&["would", "could", "might", "may", "to", "was", "is", "been"])
        && (words.plain(verb).is_some_and(is_believing) || !words.is_negated(verb))
}

/// What the holder says, if the target is in it.
pub fn held(words: Words, Parties { holder, target }: &Parties) -> Option<ReportedClaim> {
    let claim = if holder.end <= target.start {
        following(words, holder, target)
    } else {
        preceding(words, holder)
    }?;
    let is_mark = |&at: &usize| words.plain(at).is_some_and(|token| token.shape == Shape::Mark);
    let start = claim.tokens.clone().find(|at| !is_mark(at))?;
    let end = claim.tokens.clone().rfind(|at| !is_mark(at))? + 1;
    // "A said that C thinks so" gives C's opinion.
    let is_other_speaker = |at: usize| {
        (is_reporting(words, at) || words.is(at, NAMING))
            && !words.follows(at, &["i", "he", "she", "we", "not"])
    };
    let is_sound = claim.cost < MAX_SPEAKER_COST
        && (start..end).contains(&target.start)
        && !(start..target.start).any(is_other_speaker);
    is_sound.then_some(ReportedClaim { tokens: start..end, ..claim })
}

fn following(words: Words, holder: &Range<usize>, target: &Range<usize>) -> Option<ReportedClaim> {
    let starts_other_clause = |at: usize| {
        words.is(at, &[","]) && words.is(at + 1, &["but", "while", "and"]) && words.is_name(at + 2)
    };
    let end = (target.end..words.tokens.len())
        .find(|&at| words.is_full_stop(at) || words.is(at, &[";"]) || starts_other_clause(at));
    let end = end.unwrap_or(words.tokens.len());
    let view = Some(past_ending(words, holder.end)).filter(|&at| {
        words.is(at, &["view", "opinion", "eyes"]) && words.follows(holder.start, &["in"])
    });
    if let Some(verb) = (holder.start.saturating_sub(5)..holder.start)
        .find(|&at| words.is(at, &["according"]))
        .or(view)
    {
        let comma = (holder.end..target.start).find(|&at| words.is(at, &[","]))?;
        return Some(ReportedClaim {
            tokens: comma + 1..end,
            verb,
            cost: 0.1 * (comma - holder.end) as f32,
        });
    }
    let verb = (holder.end..target.start)
        .find(|&at| is_reporting(words, at))
        .filter(|&at| is_done(words, at))?;
    let opener = (verb + 1..target.start)
        .take(7)
        .find(|&at| words.is(at, &["that", ":"]) || words.is(at, &["\"", "“"]));
    // "A told B" has a listener first.
    let start =
        opener.map(|at| at + 1).or((!words.is(verb, &["told", "tells"])).then_some(verb + 1))?;
    Some(ReportedClaim { tokens: start..end, verb, cost: as_subject(words, holder, verb) })
}

fn preceding(words: Words, holder: &Range<usize>) -> Option<ReportedClaim> {
    let closes = |&at: &usize| words.is(at, &[","]) || words.is(at, QUOTES);
    let before = (holder.start.saturating_sub(8)..holder.start).rev();
    let inverted =
        before.clone().find(|&at| is_reporting(words, at) && at > 0 && closes(&(at - 1)));
    let (end, verb, cost) = match inverted {
        Some(verb) => (verb, verb, as_object(words, verb + 1, holder)),
        None => {
            let verb =
                (holder.end..words.tokens.len()).take(25).find(|&at| is_reporting(words, at))?;
            let has_own_claim = words.is(verb + 1, &["that", "he", "she", "the", "it", "they"])
                && !words.is(verb, &["told"])
                || words.is_name(verb + 1) && !words.is(verb, &["told"]);
            if has_own_claim || !is_done(words, verb) {
                return None;
            }
            let end = before.take(5).find(closes)?;
            (end, verb, as_subject(words, holder, verb))
        }
    };
    let start = (0..end.saturating_sub(2))
        .rfind(|&at| words.is_full_stop(at) && words.is(at + 1, &["\"", "“"]));
    Some(ReportedClaim { tokens: start.map_or(0, |at| at + 1)..end, verb, cost })
}

/// What a claim says of the target.
pub fn stance(
    words: Words,
    target: &Range<usize>,
    claim: &ReportedClaim,
    all: &[Expression],
) -> Option<Stance> {
    let place = |token: usize| all.partition_point(|expression| expression.tokens.start < token);
    let inside = &all[place(claim.tokens.start)..place(claim.tokens.end)];
    let own_act =
        inside.iter().find(|expression| judgements::is_own_act(words, target, expression));
    let plain = own_act
        .and_then(|expression| Judgement::of(&[expression]))
        .or_else(|| judgements::about(words, target, inside));
    let (Judgement { value, leading }, cost) =
        plain.map(|judgement| (judgement, 0.0)).or_else(|| {
            let judging: Vec<&Expression> =
                inside.iter().filter(|expression| expression.usage.judges()).collect();
            let found = Judgement::of(&judging)?;
            let apart = found.leading.tokens.start.abs_diff(target.start) as f32;
            Some((found, LOOSE + 0.05 * apart))
        })?;
    Some(Stance::of(words, leading, value, cost + claim.cost, Some(claim)))
}

/// "A called B a fraud", "A described B as brilliant" and "B was called a liar by A".
pub fn naming(
    words: Words,
    Parties { holder, target }: &Parties,
    all: &[Expression],
) -> Option<Stance> {
    let is_active = holder.end <= target.start;
    let between = if is_active { holder.end..target.start } else { target.end..holder.start };
    let verb = between.rev().find(|&at| words.is(at, NAMING))?;
    let after = if is_active { past_ending(words, target.end) } else { verb + 1 };
    let start = (after..after + 3).find(|&at| words.is(at, &["as"])).map_or(after, |at| at + 1);
    let found: Vec<&Expression> = predicate(words, start, all)
        .into_iter()
        .filter(|expression| expression.usage != OpinionUse::Deed)
        .collect();
    let Judgement { value, leading } = Judgement::of(&found)?;
    let cost = if is_active {
        as_subject(words, holder, verb) + as_object(words, verb + 1, target)
    } else {
        let by = (verb..holder.start).find(|&at| words.is(at, &["by"]))?;
        as_subject(words, target, verb) + as_object(words, by + 1, holder)
    };
    let is_undone = words.is_negated(verb);
    let is_passive = is_active && words.follows(verb, &["was", "is", "been", "were"]);
    let is_regretted = verb > 1 && words.is(verb - 2, &["apologised", "apologized", "sorry"]);
    (!is_undone && !is_passive && !is_regretted)
        .then(|| Stance::of(words, leading, value, cost, None))
}
