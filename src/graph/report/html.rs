//! Renders a report as one self-contained page.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use sha2::{Digest, Sha256};

use super::{EvaluationReport, Report};
use crate::ingest::kb::Labels;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::model::prediction::{Evidence, Fact, Objection};
use crate::text::Period;
use crate::util::{percent, readable};

const SCRIPT: &str = include_str!("page/page.js");
/// The ending `.html` turns on the escaping of every value.
const TEMPLATES: [(&str, &str); 10] = [
    ("page.html", include_str!("page/page.html")),
    ("page.css", include_str!("page/page.css")),
    ("parts.html", include_str!("page/parts.html")),
    ("charts.html", include_str!("page/charts.html")),
    ("run.html", include_str!("page/run.html")),
    ("summary.html", include_str!("page/summary.html")),
    ("advice.html", include_str!("page/advice.html")),
    ("relation.html", include_str!("page/relation.html")),
    ("inputs.html", include_str!("page/inputs.html")),
    ("evaluation.html", include_str!("page/evaluation.html")),
];

/// The pages' templates and filters, which other pages may build on.
pub fn templates(labels: Arc<Labels>) -> Environment<'static> {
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
    templates.add_filter("best_evidence", |fact: Serde<Fact>| {
        Value::from(Serde(Vec::from_iter(fact.0.best_evidence())))
    });
    templates.add_filter("period", |period: Serde<Period>| period.0.in_words());
    let [of_entities, of_relations] = [labels.clone(), labels.clone()];
    templates.add_filter("entity_name", move |id: &str| {
        of_entities.entity(id).map_or_else(|| readable(id), String::from)
    });
    templates
        .add_filter("relation_name", move |id: &str| of_relations.relation_or_id(id).to_owned());
    templates
        .add_filter("reason", move |objection: Serde<Objection>| objection.0.in_words(&labels));
    templates
}

/// The page's policy lets its own script run and nothing else, and load nothing.
fn render(template: &str, values: Value, beta: f64, labels: Labels) -> String {
    let script_hash = Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));
    let values = context!(
        script_hash,
        script => Value::from_safe_string(SCRIPT.into()),
        f_name => format!("F{beta}"),
        min_facts => MIN_FACTS_TO_MEASURE,
        ..values
    );
    let templates = templates(labels.into());
    let page = templates.get_template(template).and_then(|template| template.render(values));
    page.expect("the template fits the report")
}

impl Report {
    /// `ended` is the run's time, as RFC 3339. A page that `is_served` links to the server's others.
    pub fn to_html(&self, ended: &str, is_served: bool) -> String {
        let values = context!(report => Serde(self), date => ended.split('T').next(), is_served);
        render("run.html", values, self.settings.beta, self.labels.clone())
    }
}

impl EvaluationReport {
    pub fn to_html(&self) -> String {
        render(
            "evaluation.html",
            context!(report => Serde(self)),
            self.measuring.beta,
            Labels::default(),
        )
    }
}
