//! Turns HTML and wiki markup into prose with its links to Wikipedia.

mod charset;
mod dump;
mod escaping;
mod html;
mod infobox;
mod prose;
mod templates;
mod titles;
mod wikitext;
mod writer;

pub use charset::decode_page;
pub use dump::{WikiPage, cut_pages};
pub use html::WebPage;
pub use infobox::infoboxes;
pub use prose::Prose;
pub use titles::{entity_at, linked_entity, subject_at};
pub use wikitext::Wikitext;
pub use writer::has_markup;
