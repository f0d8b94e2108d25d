//! A table with a document's text on each row.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder};

use super::{Document, Linking, Source};
use crate::ingest::input::{
    Cutter, Halt, Limited, Line, MAX_RECORD_BYTES, Rows, TextLayout, quoted,
};
use crate::ingest::markup::subject_at;

pub struct Row {
    line: u64,
    cells: ByteRecord,
}

pub fn cut(table: impl Read, layout: TextLayout, rows: &mut Cutter<Row>) -> Result<(), Halt> {
    let mut reader = ReaderBuilder::new()
        .delimiter(layout.separator)
        .quoting(layout.has_quotes)
        .has_headers(false)
        .flexible(true)
        .from_reader(Limited::new(table, MAX_RECORD_BYTES));
    let mut has_passed_header = !layout.has_header;
    let mut header = ByteRecord::new();
    loop {
        let (mut cells, start) = (ByteRecord::new(), reader.position().clone());
        if !reader.read_byte_record(&mut cells).map_err(Halt::at(start.line()))? {
            return Ok(());
        }
        reader.get_ref().record_ended();
        // The reader counts a line once it is past the whole of its end, and empty lines belong to the next row.
        let breaks = cells.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let line = reader.position().line().saturating_sub(breaks + 1).max(start.line());
        if !has_passed_header {
            has_passed_header =
                cells.len() == layout.width && TextLayout::is_text_name(&cells[layout.text]);
            header = cells;
        } else if cells != header && !cells.as_slice().trim_ascii().is_empty() {
            let bytes = cells.as_slice().len();
            rows.emit(Row { line, cells }, bytes)?;
        }
    }
}

impl Row {
    pub fn into_document(self, layout: TextLayout, rows: &mut Rows) -> Option<Document> {
        let line = Line { number: self.line, bytes: self.cells.as_slice() };
        let document = line.text().and_then(|_| self.parse(layout));
        rows.record(line, document.as_ref().map(drop).map_err(String::clone));
        document.ok()
    }

    fn parse(&self, layout: TextLayout) -> Result<Document, String> {
        let cell = |column: Option<usize>| {
            String::from_utf8_lossy(
                column.and_then(|column| self.cells.get(column)).unwrap_or_default(),
            )
            .into_owned()
        };
        let overflows = self.cells.iter().skip(layout.width).any(|cell| !cell.is_empty());
        let text = match cell(Some(layout.text)) {
            // In a table of one column, a text's commas need no quotes.
            _ if layout.width == 1 => {
                Vec::from_iter((0..self.cells.len()).map(|column| cell(Some(column)))).join(",")
            }
            _ if overflows || self.cells.len() <= layout.text => {
                return Err(format!(
                    "expected {} columns, found {}; is the text quoted?",
                    layout.width,
                    self.cells.len()
                ));
            }
            text if layout.has_quotes => text,
            text => {
                let text = quoted(&text)
                    .filter(|inner| inner.contains("\"\""))
                    .map_or(text.clone(), |inner| inner.replace("\"\"", "\""));
                let unescaped = text.split("\\\\").map(|piece| {
                    piece.replace("\\n", "\n").replace("\\r", "").replace("\\t", "\t")
                });
                Vec::from_iter(unescaped).join("\\")
            }
        };
        let [document, url, title, date] =
            layout.source.map(|column| cell(column).trim().to_owned());
        let subject = subject_at(&url);
        let source = Source { line: self.line, document, url, title, date, file: String::new() };
        Ok(Document { text, subject, source, linking: Linking::None, ..Document::default() })
    }
}
