//! One set of checks that every extractor must pass alone.

use crate::support::{RUN, Scratch, accepted};
use crate::world::World;

const RULES: &str = "
[[rule]]
name = 'founded'
relation = 'founded'
pattern = ['{subject} (founded | set up) {object}', '{object} was started by {subject}']
[[rule]]
name = 'born'
relation = 'born_in'
pattern = ['{subject} was born in {object}', 'born in {object} , {subject}', '{object} is the birthplace of {subject}']
[[rule]]
name = 'taught'
relation = 'mentor_of'
pattern = ['{subject} (taught | trained) {object}', '{object} was a pupil of {subject}']
";

/// Calls `check` with each extractor's flags.
fn for_each(world: &World, check: impl Fn(&Scratch, &str)) {
    for extractor in ["classifier", "patterns", "rules"] {
        let scratch = world.scratch();
        scratch.write("rules.toml", RULES);
        println!("with {extractor}");
        check(&scratch, &format!("--rules rules.toml --extractors {extractor}"));
    }
}

#[test]
fn each_finds_the_hidden_facts_and_names_its_sentences() {
    let world = World::new();
    for_each(&world, |scratch, flags| {
        scratch.ok(&format!("{RUN} {flags}"));
        let published = scratch.published();
        assert!(published.keys().all(|fact| world.hidden.contains(fact)));
        assert!(published.len() * 10 >= world.hidden.len() * 9);
        let found_by =
            scratch.select("SELECT ?by { GRAPH ?g { [] prov:wasDerivedFrom/fm:foundBy ?by } }");
        let extractor = &flags.rsplit(' ').next().unwrap()[..4];
        assert!(
            found_by.len() == published.len()
                && found_by.iter().all(|by| by[0].starts_with(extractor))
        );
    });
}

#[test]
fn each_gives_the_same_bytes_on_any_threads_and_survives_saving() {
    for_each(&World::new().add("[Ada] never founded [Quill]."), |scratch, flags| {
        for threads in [1, 3] {
            scratch.ok(&format!(
                "train --kb kb --corpus corpus --model {threads} --threads {threads} {flags}"
            ));
        }
        let [one, three] = ["1", "3"].map(|model| std::fs::read(scratch.path(model)).unwrap());
        assert!(one == three);
        let found = accepted(&scratch.ok("extract --model 1 --kb kb --corpus corpus"));
        assert!(found.len() >= 33 && found.keys().all(|fact| fact[1] != "Ada"));
        scratch.write("empty.jsonl", "");
        assert!(accepted(&scratch.ok("extract --model 1 --corpus empty.jsonl")).is_empty());
    });
}

#[test]
fn none_finds_anything_when_the_labels_have_nothing_to_do_with_the_text() {
    let mut world = World::default();
    for n in 0..600 {
        let wording = ["S founded O.", "S taught O.", "S was born in O.", "S met O."][n % 4];
        let [one, other] = world.state(["Person", "Thing"], wording);
        let relation = ["founded", "born_in", "mentor_of"].get(n / 4 % 9);
        world.kb.extend(relation.map(|relation| [relation.to_string(), one, other]));
    }
    for_each(&world, |scratch, flags| {
        scratch.ok(&format!("{RUN} {flags}"));
        assert_eq!(scratch.published().len(), 0);
    });
}

#[test]
fn the_choice_of_extractors_is_checked() {
    let scratch = World::new().scratch();
    scratch.fails(&format!("{RUN} --extractors neural"), 2, &["classifier, patterns, rules"]);
    scratch.fails(&format!("{RUN} --extractors rules"), 2, &["--rules"]);
}

#[cfg(not(feature = "neural"))]
#[test]
fn a_build_without_encoders_says_how_to_get_them() {
    let scratch = World::new().scratch();
    for flag in ["--neural", "--neural-tagger"] {
        scratch.fails(&format!("{RUN} {flag} some/model"), 1, &["some/model", "--features neural"]);
    }
}
