//! Finds where the words between two mentions are about something other than a mention.

use std::ops::Range;

use super::clauses::MAX_REACH;
use super::phrase::{Attachment, Phrase, Role, Tie, is_nominal, start_of};
use crate::text::english::structure::{
    LOOSE_PREPOSITIONS, PLACE_PREPOSITIONS, SEMI_AUXILIARIES, is_transparent,
};
use crate::text::{Shape, WordClass, Words};

/// In "the agent for Ada married Bo", the verb ties the agent, and not Ada.
#[derive(Clone, Debug, PartialEq)]
pub struct Displacement {
    /// The word that takes the mention's place.
    pub head: usize,
    /// Without these tokens, the verb would tie the mention. It is empty if the mention only describes
    /// the head, as in "the model Heidi".
    pub detour: Range<usize>,
}

/// At most one for each mention. The words must have two mentions.
pub fn displacements(words: Words) -> [Option<Displacement>; 2] {
    let [first, second] = words.mentions else { return [None, None] };
    if first.is_empty() || second.is_empty() {
        return [None, None];
    }
    let [subject, object] = [first, second].map(|mention| Phrase::around(words, mention));
    // What one phrase says of its own parts, as "Ada's agent Bo" does, is never displaced.
    if subject.tokens.end > second.start {
        return [None, None];
    }
    [
        describing_another(words, first, &subject, second).or_else(|| of_subject(words, &subject)),
        describing_another(words, second, &object, first).or_else(|| of_object(words, &object)),
    ]
    .map(|found| {
        found.filter(|found| !words.mentions.iter().any(|mention| overlap(mention, &found.detour)))
    })
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

/// "Seal dated the *model* Heidi", "Seal dated Heidi, a *German* model"
fn describing_another(
    words: Words,
    mention: &Range<usize>,
    phrase: &Phrase,
    partner: &Range<usize>,
) -> Option<Displacement> {
    let is_description = matches!(phrase.role, Role::Title | Role::Modifier)
        || phrase.role == Role::Head && is_nominal(words, mention.end - 1);
    // A phrase before the partner may have the partner for its predicate, whomever it describes.
    let is_relevant = phrase.role == Role::Title || mention.start > partner.start;
    match phrase.tie(words, partner) {
        Tie::Other(head) if is_description && is_relevant => {
            Some(Displacement { head, detour: 0..0 })
        }
        _ => None,
    }
}

fn is_named(words: Words, mention: &Range<usize>) -> bool {
    words.tokens[mention.clone()].iter().any(|token| token.shape == Shape::Capital)
}

/// The displacement of a mention that only possesses or modifies its phrase's head.
fn within_phrase(words: Words, mention: &Range<usize>, phrase: &Phrase) -> Option<Displacement> {
    let is_other = match phrase.role {
        Role::Possessor => true,
        Role::Modifier if words.is(mention.end, &["-"]) => is_named(words, mention),
        Role::Modifier => is_named(words, mention) && !is_transparent(words.tokens[phrase.head]),
        Role::Head | Role::Title => false,
    };
    is_other.then_some(Displacement { head: phrase.head, detour: mention.end..phrase.tokens.end })
}

/// Whether the first mention is not the subject of the verb that follows its phrase.
fn of_subject(words: Words, phrase: &Phrase) -> Option<Displacement> {
    let [mention, second] = words.mentions else { return None };
    let mut next = phrase.tokens.end;
    // "The agent for Ada, a poet, married Bo"
    if let Some(close) = words.aside_end(next)
        && close < second.start
    {
        next = close + 1;
    }
    // "Ada's agent in Tarn married Bo"
    if phrase.role == Role::Possessor && words.class_at(next) == Some(WordClass::Preposition) {
        let is_inside = |&at: &usize| {
            words.is_name(at) || is_nominal(words, at) || words.is(at, &["the", "a", "an"])
        };
        next += 1 + (next + 1..second.start).take(MAX_REACH).take_while(is_inside).count();
    }
    let verb = words.past_auxiliaries(next);
    if verb >= second.start
        || !words.is_full_verb(verb)
        || words.tokens[mention.start].shape == Shape::Number
    {
        return None;
    }
    // In "joined a firm founded by Bo", the participle belongs to the phrase just before it.
    let may_be_participle = verb == words.past_adverbs(next)
        && words.class_at(verb + 1) == Some(WordClass::Preposition);
    if let Some(found) = within_phrase(words, mention, phrase) {
        return Some(found);
    } else if may_be_participle && words.has_verb_before(phrase.tokens.start) {
        return None;
    }
    let is_first_item = phrase.list_start == phrase.tokens.start;
    // After a comma or "and", a new clause is likelier than a list, unless the first has no verb yet.
    if !is_first_item
        && (words.has_verb_before(phrase.list_start)
            || !words.follows(phrase.tokens.start, &["and", "or"]))
    {
        return None;
    }
    let head = match phrase.attachment {
        Attachment::Noun { preposition, .. }
        | Attachment::Object { preposition: Some(preposition), .. }
            if words.is(preposition, LOOSE_PREPOSITIONS) =>
        {
            return None;
        }
        Attachment::Noun { noun, preposition }
            if words.is(preposition, &["of"]) && is_transparent(words.tokens[noun]) =>
        {
            return None;
        }
        Attachment::Noun { noun, .. } => noun,
        Attachment::Object { verb, preposition } => {
            noun_before_clause(words, verb, preposition.is_some())?
        }
        // "The woman whom Ada hired founded Quill"
        Attachment::Free if words.is_full_verb(verb + 1) && !words.is(verb, SEMI_AUXILIARIES) => {
            let before = phrase.tokens.start.checked_sub(1)?;
            let noun = before
                .checked_sub(usize::from(words.is(before, &["whom", "who", "that", "which"])))?;
            return is_nominal(words, noun)
                .then_some(Displacement { head: noun, detour: verb..verb + 1 });
        }
        _ => return None,
    };
    Some(Displacement { head, detour: start_of(words, head)..phrase.tokens.start })
}

/// The noun that a verb's clause describes, as in "the woman who hired", "the woman hiring" and
/// "the woman hired by".
fn noun_before_clause(words: Words, verb: usize, has_preposition: bool) -> Option<usize> {
    let mut before = words.word_before(verb, true)?;
    if words.is_in_relative(verb) {
        before = before.checked_sub(1 + usize::from(words.follows(before, &[","])))?;
    } else if !(words.is_gerund(verb) || has_preposition && before + 1 == verb) {
        return None;
    }
    let is_noun = is_nominal(words, before)
        || words.is_name(before) && words.tokens[before].has_content()
        || words.is(before, &["someone", "those", "one"]);
    is_noun.then_some(before)
}

/// Whether the second mention is not the object of the verb before its phrase.
fn of_object(words: Words, phrase: &Phrase) -> Option<Displacement> {
    let [first, mention] = words.mentions else { return None };
    let governing_verb = |attachment: Attachment| match attachment {
        Attachment::Object { verb, preposition }
            if verb >= first.end && !words.is(verb + 1, &["as"]) =>
        {
            Some(preposition)
        }
        _ => None,
    };
    if let Some(found) = within_phrase(words, mention, phrase) {
        let is_sure = phrase.role == Role::Possessor
            || phrase.has_determiner
            || words.is(mention.end, &["-"]);
        return (is_sure && governing_verb(phrase.attachment).is_some()).then_some(found);
    }
    let (noun, preposition) = match phrase.attachment {
        Attachment::Noun { noun, preposition } => (noun, Some(preposition)),
        Attachment::Object { verb, preposition } => {
            (noun_before_clause(words, verb, preposition.is_some())?, None)
        }
        _ => return None,
    };
    if noun < first.end || words.tokens[mention.start].shape == Shape::Number {
        return None;
    }
    let outer = Phrase::around(words, &(noun..noun + 1));
    let outer_preposition = governing_verb(outer.attachment)?;
    if let Some(preposition) = preposition {
        let is_same_thing = words.is(preposition, &["of"]) && is_transparent(words.tokens[noun]);
        // "Born to a farmer in Tarn" and "married Bo in Tarn" give the place of the event.
        let belongs_to_verb = words.is(preposition, PLACE_PREPOSITIONS)
            && (outer_preposition.is_some() || words.is_name(noun));
        if is_same_thing || belongs_to_verb || words.is(preposition, LOOSE_PREPOSITIONS) {
            return None;
        }
    }
    Some(Displacement { head: noun, detour: outer.tokens.start..phrase.tokens.start })
}
