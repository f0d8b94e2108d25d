//! When a fact held.

use crate::support::{Scratch, assert_mentions};
use crate::world::document;

const RULES: &str = "[[rule]]\nname = 'chair'\nrelation = 'chairs'\npattern = '{subject} ...4 chairman of {object}'\n\
    [[rule]]\nname = 'birth'\nrelation = 'born_in'\npattern = '{subject} ...4 native of {object}'\n";

fn chairmen(kb: &str, sentences: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rules.toml", RULES);
    scratch.write("factmill.toml", "rules = 'rules.toml'\n[schema.chairs]\none_object = true\n");
    scratch.write("kb", format!("relation\tsubject\tobject\nchairs\tEd\tVellum\n{kb}"));
    scratch.write(
        "corpus",
        sentences.iter().map(|sentence| format!("{}\n", document(sentence))).collect::<String>(),
    );
    scratch.run();
    scratch
}

/// Each published fact's subject, object, start, end and whether it is over.
fn periods(scratch: &Scratch) -> Vec<String> {
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        [&cells[1..3], &cells[6..]].concat().join("|")
    };
    let mut rows: Vec<String> = scratch.ok("export").lines().skip(1).map(row).collect();
    rows.sort();
    rows
}

#[test]
fn the_export_and_the_graph_tell_when_a_fact_held() {
    let scratch = chairmen(
        "",
        &[
            "[Ada] is the former chairman of [Quill].",
            "[Bo] was chairman of [Inkwell] from May 1977 to 1980.",
            "[Cy] has been chairman of [Nib] since 3 June 2006.",
            "[Di] is chairman of [Blot].",
            "[Di] was a native of [Tarn] from 1950 to 1960.",
        ],
    );
    assert_eq!(
        periods(&scratch),
        [
            "Ada|Quill|||true",
            "Bo|Inkwell|1977-05|1980|true",
            "Cy|Nib|2006-06-03||",
            "Di|Blot|||",
            "Di|Tarn|||"
        ]
    );
    let of_bo = "SELECT (DATATYPE(?start) AS ?type) ?end ?cue { GRAPH fm:evidenceGraph { \
        [] rdf:subject entity:Bo; fm:start ?start; fm:end ?end; fm:ended true; fm:timeCue ?cue } }";
    assert_eq!(
        scratch.select(of_bo),
        [["http://www.w3.org/2001/XMLSchema#gYearMonth", "1980", "from May 1977 to 1980"]]
    );
    let docs = include_str!("../../docs/queries.md");
    let now = docs
        .split("## What holds now")
        .nth(1)
        .unwrap()
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("sparql");
    let subjects: Vec<String> = scratch
        .select(now)
        .into_iter()
        .map(|row| row[0].rsplit('/').next().unwrap().into())
        .collect();
    assert_eq!(subjects, ["Cy", "Di", "Di"]);
    assert_mentions(&scratch.ok("explain chairs Bo Inkwell"), &["It held from 1977-05 until 1980"]);
}

#[test]
fn two_objects_at_different_times_are_no_conflict() {
    let scratch = chairmen(
        "chairs\tDi\tBlot\nchairs\tFay\tBlot\n",
        &[
            "[Ada] was chairman of [Quill] from 1977 to 1980.",
            "[Ada] has been chairman of [Inkwell] since 1981.",
            "[Bo] was chairman of [Quill] from 1977 to 1990.",
            "[Bo] was chairman of [Inkwell] from 1980 to 1985.",
            "[Di] is the former chairman of [Nib].",
            "[Fay] is chairman of [Nib].",
        ],
    );
    assert_eq!(
        periods(&scratch),
        ["Ada|Inkwell|1981||", "Ada|Quill|1977|1980|true", "Di|Nib|||true"]
    );
    assert_eq!(scratch.report()["conflicts"]["count"], 3);
}
