//! The fields of the infoboxes that are about a wiki page's subject.

use parse_wiki_text_2::{Node, Parameter};

use super::templates::{plain, simple};
use super::{Prose, Wikitext};

/// Boxes within boxes are read so deep.
const MAX_EMBEDDING: usize = 3;

pub struct Infobox {
    /// Such as `officeholder`.
    pub kind: String,
    pub fields: Vec<(String, Prose)>,
}

/// The first box above the first heading is about the subject. Another may be about a wife or a
/// soundtrack, and counts only if it has the page's name, or has none and stands in the lead.
pub fn infoboxes(text: &Wikitext) -> Result<Vec<Infobox>, String> {
    let title = text.page.title.split(" (").next().unwrap_or_default().to_lowercase();
    let (mut found, mut is_in_lead) = (Vec::new(), true);
    for node in &text.nodes()? {
        is_in_lead &= !matches!(node, Node::Heading { .. });
        let boxes = with_embedded(node, text, 0);
        let Some(outer) = boxes.first() else { continue };
        let name = outer
            .fields
            .iter()
            .find(|(field, value)| field.eq_ignore_ascii_case("name") && !value.text.is_empty());
        let is_subject = match name {
            _ if is_in_lead && found.is_empty() => true,
            // A film's soundtrack has the film's name.
            Some((_, name)) => {
                name.text.to_lowercase() == title && (found.is_empty() || is_in_lead)
            }
            None => is_in_lead,
        };
        if is_subject {
            found.extend(boxes);
        }
    }
    Ok(found)
}

fn with_embedded(node: &Node, text: &Wikitext, depth: usize) -> Vec<Infobox> {
    let Node::Template { name, parameters, .. } = node else { return Vec::new() };
    let Some(kind) = simple(name).strip_prefix("infobox").map(|kind| kind.trim().to_owned()) else {
        return Vec::new();
    };
    let field = |parameter: &Parameter| {
        let mut writer = text.writer();
        writer.is_in_infobox = true;
        writer.write(&parameter.value);
        Some((plain(parameter.name.as_ref()?), writer.finish()))
    };
    let mut boxes = vec![Infobox { kind, fields: parameters.iter().filter_map(field).collect() }];
    if depth < MAX_EMBEDDING {
        let inner = parameters.iter().flat_map(|parameter| &parameter.value);
        boxes.extend(inner.flat_map(|node| with_embedded(node, text, depth + 1)));
    }
    boxes
}
