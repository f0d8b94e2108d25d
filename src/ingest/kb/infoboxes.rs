//! The facts in a wiki page's infoboxes.

use super::infobox_values::objects;
use super::statements::{REDIRECT, TYPE};
use super::{KbSettings, Statements};
use crate::ingest::input::checked_id;
use crate::ingest::markup::{WikiPage, Wikitext, infoboxes};
use crate::text::DecimalMark;

/// A field with one of these words in its name lays out the box, and tells nothing of its subject.
#[rustfmt::skip]
const LAYOUT: &[&str] = &[
    "image", "img", "caption", "alt", "size", "width", "imagesize", "upright", "map", "pushpin", "logo",
    "signature", "footnote", "footnotes", "note", "notes", "ref", "label", "title", "name", "module",
    "website", "url", "link",
];

pub(super) fn add(
    page: &WikiPage,
    settings: &KbSettings,
    found: &mut Statements,
) -> Result<(), String> {
    if let Some([from, to]) = page.redirect() {
        found.push([REDIRECT, &from, &to]);
    }
    let subject = match page.entity() {
        Some(subject) if page.text.contains("nfobox") => subject,
        _ => return Ok(()),
    };
    for infobox in infoboxes(&Wikitext::of(page)?)? {
        if let Ok(kind) = checked_id(&infobox.kind.replace(' ', "_"), "") {
            found.push([TYPE, &subject, kind]);
        }
        let relations: Vec<String> =
            infobox.fields.iter().map(|(field, _)| relation_of(field)).collect();
        for (relation, (_, value)) in relations.iter().zip(&infobox.fields) {
            let is_wanted = !settings.relations.is_all() || !is_layout(relation, &relations);
            if is_wanted && checked_id(relation, "").is_ok() && settings.relations.needs(relation) {
                for object in objects(relation, value, DecimalMark::of(&page.language)) {
                    if object != subject {
                        found.push([relation, &subject, &object]);
                    }
                }
            }
        }
    }
    Ok(())
}

/// `spouse2` is `spouse`, but the 2 of `area_km2` is part of its unit.
fn relation_of(field: &str) -> String {
    let field = field.to_lowercase().replace([' ', '-'], "_");
    if ["km2", "_m2", "_mi2"].iter().any(|unit| field.ends_with(unit)) {
        return field;
    }
    field.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').into()
}

/// A row can take two fields: `leader_title` or `subdivision_type` is its caption, and `leader_name` its value.
fn is_layout(relation: &str, all: &[String]) -> bool {
    let has = |stem: &str, end: &str| all.iter().any(|other| other.strip_prefix(stem) == Some(end));
    match relation.rsplit_once('_') {
        Some((stem, "name"))
            if has(stem, "_title")
                || has(stem, "_type")
                || ["leader", "subdivision"].contains(&stem) =>
        {
            false
        }
        Some((stem, "type"))
            if has(stem, "_name")
                || has(stem, "")
                || ["sovereignty", "subdivision"].contains(&stem) =>
        {
            true
        }
        // An album's label is a firm.
        _ => relation != "label" && relation.split('_').any(|word| LAYOUT.contains(&word)),
    }
}
