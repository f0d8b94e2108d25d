//! What a reader sees of a template.

use parse_wiki_text_2::{Node, Parameter};

use crate::text::english::phrases::MONTHS;

/// These show their first argument.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "nowrap", "nobr", "no wrap", "sic", "abbr", "tooltip", "val", "marriage", "married", "awrap",
    "nihongo", "big", "larger", "smaller", "sc", "smallcaps", "small caps", "em", "strong", "bold",
    "italic", "i", "b", "u", "var", "mvar", "math", "code", "kbd", "samp", "noitalic", "nobold",
    "longitem", "based on", "wrap", "avoid wrap", "linktext", "not a typo", "typo", "proper name",
    "as written", "nts", "ntsh", "visible anchor", "vanchor", "center", "unicode", "script", "angbr",
    "gloss", "citation needed span", "cn span", "w", "keypress",
];

/// These show a footnote, a sound, a picture or nothing, by the start of their name.
#[rustfmt::skip]
const WORDLESS: &[&str] = &[
    "cite", "citation", "sfn", "efn", "harvnb", "refn", "ref", "note", "#tag:ref", "clarif", "verif",
    "failed verification", "better source", "dead link", "dubious", "update", "ipa", "respell", "pron",
    "audio", "listen", "coord", "anchor", "flagicon", "flagdeco", "flag icon", "clear", "link note",
    "subscription", "registration", "unreliable", "original research", "disambiguation needed",
    "according to", "self published", "third party", "primary source", "weasel", "peacock", "pov",
    "full citation", "request quot", "contradict", "elucidate", "relevan", "attribution",
    "not in citation", "defaultsort", "use ", "increase", "decrease", "steady",
];

/// The same, by their whole name.
#[rustfmt::skip]
const MARKS: &[&str] = &[
    "r", "rp", "cn", "fact", "when", "who", "whom", "by whom", "which", "where", "what", "why", "how",
    "vague", "specify", "or", "sic", "dn", "shy", "zwsp", "zwj", "wbr", "cbignore", "quantify", "sup",
    "kia", "0", "-", "huh", "year needed",
];

/// By the start of their name.
#[rustfmt::skip]
const DATES: &[&str] = &[
    "birth date", "death date", "start date", "end date", "film date", "release date", "birth year",
    "death year", "date of birth", "date of death", "dob", "bda", "dda", "dts", "bya",
];

const SHIPS: [&str; 9] = ["hms", "uss", "hmas", "hmcs", "sms", "ss", "rms", "mv", "usns"];

pub enum Shown<'a> {
    Nothing,
    /// Words that cannot be told.
    Unknown,
    Text(String),
    Nodes(&'a [Node<'a>]),
    Items(Vec<&'a [Node<'a>]>),
    Link {
        title: String,
        anchor: String,
    },
}

/// The text of some nodes, without any markup.
pub fn plain(nodes: &[Node]) -> String {
    let mut text = String::new();
    for node in nodes {
        match node {
            Node::Text { value, .. } => text += value,
            Node::CharacterEntity { character, .. } => text.push(*character),
            _ => {}
        }
    }
    text.trim().into()
}

/// A template's name in one spelling.
pub fn simple(name: &[Node]) -> String {
    let name = plain(name).to_lowercase().replace('_', " ");
    let name = name.strip_prefix("template:").unwrap_or(&name);
    if name.len() > 1 { name.replace('-', " ") } else { name.into() }
}

struct Arguments<'a> {
    /// With those that are named by their number, as in `1=`.
    in_order: Vec<&'a [Node<'a>]>,
    all: &'a [Parameter<'a>],
}

impl Arguments<'_> {
    fn word(&self, place: usize) -> String {
        self.in_order.get(place).map(|nodes| plain(nodes)).unwrap_or_default()
    }

    fn named(&self, name: &str) -> Option<String> {
        let is_it = |parameter: &&Parameter| {
            parameter.name.as_ref().is_some_and(|given| plain(given) == name)
        };
        self.all
            .iter()
            .find(is_it)
            .map(|parameter| plain(&parameter.value))
            .filter(|value| !value.is_empty())
    }

    /// From the year, the month and the day that start at this place, or are named.
    fn date(&self, first: usize, parts: usize) -> String {
        let part = |place: usize, name: &str| {
            self.named(name).unwrap_or_else(|| {
                if place < parts { self.word(first + place) } else { String::new() }
            })
        };
        let [year, month, day] = [part(0, "year"), part(1, "month"), part(2, "day")];
        let month = match month.parse::<usize>() {
            Ok(number) => MONTHS.get(number.wrapping_sub(1)),
            Err(_) => MONTHS.iter().find(|name| {
                month.len() >= 3 && name.to_lowercase().starts_with(&month.to_lowercase())
            }),
        };
        match month {
            // A year that is no number is the whole date in words.
            Some(month) if year.parse::<u32>().is_ok() => {
                format!("{} {month} {year}", day.trim_start_matches('0')).trim().into()
            }
            _ => year,
        }
    }
}

pub fn shown<'a>(name: &[Node], parameters: &'a [Parameter<'a>]) -> Shown<'a> {
    let is_in_order = |parameter: &&Parameter| {
        parameter.name.as_ref().is_none_or(|name| plain(name).parse::<usize>().is_ok())
    };
    let in_order =
        parameters.iter().filter(is_in_order).map(|parameter| &parameter.value[..]).collect();
    let arguments = Arguments { in_order, all: parameters };
    let (name, word) = (simple(name), |place| arguments.word(place));
    let text = |text: &str| Shown::Text(text.into());
    let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match (name.as_str(), &arguments.in_order[..]) {
        ("'s" | "'" | "=", _) => text(&name),
        ("' \"" | "\" '" | "\"'" | "'\"", _) => text("\""),
        ("ndash" | "endash" | "en dash" | "  ", _) => text("–"),
        ("snd" | "snds" | "sndash" | "spaced ndash" | "spaced en dash" | "spnd" | "dash", _) => {
            text(" – ")
        }
        ("mdash" | "emdash" | "em dash" | "mdashb", _) => text("—"),
        ("nbsp" | "spaces" | "space" | "thinsp" | "br" | "break", _) => text(" "),
        ("·" | "dot" | "•" | "bull" | "middot", _) => text(" · "),
        ("nbhyph", _) => text("-"),
        ("convert" | "cvt", [_, _, ..]) => {
            let is_range = ["to", "-", "–", "and", "by", "or", "x"].contains(&word(1).as_str());
            let is_compound =
                word(2).parse::<f64>().is_ok() && ["in", "oz", "lb"].contains(&word(3).as_str());
            Shown::Text(
                Vec::from_iter((0..if is_range || is_compound { 4 } else { 2 }).map(word))
                    .join(" "),
            )
        }
        ("as of" | "asof", [_, ..]) => {
            let start = if arguments.named("lc").is_some() { "as of" } else { "As of" };
            Shown::Text(
                arguments.named("alt").unwrap_or(format!("{start} {}", arguments.date(0, 3))),
            )
        }
        ("circa" | "c." | "ca" | "c", _) => Shown::Text(format!("c. {}", word(0))),
        ("frac" | "sfrac" | "fraction", [_, _, _]) => {
            Shown::Text(format!("{}+{}/{}", word(0), word(1), word(2)))
        }
        ("frac" | "sfrac" | "fraction", [_, _]) => Shown::Text(format!("{}/{}", word(0), word(1))),
        ("frac" | "sfrac" | "fraction", [_]) => Shown::Text(format!("1/{}", word(0))),
        ("us$" | "usd" | "us dollar", [_, ..]) => Shown::Text(format!("US${}", word(0))),
        ("gbp" | "£", [_, ..]) => Shown::Text(format!("£{}", word(0))),
        ("eur" | "€" | "euro", [_, ..]) => Shown::Text(format!("€{}", word(0))),
        ("chem" | "chem2", all) => Shown::Text((0..all.len()).map(word).collect()),
        ("lang" | "transl" | "transliteration" | "script" | "color" | "resize", [_, .., last]) => {
            Shown::Nodes(last)
        }
        ("langx", [_, second, ..]) => Shown::Nodes(second),
        ("oldstyledate", [_, _, ..]) => Shown::Text(format!("{} {}", word(0), word(1))),
        ("birth date and age2", _) => Shown::Text(arguments.date(3, 3)),
        ("death year and age", _) => Shown::Text(word(0)),
        ("birth year and age" | "bya", _) => Shown::Text(arguments.date(0, 2)),
        (
            "flag"
            | "flagcountry"
            | "flag country"
            | "flagu"
            | "ill"
            | "illm"
            | "interlanguage link"
            | "interlanguage link multi",
            [_, ..],
        ) => {
            // An older form has the language first.
            let is_code =
                word(0).len() <= 3 && word(0).bytes().all(|byte| byte.is_ascii_lowercase());
            let title = word(usize::from(is_code));
            let anchor = arguments.named("lt").or(arguments.named("name")).unwrap_or(title.clone());
            if title.contains(char::is_lowercase) {
                Shown::Link { title, anchor }
            } else {
                Shown::Unknown
            }
        }
        (ship, [_, ..]) if SHIPS.contains(&ship) => {
            let anchor = format!("{} {}", ship.to_uppercase(), word(0));
            let title =
                if word(1).is_empty() { anchor.clone() } else { format!("{anchor} ({})", word(1)) };
            Shown::Link { title, anchor }
        }
        (name, [first, ..])
            if WRAPPERS.contains(&name) || name == "small" || name.starts_with("lang ") =>
        {
            Shown::Nodes(first)
        }
        (name, items)
            if name.ends_with("list") && !name.contains("ref") && !name.contains("note")
                || ["ubl", "ubil", "ubli", "ublist"].contains(&name) =>
        {
            Shown::Items(items.into())
        }
        (name, _) if name.starts_with("formatnum:") => text(name["formatnum:".len()..].trim()),
        _ if starts_with(DATES) => {
            Shown::Text(arguments.date(0, if name.contains("year") { 1 } else { 3 }))
        }
        (name, _)
            if starts_with(WORDLESS)
                || MARKS.contains(&name)
                || name.ends_with(" needed")
                || name.ends_with(" inline") =>
        {
            Shown::Nothing
        }
        _ => Shown::Unknown,
    }
}
