//! The command line. Only this layer prints: data to stdout, messages to stderr.

mod ablate;
mod args;
mod changes;
mod check;
mod commands;
mod compare;
mod convert;
mod evaluate;
mod explain;
mod failure;
mod init;
mod lexicon;
mod neural;
mod progress;
mod query;
mod reading;
mod resources;
mod review;
mod scoring;
mod screen;
mod serve;
mod settings;
mod settings_file;
mod summary;
mod terminal;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use args::Cli;
use failure::Failure;

use crate::ingest::input::STACK_BYTES;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let _failures_for_tests = fail::has_failpoints().then(fail::FailScenario::setup);
    let work = || {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
        commands::execute(cli, &mut out)?;
        Ok(out.flush()?)
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    match worker.map_err(Failure::from).map(|worker| worker.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Ok(Err(failure))) | Err(failure) => failure.report(),
        Ok(Err(_panic)) => ExitCode::FAILURE,
    }
}
