//! Facts that a whole document gives, and no one sentence states.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;

#[cfg(feature = "neural")]
use crate::pretrained::VERIFIER;
use crate::review::filled;
use crate::server::Server;
use crate::support::{RUN, Scratch, Triple, accepted, assert_mentions, triple};
use crate::world::{document, name};

const KNOWN: Range<usize> = 0..200;
const NEW: Range<usize> = 200..240;

/// A firm, its town and its country, and then a town and a country that it only sells to.
fn entities(firm: usize) -> [String; 5] {
    [0, 1, 2, 3, 4].map(|place| name(5 * firm + place))
}

/// Only the path through its town tells which of the two countries a firm belongs to.
fn sentences(firm: usize) -> Vec<String> {
    let [company, town, country, market, abroad] = entities(firm);
    let company = format!("[{company}|{company}|ORG]");
    let [town, country, market, abroad] =
        [town, country, market, abroad].map(|id| format!("[{id}|{id}|LOC]"));
    let mut sentences =
        vec![format!("{company} is based in {town}."), format!("{company} sells ink in {market}.")];
    sentences.rotate_left(firm % 2);
    sentences.extend([format!("{town} lies in {country}."), format!("{market} lies in {abroad}.")]);
    sentences[2..].rotate_left(firm / 2 % 2);
    if KNOWN.contains(&firm) && firm.is_multiple_of(5) {
        sentences.push(format!("{company} is a company of {country}."));
    }
    sentences
}

fn line(sentences: &[String]) -> String {
    format!("{}\n", document(&sentences.join(" ")))
}

/// Where it is based, where that lies, and its country.
fn facts(firm: usize) -> [Triple; 3] {
    let [company, town, country, ..] = entities(firm);
    [
        triple("based_in", &company, &town),
        triple("lies_in", &town, &country),
        triple("country", &company, &country),
    ]
}

fn firms() -> Scratch {
    let (scratch, mut kb) = (Scratch::new(), String::from("relation\tsubject\tobject\n"));
    for firm in KNOWN {
        let [.., market, abroad] = entities(firm);
        facts(firm).into_iter().for_each(|fact| kb += &format!("{}\n", fact.join("\t")));
        kb += &format!("lies_in\t{market}\t{abroad}\n");
    }
    scratch.write("kb/facts.tsv", kb);
    scratch.write(
        "corpus/firms.jsonl",
        (0..NEW.end).map(|firm| line(&sentences(firm))).collect::<String>(),
    );
    scratch
}

fn countries(tsv: &str) -> BTreeSet<Triple> {
    accepted(tsv).into_keys().filter(|fact| fact[0] == "country").collect()
}

fn country_of(firm: usize) -> Triple {
    facts(firm)[2].clone()
}

#[test]
fn a_path_gives_a_fact_with_its_sentences_and_premises() {
    let scratch = firms();
    assert_mentions(&scratch.run(), &["Of these, 40 are inferred from whole documents."]);
    let export = scratch.ok("export");
    assert_eq!(countries(&export), NEW.map(country_of).collect());
    for row in export.lines().skip(1) {
        assert_eq!(
            row.split('\t').nth(5),
            Some(if row.starts_with("country") { "inferred" } else { "stated" })
        );
    }

    let [company, town, country, ..] = entities(NEW.start);
    let of_fact = |pattern: &str, variables: &str| {
        scratch.select(&format!(
            "SELECT {variables} {{ GRAPH fm:evidenceGraph {{ [] rdf:subject entity:{company}; rdf:predicate relation:country; \
             fm:basis 'inferred'; prov:wasDerivedFrom ?source . ?source {pattern} }} }} ORDER BY ?order"
        ))
    };
    let marked = "?text (SUBSTR(?text, ?s + 1, ?t - ?s) AS ?subject) (SUBSTR(?text, ?o + 1, ?p - ?o) AS ?object)";
    assert_eq!(
        of_fact(
            "fm:rank ?order; fm:text ?text; fm:subjectStart ?s; fm:subjectEnd ?t; fm:objectStart ?o; fm:objectEnd ?p",
            marked
        ),
        [
            [&*format!("{company} is based in {town}."), &company, ""],
            [&*format!("{town} lies in {country}."), "", &country]
        ]
    );
    assert_eq!(
        of_fact("a rdf:Statement; rdf:predicate ?order; rdf:object/rdfs:label ?object", "?object"),
        [[&*town], [&*country]]
    );

    assert_mentions(
        &scratch.ok(&format!("explain country {company} {country}")),
        &[
            "is published",
            "No one sentence states it",
            &format!("lies_in({town}, {country}), which the text states"),
            &format!("lies in [{country}]"),
        ],
    );
    let server = Server::start(&scratch, "");
    let page = server.page(&format!("/fact?relation=country&subject={company}&object={country}"));
    assert_mentions(
        &page,
        &[">inferred<", "It follows from", &format!("<mark class=\"object\">{country}</mark>")],
    );
    assert_mentions(
        &scratch.ok("evaluate --kb kb --corpus corpus"),
        &["160 facts of the KB that no sentence states"],
    );
}

#[test]
fn the_result_is_the_same_on_any_threads_and_with_a_kept_or_saved_model() {
    let scratch = firms();
    scratch.run();
    scratch.ok(&format!("{RUN} --threads 1 --memory 64MiB --output again"));
    for file in ["model", "facts.tsv", "evidence.nq.gz"] {
        let [one, other] = ["output", "again"].map(|folder| {
            std::fs::read(scratch.path(&format!("{folder}/current/{file}"))).unwrap()
        });
        assert!(one == other, "{file}");
    }
    scratch.write("corpus/later.jsonl", line(&sentences(300)));
    scratch.ok(&format!("{RUN} --keep-model"));
    assert_eq!(countries(&scratch.ok("export")), NEW.chain([300]).map(country_of).collect());
    let extract = "extract --model output/current/model --kb kb --corpus corpus/later.jsonl";
    assert_eq!(countries(&scratch.ok(extract)), [country_of(300)].into());

    scratch.write("factmill.toml", "stated_only = true\n");
    assert_eq!(countries(&scratch.ok(extract)), [].into());
    scratch.ok(&format!("{RUN} --output stated"));
    let stated = scratch.ok("export --output stated");
    assert!(stated.contains("based_in") && !stated.contains("inferred"), "{stated}");
}

#[test]
fn a_fact_goes_with_its_premise() {
    let scratch = firms();
    let [based_in, lies_in, country] = facts(300);
    let without_location: Vec<String> = sentences(300)
        .into_iter()
        .map(|sentence| {
            if sentence.contains(&country[2]) {
                sentence.replace("lies in", "sells ink in")
            } else {
                sentence
            }
        })
        .collect();
    scratch.write("corpus/later.jsonl", line(&without_location));
    scratch.write("kb/more.tsv", format!("relation\tsubject\tobject\n{}\n", lies_in.join("\t")));
    scratch.run();
    assert!(
        scratch.published().contains_key(&based_in) && scratch.published().contains_key(&country)
    );
    let premises = "SELECT ?object { GRAPH fm:evidenceGraph { [] prov:wasDerivedFrom [ a fm:KnownFact; rdf:object ?object ] } }";
    assert_eq!(
        scratch.select(premises),
        [[format!("https://factmill.example/entity/{}", country[2])]]
    );

    let [[relation, subject, object], _, refuted] = facts(NEW.start);
    let verdict = json!({ "version": 2, "verdict": "wrong", "relation": relation, "subject": subject, "object": object });
    scratch.write("kb/factmill-verdicts.jsonl", format!("{verdict}\n"));
    std::fs::remove_file(scratch.path("kb/more.tsv")).unwrap();
    scratch.ok(&format!("{RUN} --keep-model --force"));
    assert_eq!(countries(&scratch.ok("export")), NEW.skip(1).map(country_of).collect());
    let changes = scratch.ok("diff --format tsv");
    for fact in [&refuted, &country] {
        assert!(
            changes
                .lines()
                .any(|row| row.contains(&fact.join("\t")) && row.ends_with("premise gone")),
            "{changes}"
        );
    }
    assert_mentions(
        &scratch.ok(&format!("explain {}", refuted.join(" "))),
        &["is not published", "one of its premises"],
    );
}

#[test]
fn nothing_is_inferred_from_a_doubted_sentence_or_from_the_kb_alone() {
    let scratch = firms();
    let reworded = |firm: usize, old: &str, new: &str| {
        line(&Vec::from_iter(sentences(firm).iter().map(|sentence| sentence.replace(old, new))))
    };
    let [company, _, country, ..] = entities(302);
    let denial =
        format!("[{company}|{company}|ORG] is not a company of [{country}|{country}|LOC].");
    let [company, town, country, ..] = entities(303);
    let only_named = [(company, "ORG"), (town, "LOC"), (country, "LOC")]
        .map(|(id, kind)| format!("We like [{id}|{id}|{kind}]."));
    let [vetoed, _, land, ..] = entities(304);
    scratch.write("rules.toml", "[[rule]]\nname = 'out'\nrelation = 'country'\nveto = true\npattern = '{subject} was expelled from {object}'\n");
    scratch.write("factmill.toml", "rules = 'rules.toml'\n");
    let documents = [
        reworded(300, "is based", "is not based"),
        reworded(301, "lies in", "allegedly lies in"),
        line(&[sentences(302), vec![denial]].concat()),
        line(&only_named),
        line(&sentences(304)),
        line(&[format!("[{vetoed}|{vetoed}|ORG] was expelled from [{land}|{land}|LOC].")]),
    ];
    scratch.write("corpus/doubts.jsonl", documents.concat());
    let [based_in, lies_in, _] = facts(303).map(|fact| fact.join("\t"));
    scratch.write("kb/more.tsv", format!("relation\tsubject\tobject\n{based_in}\n{lies_in}\n"));
    scratch.run();
    assert_eq!(countries(&scratch.ok("export")), NEW.map(country_of).collect());
}

#[test]
fn a_very_long_document_is_read_in_sections() {
    let scratch = firms();
    scratch.ok("train --kb kb --corpus corpus --model model");
    let filler = (0..3000).map(|number| format!("We like [{0}|{0}|PER].", name(10_000 + number)));
    scratch.write("long.jsonl", line(&[sentences(300), filler.collect()].concat()));
    assert_eq!(
        countries(&scratch.ok("extract --model model --kb kb --corpus long.jsonl")),
        [country_of(300)].into()
    );
}

#[test]
fn verdicts_on_inferred_facts_correct_those_alone() {
    let scratch = firms();
    scratch.run();
    let mean = |relation: &str| {
        let best = crate::support::candidates(&scratch.ok("export --best 1000"));
        let all: Vec<f64> = best
            .into_iter()
            .filter(|(fact, _)| fact[0] == relation)
            .map(|(_, (probability, _))| probability)
            .filter(|&p| p < 1.0)
            .collect();
        all.iter().sum::<f64>() / all.len().max(1) as f64
    };
    let before = ["country", "based_in"].map(mean);
    let left = std::cell::Cell::new(25);
    let sheet = filled(&scratch, "--mode random --count 200", |_, row| {
        let is_judged = row.contains(",country,") && left.get() > 0;
        left.set(left.get() - usize::from(is_judged));
        if is_judged { "link" } else { "" }
    });
    assert_mentions(&sheet, &["] is based in ", " … "]);
    scratch.write("sheet.csv", sheet);
    scratch.ok("review import sheet.csv");
    scratch.ok(&format!("{RUN} --force"));
    let after = ["country", "based_in"].map(mean);
    assert!(
        after[0] < before[0] - 0.2 && (after[1] - before[1]).abs() < 0.02,
        "{before:?} {after:?}"
    );
}

#[cfg(feature = "neural")]
#[test]
fn the_verifier_reads_the_sentences_of_an_inferred_fact_together() {
    let scratch = firms();
    scratch.write("factmill.toml", "[schema.country]\nsays = '{subject} is located in {object}'\n");
    let answers = |flags: &str| {
        scratch.ok(&format!("{RUN} --force {VERIFIER} {flags}"));
        let files = std::fs::read_dir(scratch.path("output/.encoder")).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>()
    };
    let of_stated = answers("--stated-only");
    assert!(answers("") > of_stated);
    assert_eq!(countries(&scratch.ok("export")), NEW.map(country_of).collect());
}
