//! Makes hypotheses for a relation that has no `says`, from its name and from the wording of its facts.

use std::collections::BTreeMap;

use super::inference::{Hypothesis, OBJECT_SLOT, SUBJECT_SLOT};
use crate::dataset::align::Label;
use crate::ingest::corpus::Passage;
use crate::text::{Shape, Token, WordClass, is_plural, tokens};

const MAX_WORDS: usize = 5;
const WORDINGS_PROPOSED: usize = 3;
const MIN_FACTS_PER_WORDING: u32 = 2;
/// A wording may fit only part of a relation, so it must separate the facts better than the name does.
pub const WORDING_HANDICAP: f64 = 0.05;
/// An entailment model often overlooks a reversed role, so this reading needs a clear lead.
const REVERSED_HANDICAP: f64 = 0.25;

pub struct Proposal {
    pub hypothesis: Hypothesis,
    /// What is taken off its merit.
    pub handicap: f64,
}

fn between(words: &str) -> Hypothesis {
    Hypothesis(format!("{SUBJECT_SLOT} {words} {OBJECT_SLOT}"))
}

/// The likeliest reading comes first. A code, such as P19, gives none.
pub fn from_name(name: &str) -> Vec<Proposal> {
    let spaced = with_spaces(name);
    let all: Vec<Token> = tokens(&spaced).filter(|token| token.shape != Shape::Mark).collect();
    let words = match &all[..] {
        [first, rest @ ..] if first.class() == WordClass::Auxiliary && !rest.is_empty() => rest,
        all => all,
    };
    let Some(last) = words.last().filter(|_| !spaced.contains(|c: char| c.is_ascii_digit())) else {
        return Vec::new();
    };
    let text =
        |words: &[Token]| words.iter().map(|word| word.text(&spaced)).collect::<Vec<_>>().join(" ");
    let is_preposition = |word: &Token| word.class() == WordClass::Preposition;
    let plain = |hypothesis| Proposal { hypothesis, handicap: 0.0 };
    if is_preposition(last) {
        let is_verb = is_plural(words[0].text(&spaced));
        return vec![plain(between(&if is_verb {
            text(words)
        } else {
            format!("is {}", text(words))
        }))];
    }

    let mut proposals = Vec::new();
    let preposition = words.iter().position(is_preposition);
    // A verb in the third person ends as a plural does. Words before it name the types, as in "drug gene inhibits".
    let verb = words[..preposition.unwrap_or(words.len())]
        .iter()
        .position(|word| is_plural(word.text(&spaced)));
    let is_participle = is_past(words[0], &spaced);
    if let Some(verb) = verb {
        let (verb, rest) = (words[verb].text(&spaced), &words[verb + 1..]);
        proposals.push(plain(between(&match rest {
            [] => verb.into(),
            [next, ..] if is_preposition(next) => format!("{verb} {}", next.text(&spaced)),
            _ => format!("{verb} the {} of", text(rest)),
        })));
    } else if is_participle {
        proposals.push(plain(between(&match preposition {
            Some(preposition) => format!("is {}", text(&words[..=preposition])),
            None => text(words),
        })));
    }
    if !is_participle {
        let noun = Hypothesis(format!("The {} of {SUBJECT_SLOT} is {OBJECT_SLOT}", text(words)));
        proposals.push(plain(noun));
        if let Some(verb) = verb.filter(|verb| verb + 1 < words.len()) {
            proposals.push(plain(between(words[verb].text(&spaced))));
        } else {
            let reversed = between(&format!("is the {} of", text(words)));
            proposals.push(Proposal { hypothesis: reversed, handicap: REVERSED_HANDICAP });
            let shortened = match preposition {
                Some(preposition) => Some(format!("is a {}", text(&words[..=preposition]))),
                None => (words.len() > 1).then(|| format!("is a {} for", last.text(&spaced))),
            };
            proposals.extend(
                shortened.map(|words| Proposal {
                    hypothesis: between(&words),
                    handicap: WORDING_HANDICAP,
                }),
            );
        }
    }
    proposals
}

/// In lower case, with the words of `birthPlace` and `per:place_of_birth` apart.
fn with_spaces(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in name.rsplit(':').next().unwrap_or(name).chars() {
        if character.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(if character == '_' { ' ' } else { character }.to_lowercase());
        previous = character;
    }
    spaced
}

fn is_past(word: Token, text: &str) -> bool {
    word.class() == WordClass::Past || word.text(text).ends_with("ed")
}

/// Counts how the candidates of one relation are worded.
#[derive(Default)]
pub struct Wordings(BTreeMap<String, Counts>);

#[derive(Clone, Copy, Default)]
struct Counts {
    listed: u32,
    all: u32,
}

impl Wordings {
    /// `label` is in the order of the text.
    pub fn add(&mut self, passage: &Passage, label: Label, is_listed: bool) {
        let Some(words) = predicate(passage) else { return };
        let hypothesis = if label.reversed { between(&words).inverted() } else { between(&words) };
        let counts = self.0.entry(hypothesis.0).or_default();
        counts.listed += u32::from(is_listed);
        counts.all += 1;
    }

    /// Those that are both common and reliable among the KB's facts.
    pub fn best(self) -> Vec<Proposal> {
        let merit = |counts: Counts| f64::from(counts.listed).powi(2) / f64::from(counts.all);
        let mut all: Vec<_> = self
            .0
            .into_iter()
            .filter(|(_, counts)| counts.listed >= MIN_FACTS_PER_WORDING)
            .collect();
        all.sort_by(|(_, a), (_, b)| merit(*b).total_cmp(&merit(*a)));
        let proposal =
            |(text, _)| Proposal { hypothesis: Hypothesis(text), handicap: WORDING_HANDICAP };
        all.into_iter().take(WORDINGS_PROPOSED).map(proposal).collect()
    }
}

/// The words before the second mention, as a predicate such as "was born in".
fn predicate(passage: &Passage) -> Option<String> {
    use WordClass::{Adverb, Auxiliary, Determiner, Open, Past, Preposition};
    let (text, middle) = (passage.sentence.text, &passage.tokens[passage.middle()]);
    let is_plain = |token: &&Token| {
        token.shape == Shape::Lower
            && matches!(token.class(), Adverb | Auxiliary | Determiner | Open | Past | Preposition)
    };
    let run = &middle[middle.len() - middle.iter().rev().take_while(is_plain).count()..];
    let mut words: Vec<Token> =
        run.iter().copied().filter(|token| token.class() != Adverb).collect();
    words.pop_if(|last| last.is("the"));
    let (first, last) = (*words.first()?, *words.last()?);
    let has_content = words.iter().any(|word| matches!(word.class(), Open | Past));
    let is_verb =
        |word: Token| word.class() == Open && is_plural(word.text(text)) || is_past(word, text);
    // "married actress" would call every spouse an actress.
    let ends_in_noun = last.class() == Open && !is_verb(last);
    let says_little = !has_content && (run.len() < middle.len() || last.is("of"));
    if words.len() > MAX_WORDS || ends_in_noun || says_little {
        return None;
    }
    let is_passive = is_past(first, text) && (last.is("by") || first.is("born"));
    let copula = match first.class() {
        Auxiliary => "",
        _ if is_passive => "was ",
        _ if is_verb(first) => "",
        Open if !first.text(text).ends_with("ing") && last.class() == Preposition => "is the ",
        _ => "is ",
    };
    Some(format!(
        "{copula}{}",
        words.iter().map(|word| word.text(text)).collect::<Vec<_>>().join(" ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_its_grammar_suggests() {
        for (name, expected) in [
            ("educated at", "{subject} is educated at {object}"),
            ("works_for", "{subject} works for {object}"),
            ("has spouse", "The spouse of {subject} is {object}"),
            ("dbo:birthPlace", "The birth place of {subject} is {object}"),
            ("adjoins", "{subject} adjoins {object}"),
            ("founded", "{subject} founded {object}"),
            ("applies to region", "{subject} applies to {object}"),
            ("located in the territory", "{subject} is located in {object}"),
            ("drug gene lowers activity", "{subject} lowers the activity of {object}"),
        ] {
            assert_eq!(from_name(name)[0].hypothesis.0, expected);
        }
        assert!(from_name("P19").is_empty() && from_name("--").is_empty());
    }
}
