//! The commands. Each has its own flags in its file, and those of settings come from `flags.rs`.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use super::ablate::AblateArgs;
use super::changes::DiffFormat;
use super::check::CheckArgs;
use super::compare::CompareArgs;
use super::convert::{ConvertArgs, TagArgs};
use super::evaluate::EvaluateArgs;
use super::explain::ExplainArgs;
use super::export::ExportArgs;
use super::flags::with_flags;
use super::lexicon::LexiconArgs;
use super::query::QueryArgs;
use super::review::ReviewArgs;
use super::run::RunArgs;
use super::screen::ScreenCommand;
use super::serve::ServeArgs;
use super::values::in_range;
use super::worker::WorkerCommand;

/// Finds the facts that your text states and your knowledge base lacks, and publishes them as RDF.
#[derive(Parser)]
#[command(
    name = "factmill",
    version,
    after_help = "To try it: factmill init demo && cd demo && factmill run"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The settings file [default: factmill.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE", help_heading = "General")]
    pub config: Option<PathBuf>,

    /// Print no progress, only warnings and errors
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
    /// Also print each file, each count and the settings that the work goes by
    #[arg(long, short, global = true, help_heading = "General", conflicts_with = "quiet")]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a sample KB, a sample corpus and a settings file into a folder
    Init {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Learn from the KB and the corpus, and publish the facts that the KB lacks
    Run(RunArgs),
    /// Learn from the KB and the corpus, and save the model
    Train {
        /// The file to write
        #[arg(long, value_name = "PATH")]
        model: PathBuf,
    },
    /// Apply a saved model to a corpus, and print the facts that the KB lacks as TSV
    Extract {
        /// A file from `factmill train`, or a run's `model`
        #[arg(long, value_name = "PATH")]
        model: PathBuf,
        /// Also print the candidates that were not accepted, from this probability up
        #[arg(long, value_name = "P", value_parser = in_range(0.0..=1.0))]
        min_probability: Option<f64>,
    },
    /// Score a model or a file of predictions; with neither, train and test on a split of the inputs
    Evaluate(EvaluateArgs),
    /// Tell whether B is better than A, or the difference is chance
    Compare(CompareArgs),
    /// Leave out each feature group and each extractor in turn, and show what is lost
    Ablate(AblateArgs),
    /// Print what is read: a corpus as linked JSON Lines, or with only --kb the KB as TSV
    Convert(ConvertArgs),
    /// Train the name tagger, and score it on a CoNLL file
    Tag(TagArgs),
    /// Grow a lexicon of positive and negative words from a few seeds, and print it as TSV
    Lexicon(LexiconArgs),
    /// Train, evaluate or apply a classifier of sentences, such as subjective or ironic
    #[command(subcommand)]
    Screen(ScreenCommand),
    /// Show why a fact is or is not published: its sentences, each extractor's part, the threshold
    Explain(ExplainArgs),
    /// Find all faults in the settings, the rules and the data, without training
    Check(CheckArgs),
    /// Print the published run
    Export(ExportArgs),
    /// Answer a SPARQL query over the published run
    Query(QueryArgs),
    /// Serve the published run: a SPARQL endpoint, pages to browse, and review
    Serve(ServeArgs),
    /// Show the verdicts so far, export a sample as a CSV sheet, or import the filled sheet
    Review(ReviewArgs),
    /// List the facts that the last run added, retracted and rescored, and why
    Diff {
        #[arg(long, default_value = "table", ignore_case = true)]
        format: DiffFormat,
    },
    /// Publish the previous run again, until a run is given --force
    Rollback,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a manual page for each command into a folder
    Man {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    #[command(subcommand, hide = true)]
    Worker(WorkerCommand),
}

pub fn definition() -> clap::Command {
    with_flags(Cli::command())
}
