//! The few templates that stand for words of a sentence, and infoboxes. All others are dropped.

use parse_wiki_text_2::{Node, Parameter};

use super::wikitext::{Writer, plain};
use super::{Prose, Wikitext};
use crate::text::english::phrases::MONTHS;

const WRAPPERS: &[&str] = &[
    "nowrap",
    "nobr",
    "sic",
    "abbr",
    "val",
    "formatnum",
    "marriage",
    "awrap",
    "nihongo",
    "big",
    "sc",
    "smallcaps",
];
const LISTS: &[&str] = &[
    "plainlist",
    "plain list",
    "flatlist",
    "flat list",
    "hlist",
    "ubl",
    "unbulleted list",
    "bulleted list",
    "collapsible list",
];
const DATES: &[&str] = &[
    "birth date",
    "death date",
    "start date",
    "end date",
    "film date",
    "release date",
    "birth year",
    "death year",
    "dob",
    "bda",
    "dda",
];

pub struct Infobox {
    /// Such as `officeholder`.
    pub kind: String,
    pub fields: Vec<(String, Prose)>,
}

pub fn infoboxes(page: &Wikitext) -> Vec<Infobox> {
    let field = |parameter: &Parameter| {
        let mut writer = Writer::new(page.language);
        writer.is_in_infobox = true;
        writer.write(&parameter.value);
        Some((plain(parameter.name.as_ref()?), writer.finish()))
    };
    let infobox = |node: &Node| {
        let Node::Template { name, parameters, .. } = node else { return None };
        let kind = simple(&plain(name)).strip_prefix("infobox")?.trim().into();
        Some(Infobox { kind, fields: parameters.iter().filter_map(field).collect() })
    };
    page.nodes.iter().filter_map(infobox).collect()
}

fn simple(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], " ")
}

pub(super) fn write(name: &str, parameters: &[Parameter], writer: &mut Writer) {
    let name = simple(name);
    let given: Vec<&[Node]> = parameters
        .iter()
        .filter(|parameter| parameter.name.is_none())
        .map(|parameter| &parameter.value[..])
        .collect();
    let words =
        |count: usize| given.iter().take(count).map(|nodes| plain(nodes)).collect::<Vec<_>>();
    match (name.as_str(), &given[..]) {
        ("'s" | "'", _) => writer.prose.push(&name),
        ("ndash" | "snd" | "spaced ndash" | "spnd" | "mdash", _) => writer.prose.push(" – "),
        ("nbsp" | "spaces", _) => writer.prose.push(" "),
        ("convert" | "cvt", [_, second, ..]) => {
            let is_range = ["to", "-", "–", "and", "by", "or"].contains(&plain(second).as_str());
            writer.prose.push(&words(if is_range { 4 } else { 2 }).join(" "));
        }
        ("as of", [year, ..]) => writer.prose.push(&format!("As of {}", plain(year))),
        ("circa" | "c.", [year, ..]) => writer.prose.push(&format!("c. {}", plain(year))),
        ("lang" | "transl", [_, .., last]) => writer.write(last),
        ("small", [first, ..]) if !writer.is_in_infobox => writer.write(first),
        (name, [first, ..]) if WRAPPERS.contains(&name) => writer.write(first),
        (name, items) if LISTS.contains(&name) => {
            items.iter().for_each(|item| writer.write_apart(item))
        }
        (name, _) if DATES.iter().any(|prefix| name.starts_with(prefix)) => {
            let mut parts = words(if name.contains("year") { 1 } else { 3 });
            let month = parts.get(1).and_then(|number| {
                MONTHS.into_iter().nth(number.parse::<usize>().ok()?.checked_sub(1)?)
            });
            match month {
                Some(month) => parts[1] = month.into(),
                None => parts.truncate(1),
            }
            parts.reverse();
            writer.prose.push(&parts.join(" "));
        }
        _ => {}
    }
}
