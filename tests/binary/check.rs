//! `check`.

use crate::support::{Outcome, Scratch, assert_mentions};
use crate::world::World;

#[test]
fn all_faults_are_reported_at_once_with_their_places() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.write(
        "corpus/bad.jsonl",
        world.jsonl().lines().next().unwrap().to_owned() + "\n{\"text\": 1}\n",
    );
    scratch.write("kb/more.tsv", "relation\tsubject\tobject\nfounded\tA\tB\nfounded\tC\n");
    scratch.write(
        "factmill.toml",
        "kb = 'kb'\ncorpus = ['corpus', 'gone']\nrules = 'rules.toml'\nbeta = 0\nsed = 1\n[schema.a]\niri = 'x'\ninverse = 'a'\n",
    );
    scratch.write(
        "rules.toml",
        "[[rule]]\nname = 'a'\nrelation = 'r'\npattern = ['{subject} (é {object}', '{subject} @none {object}']\nconfidense = 1\n\
         [[rule]]\nname = 'b'\npattern = '{subject} x'\nconfidence = 2\n\
         [[rule]]\nname = 'c'\nrelation = 'r'\npattern = '{subject} x {object}'\nmust_not_match = ['[A] x [B]', '[A']\n\
         [[rule]]\nname = 'c'\nrelation = 'r'\npattern = '{subject} y {object}'\nmust_match = { text = '[A] y [B]', facts = [['B', 'A']] }\n",
    );
    let outcome = scratch.try_run("check").expect(1);
    assert_mentions(
        &outcome.stderr,
        &[
            "factmill.toml:4:8: beta must be",
            "factmill.toml:5:1: unknown key sed; did you mean seed?",
            "factmill.toml:7:7: x is not a whole IRI",
            "factmill.toml:8:11: a symmetric relation is its own inverse",
            "rules.toml:4:26: a slot cannot stand in a group",
            "rules.toml:4:48: there is no word list none",
            "rules.toml:5:1: unknown key confidense",
            "rules.toml:6:1: relation is missing",
            "rules.toml:8:12: a pattern needs both",
            "rules.toml:9:14: confidence must be",
            "rules.toml:14:19: c must not match this, and gives r(A, B)",
            "rules.toml:14:32: a [ is never closed",
            "rules.toml:15:1: another rule has the name c",
            "rules.toml:19:14: c gives r(A, B), and not r(B, A)",
            "cannot open gone",
            "bad.jsonl:2: not a document",
            "more.tsv:3:",
            "found 17 faults",
        ],
    );
    assert!(!scratch.path("output").exists());
}

#[test]
fn the_sample_is_sound() {
    let scratch = Scratch::new();
    scratch.ok("init .");
    let outcome = scratch.try_run("check --quiet").expect(0);
    assert_mentions(&outcome.stdout, &["No faults", "symmetric", "not learned"]);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_rule_that_can_never_fire_gets_a_warning() {
    let scratch = World::new().scratch();
    scratch.write("r.toml", "[[rule]]\nname = 'r'\nrelation = 'Founded'\npattern = '{subject:PER} /VBD {object:maker.object}'\nconfidence = 0.5");
    let outcome = scratch.try_run("check --kb kb --corpus corpus --rules r.toml").expect(0);
    assert_mentions(
        &outcome.stderr,
        &[
            "gives no types",
            "no relation maker",
            "asks for tags",
            "under 0.67",
            "did you mean founded?",
        ],
    );
}

#[test]
fn a_sentence_shows_which_rules_fire_and_where_the_others_stop() {
    let scratch = Scratch::new();
    scratch.ok("init .");
    let try_it = |sentence| Outcome::of(scratch.command("check --sentence").arg(sentence));
    assert_mentions(
        &try_it("[Ada] was born in [Tarn].").expect(0).stdout,
        &[
            "born-in at 0.97 gives born_in(Ada, Tarn)",
            "married: with [Ada] and [Tarn], it wants `married` and finds \"born\"",
        ],
    );
    assert_mentions(
        &try_it("[Ada] founded [Quill|LOC].").stdout,
        &["No rule fires", "wants {objects:PER}, and [Ada] has no type"],
    );
    assert_mentions(
        &try_it("[Ada] never married [Bo].").stdout,
        &["married: the words fit, but the link is negated"],
    );
    assert_mentions(&try_it("[Ada married").expect(2).stderr, &["never closed"]);
}
