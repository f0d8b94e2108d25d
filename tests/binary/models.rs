//! `train` and `extract`.

use crate::support::{accepted, candidates, triple};
use crate::world::World;

const TRAIN: &str = "train --kb kb --corpus corpus --model models/first";
const EXTRACT: &str = "extract --model models/first --corpus";

#[test]
fn a_saved_model_reads_new_text_in_the_right_direction() {
    let scratch = World::new().scratch();
    scratch.ok(TRAIN);
    let text = World::default()
        .add("[Ada] was a pupil of [Bo].")
        .add("[Cy] taught [Di].")
        .add("[Ed] sat next to [Flo].");
    scratch.write("new.jsonl", text.jsonl());
    let found = candidates(&scratch.ok(&format!("{EXTRACT} new.jsonl")));
    assert!(found.keys().eq(&[triple("mentor_of", "Bo", "Ada"), triple("mentor_of", "Cy", "Di")]));

    let all = scratch.ok(&format!("{EXTRACT} new.jsonl --min-probability 0"));
    assert_eq!(candidates(&all).len(), 3 * 2 * 3);
    assert!(accepted(&all).keys().eq(found.keys()));
    assert_eq!(candidates(&scratch.ok(&format!("{EXTRACT} new.jsonl --min-probability 1"))), found);

    scratch.write("known.tsv", "mentor_of\tCy\tDi\n");
    let rest = candidates(&scratch.ok(&format!("{EXTRACT} new.jsonl --kb known.tsv")));
    assert!(rest.keys().eq(&[triple("mentor_of", "Bo", "Ada")]));
}

#[test]
fn a_run_keeps_the_model_that_train_would_write() {
    let scratch = World::new().scratch();
    scratch.ok(TRAIN);
    scratch.run();
    let [trained, kept] = ["models/first", "output/current/model"]
        .map(|path| std::fs::read(scratch.path(path)).unwrap());
    assert!(trained == kept);
}

#[test]
fn a_run_doubts_what_the_kb_lacks_and_extract_does_not() {
    let scratch = World::new().scratch();
    scratch.run();
    let by_text =
        accepted(&scratch.ok("extract --model output/current/model --kb kb --corpus corpus"));
    let published = scratch.published();
    assert!(
        !published.is_empty()
            && published.iter().all(|(fact, probability)| *probability < by_text[fact])
    );
    scratch.ok("run --kb kb --corpus corpus --kb-coverage 1 --output complete");
    assert!(accepted(&scratch.ok("export --output complete")).is_empty());
}

#[test]
fn a_damaged_or_foreign_model_is_refused_by_name() {
    let scratch = World::new().scratch();
    scratch.ok(TRAIN);
    let model = std::fs::read(scratch.path("models/first")).unwrap();
    let mut flipped = model.clone();
    flipped[model.len() / 2] ^= 1;
    for (bytes, cause) in [
        (&flipped[..], "damaged"),
        (&model[..model.len() - 1], "damaged"),
        (&model[..18], "damaged"),
        (&[b"factmill model 99", &model[16..]].concat(), "format version 99"),
        (b"relation\tsubject\tobject\n", "not a factmill model"),
        (b"", "not a factmill model"),
    ] {
        scratch.write("models/first", bytes);
        scratch.fails(&format!("{EXTRACT} corpus"), 1, &["models/first", cause]);
    }
}

#[test]
fn train_replaces_only_a_model() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.fails(
        "train --kb kb --corpus corpus --model kb/facts.tsv",
        1,
        &["will not be replaced"],
    );
    assert_eq!(scratch.read("kb/facts.tsv"), world.kb_tsv());
    scratch.ok(TRAIN);
    scratch.ok(TRAIN);
}

#[test]
fn an_accent_is_the_same_however_it_is_composed() {
    let scratch = World::new().scratch();
    scratch.ok(TRAIN);
    scratch.write("new.jsonl", World::default().add("[Zoë] taught [Bo].").jsonl());
    scratch.write("known.tsv", "mentor_of\tZoe\u{308}\tBo\n");
    assert_eq!(accepted(&scratch.ok(&format!("{EXTRACT} new.jsonl"))).len(), 1);
    assert_eq!(accepted(&scratch.ok(&format!("{EXTRACT} new.jsonl --kb known.tsv"))).len(), 0);
}

#[test]
fn hints_that_training_never_had_do_not_lower_the_bar() {
    let world = World::new().add("[Ada] sat next to [Bo].").add("[Ada] once visited [Tarn].");
    let mut kb = world.clone();
    kb.kb.extend([triple("founded", "Ada", "Quill"), triple("founded", "Bo", "Ink")]);
    let scratch = kb.scratch();
    scratch.ok(TRAIN);
    let found = accepted(&scratch.ok(&format!("{EXTRACT} corpus --kb kb")));
    assert!(found.keys().eq(&world.hidden));
}
