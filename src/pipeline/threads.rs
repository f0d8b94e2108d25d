//! Runs a job on threads of its own, whose stacks are large enough for the parsers.

use std::cell::Cell;

use super::config::Config;
use super::error::Error;

/// The parser of wiki markup recurses, and a waiting thread takes on other work above its own.
const STACK_BYTES: usize = 32 << 20;
/// The parser of SPARQL recurses once for each operator. Other jobs do without so much, since a limit on
/// the address space counts all of it.
const QUERY_STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// Checks the settings first. A job within another uses that one's threads.
pub fn on_threads<T: Send, E: From<Error> + Send>(
    config: &Config,
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    with_stacks(STACK_BYTES, config, job)
}

pub fn on_query_threads<T: Send, E: From<Error> + Send>(
    config: &Config,
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    with_stacks(QUERY_STACK_BYTES, config, job)
}

fn with_stacks<T: Send, E: From<Error> + Send>(
    stack_bytes: usize,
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
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes);
    let pool = builder.start_handler(|_| IS_OURS.set(true)).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(job)
}
