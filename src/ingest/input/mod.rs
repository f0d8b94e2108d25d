//! What all readers share: finding files, telling their formats, streaming them in blocks of lines or
//! in records, and setting bad rows aside.

mod blocks;
mod cells;
mod error;
mod files;
mod format;
mod named_format;
pub mod opennre;
pub mod pubtator;
mod records;
mod rejects;
mod stream;
mod summary;
mod table_head;
mod table_rows;
pub mod tacred;
mod text_layout;
mod unread;
mod workbook;

use std::sync::Mutex;

use rayon::prelude::*;

use crate::util::{Progress, Silent};
use blocks::Blocks;

pub use blocks::{Block, Line};
pub use cells::{parse_number, parse_truth};
pub use error::InputError;
pub use files::{InputFile, list_files, list_inputs, list_sound_files, list_toml_files};
pub use format::Format;
pub use named_format::NamedFormat;
pub use records::{Cutter, Halt, Limited, MAX_RECORD_BYTES, read_records, with_deep_stack};
pub use rejects::{Rows, write_rejects};
pub use stream::{Stream, decompress, open, text_of};
pub use summary::{FileSummary, Reject};
pub use table_head::{MAX_TITLE_ROWS, SEPARATORS, TopRow, find_header, sniff_separator};
pub use table_rows::{InCorpus, TableRows, quoted};
pub use text_layout::TextLayout;
pub use unread::{REJECTS_FILE, Unread, VERDICTS_FILE};

/// The longest entity id or relation name, in bytes.
const MAX_ID_BYTES: usize = 4096;

/// Parses one kind of line-based file. Blocks are parsed in parallel, in any order.
pub trait Reader: Sync {
    /// What the top of a file says about the rest: its format, its columns.
    type Layout: Sync;
    type Output: Send;

    /// Looks at the first block that has text. An error says why the file cannot be read.
    fn layout(&self, head: &Block) -> Result<Self::Layout, String>;

    fn parse(&self, layout: &Self::Layout, block: &Block, rows: &mut Rows) -> Self::Output;
}

/// The layout of a file that has text, without reading the rest of it.
pub fn peek<R: Reader>(reader: &R, file: &InputFile) -> Result<Option<R::Layout>, InputError> {
    Ok(head(reader, file, &mut Blocks::open(file, &Silent)?)?.map(|(_, layout)| layout))
}

fn head<R: Reader>(
    reader: &R,
    file: &InputFile,
    blocks: &mut Blocks,
) -> Result<Option<(Block, R::Layout)>, InputError> {
    let has_text = |block: &Result<Block, _>| !block.as_ref().is_ok_and(Block::is_blank);
    let Some(head) = blocks.find(has_text).transpose()? else { return Ok(None) };
    let layout = reader
        .layout(&head)
        .map_err(|cause| InputError::Layout { path: file.path.clone(), cause })?;
    Ok(Some((head, layout)))
}

/// Parses a file in parallel, and hands each block's output to `sink`, in any order.
pub fn read<R: Reader>(
    reader: &R,
    file: &InputFile,
    progress: &dyn Progress,
    sink: impl Fn(R::Output) + Sync,
) -> Result<FileSummary, InputError> {
    let mut blocks = Blocks::open(file, progress)?;
    let Some((head, layout)) = head(reader, file, &mut blocks)? else {
        return Rows::default().conclude(file);
    };
    let parse = |block: Block, rows: &mut Rows| reader.parse(&layout, &block, rows);
    parse_parts(file, std::iter::once(Ok(head)).chain(blocks), parse, |_, output| sink(output))
}

/// The same for lines that need no layout. `sink` also gets the block's number.
pub fn read_blocks<T: Default>(
    file: &InputFile,
    progress: &dyn Progress,
    parse: impl Fn(&Block, &mut T, &mut Rows) + Sync,
    sink: impl Fn(usize, T) + Sync,
) -> Result<FileSummary, InputError> {
    let parse = |block: Block, rows: &mut Rows| {
        let mut output = T::default();
        parse(&block, &mut output, rows);
        output
    };
    parse_parts(file, Blocks::open(file, progress)?, parse, sink)
}

fn parse_parts<P: Send, T>(
    file: &InputFile,
    parts: impl Iterator<Item = Result<P, InputError>> + Send,
    parse: impl Fn(P, &mut Rows) -> T + Sync,
    sink: impl Fn(usize, T) + Sync,
) -> Result<FileSummary, InputError> {
    let total = Mutex::new(Rows::default());
    let parts = parts.enumerate().take_while(|_| !total.lock().expect("no panic").is_hopeless());
    parts.par_bridge().try_for_each(|(number, part)| {
        let mut rows = Rows::default();
        sink(number, parse(part?, &mut rows));
        total.lock().expect("no panic").merge(rows);
        Ok::<_, InputError>(())
    })?;
    total.into_inner().expect("no panic").conclude(file)
}

/// A small file's text, unpacked and in UTF-8 if it is marked as another Unicode form.
pub fn read_whole(file: &InputFile) -> Result<Vec<u8>, InputError> {
    const MAX_BYTES: usize = 256 << 20;
    let mut bytes = Vec::new();
    for block in Blocks::open(file, &Silent)? {
        bytes.extend(block?.bytes());
        if bytes.len() > MAX_BYTES {
            let cause = format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20);
            return Err(InputError::Layout { path: file.path.clone(), cause });
        }
    }
    Ok(bytes)
}

/// Trims an id, and refuses one that could not be written to a line of TSV.
pub fn checked_id<'a>(id: &'a str, what: &str) -> Result<&'a str, String> {
    let id = id.trim();
    if id.is_empty() {
        Err(format!("the {what} is empty"))
    } else if id.len() > MAX_ID_BYTES {
        Err(format!("the {what} is longer than {MAX_ID_BYTES} bytes"))
    } else if id.bytes().any(|byte| byte.is_ascii_control()) {
        Err(format!("the {what} holds a tab, a line break or another control character"))
    } else {
        Ok(id)
    }
}
