//! A sample as a CSV sheet, and the filled sheet as a spreadsheet saves it.

use std::io::{self, Write};

use csv::{ReaderBuilder, WriterBuilder};

use super::{Answer, ReviewItem, Verdict};
use crate::ingest::input::{
    Block, InputError, InputFile, SEPARATORS, TopRow, find_header, parse_truth, read_whole,
};
use crate::model::prediction::Evidence;
use crate::util::inert_cell;

const HEADER: [&str; 8] =
    ["verdict", "relation", "subject", "object", "sentence", "source", "note", "key"];
const FAULTS_LISTED: usize = 10;

pub struct Filled {
    pub verdicts: Vec<Verdict>,
    pub blank_rows: usize,
    /// Blank rows above the last filled one.
    pub skipped_rows: usize,
}

/// It shows no probability, which would sway the reviewer. The byte order mark tells Excel that it is UTF-8.
pub fn write_sheet(items: &[ReviewItem], separator: u8, out: &mut dyn Write) -> io::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    sheet.write_record(HEADER)?;
    for item in items {
        let [relation, subject, object] = item.triple();
        let evidence = item.evidence.as_ref();
        let sentence = evidence.map(Evidence::bracketed).unwrap_or_default();
        let source = evidence
            .map(|evidence| format!("{}:{}", evidence.source.file, evidence.source.line))
            .unwrap_or_default();
        sheet.write_record(
            ["", relation, subject, object, &sentence, &source, "", &item.key()].map(inert_cell),
        )?;
    }
    out.write_all(&sheet.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// The key gives the fact, so nothing that a spreadsheet does to the other cells matters. Any bad row is an error.
pub fn read_sheet(file: &InputFile) -> Result<Filled, InputError> {
    let fault = |cause: String| InputError::Layout { path: file.path.clone(), cause };
    let bytes = read_whole(file)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(fault("this is a spreadsheet's own format; save it as CSV".into()));
    }
    let block = Block::new(1, bytes);
    let needed = |row: &TopRow| Some([row.column(&["verdict"])?, row.column(&["key"])?]);
    let (header, [verdict, key]) = find_header(&block, &SEPARATORS, needed).ok_or_else(|| {
        fault("no row names the columns verdict and key; is it a sheet from `factmill review export`?".into())
    })?;
    let [note, relation, subject, object] =
        ["note", "relation", "subject", "object"].map(|name| header.column(&[name]));
    // A spreadsheet may have saved the sentences in any encoding, so the rows are read as bytes.
    let below_header = block
        .bytes()
        .splitn(header.line.number as usize + 1, |&byte| byte == b'\n')
        .nth(header.line.number as usize);
    let reader = ReaderBuilder::new()
        .delimiter(header.separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(below_header.unwrap_or_default());
    let rows = reader.into_byte_records().map_while(Result::ok);
    let (mut filled, mut faults) =
        (Filled { verdicts: Vec::new(), blank_rows: 0, skipped_rows: 0 }, Vec::new());
    for row in rows {
        let cell = |place: usize| {
            String::from_utf8_lossy(row.get(place).unwrap_or_default()).trim().to_owned()
        };
        let (answer, key) = (cell(verdict), cell(key));
        if answer.is_empty() || answer.eq_ignore_ascii_case(HEADER[0]) {
            filled.blank_rows += usize::from(ReviewItem::from_key(&key).is_some());
            continue;
        }
        let item = ReviewItem::from_key(&key).ok_or("its key is missing or was changed".to_owned()).and_then(|item| {
            let shown = [relation, subject, object].map(|place| place.map(cell));
            let edited = item.triple().into_iter().zip(shown).find(|(id, cell)| cell.as_ref().is_some_and(|cell| is_edited(id, cell))).map(|(id, _)| id.to_owned());
            match edited {
                Some(id) => Err(format!("{id} was changed, and a verdict is on the fact as it was drawn; put it back, and correct it in the note")),
                None => Ok(item),
            }
        });
        match parse_answer(&answer).and_then(|answer| Ok((item?, answer))) {
            Ok((item, answer)) => {
                filled.verdicts.push(Verdict::now(item, answer, note.map(cell).unwrap_or_default()))
            }
            Err(cause) => {
                let line = header.line.number + row.position().map_or(0, csv::Position::line);
                faults.push(format!("\n  {}:{line}: {cause}", file.path.display()));
            }
        }
        filled.skipped_rows = filled.blank_rows;
    }
    if faults.is_empty() {
        return Ok(filled);
    }
    let listed = faults[..faults.len().min(FAULTS_LISTED)].concat();
    Err(fault(format!("nothing was imported, because of bad rows ({}):{listed}", faults.len())))
}

/// A spreadsheet may rewrite accents, digits, marks and case, but no plain letters.
fn is_edited(id: &str, cell: &str) -> bool {
    let letters = |text: &str| {
        text.bytes()
            .filter(u8::is_ascii_alphabetic)
            .map(|byte| byte.to_ascii_lowercase())
            .collect::<Vec<_>>()
    };
    id.is_ascii()
        && !id.contains(|c: char| c.is_ascii_digit())
        && parse_truth(id, "").is_err()
        && letters(id) != letters(cell)
}

fn parse_answer(cell: &str) -> Result<Answer, String> {
    match (cell.to_lowercase().as_str(), parse_truth(cell, "")) {
        ("r", _) | (_, Ok(true)) => Ok(Answer::Right),
        ("w", _) | (_, Ok(false)) => Ok(Answer::Wrong),
        ("u" | "unsure" | "?", _) => Ok(Answer::Unsure),
        _ => Err(format!("the verdict must be right, wrong or unsure, not {cell:?}")),
    }
}
