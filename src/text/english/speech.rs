//! The verbs of saying and believing.

use crate::text::tokens::Token;

#[rustfmt::skip]
const SAYING: &[&str] = &[
    "said", "says", "say", "claimed", "claims", "claim", "denied", "denies", "alleged", "alleges",
    "insisted", "insists", "stated", "suggested", "suggests", "argued", "argues",
];
/// These bring in a view, but often stand in a plain statement of fact, as in "Ada wrote Tarn".
#[rustfmt::skip]
const VOICING: &[&str] = &[
    "told", "tells", "wrote", "writes", "tweeted", "added", "argue", "declared", "declares",
    "warned", "warns", "complained", "maintains", "maintained", "asserted", "contends", "concluded",
    "remarked", "saying",
];
/// These name a source, which need not hold the view.
#[rustfmt::skip]
const REPORTING: &[&str] = &[
    "deny", "reported", "reports", "states", "speculated", "speculates", "doubted", "disputed",
    "disputes", "announced", "announces", "asked", "asks", "wondered", "rumoured", "rumored",
];
const BELIEVING: &[&str] = &["believed", "believes", "doubts"];
/// Like [`VOICING`], these name no source of a rumour.
const THINKING: &[&str] = &["think", "thinks", "thought", "believe", "feel", "feels", "felt"];

/// Whether its subject puts a view into words.
pub fn is_saying(token: Token) -> bool {
    token.is_any(SAYING) || token.is_any(VOICING)
}

/// Whether its subject holds a view.
pub fn is_believing(token: Token) -> bool {
    token.is_any(BELIEVING) || token.is_any(THINKING)
}

/// Whether its subject is the source of what a sentence reports.
pub fn names_source(token: Token) -> bool {
    token.is_any(SAYING) || token.is_any(REPORTING) || token.is_any(BELIEVING)
}

/// These bring in a report, whoever makes it.
#[rustfmt::skip]
const REPORTS: &[&str] = &[
    "report", "story", "stories", "article", "statement", "statements", "account", "accounts", "belief", "idea",
    "notion", "impression", "assertion", "assumption", "announcement", "news", "suggestion", "allegation",
    "allegations", "information", "testimony", "printed", "published", "posted", "broadcast", "recorded", "noted",
    "assumed", "implied", "indicated", "testified", "swore", "confirmed", "revealed", "informed", "described",
    "listed", "identified", "credited", "reporting", "claiming", "stating", "writing", "written", "write", "state",
];

/// Whether the clause after it is what somebody says or thinks.
pub fn introduces_report(token: Token) -> bool {
    names_source(token) || is_saying(token) || is_believing(token) || token.is_any(REPORTS)
}
