//! Cuts the articles out of a MediaWiki XML dump.

use std::io::BufRead;
use std::sync::Arc;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::titles::entity_of;
use crate::ingest::input::{Cutter, Halt, MAX_RECORD_BYTES};
use crate::util::Article;

const MAX_NAMESPACES: usize = 500;

/// In its last revision.
#[derive(Clone, Default)]
pub struct WikiPage {
    pub line: u64,
    pub id: String,
    pub title: String,
    pub date: String,
    pub text: String,
    /// That of the Wikipedia that it is from. Any other wiki counts as the English one.
    pub language: String,
    pub is_wikipedia: bool,
    /// The names that this wiki has for pages that are no articles, each with its number.
    pub(super) namespaces: Arc<Vec<(String, String)>>,
    redirect: String,
    namespace: String,
}

/// A redirect with one of these templates leads from one thing to the article on another.
#[rustfmt::skip]
const REDIRECTS_TO_OTHERS: &[&str] = &[
    "r from spouse", "r from relative", "r from child", "r from parent", "r from person", "r from member", "r from song",
    "r from album", "r from work", "r from character", "r from fictional", "r from subtopic", "r from subsidiary",
    "r from product", "r to section", "r to anchor", "r to list", "r to related", "r to joint", "r with possibilities",
];

impl WikiPage {
    pub fn entity(&self) -> Option<String> {
        entity_of(Article::titled(&self.language, &self.title)?)
    }

    pub fn is_redirect(&self) -> bool {
        !self.redirect.is_empty()
            || self
                .text
                .trim_start()
                .get(..9)
                .is_some_and(|start| start.eq_ignore_ascii_case("#redirect"))
    }

    /// Its own id and that of its target, if both are the same entity.
    pub fn redirect(&self) -> Option<[String; 2]> {
        if !self.is_redirect() {
            return None;
        }
        // Only the text tells of a section.
        let text = self.text.to_lowercase().replace('_', " ");
        let has_section = text
            .split_once("[[")
            .and_then(|(_, link)| link.split_once("]]"))
            .is_some_and(|(target, _)| target.contains('#'));
        if has_section || REDIRECTS_TO_OTHERS.iter().any(|template| text.contains(template)) {
            return None;
        }
        let target = if self.redirect.is_empty() {
            let (_, link) = self.text.split_once("[[")?;
            link.split([']', '|']).next()?
        } else {
            &self.redirect
        };
        Some([self.entity()?, entity_of(Article::titled(&self.language, target)?)?])
    }

    fn take(&mut self, element: &str, text: String) {
        match element {
            "title" => self.title = text,
            "ns" => self.namespace = text,
            "id" if self.id.is_empty() => self.id = text,
            "timestamp" => self.date = text,
            "text" => self.text = text,
            _ => {}
        }
    }
}

pub fn cut_pages(xml: impl BufRead, pages: &mut Cutter<WikiPage>) -> Result<(), Halt> {
    let (mut reader, mut buffer, mut text) =
        (Reader::from_reader(xml.take(0)), Vec::new(), String::new());
    let mut blank = WikiPage { language: "en".into(), is_wikipedia: true, ..WikiPage::default() };
    let (mut page, mut line, mut depth) = (blank.clone(), 1, 0usize);
    let mut namespace_key = String::new();
    loop {
        if text.is_empty() {
            reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
        }
        buffer.clear();
        let damaged = |cause: &dyn std::fmt::Display| {
            Halt::at(line)(format!("the dump is cut short or damaged: {cause}"))
        };
        match reader.read_event_into(&mut buffer).map_err(|error| damaged(&error))? {
            Event::Start(_) if depth == 100 => return Err(damaged(&"it nests too deep")),
            Event::Start(element) => {
                if element.local_name().as_ref() == "page" {
                    page = WikiPage { line, ..blank.clone() };
                }
                if element.local_name().as_ref() == "namespace" {
                    let key = element.try_get_attribute("key").map_err(|error| damaged(&error))?;
                    namespace_key = key.map(|key| key.value.to_string()).unwrap_or_default();
                }
                depth += 1;
                text.clear();
            }
            Event::Empty(element) if element.local_name().as_ref() == "redirect" => {
                let title = element.try_get_attribute("title").map_err(|error| damaged(&error))?;
                let title = title
                    .map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0))
                    .transpose();
                page.redirect = title.map_err(|error| damaged(&error))?.unwrap_or_default().into();
            }
            Event::Text(piece) => text += &piece.xml10_content(),
            Event::CData(data) => text += &data.xml10_content(),
            Event::GeneralRef(reference) => {
                match reference.resolve_char_ref().map_err(|error| damaged(&error))? {
                    Some(c) => text.push(c),
                    None => text += resolve_predefined_entity(&reference).unwrap_or_default(),
                }
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                match (element.local_name().as_ref(), std::mem::take(&mut text)) {
                    ("namespace", name) if blank.namespaces.len() < MAX_NAMESPACES => {
                        Arc::make_mut(&mut blank.namespaces)
                            .push((name.to_lowercase(), namespace_key.clone()))
                    }
                    ("base", url) => {
                        let site = Article::at(url.trim());
                        blank.is_wikipedia = site.is_some();
                        blank.language = site.map_or(blank.language, |article| article.language);
                    }
                    ("page", _) if ["", "0"].contains(&page.namespace.trim()) => {
                        let bytes = page.text.len();
                        pages.emit(std::mem::take(&mut page), bytes)?;
                    }
                    (element, text) => page.take(element, text),
                }
            }
            Event::Eof if reader.get_ref().limit() == 0 => {
                return Err(Halt::at(line)(format!(
                    "an element is larger than the limit of {} MiB",
                    MAX_RECORD_BYTES >> 20
                )));
            }
            Event::Eof if depth > 0 => {
                return Err(damaged(&"it ends before its last element does"));
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
        line += memchr::memchr_iter(b'\n', &buffer).count() as u64;
    }
}
