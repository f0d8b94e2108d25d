//! `factmill worker`, which a cluster's tasks and the server's processes run.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use clap::Subcommand;

use super::failure::Failure;
use crate::pipeline::cluster;
use crate::serve::answer_queries;

#[derive(Subcommand)]
pub enum WorkerCommand {
    Split,
    Score { bundle: PathBuf },
    Query { run: PathBuf },
}

pub fn work(command: WorkerCommand) -> Result<(), Failure> {
    let out = BufWriter::new(io::stdout());
    let done = match command {
        WorkerCommand::Split => cluster::split(io::stdin().lock(), out),
        WorkerCommand::Score { bundle } => cluster::score(&bundle, io::stdin().lock(), out),
        WorkerCommand::Query { run } => answer_queries(&run, io::stdin(), out),
    };
    done.map_err(|error| Failure::Other(format!("the worker failed: {error}")))
}
