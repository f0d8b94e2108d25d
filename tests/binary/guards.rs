//! Which runs are held, and which are not.

use std::fs;

use crate::nightly::{after_one_night, diff};
use crate::review::{FILE, line};
use crate::server::Server;
use crate::support::{RUN, accepted, assert_mentions};
use crate::world::World;

#[test]
fn a_run_that_would_retract_most_facts_is_held() {
    let (mut world, scratch) = after_one_night();
    let before = scratch.ok("export");
    world.sentences.truncate(100);
    scratch.write("corpus/text.jsonl", world.jsonl());
    scratch.fails(RUN, 1, &["not published", "would retract", "output/runs/000002", "--force"]);
    assert_eq!(scratch.ok("export"), before);
    assert!(scratch.path("output/runs/000002/report.html").exists());
    scratch.ok(&format!("{RUN} --force"));
    assert!(scratch.published().len() < accepted(&before).len() / 2);
    scratch.ok("rollback");
    assert_eq!(scratch.ok("export"), before);
}

#[test]
fn facts_that_moved_into_the_kb_are_no_loss() {
    let (_, scratch) = after_one_night();
    scratch.write("kb/accepted.tsv", scratch.ok("export"));
    scratch.run();
    assert!(
        scratch.published().is_empty()
            && diff(&scratch).iter().all(|change| change.ends_with("now in the KB"))
    );
}

#[test]
fn a_run_whose_score_collapses_is_held() {
    let mut world = World::with(60, |relation, index| relation == "founded" && index % 5 == 0);
    let scratch = world.scratch();
    scratch.run();
    world.kb.retain(|fact| fact[0] == "founded");
    scratch.write("kb/facts.tsv", world.kb_tsv());
    scratch.fails(RUN, 1, &["not published", "held-out F0.5 fell"]);
}

#[test]
fn lost_verdicts_hold_a_run_however_many_new_ones_there_are() {
    let (world, scratch) = after_one_night();
    let verdict = |place: usize| {
        line(world.hidden.iter().nth(place).unwrap().each_ref().map(String::as_str), "wrong")
    };
    let slip = line(["founded", "No", "One"], "wrong");
    scratch.write(FILE, verdict(0) + &slip);
    scratch.run();
    scratch.write(FILE, verdict(1) + &verdict(2) + &verdict(3));
    fs::remove_file(scratch.path("output/.factmill/sources.json")).unwrap();
    scratch.fails(RUN, 1, &["not published", "verdicts on 1 of the 1 facts"]);
    // The line that matched nothing may go.
    scratch.write(FILE, verdict(0));
    scratch.run();
}

#[test]
fn a_run_that_has_lost_a_file_still_guards_the_next() {
    for lost in ["report.html", "report.json", "ledger.json.gz", "bags.bin", "model"] {
        let (mut world, scratch) = after_one_night();
        fs::remove_file(scratch.path(&format!("output/current/{lost}"))).unwrap();
        let whole = world.jsonl();
        world.sentences.truncate(100);
        scratch.write("corpus/text.jsonl", world.jsonl());
        scratch.fails(RUN, 1, &["would retract", lost]);

        scratch.write("corpus/text.jsonl", whole);
        fs::remove_file(scratch.path("corpus/extra.jsonl")).unwrap();
        scratch.ok(&format!("{RUN} --keep-model"));
        let update = scratch.read("output/current/update.ru");
        assert!(update.split("INSERT").next().unwrap().contains("Bavedilo"), "{lost}: {update}");
        if lost == "report.html" {
            scratch.ok("rollback");
            assert!(scratch.ok("export").contains("Bavedilo"));
        }
    }
}

#[test]
fn the_loss_of_a_fact_or_two_holds_no_run() {
    let scratch = World::with(60, |_, _| false).add("[Bavedilo] founded [Kurimota].").scratch();
    scratch.ok(&format!("{RUN} --kb-coverage 0.5"));
    assert_eq!(scratch.published().len(), 1);
    scratch
        .write("corpus/text.jsonl", World::with(60, |_, _| false).add("[Ada] met [Bo].").jsonl());
    scratch.ok(&format!("{RUN} --kb-coverage 0.5"));
    assert!(scratch.published().is_empty());
}

#[test]
fn an_update_can_go_to_a_named_graph() {
    let (_, scratch) = after_one_night();
    scratch.ok(&format!("{RUN} --update-graph urn:facts"));
    let update = scratch.read("output/current/update.ru");
    let (deleted, inserted) = update.split_once("INSERT").unwrap();
    assert!(deleted.contains("Bavedilo") && !deleted.contains("GRAPH"));
    assert_eq!(inserted.matches("GRAPH <urn:facts>").count(), scratch.published().len());
    oxigraph::sparql::SparqlEvaluator::new().parse_update(&update).map(drop).unwrap();
    scratch.fails(&format!("{RUN} --update-graph facts"), 2, &["absolute IRI"]);
}

#[test]
fn the_pages_and_the_report_say_what_changed_and_why() {
    let (_, scratch) = after_one_night();
    fs::remove_file(scratch.path("corpus/extra.jsonl")).unwrap();
    scratch.run();
    let today = jiff::Timestamp::now().to_string();
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &["the corpus has 1 file fewer", "text gone −1", &format!("run 2, {}", &today[..2])],
    );
    let server = Server::start(&scratch, "");
    for row in server
        .page("/changes")
        .split("<small>")
        .skip(1)
        .filter_map(|row| row.split(" · ").next()?.split_once(" → "))
    {
        assert_ne!(row.0, row.1);
    }
    scratch.ok("rollback");
    assert_mentions(&server.page("/"), &["A rollback holds run 1"]);
    assert_mentions(&server.page("/changes"), &["the rollback from run 2 to run 1"]);
}
