//! The command line. Only this layer prints: data to stdout, messages to stderr.

mod ablate;
mod args;
mod changes;
mod check;
mod compare;
mod context;
mod convert;
mod evaluate;
mod explain;
mod export;
mod failure;
mod flags;
mod init;
mod lexicon;
mod measurement;
mod model;
mod progress;
mod query;
mod review;
mod run;
mod screen;
mod serve;
mod summary;
mod terminal;
mod values;
mod worker;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::FromArgMatches;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator;
use signal_hook::low_level::emulate_default_handler;

use crate::pipeline::{DEFAULT_FILE, Error, on_query_threads, on_threads};
use crate::util::Progress;
use crate::util::files::remove_temporaries;
use crate::util::toml_file::Faults;
use args::{Cli, Command};
use context::Context;
use failure::Failure;
use flags::Flags;

pub use review::review;

pub fn main() -> ExitCode {
    let matches = args::definition().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let _failures_for_tests = fail::has_failpoints().then(fail::FailScenario::setup);
    clean_up_on_signals();
    if cli.verbose {
        progress::log_events();
    }
    match start(cli, Flags::of(&matches)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

/// The temporary folder may hold the whole corpus.
fn clean_up_on_signals() {
    let Ok(mut signals) = iterator::Signals::new([SIGTERM, SIGINT]) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // No message should blame the files that are about to go.
            let _silence = io::stderr().lock();
            remove_temporaries();
            let _ = emulate_default_handler(signal);
        }
    });
}

fn start(cli: Cli, flags: Flags) -> Result<(), Failure> {
    let usual_file = Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists());
    let path = match cli.command {
        Command::Init { .. }
        | Command::Completions { .. }
        | Command::Man { .. }
        | Command::Worker(_) => None,
        _ => cli.config.as_deref().or(usual_file),
    };
    let (context, faults) = Context::new(path, flags, cli.quiet)?;
    if !faults.0.is_empty() && !matches!(cli.command, Command::Check(_)) {
        return Err(Error::Settings(faults).into());
    }
    let parses_queries = matches!(cli.command, Command::Query(_) | Command::Worker(_));
    let job = || {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
        let result = execute(cli.command, &context, faults, &mut out);
        context.progress.finish();
        result.and_then(|()| Ok(out.flush()?))
    };
    if parses_queries {
        on_query_threads(&context.config, job)
    } else {
        on_threads(&context.config, job)
    }
}

fn execute(
    command: Command,
    context: &Context,
    faults: Faults,
    out: &mut (dyn Write + Send),
) -> Result<(), Failure> {
    match command {
        Command::Init { folder } => init::write_sample(&folder),
        Command::Run(args) => run::run(args, context, out),
        Command::Train { model } => model::train(&model, context, out),
        Command::Extract { model, min_probability } => {
            model::extract(&model, min_probability, context, out)
        }
        Command::Evaluate(args) => evaluate::evaluate(args, context, out),
        Command::Compare(args) => compare::compare(args, context, out),
        Command::Ablate(args) => ablate::ablate(args, context, out),
        Command::Convert(args) => convert::convert(args, context, out),
        Command::Tag(args) => convert::tag(args, context, out),
        Command::Lexicon(args) => lexicon::lexicon(args, context, out),
        Command::Screen(command) => screen::screen(command, context, out),
        Command::Explain(args) => explain::explain(args, context, out),
        Command::Check(args) => check::check(args, context, faults, out),
        Command::Export(args) => export::export(args, context, out),
        Command::Query(args) => query::query(args, context, out),
        Command::Serve(args) => serve::serve(args, context),
        Command::Review(args) => review::review(args, context, out),
        Command::Diff { format } => changes::diff(format, context, out),
        Command::Rollback => changes::rollback(context),
        Command::Completions { shell } => {
            // clap_complete panics if it cannot write, as when the reader has gone.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::definition(), "factmill", &mut script);
            Ok(out.write_all(&script)?)
        }
        Command::Man { folder } => {
            std::fs::create_dir_all(&folder)?;
            Ok(clap_mangen::generate_to(args::definition(), folder)?)
        }
        Command::Worker(command) => worker::work(command),
    }
}
