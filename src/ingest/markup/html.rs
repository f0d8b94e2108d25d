//! The prose of a web page, without its navigation and scripts.
//!
//! It reads tokens and builds no tree, so nesting of any depth costs nothing.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::titles::is_appendix;
use super::{Prose, entity_at};
use crate::util::Article;

const SKIPPED: &[&str] = &[
    "script", "style", "noscript", "template", "svg", "math", "iframe", "object", "select",
    "textarea", "button", "del", "s", "strike", "nav", "header", "footer", "aside", "menu",
    "figure", "pre", "rt",
];
/// Of the skipped elements and classes, these can stand for words of a sentence.
const WORDED: &[&str] = &[
    "math",
    "svg",
    "object",
    "select",
    "button",
    "iframe",
    "mwe-math-element",
    "tex",
    "mwe-math-fallback-image-inline",
];
/// Roles, classes and ids, in general use or MediaWiki's own.
const SKIPPED_PARTS: &[&str] = &[
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
    "search",
    "note",
    "nav",
    "navbar",
    "menu",
    "sidebar",
    "footer",
    "breadcrumb",
    "breadcrumbs",
    "toc",
    "navbox",
    "infobox",
    "hatnote",
    "dablink",
    "thumb",
    "gallery",
    "reference",
    "references",
    "reflist",
    "refbegin",
    "noprint",
    "metadata",
    "catlinks",
    "printfooter",
    "mw-editsection",
    "mw-jump",
    "mw-jump-link",
    "mw-navigation",
    "mw-indicators",
    "mwe-math-element",
    "siteSub",
    "contentSub",
    "siteNotice",
    "coordinates",
    "IPA",
];
const BLOCKS: &[&str] = &[
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "dl",
    "dd",
    "dt",
    "table",
    "tr",
    "td",
    "th",
    "caption",
    "blockquote",
    "section",
    "article",
    "main",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "center",
    "address",
];
const VOID: &[&str] = &[
    "br", "hr", "img", "input", "meta", "link", "base", "area", "col", "embed", "source", "track",
    "wbr",
];
const END_IS_OPTIONAL: &[&str] = &["p", "li", "dd", "dt", "tr", "td", "th"];

#[derive(Default)]
pub struct WebPage {
    pub prose: Prose,
    pub title: String,
    pub url: String,
}

#[derive(Default)]
struct Reader {
    page: WebPage,
    /// The element that is being passed over, and how many of its name are open.
    skipped: Option<(String, usize)>,
    is_in_title: bool,
    is_in_appendix: bool,
}

impl WebPage {
    /// `url` is empty if it is not known. A page that `is_cut_short` ends in a hole.
    pub fn parse(html: &str, url: &str, is_cut_short: bool) -> Self {
        let mut reader =
            Reader { page: Self { url: url.into(), ..Self::default() }, ..Reader::default() };
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => reader.start(&tag),
                Token::EndTag(tag) => reader.end(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        let Self { mut prose, title, url } = reader.page;
        if is_cut_short {
            prose.push_hole();
        }
        Self {
            prose: prose.finish(),
            title: title.split_whitespace().collect::<Vec<_>>().join(" "),
            url,
        }
    }
}

/// A scrap of HTML without its tags, and with its entities resolved.
pub(super) fn text_of(html: &str) -> String {
    let texts = Tokenizer::new(html)
        .flatten()
        .filter_map(|token| if let Token::String(text) = token { Some(text) } else { None });
    texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

pub(super) fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Cow<'a, str> {
    tag.attributes
        .get(name.as_bytes())
        .map(|value| String::from_utf8_lossy(value))
        .unwrap_or_default()
}

impl Reader {
    fn start(&mut self, tag: &StartTag<()>) {
        let name = &*String::from_utf8_lossy(&tag.name);
        match &mut self.skipped {
            Some((skipped_name, _)) if skipped_name == name && END_IS_OPTIONAL.contains(&name) => {
                self.skipped = None
            }
            Some((skipped_name, open)) => {
                return *open += usize::from(skipped_name == name && !tag.self_closing);
            }
            None => {}
        }
        let prose = &mut self.page.prose;
        match name {
            "link"
                if attribute(tag, "rel") == "canonical"
                    && attribute(tag, "href").contains("//") =>
            {
                self.page.url = attribute(tag, "href").into();
            }
            "title" => self.is_in_title = self.page.title.is_empty(),
            "br" => prose.push(" "),
            "sup" | "sub" => prose.start_script(),
            "h2" => {
                prose.end_paragraph();
                self.is_in_appendix = false;
            }
            _ if BLOCKS.contains(&name) => prose.end_paragraph(),
            _ => {}
        }
        let is_worded = WORDED.contains(&name)
            || attribute(tag, "class").split_whitespace().any(|class| WORDED.contains(&class));
        if is_worded && !self.is_in_appendix && !prose.paragraph().is_empty() {
            prose.push_hole();
        }
        if !VOID.contains(&name) && !tag.self_closing && self.is_skipped(name, tag) {
            self.skipped = Some((name.into(), 1));
        } else if name == "a" {
            let entity = self.target(&attribute(tag, "href"));
            self.page.prose.end_link();
            self.page.prose.start_link(entity);
        }
    }

    /// Wikipedia's tables hold data. Elsewhere they may hold the whole page.
    fn is_skipped(&self, name: &str, tag: &StartTag<()>) -> bool {
        let is_named =
            |key| attribute(tag, key).split_whitespace().any(|word| SKIPPED_PARTS.contains(&word));
        let is_hidden = tag.attributes.contains_key(&b"hidden"[..])
            || attribute(tag, "style").replace(' ', "").contains("display:none");
        SKIPPED.contains(&name)
            || name == "table" && Article::at(&self.page.url).is_some()
            || !["html", "body", "main", "article"].contains(&name)
                && (is_hidden || ["role", "class", "id"].into_iter().any(is_named))
    }

    /// A page that does not say where it is from is taken for a saved article.
    fn target(&self, href: &str) -> Option<String> {
        let relative = if self.page.url.is_empty() { None } else { href.strip_prefix("./") };
        let local = href.strip_prefix("/wiki/").or(relative);
        let Some(title) = local else { return entity_at(href.trim()) };
        let language = if self.page.url.is_empty() {
            "en".into()
        } else {
            Article::at(&self.page.url)?.language
        };
        entity_at(&format!("//{language}.wikipedia.org/wiki/{title}"))
    }

    fn end(&mut self, name: &str) {
        if let Some((skipped_name, open)) = &mut self.skipped {
            *open -= usize::from(skipped_name == name);
            let is_left = END_IS_OPTIONAL.contains(&skipped_name.as_str())
                && ["ul", "ol", "dl", "table", "div", "body"].contains(&name);
            self.skipped.take_if(|(_, open)| *open == 0 || is_left);
            return;
        }
        let prose = &mut self.page.prose;
        match name {
            "a" => prose.end_link(),
            "sup" | "sub" => prose.end_script(name == "sup"),
            "title" => self.is_in_title = false,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if Article::at(&self.page.url).is_some() => {
                self.is_in_appendix |= name == "h2" && is_appendix(prose.paragraph());
                prose.drop_paragraph();
            }
            _ if BLOCKS.contains(&name) => prose.end_paragraph(),
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        if self.is_in_title {
            self.page.title += text;
        } else if self.skipped.is_none() && !self.is_in_appendix {
            self.page.prose.push(text);
        }
    }
}
