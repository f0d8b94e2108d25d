//! Reads files of rules, and runs their examples.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::parser::{SyntaxError, WordLists, either, parse_entry, parse_pattern};
use super::{MarkedSentence, Rule, Rules};
use crate::ingest::input::{checked_id, list_toml_files};
use crate::ingest::kb::Kb;
use crate::util::toml_file::{Faults, Keys, TomlFile};

const DEFAULT_CONFIDENCE: f64 = 0.9;
const MAX_RULES: usize = 10_000;

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a sentence, or { text = \"…\", facts = [[\"subject\", \"object\"]] }"
)]
enum Example {
    Sentence(String),
    WithFacts { text: String, facts: Vec<[String; 2]> },
}

/// The rules that have no fault, and all faults that were found. A failed example is a fault.
pub fn load(paths: &[PathBuf]) -> (Rules, Faults) {
    let (mut rules, mut faults) = (BTreeMap::new(), Faults::default());
    let mut existing = Vec::new();
    for path in paths {
        match list_toml_files(std::slice::from_ref(path)) {
            Ok(_) => existing.push(path.clone()),
            Err(error) => faults.add(path, error),
        }
    }
    for file in list_toml_files(&existing).unwrap_or_default() {
        if let Some(toml) = TomlFile::read(&file.path, &mut faults) {
            read_file(&toml, &mut rules, &mut faults);
        }
    }
    (Rules(rules.into_values().collect()), faults)
}

fn read_file(toml: &TomlFile, rules: &mut BTreeMap<String, Rule>, faults: &mut Faults) {
    let Some(mut keys) = toml.keys(faults) else { return };
    let mut reader = Reader { toml, lists: WordLists::new(), faults };
    for table in keys.tables("words", reader.faults) {
        for (name, entries) in table.named_lists::<String>(reader.faults) {
            let parsed = entries
                .iter()
                .filter_map(|entry| reader.parsed(entry, parse_entry(entry.get_ref())));
            let list = either(parsed.collect());
            reader.lists.insert(name, list);
        }
    }
    for table in keys.tables("rule", reader.faults) {
        let start = table.span.start;
        if rules.len() == MAX_RULES {
            return reader.fail(start, format!("there are more than {MAX_RULES} rules"));
        }
        if let Some(earlier) =
            reader.rule(table).and_then(|rule| rules.insert(rule.name.clone(), rule))
        {
            reader.fail(start, format!("another rule has the name {}", earlier.name));
        }
    }
    keys.finish(faults);
}

struct Reader<'a> {
    toml: &'a TomlFile,
    lists: WordLists,
    faults: &'a mut Faults,
}

impl Reader<'_> {
    fn fail(&mut self, byte: usize, message: String) {
        self.faults.0.push(self.toml.fault(byte, message));
    }

    fn parsed<T>(&mut self, text: &Spanned<String>, result: Result<T, SyntaxError>) -> Option<T> {
        result.map_err(|error| self.fail(self.toml.byte_within(text, error.at), error.message)).ok()
    }

    fn id(&mut self, keys: &mut Keys, key: &'static str) -> Option<String> {
        let text: Spanned<String> = keys.take(key, self.faults)?;
        checked_id(text.get_ref(), key)
            .map(String::from)
            .map_err(|cause| self.fail(text.span().start, cause))
            .ok()
    }

    fn rule(&mut self, mut keys: Keys) -> Option<Rule> {
        let (start, faults_before) = (keys.span.start, self.faults.0.len());
        keys.require(&["name", "relation", "pattern"], self.faults);
        let (name, relation) = (self.id(&mut keys, "name"), self.id(&mut keys, "relation"));
        let texts: Vec<Spanned<String>> = keys.list("pattern", self.faults);
        let patterns: Vec<_> = texts
            .iter()
            .filter_map(|text| self.parsed(text, parse_pattern(text.get_ref(), &self.lists)))
            .collect();
        let is_veto = keys.value("veto", self.faults).unwrap_or(false);
        let stated: Option<Spanned<f64>> = keys.take("confidence", self.faults);
        match &stated {
            Some(stated) if is_veto => {
                self.fail(stated.span().start, "a veto has no confidence".into())
            }
            Some(stated) if !(0.01..=1.0).contains(stated.get_ref()) => {
                self.fail(stated.span().start, "confidence must be from 0.01 to 1".into());
            }
            _ => {}
        }
        let phrases = keys.value("phrases", self.faults).unwrap_or(false);
        let wanted: Vec<Spanned<Example>> = keys.list("must_match", self.faults);
        let unwanted: Vec<Spanned<String>> = keys.list("must_not_match", self.faults);
        if texts.is_empty() && self.faults.0.len() == faults_before {
            self.fail(start, "the rule has no pattern".into());
        }
        let is_whole = !patterns.is_empty() && patterns.len() == texts.len();
        keys.finish(self.faults);
        let confidence = (!is_veto).then(|| stated.map_or(DEFAULT_CONFIDENCE, Spanned::into_inner));
        let rule = Rule { name: name?, relation: relation?, confidence, phrases, patterns };
        is_whole.then(|| {
            self.run_examples(&rule, wanted, unwanted);
            rule
        })
    }

    fn run_examples(
        &mut self,
        rule: &Rule,
        wanted: Vec<Spanned<Example>>,
        unwanted: Vec<Spanned<String>>,
    ) {
        let wanted = wanted.into_iter().map(|example| {
            let start = example.span().start;
            match example.into_inner() {
                Example::Sentence(text) => (start, text, None),
                Example::WithFacts { text, facts } => (start, text, Some(facts)),
            }
        });
        let unwanted = unwanted
            .into_iter()
            .map(|text| (text.span().start, text.into_inner(), Some(Vec::new())));
        let show = |facts: &[[String; 2]]| {
            let each = facts
                .iter()
                .map(|[subject, object]| format!("{}({subject}, {object})", rule.relation));
            each.collect::<Vec<_>>().join(", ")
        };
        for (start, text, expected) in wanted.chain(unwanted) {
            let attempt = match MarkedSentence::parse(&text) {
                Ok(sentence) => rule.attempt(&sentence, &Kb::default()),
                Err(cause) => {
                    self.fail(start, cause);
                    continue;
                }
            };
            let (name, found) = (&rule.name, &attempt.facts);
            let message = match expected {
                Some(none) if none.is_empty() && found.is_empty() => continue,
                Some(none) if none.is_empty() => {
                    format!("{name} must not match this, and gives {}", show(found))
                }
                _ if found.is_empty() => {
                    format!("{name} does not match this example: {}", attempt.miss)
                }
                Some(facts)
                    if !(facts.iter().all(|fact| found.contains(fact))
                        && found.iter().all(|fact| facts.contains(fact))) =>
                {
                    format!("{name} gives {}, and not {}", show(found), show(&facts))
                }
                _ => continue,
            };
            self.fail(start, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::util::testing::{seeded, temporary_file};

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn any_pattern_and_example_give_a_rule_or_a_fault(
            parts in prop::collection::vec(r"([a-cé ]|\.\.\.|[()|?!@~*/<>`{},2]|<name>|<end>){0,6}", 3),
            example in r"([abé,.?\(\) ]|\[A\]|\[Bé\|X\]| and | not |'s| such as |n't){0,12}",
        ) {
            let pattern = format!("{} {{subjects}} {} {{objects}} {}", parts[0], parts[1], parts[2]);
            let rule = format!("[[rule]]\nname = 'r'\nrelation = 'r'\npattern = '{pattern}'\nphrases = true\nmust_not_match = \"{example}\"");
            let (_folder, path) = temporary_file("r.toml", rule);
            let (rules, faults) = super::load(&[path]);
            prop_assert!(rules.all().len() + faults.0.len() > 0);
        }
    }
}
