//! Tells what a file holds from its first bytes.

use std::io::Read;

use memchr::memmem;
use oxigraph::io::{JsonLdProfileSet, RdfFormat};

use super::named_format::NamedFormat;
use super::pubtator::Entry;
use super::stream::{open, text_of};
use super::text_layout::TextLayout;
use super::{Block, InputError, InputFile};
use crate::util::Silent;

const HEAD_BYTES: u64 = 1 << 16;
/// The lines at the top of a file that vote on its format.
const LINES_TO_SNIFF: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Rows with separators: a KB's table, or pair TSV.
    Table,
    TextTable(TextLayout),
    PubTator,
    Tacred,
    Prose,
    WikiExtractor,
    /// JSON Lines. `unlinked` means that some of the first documents come without mentions.
    Documents {
        unlinked: bool,
    },
    OpenNre,
    Html,
    Warc,
    Tar,
    MediaWiki,
    Wikilinks,
    /// N-Triples or N-Quads, whose lines stand alone.
    RdfLines,
    Rdf(RdfFormat),
    WikidataJson,
}

impl Format {
    pub fn of_file(file: &InputFile) -> Result<Self, InputError> {
        let mut head = Vec::new();
        // A file that is cut short tells of that when it is read.
        let _ = open(file, &Silent)?.take(HEAD_BYTES).read_to_end(&mut head);
        let sniffed = Self::of(&head, &file.name);
        match file.format {
            Some(named) => Ok(Self::named(named, sniffed.ok())),
            None => sniffed.map_err(|cause| InputError::Layout {
                path: file.path.clone(),
                cause: cause.into(),
            }),
        }
    }

    fn named(named: NamedFormat, sniffed: Option<Self>) -> Self {
        match named {
            NamedFormat::Table => {
                sniffed.filter(|format| matches!(format, Self::TextTable(_))).unwrap_or(Self::Table)
            }
            NamedFormat::PubTator => Self::PubTator,
            NamedFormat::Tacred => Self::Tacred,
            NamedFormat::Text => Self::Prose,
            NamedFormat::WikiExtractor => Self::WikiExtractor,
            NamedFormat::Jsonl => {
                Self::Documents { unlinked: sniffed != Some(Self::Documents { unlinked: false }) }
            }
            NamedFormat::MixedJsonl => Self::Documents { unlinked: true },
            NamedFormat::OpenNre => Self::OpenNre,
            NamedFormat::Html => Self::Html,
            NamedFormat::Warc => Self::Warc,
            NamedFormat::Tar => Self::Tar,
            NamedFormat::MediaWiki => Self::MediaWiki,
            NamedFormat::Wikilinks => Self::Wikilinks,
            NamedFormat::NTriples => Self::RdfLines,
            NamedFormat::Turtle => Self::Rdf(RdfFormat::TriG),
            NamedFormat::RdfXml => Self::Rdf(RdfFormat::RdfXml),
            NamedFormat::JsonLd => {
                Self::Rdf(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() })
            }
            NamedFormat::Wikidata => Self::WikidataJson,
        }
    }

    pub fn of(head: &[u8], name: &str) -> Result<Self, &'static str> {
        match head {
            [8, 0, 1, _, _, _, _, 11, 0, 2, ..] => return Ok(Self::Wikilinks),
            [b'P', b'K', 3, 4, ..] => {
                return Err(
                    "it is a ZIP archive, or an office file other than .xlsx; unpack it, or save it as CSV or text",
                );
            }
            _ if head.starts_with(b"%PDF") => return Err("it is a PDF; save its text first"),
            _ if head.starts_with(b"WARC/") => return Ok(Self::Warc),
            _ if head.get(257..262) == Some(b"ustar") => return Ok(Self::Tar),
            _ => {}
        }
        let mut text = Vec::new();
        let _ = text_of(head).take(HEAD_BYTES).read_to_end(&mut text);
        if text.iter().filter(|&&byte| byte == 0).count() * 100 > text.len() {
            return Err("it is not text, or is UTF-16 without a byte order mark; save it as UTF-8");
        }
        let head = Block::new(1, text);
        let lines: Vec<&[u8]> = head
            .lines()
            .map(|line| line.bytes)
            .filter(|bytes| !bytes.starts_with(b"#"))
            .take(LINES_TO_SNIFF)
            .collect();
        let sniffer = Sniffer { head: head.bytes().trim_ascii_start(), lines, name };
        if sniffer.most(|line| {
            [&b"URL\t"[..], b"MENTION\t", b"TOKEN\t"].iter().any(|start| line.starts_with(start))
        }) {
            return Err(
                "it is Google's original Wikilinks index, which has links and byte offsets but no sentences. Use the expanded Wikilinks release (Thrift files with contexts), or the pages themselves as HTML or WARC",
            );
        }
        sniffer
            .json()
            .or_else(|| sniffer.rdf().map(Ok))
            .or_else(|| sniffer.markup())
            .or_else(|| sniffer.is_pubtator().then_some(Ok(Self::PubTator)))
            .unwrap_or_else(|| {
                Ok(TextLayout::of(&head, name).map_or_else(|| sniffer.text(), Self::TextTable))
            })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "a table",
            Self::TextTable(_) => "a table with a column of text",
            Self::PubTator => "PubTator's abstracts",
            Self::Tacred => "TACRED's examples",
            Self::Prose | Self::WikiExtractor => "plain text",
            Self::Documents { .. } => "JSON Lines of documents",
            Self::OpenNre => "OpenNRE's JSON Lines",
            Self::Html => "an HTML page",
            Self::Warc => "a WARC file",
            Self::Tar => "a tar archive",
            Self::MediaWiki => "a MediaWiki dump",
            Self::Wikilinks => "expanded Wikilinks",
            Self::RdfLines | Self::Rdf(_) => "RDF",
            Self::WikidataJson => "Wikidata's JSON dump",
        }
    }
}

struct Sniffer<'a> {
    head: &'a [u8],
    /// The first that are no comments.
    lines: Vec<&'a [u8]>,
    name: &'a str,
}

fn has(text: &[u8], part: &str) -> bool {
    memmem::find(text, part.as_bytes()).is_some()
}

impl Sniffer<'_> {
    fn most(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        self.lines.iter().filter(|line| test(line)).count() * 2 > self.lines.len()
    }

    fn json(&self) -> Option<Result<Format, &'static str>> {
        let is_object = |line: &[u8]| {
            matches!(
                line.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start),
                Some([] | [b'"' | b'}' | b'\'', ..])
            )
        };
        let is_list = self.head.strip_prefix(b"[").is_some_and(is_object);
        let is_lines = self.lines.iter().filter(|line| is_object(line)).count()
            > self.lines.iter().filter(|line| line.contains(&b'\t')).count()
            && (is_object(self.head) || self.most(is_object));
        let head_has = |part| has(self.head, part);
        let is_unlinked = |line: &[u8]| {
            !has(line, "\"mentions\"") && line.ends_with(b"}") && has(line, "\"text\"")
        };
        (is_list || is_lines).then(|| match () {
            () if head_has("\"labels\"")
                && ["\"item\"", "\"property\"", "\"claims\"", "\"sitelinks\""]
                    .into_iter()
                    .any(head_has)
                && !head_has("\"mentions\"") =>
            {
                let is_entity = |line: &&[u8]| line.starts_with(b"{\"") && !line.starts_with(b"{\"entities\"");
                self.lines.iter().any(is_entity).then_some(Format::WikidataJson).ok_or(
                    "it is Wikidata's JSON, but not with one entity a line as in the dump; `jq -c '.entities[]'` or `jq -c '.[]'` gives that",
                )
            }
            () if (head_has("\"@context\"") || head_has("\"@id\""))
                && !head_has("\"mentions\"") =>
            {
                Ok(Format::Rdf(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }))
            }
            () if head_has("\"subj_start\"") && head_has("\"obj_end\"") => Ok(Format::Tacred),
() if is_list => {
                Err("it is one JSON list; give one object a line, as `jq -c '.[]'` does")
            }
            () if self
                .most(|line| ["\"h\"", "\"t\"", "\"pos\""].iter().all(|key| has(line, key))) =>
            {
                Ok(Format::OpenNre)
            }
            () => Ok(Format::Documents {
                unlinked: self.lines.iter().any(|line| is_unlinked(line)) || !head_has("\"entity\""),
            }),
        })
    }

    fn rdf(&self) -> Option<Format> {
        let starts = |line: &[u8], start: &str| {
            line.get(..start.len())
                .is_some_and(|prefix| prefix.eq_ignore_ascii_case(start.as_bytes()))
        };
        let declares = |line: &[u8]| {
            ["@prefix", "@base", "prefix ", "base "].iter().any(|keyword| starts(line, keyword))
                && line.contains(&b'<')
        };
        let has_iri = |line: &[u8]| {
            line.starts_with(b"_:")
                || line.starts_with(b"<")
                    && line
                        .split(|&byte| byte == b'>' || byte == b' ')
                        .next()
                        .is_some_and(|name| name.contains(&b':') && !has(name, "rdf:RDF"))
        };
        let is_statement = |line: &[u8]| {
            has_iri(line)
                && line.iter().filter(|&&byte| byte == b'<').count() + usize::from(line[0] == b'_')
                    >= 2
        };
        let is_abridged = self.head.split(|&byte| byte == b'\n').any(|line| {
            declares(line)
                || matches!(line.trim_ascii_end(), [.., b';' | b',' | b'{']) && has_iri(line)
                || has(line, "> a <")
        });
        let first = self.lines.first()?.trim_ascii_start();
        let turtle = if self.name.split('.').any(|extension| extension == "n3") {
            RdfFormat::N3
        } else {
            RdfFormat::TriG
        };
        if !is_abridged && self.most(|line| is_statement(line) && !line.ends_with(b">")) {
            Some(Format::RdfLines)
        } else {
            (declares(first)
                || has_iri(first) && (is_abridged || self.most(|line| !line.contains(&b'\t'))))
            .then_some(Format::Rdf(turtle))
        }
    }

    fn markup(&self) -> Option<Result<Format, &'static str>> {
        let top = self.head[..self.head.len().min(4096)].to_ascii_lowercase();
        let is_html = ["<html", "<!doctype html", "<body", "<head", "<p>", "<div", "<a href"]
            .iter()
            .any(|tag| has(&top, tag));
        match () {
            () if !top.starts_with(b"<") => None,
            () if top.starts_with(b"<doc ") => Some(Ok(Format::WikiExtractor)),
            () if has(&top, "<mediawiki") => Some(Ok(Format::MediaWiki)),
            () if has(&top, "22-rdf-syntax-ns#") && !is_html => {
                Some(Ok(Format::Rdf(RdfFormat::RdfXml)))
            }
            () if is_html => Some(Ok(Format::Html)),
            () => top
                .starts_with(b"<?xml")
                .then_some(Err("it is XML, but neither a MediaWiki dump nor RDF/XML")),
        }
    }

    fn is_pubtator(&self) -> bool {
        let first = self.lines.first().and_then(|line| str::from_utf8(line).ok());
        first.is_some_and(|line| matches!(Entry::of(line), Ok(Entry::Title { .. })))
            && self
                .lines
                .iter()
                .skip(1)
                .take(1)
                .all(|line| has(line, "|a|") || has(line, "|t|") || has(line, "\t"))
    }

    /// Prose has a space after its commas.
    fn text(&self) -> Format {
        let cuts = |line: &[u8]| {
            line.windows(2).filter(|two| b",;|".contains(&two[0]) && two[1] != b' ').count()
        };
        let is_row = |line: &[u8]| {
            line.trim_ascii_start().contains(&b'\t')
                || cuts(line) >= 2 && cuts(line) * 8 > line.split(|&byte| byte == b' ').count()
        };
        if self.most(is_row) || self.lines.is_empty() { Format::Table } else { Format::Prose }
    }
}
