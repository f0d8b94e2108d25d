//! What all readers share: finding files, streaming them in blocks of lines, and setting bad rows
//! aside.

mod blocks;
mod error;
mod files;
mod rejects;

use std::sync::Mutex;

use rayon::prelude::*;

pub use blocks::{Block, Line};
pub use error::InputError;
pub use files::{InputFile, list_files};
pub use rejects::{FileSummary, Reject, Rows, write_rejects};

use crate::base::Progress;
use blocks::Blocks;

/// The longest entity id or relation name, in bytes.
const MAX_ID_BYTES: usize = 4096;

/// Parses one kind of line-based file. Blocks are parsed in parallel, in any order.
pub trait Reader: Sync {
    /// What the top of a file says about the rest: its format, its columns.
    type Layout: Sync;
    type Output: Send;

    /// Looks at the first block that has text. An error says why the file cannot be read.
    fn layout(&self, head: &Block) -> Result<Self::Layout, String>;

    fn parse(
        &self,
        file: &InputFile,
        layout: &Self::Layout,
        block: &Block,
        rows: &mut Rows,
    ) -> Self::Output;
}

/// Reads all files in parallel. The outputs come in the order of the files and their lines.
pub fn read_all<R: Reader>(
    reader: &R,
    files: &[InputFile],
    progress: &dyn Progress,
) -> Result<(Vec<R::Output>, Vec<FileSummary>), InputError> {
    let read_one = |file| {
        let outputs = Mutex::new(Vec::new());
        let keep = |line, output| outputs.lock().expect("no panic").push((line, output));
        let summary = read_file(reader, file, progress, keep)?;
        let mut outputs = outputs.into_inner().expect("no panic");
        outputs.sort_unstable_by_key(|(line, _)| *line);
        Ok((outputs, summary))
    };
    let results: Vec<Result<_, InputError>> = files.par_iter().map(read_one).collect();
    let (mut all, mut summaries) = (Vec::new(), Vec::new());
    for result in results {
        let (outputs, summary) = result?;
        all.extend(outputs.into_iter().map(|(_, output)| output));
        summaries.push(summary);
    }
    Ok((all, summaries))
}

/// Hands each block's output to `sink`, with the number of the block's first line.
fn read_file<R: Reader>(
    reader: &R,
    file: &InputFile,
    progress: &dyn Progress,
    sink: impl Fn(u64, R::Output) + Sync,
) -> Result<FileSummary, InputError> {
    let mut blocks = Blocks::open(file, progress)?;
    let has_text = |block: &Result<Block, _>| !block.as_ref().is_ok_and(Block::is_blank);
    let Some(head) = blocks.find(has_text).transpose()? else {
        return Rows::default().conclude(file);
    };
    let layout = reader
        .layout(&head)
        .map_err(|cause| InputError::Layout { path: file.path.clone(), cause })?;
    let total = Mutex::new(Rows::default());
    std::iter::once(Ok(head))
        .chain(blocks)
        .take_while(|_| !total.lock().expect("no panic").is_hopeless())
        .par_bridge()
        .try_for_each(|block| {
            let (block, mut rows) = (block?, Rows::default());
            sink(block.first_line(), reader.parse(file, &layout, &block, &mut rows));
            total.lock().expect("no panic").merge(rows);
            Ok::<_, InputError>(())
        })?;
    total.into_inner().expect("no panic").conclude(file)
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
