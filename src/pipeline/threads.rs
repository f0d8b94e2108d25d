//! Runs a job on threads of its own, whose stacks are large enough for the parsers.

use std::cell::Cell;

use super::config::Config;
use super::error::Error;
use crate::ingest::input::STACK_BYTES;

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// Checks the settings first. A job within another uses that one's threads.
pub fn on_threads<T: Send, E: From<Error> + Send>(
    config: &Config,
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    config.check()?;
    if IS_OURS.get() {
        return job();
    }
    let threads = config
        .threads
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = builder.start_handler(|_| IS_OURS.set(true)).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(job)
}
