//! Renders a report as one self-contained page.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::Report;
use crate::calibrate::MIN_FACTS_TO_MEASURE;
use crate::extract::Evidence;

impl Report {
    pub fn to_html(&self) -> String {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_filter("figure", |value: Option<f64>| {
            value.map_or("–".into(), |value| format!("{value:.3}"))
        });
        templates.add_filter("percent", |share: f64| format!("{:.0}%", share * 100.0));
        templates.add_filter("pieces", |evidence: Serde<Evidence>| {
            Value::from(Serde(pieces(&evidence.0)))
        });
        // The name's ending turns on the escaping of every value.
        let page = templates.render_named_str(
            "report.html",
            include_str!("report.html"),
            context!(report => Serde(self), min_facts => MIN_FACTS_TO_MEASURE),
        );
        page.expect("the template fits the report")
    }
}

/// A sentence cut at its mentions. Every second piece is a mention.
fn pieces(evidence: &Evidence) -> Vec<String> {
    let [first, second] =
        [evidence.subject.min(evidence.object), evidence.subject.max(evidence.object)];
    let cuts = [0, first[0], first[1], second[0], second[1], u32::MAX];
    cuts.windows(2).map(|cut| evidence.slice([cut[0], cut[1]])).collect()
}
