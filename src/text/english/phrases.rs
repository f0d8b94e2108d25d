//! The words by which noun phrases, pronouns, dates and numbers are read.

pub const RELATIVES: &[&str] = &[
    "father",
    "mother",
    "son",
    "daughter",
    "brother",
    "sister",
    "wife",
    "husband",
    "widow",
    "uncle",
    "aunt",
    "nephew",
    "niece",
    "cousin",
    "grandfather",
    "grandmother",
    "grandson",
    "granddaughter",
    "parents",
    "friend",
];

pub const BEFORE_VERBS: &[&str] = &[
    "i", "you", "we", "they", "to", "who", "which", "that", "can", "may", "will", "would", "could",
    "should", "must", "not", "also", "often",
];
/// Verbs that often stand right before a class of things.
pub const LIGHT_VERBS: &[&str] = &[
    "include",
    "includes",
    "contain",
    "contains",
    "using",
    "use",
    "uses",
    "featuring",
    "involving",
    "containing",
    "produce",
    "produces",
    "provide",
    "provides",
    "providing",
    "making",
    "playing",
    "winning",
    "receiving",
    "beating",
    "alongside",
    "excluding",
    "serving",
    "one",
    "amongst",
    "throughout",
    "unlike",
];

/// They praise or count, and are no part of what a thing is.
pub const EMPTY_MODIFIERS: &[&str] = &[
    "famous",
    "notable",
    "major",
    "important",
    "prominent",
    "popular",
    "great",
    "leading",
    "top",
    "different",
    "certain",
    "similar",
    "common",
    "additional",
    "multiple",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "successful",
    "new",
    "early",
    "large",
    "small",
];

/// Someone who is not named, besides a relative.
pub const PEOPLE: &[&str] = &["friend", "man", "woman", "boy", "girl", "child", "successor"];
/// Soon after "It", these show that it stands for nothing.
pub const EMPTY_IT: &[&str] =
    &["that", "to", "whether", "if", "how", "raining", "rained", "snowing", "snowed"];

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const SCALES: [(&str, usize); 4] =
    [("thousand", 3), ("million", 6), ("billion", 9), ("trillion", 12)];
