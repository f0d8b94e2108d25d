//! Renders a report as one self-contained page.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use sha2::{Digest, Sha256};

use super::{EvaluationReport, Report};
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::model::prediction::{Evidence, Objection};
use crate::util::percent;

const SCRIPT: &str = include_str!("page/page.js");
/// The ending `.html` turns on the escaping of every value.
const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("page/page.html")),
    ("page.css", include_str!("page/page.css")),
    ("parts.html", include_str!("page/parts.html")),
    ("charts.html", include_str!("page/charts.html")),
    ("run.html", include_str!("page/run.html")),
    ("verdict.html", include_str!("page/verdict.html")),
    ("relation.html", include_str!("page/relation.html")),
    ("inputs.html", include_str!("page/inputs.html")),
    ("evaluation.html", include_str!("page/evaluation.html")),
];

/// The pages' templates and filters, which other pages may build on.
pub fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        templates.add_template(name, source).expect("the templates are valid");
    }
    let or_dash = |value: Option<String>| value.unwrap_or("–".into());
    templates.add_filter("figure", move |figure: Option<f64>| {
        or_dash(figure.map(|figure| format!("{figure:.3}")))
    });
    templates.add_filter("percent", move |share: Option<f64>| or_dash(share.map(percent)));
    templates.add_filter("signed", |figure: f64| format!("{figure:+.3}").replace('-', "−"));
    templates.add_filter("thousands", |count: u64| indicatif::HumanCount(count).to_string());
    templates
        .add_filter("pieces", |evidence: Serde<Evidence>| Value::from(Serde(evidence.0.pieces())));
    templates.add_filter("reason", |objection: Serde<Objection>| objection.0.to_string());
    templates
}

/// The page's policy lets its own script run and nothing else, and load nothing.
fn render(template: &str, report: Value, beta: f64, is_served: bool) -> String {
    let script_hash = Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));
    let values = context!(
        report,
        is_served,
        script_hash,
        script => Value::from_safe_string(SCRIPT.into()),
        f_name => format!("F{beta}"),
        min_facts => MIN_FACTS_TO_MEASURE,
    );
    let page = templates().get_template(template).and_then(|template| template.render(values));
    page.expect("the template fits the report")
}

impl Report {
    pub fn to_html(&self) -> String {
        render("run.html", Serde(self).into(), self.settings.beta, false)
    }

    /// With a link to the server's other pages.
    pub fn to_served_html(&self) -> String {
        render("run.html", Serde(self).into(), self.settings.beta, true)
    }
}

impl EvaluationReport {
    pub fn to_html(&self) -> String {
        render("evaluation.html", Serde(self).into(), self.measuring.beta, false)
    }
}
