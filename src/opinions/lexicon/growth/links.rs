//! What a corpus says about which words are alike in polarity.

use rustc_hash::FxHashMap;

use super::graph::{Link, Names, merged};
use super::text::Text;
use crate::text::Shape;
use crate::text::english::cues::negates;
use crate::text::english::opinion_words::{CONTRASTS, ENDINGS, FILLERS, NEGATIVE_PREFIXES};

const WINDOW: usize = 10;
const NEGATION_REACH: usize = 3;
const MIN_ROOT_BYTES: usize = 4;

/// Turney (2002): the pointwise mutual information of words that stand near each other.
pub fn associations(text: &Text) -> Vec<Link> {
    let mut counts: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    let (mut totals, mut near) = (vec![0.0; text.words.len()], Vec::<(usize, u32)>::new());
    for sentence in text.sentences() {
        near.clear();
        let mut negated_until = 0;
        for (at, &place) in sentence.iter().enumerate() {
            let word = text.word(place);
            if word.token.is_any(CONTRASTS) {
                near.clear();
            } else if negates(word.token) {
                negated_until = at + 1 + NEGATION_REACH;
            } else if word.token.shape == Shape::Mark {
                negated_until = 0;
            } else if word.is_candidate() && at >= negated_until {
                near.retain(|&(near_at, _)| near_at + WINDOW >= at);
                for &(_, other) in near.iter().filter(|&&(_, near_word)| near_word != place) {
                    *counts.entry([other.min(place), other.max(place)]).or_default() += 1;
                    [other, place].into_iter().for_each(|end| totals[end as usize] += 1.0);
                }
                near.push((at, place));
            }
        }
    }
    let all: f64 = totals.iter().sum();
    let link = |(ends, count): ([u32; 2], u32)| {
        let expected = totals[ends[0] as usize] * totals[ends[1] as usize] / all;
        Some((ends, libm::log((f64::from(count) + 1.0) / (expected + 1.0))))
            .filter(|&(_, weight)| weight > 0.0)
    };
    merged(counts.into_iter().filter_map(link).collect())
}

/// Hatzivassiloglou and McKeown (1997): "and" joins words of one polarity, and "but" those of two.
pub fn conjunctions(text: &Text, names: &Names) -> Vec<Link> {
    let link = |words: &[u32]| {
        let joint = 1 + usize::from(
            text.is(words.get(1), &[","]) && text.is(words.get(2), &["and", "but", "yet"]),
        );
        let mut weight = [(&["and"][..], 1.0), (&[","], 0.5), (&["but", "yet"], -1.0)]
            .into_iter()
            .find(|&(joints, _)| text.is(words.get(joint), joints))?
            .1;
        let is_candidate =
            |at: usize| words.get(at).is_some_and(|&word| text.word(word).is_candidate());
        let mut at = joint + 1;
        while let Some(&word) = words.get(at)
            && at < joint + 3
        {
            if negates(text.word(word).token) {
                weight = -weight;
            } else if !(text.is(Some(&word), FILLERS)
                || names.all[word as usize].ends_with("ly") && is_candidate(at + 1))
            {
                break;
            }
            at += 1;
        }
        (is_candidate(0) && is_candidate(at)).then(|| ([words[0], words[at]], weight))
    };
    let all = text
        .sentences()
        .flat_map(|sentence| (0..sentence.len()).map(move |start| &sentence[start..]));
    let mut links = merged(all.filter_map(link).collect());
    // A set phrase is one piece of evidence, however often it comes.
    links.iter_mut().for_each(|(_, weight)| *weight = libm::log1p(weight.abs()).copysign(*weight));
    links
}

/// "Fairly" is like "fair", and "unfair" is its opposite.
pub fn forms(text: &Text, names: &Names) -> Vec<Link> {
    let is_candidate =
        |&place: &u32| text.words.get(place as usize).is_some_and(|word| word.is_candidate());
    let mut links = Vec::new();
    for (word, place) in names.all.iter().zip(0..).filter(|&(_, place)| is_candidate(&place)) {
        let alike = ENDINGS.iter().filter_map(|(ending, plain)| {
            Some((format!("{}{plain}", word.strip_suffix(ending)?), 1.0))
        });
        let prefixed = NEGATIVE_PREFIXES
            .iter()
            .filter_map(|prefix| word.strip_prefix(prefix))
            .map(String::from);
        let opposite = prefixed.chain(word.strip_suffix("less").map(|stem| format!("{stem}ful")));
        for (root, weight) in alike
            .chain(opposite.map(|root| (root, -1.0)))
            .filter(|(root, _)| root.len() >= MIN_ROOT_BYTES)
        {
            links.extend(
                names.get(&root).filter(is_candidate).map(|other| ([place, other], weight)),
            );
        }
    }
    links
}

/// How far a word's links count. Polarity lies mostly in adjectives, and topic in the other words.
pub fn gradability(text: &Text, names: &Names, place: u32) -> f64 {
    const LEAST: f64 = 0.4;
    let (word, name) = (text.word(place), &names.all[place as usize]);
    let has_form = ["ful", "less", "ous", "ly", "ish"].iter().any(|ending| name.ends_with(ending))
        || ["ly", "ness"].iter().any(|ending| names.get(&format!("{name}{ending}")).is_some());
    let signs = f64::from(word.graded) + 0.5 * f64::from(has_form);
    LEAST + (1.0 - LEAST) * (signs / (0.03 * f64::from(word.count) + 0.5)).min(1.0)
}
