//! `factmill evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::context::Context;
use super::failure::Failure;
use super::measurement::{MeasureArgs, Measurement};
use super::summary::{headline, range};
use super::terminal::{printable, write_json, write_table};
use super::values::one_file;
use crate::evaluate::Metrics;
use crate::graph::report::EvaluationReport;
use crate::pipeline::{ModelFile, Predictor};
use crate::util::Progress;
use crate::util::settings::Group;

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
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: EvaluateFormat,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EvaluateFormat {
    Table,
    Json,
    Html,
}

pub fn evaluate(args: EvaluateArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let EvaluateArgs { model, predictions, gold, measure, format } = args;
    let measurement = Measurement { args: measure, context };
    let model = model.as_deref().map(ModelFile::load).transpose()?;
    let file = predictions.as_deref().map(one_file).transpose()?;
    let measuring = measurement.measuring(model.as_ref().map(|model| model.beta));
    let trial = match model.as_ref().map(Predictor::Model).or(file.as_ref().map(Predictor::File)) {
        Some(predictor) => {
            measurement.refuse_split("a model or a file is scored as it is")?;
            if context.flags.keys_in(&[Group::Training, Group::Neural]).any(|key| key != "beta") {
                return Err(Failure::Usage(
                    "of the training flags, only --beta applies to a model or a file".into(),
                ));
            }
            measurement.test(predictor, &gold, measuring)?
        }
        None => measurement.experiment(
            &context.config,
            measuring,
            |experiment, settings, resources| {
                experiment.reads_documents = true;
                experiment.run("Training and testing", settings, resources)
            },
        )?,
    };
    let report = EvaluationReport::of(trial, measuring);
    report.warnings.iter().for_each(|warning| context.progress.warn(warning));
    Ok(match format {
        EvaluateFormat::Table => write(&report, out),
        EvaluateFormat::Json => write_json(&report, out),
        EvaluateFormat::Html => out.write_all(report.to_html().as_bytes()),
    }?)
}

fn write(report: &EvaluationReport, out: &mut dyn Write) -> io::Result<()> {
    let f_name = format!("F{}", report.measuring.beta);
    let header = [
        "relation",
        "precision",
        "recall",
        &f_name,
        "AP",
        "P@100",
        "P@200",
        "P@300",
        "facts",
        "interval of F",
    ];
    let figures = |of: &Metrics| {
        let always = [
            (of.precision, of.precision_interval),
            (of.recall, of.recall_interval),
            (of.f_beta, of.f_beta_interval),
            (of.average_precision, of.average_precision_interval),
        ];
        always.map(Some).into_iter().chain([
            of.precision_at_100.zip(of.precision_at_100_interval),
            of.precision_at_200.zip(of.precision_at_200_interval),
            of.precision_at_300.zip(of.precision_at_300_interval),
        ])
    };
    let cells = |name: &str, of: &Metrics, pick: fn((f64, [f64; 2])) -> f64| {
        let figures = figures(of)
            .map(|figure| figure.map_or("-".into(), |figure| format!("{:.3}", pick(figure))));
        [name.to_owned()].into_iter().chain(figures).collect::<Vec<_>>()
    };
    let row = |name: &str, of: &Metrics| {
        [
            cells(name, of, |(value, _)| value),
            vec![of.support.to_string(), range(of.f_beta_interval)],
        ]
        .concat()
    };
    let mut rows = Vec::new();
    for relation in &report.relations {
        rows.push(row(
            &format!("{}{}", relation.relation, if relation.in_macro { "" } else { " *" }),
            &relation.metrics,
        ));
    }
    for (name, of) in
        [("macro average", &report.macro_average), ("micro average", &report.micro_average)]
    {
        rows.extend([
            row(name, of),
            cells("  95% from", of, |(_, interval)| interval[0]),
            cells("  to", of, |(_, interval)| interval[1]),
        ]);
    }
    writeln!(out, "{}\n", printable(&report.method))?;
    write_table(header.map(String::from).into(), rows, 1, out)?;
    if report.relations.iter().any(|relation| !relation.in_macro) {
        writeln!(
            out,
            "* Too few facts for the macro average; --min-facts sets how many it takes."
        )?;
    }
    writeln!(out, "\n{}", headline(report.measuring.beta, &report.macro_average, report.references))
}
