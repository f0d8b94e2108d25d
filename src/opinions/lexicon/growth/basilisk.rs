//! Bootstraps subjective nouns and the patterns around them from each other, after Thelen and
//! Riloff (2002) and Riloff, Wiebe and Wilson (2003).

use std::collections::BTreeMap;

use super::text::Text;
use crate::text::WordClass;

const ROUNDS: usize = 40;
/// The patterns that are trusted at first, and those that each round adds.
const FIRST_PATTERNS: usize = 100;
const PATTERNS_PER_ROUND: usize = 20;
const NOUNS_PER_ROUND: usize = 5;
/// A pattern with more nouns, such as "of the …", says nothing about any.
const MAX_NOUNS_PER_PATTERN: usize = 200;
/// A noun must be found by so many patterns that also find known ones.
const MIN_PATTERNS: usize = 2;
const FOUND_SCORE: f64 = 0.3;

fn triples(text: &Text) -> impl Iterator<Item = [u32; 3]> {
    text.sentences()
        .flat_map(|sentence| sentence.windows(3))
        .map(|three| [three[0], three[1], three[2]])
}

/// Each pattern's nouns. A pattern is the two words before a noun, the two after it, or one on each side.
fn extractions(text: &Text) -> Vec<Vec<u32>> {
    let class = |place: u32| text.word(place).token.class();
    let mut as_noun = vec![0; text.words.len()];
    for [before, word, after] in triples(text) {
        let opens = matches!(
            class(before),
            WordClass::Determiner | WordClass::Possessive | WordClass::Preposition
        );
        let closes = !matches!(
            class(after),
            WordClass::Open | WordClass::Determiner | WordClass::Possessive | WordClass::Pronoun
        );
        as_noun[word as usize] += u32::from(
            opens
                && closes
                && !text.is(Some(&before), &["to", "more", "most", "as"])
                && !text.is(Some(&after), &["-"]),
        );
    }
    let is_noun = |place: u32| {
        let word = text.word(place);
        word.is_candidate()
            && as_noun[place as usize] * 6 >= word.count
            && word.graded * 20 < word.count
    };
    let mut all: BTreeMap<(usize, [u32; 2]), Vec<u32>> = BTreeMap::new();
    for three in triples(text) {
        for (slot, others) in [[1, 2], [0, 2], [0, 1]].into_iter().enumerate() {
            let others = others.map(|at| three[at]);
            if is_noun(three[slot]) && others.iter().any(|&other| text.word(other).is_candidate()) {
                all.entry((slot, others)).or_default().push(three[slot]);
            }
        }
    }
    let distinct = |mut nouns: Vec<u32>| {
        nouns.sort_unstable();
        nouns.dedup();
        Some(nouns).filter(|nouns| (2..=MAX_NOUNS_PER_PATTERN).contains(&nouns.len()))
    };
    all.into_values().filter_map(distinct).collect()
}

/// The nouns that join the known ones, in the order of their finding. `known_scores` has a score for each of
/// those, and 0 for other words. A new noun takes its sign from the known nouns of its patterns, and from `leanings`.
pub fn nouns(text: &Text, mut known_scores: Vec<f64>, leanings: &[f64]) -> Vec<(u32, f64)> {
    let (patterns, mut found) = (extractions(text), Vec::new());
    let mut patterns_of = vec![Vec::new(); text.words.len()];
    for (pattern, nouns) in patterns.iter().enumerate() {
        nouns.iter().for_each(|&noun| patterns_of[noun as usize].push(pattern));
    }
    for round in 0..ROUNDS {
        let count = |nouns: &Vec<u32>| {
            nouns.iter().filter(|&&noun| known_scores[noun as usize] != 0.0).count() as f64
        };
        let known: Vec<f64> = patterns.iter().map(count).collect();
        let r_log_f =
            |at: usize| known[at] / patterns[at].len() as f64 * libm::log2(known[at] + 1.0);
        let mut pool: Vec<usize> = (0..patterns.len())
            .filter(|&at| known[at] > 0.0 && known[at] < patterns[at].len() as f64)
            .collect();
        pool.sort_by(|&a, &b| r_log_f(b).total_cmp(&r_log_f(a)));
        let mut candidates: Vec<u32> = pool
            .iter()
            .take(FIRST_PATTERNS + PATTERNS_PER_ROUND * round)
            .flat_map(|&at| &patterns[at])
            .copied()
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        // Basilisk's mean of logarithms favours whatever is in broad patterns, so their quality counts here.
        let score = |noun: u32| {
            let noun_patterns = &patterns_of[noun as usize];
            let is_backed =
                noun_patterns.iter().filter(|&&at| known[at] > 0.0).count() >= MIN_PATTERNS;
            (is_backed && known_scores[noun as usize] == 0.0).then(|| {
                (
                    noun,
                    noun_patterns.iter().map(|&at| r_log_f(at)).sum::<f64>()
                        / (noun_patterns.len() + 3) as f64,
                )
            })
        };
        let mut best: Vec<(u32, f64)> = candidates.into_iter().filter_map(score).collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (noun, _) in best.into_iter().take(NOUNS_PER_ROUND) {
            let of_pattern = |&at: &usize| {
                patterns[at].iter().map(|&other| known_scores[other as usize]).sum::<f64>()
                    / patterns[at].len() as f64
            };
            let vote = patterns_of[noun as usize].iter().map(of_pattern).sum::<f64>()
                + leanings[noun as usize];
            known_scores[noun as usize] = FOUND_SCORE.copysign(vote);
            found.push((noun, vote.signum()));
        }
    }
    found
}
