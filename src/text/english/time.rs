//! The words that tell when a relation began or ended.

/// With a date, these verbs give the start of what they state.
pub const BEGINNINGS: &[&str] = &[
    "married",
    "marrying",
    "remarried",
    "wed",
    "joined",
    "joining",
    "rejoined",
    "appointed",
    "elected",
    "named",
    "became",
    "hired",
    "acquired",
    "bought",
    "purchased",
];

/// These verbs end what they state.
pub const ENDINGS: &[&str] = &["divorced", "left", "quit", "resigned", "retired"];

/// A later clause with one of these ends a marriage.
pub const SEPARATIONS: &[&str] = &["divorced", "divorcing", "divorce", "annulled", "div"];

pub const MARRIAGE: &[&str] =
    &["married", "marriage", "remarried", "wed", "wife", "husband", "spouse", "m"];

/// After one of these, a divorce may be that of others.
pub const OTHER_COUPLE: &[&str] =
    &["married", "remarried", "wife", "husband", "who", "after", "following", "filed", "had"];

/// After "until", they show an end without a date.
pub const LAST_EVENTS: &[&str] = &["death", "died", "retirement", "resignation"];

pub const FORMER: &[&str] = &["former", "formerly", "ex", "erstwhile", "onetime"];

/// They join the two dates of a span.
pub const UNTIL: &[&str] = &["until", "till", "to", "through", "-", "–", "—"];

/// With one of these, an end may still lie ahead.
pub const NOT_PAST: &[&str] = &["is", "are", "has", "have", "will", "serves", "remains", "signed"];

/// "The former Lomia" is a place, and "the former Lomia midfielder" one who has left a team.
pub const ROLES: &[&str] = &[
    "chairman",
    "chairwoman",
    "chair",
    "chairperson",
    "president",
    "ceo",
    "chief",
    "executive",
    "director",
    "head",
    "boss",
    "leader",
    "manager",
    "coach",
    "captain",
    "player",
    "midfielder",
    "striker",
    "defender",
    "goalkeeper",
    "quarterback",
    "member",
    "employee",
    "editor",
    "mayor",
    "governor",
    "senator",
    "minister",
    "owner",
    "singer",
    "vocalist",
    "guitarist",
    "drummer",
    "bassist",
    "frontman",
    "officer",
    "spokesman",
    "spokeswoman",
    "wife",
    "husband",
    "spouse",
    "partner",
    "capital",
    "subsidiary",
    "professor",
    "secretary",
    "commander",
    "ambassador",
    "king",
    "queen",
    "engineer",
    "adviser",
];

/// Whether a relation's name speaks of something that does not end.
pub fn is_lasting(relation: &str) -> bool {
    const LASTING: &[&str] = &[
        "birth",
        "born",
        "death",
        "died",
        "nationality",
        "citizen",
        "country",
        "continent",
        "origin",
        "locat",
        "contain",
        "child",
        "father",
        "mother",
        "sibling",
        "author",
        "found",
        "creat",
        "genre",
        "language",
        "religion",
        "award",
    ];
    let name = relation.to_lowercase();
    LASTING.iter().any(|word| name.contains(word))
        || name.ends_with("parent")
        || name.ends_with("parents")
}
