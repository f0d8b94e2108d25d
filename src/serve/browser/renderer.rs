//! Fills in the pages' templates.

use std::sync::Arc;

use minijinja::{Environment, Value};

use crate::graph::report;
use crate::ingest::kb::{Kb, Labels, entity_name};
use crate::util::readable;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("templates/", $name)))),*] };
}

const TEMPLATES: [(&str, &str); 12] = sources![
    "layout.html",
    "facts.html",
    "home.html",
    "search.html",
    "entity.html",
    "relation_facts.html",
    "fact.html",
    "changes.html",
    "query.html",
    "review.html",
    "refusal.html",
    "site.css"
];

/// For one run, whose names it knows.
pub struct Renderer {
    templates: Environment<'static>,
}

impl Renderer {
    pub fn new(kb: Arc<Kb>, labels: Arc<Labels>) -> Self {
        let mut templates = report::templates(labels.clone());
        for (name, source) in TEMPLATES {
            templates.add_template(name, source).expect("the templates are valid");
        }
        let of_relations = labels.clone();
        templates.add_filter("relation_name", move |id: &str| {
            of_relations.relation(id).map_or_else(|| readable(id), String::from)
        });
        templates.add_filter("entity_name", move |id: &str| {
            labels.entity(id).map_or_else(|| entity_name(&kb, id, None), String::from)
        });
        templates.add_filter("in_url", |text: &str| {
            form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
        });
        templates.add_test("web_address", |url: &str| {
            url.split_once("://").is_some_and(|(scheme, _)| {
                ["http", "https"].contains(&&*scheme.to_ascii_lowercase())
            })
        });
        Self { templates }
    }

    pub fn render(&self, template: &str, values: Value) -> String {
        let page =
            self.templates.get_template(template).and_then(|template| template.render(values));
        page.unwrap_or_else(|error| {
            panic!("the template {template} does not fit its values: {error}")
        })
    }
}
