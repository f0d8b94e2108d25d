//! The parts of a person's name, and whether two spellings can be of one person.

use std::ops::Range;

use super::shape::{is_dotted_acronym, is_initial, key_of};
use crate::text::english::given_names::given_name;
use crate::text::english::name_words::{NameWord, NameWords};
use crate::text::{Shape, Token};
use crate::util::hash::mix;

pub struct PersonName {
    /// The first name and the middle names. There is at least one.
    given: Vec<Part>,
    nickname: Option<u64>,
    pub surname: u64,
    generation: Option<u64>,
    /// Among the name's tokens.
    pub first_name_tokens: Range<usize>,
    pub surname_tokens: Range<usize>,
}

#[derive(Clone, Copy)]
struct Part {
    key: u64,
    /// That of the name which it is short for, or else the same.
    full_form: u64,
    letter: char,
    is_initial: bool,
}

/// How well two names agree, from the weakest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    /// One has a nickname or an initial for the first name, goes by a middle name, or lacks the other's "Jr.".
    Loose,
    /// They differ in how much they give of the middle names.
    Fuller,
    Same,
}

impl Part {
    fn agrees(self, other: Self) -> bool {
        self.key == other.key
            || (self.is_initial || other.is_initial) && self.letter == other.letter
    }
}

/// A name's words. Pieces that a hyphen or an apostrophe joins are one.
fn words(name: &[Token]) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, token) in name.iter().enumerate().filter(|(_, token)| token.shape != Shape::Mark) {
        match words.last_mut() {
            Some(word)
                if word.end + 1 == at
                    && name[at - 1].is_any(&["-", "'"])
                    && name[at - 1].end == token.start
                    && name[at - 2].end == name[at - 1].start =>
            {
                word.end = at + 1
            }
            _ => words.push(at..at + 1),
        }
    }
    words
}

impl PersonName {
    /// None unless it has a given name and a surname. What follows "of" counts as the surname of a ruler.
    pub fn of(name: &[Token], text: &str) -> Option<Self> {
        if is_dotted_acronym(name, text) {
            return None;
        }
        let mut words = words(name);
        words.retain(|word| word.len() > 1 || name[word.start].shape == Shape::Capital);
        let mut take = |is_it: &dyn Fn(usize) -> bool| {
            let place = words.iter().skip(1).position(|word| is_it(word.start))?;
            Some(key_of(&name[words.remove(place + 1)]))
        };
        let generation = take(&|at| {
            NameWords::of(name[at]).has(NameWord::Generation)
                && (!is_initial(name[at], text) || at + 1 == name.len())
        });
        let nickname = take(&|at| {
            name[at - 1].is_any(&["\"", "“", "(", "'"])
                && name[at - 1].end == name[at].start
                && at + 2 < name.len()
        });
        let surname_tokens = words.pop()?;
        let part = |word: &Range<usize>| {
            let (first, key) = (name[word.start], key_of(&name[word.clone()]));
            let known = given_name(first).filter(|_| word.len() == 1);
            Part {
                key,
                full_form: known.map_or(key, |known| mix(0, known.full_form)),
                letter: first.text(text).chars().next().unwrap_or_default(),
                is_initial: word.len() == 1 && is_initial(first, text),
            }
        };
        Some(Self {
            first_name_tokens: words.first()?.clone(),
            given: words.iter().map(part).collect(),
            surname: key_of(&name[surname_tokens.clone()]),
            surname_tokens,
            nickname,
            generation,
        })
    }

    /// The same for names with one surname and one first name, in any of its forms.
    pub fn key(&self) -> u64 {
        mix(self.given[0].full_form, self.surname)
    }

    pub fn first_name(&self) -> u64 {
        self.given[0].key
    }

    /// Its given names, its nickname and its surname.
    pub fn parts(&self) -> impl Iterator<Item = u64> {
        self.given.iter().map(|part| part.key).chain(self.nickname).chain([self.surname])
    }

    /// Whether a marriage may have added a surname to it, as "Nora Barry" became "Nora Barry Fischer".
    pub fn is_maiden_name_of(&self, married: &Self) -> bool {
        self.first_name() == married.first_name()
            && married.given[1..].iter().any(|part| part.key == self.surname)
    }

    pub fn agreement(&self, other: &Self) -> Option<Agreement> {
        let generations_differ = self.generation != other.generation;
        if self.surname != other.surname
            || generations_differ && self.generation.and(other.generation).is_some()
        {
            return None;
        }
        let ([first, middles @ ..], [other_first, other_middles @ ..]) =
            (&self.given[..], &other.given[..])
        else {
            return None;
        };
        let goes_by = |short: &Self, long: &Self| {
            short.given.len() == 1
                && (long.nickname == Some(short.first_name())
                    || long.given[1..]
                        .iter()
                        .any(|part| part.full_form == short.given[0].full_form))
        };
        let middles_agree =
            middles.iter().zip(other_middles).all(|(one, other)| one.agrees(*other));
        if first.key == other_first.key && middles_agree && !generations_differ {
            let is_same =
                middles.iter().map(|part| part.key).eq(other_middles.iter().map(|part| part.key));
            Some(if is_same { Agreement::Same } else { Agreement::Fuller })
        } else {
            let firsts_agree =
                first.agrees(*other_first) || first.full_form == other_first.full_form;
            (firsts_agree && middles_agree || goes_by(self, other) || goes_by(other, self))
                .then_some(Agreement::Loose)
        }
    }

    pub fn differs_in_generation(&self, other: &Self) -> bool {
        self.generation != other.generation
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::tokens;

    fn agreement(one: &str, other: &str) -> Option<Agreement> {
        let [one, other] =
            [one, other].map(|text| PersonName::of(&Vec::from_iter(tokens(text)), text).unwrap());
        assert_eq!(one.agreement(&other), other.agreement(&one));
        one.agreement(&other)
    }

    #[test]
    fn fuller_names_agree_and_other_middle_names_do_not() {
        assert_eq!(agreement("Bo Rusk, Jr.", "Bo Rusk Jr"), Some(Agreement::Same));
        assert_eq!(agreement("Ada Mae Venn", "Ada Venn"), Some(Agreement::Fuller));
        assert_eq!(agreement("Ada Mae van Venn", "Ada M. van Venn"), Some(Agreement::Fuller));
        assert_eq!(agreement("Thomas Odo Rusk", "Tom Rusk"), Some(Agreement::Loose));
        assert_eq!(agreement("Odo W. \"Skip\" Rusk", "Skip Rusk"), Some(Agreement::Loose));
        assert_eq!(agreement("Bo H. W. Rusk", "Bo W. Rusk"), None);
        assert_eq!(agreement("Bo Rusk Jr.", "Bo Rusk Sr."), None);
        assert_eq!(agreement("Ada Otap-Venn", "Ada Venn"), None);
    }
}
