//! `factmill query`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use encoding_rs_io::DecodeReaderBytesBuilder;
use oxigraph::sparql::results::QueryResultsFormat;

use super::context::Context;
use super::failure::Failure;
use super::terminal::{self, tell};
use super::values::seconds;
use crate::graph::publish::StoredRun;
use crate::graph::query::{self, MAX_QUERY_BYTES};

#[derive(Args)]
pub struct QueryArgs {
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: QueryFormat,
    /// Read the query from this file
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    pub file: Option<PathBuf>,
    /// Fail, and print nothing, if it takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The query, or its file [default: read it from stdin]. The prefixes entity, relation, fm and the common ones are declared
    pub query: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum QueryFormat {
    Table,
    Csv,
    Tsv,
    Json,
}

pub fn query(args: QueryArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let run = StoredRun::current(&context.config.output)?;
    let text = match (args.file, args.query) {
        (None, Some(text)) if text != "-" && !Path::new(&text).is_file() => text,
        (file, text) => {
            read(file.or(text.map(Into::into)).as_deref().filter(|path| *path != Path::new("-")))?
        }
    };
    let write = |out: &mut dyn Write| {
        let answer = query::query(&run, &text)?;
        match args.format {
            QueryFormat::Table => terminal::write_answer(answer, &run.iris, out),
            QueryFormat::Csv => answer.write(QueryResultsFormat::Csv, out),
            QueryFormat::Tsv => answer.write(QueryResultsFormat::Tsv, out),
            QueryFormat::Json => answer.write(QueryResultsFormat::Json, out),
        }
    };
    let Some(limit) = args.timeout else { return Ok(write(out)?) };
    // Nothing is printed until all is there, so that a part cannot pass for the whole.
    let ((running, ended), mut whole) = (mpsc::channel::<()>(), Vec::new());
    std::thread::spawn(move || {
        if ended.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
            tell(&format!(
                "error: the query was stopped at the time limit of {} s",
                limit.as_secs_f64()
            ));
            std::process::exit(1);
        }
    });
    write(&mut whole)?;
    drop(running);
    Ok(out.write_all(&whole)?)
}

/// From stdin if there is no path.
fn read(path: Option<&Path>) -> Result<String, Failure> {
    let read = || {
        let bytes: Box<dyn Read> =
            if let Some(path) = path { Box::new(File::open(path)?) } else { Box::new(io::stdin()) };
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        io::read_to_string(decoded.take(2 * MAX_QUERY_BYTES as u64))
    };
    let name = path.map_or("stdin".into(), Path::to_string_lossy);
    read().map_err(|error| Failure::Other(format!("cannot read the query from {name}: {error}")))
}
