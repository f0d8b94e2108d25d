//! Names as BIO tags. The tag 0 is outside, and each kind has one that begins a name and one inside it.

use std::ops::Range;

/// A name's tokens, and the number of its kind.
pub type Found = (Range<usize>, usize);

pub fn count(kinds: usize) -> usize {
    1 + 2 * kinds
}

pub fn of_names(names: impl Iterator<Item = Found>, tokens: usize) -> Vec<usize> {
    let mut tags = vec![0; tokens];
    for (span, kind) in names {
        tags[span.clone()].fill(2 * kind + 2);
        tags[span.start] -= 1;
    }
    tags
}

pub fn to_names(tags: impl Iterator<Item = usize>) -> Vec<Found> {
    let mut names: Vec<Found> = Vec::new();
    for (at, tag) in tags.enumerate().filter(|&(_, tag)| tag > 0) {
        match names.last_mut() {
            Some((span, kind)) if span.end == at && tag == 2 * *kind + 2 => span.end += 1,
            _ => names.push((at..at + 1, (tag - 1) / 2)),
        }
    }
    names
}
