//! Only what the text asserts is evidence.

use crate::support::{about, triple};
use crate::world::World;

#[test]
fn a_sentence_that_does_not_assert_gives_no_fact() {
    let mut world = World::new();
    let doubted = [
        "S never founded O.",
        "If S had founded O, all would differ.",
        "S was rumoured to have founded O.",
        "It is not true that S founded O.",
        "Perhaps S founded O.",
        "S founded O?",
        "S never founded a thing, and bought a chair from O.",
    ];
    let doubted = doubted.map(|wording| world.state(["Person", "Firm"], wording));
    let asserted = ["S, who never drank, founded O.", "Although she never studied, S founded O."];
    let asserted = asserted.map(|wording| world.state(["Person", "Firm"], wording));
    let scratch = world.scratch();
    scratch.run();
    let found = scratch.ok("extract --model output/current/model --corpus corpus");
    for [subject, _] in doubted {
        assert!(!found.contains(&subject), "{found}");
    }
    for [subject, object] in asserted {
        assert!(found.contains(&format!("founded\t{subject}\t{object}")), "{subject}");
    }
}

#[test]
fn a_doubting_sentence_is_kept_with_its_speaker_and_adds_nothing() {
    let world = World::new().add("[Ada] founded [Quill].");
    let scratch = world.scratch();
    scratch.run();
    let probability = scratch.published()[&triple("founded", "Ada", "Quill")];
    let world = world
        .add("Cal Dorn denied that [Ada] founded [Quill].")
        .add("[Ada] never bought a chair from [Quill].");
    scratch.write("corpus/text.jsonl", world.jsonl());
    scratch.ok("run --kb kb --corpus corpus --keep-model");
    assert_eq!(scratch.published()[&triple("founded", "Ada", "Quill")], probability);
    let about_ada = |rest: &str| {
        scratch.select(&format!(
            "SELECT * {{ GRAPH fm:evidenceGraph {{ [] rdf:subject entity:Ada; {rest} }} }}"
        ))
    };
    assert_eq!(
        about_ada("fm:doubtedBy [ fm:doubt ?a; fm:cue ?b; fm:saidBy ?c ]"),
        [["denied", "denied that", "Cal Dorn"]]
    );
    assert_eq!(about_ada("fm:doubtedBy/fm:text ?text").len(), 1);
    assert_eq!(about_ada("prov:wasDerivedFrom/fm:text ?text"), [["Ada founded Quill."]]);
}

#[test]
fn a_relation_that_is_worded_with_a_cue_keeps_such_sentences() {
    let mut world = World::new();
    for n in 0..60 {
        let [one, other] =
            world.state(["Person", "Person"], ["S attacked O.", "S is not supporting O."][n % 2]);
        world.add_fact(triple("opposes", &one, &other), n % 5 == 0);
        let [one, other] = world.state(["Person", "Person"], "S is supporting O.");
        world.add_fact(triple("supports", &one, &other), n % 5 == 0);
    }
    for wording in [
        "S never attacked O.",
        "If S is not supporting O, we lose.",
        "It is not true that S is not supporting O.",
    ] {
        world.state(["Person", "Person"], wording);
    }
    let scratch = world.scratch();
    scratch.run();
    assert!(scratch.published().keys().all(|fact| world.hidden.contains(fact)));
    assert_eq!(scratch.pairs("opposes").len(), 12);
    let relations = &scratch.report()["relations"];
    assert_eq!(about(relations, "opposes")["cues_as_features"], serde_json::json!(["negated"]));
    assert_eq!(about(relations, "supports")["cues_as_features"], serde_json::json!([]));
}

#[test]
fn words_that_the_cue_takes_for_granted_still_count() {
    let mut world = World::new();
    for n in 0..60 {
        let wording = [
            "S married O.",
            "S thanked his wife O.",
            "S met his wife O.",
            "S left with his wife O.",
        ][n % 4];
        let [one, other] = world.state(["Person", "Person"], wording);
        world.add_fact(triple("spouse", &one, &other), n % 5 == 0);
    }
    let scratch = world
        .add("[Al] never forgave his wife [Bea].")
        .add("[Cy] never married his cousin [Di].")
        .scratch();
    scratch.run();
    let found = scratch.ok("extract --model output/current/model --corpus corpus");
    assert!(found.contains("spouse\tAl\tBea") && !found.contains("Cy"), "{found}");
}
