//! Renders a report as one self-contained page.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::Report;
use crate::calibrate::MIN_FACTS_TO_MEASURE;
use crate::extract::{Evidence, Objection};

impl Report {
    pub fn to_html(&self) -> String {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_filter("figure", |value: Option<f64>| {
            value.map_or("–".into(), |value| format!("{value:.3}"))
        });
        templates.add_filter("percent", |share: f64| format!("{:.0}%", share * 100.0));
        templates.add_filter("pieces", |evidence: Serde<Evidence>| {
            Value::from(Serde(evidence.0.pieces()))
        });
        templates.add_filter("reason", |objection: Serde<Objection>| objection.0.to_string());
        // The name's ending turns on the escaping of every value.
        let page = templates.render_named_str(
            "report.html",
            include_str!("report.html"),
            context!(report => Serde(self), min_facts => MIN_FACTS_TO_MEASURE),
        );
        page.expect("the template fits the report")
    }
}
