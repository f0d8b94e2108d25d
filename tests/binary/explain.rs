//! `explain`.

use std::fs;

use crate::support::{Outcome, assert_mentions, triple};
use crate::world::World;

#[test]
fn a_published_fact_is_taken_apart() {
    let scratch = World::new().add("In Tarn, [Ada] founded [Quill].").scratch();
    scratch.run();
    let probability =
        format!("probability {:.6}", scratch.published()[&triple("founded", "Ada", "Quill")]);
    // From another folder, with no word of where the inputs are.
    let mut command = scratch.command("explain founded Ada Quill --output ../output");
    let explained = Outcome::of(command.current_dir(scratch.path("kb"))).expect(0);
    assert_mentions(
        &explained.stdout,
        &[
            "is published in run 1",
            &probability,
            "threshold 0.",
            "In Tarn, [Ada] founded [Quill].",
            "text.jsonl, line 301",
            "classifier",
            "between the mentions \"founded\"",
            "pattern {subject:name}",
        ],
    );
    assert!(!explained.stderr.contains("warning"));
}

#[test]
fn each_cause_of_not_publishing_is_named() {
    let mut world = World::new()
        .add("[Ada] never founded [Quill].")
        .add("[Bo] sat next to [Cy].")
        .add("[Di] founded [Ink].");
    world.kb.push(triple("founded", "Di", "Ink"));
    let scratch = world.scratch();
    scratch.run();
    for (fact, cause) in [
        ("founded Ada Quill", "it is negated (\"never\")"),
        ("mentor_of Bo Cy", "under the threshold"),
        ("founded Di Ink", "the KB has it already"),
        ("founded Ada Ink", "no sentence mentions both"),
        ("founded ada Ink", "no pair in the corpus has the id ada"),
    ] {
        assert_mentions(
            &scratch.ok(&format!("explain {fact}")),
            &["is not published in run 1", cause],
        );
    }
    scratch.fails("explain foundd Ada Quill", 1, &["did you mean founded?"]);
}

#[test]
fn inputs_that_moved_or_changed_are_noticed() {
    let scratch = World::new().add("[Ada] founded [Quill].").scratch();
    scratch.run();
    fs::rename(scratch.path("corpus"), scratch.path("moved")).unwrap();
    scratch.fails("explain founded Ada Quill", 1, &["corpus", "give --kb and --corpus"]);
    scratch.write("moved/more.jsonl", World::default().add("[Bo] founded [Ink].").jsonl());
    let explained = scratch.try_run("explain founded Bo Ink --corpus moved").expect(0);
    assert_mentions(&explained.stderr, &["the inputs have changed"]);
    assert_mentions(&explained.stdout, &["would be with these inputs"]);
    let by_model = scratch.ok("explain founded Bo Ink --model output/current/model --corpus moved");
    assert_mentions(&by_model, &["founded(Bo, Ink) is accepted."]);
}
