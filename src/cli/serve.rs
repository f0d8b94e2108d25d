//! `factmill serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;

use super::context::Context;
use super::failure::Failure;
use super::review::verdicts_path;
use super::terminal::tell;
use super::values::{in_range, seconds};
use crate::evaluate::review::Log;
use crate::graph::publish::StoredRun;
use crate::serve::{self, Event, Limits, Options};

#[derive(Args)]
pub struct ServeArgs {
    /// On any but a loopback address, review needs a token: FACTMILL_TOKEN, or one that is printed
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878", value_parser = address)]
    pub bind: SocketAddr,
    /// A name that the server is reached by. Review then needs a token
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// The time that a query may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub timeout: Duration,
    /// The largest answer
    #[arg(long, value_name = "SIZE", default_value = "64MiB")]
    pub max_result: ByteSize,
    /// The memory that a query may take
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    pub query_memory: ByteSize,
    /// The processes that answer queries [default: 4, or down to 2 if memory is short]
    #[arg(long, value_name = "N", value_parser = in_range(2..=256u64))]
    pub workers: Option<u64>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("expected an address and a port, such as 127.0.0.1:7878")
}

const TOKEN_VARIABLE: &str = "FACTMILL_TOKEN";

pub fn serve(args: ServeArgs, context: &Context) -> Result<(), Failure> {
    let ServeArgs { bind, allow_host, timeout, max_result, query_memory, workers } = args;
    let output = context.config.output.clone();
    let limits = Limits {
        time: timeout,
        result_bytes: max_result.as_u64(),
        query_memory: query_memory.as_u64(),
        memory: context.config.memory().bytes,
        workers,
    };
    StoredRun::current(&output)?;
    let verdicts = verdicts_path(&context.config)?;
    for fault in Log::read_sound_lines(&verdicts)?.faults() {
        tell(&format!("warning: {fault}"));
    }
    tell(&format!("Verdicts go to {}", verdicts.display()));
    let token = std::env::var(TOKEN_VARIABLE)
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty());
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
