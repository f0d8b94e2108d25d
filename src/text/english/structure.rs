//! The words by which a sentence's phrases are told apart.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::forms::forms;
use crate::text::{Token, word_hash};

/// After these verbs, a phrase says what the subject is.
pub const COPULAS: &[&str] = &[
    "is", "was", "are", "were", "be", "been", "being", "am", "became", "become", "becomes",
    "becoming", "remained", "remains",
];

/// These carry the tense for the verb after them, as in "got married".
pub const SEMI_AUXILIARIES: &[&str] =
    &["got", "became", "remained", "stayed", "stood", "seemed", "appeared"];

/// They look like prepositions, and can open a clause or end a verb.
pub const LOOSE_PREPOSITIONS: &[&str] =
    &["as", "like", "than", "up", "out", "off", "down", "including"];

/// They mostly give the place of an event.
pub const PLACE_PREPOSITIONS: &[&str] = &["in", "at", "on"];

/// "The town of Tarn" and "the Quill company" are Tarn and Quill, and what is true of "most of Tarn"
/// is taken to be true of Tarn.
const TRANSPARENT: &str = "~city ~town ~village ~hamlet ~capital ~port ~suburb ~borough ~commune ~municipality \
    ~parish ~township ~community ~settlement ~neighborhood ~neighbourhood ~district ~county ~department ~province \
    ~prefecture ~canton ~state ~region ~area ~territory ~colony ~country ~nation ~kingdom ~republic ~empire ~duchy \
    ~island ~isle ~river ~lake ~valley ~coast ~section ~part ~outskirt north south east west centre center \
    ~company ~firm ~corporation ~label ~brand ~club ~team ~side ~squad ~band ~group ~party ~family ~dynasty \
    ~university ~college ~school ~campus ~station ~network ~channel ~studio ~magazine ~newspaper ~journal ~series \
    ~franchise ~album ~song ~single ~film ~movie ~novel ~book ~show ~game ~award ~prize ~medal ~title ~name \
    ~position ~post ~role ~rank ~office ~job ~language ~genre ~style music ~gene ~protein ~receptor ~kind ~type ~sort \
    ~form ~lot ~number ~amount ~piece ~set ~pair ~couple one two three half rest most much many some all both each any";

/// They follow a phrase as adverbs do, and are no part of it.
const ADVERBIAL: &str = "last next yesterday today tomorrow tonight ago earlier early late afterwards afterward overnight \
    together alone apart aside away back home abroad twice thrice anyway instead prior due alongside outside inside amid \
    amongst throughout unlike versus vs v circa c aged plus well almost rather thereafter nevertheless meanwhile above below \
    days weeks months years decades himself etc";

fn hashes(words: &str) -> FxHashSet<u64> {
    let spellings = |word: &str| word.strip_prefix('~').map_or_else(|| vec![word.into()], forms);
    words.split_whitespace().flat_map(spellings).map(|word| word_hash(&word)).collect()
}

pub fn is_transparent(token: Token) -> bool {
    static ALL: LazyLock<FxHashSet<u64>> = LazyLock::new(|| hashes(TRANSPARENT));
    ALL.contains(&token.word)
}

pub fn is_adverbial(token: Token) -> bool {
    static ALL: LazyLock<FxHashSet<u64>> = LazyLock::new(|| hashes(ADVERBIAL));
    ALL.contains(&token.word)
}
