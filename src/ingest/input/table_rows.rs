//! Splits a block of a table into rows and cells.

use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position, Reader, ReaderBuilder, Terminator};

use super::{Block, Line};

/// The lines that a quoted cell may span. Beyond them, the quote was a slip.
const MAX_LINES_PER_ROW: usize = 50;

/// Tells whether the corpus mentions an id.
pub type InCorpus<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// The rows that have some text and are not comments, each with its trimmed cells.
pub struct TableRows<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    record: ByteRecord,
    bytes: &'a [u8],
    tabs: bool,
    has_comments: bool,
    in_corpus: InCorpus<'a>,
    /// Where the last row started, as a byte and as a line.
    start: usize,
    line: u64,
}

impl<'a> TableRows<'a> {
    pub fn new(block: &'a Block, separator: u8, in_corpus: InCorpus<'a>) -> Self {
        let (bytes, tabs) = (block.bytes(), separator == b'\t');
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .terminator(Terminator::Any(b'\n'))
            .quoting(!tabs)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::new(bytes));
        Self {
            reader,
            record: ByteRecord::new(),
            bytes,
            tabs,
            has_comments: true,
            in_corpus,
            start: 0,
            line: block.first_line(),
        }
    }

    /// For rows that start with free text, which may start with "# ".
    pub fn with_comments_as_rows(self) -> Self {
        Self { has_comments: false, ..self }
    }

    /// Goes on after the first line of the row just read, so that a stray quote costs one row and
    /// not all those that it swallowed.
    pub fn reread_swallowed_lines(&mut self) {
        let end = self.reader.position().byte() as usize;
        if let Some(length) = memchr::memchr(b'\n', self.bytes[self.start..end].trim_ascii_end()) {
            let mut position = Position::new();
            position.set_byte((self.start + length + 1) as u64);
            let byte = SeekFrom::Start(position.byte());
            self.reader.seek_raw(byte, position).expect("a slice can always seek");
        }
    }

    fn cells(&self, line: Line) -> Result<Vec<String>, String> {
        let text = line.text()?;
        let breaks = text.matches('\n').count();
        if breaks >= MAX_LINES_PER_ROW || breaks > 0 && text.matches('"').count() % 2 == 1 {
            return Err("a quote is opened and never closed".into());
        }
        // Line breaks stay, to show that a quote took in more than its line.
        let is_padding = |c: char| c != '\n' && c.is_whitespace() || c == '\u{feff}';
        let trim = |cell| String::from_utf8_lossy(cell).trim_matches(is_padding).to_owned();
        let mut cells: Vec<String> = self.record.iter().map(trim).collect();
        if self.tabs && text.contains('"') {
            self.unquote(&mut cells);
        }
        Ok(cells)
    }

    /// Between tabs a quote is plain text, as in `"Heroes"`. It is a spreadsheet's quoting only
    /// where every cell has it, or where the cell holds a mark that spreadsheets quote.
    fn unquote(&self, cells: &mut [String]) {
        let all_quoted = cells.iter().all(|cell| quoted(cell).is_some() || is_bare(cell));
        for cell in cells {
            if let Some(inner) = quoted(cell)
                && (all_quoted || inner.contains(['"', ',', ';']))
                && !(self.in_corpus)(cell)
            {
                *cell = inner.replace("\"\"", "\"");
            }
        }
    }
}

pub fn quoted(cell: &str) -> Option<&str> {
    let inner = cell.strip_prefix('"')?.strip_suffix('"')?;
    inner.split("\"\"").all(|piece| !piece.contains('"')).then_some(inner)
}

/// Programs that quote every text leave numbers and empty cells alone.
fn is_bare(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte))
}

impl<'a> Iterator for TableRows<'a> {
    type Item = (Line<'a>, Result<Vec<String>, String>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let from = self.reader.position().byte() as usize;
            if !self.reader.read_byte_record(&mut self.record).expect("a slice can always be read")
            {
                return None;
            }
            let raw = &self.bytes[from..self.reader.position().byte() as usize];
            let start = from + raw.len() - raw.trim_ascii_start().len();
            self.line += memchr::memchr_iter(b'\n', &self.bytes[self.start..start]).count() as u64;
            self.start = start;
            let line = Line { number: self.line, bytes: raw.trim_ascii() };
            let cells = self.cells(line);
            let is_comment = self.has_comments && line.bytes.starts_with(b"# ");
            if !is_comment && !cells.as_ref().is_ok_and(|cells| cells.iter().all(String::is_empty))
            {
                return Some((line, cells));
            }
        }
    }
}
