//! What a server is started with, and what it tells its caller.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::graph::publish::PublishError;

pub struct Options {
    pub output: PathBuf,
    pub bind: SocketAddr,
    /// The names that the server may be reached by, besides its addresses and `localhost`.
    pub hosts: Vec<String>,
    /// None gets one made, where one is needed.
    pub token: Option<String>,
    pub verdicts: PathBuf,
    pub limits: Limits,
    /// This program, which the workers are started from.
    pub program: PathBuf,
    pub tell: Box<dyn Fn(Event) + Send + Sync>,
}

pub enum Event<'a> {
    Listening { address: SocketAddr, made_token: Option<&'a str> },
    Serving { run: u64 },
    Kept { run: u64, cause: ServeError },
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on {0}: {1}; choose another address with --bind")]
    Bind(SocketAddr, io::Error),
    #[error(transparent)]
    Run(#[from] PublishError),
    #[error("cannot start a process for queries: {0}")]
    Worker(io::Error),
    #[error("the server failed: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// From a query's arrival.
    pub time: Duration,
    pub result_bytes: u64,
    /// Beyond what the graphs take.
    pub query_memory: u64,
    /// Each worker holds the graphs, so this decides how many there are, unless `workers` does.
    pub memory: u64,
    pub workers: Option<u64>,
}
