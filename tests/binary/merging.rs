//! Users add the published facts to their KB, and later nights must go on as if they had not.

use std::collections::BTreeMap;

use crate::support::{RUN, Scratch, Triple, accepted, assert_mentions, triple};
use crate::world::World;

/// A folder with one run, and with new text for the next.
fn after_one_night() -> (Scratch, BTreeMap<Triple, f64>) {
    let mut world = World::with(90, |_, index| index % 4 == 0);
    let scratch = world.scratch();
    scratch.run();
    world.sentences.clear();
    for _ in 0..20 {
        world.state(["Person", "Firm"], "S founded O.");
    }
    scratch.write("corpus/new.jsonl", world.jsonl());
    let published = scratch.published();
    (scratch, published)
}

fn pasted(facts: &BTreeMap<Triple, f64>) -> String {
    facts.keys().map(|fact| fact.join("\t") + "\n").collect()
}

#[test]
fn a_merge_changes_nothing_but_that_the_merged_facts_are_no_longer_new() {
    for flags in ["", "--keep-model"] {
        let (unmerged, first) = after_one_night();
        unmerged.ok(&format!("{RUN} {flags}"));
        let mut expected = unmerged.published();
        expected.retain(|fact, _| !first.contains_key(fact));
        assert!(expected.len() > 15, "{expected:?}");

        let (scratch, _) = after_one_night();
        scratch.write("kb/facts.tsv", scratch.read("kb/facts.tsv") + &pasted(&first));
        let printed = scratch.ok(&format!("{RUN} {flags}"));
        assert_mentions(&printed, &[&format!("also has {} that factmill published", first.len())]);
        assert_eq!(scratch.published(), expected);
        let graph = "SELECT * { GRAPH fm:kbGraph { ?s ?p ?o } }";
        assert_eq!(scratch.select(graph).len(), unmerged.select(graph).len() + first.len());

        // The night after still knows where those facts came from.
        scratch.ok(&format!("{RUN} {flags} --force"));
        assert_eq!(scratch.published(), expected);
        let (fact, probability) = expected.first_key_value().unwrap();
        let explained = scratch.ok(&format!("explain {}", fact.join(" ")));
        assert_mentions(&explained, &[&format!("Probability {probability:.3}")]);
        let merged = first.first_key_value().unwrap().0.join(" ");
        assert_mentions(&scratch.ok(&format!("explain {merged}")), &["the KB has it already"]);
    }
}

#[test]
fn an_export_is_known_by_its_columns_even_without_the_history() {
    let (scratch, first) = after_one_night();
    scratch.write("export.tsv", scratch.ok("export") + "founded\tAda\tQuill\t0.2\tfalse\n");
    scratch.ok(&format!("{RUN} --output without"));
    let mut expected = accepted(&scratch.ok("export --output without"));
    expected.retain(|fact, _| !first.contains_key(fact));
    scratch.ok(&format!("{RUN} --kb export.tsv --output with"));
    assert_eq!(accepted(&scratch.ok("export --output with")), expected);
    assert!(!scratch.ok("convert --kb export.tsv").contains("Quill"), "it was not accepted");
}

#[test]
fn a_kb_of_nothing_but_an_export_is_learned_from() {
    let (scratch, _) = after_one_night();
    scratch.write("export.tsv", scratch.ok("export"));
    assert_mentions(
        &scratch.ok("train --kb export.tsv --corpus corpus --model model"),
        &["founded"],
    );
}

#[test]
fn a_merged_fact_still_rules_out_a_second_object() {
    let scratch = World::new().scratch();
    scratch.write(
        "corpus/new.jsonl",
        World::default().add("[Tomalesi] was born in [Ruvanipo].").jsonl(),
    );
    scratch.run();
    assert!(scratch.published().contains_key(&triple("born_in", "Tomalesi", "Ruvanipo")));
    scratch.write("kb/more.tsv", "relation\tsubject\tobject\nborn_in\tTomalesi\tRuvanipo\n");
    scratch.write(
        "corpus/new.jsonl",
        World::default().add("[Tomalesi] was born in [Kedamu].").jsonl(),
    );
    scratch.run();
    assert!(scratch.published().keys().all(|[_, subject, _]| subject != "Tomalesi"));
    assert_mentions(&scratch.read("output/current/conflicts.tsv"), &["Kedamu", "kb_differs"]);
}
