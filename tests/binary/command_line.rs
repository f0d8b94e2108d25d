//! Settings, exit codes and streams.

use std::process::Stdio;

use crate::support::{Outcome, RUN, Scratch, assert_mentions};
use crate::world::World;

#[test]
fn flags_override_the_settings_whose_paths_count_from_their_file() {
    let scratch = World::new().scratch();
    scratch.write("conf/night.toml", "\u{feff}kb = '../kb'\r\ncorpus = ['../corpus']\r\noutput = '../output'\r\nbeta = 2\r\nseed = 5\r\n");
    assert_mentions(&scratch.ok("run --config conf/night.toml --seed 6"), &["F2"]);
    let settings = &scratch.report()["settings"];
    assert_eq!((settings["beta"].as_f64(), settings["seed"].as_u64()), (Some(2.0), Some(6)));
}

#[test]
fn wrong_usage_exits_with_2() {
    let scratch = World::new().scratch();
    scratch.fails("run --corpus corpus", 2, &["give --kb"]);
    scratch.fails("export --format xml", 2, &["ntriples"]);
    scratch.fails("extract --model m --corpus corpus --min-probability 2", 2, &["from 0 to 1"]);
    for flag in [
        "--beta 0",
        "--beta NaN",
        "--kb-coverage 80",
        "--negative-rate 0",
        "--threads 0",
        "--base here/",
    ] {
        scratch.fails(&format!("{RUN} {flag}"), 2, &[flag[2..].split(' ').next().unwrap()]);
    }
    scratch.write("factmill.toml", "seed = 1\ncorpora = 'corpus'\n");
    scratch.fails(RUN, 2, &["factmill.toml:2:1: unknown key corpora"]);
}

#[test]
fn progress_is_plain_lines_on_stderr_unless_quiet() {
    let scratch = World::new().scratch();
    let Outcome { stdout, stderr, .. } = scratch.try_run(RUN).expect(0);
    assert_mentions(&stderr, &["] Reading the corpus\n", "] Publishing\n"]);
    assert!(!stderr.contains(['\r', '\u{1b}']) && !stdout.contains("Reading"));
    assert_eq!(scratch.try_run(&format!("{RUN} --quiet --output other")).expect(0).stderr, "");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = World::new().scratch();
    scratch.run();
    let extract = "extract -q --model output/current/model --corpus corpus --min-probability 0";
    for line in [
        "export",
        "export --format jsonld",
        "query SELECT*{?s?p?o}",
        "query --format json SELECT*{?s?p?o}",
        extract,
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Outcome::of(scratch.command(line).stdout(Stdio::from(writer))).expect(0).stderr,
            ""
        );
    }
}

#[test]
fn verbose_names_each_file_and_changes_no_result() {
    let scratch = World::new().scratch();
    let usual = scratch.try_run(RUN).expect(0);
    assert!(!usual.stderr.contains("text.jsonl"), "{}", usual.stderr);
    let facts = scratch.ok("export");
    let verbose = scratch.try_run(&format!("{RUN} --verbose --output second")).expect(0);
    assert_mentions(&verbose.stderr, &["text.jsonl", "facts.tsv", "beta"]);
    assert_eq!(scratch.ok("export --output second"), facts);
}

#[test]
fn completions_and_manual_pages_know_the_settings() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        assert_mentions(&scratch.ok(&format!("completions {shell}")), &["rollback", "kb-coverage"]);
    }
    scratch.ok("man pages");
    assert_mentions(&scratch.read("pages/factmill.1"), &["rollback"]);
    assert_mentions(&scratch.read("pages/factmill-run.1"), &["kb\\-coverage", "favours precision"]);
}

#[test]
fn a_named_format_overrides_the_first_bytes() {
    let scratch = Scratch::new();
    scratch.write("kb.tsv", "relation\tsubject\tobject\nmet\tAda_Venn\tBo_Rusk\n");
    scratch.write("notes", "{\"a\": 1} is how Ada Venn wrote to Bo Rusk.\n");
    scratch.fails("convert --kb kb.tsv --corpus notes", 1, &["notes"]);
    let linked =
        ["{\"a\": [1|\"1\"^^xsd:integer]} is how [Ada Venn|Ada_Venn] wrote to [Bo Rusk|Bo_Rusk]."];
    assert_eq!(scratch.converted("--kb kb.tsv --corpus notes --corpus-format text"), linked);
    scratch.write("factmill.toml", "corpus_format = 'text'");
    assert_eq!(scratch.converted("--kb kb.tsv --corpus notes"), linked);
    scratch.fails("convert --kb kb.tsv --kb-format turtle", 1, &["kb.tsv"]);
    scratch.fails("convert --kb kb.tsv --kb-format csvv", 2, &["csvv", "table"]);
}
