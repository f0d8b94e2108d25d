//! The commands and their flags.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::lexicon::LexiconArgs;
use super::neural::NeuralArgs;
use super::resources::ResourceArgs;
use super::screen::ScreenCommand;
use crate::dataset::features::FeatureGroup;
use crate::dataset::{Learner, Penalty};
use crate::evaluate::Split;
use crate::evaluate::review::Mode;
use crate::graph::query::ExportFormat;
use crate::ingest::kb::ColumnOrder;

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
    /// Chooses the folds and samples [default: 0]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    pub seed: Option<u64>,
    /// Never changes the result [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    pub threads: Option<usize>,
    /// Print no progress, only warnings and errors
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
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
        #[command(flatten)]
        inputs: InputArgs,
        #[command(flatten)]
        resources: ResourceArgs,
        /// The file to write
        #[arg(long, value_name = "PATH")]
        model: PathBuf,
        #[command(flatten)]
        training: TrainingArgs,
    },
    /// Apply a saved model to a corpus, and print the facts that the KB lacks as TSV
    Extract {
        /// A file from `factmill train`, or a run's `model`
        #[arg(long, value_name = "PATH")]
        model: PathBuf,
        #[command(flatten)]
        inputs: InputArgs,
        /// Also print the candidates that were not accepted, from this probability up
        #[arg(long, value_name = "P")]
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
    Export {
        #[command(flatten)]
        output: OutputArgs,
        #[arg(long, default_value = "tsv", ignore_case = true)]
        format: ExportFormat,
        /// Print the opinions in place of the facts
        #[arg(long)]
        opinions: bool,
        /// Print the N likeliest candidates as TSV, whether they were published or not
        #[arg(long, value_name = "N", conflicts_with = "opinions")]
        best: Option<usize>,
    },
    /// Answer a SPARQL query over the published run
    Query(QueryArgs),
    /// Serve the published run: a SPARQL endpoint, pages to browse, and review
    Serve(ServeArgs),
    /// Show the verdicts so far, export a sample as a CSV sheet, or import the filled sheet
    Review(ReviewArgs),
    /// List the facts that the last run added, retracted and rescored, and why
    Diff {
        #[command(flatten)]
        output: OutputArgs,
        #[arg(long, default_value = "table", ignore_case = true)]
        format: DiffFormat,
    },
    /// Publish the previous run again, until a run is given --force
    Rollback {
        #[command(flatten)]
        output: OutputArgs,
    },
    #[command(subcommand, hide = true)]
    Worker(WorkerCommand),
}

/// What a cluster's tasks and the server's processes run.
#[derive(Subcommand)]
pub enum WorkerCommand {
    Split,
    Score { bundle: PathBuf },
    Query { run: PathBuf },
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub resources: ResourceArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Skip training, and rescore only the pairs that changed
    #[arg(long)]
    pub keep_model: bool,
    /// Publish the largest set of facts whose expected precision is at least this, such as 0.9
    #[arg(long, value_name = "P")]
    pub min_precision: Option<f64>,
    /// Run and publish even if nothing changed, the result looks wrong, or a rollback holds
    #[arg(long)]
    pub force: bool,
    /// How many runs to keep [default: 7]
    #[arg(long, value_name = "N")]
    pub keep_runs: Option<usize>,
    /// The start of the IRIs of ids that are not IRIs [default: https://factmill.example/]
    #[arg(long, value_name = "IRI")]
    pub base: Option<String>,
    /// Ask a cluster's driver, over stdin and stdout, to read and score the corpus
    #[arg(long, hide = true)]
    pub driven: bool,
    #[command(flatten)]
    pub training: TrainingArgs,
}

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Print the KB's types and names too
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct TagArgs {
    /// The CoNLL file to score it on
    #[arg(value_name = "FILE")]
    pub test: PathBuf,
    #[command(flatten)]
    pub inputs: InputArgs,
}

#[derive(Args)]
pub struct QueryArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: QueryFormat,
    /// Read the query from this file
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    pub file: Option<PathBuf>,
    /// Fail, and print nothing, if it takes longer
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// The query, or its file [default: read it from stdin]. The prefixes entity, relation, fm and the common ones are declared
    pub query: Option<String>,
}

#[derive(Args)]
pub struct ServeArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub verdicts: VerdictsArgs,
    /// On any but a loopback address, review needs a token: FACTMILL_TOKEN, or one that is printed
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878", value_parser = address)]
    pub bind: SocketAddr,
    /// A name that the server is reached by. Review then needs a token
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// The time that a query may take
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    pub timeout: f64,
    /// The largest answer
    #[arg(long, value_name = "SIZE", default_value = "64MiB")]
    pub max_result: ByteSize,
    /// The memory that a query may take
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    pub query_memory: ByteSize,
    /// The processes that answer queries [default: 4, or down to 2 if memory is short]
    #[arg(long, value_name = "N")]
    pub workers: Option<u64>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("expected an address and a port, such as 127.0.0.1:7878")
}

#[derive(Args)]
pub struct ReviewArgs {
    #[command(subcommand)]
    pub command: Option<ReviewCommand>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub verdicts: VerdictsArgs,
}

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Print facts to review as a CSV sheet
    Export {
        #[arg(long, default_value = "stratified", ignore_case = true)]
        mode: Mode,
        #[arg(long, value_name = "N", default_value = "100")]
        count: usize,
        /// Excel wants ; where the decimal mark is a comma
        #[arg(long, value_name = "CHAR", default_value = ",")]
        separator: char,
    },
    /// Add the verdicts of a filled sheet
    Import {
        #[arg(value_name = "FILE")]
        sheet: PathBuf,
    },
}

#[derive(Args, Clone, Default)]
pub struct VerdictsArgs {
    /// The file of the reviewers' verdicts [default: factmill-verdicts.jsonl beside the KB]
    #[arg(long, value_name = "FILE", global = true)]
    pub verdicts: Option<PathBuf>,
}

#[derive(Args)]
pub struct EvaluateArgs {
    /// A model to apply to --corpus
    #[arg(long, value_name = "PATH", group = "system", conflicts_with_all = ["rules", "opinions", "lexicon"])]
    pub model: Option<PathBuf>,
    /// A table of triples with a probability or a decision each, as `extract` prints it
    #[arg(long, value_name = "FILE", group = "system", conflicts_with_all = ["rules", "opinions", "lexicon"])]
    pub predictions: Option<PathBuf>,
    /// The true facts. Those of --kb are then left out, as known before [default: --kb is the truth]
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "system")]
    pub gold: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub resources: ResourceArgs,
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: EvaluateFormat,
    #[command(flatten)]
    pub measure: MeasureArgs,
    #[command(flatten)]
    pub training: TrainingArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    /// A run (its number, its folder or an output folder), a model, a settings file, or predictions
    pub a: PathBuf,
    /// Another of these
    pub b: PathBuf,
    /// The true facts of a test set [default: runs and settings are compared on held-out pairs]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub gold: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: InputArgs,
    /// tsv lists the facts on which they differ
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: CompareFormat,
    #[command(flatten)]
    pub measure: MeasureArgs,
    #[command(flatten)]
    pub training: TrainingArgs,
}

#[derive(Args)]
pub struct AblateArgs {
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub resources: ResourceArgs,
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: TableOrJson,
    #[command(flatten)]
    pub measure: MeasureArgs,
    #[command(flatten)]
    pub training: TrainingArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Measuring")]
pub struct MeasureArgs {
    /// What is held out of the training [default: pair]
    #[arg(long, ignore_case = true)]
    pub split: Option<Split>,
    /// Repeat a published set-up
    #[arg(long, ignore_case = true, conflicts_with = "split")]
    pub protocol: Option<Protocol>,
    /// The facts that a relation needs to be in the macro average, unless none has them [default: 30]
    #[arg(long, value_name = "N")]
    pub min_facts: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Protocol {
    /// Stanford's course: split by subject, all facts as positives, a tenth of the unrelated pairs
    Cs224u,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EvaluateFormat {
    Table,
    Json,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CompareFormat {
    Table,
    Json,
    Tsv,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TableOrJson {
    Table,
    Json,
}

#[derive(Args)]
pub struct ExplainArgs {
    pub relation: String,
    /// An entity's id, as the inputs give it
    pub subject: String,
    pub object: String,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Explain what `extract` makes of --corpus with this model, and not the published run
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub inputs: InputArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Try the rules on this in place of the data, such as "[Ada Venn|PER] founded [Quillworks]."
    #[arg(long, value_name = "TEXT")]
    pub sentence: Option<String>,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub resources: ResourceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Table,
    Tsv,
}

#[derive(Args, Clone, Default)]
pub struct InputArgs {
    /// A table of triples, RDF, or a dump of Wikidata, Freebase or a wiki; or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub kb: Vec<PathBuf>,
    /// JSON Lines, pair TSV, Wikilinks, HTML, WARC, a wiki dump or plain text; or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub corpus: Vec<PathBuf>,
    /// The columns of a KB without a header, such as subject,relation,object [default: from the data]
    #[arg(long, value_name = "NAMES")]
    pub kb_columns: Option<ColumnOrder>,
    /// Read only these relations, with commas between them; NEW=OLD renames one [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub relations: Vec<String>,
    /// Train a name tagger for unlinked text on this CoNLL file, or with `links` on the corpus's own
    #[arg(long, value_name = "FILE")]
    pub tagger: Option<PathBuf>,
    /// Find names with this token classifier in its place: a Hugging Face name or a folder
    #[arg(long, value_name = "MODEL", conflicts_with = "tagger")]
    pub neural_tagger: Option<String>,
    #[command(flatten)]
    pub verdicts: VerdictsArgs,
    /// The memory to use, such as 2GiB; never changes the result [default: half of the machine's]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<ByteSize>,
}

#[derive(Args, Default)]
pub struct OutputArgs {
    /// The folder of the published runs [default: output]
    #[arg(long, value_name = "DIR", global = true)]
    pub output: Option<PathBuf>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Training")]
pub struct TrainingArgs {
    /// The extractors to use, with commas between them [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true)]
    pub extractors: Vec<String>,
    /// Choose thresholds for this F-score; below 1 favours precision [default: 0.5]
    #[arg(long, value_name = "B")]
    pub beta: Option<f64>,
    /// The share of the true stated facts that the KB has; 1 takes its labels as the truth [default: estimated]
    #[arg(long, value_name = "C")]
    pub kb_coverage: Option<f64>,
    /// The share of the unrelated pairs that each pass trains on [default: by the corpus's size]
    #[arg(long, value_name = "R")]
    pub negative_rate: Option<f64>,
    /// How the classifier learns [default: logistic]
    #[arg(long, ignore_case = true)]
    pub learner: Option<Learner>,
    /// The penalty on the classifier's weights [default: none]
    #[arg(long, ignore_case = true)]
    pub penalty: Option<Penalty>,
    /// How much that penalty weighs [default: 0.1]
    #[arg(long, value_name = "S")]
    pub penalty_strength: Option<f64>,
    /// The documents that a feature must be in [default: 1]
    #[arg(long, value_name = "N")]
    pub min_feature_count: Option<usize>,
    /// The feature groups to leave out, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true)]
    pub without_features: Vec<FeatureGroup>,
    #[command(flatten)]
    pub neural: NeuralArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum QueryFormat {
    Table,
    Csv,
    Tsv,
    Json,
}
