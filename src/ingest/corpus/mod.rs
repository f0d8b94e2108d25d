//! Reads text into documents, analyses each once, and pairs its mentions.

mod abstracts;
mod analysed;
mod annotator;
mod batch;
mod document;
mod http;
mod jsonl;
mod opennre;
mod pair_tsv;
mod pairing;
mod passage;
mod plain;
mod section;
mod sentence;
mod span_faults;
mod stage;
mod text_table;
mod web;
mod wiki_extractor;
mod wikilinks;

use super::input::{Cutter, Halt, Stream};
use crate::ingest::input::opennre::Instance;
use crate::ingest::input::pubtator::{self, Abstract};
use crate::ingest::input::{
    Block, FileSummary, Format, InputError, InputFile, Line, Rows, open, read_blocks, read_records,
    tacred, text_of,
};
use crate::ingest::markup::{WikiPage, Wikitext, cut_pages};
use crate::util::{Article, Progress};
use span_faults::EndCounts;

pub use analysed::{AnalysedDocument, AnalysedSentence, LinkContext};
pub use annotator::Annotator;
pub use batch::{Batch, LeftOut, SentenceKey, UnanalysedBatch};
pub use document::{Document, DocumentTokens, Linking, MarkedMention};
pub use passage::{OutlineItem, Passage};
pub use section::{PackedSection, Section, Sectioning};
pub use sentence::{Mention, PHRASE_KIND, PHRASE_PREFIX, Sentence, Source};
pub use stage::{Argument, DocumentStage, Excerpt, PhrasePair, StageOutput};

/// Hands a file's sentences to `sink` a batch at a time, from several threads.
pub fn read(
    file: &InputFile,
    annotator: &dyn Annotator,
    stages: &[Box<dyn DocumentStage>],
    progress: &dyn Progress,
    sink: impl Fn(Batch) + Sync,
) -> Result<FileSummary, InputError> {
    let sink = |_, batch| sink(batch);
    if format_of(file)? == Format::Table {
        let parse = |block: &Block, batch: &mut Batch, rows: &mut Rows| {
            pair_tsv::each_row(block, rows, |row| row.add_to(batch, annotator, stages));
        };
        return read_blocks(file, progress, parse, sink)
            .map_err(|error| error.read_as("pair TSV", "--corpus-format"));
    }
    let add = |mut document: Document, batch: &mut Batch| {
        let tokens = annotator.annotate(&mut document);
        batch.add(&AnalysedDocument::of(&document, tokens), stages);
    };
    read_documents(file, progress, add, sink)
}

pub fn format_of(file: &InputFile) -> Result<Format, InputError> {
    match Format::of_file(file)? {
        format @ (Format::RdfLines | Format::Rdf(_) | Format::WikidataJson) => {
            Err(not_a_corpus(file, format))
        }
        format => Ok(format),
    }
}

fn not_a_corpus(file: &InputFile, format: Format) -> InputError {
    let cause =
        format!("it is {}, which has facts and no sentences; give it as --kb", format.name());
    InputError::Layout { path: file.path.clone(), cause }
}

/// Has `take` add each document, as its file gives it, to the output of its part of the file. `sink` gets
/// those outputs with their numbers, from several threads.
pub fn read_documents<T: Default>(
    file: &InputFile,
    progress: &dyn Progress,
    take: impl Fn(Document, &mut T) + Sync,
    sink: impl Fn(usize, T) + Sync,
) -> Result<FileSummary, InputError> {
    let by_line = |parse: &(dyn Fn(Line) -> Result<Document, String> + Sync)| {
        let each_line = |block: &Block, output: &mut T, rows: &mut Rows| {
            let mut ends = EndCounts::default();
            for line in block.lines() {
                let document = parse(line).inspect(|document| ends.add(document));
                rows.record(line, document.map(|document| take(document, output)));
            }
            if ends.are_inclusive()
                && let Some(first) = block.lines().next()
            {
                rows.fail(first, "from here on, most mentions stop one letter before a word's end; the offsets seem to be inclusive, and `end` must be one past the last letter");
            }
        };
        read_blocks(file, progress, each_line, &sink)
    };
    let take_any = |document: Option<Document>, output: &mut T| {
        document.into_iter().for_each(|document| take(document, output))
    };
    let by_page = |cut: fn(Stream, &mut Cutter<web::Fetched>) -> Result<(), Halt>| {
        let stream = open(file, progress)?;
        let parse = |page: web::Fetched, output: &mut T, rows: &mut Rows| {
            rows.record_at(
                page.number,
                &page.name,
                web::parse(&page).map(|document| take_any(document, output)),
            )
        };
        read_records(file, |pages| cut(stream, pages), parse, &sink)
    };
    let by_part = |has_doc_tags: bool| {
        let text = text_of(open(file, progress)?);
        let parse =
            |part, output: &mut T, rows: &mut Rows| take_any(plain::parse(part, rows), output);
        read_records(file, |parts| plain::cut(text, has_doc_tags, parts), parse, &sink)
    };
    let format = Format::of_file(file)?;
    let summary = match format {
        Format::Documents { unlinked } => by_line(&|line| jsonl::parse(line, unlinked)),
        Format::OpenNre => by_line(&opennre::parse),
        Format::Tacred => {
            let text = text_of(open(file, progress)?);
            let parse = |(number, instance): (u64, Instance), output: &mut T, rows: &mut Rows| {
                rows.record_at(
                    number,
                    "",
                    opennre::to_document(instance, number).map(|document| take(document, output)),
                )
            };
            read_records(file, |instances| tacred::cut(text, instances), parse, &sink)
        }
        Format::PubTator => {
            let text = text_of(open(file, progress)?);
            let parse = |lines: Abstract, output: &mut T, rows: &mut Rows| {
                take_any(abstracts::parse(&lines, rows), output)
            };
            read_records(file, |abstracts| pubtator::cut(text, abstracts), parse, &sink)
        }
        Format::TextTable(layout) => {
            let text = text_of(open(file, progress)?);
            let parse = |row: text_table::Row, output: &mut T, rows: &mut Rows| {
                take_any(row.into_document(layout, rows), output)
            };
            read_records(file, |table_rows| text_table::cut(text, layout, table_rows), parse, &sink)
        }
        Format::Prose => by_part(false),
        Format::WikiExtractor => by_part(true),
        Format::Html => by_page(|stream, pages| web::cut_page(stream, pages)),
        Format::Warc => by_page(|stream, pages| web::cut_warc(stream, pages)),
        Format::Tar => by_page(|stream, pages| web::cut_tar(stream, pages)),
        Format::Table => {
            let parse = |block: &Block, output: &mut T, rows: &mut Rows| {
                pair_tsv::each_row(block, rows, |row| take(row.into_document(), output))
            };
            read_blocks(file, progress, parse, &sink)
        }
        Format::MediaWiki => {
            let text = text_of(open(file, progress)?);
            let parse = |page: WikiPage, output: &mut T, rows: &mut Rows| {
                rows.record_at(
                    page.line,
                    &page.title,
                    article(&page).map(|document| take_any(document, output)),
                )
            };
            read_records(file, |pages| cut_pages(text, pages), parse, &sink)
        }
        Format::Wikilinks => {
            let stream = open(file, progress)?;
            let parse = |item: wikilinks::Item, output: &mut T, rows: &mut Rows| {
                rows.record_at(
                    item.number,
                    &item.url,
                    item.to_document().map(|document| take(document, output)),
                )
            };
            read_records(file, |items| wikilinks::cut(stream, items), parse, &sink)
        }
        format @ (Format::RdfLines | Format::Rdf(_) | Format::WikidataJson) => {
            Err(not_a_corpus(file, format))
        }
    };
    summary.map_err(|error| error.read_as(format.name(), "--corpus-format"))
}

fn article(page: &WikiPage) -> Result<Option<Document>, String> {
    let subject = match page.entity() {
        Some(subject) if !page.is_redirect() => subject,
        _ => return Ok(None),
    };
    let address = |article: Article| {
        format!(
            "https://{}.wikipedia.org/wiki/{}",
            article.language,
            article.title.replace('%', "%25").replace('?', "%3F")
        )
    };
    let url = if page.is_wikipedia {
        Article::titled(&page.language, &page.title).map(address)
    } else {
        None
    };
    let WikiPage { id: document, title, date, line, .. } = page;
    let [document, title, date] = [document, title, date].map(String::clone);
    let source = Source {
        line: *line,
        document,
        title,
        date,
        url: url.unwrap_or_default(),
        file: String::new(),
    };
    Ok(Some(Document::of_page(Wikitext::of(page)?.prose()?, Some(subject), source)))
}
