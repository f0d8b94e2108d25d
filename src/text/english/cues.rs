//! The English words that can withhold an assertion.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::doubt::Doubt;
use crate::text::tokens::Token;
use crate::text::{forms, word_hash};
use crate::util::HashFilter;

#[derive(Clone, Copy, PartialEq)]
pub enum CueUse {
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
    /// Cancels the report or the verb of saying that it stands by: "retracted the story that".
    OfReport,
    /// Passes judgement on what came before it: "…, which is false".
    Verdict,
    /// Means something only with its neighbours.
    InContext,
}

/// The plain negators, which the other cues are added to.
pub const NEGATORS: &[&str] = &["not", "never"];

/// A `~` stands for all forms of a word.
const CUES: &[(Doubt, CueUse, &str)] = &[
    (Doubt::Negated, CueUse::Negator, "cannot nt nor hardly"),
    (Doubt::Negated, CueUse::Quantifier, "no neither nobody none nothing"),
    (Doubt::Negated, CueUse::BeforeInfinitive, "~fail ~refuse refusal ~decline ~forget unable yet"),
    (Doubt::Negated, CueUse::BeforeGerund, "without ~avoid"),
    (Doubt::Negated, CueUse::InContext, "instead rather almost nearly ~prevent"),
    (Doubt::Denied, CueUse::BeforeClause, "~deny ~denial ~dispute ~doubt ~refute ~disprove"),
    (Doubt::Denied, CueUse::BeforeClause, "false untrue myth hoax misconception unlikely doubtful"),
    (
        Doubt::Denied,
        CueUse::BeforeClause,
        "~debunk ~discredit ~contradict ~fabricate ~misreport ~misstate ~rebut fallacy lie",
    ),
    (
        Doubt::Denied,
        CueUse::OfReport,
        "false untrue erroneous mistaken incorrect inaccurate wrong bogus fake spurious baseless unfounded groundless premature misleading ~retract ~withdraw ~reject ~dismiss ~correct ~contest ~invent ~disavow ~recant",
    ),
    (
        Doubt::Denied,
        CueUse::Verdict,
        "false untrue myth hoax unfounded baseless groundless erroneous incorrect inaccurate wrong mistaken retracted withdrawn debunked disproved disproven refuted denied discredited fabricated lie",
    ),
    (
        Doubt::Denied,
        CueUse::Modifier,
        "falsely wrongly mistakenly erroneously incorrectly inaccurately untruthfully wrongfully prematurely spuriously baselessly groundlessly misleadingly",
    ),
    (
        Doubt::Denied,
        CueUse::OfReport,
        "fraudulently dishonestly deceitfully deceptively jokingly sarcastically accidentally inadvertently",
    ),
    (Doubt::Denied, CueUse::InContext, "error mistake jest"),
    (Doubt::Rumoured, CueUse::BeforeClause, "~rumour ~rumor ~allege ~allegation ~claim gossip"),
    (Doubt::Rumoured, CueUse::BeforeClause, "~speculate speculation ~suspect ~suggest suggestions"),
    (
        Doubt::Rumoured,
        CueUse::BeforeClause,
        " believed ~pretend ~joke ~fear ~insinuate ~hint ~guess dreamed dreamt lied ~theory reports ~legend",
    ),
    (Doubt::Rumoured, CueUse::BeforeInfinitive, "said thought reputed reported purported presumed"),
    (Doubt::Rumoured, CueUse::Modifier, "allegedly reportedly supposedly purportedly reputedly"),
    (Doubt::Rumoured, CueUse::Modifier, "alleged rumoured rumored supposed purported putative"),
    (Doubt::Rumoured, CueUse::InContext, "according some or"),
    (Doubt::Supposed, CueUse::Modal, "would could might may should can ca must ought"),
    (Doubt::Supposed, CueUse::Opener, "if unless suppose supposing assuming"),
    (Doubt::Supposed, CueUse::Modifier, "perhaps maybe possibly hypothetically hopefully"),
    (Doubt::Supposed, CueUse::BeforeClause, "possible possibility ~assume imagine"),
    (Doubt::Supposed, CueUse::InContext, "had were when until d case"),
    (Doubt::Planned, CueUse::Modal, "will shall ll wo"),
    (Doubt::Planned, CueUse::Adjective, "future proposed planned prospective intended"),
    (Doubt::Planned, CueUse::BeforeVerb, "please lets gonna wanna"),
    (
        Doubt::Planned,
        CueUse::BeforeClause,
        "~hope ~wish ~expect ~predict ~propose ~recommend ~demand",
    ),
    (
        Doubt::Planned,
        CueUse::BeforeInfinitive,
        "~plan ~intend ~intention ~want ~aim ~promise ~agree ~offer ~try ~attempt ~seek ~need \
         ~threaten ~vow ~pledge ~prepare ~desire ~proposal ~bid ~effort determined permission potential chance impossible about due \
         set scheduled slated poised likely ready willing eager engaged how",
    ),
    (
        Doubt::Planned,
        CueUse::BeforeObject,
        "~want ~ask ~urge ~invite ~advise ~encourage ~expect ~need ~beg ~tell",
    ),
    (Doubt::Planned, CueUse::BeforeGerund, "~consider ~contemplate ~recommend ~discuss"),
    (Doubt::Planned, CueUse::InContext, "going let like sure is are ~dream ~think ~plan ~talk"),
    (Doubt::Questioned, CueUse::Opener, "whether"),
];

pub static CUE_WORDS: LazyLock<FxHashMap<u64, Vec<(Doubt, CueUse)>>> = LazyLock::new(|| {
    let mut words_of_cues: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let negators = NEGATORS.iter().map(|&word| (Doubt::Negated, CueUse::Negator, word));
    for (doubt, usage, words) in negators.chain(CUES.iter().copied()) {
        for word in words.split_whitespace() {
            for form in word.strip_prefix('~').map_or_else(|| vec![word.into()], forms) {
                words_of_cues.entry(word_hash(&form)).or_default().push((doubt, usage));
            }
        }
    }
    words_of_cues
});

/// Whether a word negates what follows it, whatever stands around it.
pub fn negates(token: Token) -> bool {
    let is_plain =
        |&(_, usage): &(Doubt, CueUse)| matches!(usage, CueUse::Negator | CueUse::Quantifier);
    token.is("without") || CUE_WORDS.get(&token.word).is_some_and(|uses| uses.iter().any(is_plain))
}

pub static CUE_FILTER: LazyLock<HashFilter> =
    LazyLock::new(|| HashFilter::of(CUE_WORDS.keys().copied()));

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

/// After "not", these pass the negation on to their clause: "is not true that".
pub const BRIDGES: &[&str] = &[
    "true",
    "case",
    "evidence",
    "proof",
    "record",
    "sign",
    "think",
    "thinks",
    "believe",
    "believes",
    "confirm",
    "confirmed",
    "known",
    "clear",
    "certain",
    "proven",
    "proved",
    "say",
    "said",
    "mean",
    "suggest",
    "suggests",
];
/// Views that their holder has all the same: "would recommend", "do not think", "can see".
pub const STANCES: &[&str] = &[
    "think",
    "believe",
    "know",
    "want",
    "expect",
    "seem",
    "recommend",
    "appreciate",
    "say",
    "see",
    "understand",
    "care",
    "mind",
    "imagine",
    "wait",
    "suggest",
    "feel",
    "love",
    "remember",
    "like",
    "mean",
    "thank",
    "help",
    "afford",
];
