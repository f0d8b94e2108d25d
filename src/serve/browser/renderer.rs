//! Fills in the pages' templates.

use minijinja::{Environment, Value};

use super::verdict_cache::VerdictCache;
use crate::graph::report;
use crate::util::readable;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("templates/", $name)))),*] };
}

pub const TEMPLATES: [(&str, &str); 12] = sources![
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

pub struct Browser {
    templates: Environment<'static>,
    pub verdicts: VerdictCache,
}

impl Browser {
    pub fn new() -> Self {
        let mut templates = report::templates();
        for (name, source) in TEMPLATES {
            templates.add_template(name, source).expect("the templates are valid");
        }
        templates.add_filter("label", |id: &str| readable(id));
        templates.add_filter("in_url", |text: &str| {
            form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
        });
        templates.add_test("web_address", |url: &str| {
            url.split_once("://").is_some_and(|(scheme, _)| {
                ["http", "https"].contains(&&*scheme.to_ascii_lowercase())
            })
        });
        Self { templates, verdicts: VerdictCache::default() }
    }

    pub fn render(&self, template: &str, values: Value) -> String {
        let page =
            self.templates.get_template(template).and_then(|template| template.render(values));
        page.unwrap_or_else(|error| {
            panic!("the template {template} does not fit its values: {error}")
        })
    }
}
