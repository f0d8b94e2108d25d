//! `factmill screen`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::context::Context;
use super::failure::Failure;
use super::lexicon;
use super::progress::Reporter;
use super::summary::range;
use super::terminal::{write_json, write_table};
use super::values::TableOrJson;
use crate::ml::encoder::Task;
use crate::opinions::lexicon::read_lexicons;
use crate::opinions::screen::{
    self, FeatureSettings, Row, Scores, Screen, ScreenError, Trained, read_rows,
};
use crate::pipeline::find_model;
use crate::util::versioned::Versioned;
use crate::util::{Progress, inert_cell};

/// A label with fewer is too rare to learn, and may be a slip.
const FEW_ROWS: usize = 5;

#[derive(Subcommand)]
pub enum ScreenCommand {
    /// Learn from tables of labels and texts, or learn subjectivity from a corpus without labels
    Train(TrainArgs),
    /// Score a screen on tables of labels and texts
    Evaluate {
        #[command(flatten)]
        applied: ApplyArgs,
        #[arg(long, default_value = "table", ignore_case = true)]
        format: TableOrJson,
    },
    /// Print a label for each text: those in a table's column `text`, or else a file's lines
    Apply(ApplyArgs),
}

#[derive(Args)]
pub struct TrainArgs {
    /// A table with the columns label and text
    #[arg(value_name = "TABLE", required_unless_present = "corpus")]
    tables: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "PATH")]
    model: PathBuf,
    /// Take the labels objective and subjective from the sentences that the lexicon is sure of
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["tables", "classes"])]
    corpus: Vec<PathBuf>,
    /// More words of opinion to count: a file or a folder
    #[arg(long, value_name = "PATH")]
    lexicon: Vec<PathBuf>,
    /// Take the forms of a word as one
    #[arg(long)]
    stem: bool,
    /// Take labels as classes even if they are numbers
    #[arg(long)]
    classes: bool,
    /// Also read each text with this BERT-family encoder: a Hugging Face name or a folder
    #[arg(long, value_name = "MODEL")]
    neural: Option<String>,
}

#[derive(Args)]
pub struct ApplyArgs {
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A file from `factmill screen train`
    #[arg(long, value_name = "PATH")]
    model: PathBuf,
}

pub fn screen(
    command: ScreenCommand,
    context: &Context,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let progress = &*context.progress;
    let open = |args: ApplyArgs, needs_labels| {
        let (screen, rows) = (Screen::load(&args.model)?, read_rows(&args.files, needs_labels)?);
        progress.step("Reading the texts", rows.len() as u64);
        Ok::<_, Failure>((screen, rows))
    };
    match command {
        ScreenCommand::Train(args) => train(args, context, out),
        ScreenCommand::Evaluate { applied, format } => {
            let (screen, rows) = open(applied, true)?;
            let scores = screen.evaluate(&rows, progress)?;
            progress.finish();
            Ok(match format {
                TableOrJson::Table => describe(&scores, out),
                TableOrJson::Json => write_json(&scores, out),
            }?)
        }
        ScreenCommand::Apply(args) => {
            let (screen, rows) = open(args, false)?;
            apply(&screen, &rows, progress, out)
        }
    }
}

fn train(args: TrainArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let progress = &*context.progress;
    Screen::check_destination(&args.model)?;
    let encoder = args.neural.map(|name| find_model(&name, Task::Pairs, progress)).transpose()?;
    let feature_settings =
        FeatureSettings::new(read_lexicons(&args.lexicon)?.into(), args.stem, encoder)
            .map_err(ScreenError::from)?;
    let seed = context.config.training.seed;
    if args.corpus.is_empty() {
        let Trained { screen, scores } = screen::train(
            &read_rows(&args.tables, true)?,
            feature_settings,
            args.classes,
            seed,
            progress,
        )?;
        screen.save(&args.model)?;
        progress.finish();
        if let Scores::Classes { classes, .. } = &scores {
            for class in classes.iter().filter(|class| class.rows < FEW_ROWS) {
                progress.warn(&format!(
                    "only {} of the rows have the label {:?}",
                    class.rows, class.class
                ));
            }
        }
        writeln!(out, "On held-out rows:\n")?;
        describe(&scores, out)?;
    } else {
        let sample = lexicon::sample(args.corpus, Vec::new(), None, context)?;
        let (screen, count) = screen::bootstrap(
            &Vec::from_iter(sample.sentences()),
            feature_settings,
            seed,
            progress,
        )?;
        screen.save(&args.model)?;
        progress.finish();
        writeln!(
            out,
            "Learned from {count} subjective and {count} objective sentences, as the lexicon tells them."
        )?;
        writeln!(
            out,
            "Its accuracy is unmeasured; `factmill screen evaluate` measures it on labelled rows."
        )?;
    }
    Ok(writeln!(out, "\nSaved the screen to {}", args.model.display())?)
}

fn apply(
    screen: &Screen,
    rows: &[Row],
    progress: &Reporter,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
    let predictions = screen.predict(&texts, progress).map_err(ScreenError::from)?;
    progress.finish();
    writeln!(out, "label\t{}text", if screen.classes.is_empty() { "" } else { "probability\t" })?;
    for (text, prediction) in texts.into_iter().zip(predictions) {
        if text.is_empty() {
            writeln!(out)?;
            continue;
        }
        let (class, text) = (prediction.class(), inert_cell(text));
        let label = screen.classes.get(class).map(
            |class_name| if class_name.parse::<f64>().is_ok() { class_name.clone() } else { inert_cell(class_name) } + "\t",
        );
        writeln!(out, "{}{:.3}\t{text}", label.unwrap_or_default(), prediction.0[class])?;
    }
    Ok(())
}

fn describe(scores: &Scores, out: &mut dyn Write) -> io::Result<()> {
    match scores {
        Scores::Classes {
            rows, accuracy, accuracy_interval, baseline_accuracy, classes, ..
        } => {
            let each = classes.iter().map(|class| {
                let figures =
                    [class.precision, class.recall, class.f1].map(|figure| format!("{figure:.3}"));
                [&[class.class.clone()][..], &figures, &[class.rows.to_string()]].concat()
            });
            write_table(
                ["class", "precision", "recall", "F1", "rows"].map(String::from).into(),
                each,
                1,
                out,
            )?;
            writeln!(
                out,
                "\nAccuracy is {accuracy:.3} on {rows} rows, with a 95% interval of {}.",
                range(*accuracy_interval)
            )?;
            writeln!(out, "Always naming the commonest class gets {baseline_accuracy:.3}.")
        }
        Scores::Regression { rows, mean_absolute_error, baseline_error, correlation } => writeln!(
            out,
            "The labels are numbers, so this is a regression. On {rows} rows its correlation is {correlation:.3}, and its mean error {mean_absolute_error:.3}.\nAlways giving the median has an error of {baseline_error:.3}."
        ),
    }
}
