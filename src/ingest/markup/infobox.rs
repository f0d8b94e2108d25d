//! The fields of a wiki page's infoboxes.

use parse_wiki_text_2::{Node, Parameter};

use super::writer::{Writer, plain, simple};
use super::{Prose, Wikitext};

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
