//! A run appears whole or not at all, and touches nothing that is not its own.

use std::fs::File;

use crate::support::RUN;
use crate::world::World;

#[test]
fn files_that_are_not_ours_stay() {
    let scratch = World::new().scratch();
    for name in ["output/current/notes.txt", "output/runs/000001/notes.txt"] {
        scratch.write(name, "mine");
    }
    scratch.fails(RUN, 1, &["output/current was not written by factmill"]);
    std::fs::rename(scratch.path("output/current"), scratch.path("output/moved")).unwrap();
    scratch.run();
    for name in ["output/moved/notes.txt", "output/runs/000001/notes.txt"] {
        assert_eq!(scratch.read(name), "mine");
    }
}

#[test]
fn a_second_run_is_refused_while_the_graph_still_answers() {
    let scratch = World::new().scratch();
    scratch.run();
    let lock = File::open(scratch.path("output/.factmill/lock")).unwrap();
    lock.lock().unwrap();
    scratch.fails(RUN, 1, &["another run is writing to output"]);
    assert!(!scratch.published().is_empty());
}

#[test]
fn a_missing_damaged_or_newer_run_is_refused_by_name() {
    let scratch = World::new().scratch();
    scratch.fails("export", 1, &["output holds no published run"]);
    scratch.run();
    scratch.write("output/current/facts.tsv", "relation\n");
    scratch.fails("export", 1, &["facts.tsv is damaged"]);
    scratch.write("output/current/run.json", "{\"format_version\": 99}");
    scratch.fails("export", 1, &["run.json has format version 99"]);
}

#[cfg(feature = "rocksdb")]
#[test]
fn queries_open_the_on_disk_store_and_pruning_removes_it() {
    let scratch = World::new().scratch();
    for seed in 0..3 {
        scratch.ok(&format!("{RUN} --keep-runs 1 --seed {seed}"));
    }
    assert!(!scratch.path("output/runs/000001").exists());
    std::fs::remove_file(scratch.path("output/current/facts.nq.gz")).unwrap();
    assert_eq!(scratch.select("SELECT * { ?s ?p ?o }").len(), scratch.published().len());
}
