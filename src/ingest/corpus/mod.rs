//! Reads text into documents, analyses each once, and pairs its mentions.

mod analysed;
mod batch;
mod document;
mod jsonl;
mod opennre;
mod pair_tsv;
mod pairing;
mod passage;
mod plain;
mod sentence;
mod stage;
mod web;
mod wikilinks;

use crate::ingest::input::{
    Block, FileSummary, Format, InputError, InputFile, Line, Rows, open, read_blocks, read_records,
    text_of,
};
use crate::ingest::markup::{WikiPage, Wikitext, cut_pages};
use crate::util::{Article, Progress};

pub use analysed::{AnalysedDocument, AnalysedSentence, LinkContext};
pub use batch::{Batch, LeftOut, SentenceKey, UnanalysedBatch};
pub use document::{Document, DocumentTokens, Linking, MarkedMention};
pub use passage::{OutlineItem, Passage};
pub use sentence::{Mention, PHRASE_KIND, PHRASE_PREFIX, Sentence, Source};
pub use stage::{Argument, DocumentStage, Excerpt, PhrasePair, StageOutput};

/// Completes what a file gives with what is known from elsewhere.
pub trait Annotator: Sync {
    /// The id that an entity goes by.
    fn resolve<'a>(&'a self, id: &'a str) -> &'a str;

    /// Splits the document, resolves its ids, and adds the mentions that can be found.
    /// Returns its tokens, if it has needed them.
    fn annotate(&self, document: &mut Document) -> Option<DocumentTokens>;
}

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
        return read_blocks(file, progress, parse, sink);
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
            let cause = format!(
                "it is {}, which has facts and no sentences; give it as --kb",
                format.name()
            );
            Err(InputError::Layout { path: file.path.clone(), cause })
        }
        format => Ok(format),
    }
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
            block
                .lines()
                .for_each(|line| rows.record(line, parse(line).map(|own| take(own, output))));
        };
        read_blocks(file, progress, each_line, &sink)
    };
    let take_any = |document: Option<Document>, output: &mut T| {
        document.into_iter().for_each(|own| take(own, output))
    };
    let format = format_of(file)?;
    match format {
        Format::Documents { unlinked } => return by_line(&|line| jsonl::parse(line, unlinked)),
        Format::OpenNre => return by_line(&opennre::parse),
        Format::Table => {
            let parse = |block: &Block, output: &mut T, rows: &mut Rows| {
                pair_tsv::each_row(block, rows, |row| take(row.into_document(), output))
            };
            return read_blocks(file, progress, parse, sink);
        }
        _ => {}
    }
    let stream = open(file, progress)?;
    match format {
        Format::MediaWiki => read_records(
            file,
            |pages| cut_pages(text_of(stream), pages),
            |page, output, rows| {
                rows.record_at(
                    page.line,
                    &page.title,
                    article(&page).map(|own| take_any(own, output)),
                )
            },
            sink,
        ),
        Format::Wikilinks => read_records(
            file,
            |items| wikilinks::cut(stream, items),
            |item, output, rows| {
                rows.record_at(
                    item.number,
                    &item.url,
                    item.to_document().map(|own| take(own, output)),
                )
            },
            sink,
        ),
        Format::Html | Format::Warc | Format::Tar => read_records(
            file,
            |pages| match format {
                Format::Warc => web::cut_warc(stream, pages),
                Format::Tar => web::cut_tar(stream, pages),
                _ => web::cut_page(stream, pages),
            },
            |page, output, rows| {
                rows.record_at(
                    page.number,
                    &page.name,
                    web::parse(&page).map(|own| take_any(own, output)),
                )
            },
            sink,
        ),
        _ => read_records(
            file,
            |parts| plain::cut(text_of(stream), format == Format::WikiExtractor, parts),
            |part, output, rows| take_any(plain::parse(part, rows), output),
            sink,
        ),
    }
}

fn article(page: &WikiPage) -> Result<Option<Document>, String> {
    let Some(subject) = page.entity().filter(|_| !page.is_redirect()) else { return Ok(None) };
    let address = |own: Article| {
        format!(
            "https://{}.wikipedia.org/wiki/{}",
            own.language,
            own.title.replace('%', "%25").replace('?', "%3F")
        )
    };
    let url =
        Article::titled(&page.language, &page.title).filter(|_| page.is_wikipedia).map(address);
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
    Ok(Some(Document::of_page(Wikitext::parse(page)?.prose(), Some(subject), source)))
}
