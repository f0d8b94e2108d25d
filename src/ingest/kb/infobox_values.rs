//! The entities, dates and numbers that a field of an infobox shows as its value.

use crate::ingest::markup::Prose;
use crate::text::english::names::is_title;
use crate::text::{
    DecimalMark, HOLE, Shape, Token, Value, WordClass, date_id, number_id, tokens_in, values,
};
use crate::util::literal_parts;

/// A field whose name ends in one of these may hold a date, a place, or both.
#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "born", "died", "birth", "death", "founded", "foundation", "established", "opened", "opening",
    "closed", "released", "release", "formed", "formation", "built", "completed", "start", "end",
    "since", "dissolved", "defunct", "published", "launched", "inception", "introduced", "discontinued",
    "aired", "premiere", "coronation", "created", "adopted", "recorded", "debut", "discovered",
    "incorporated", "retired", "turnedpro", "active",
];

/// After a school or a person, a link that starts like this is a degree or an honour.
#[rustfmt::skip]
const HONOURS: &[&str] = &[
    "Bachelor_", "Master_", "Doctor_", "Juris_", "PhD", "Ph.D", "B.A.", "M.A.", "BSc", "MSc",
    "Order_of_", "Fellow_of_",
];

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Dates,
    Event,
    Anything,
}

/// One piece of a value.
enum Part<'a> {
    Link { entity: &'a str, is_title: bool },
    Value(&'a Value),
    Word(Token),
}

pub fn objects(field: &str, value: &Prose, decimal_mark: DecimalMark) -> Vec<String> {
    let mut words = field.split('_');
    let holds = if words
        .clone()
        .any(|word| ["date", "dates", "year", "years", "datum", "jahr"].contains(&word))
        || field.ends_with("as_of")
    {
        Holds::Dates
    } else if words.next_back().is_some_and(|last| EVENTS.contains(&last)) {
        Holds::Event
    } else {
        Holds::Anything
    };
    let (mut objects, mut start) = (Vec::new(), 0);
    for item in value.text.split("\n\n") {
        let tokens: Vec<Token> = tokens_in(&value.text, start..start + item.len()).collect();
        let found = values(&tokens, &value.text, decimal_mark);
        let parts = parts_outside_brackets(value, &tokens, &found);
        let is_separator = |part: &Part| matches!(part, Part::Word(word) if word.is_any(&[",", ";", "/", "&", "and", "·", "•"]));
        for (place, entry) in parts.split(is_separator).enumerate() {
            match entry {
                [Part::Value(literal), rest @ ..] if rest.first().is_none_or(ends_value) => {
                    objects.extend(literal_for(holds, literal, parts.len() == 1, place == 0));
                }
                _ => {}
            }
            if holds != Holds::Dates {
                objects.extend(linked(entry, place > 0, &value.text));
            }
        }
        start += item.len() + 2;
    }
    objects
}

/// What stands in brackets is a remark.
fn parts_outside_brackets<'a>(
    value: &'a Prose,
    tokens: &[Token],
    found: &'a [Value],
) -> Vec<Part<'a>> {
    let (mut parts, mut depth, mut at) = (Vec::new(), 0usize, 0);
    while let Some(&token) = tokens.get(at) {
        let link = value
            .links
            .get(value.links.partition_point(|link| link.bytes.end <= token.start as usize));
        let link = link.filter(|link| link.bytes.start < token.end as usize);
        let literal = found
            .binary_search_by_key(&at, |literal| literal.tokens.start)
            .map(|place| &found[place]);
        let (part, length) = match (link, literal) {
            (Some(link), _) => {
                let anchor =
                    tokens[at..].iter().take_while(|token| (token.start as usize) < link.bytes.end);
                let is_title = anchor.clone().all(|&token| {
                    is_title(token) || token.is_any(&[".", "the", "right", "honourable", "saint"])
                });
                (Part::Link { entity: &link.entity, is_title }, anchor.count())
            }
            (None, Ok(literal)) => (Part::Value(literal), literal.tokens.len()),
            (None, Err(_)) => (Part::Word(token), 1),
        };
        match part {
            Part::Word(mark) if mark.is("(") => depth += 1,
            Part::Word(mark) if mark.is(")") => depth = depth.saturating_sub(1),
            _ if depth == 0 => parts.push(part),
            _ => {}
        }
        at += length;
    }
    parts
}

/// As in "11 March 1952 in Tarn", and not in "1490 or 1491".
fn ends_value(next: &Part) -> bool {
    match next {
        Part::Link { .. } => true,
        Part::Value(_) => false,
        Part::Word(word) => word.is_any(&["in", "at"]),
    }
}

/// Whether bare digits are a year or an amount depends on the field alone.
fn literal_for(holds: Holds, literal: &Value, is_alone: bool, is_first: bool) -> Option<String> {
    let (digits, datatype) = literal_parts(&literal.id)?;
    match (datatype, holds) {
        ("date" | "gYearMonth", _) => Some(literal.id.clone()),
        ("gYear" | "integer", Holds::Dates | Holds::Event) if is_first || datatype == "gYear" => {
            let year = digits.parse().ok().filter(|year| (100..=2200).contains(year));
            year.map_or((is_alone && holds == Holds::Event).then(|| literal.id.clone()), |year| {
                date_id(year, None, None)
            })
        }
        (_, Holds::Anything) if is_alone => number_id(digits, 0),
        _ => None,
    }
}

/// An entry's links, unless its words make the value something else, as "daughter of" and "near" do.
fn linked(entry: &[Part], follows_another: bool, text: &str) -> Vec<String> {
    let mut entities = Vec::new();
    for (place, part) in entry.iter().enumerate() {
        let next = entry.get(place + 1);
        match *part {
            Part::Link { entity, is_title } => {
                let describes_next = matches!(next, Some(Part::Word(word)) if word.is_any(&["'", "of"]))
                    || is_title && next.is_some_and(|next| !matches!(next, Part::Value(_)));
                let is_honour = (follows_another || place > 0)
                    && HONOURS.iter().any(|start| entity.starts_with(start));
                if !describes_next && !is_honour && !entity.starts_with("List_of_") {
                    entities.push(entity.into());
                }
            }
            Part::Word(word)
                if word.is_any(&["in", "at"]) && matches!(entry[..place], [Part::Value(_)]) => {}
            Part::Word(word) => {
                let is_label = word.shape == Shape::Capital
                    && word.class() == WordClass::Open
                    && !word.is_any(&["see", "formerly", "possibly", "probably", "not"]);
                let is_mark = word.shape == Shape::Mark
                    && !word.is("'")
                    && !word.text(text).starts_with(HOLE);
                // A flag that could not be read stands before many names.
                let is_flag = place == 0 && word.text(text).starts_with(HOLE);
                if !is_label
                    && !is_mark
                    && !is_flag
                    && !word.is("the")
                    && word.shape != Shape::Number
                {
                    break;
                }
            }
            Part::Value(_) => {}
        }
    }
    entities
}
