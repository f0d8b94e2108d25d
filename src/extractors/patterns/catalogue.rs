//! Chooses the patterns that are worth a person's time, and writes them as rules.

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use toml::Value;

use super::Patterns;
use super::bootstrap::{Found, Seeds};
use super::index::{Index, Ordered};
use super::learned::Listed;
use super::templates::spell;
use crate::dataset::align::{Bags, Label};
use crate::extractors::Record;
use crate::extractors::rules::example_for;

const MAX_LISTED: usize = 25;
const MIN_CONFIDENCE: f64 = 0.6;
/// A pattern is left out unless this share of its pairs are not found by one that is listed.
const MIN_NEW_SHARE: f64 = 0.3;
/// The pairs that are searched for an example.
const PAIRS_TRIED: usize = 5;

pub(super) fn select(
    found: &FxHashMap<Ordered, Found>,
    seeds: &Seeds,
    index: &Index,
    bags: &Bags,
    patterns: &Patterns,
) -> Vec<Listed> {
    let is_good = |&(&pattern, learned): &(&Ordered, &Found)| {
        learned.confidence >= MIN_CONFIDENCE
            && (seeds.coverage.is_some() || learned.trusted_in.is_some())
            && !(seeds.symmetric && pattern & 1 == 1)
    };
    let mut ranked: Vec<_> = found.iter().filter(is_good).collect();
    ranked.sort_by(|a, b| b.1.confidence.total_cmp(&a.1.confidence).then(a.0.cmp(b.0)));
    let mut covered: FxHashSet<Ordered> = FxHashSet::default();
    let describe = |(&pattern, learned): (&Ordered, &Found)| {
        let pairs = index.pairs_of(pattern);
        let new = pairs.clone().filter(|pair| !covered.contains(pair)).count();
        if (new as f64) < MIN_NEW_SHARE * pairs.len() as f64 {
            return None;
        }
        let (key, label) =
            (index.key(pattern), Label { target: seeds.target, reversed: pattern & 1 == 1 });
        let in_kb = pairs.clone().filter(|&pair| seeds.has(pair));
        let tried = in_kb
            .clone()
            .chain(pairs.clone())
            .take(PAIRS_TRIED)
            .map(|pair| bags.get((pair >> 1) as usize));
        let mut passages =
            tried.flat_map(|bag| (0..bag.size()).map(move |index| bag.passage(index)));
        let (spelling, example) = passages.find_map(|passage| {
            let spelling = spell(&passage, key, label.reversed)?;
            example_for(&spelling, &passage).map(|example| (spelling, example))
        })?;
        covered.extend(pairs.clone());
        Some(Listed {
            pattern: spelling,
            example,
            confidence: learned.confidence,
            round: learned.trusted_in.unwrap_or(0) + 1,
            support: in_kb.count() as u64,
            pairs: pairs.len() as u64,
            held_out: Record::default(),
            source: patterns
                .entries
                .partition_point(|entry| (entry.key, entry.label) < (key, label)),
        })
    };
    ranked.into_iter().filter_map(describe).take(MAX_LISTED).collect()
}

/// Writes a file that `--rules` reads.
pub fn write_as_rules<'a>(
    relations: impl Iterator<Item = (&'a str, &'a [Listed])>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "# Learned patterns. Copy those that you trust into your rules file.")?;
    for (relation, patterns) in relations {
        for (listed, number) in patterns.iter().zip(1..) {
            let Listed { support, pairs, round, confidence, .. } = *listed;
            let precision = support as f64 / pairs as f64;
            writeln!(
                out,
                "\n# Support {support} of {pairs} pairs: precision {precision:.2} against the KB. Round {round}.\n[[rule]]"
            )?;
            let name = format!("{relation}-learned-{number}");
            for (key, text) in [
                ("name", name.as_str()),
                ("relation", relation),
                ("pattern", &listed.pattern),
                ("must_match", &listed.example),
            ] {
                writeln!(out, "{key} = {}", Value::from(text))?;
            }
            writeln!(out, "confidence = {confidence:.2}")?;
        }
    }
    Ok(())
}
