//! Reads any KB that is not a table. None of these needs the corpus to be understood.

use super::settings::KbSettings;
use super::{Statements, infoboxes, rdf, wikidata};
use crate::ingest::input::opennre::Instance;
use crate::ingest::input::pubtator::Entry;
use crate::ingest::input::{
    Block, FileSummary, Format, InputError, InputFile, Rows, checked_id, open, read_blocks,
    read_records, tacred, text_of, with_deep_stack,
};
use crate::ingest::markup::cut_pages;
use crate::util::Progress;

/// Whether a file of this format is read as a table, which also says what is wrong with prose.
pub fn is_table(format: Format) -> bool {
    matches!(format, Format::Table | Format::TextTable(_) | Format::Prose)
}

pub fn read_dump(
    file: &InputFile,
    format: Format,
    settings: &KbSettings,
    progress: &dyn Progress,
    sink: impl Fn(Statements) + Sync,
) -> Result<FileSummary, InputError> {
    let sink = |_, statements| sink(statements);
    let by_block = |parse: fn(&Block, &KbSettings, &mut Statements, &mut Rows)| {
        read_blocks(file, progress, |block, found, rows| parse(block, settings, found, rows), sink)
    };
    let summary = match format {
        Format::RdfLines => by_block(rdf::parse_lines),
        Format::WikidataJson => by_block(wikidata::parse),
        Format::OpenNre => by_block(parse_instances),
        Format::Rdf(syntax) => {
            let text = text_of(open(file, progress)?);
            read_records(
                file,
                |quads| with_deep_stack(|| rdf::cut(text, syntax, quads)),
                |quad, found, rows| rdf::add(quad, settings, found, rows),
                sink,
            )
        }
        Format::MediaWiki => {
            let text = text_of(open(file, progress)?);
            read_records(
                file,
                |pages| cut_pages(text, pages),
                |page, found, rows| {
                    rows.record_at(page.line, &page.title, infoboxes::add(&page, settings, found))
                },
                sink,
            )
        }
        Format::Tacred => {
            let text = text_of(open(file, progress)?);
            let add =
                |(number, instance): (u64, Instance), found: &mut Statements, rows: &mut Rows| {
                    rows.record_at(number, "", add_instance(instance, found))
                };
            read_records(file, |instances| tacred::cut(text, instances), add, sink)
        }
        Format::PubTator => by_block(parse_relations),
        Format::Table | Format::TextTable(_) | Format::Prose => {
            unreachable!("a table is read once the corpus is known")
        }
        Format::WikiExtractor
        | Format::Documents { .. }
        | Format::Html
        | Format::Warc
        | Format::Tar
        | Format::Wikilinks => {
            let cause =
                format!("it is {}, which has no facts to read; give it as --corpus", format.name());
            Err(InputError::Layout { path: file.path.clone(), cause })
        }
    };
    summary.map_err(|error| error.read_as(format.name(), "--kb-format"))
}

fn parse_instances(block: &Block, _: &KbSettings, found: &mut Statements, rows: &mut Rows) {
    for line in block.lines() {
        rows.record(line, Instance::parse(line).and_then(|instance| add_instance(instance, found)));
    }
}

fn add_instance(instance: Instance, found: &mut Statements) -> Result<(), String> {
    if let Some(relation) = instance.relation() {
        found.push([checked_id(relation, "relation")?, instance.h.entity()?, instance.t.entity()?]);
    }
    Ok(())
}

fn parse_relations(block: &Block, _: &KbSettings, found: &mut Statements, rows: &mut Rows) {
    for line in block.lines() {
        let add = |entry: Entry| {
            if let Entry::Relation([relation, subject, object]) = entry {
                found.push([
                    checked_id(relation, "relation")?,
                    checked_id(subject, "subject")?,
                    checked_id(object, "object")?,
                ]);
            }
            Ok(())
        };
        rows.record(line, line.text().and_then(Entry::of).and_then(add));
    }
}
