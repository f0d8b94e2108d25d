//! `factmill serve`.

use std::time::Duration;

use super::args::ServeArgs;
use super::failure::Failure;
use super::review::verdicts_path;
use super::settings::{SECONDS, Settings, flag};
use super::terminal::tell;
use crate::evaluate::review::Log;
use crate::graph::publish::StoredRun;
use crate::serve::{self, Event, Limits, Options};

const TOKEN_VARIABLE: &str = "FACTMILL_TOKEN";

pub fn serve(args: ServeArgs, settings: &Settings) -> Result<(), Failure> {
    let ServeArgs {
        output,
        verdicts,
        bind,
        allow_host,
        timeout,
        max_result,
        query_memory,
        workers,
    } = args;
    let output = settings.output(output);
    let time =
        flag("timeout", Some(timeout), SECONDS)?.map_or(Duration::ZERO, Duration::from_secs_f64);
    let limits = Limits {
        time,
        result_bytes: max_result.as_u64(),
        query_memory: query_memory.as_u64(),
        memory: settings.memory(&Default::default()).bytes,
        workers: flag("workers", workers, 2..=256)?,
    };
    StoredRun::current(&output)?;
    let verdicts = verdicts_path(verdicts, &output, settings)?;
    Log::read(&verdicts)?;
    tell(&format!("Verdicts go to {}", verdicts.display()));
    let token = std::env::var(TOKEN_VARIABLE)
        .ok()
        .map(|own| own.trim().to_owned())
        .filter(|own| !own.is_empty());
    let (program, tell) = (std::env::current_exe()?, Box::new(announce));
    Ok(serve::serve(Options {
        output,
        bind,
        hosts: allow_host,
        token,
        verdicts,
        limits,
        program,
        tell,
    })?)
}

fn announce(event: Event) {
    match event {
        Event::Serving { run } => tell(&format!("Serving run {run}")),
        Event::Kept { run, cause } => tell(&format!("warning: still serving run {run}: {cause}")),
        Event::Listening { address, made_token } => {
            if let Some(token) = made_token {
                tell(&format!(
                    "Anyone who can reach this server can read the graph. Review needs this token, or set {TOKEN_VARIABLE}: {token}"
                ));
            }
            tell(&format!(
                "Listening on http://{address}/ with the endpoint at http://{address}/sparql"
            ));
        }
    }
}
