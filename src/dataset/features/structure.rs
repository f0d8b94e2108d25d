//! The features of the phrases that two mentions lie in.

use super::feature::Features;
use super::kind::Kind;
use crate::ingest::corpus::Passage;
use crate::text::structure::{Attachment, MiddleShape, Phrase, Role, Tie};
use crate::util::hash::mix;

/// Every sentence has so many, at the end of its features.
pub const STRUCTURE_FEATURES: usize = 6;

pub fn add_structure(passage: &Passage, features: &mut Features) {
    let (words, mentions) = (passage.words(), &passage.mentions);
    if mentions.iter().any(|mention| mention.is_empty()) {
        return (0..STRUCTURE_FEATURES).for_each(|_| features.add(Kind::Role, 0, []));
    }
    let stem = |token: usize| mix(passage.tokens[token].stem, passage.is_withheld(token).into());
    let MiddleShape { verbs, clauses, names, has_sentence_end } =
        MiddleShape::of(words, passage.middle());
    let shape = u64::from_le_bytes([verbs, clauses, names, has_sentence_end.into(), 0, 0, 0, 0]);
    let phrases = mentions.each_ref().map(|mention| Phrase::around(words, mention));
    let mut parts = [0; 2];
    for (side, phrase) in phrases.iter().enumerate() {
        let (attachment, governor, preposition) = match phrase.attachment {
            Attachment::Free => (0, None, None),
            Attachment::Object { verb, preposition } => (1, Some(verb), preposition),
            Attachment::Predicate { .. } => (2, None, None),
            Attachment::Noun { noun, preposition } => (3, Some(noun), Some(preposition)),
            Attachment::Adjunct { preposition } => (4, None, Some(preposition)),
            Attachment::Apposition { .. } => (5, None, None),
        };
        let tie = match phrase.tie(words, &mentions[1 - side]) {
            Tie::Nobody => 0,
            Tie::Partner => 1,
            Tie::Other(_) => 2,
        };
        let is_listed_with_partner = side == 1 && phrase.list_start <= mentions[0].start;
        parts[side] = u64::from_le_bytes([
            side as u8,
            phrase.role as u8,
            attachment,
            tie,
            is_listed_with_partner.into(),
            0,
            0,
            0,
        ]);
        features.add(Kind::Role, parts[side], []);
        let head =
            (phrase.role != Role::Head && !words.is_name(phrase.head)).then_some(phrase.head);
        let tied = [governor, preposition, head];
        let key = tied.iter().fold(side as u64, |key, token| mix(key, token.map_or(0, stem)));
        features.add(Kind::Governor, key, tied.into_iter().flatten());
    }
    features.add(Kind::Role, mix(parts[0], parts[1]), []);
    features.add(Kind::Clauses, mix(parts[1], shape), []);
}
