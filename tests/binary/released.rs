//! What earlier releases stored must open whole. `tests/fixtures` says how it was made.

use flate2::read::GzDecoder;

use crate::server::Server;
use crate::support::{Scratch, accepted, assert_mentions, candidates};

const ARCHIVES: [&[u8]; 1] = [include_bytes!("../fixtures/release-0.1.0.tar.gz")];

fn releases() -> impl Iterator<Item = Scratch> {
    ARCHIVES.into_iter().map(|archive| {
        let scratch = Scratch::new();
        tar::Archive::new(GzDecoder::new(archive)).unpack(scratch.path("")).unwrap();
        scratch
    })
}

/// The same facts and decisions, with probabilities that differ by rounding at most.
#[track_caller]
fn assert_same_facts(found: &str, expected: &str) {
    let [found, expected] = [found, expected].map(candidates);
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
    for (fact, (probability, is_accepted)) in found {
        assert!((probability - expected[&fact].0).abs() < 1e-5, "{fact:?} {probability}");
        assert_eq!(is_accepted, expected[&fact].1, "{fact:?}");
    }
}

#[test]
fn a_run_is_exported_compared_and_queried_as_before() {
    for scratch in releases() {
        for (command, file) in [
            ("export", "second-run.tsv"),
            ("export --format nquads", "second-run.nq"),
            ("export --opinions", "opinions.tsv"),
            ("diff --format tsv", "diff.tsv"),
        ] {
            assert!(scratch.ok(command) == scratch.read(&format!("expected/{file}")), "{command}");
        }
        assert_eq!(scratch.select("SELECT * { ?s ?p ?o }").len(), scratch.published().len());
        assert_mentions(&scratch.ok("compare 1 2"), &["0.815 for A and 0.804 for B"]);
    }
}

#[test]
fn a_run_is_served_and_explained() {
    for scratch in releases() {
        let facts = scratch.published();
        let is_learned =
            |fact: &[String; 3], probability| fact[0] == "founder" && probability < 1.0;
        let ([relation, subject, object], probability) =
            facts.iter().find(|(fact, probability)| is_learned(fact, **probability)).unwrap();
        assert_mentions(
            &scratch.ok(&format!("explain {relation} {subject} {object}")),
            &["is published in run 2", &format!("Probability {probability:.3}")],
        );
        let server = Server::start(&scratch, "");
        let page = format!("/fact?relation={relation}&subject={subject}&object={object}");
        assert_mentions(&server.page(&page), &["Published", "What each part says"]);
        assert_mentions(&server.page("/report"), &["The review of run 1 measured 87%"]);
        assert_mentions(&server.page("/review"), &["20 right, 3 wrong, 1 unsure"]);
        for path in ["/", "/changes", "/relation?name=capital"] {
            server.page(path);
        }
    }
}

#[test]
fn a_rollback_returns_to_the_first_run() {
    for scratch in releases() {
        scratch.ok("rollback");
        assert_eq!(scratch.ok("export"), scratch.read("expected/first-run.tsv"));
    }
}

#[test]
fn a_model_and_a_screen_give_what_they_gave() {
    for scratch in releases() {
        let extracted = scratch.ok("extract --model trained.model --min-probability 0.01");
        assert_same_facts(&extracted, &scratch.read("expected/extract.tsv"));
        let screened = scratch.ok("screen apply labelled.tsv --model tone.screen");
        assert_eq!(screened, scratch.read("expected/screen.tsv"));
    }
}

#[test]
fn a_night_that_keeps_the_model_publishes_the_same_facts() {
    for scratch in releases() {
        scratch.ok("run --keep-model --force");
        assert_same_facts(&scratch.ok("export"), &scratch.read("expected/second-run.tsv"));
    }
}

#[test]
fn the_next_night_follows_the_verdicts_and_carries_the_history_on() {
    for scratch in releases() {
        assert_mentions(&scratch.ok("review import sheet.csv"), &["23 right, 3 wrong, 1 unsure"]);
        assert_mentions(&scratch.ok("run"), &["Since the last run"]);
        let facts = scratch.published();
        let before = accepted(&scratch.read("expected/second-run.tsv"));
        for (fact, _) in before.iter().filter(|(_, probability)| **probability == 1.0) {
            assert_eq!(facts[fact], 1.0);
        }
        assert!(facts.keys().all(|[_, subject, _]| subject != "Anne_Frank"));
        assert_eq!(scratch.report()["trend"].as_array().unwrap().len(), 3);
        scratch.ok("rollback");
        assert_eq!(scratch.ok("export"), scratch.read("expected/second-run.tsv"));
    }
}
