//! A sample as a CSV sheet, and the filled sheet as a spreadsheet saves it.

use std::io::{self, Write};

use csv::{ByteRecord, ReaderBuilder, WriterBuilder};
use memchr::memmem;

use super::cell_edits::is_edited;
use super::item::{KEY_START, ReviewItem};
use super::verdict::{Answer, Flaw, Verdict};
use crate::ingest::input::{
    Block, InputError, InputFile, Reader, Rows, SEPARATORS, TopRow, find_header, parse_truth, peek,
    read_whole,
};
use crate::model::prediction::Evidence;
use crate::util::inert_cell;

const HEADER: [&str; 9] =
    ["verdict", "fact", "relation", "subject", "object", "sentence", "source", "note", "key"];
const FAULTS_LISTED: usize = 10;
/// A larger file is not looked at to see whether it is a sheet.
const MAX_SHEET_BYTES: u64 = 256 << 20;

#[derive(Default)]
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
    // Ids that are names need no second column.
    let has_names = items.iter().any(|item| item.names.is_some());
    let mut write = |cells: [&str; HEADER.len()]| {
        let shown = cells.into_iter().zip(HEADER).filter(|&(_, name)| has_names || name != "fact");
        sheet.write_record(shown.map(|(cell, _)| inert_cell(cell)))
    };
    write(HEADER)?;
    for item in items {
        let [relation, subject, object] = item.triple();
        let evidence = item.evidence.as_ref();
        let sentence = evidence.map(Evidence::bracketed).unwrap_or_default();
        let source = evidence
            .map(|evidence| format!("{}:{}", evidence.source.file, evidence.source.line))
            .unwrap_or_default();
        write([
            "",
            &item.in_words(),
            relation,
            subject,
            object,
            &sentence,
            &source,
            "",
            &item.key(),
        ])?;
    }
    out.write_all(&sheet.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Whether a file among the inputs is a sheet, whose rows are questions and no facts.
pub fn is_review_sheet(file: &InputFile) -> bool {
    struct Sniffer;
    impl Reader for Sniffer {
        type Layout = bool;
        type Output = ();

        fn layout(&self, head: &Block) -> Result<bool, String> {
            let is_header = |row: &TopRow| {
                row.column(&["verdict"])
                    .and(row.column(&["subject"]))
                    .and(row.column(&["key", "sentence"]))
            };
            // Every key goes on with zlib's header.
            let has_key = memmem::find(head.bytes(), format!("{KEY_START}eJ").as_bytes()).is_some();
            Ok(has_key || find_header(head, &SEPARATORS, is_header).is_some())
        }

        fn parse(&self, _: &bool, _: &Block, _: &mut Rows) {}
    }
    file.bytes <= MAX_SHEET_BYTES && matches!(peek(&Sniffer, file), Ok(Some(true)))
}

/// A spreadsheet may have saved the sentences in any encoding, so the cells stay bytes.
struct Row {
    line: usize,
    cells: ByteRecord,
}

impl Row {
    fn all(bytes: &[u8], separator: u8) -> Vec<Self> {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(bytes);
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let (mut rows, mut line, mut counted) = (Vec::new(), 1, 0);
        for cells in reader.into_byte_records().map_while(Result::ok) {
            // A record's position is at the line ends before it.
            let position = cells.position().map_or(0, |position| position.byte() as usize);
            let start = position
                + bytes[position..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            line += memchr::memchr_iter(line_end, &bytes[counted..start]).count();
            counted = start;
            rows.push(Self { line, cells });
        }
        rows
    }

    fn text(&self, column: Option<usize>) -> String {
        let bytes = column.and_then(|column| self.cells.get(column)).unwrap_or_default();
        String::from_utf8_lossy(bytes).trim().to_owned()
    }

    fn column(&self, name: &str) -> Option<usize> {
        (0..self.cells.len()).find(|&column| self.text(Some(column)).eq_ignore_ascii_case(name))
    }

    fn is_header(&self) -> bool {
        self.column("verdict").and(self.column("key")).is_some()
    }
}

/// The key gives the fact, so nothing that a spreadsheet does to the other cells matters. Any bad row is an
/// error. Sorting may have left the header anywhere.
pub fn read_sheet(file: &InputFile, reviewer: &str) -> Result<Filled, InputError> {
    let fault = |cause: String| InputError::Layout { path: file.path.clone(), cause };
    let bytes = read_whole(file)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(fault("this is a spreadsheet's own format; save it as CSV or .xlsx".into()));
    }
    let mut readings = SEPARATORS.into_iter().map(|separator| Row::all(&bytes, separator));
    let rows = readings.find(|rows| rows.iter().any(Row::is_header)).unwrap_or_default();
    let header = rows.iter().find(|row| row.is_header()).ok_or_else(|| {
        fault("no row names the columns verdict and key; is it a sheet from `factmill review export`?".into())
    })?;
    let [verdict, key, note] = ["verdict", "key", "note"].map(|name| header.column(name));
    let (mut filled, mut faults) = (Filled::default(), Vec::new());
    for row in rows.iter().filter(|row| !row.is_header()) {
        let (answer, item) = (row.text(verdict), ReviewItem::from_key(&row.text(key)));
        let parsed = parse_answer(&answer);
        let is_title = row.line < header.line && item.is_none() && parsed.is_err();
        if answer.is_empty() || is_title {
            filled.blank_rows += usize::from(item.is_some());
            continue;
        }
        match parsed.and_then(|answer| Ok((answer, unedited(item, row, header)?))) {
            Ok(((answer, reason), item)) => {
                let mut verdict = Verdict::now(item, answer, reviewer.into());
                (verdict.reason, verdict.note) = (reason, row.text(note));
                filled.verdicts.push(verdict);
            }
            Err(cause) => faults.push(format!("\n  {}:{}: {cause}", file.path.display(), row.line)),
        }
        filled.skipped_rows = filled.blank_rows;
    }
    if faults.is_empty() {
        return Ok(filled);
    }
    let listed = faults[..faults.len().min(FAULTS_LISTED)].concat();
    Err(fault(format!("nothing was imported, because of bad rows ({}):{listed}", faults.len())))
}

fn unedited(item: Option<ReviewItem>, row: &Row, header: &Row) -> Result<ReviewItem, String> {
    let item = item.ok_or("its key is missing or was changed")?;
    let [relation, subject, object] = item.triple();
    for (column, written) in [
        ("fact", &*item.in_words()),
        ("relation", relation),
        ("subject", subject),
        ("object", object),
    ] {
        let cell = header.column(column).and_then(|column| row.cells.get(column));
        if cell
            .is_some_and(|cell| is_edited(written, cell) && is_edited(&inert_cell(written), cell))
        {
            return Err(format!(
                "{written} was changed, and a verdict is on the fact as it was drawn; put it back, and correct it in the note"
            ));
        }
    }
    Ok(item)
}

fn parse_answer(cell: &str) -> Result<(Answer, Option<Flaw>), String> {
    match (cell.to_lowercase().as_str(), parse_truth(cell, "")) {
        ("r", _) | (_, Ok(true)) => Ok((Answer::Right, None)),
        ("w", _) | (_, Ok(false)) => Ok((Answer::Wrong, None)),
        ("l" | "link" | "wrong link" | "mislinked", _) => Ok((Answer::Wrong, Some(Flaw::Link))),
        ("u" | "unsure" | "?", _) => Ok((Answer::Unsure, None)),
        _ => Err(format!("the verdict must be right, wrong, link or unsure, not {cell:?}")),
    }
}
