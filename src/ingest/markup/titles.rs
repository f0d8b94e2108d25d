//! What a title on Wikipedia stands for: an article, a page of another kind, or a closing section.

use crate::ingest::input::checked_id;
use crate::text::english::phrases::MONTHS;
use crate::util::{Article, readable};

/// The sections of an article that hold lists of sources and links, and no prose.
#[rustfmt::skip]
const APPENDICES: &[&str] = &[
    "references", "notes", "see also", "external links", "further reading", "bibliography", "sources",
    "footnotes", "citations", "notes and references", "literatur", "weblinks", "einzelnachweise",
    "anmerkungen", "siehe auch", "notes et références", "références", "voir aussi", "liens externes",
    "bibliographie", "referencias", "enlaces externos", "véase también", "bibliografía", "note",
    "bibliografia", "voci correlate", "collegamenti esterni",
];

/// What starts the title of a page that is no article, or of another wiki's.
#[rustfmt::skip]
const NAMESPACES: &[&str] = &[
    "file", "image", "media", "category", "template", "help", "portal", "special", "talk", "user",
    "wikipedia", "wp", "project", "draft", "module", "book", "mediawiki", "mos", "wt", "cat",
    "timedtext", "wikt", "wiktionary", "s", "wikisource", "q", "wikiquote", "b", "wikibooks", "c",
    "commons", "m", "meta", "d", "wikidata", "n", "wikinews", "v", "wikiversity", "voy", "wikivoyage",
    "species", "wikispecies", "mw", "wmf", "foundation", "phab", "doi", "hdl", "iarchive", "arxiv",
    "issn", "oclc", "simple", "nost",
];

pub fn is_appendix(heading: &str) -> bool {
    APPENDICES.contains(&heading.trim().to_lowercase().as_str())
}

/// The id of an article, unless it is a page of another kind.
pub fn entity_of(article: Article) -> Option<String> {
    let prefix = article.title.split_once(':').map(|(prefix, _)| prefix.to_lowercase());
    let is_other = prefix.is_some_and(|prefix| {
        prefix.ends_with("_talk")
            || NAMESPACES.contains(&prefix.as_str()) && !article.title.contains(":_")
    });
    Some(article.id()).filter(|id| !is_other && checked_id(id, "").is_ok())
}

/// The entity that a URL names, if it is a Wikipedia article's.
pub fn entity_at(url: &str) -> Option<String> {
    Article::at(url).and_then(entity_of)
}

/// The entity that the page at a URL is about, whichever section the URL points to.
pub fn subject_at(url: &str) -> Option<String> {
    Article::at(url).map(Article::whole).and_then(entity_of)
}

/// The entity that a link's words stand for. A link to a section means its article only if it has the
/// article's name, and a link to the page of a day or a year is part of a date.
pub fn linked_entity(target: &str, anchor: &str) -> Option<String> {
    let page = target.split('#').next()?.trim_end_matches('_');
    let title = readable(page);
    if page.len() < target.len() {
        let name = title.split(" (").next()?;
        return (name.to_lowercase() == anchor.to_lowercase()).then(|| page.into());
    }
    let is_date = |text: &str| {
        let is_number =
            |word: &str| word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
        text.split(' ').any(is_number)
            && text.split(' ').all(|word| is_number(word) || MONTHS.contains(&word))
    };
    let is_part_of_date = is_date(title.split(" in ").next()?) && is_date(anchor);
    (!is_part_of_date).then(|| target.into())
}
