//! A verdict follows its fact through changes of the KB, or is named as matching nothing.

use std::fs;
use std::process::Command;

use crate::review::{FILE, FOUNDED, line, published};
use crate::server::Server;
use crate::support::{RUN, Scratch, assert_mentions};
use crate::world::World;

fn world() -> World {
    World::new().add("[Bavedilo] founded [Kurimota].").add("[Nopurela] founded [Sadevimo].")
}

fn with_wrong_verdict() -> Scratch {
    let scratch = published(&world());
    Server::start(&scratch, "").judge(FOUNDED, "wrong");
    scratch
}

#[test]
fn a_verdict_follows_a_renamed_relation() {
    let scratch = with_wrong_verdict();
    scratch.ok(&format!("{RUN} --relations started=founded,born_in,mentor_of"));
    assert!(
        !scratch.ok("export").contains("Bavedilo")
            && scratch.ok("export").contains("started\tNopurela")
    );

    scratch.write("kb/facts.tsv", scratch.read("kb/facts.tsv").replace("founded", "set_up"));
    assert_mentions(&scratch.run(), &["1 applied", "0 matching nothing"]);
    assert!(
        !scratch.ok("export").contains("Bavedilo")
            && scratch.ok("export").contains("set_up\tNopurela")
    );
    assert_mentions(
        &Server::start(&scratch, "").page(&FOUNDED.replace("founded", "set_up")),
        &["marked wrong"],
    );

    fs::remove_dir_all(scratch.path("output")).unwrap();
    assert_mentions(
        &scratch.try_run(RUN).expect(0).stderr,
        &["founded(Bavedilo, Kurimota) is marked wrong, and matches nothing"],
    );
}

#[test]
fn a_verdict_follows_a_redirect() {
    let scratch = with_wrong_verdict();
    let redirect = "<http://dbpedia.org/resource/Bavedilo> <http://dbpedia.org/ontology/wikiPageRedirects> <http://dbpedia.org/resource/Bavedilo_Rusk> .\n";
    scratch.write("kb/redirects.nt", redirect);
    assert_mentions(&scratch.run(), &["1 applied"]);
    assert!(!scratch.ok("export").contains("Bavedilo"));
}

#[test]
fn a_typed_verdict_that_matches_nothing_is_named_and_publishes_nothing() {
    let scratch = world().scratch();
    let iris = [
        "https://factmill.example/relation/founded",
        "entity:Nopurela",
        "<https://factmill.example/entity/Sadevimo>",
    ];
    let slips = [
        (["founded", "Bavedillo", "Kurimota"], "no pair in the corpus has the id Bavedillo"),
        (["founded", "Kurimota", "Bavedilo"], "seem to be swapped"),
        (["founded", "Bavedilo", "Sadevimo"], "no sentence mentions both"),
        (["fuonded", "Bavedilo", "Kurimota"], "did you mean founded?"),
    ];
    scratch.write(
        FILE,
        slips.map(|(triple, _)| line(triple, "right")).concat() + &line(iris, "wrong"),
    );
    let causes = slips.map(|(_, cause)| cause);
    assert_mentions(&scratch.try_run(RUN).expect(0).stderr, &causes);
    assert_mentions(&scratch.try_run("check --kb kb --corpus corpus").expect(0).stderr, &causes);
    assert_mentions(
        &scratch.read("output/current/verdicts.tsv"),
        &["2\tright\tfounded\tKurimota\tBavedilo\tmatches nothing"],
    );
    let facts = scratch.published();
    assert!(
        facts.values().all(|&probability| probability < 1.0)
            && !scratch.ok("export").contains("Nopurela")
    );
    assert!(facts.keys().all(|[_, subject, object]| subject != "Kurimota" && object != "Sadevimo"));
}

#[test]
fn a_verdict_on_a_fact_that_the_kb_has_gained_is_counted_as_that() {
    let scratch = with_wrong_verdict();
    scratch.write("kb/more.tsv", "relation\tsubject\tobject\nfounded\tBavedilo\tKurimota\n");
    let outcome = scratch.try_run(RUN).expect(0);
    assert_mentions(&outcome.stdout, &["0 applied, 1 now in the KB"]);
    assert_mentions(&outcome.stderr, &["is marked wrong, and the KB has it"]);
}

#[test]
fn two_kbs_in_one_folder_have_their_own_verdicts_and_a_newer_file_of_one_inherits_them() {
    let scratch = world().scratch();
    let run = |kb: &str, output: &str| {
        scratch.write(kb, scratch.read("kb/facts.tsv"));
        scratch.ok(&format!("run --kb {kb} --corpus corpus --output {output}"));
        scratch.ok(&format!("export --output {output}")).contains("Bavedilo")
    };
    assert!(run("first.tsv", "a"));
    Server::start(&scratch, "--output a").judge(FOUNDED, "wrong");
    assert!(run("second.tsv", "b") && !run("first.tsv", "a") && !run("first-newer.tsv", "a"));
    assert_mentions(&scratch.ok("review --output b"), &["0 wrong"]);
    assert_mentions(&scratch.read("b/current/verdicts.tsv"), &["another KB's\tfirst.tsv"]);
}

#[test]
fn a_copy_of_a_project_keeps_its_verdicts_to_itself() {
    let (original, copy) = (published(&world()), Scratch::new());
    assert!(
        Command::new("cp")
            .arg("-a")
            .arg(original.path("."))
            .arg(copy.path(""))
            .status()
            .unwrap()
            .success()
    );
    Server::start(&copy, "").judge(FOUNDED, "wrong");
    assert!(copy.path(FILE).exists() && !original.path(FILE).exists());
    original.write(FILE, line(["founded", "Nopurela", "Sadevimo"], "wrong"));
    copy.run();
    assert!(copy.ok("export").contains("Nopurela"));
}
