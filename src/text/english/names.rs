//! The words that go with names.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::name_words::{NameWord, NameWords};
use crate::text::tokens::{Token, word_hash};

/// The titles that are written with a full stop.
pub const SHORT_TITLES: &[&str] = &[
    "capt", "col", "dr", "fr", "gen", "gov", "hon", "lt", "maj", "mr", "mrs", "ms", "pres", "prof",
    "rep", "rev", "sen", "sgt",
];
/// Other words whose full stop seldom ends a sentence, in the case that they are written in.
const ABBREVIATIONS: &[&str] = &["Ft", "Mt", "No", "St", "approx", "cf", "vs"];
/// A name with one of these words is no person's.
const IMPERSONAL: &str = "new north south east west northern southern eastern western central upper lower great greater old united national \
    international royal american british european african asian world states state san santa saint st los las el la fort port mount mt lake \
    cape real holy first second third grand high black white red blue green golden city county island islands river sea ocean bay valley \
    mountains park street road square bridge hall house palace castle church cathedral temple university college school institute academy \
    museum gallery library hospital company corporation inc ltd group bank records studios pictures press times news post journal magazine party \
    army navy force forces union league club association society council committee court department ministry office congress senate \
    parliament empire kingdom republic province region district war revolution battle act treaty prize award awards cup games festival \
    airlines airport station center centre system systems motors foundation day age era program project series band orchestra";
/// Small words that a name may hold between its capitalised ones.
pub const PARTICLES: &[&str] =
    &["of", "the", "de", "del", "da", "di", "van", "von", "der", "la", "le"];

pub const LEGAL_FORMS: &[&str] = &[
    "inc",
    "ltd",
    "corp",
    "corporation",
    "company",
    "co",
    "llc",
    "plc",
    "gmbh",
    "group",
    "limited",
    ",",
    ".",
];

fn set(words: &str) -> FxHashSet<u64> {
    words.split_whitespace().map(word_hash).collect()
}

pub fn is_title(token: Token) -> bool {
    NameWords::of(token).has(NameWord::Title)
}

pub fn is_impersonal(token: Token) -> bool {
    static ALL: LazyLock<FxHashSet<u64>> = LazyLock::new(|| set(IMPERSONAL));
    ALL.contains(&token.word)
}

pub fn is_abbreviation(word: &str) -> bool {
    let is_capitalised = word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    ABBREVIATIONS.contains(&word)
        || is_capitalised && SHORT_TITLES.iter().any(|title| title.eq_ignore_ascii_case(word))
}

/// Before or after a surname alone, these tell one of a family from the others.
pub const OF_RELATIVES: &[&str] = &[
    "mrs", "miss", "lady", "madame", "madam", "mme", "frau", "widow", "elder", "younger", "young",
    "baby",
];
pub const AFTER_RELATIVES: &[&str] =
    &["jr", "sr", "junior", "senior", "family", "brothers", "sisters"];

/// Few people hold these, so one of them and a surname mostly name the best known bearer.
pub const HIGH_OFFICES: &[&str] =
    &["president", "chancellor", "premier", "minister", "pope", "senator", "governor"];
