//! Settings, exit codes and streams.

use std::process::Stdio;

use crate::support::{Outcome, RUN, assert_mentions};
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
