//! Reads formats whose records are not lines: one thread cuts them out, and all parse them.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Read};
use std::rc::Rc;
use std::sync::mpsc::{SyncSender, sync_channel};

use super::{FileSummary, InputError, InputFile, Rows, parse_parts};

pub const MAX_RECORD_BYTES: usize = 64 << 20;
const PART_BYTES: usize = 256 << 10;
/// The parsers of RDF recurse once for each level of nesting.
const DEEP_STACK_BYTES: usize = 256 << 20;

/// Why the rest of a file cannot be read. In a binary file, `line` counts records.
pub struct Halt {
    pub line: u64,
    pub cause: String,
}

impl Halt {
    pub fn at<E: Display>(line: u64) -> impl Fn(E) -> Self {
        move |cause| Self { line, cause: cause.to_string() }
    }
}

pub struct Cutter<R> {
    parts: SyncSender<Result<Vec<R>, Halt>>,
    part: Vec<R>,
    bytes: usize,
}

impl<R> Cutter<R> {
    /// Fails once nobody takes the records any more.
    pub fn emit(&mut self, record: R, bytes: usize) -> Result<(), Halt> {
        self.part.push(record);
        self.bytes += bytes + size_of::<R>();
        if self.bytes < PART_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Halt> {
        self.bytes = 0;
        self.parts
            .send(Ok(std::mem::take(&mut self.part)))
            .map_err(|_| Halt::at(0)("reading has stopped"))
    }
}

/// `sink` gets each part's output with its number, in any order.
pub fn read_records<R: Send, T: Default>(
    file: &InputFile,
    cut: impl FnOnce(&mut Cutter<R>) -> Result<(), Halt> + Send,
    parse: impl Fn(R, &mut T, &mut Rows) + Sync,
    sink: impl Fn(usize, T) + Sync,
) -> Result<FileSummary, InputError> {
    let (parts, received) = sync_channel(4);
    std::thread::scope(|scope| {
        let work = move || {
            let mut cutter = Cutter { parts, part: Vec::new(), bytes: 0 };
            if let Err(halt) = cut(&mut cutter).and_then(|()| cutter.flush()) {
                let _ = cutter.parts.send(Err(halt));
            }
        };
        let started = std::thread::Builder::new().spawn_scoped(scope, work);
        started.map_err(|source| InputError::Open { path: file.path.clone(), source })?;
        let broken =
            |Halt { line, cause }| InputError::Broken { path: file.path.clone(), line, cause };
        let parse_part = |part: Vec<R>, rows: &mut Rows| {
            let mut output = T::default();
            part.into_iter().for_each(|record| parse(record, &mut output, rows));
            output
        };
        parse_parts(file, received.into_iter().map(|part| part.map_err(broken)), parse_part, sink)
    })
}

/// Only those who need such a stack ask for it, since a limit on the address space counts all of it.
pub fn with_deep_stack(cut: impl FnOnce() -> Result<(), Halt> + Send) -> Result<(), Halt> {
    std::thread::scope(|scope| {
        let started =
            std::thread::Builder::new().stack_size(DEEP_STACK_BYTES).spawn_scoped(scope, cut);
        let thread =
            started.map_err(|error| Halt::at(1)(format!("cannot start its parser: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Fails once a parser has taken too much for one record, which it would hold in memory.
pub struct Limited<R> {
    inner: R,
    limit: usize,
    taken: Rc<Cell<usize>>,
}

impl<R> Limited<R> {
    pub fn new(inner: R, limit: usize) -> Self {
        Self { inner, limit, taken: Rc::default() }
    }

    pub fn record_ended(&self) {
        self.taken.set(0);
    }

    /// The same for a parser that does not give its reader back.
    pub fn on_record_end(&self) -> impl Fn() + use<R> {
        let taken = self.taken.clone();
        move || taken.set(0)
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken.get() > self.limit {
            let cause =
                format!("one record or value is larger than the limit of {} MiB", self.limit >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        self.inner.read(buffer).inspect(|count| self.taken.set(self.taken.get() + count))
    }
}
