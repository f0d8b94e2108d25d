//! The facts in a wiki page's infoboxes.

use super::statements::{REDIRECT, TYPE};
use super::{KbSettings, Statements};
use crate::ingest::input::checked_id;
use crate::ingest::markup::{Prose, WikiPage, Wikitext, infoboxes};
use crate::text::whole_value;

/// A field with one of these words in its name lays out the box, and tells nothing of its subject.
const LAYOUT: [&str; 22] = [
    "image",
    "img",
    "caption",
    "alt",
    "size",
    "width",
    "imagesize",
    "map",
    "logo",
    "signature",
    "footnote",
    "footnotes",
    "note",
    "notes",
    "ref",
    "label",
    "title",
    "name",
    "module",
    "website",
    "url",
    "link",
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
    for infobox in infoboxes(&Wikitext::parse(page)?) {
        checked_id(&infobox.kind.replace(' ', "_"), "")
            .into_iter()
            .for_each(|kind| found.push([TYPE, &subject, kind]));
        for (field, value) in &infobox.fields {
            let field = field.to_lowercase().replace([' ', '-'], "_");
            let relation = field.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
            let is_wanted = !relation.split('_').any(|word| LAYOUT.contains(&word))
                || !settings.relations.is_all();
            if is_wanted && checked_id(relation, "").is_ok() && settings.relations.needs(relation) {
                objects(value)
                    .iter()
                    .filter(|object| **object != subject)
                    .for_each(|object| found.push([relation, &subject, object]));
            }
        }
    }
    Ok(())
}

/// Each item's links, or the item if it is a date or a number. What stands in brackets is a remark.
fn objects(value: &Prose) -> Vec<String> {
    let (mut objects, mut start, mut links) = (Vec::new(), 0, value.links.iter().peekable());
    for item in value.text.split("\n\n") {
        let (mut depth, mut read) = (0, start);
        let whole = whole_value(item.split(" (").next().unwrap_or(item));
        while let Some(link) = links.next_if(|link| link.bytes.start < start + item.len()) {
            let between = value.text.get(read..link.bytes.start).unwrap_or_default();
            depth += between.matches('(').count() as i64 - between.matches(')').count() as i64;
            read = link.bytes.end;
            objects.extend((depth <= 0 && whole.is_none()).then(|| link.entity.clone()));
        }
        objects.extend(whole);
        start += item.len() + 2;
    }
    objects
}
