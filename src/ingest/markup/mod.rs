//! Turns HTML and wiki markup into prose with its links to Wikipedia.

mod dump;
mod html;
mod infobox;
mod prose;
mod wikitext;
mod writer;

use crate::util::Article;

pub use dump::{WikiPage, cut_pages};
pub use html::WebPage;
pub use infobox::infoboxes;
pub use prose::Prose;
pub use wikitext::Wikitext;
pub use writer::has_markup;

/// The sections of an article that hold lists of sources and links, and no prose.
const APPENDICES: [&str; 10] = [
    "references",
    "notes",
    "see also",
    "external links",
    "further reading",
    "bibliography",
    "sources",
    "footnotes",
    "citations",
    "notes and references",
];
/// What starts the title of a page that is no article, or of another wiki's.
const NAMESPACES: [&str; 30] = [
    "file",
    "image",
    "media",
    "category",
    "template",
    "help",
    "portal",
    "special",
    "talk",
    "user",
    "wikipedia",
    "wp",
    "project",
    "draft",
    "module",
    "book",
    "mediawiki",
    "wikt",
    "wiktionary",
    "s",
    "wikisource",
    "q",
    "wikiquote",
    "b",
    "wikibooks",
    "commons",
    "meta",
    "m",
    "species",
    "doi",
];

fn is_appendix(heading: &str) -> bool {
    APPENDICES.contains(&heading.trim().to_lowercase().as_str())
}

/// The id of an article, unless it is a page of another kind.
fn entity_of(article: Article) -> Option<String> {
    let prefix = article.title.split_once(':').map(|(prefix, _)| prefix.to_lowercase());
    let is_other = prefix.is_some_and(|prefix| {
        prefix.ends_with("_talk")
            || NAMESPACES.contains(&prefix.as_str()) && !article.title.contains(":_")
    });
    Some(article.id()).filter(|id| !is_other && crate::ingest::input::checked_id(id, "").is_ok())
}

/// The entity that a URL names, if it is a Wikipedia article's.
pub fn entity_at(url: &str) -> Option<String> {
    Article::at(url).and_then(entity_of)
}
