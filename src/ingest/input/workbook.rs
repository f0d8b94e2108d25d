//! An .xlsx workbook as CSV, so that every reader of tables takes one.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};

const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_TABLE_BYTES: usize = 1 << 30;
/// As many as a sheet can have.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

pub fn is_workbook(name: &str) -> bool {
    [".xlsx", ".xlsm"].iter().any(|extension| name.to_lowercase().ends_with(extension))
}

/// The sheets follow each other, and the first keeps its rows' numbers as lines.
pub fn to_csv(workbook: impl Read) -> io::Result<Vec<u8>> {
    let too_large = |bytes: usize| {
        io::Error::other(format!(
            "the workbook is larger than the limit of {} MiB; save it as CSV",
            bytes >> 20
        ))
    };
    let damaged = |error| io::Error::other(format!("it is no whole .xlsx workbook ({error})"));
    let mut bytes = Vec::new();
    if workbook.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    let (mut workbook, mut csv) = (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, String::new());
    let sheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    for name in Vec::from_iter(sheets.map(|sheet| sheet.name.clone())) {
        // Cell by cell, since a sheet's whole range would hold all its empty cells too.
        let (mut cells, mut row, mut column) =
            (workbook.worksheet_cells_reader(&name).map_err(damaged)?, 0, 0);
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let ((cell_row, cell_column), text) = (cell.get_position(), text_of(cell.get_value()));
            if csv.len() > MAX_TABLE_BYTES || cell_row > MAX_ROWS || cell_column > MAX_COLUMNS {
                return Err(too_large(MAX_TABLE_BYTES));
            } else if text.is_empty() {
                continue;
            } else if cell_row > row {
                csv += &"\n".repeat((cell_row - row) as usize);
                (row, column) = (cell_row, 0);
            }
            csv += &",".repeat(cell_column.saturating_sub(column) as usize);
            csv += &format!("\"{}\"", text.replace('"', "\"\""));
            column = cell_column;
        }
        csv.push('\n');
    }
    Ok(csv.into_bytes())
}

fn text_of(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTimeIso(time) => time.split('T').next().unwrap_or_default().into(),
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
