//! The function words and light verbs that opinions are read by.

pub const QUOTES: &[&str] = &["\"", "“", "”", "'", "‘", "`"];

/// The prepositions that lead from a word of opinion to its target.
pub const LINKS: &[&str] = &["for", "of", "on", "against", "to", "at", "towards", "toward"];

#[rustfmt::skip]
pub const COPULAS: &[&str] = &[
    "is", "are", "was", "were", "be", "been", "seems", "seemed", "looks", "looked", "remains",
    "remained", "became", "becomes", "become", "proved", "sounds",
];

#[rustfmt::skip]
pub const NAMING: &[&str] = &[
    "call", "calls", "called", "calling", "describe", "describes", "described", "describing",
    "labelled", "labeled", "branded", "dubbed", "considers", "considered", "consider", "regards",
    "regarded", "views", "viewed", "sees", "finds", "found", "deemed", "portrayed",
];

/// Before an attitude, these make it the subject's own.
#[rustfmt::skip]
pub const OWNING: &[&str] = &[
    "his", "her", "its", "their", "my", "our", "has", "have", "had", "expressed", "expresses",
    "expressing", "voiced", "voices", "offered", "offers", "announced", "pledged", "declared",
    "gave", "gives", "lent", "filed", "launched", "issued", "reiterated", "reaffirmed", "signalled",
    "signaled", "heaped", "levelled", "leveled", "took", "paid", "feels", "felt", "withdrew",
];

#[rustfmt::skip]
pub const PASSIVE_HELPERS: &[&str] = &[
    "is", "are", "was", "were", "be", "been", "being", "got", "gets",
];

/// After these, an attitude is someone else's: "faced criticism".
#[rustfmt::skip]
pub const RECEIVING: &[&str] = &[
    "faced", "faces", "facing", "drew", "drawn", "draws", "received", "receives", "won", "earned",
    "under", "amid", "despite", "after", "from", "with", "sought", "seeking", "needs", "lost",
    "enjoys", "enjoyed", "incurred", "gained",
];

/// To condemn one of these is not to condemn the one who suffers it.
#[rustfmt::skip]
pub const HARMS: &[&str] = &[
    "murder", "killing", "assassination", "death", "attack", "attacks", "arrest", "detention",
    "ouster", "removal", "resignation", "defeat", "invasion", "criticism", "claims", "allegations",
    "charges", "accusations", "sanctions", "violence", "threats", "treatment", "criticising",
    "criticizing",
];

pub const FOES: &[&str] =
    &["opponent", "opponents", "critic", "critics", "rival", "rivals", "enemies"];

pub const SPEAKERS: &[&str] = &["i", "we"];
