//! Bootstraps subjective nouns and the patterns around them from each other, after Thelen and
//! Riloff (2002) and Riloff, Wiebe and Wilson (2003).

use std::collections::BTreeMap;

use super::text::Text;
use crate::text::WordClass;

const ROUNDS: usize = 40;
/// The first round trusts so many patterns, and each later one trusts one more.
const FIRST_PATTERNS: usize = 20;
const NOUNS_PER_ROUND: usize = 5;
/// A pattern with more nouns, such as "of the …", says nothing about any.
const MAX_NOUNS_PER_PATTERN: usize = 300;
/// A noun must be found by so many patterns that also find known ones.
const MIN_PATTERNS: usize = 2;

/// Each pattern's nouns. A pattern is the words before a noun, or one on each side.
fn extractions(text: &Text) -> Vec<Vec<u32>> {
    let mut all: BTreeMap<(bool, [u32; 2]), Vec<u32>> = BTreeMap::new();
    let class = |own: u32| text.word(own).token.class();
    for window in text.sentences().flat_map(|own| own.windows(4)) {
        let &[earlier, before, noun, after] = window else { continue };
        let opens = |own| matches!(class(own), WordClass::Determiner | WordClass::Possessive);
        let is_described =
            opens(earlier) && text.word(before).is_candidate() && text.word(before).graded > 0;
        let is_noun = text.word(noun).is_candidate()
            && text.word(noun).graded * 20 < text.word(noun).count
            && (opens(before) || is_described || text.is(Some(&before), &["of"]))
            && !matches!(class(after), WordClass::Open | WordClass::Coordinator)
            && !text.is(Some(&after), &[",", "-"]);
        if is_noun && (is_described || text.word(earlier).is_candidate()) {
            all.entry((false, if is_described { [before; 2] } else { [earlier, before] }))
                .or_default()
                .push(noun);
        }
        if is_noun && is_described {
            all.entry((true, [before, after])).or_default().push(noun);
        }
    }
    let distinct = |mut nouns: Vec<u32>| {
        nouns.sort_unstable();
        nouns.dedup();
        Some(nouns).filter(|own| (2..=MAX_NOUNS_PER_PATTERN).contains(&own.len()))
    };
    all.into_values().filter_map(distinct).collect()
}

/// The nouns that join the `known` words, each with its round. Both polarities grow side by side, and a
/// noun's patterns for the one count against the other, which keeps each from drifting.
pub fn nouns(text: &Text, known: &[f64]) -> Vec<(u32, f64, usize)> {
    let (patterns, mut signs, mut found) = (extractions(text), known.to_vec(), Vec::new());
    let mut patterns_of = vec![Vec::new(); text.words.len()];
    for (pattern, nouns) in patterns.iter().enumerate() {
        nouns.iter().for_each(|&own| patterns_of[own as usize].push(pattern));
    }
    for (round, sign) in (0..ROUNDS).flat_map(|round| [(round, 1.0), (round, -1.0)]) {
        let members = |sign: f64| -> Vec<f64> {
            let count = |nouns: &Vec<u32>| {
                nouns.iter().filter(|&&own| signs[own as usize] * sign > 0.0).count() as f64
            };
            patterns.iter().map(count).collect()
        };
        let (ours, theirs) = (members(sign), members(-sign));
        let r_log_f = |at: usize| ours[at] / patterns[at].len() as f64 * libm::log2(ours[at] + 1.0);
        let has_new =
            |&at: &usize| ours[at] > 0.0 && ours[at] + theirs[at] < patterns[at].len() as f64;
        let mut pool: Vec<usize> = (0..patterns.len()).filter(has_new).collect();
        pool.sort_by(|&a, &b| r_log_f(b).total_cmp(&r_log_f(a)));
        let mut candidates: Vec<u32> = pool
            .iter()
            .take(FIRST_PATTERNS + round)
            .flat_map(|&at| &patterns[at])
            .copied()
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        let average_log = |noun: u32| {
            let own = &patterns_of[noun as usize];
            let sum: f64 =
                own.iter().map(|&at| libm::log2((ours[at] + 1.0) / (theirs[at] + 1.0))).sum();
            let is_backed = own.iter().filter(|&&at| ours[at] > theirs[at]).count() >= MIN_PATTERNS;
            Some((noun, sum / own.len() as f64))
                .filter(|own| is_backed && own.1 > 0.0 && signs[noun as usize] == 0.0)
        };
        let mut best: Vec<(u32, f64)> = candidates.into_iter().filter_map(average_log).collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (noun, _) in best.into_iter().take(NOUNS_PER_ROUND) {
            signs[noun as usize] = sign;
            found.push((noun, sign, round));
        }
    }
    found
}
