//! `factmill query`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use oxigraph::sparql::results::QueryResultsFormat;

use super::args::{QueryArgs, QueryFormat};
use super::failure::Failure;
use super::settings::{SECONDS, Settings, flag};
use super::terminal::{self, tell};
use crate::graph::publish::StoredRun;
use crate::graph::query::{self, MAX_QUERY_BYTES};

pub fn query(args: QueryArgs, settings: &Settings, out: &mut dyn Write) -> Result<(), Failure> {
    let (run, limit) = (
        StoredRun::current(&settings.output(args.output))?,
        flag("timeout", args.timeout, SECONDS)?,
    );
    let text = match (args.file, args.query) {
        (None, Some(text)) if text != "-" && !Path::new(&text).is_file() => text,
        (file, text) => {
            read(file.or(text.map(Into::into)).as_deref().filter(|own| *own != Path::new("-")))?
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
    let Some(seconds) = limit else { return Ok(write(out)?) };
    // Nothing is printed until all is there, so that a part cannot pass for the whole.
    let ((running, ended), mut whole) = (mpsc::channel::<()>(), Vec::new());
    std::thread::spawn(move || {
        if ended.recv_timeout(Duration::from_secs_f64(seconds))
            == Err(mpsc::RecvTimeoutError::Timeout)
        {
            tell(&format!("error: the query was stopped at the time limit of {seconds} s"));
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
