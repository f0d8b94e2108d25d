//! Streams a plain or compressed file as blocks of whole lines.

use std::io::{BufRead, Read};

use serde::Deserialize;

use super::error::MAX_LINE_BYTES;
use super::stream::{Stream, open, text_of};
use super::{InputError, InputFile};
use crate::util::Progress;

const BLOCK_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Block {
    first_line: u64,
    bytes: Vec<u8>,
}

/// A line without its line end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u64,
    pub bytes: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn text(self) -> Result<&'a str, String> {
        str::from_utf8(self.bytes)
            .map_err(|_| "the text is not UTF-8; save the file as UTF-8".into())
    }

    /// `what` says what it should have been.
    pub fn json<T: Deserialize<'a>>(self, what: &str) -> Result<T, String> {
        serde_json::from_str(self.text()?).map_err(|error| {
            format!("not {what}: {error}").replace(" at line 1 column ", " at column ")
        })
    }
}

impl Block {
    pub fn new(first_line: u64, bytes: Vec<u8>) -> Self {
        Self { first_line, bytes }
    }

    pub fn first_line(&self) -> u64 {
        self.first_line
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_blank(&self) -> bool {
        self.lines().next().is_none()
    }

    /// The lines that hold more than white space.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut start = 0;
        memchr::memchr_iter(b'\n', &self.bytes)
            .chain([self.bytes.len()])
            .zip(self.first_line..)
            .map(move |(end, number)| {
                let mut bytes = &self.bytes[start..end];
                start = end + 1;
                while let [rest @ .., b'\r'] = bytes {
                    bytes = rest;
                }
                // Files that were joined with `cat` have a mark at the start of each part.
                Line { number, bytes: bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes) }
            })
            .filter(|line| !line.bytes.trim_ascii().is_empty())
    }
}

pub struct Blocks<'a> {
    file: &'a InputFile,
    text: Stream<'a>,
    next_line: u64,
    line_end: u8,
    failed: bool,
}

impl<'a> Blocks<'a> {
    pub fn open(file: &'a InputFile, progress: &'a dyn Progress) -> Result<Self, InputError> {
        Ok(Self {
            file,
            text: text_of(open(file, progress)?),
            next_line: 1,
            line_end: b'\n',
            failed: false,
        })
    }

    fn read_block(&mut self) -> Result<Block, InputError> {
        let mut bytes = Vec::with_capacity(BLOCK_BYTES + 4096);
        let mut read = self.text.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes);
        let count = |byte, bytes: &[u8]| memchr::memchr_iter(byte, bytes).count();
        // Spreadsheets on a Mac can still end their lines with a bare carriage return.
        if self.next_line == 1 && count(b'\r', &bytes) > 2 * count(b'\n', &bytes) {
            self.line_end = b'\r';
        }
        let last_line = memchr::memrchr(self.line_end, &bytes).map_or(0, |end| end + 1);
        if read.is_ok() {
            read = self
                .text
                .by_ref()
                .take(MAX_LINE_BYTES as u64)
                .read_until(self.line_end, &mut bytes);
        }
        if self.line_end == b'\r' {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let first_line = self.next_line;
        self.next_line += count(b'\n', &bytes) as u64;
        let path = || self.file.path.clone();
        match read {
            Err(source) => Err(InputError::Damaged { path: path(), line: self.next_line, source }),
            Ok(_) if bytes.len() - last_line > MAX_LINE_BYTES => {
                let line = self.next_line - u64::from(bytes.ends_with(b"\n"));
                Err(InputError::LineTooLong { path: path(), line })
            }
            Ok(_) => Ok(Block::new(first_line, bytes)),
        }
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<Block, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let block = self.read_block();
        self.failed = block.is_err();
        Some(block).filter(|block| !block.as_ref().is_ok_and(|block| block.bytes.is_empty()))
    }
}
