//! The English words that can withhold an assertion.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Doubt;
use crate::text::{forms, word_hash};
use crate::util::HashFilter;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Negator,
    /// Opens a negative subject or object: "no wife".
    Quantifier,
    Modal,
    /// Opens a clause: "if".
    Opener,
    /// Governs the words after it wherever it stands: "allegedly".
    Modifier,
    BeforeVerb,
    /// Governs a noun with its "of": "the future capital of".
    Adjective,
    /// Governs an infinitive: "plans to".
    BeforeInfinitive,
    /// Governs an infinitive after its object: "urged her to".
    BeforeObject,
    /// Governs a gerund: "avoided meeting".
    BeforeGerund,
    /// Governs a clause, and also an infinitive or a gerund: "denied that".
    BeforeClause,
    /// Passes judgement on what came before it: "…, which is false".
    Verdict,
    /// Means something only with its neighbours.
    Idiom,
}

/// A `~` stands for all forms of a word.
const CUES: &[(Doubt, Use, &str)] = &[
    (Doubt::Negated, Use::Negator, "not never cannot nt nor hardly"),
    (Doubt::Negated, Use::Quantifier, "no neither nobody none nothing"),
    (Doubt::Negated, Use::BeforeInfinitive, "~fail ~refuse refusal ~decline ~forget unable yet"),
    (Doubt::Negated, Use::BeforeGerund, "without ~avoid"),
    (Doubt::Negated, Use::Idiom, "instead rather almost nearly ~prevent"),
    (Doubt::Denied, Use::BeforeClause, "~deny ~denial ~dispute ~doubt ~refute ~disprove"),
    (Doubt::Denied, Use::BeforeClause, "false untrue myth hoax misconception unlikely doubtful"),
    (Doubt::Denied, Use::Verdict, "false untrue myth hoax unfounded baseless"),
    (Doubt::Denied, Use::Modifier, "falsely wrongly mistakenly erroneously incorrectly"),
    (Doubt::Rumoured, Use::BeforeClause, "~rumour ~rumor ~allege ~allegation ~claim gossip"),
    (Doubt::Rumoured, Use::BeforeClause, "~speculate speculation ~suspect ~suggest suggestions"),
    (
        Doubt::Rumoured,
        Use::BeforeClause,
        " believed ~pretend dreamed dreamt lied ~theory reports ~legend",
    ),
    (Doubt::Rumoured, Use::BeforeInfinitive, "said thought reputed reported purported presumed"),
    (Doubt::Rumoured, Use::Modifier, "allegedly reportedly supposedly purportedly reputedly"),
    (Doubt::Rumoured, Use::Modifier, "alleged rumoured rumored supposed purported putative"),
    (Doubt::Rumoured, Use::Idiom, "according some or"),
    (Doubt::Supposed, Use::Modal, "would could might may should can ca must ought"),
    (Doubt::Supposed, Use::Opener, "if unless suppose supposing assuming"),
    (Doubt::Supposed, Use::Modifier, "perhaps maybe possibly hypothetically hopefully"),
    (Doubt::Supposed, Use::BeforeClause, "possible possibility ~assume imagine"),
    (Doubt::Supposed, Use::Idiom, "had were when until d case"),
    (Doubt::Planned, Use::Modal, "will shall ll wo"),
    (Doubt::Planned, Use::Adjective, "future proposed planned prospective intended"),
    (Doubt::Planned, Use::BeforeVerb, "please lets gonna wanna"),
    (Doubt::Planned, Use::BeforeClause, "~hope ~wish ~expect ~predict ~propose ~recommend ~demand"),
    (
        Doubt::Planned,
        Use::BeforeInfinitive,
        "~plan ~intend ~intention ~want ~aim ~promise ~agree ~offer ~try ~attempt ~seek ~need \
         ~threaten ~vow ~pledge ~prepare ~desire ~proposal ~bid ~effort determined permission potential chance impossible about due \
         set scheduled slated poised likely ready willing eager engaged how",
    ),
    (
        Doubt::Planned,
        Use::BeforeObject,
        "~want ~ask ~urge ~invite ~advise ~encourage ~expect ~need ~beg ~tell",
    ),
    (Doubt::Planned, Use::BeforeGerund, "~consider ~contemplate ~recommend ~discuss"),
    (Doubt::Planned, Use::Idiom, "going let like sure is are ~dream ~think ~plan ~talk"),
    (Doubt::Questioned, Use::Opener, "whether"),
];

pub static LEXICON: LazyLock<FxHashMap<u64, Vec<(Doubt, Use)>>> = LazyLock::new(|| {
    let mut lexicon: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &(doubt, usage, words) in CUES {
        for word in words.split_whitespace() {
            for form in word.strip_prefix('~').map_or_else(|| vec![word.into()], forms) {
                lexicon.entry(word_hash(&form)).or_default().push((doubt, usage));
            }
        }
    }
    lexicon
});

pub static CUE_FILTER: LazyLock<HashFilter> =
    LazyLock::new(|| HashFilter::of(LEXICON.keys().copied()));

/// After these, "not" takes nothing back: "not only married", "did not hesitate to marry".
pub const EMPHATIC: &[&str] = &[
    "only",
    "just",
    "merely",
    "least",
    "long",
    "far",
    "until",
    "surprisingly",
    "hesitate",
    "regret",
    "regretted",
    "forget",
    "forgot",
    "know",
    "knew",
    "realise",
    "realize",
    "stop",
    "stopped",
    "doubt",
    "doubts",
    "denies",
    "disputes",
    "secret",
    "wonder",
    "surprise",
    "sooner",
    "less",
    "fewer",
    "more",
    "other",
];
/// With these, "would" tells of the past: "would later marry".
pub const LATER: &[&str] = &["later", "eventually", "subsequently", "then", "soon", "often", "go"];
pub const BEFORE_COMMANDS: &[&str] = &["just", "then", "so", "also"];
pub const OBJECT_OPENERS: &[&str] = &[
    "the", "a", "an", "your", "it", "them", "me", "us", "some", "up", "out", "yourself", "him",
    "her", "our", "my", "all", "you",
];
pub const COMMANDS: &[&str] = &[
    "get", "take", "try", "make", "put", "go", "keep", "call", "use", "give", "ask", "check",
    "send", "tell", "find", "buy", "add", "feel", "stay", "click", "look", "come", "leave",
    "contact", "visit", "see", "note", "talk", "walk", "fill", "select", "follow", "avoid",
    "beware", "enjoy",
];
pub const HEARSAY: &[&str] = &[
    "rumour",
    "rumours",
    "rumor",
    "rumors",
    "gossip",
    "legend",
    "hearsay",
    "unconfirmed",
    "speculation",
    "tabloids",
];

/// One of the first two words of a command is in here.
pub static COMMAND_FILTER: LazyLock<HashFilter> = LazyLock::new(|| {
    HashFilter::of([COMMANDS, OBJECT_OPENERS].concat().into_iter().map(word_hash))
});
