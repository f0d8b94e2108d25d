//! Runs into a folder that already has runs.

use std::collections::BTreeSet;
use std::fs::{self, File};

use oxigraph::sparql::SparqlEvaluator;
use oxigraph::store::Store;

use crate::support::{RUN, Scratch, assert_mentions, triple};
use crate::world::World;

const FOUNDED: &str = "[Bavedilo] founded [Kurimota].";
const BORN: &str = "[Tomalesi] was born in [Ruvanipo].";

fn jsonl(sentence: &str) -> String {
    World::default().add(sentence).jsonl()
}

/// A folder with one run, whose corpus has `FOUNDED` in a file of its own.
pub fn after_one_night() -> (World, Scratch) {
    let world = World::new();
    let scratch = world.scratch();
    scratch.write("corpus/extra.jsonl", jsonl(FOUNDED));
    scratch.run();
    (world, scratch)
}

#[track_caller]
fn assert_equals_a_run_from_scratch(scratch: &Scratch, flags: &str) {
    let _ = fs::remove_dir_all(scratch.path("fresh"));
    scratch.ok(&format!("{RUN} --output fresh {flags}"));
    assert!(
        scratch.ok("export --format nquads") == scratch.ok("export --format nquads --output fresh")
    );
}

/// Each change but the rescorings, as `change subject reason`.
pub fn diff(scratch: &Scratch) -> Vec<String> {
    let tsv = scratch.ok("diff --format tsv");
    assert!(tsv.starts_with("change\trelation\tsubject\tobject\tbefore\tafter\treason\n"));
    let rows = tsv.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    rows.filter(|row| row[0] != "rescored").map(|row| [row[0], row[2], row[6]].join(" ")).collect()
}

fn stored_runs(scratch: &Scratch) -> BTreeSet<String> {
    fs::read_dir(scratch.path("output/runs"))
        .unwrap()
        .map(|run| run.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn only_new_content_is_read() {
    let (_, scratch) = after_one_night();
    scratch.write("corpus/new.jsonl", jsonl(BORN));
    fs::rename(scratch.path("corpus/text.jsonl"), scratch.path("corpus/renamed.jsonl")).unwrap();
    assert_mentions(&scratch.run(), &["Read 1 of 4 files"]);
    assert_equals_a_run_from_scratch(&scratch, "");
}

#[test]
fn an_edit_that_keeps_size_and_date_is_a_change_and_so_is_a_setting() {
    let (_, scratch) = after_one_night();
    let path = scratch.path("corpus/extra.jsonl");
    let date = path.metadata().unwrap().modified().unwrap();
    scratch.write("corpus/extra.jsonl", jsonl(FOUNDED).replace("Kurimota", "Kurimotu"));
    File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
    scratch.run();
    assert!(scratch.published().contains_key(&triple("founded", "Bavedilo", "Kurimotu")));
    assert_mentions(&scratch.ok(&format!("{RUN} --seed 3")), &["Read 0 of 3 files"]);
    assert_equals_a_run_from_scratch(&scratch, "--seed 3");
}

#[test]
fn a_kb_whose_reading_depends_on_the_corpus_follows_it() {
    let (world, scratch) = after_one_night();
    scratch.write("kb/facts.tsv", world.kb_tsv() + "founded\tAda\t\"Ink,_Inc\"\n");
    scratch.run();
    scratch.write("corpus/new.jsonl", jsonl("[Ada] founded [Ink|\"Ink,_Inc\"]."));
    scratch.run();
    assert_equals_a_run_from_scratch(&scratch, "");
}

#[test]
fn a_damaged_or_deleted_cache_is_rebuilt() {
    let (_, scratch) = after_one_night();
    let cache = scratch.path("output/.factmill/cache");
    for (folder, fill) in [("shards", 1), ("catalogue", 0xff), ("catalogue", 0), ("", 0)] {
        for file in fs::read_dir(cache.join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
            if file.is_file() {
                fs::write(&file, vec![fill; fs::read(&file).unwrap().len()]).unwrap();
            } else if folder.is_empty() {
                fs::remove_dir_all(file).unwrap();
            }
        }
        assert_mentions(&scratch.ok(&format!("{RUN} --force")), &["Read 3 of 3 files"]);
        assert_eq!(fs::read_dir(cache.join("shards")).unwrap().count(), 3);
    }
    assert_equals_a_run_from_scratch(&scratch, "");
}

#[test]
fn a_damaged_run_is_replaced() {
    let (_, scratch) = after_one_night();
    scratch.write("output/current/facts.tsv", "");
    assert_mentions(&scratch.try_run(RUN).expect(0).stderr, &["facts.tsv is damaged"]);
    assert_equals_a_run_from_scratch(&scratch, "");
}

#[test]
fn deleted_text_retracts_its_fact_and_the_next_night_changes_nothing() {
    let (_, scratch) = after_one_night();
    fs::remove_file(scratch.path("corpus/extra.jsonl")).unwrap();
    scratch.run();
    assert_eq!(diff(&scratch), ["retracted Bavedilo text gone"]);
    for flags in ["", "--keep-model", "--threads 1 --memory 1GiB"] {
        assert_mentions(&scratch.ok(&format!("{RUN} {flags}")), &["Nothing changed"]);
    }
    assert_eq!(scratch.ok("diff --format tsv").lines().count(), 1);
    assert_eq!(stored_runs(&scratch).len(), 2);
}

#[test]
fn a_kept_model_scores_only_what_changed_and_diff_says_why() {
    let (world, scratch) = after_one_night();
    let (before, model) =
        (scratch.published(), fs::read(scratch.path("output/current/model")).unwrap());
    scratch.write("corpus/text.jsonl", jsonl(BORN) + &world.jsonl());
    scratch.write("kb/more.tsv", "founded\tBavedilo\tKurimota\n");
    let printed = scratch.ok(&format!("{RUN} --keep-model"));
    assert_mentions(
        &printed,
        &[
            &format!("rescored {} of 302 pairs", before.len() + 1),
            "1 added, 1 retracted, 0 rescored",
        ],
    );
    assert_eq!(diff(&scratch), ["added Tomalesi new text", "retracted Bavedilo now in the KB"]);
    assert!(fs::read(scratch.path("output/current/model")).unwrap() == model);
    let lines = scratch.select("SELECT (MIN(?line) AS ?m) { GRAPH ?g { [] rdf:predicate relation:founded; prov:wasDerivedFrom/fm:line ?line } }");
    assert_eq!(lines, [["2"]]);

    fs::remove_file(scratch.path("kb/more.tsv")).unwrap();
    scratch.ok(&format!("{RUN} --keep-model"));
    assert_eq!(diff(&scratch), ["added Bavedilo KB changed"]);
    scratch.fails(&format!("{RUN} --keep-model --beta 1"), 1, &["run without --keep-model"]);
    scratch.run();
    assert_mentions(&scratch.ok("diff"), &["rescored", "new model"]);
    assert_equals_a_run_from_scratch(&scratch, "");
}

#[test]
fn a_fact_keeps_the_run_that_first_found_it() {
    let (_, scratch) = after_one_night();
    let run_of = |subject: &str| {
        scratch.select(&format!(
            "SELECT ?run ?time {{ GRAPH ?g {{ ?fact rdf:subject entity:{subject} }}
               GRAPH fm:runsGraph {{ ?fact fm:firstFoundBy ?run . ?run prov:endedAtTime ?time }} }}"
        ))
    };
    let first = run_of("Bavedilo");
    scratch.write("corpus/new.jsonl", jsonl(BORN));
    scratch.ok(&format!("{RUN} --keep-runs 1"));
    scratch.ok(&format!("{RUN} --keep-runs 1 --seed 1"));
    assert_eq!(run_of("Bavedilo"), first);
    assert_ne!(run_of("Tomalesi")[0][0], first[0][0]);
}

#[test]
fn an_outside_store_follows_the_update_files() {
    let (_, scratch) = after_one_night();
    let store = Store::new().unwrap();
    let follow = |file: &str| {
        SparqlEvaluator::new()
            .parse_update(&scratch.read(file))
            .unwrap()
            .on_store(&store)
            .execute()
            .unwrap();
        let held: BTreeSet<String> =
            store.iter().map(|quad| format!("{} .", quad.unwrap())).collect();
        assert_eq!(
            held,
            scratch.ok("export --format ntriples").lines().map(String::from).collect()
        );
    };
    follow("output/current/update.ru");
    scratch.write("corpus/extra.jsonl", jsonl("[Tomalesi|} ; DROP ALL #] was born in [Ruvanipo]."));
    for flags in ["", "--base urn:moved:"] {
        scratch.ok(&format!("{RUN} {flags}"));
        follow("output/current/update.ru");
    }
    scratch.ok("rollback");
    follow("output/runs/000003/undo.ru");
}

#[test]
fn a_rollback_holds_until_a_run_is_forced() {
    let (_, scratch) = after_one_night();
    scratch.fails("rollback", 1, &["no run before"]);
    let first = scratch.ok("export");
    scratch.write("corpus/new.jsonl", jsonl(BORN));
    scratch.run();
    scratch.ok("rollback");
    assert_eq!(diff(&scratch), ["retracted Tomalesi rollback"]);
    assert_mentions(&scratch.try_run(RUN).expect(0).stderr, &["a rollback holds run 000001"]);
    scratch.write("corpus/third.jsonl", jsonl("[Ada] taught [Bo]."));
    scratch.fails(RUN, 1, &["a rollback holds run 000001", "--force"]);
    assert_eq!(scratch.ok("export"), first);
    scratch.ok(&format!("{RUN} --force"));
    assert_ne!(scratch.ok("export"), first);
    scratch.ok(&format!("{RUN} --seed 1"));
}

#[test]
fn old_runs_are_pruned_and_a_users_files_are_not() {
    let (_, scratch) = after_one_night();
    scratch.write("output/runs/000001/notes.txt", "mine");
    for seed in 1..=4 {
        scratch.ok(&format!("{RUN} --keep-runs 2 --seed {seed}"));
    }
    assert!(stored_runs(&scratch).iter().eq(["000001", "000004", "000005"]));
    assert_eq!(fs::read_dir(scratch.path("output/runs/000001")).unwrap().count(), 1);
    assert_eq!(scratch.read("output/runs/000001/notes.txt"), "mine");
}

#[test]
fn the_output_folder_may_lie_in_the_corpus_folder() {
    let scratch = World::new().scratch();
    scratch.ok(&format!("{RUN} --output corpus/out"));
    assert_mentions(&scratch.ok(&format!("{RUN} --output corpus/out")), &["Nothing changed"]);
}

#[test]
fn the_memory_budget_does_not_change_a_sampled_run() {
    let world = World::with(600, |_, index| index % 5 == 0);
    let scratch = world.scratch();
    scratch.write("factmill.toml", "training_sentences = 700");
    let outcome = scratch.try_run(&format!("{RUN} --memory 1MiB")).expect(0);
    assert_mentions(&outcome.stderr, &["over the budget", "training_sentences"]);
    let report = scratch.report();
    assert_eq!(
        [&report["settings"]["training_sentences"], &report["alignment"]["pairs"]],
        [700, 3000]
    );
    assert!(scratch.published().len() > world.hidden.len() * 8 / 10);
    assert_equals_a_run_from_scratch(&scratch, "--memory 8GB");
    assert_mentions(&scratch.ok("train --kb kb --corpus corpus --model model"), &["3000 pairs"]);
}
