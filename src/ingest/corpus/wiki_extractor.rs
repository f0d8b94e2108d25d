//! What WikiExtractor leaves in its text: links, escapes, and scraps of markup.

use super::{Document, Linking, MarkedMention};
use crate::ingest::markup::{entity_at, has_markup, linked_entity};
use crate::util::Article;

/// WikiExtractor's URLs give a page's number, and not its title.
pub fn extracted_subject(url: &str, title: &str) -> Option<String> {
    let site = Article::at(&format!("{}/wiki/X", url.split_once("/wiki?curid=")?.0))?;
    Article::titled(&site.language, &unescaped(title)).map(Article::id)
}

/// The id, the URL and the title of a `<doc>` line. Quotes within the title are not escaped.
pub fn header_fields(tag: &str) -> [String; 3] {
    let after = |name: &str| tag.split_once(&format!(" {name}=\"")).map_or("", |(_, rest)| rest);
    let [id, url] = ["id", "url"].map(|name| after(name).split('"').next().unwrap_or_default());
    let title = after("title").rsplit_once('"').map_or("", |(title, _)| title);
    [id, url, title.split("\" url=\"").next().unwrap_or_default()].map(unescaped)
}

fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

pub fn clean(document: &mut Document) {
    document.source.title = unescaped(&document.source.title);
    if document.text.contains('&') {
        document.text = unescaped(&document.text);
    }
    take_links(document);
    blank_markup(document);
}

/// With `--links`, it leaves `<a href="Title">` in the text.
fn take_links(document: &mut Document) {
    if !document.text.contains("<a href=\"") {
        return;
    }
    let marked = std::mem::take(&mut document.text);
    let language = document
        .subject
        .as_deref()
        .and_then(Article::at)
        .map_or("en".into(), |article| article.language);
    let mut pieces = marked.split("<a href=\"");
    document.text += pieces.next().unwrap_or_default();
    for piece in pieces {
        let link = piece
            .split_once("\">")
            .and_then(|(target, rest)| Some((target, rest.split_once("</a>")?)));
        let Some((target, (anchor, rest))) = link else {
            document.text += piece;
            continue;
        };
        let start = document.text.len() + anchor.len() - anchor.trim_start().len();
        if let Some(target) = entity_at(&format!("//{language}.wikipedia.org/wiki/{target}"))
            && !anchor.trim().is_empty()
            && !target.starts_with("Http")
            && let Some(entity) = linked_entity(&unescaped(&target), anchor.trim())
        {
            document.mentions.push(MarkedMention::new(
                start..start + anchor.trim().len(),
                &entity,
                "",
            ));
        }
        document.text.extend([anchor, rest]);
    }
    document.linking = Linking::Hyperlinks;
}

/// WikiExtractor leaves scraps of tables and links. Their sentences become spaces, which keeps the offsets.
fn blank_markup(document: &mut Document) {
    document.split();
    let Document { text, sentences, mentions, .. } = document;
    let (mut clean, mut read) = (String::with_capacity(text.len()), 0);
    // A blank can be shorter in bytes than what it stands for, so later places move up.
    let mut cuts = Vec::new();
    sentences.retain_mut(|range| {
        clean += &text[read..range.start];
        let (sentence, start) = (&text[range.clone()], clean.len());
        let is_sound = !has_markup(sentence);
        if is_sound {
            clean += sentence;
        } else {
            clean.extend(sentence.chars().map(|c| if c == '\n' { c } else { ' ' }));
        }
        cuts.push((range.end, is_sound.then_some(range.start - start)));
        (read, *range) = (range.end, start..clean.len());
        is_sound
    });
    mentions.retain_mut(|MarkedMention { bytes, .. }| {
        let shift = cuts
            .get(cuts.partition_point(|&(cut_at, _)| cut_at <= bytes.start))
            .and_then(|&(_, shift)| shift);
        shift.inspect(|shift| *bytes = bytes.start - shift..bytes.end - shift).is_some()
    });
    *text = clean + &text[read..];
}
