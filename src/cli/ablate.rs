//! `factmill ablate`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::context::Context;
use super::failure::Failure;
use super::measurement::{MeasureArgs, Measurement};
use super::summary::{headline, signed_range};
use super::terminal::{write_json, write_table};
use super::values::TableOrJson;
use crate::evaluate::{Change, Comparison, Evaluation, Measuring, Metrics, References};
use crate::graph::report::FORMAT_VERSION;
use crate::util::stats::Interval;

#[derive(Args)]
pub struct AblateArgs {
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: TableOrJson,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

#[derive(Serialize)]
struct Ablation {
    format_version: u32,
    method: String,
    #[serde(flatten)]
    measuring: Measuring,
    /// With nothing left out.
    #[serde(rename = "macro")]
    macro_average: Metrics,
    references: Option<References>,
    /// The largest loss first.
    parts: Vec<Loss>,
}

#[derive(Serialize)]
struct Loss {
    without: String,
    kind: &'static str,
    f_beta: f64,
    loss: f64,
    loss_interval: Interval,
    /// What having the part makes the score.
    effect: Change,
}

pub fn ablate(args: AblateArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let AblateArgs { measure, format } = args;
    let measurement = Measurement { args: measure, context };
    let measuring = measurement.measuring(None);
    let ablation =
        measurement.experiment(&context.config, measuring, |experiment, settings, resources| {
            let (whole, mut parts) =
                (experiment.run("Training with everything", settings, resources)?, Vec::new());
            for ablated in experiment.ablations(settings, resources) {
                let trial = experiment.run(
                    &format!("Training without {}", ablated.name),
                    &ablated.settings,
                    &ablated.resources,
                )?;
                let comparison = Comparison::of([&trial.decisions, &whole.decisions], measuring);
                parts.extend(comparison.map(|found| found.macro_average).map(|step| Loss {
                    without: ablated.name,
                    kind: if ablated.is_extractor { "extractor" } else { "features" },
                    f_beta: step.a,
                    loss: step.difference,
                    loss_interval: step.interval,
                    effect: step.change,
                }));
            }
            parts.sort_by(|a, b| b.loss.total_cmp(&a.loss));
            Ok(Ablation {
                format_version: FORMAT_VERSION,
                macro_average: Evaluation::of(&whole.decisions, measuring).macro_average,
                method: whole.method,
                references: whole.references,
                measuring,
                parts,
            })
        })?;
    Ok(match format {
        TableOrJson::Table => ablation.write(out),
        TableOrJson::Json => write_json(&ablation, out),
    }?)
}

impl Ablation {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let beta = self.measuring.beta;
        writeln!(
            out,
            "{}\n{}\n",
            self.method,
            headline(beta, &self.macro_average, self.references)
        )?;
        let row = |loss: &Loss| {
            let effect = match loss.effect {
                Change::Better => "helps",
                Change::Worse => "harms",
                Change::Unclear => "could be chance",
                Change::TooFew => "too few pairs differ",
                Change::Same => "none",
            };
            let figures = [
                format!("{:.3}", loss.f_beta),
                format!("{:+.3}", loss.loss),
                signed_range(loss.loss_interval),
            ];
            [loss.without.as_str(), loss.kind, effect]
                .map(String::from)
                .into_iter()
                .chain(figures)
                .collect()
        };
        let header =
            ["without", "kind", "its effect", &format!("macro-F{beta}"), "loss", "95% interval"];
        write_table(header.map(String::from).into(), self.parts.iter().map(row), 3, out)?;
        writeln!(out, "\nA part that others can stand in for shows no loss, however much it knows.")
    }
}
