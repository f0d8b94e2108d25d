//! Links words by WordNet's synonyms and antonyms. The manual page wndb(5) has the format.

use std::collections::BTreeMap;
use std::path::Path;

use super::graph::{Link, Names};
use crate::ingest::input::{Block, InputError, list_files, read_whole};

const PARTS: [(&str, &str); 4] =
    [("a", "data.adj"), ("r", "data.adv"), ("v", "data.verb"), ("n", "data.noun")];

struct Pointer {
    weight: f64,
    to: (usize, u32),
    /// The one word that it starts at and the one that it ends at, counted from 1. 0 means all.
    words: [usize; 2],
}

struct Synset {
    /// None for a name or a phrase.
    words: Vec<Option<u32>>,
    pointers: Vec<Pointer>,
}

fn weight_of(symbol: &str, part: usize) -> Option<f64> {
    match symbol {
        "!" => Some(-1.0),
        // Similar to, derived from, and the adjective of an adverb.
        "&" | "+" | "\\" => Some(1.0),
        "^" if part == 0 => Some(1.0),
        _ => None,
    }
}

fn parse(line: &str, part: usize, names: &mut Names) -> Option<(u32, Synset)> {
    let mut fields = line.split_once(" |")?.0.split(' ');
    let offset = fields.next()?.parse().ok()?;
    let mut synset = Synset { words: Vec::new(), pointers: Vec::new() };
    for _ in 0..u8::from_str_radix(fields.nth(2)?, 16).ok()? {
        // An adjective may have its position after it: "galore(ip)".
        let (word, _sense) = (fields.next()?.split('(').next()?, fields.next()?);
        let is_plain = word.starts_with(char::is_lowercase)
            && word.chars().all(|character| character.is_lowercase() || character == '-');
        synset.words.push(is_plain.then(|| names.add(word)));
    }
    for _ in 0..fields.next()?.parse::<u16>().ok()? {
        let [symbol, offset, kind, words] = [(); 4].map(|()| fields.next());
        let kind = kind?.replace('s', "a");
        let to = (PARTS.iter().position(|&(letter, _)| letter == kind)?, offset?.parse().ok()?);
        let words = u16::from_str_radix(words?, 16).ok()?.to_be_bytes().map(usize::from);
        synset.pointers.extend(weight_of(symbol?, part).map(|weight| Pointer {
            weight,
            to,
            words,
        }));
    }
    Some((offset, synset))
}

pub fn links(folder: &Path, names: &mut Names) -> Result<Vec<Link>, InputError> {
    let inner = folder.join("dict");
    let folder = if inner.is_dir() { &inner } else { folder };
    let mut synsets = BTreeMap::new();
    for (part, (_, name)) in PARTS.into_iter().enumerate() {
        if !folder.join(name).is_file() {
            let cause = format!("it has no {name}; give the folder of WordNet's database");
            return Err(InputError::Layout { path: folder.into(), cause });
        }
        for file in list_files(&[folder.join(name)])? {
            // The lines of the licence start with spaces.
            for line in Block::new(1, read_whole(&file)?)
                .lines()
                .filter(|line| !line.bytes.starts_with(b" "))
            {
                let broken = || InputError::Broken {
                    path: file.path.clone(),
                    line: line.number,
                    cause: "it is no synset of WordNet".into(),
                };
                let (offset, synset) = line
                    .text()
                    .ok()
                    .and_then(|text| parse(text, part, names))
                    .ok_or_else(broken)?;
                synsets.insert((part, offset), synset);
            }
        }
    }
    let mut senses = vec![0.0f64; names.all.len()];
    synsets
        .values()
        .flat_map(|synset| synset.words.iter().flatten())
        .for_each(|&word| senses[word as usize] += 1.0);
    let mut links = Vec::new();
    // A word with many senses says little about any one of them.
    let mut link = |from: &[Option<u32>], to: &[Option<u32>], weight: f64| {
        for &first in from.iter().flatten() {
            for &second in to.iter().flatten() {
                let vagueness = (senses[first as usize] * senses[second as usize]).sqrt().sqrt();
                links.push(([first, second], weight / vagueness));
            }
        }
    };
    for synset in synsets.values() {
        link(&synset.words, &synset.words, 0.5);
        for Pointer { weight, to, words } in &synset.pointers {
            let Some(other) = synsets.get(to) else { continue };
            let [from, to] = [(synset, words[0]), (other, words[1])].map(|(synset, word)| {
                word.checked_sub(1)
                    .map_or(&synset.words[..], |at| synset.words.get(at..=at).unwrap_or_default())
            });
            link(from, to, 0.5 * weight / ((from.len() * to.len()) as f64).sqrt().max(1.0));
        }
    }
    Ok(links)
}
