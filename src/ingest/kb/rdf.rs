//! Reads RDF in any syntax.

use std::io::{ErrorKind, Read};

use oxigraph::io::{RdfFormat, RdfParseError, RdfParser, RdfSyntaxError};
use oxigraph::model::Quad;
use rustc_hash::FxHashMap;

use super::vocabularies::Meaning;
use super::{KbSettings, Statements};
use crate::ingest::input::{Block, Cutter, Halt, Limited, MAX_RECORD_BYTES, Rows};

/// What IRIs that are relative to their file count from.
const BASE: &str = "https://factmill.example/entity/";

/// A bad line costs only itself. One whose predicate is not wanted is not even parsed.
pub(super) fn parse_lines(
    block: &Block,
    settings: &KbSettings,
    found: &mut Statements,
    rows: &mut Rows,
) {
    let mut meanings: FxHashMap<&[u8], Meaning> = FxHashMap::default();
    for line in block.lines().filter(|line| !line.bytes.trim_ascii_start().starts_with(b"#")) {
        let bytes = line.bytes.trim_ascii();
        let predicate = predicate_of(bytes).filter(|predicate| !predicate.contains(&b'\\'));
        let meaning = predicate.map(|predicate| {
            &*meanings
                .entry(predicate)
                .or_insert_with(|| Meaning::of(&String::from_utf8_lossy(predicate), settings))
        });
        if matches!(meaning, Some(Meaning::Nothing)) && bytes.ends_with(b".") {
            rows.record(line, Ok(()));
            continue;
        }
        let add = |quad: Result<Quad, RdfSyntaxError>| {
            let quad = quad.map_err(|error| without_place(&error.to_string()))?;
            match meaning {
                Some(meaning) => meaning.add(&quad, &settings.language, found),
                None => Meaning::of(quad.predicate.as_str(), settings).add(
                    &quad,
                    &settings.language,
                    found,
                ),
            }
        };
        let is_whole = if bytes.ends_with(b".") || bytes.contains(&b'#') {
            Ok(())
        } else {
            Err("the statement does not end in a full stop; is the file cut short?".into())
        };
        rows.record(
            line,
            is_whole.and_then(|()| {
                RdfParser::from_format(RdfFormat::NQuads).for_slice(bytes).try_for_each(add)
            }),
        );
    }
}

fn predicate_of(line: &[u8]) -> Option<&[u8]> {
    let rest = line[memchr::memchr2(b' ', b'\t', line)?..].trim_ascii_start().strip_prefix(b"<")?;
    Some(&rest[..memchr::memchr(b'>', rest)?])
}

fn without_place(message: &str) -> String {
    if message.contains("LoadDocumentCallback") {
        return "its @context is a URL, and factmill fetches nothing; put the context into the file".into();
    }
    message
        .split_once(": ")
        .filter(|&(prefix, _)| prefix.starts_with("Parser error"))
        .map_or(message, |(_, cause)| cause)
        .into()
}

/// Turtle's parser goes on after an error, and the others cannot.
pub(super) fn cut(
    text: impl Read,
    format: RdfFormat,
    quads: &mut Cutter<Result<Quad, Halt>>,
) -> Result<(), Halt> {
    // JSON-LD's parser holds a whole top-level object until its end.
    const MAX_JSON_LD_BYTES: usize = 256 << 20;
    let limit = if matches!(format, RdfFormat::JsonLd { .. }) {
        MAX_JSON_LD_BYTES
    } else {
        MAX_RECORD_BYTES
    };
    let text = Limited::new(text, limit);
    let record_ended = text.on_record_end();
    let mut last_error = None;
    for quad in
        RdfParser::from_format(format).with_base_iri(BASE).expect("it is an IRI").for_reader(text)
    {
        record_ended();
        match quad {
            Ok(quad) => quads.emit(Ok(quad), 150)?,
            Err(RdfParseError::Io(error)) if error.kind() == ErrorKind::FileTooLarge => {
                return Err(Halt::at(last_error.unwrap_or(1))(error));
            }
            Err(RdfParseError::Io(error)) if error.kind() == ErrorKind::OutOfMemory => {
                return Err(Halt::at(last_error.unwrap_or(1))(
                    "one value is larger than the limit of 16 MiB",
                ));
            }
            Err(RdfParseError::Io(error)) => {
                return Err(Halt::at(last_error.unwrap_or(1))(format!(
                    "the file is cut short or damaged ({error})"
                )));
            }
            Err(RdfParseError::Syntax(error)) => {
                let halt = Halt::at(error.location().map_or(1, |location| location.start.line + 1))(
                    without_place(&error.to_string()),
                );
                if !matches!(format, RdfFormat::TriG | RdfFormat::N3) {
                    return Err(halt);
                } else if last_error.replace(halt.line) != Some(halt.line) {
                    quads.emit(Err(halt), 150)?;
                }
            }
        }
    }
    Ok(())
}

pub(super) fn add(
    quad: Result<Quad, Halt>,
    settings: &KbSettings,
    found: &mut Statements,
    rows: &mut Rows,
) {
    match quad {
        Ok(quad) => {
            let added = Meaning::of(quad.predicate.as_str(), settings).add(
                &quad,
                &settings.language,
                found,
            );
            rows.record_at(0, quad.predicate.as_str(), added);
        }
        Err(Halt { line, cause }) => rows.record_at(line, "", Err(cause)),
    }
}
