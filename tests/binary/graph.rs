//! The published graph, through `query` and `export`.

use std::collections::BTreeSet;

use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::Quad;
use percent_encoding::percent_decode_str;

use crate::support::{Scratch, assert_mentions, triple};
use crate::world::{World, document, name};

fn parse(scratch: &Scratch, format: &str, extension: &str) -> Vec<Quad> {
    let text = scratch.ok(&format!("export --format {format}"));
    let parser = RdfParser::from_format(RdfFormat::from_extension(extension).unwrap());
    parser.for_slice(&text).collect::<Result<_, _>>().unwrap()
}

fn decode(iri: &str) -> String {
    let (_, local) =
        iri.strip_prefix("<https://factmill.example/").unwrap().split_once('/').unwrap();
    percent_decode_str(local.trim_end_matches('>')).decode_utf8().unwrap().into_owned()
}

#[test]
fn every_format_holds_just_the_new_facts_in_its_default_graph() {
    let odd_ids = [
        "Ada_\"Ace\"_Venn",
        "50%_Club",
        "Who?",
        "C#",
        "CSI:_Miami",
        "..",
        "a b/c\\d",
        "Zoë.",
        "-1",
    ];
    let mut world = World::new();
    for (n, id) in odd_ids.iter().enumerate() {
        world =
            world.add(&format!("[{}|{id}] founded [{}|Kurimota].", name(1000 + n), name(2000 + n)));
    }
    let scratch = world.scratch();
    scratch.run();
    let facts: BTreeSet<_> = scratch.published().into_keys().collect();
    for id in odd_ids {
        assert!(facts.contains(&triple("founded", id, "Kurimota")), "{id}");
    }
    for (format, extension) in
        [("ntriples", "nt"), ("turtle", "ttl"), ("nquads", "nq"), ("jsonld", "jsonld")]
    {
        let quads = parse(&scratch, format, extension)
            .into_iter()
            .filter(|quad| quad.graph_name.is_default_graph());
        let terms = quads.map(|quad| {
            [quad.predicate.to_string(), quad.subject.to_string(), quad.object.to_string()]
        });
        assert_eq!(
            terms.map(|terms| terms.map(|iri| decode(&iri))).collect::<BTreeSet<_>>(),
            facts,
            "{format}"
        );
    }
    assert_eq!(scratch.select("SELECT * { ?s ?p ?o }").len(), facts.len());
    assert_eq!(scratch.select("SELECT * FROM fm:kbGraph { ?s ?p ?o }").len(), world.kb.len());
}

#[test]
fn iris_stay_as_they_are_and_the_base_is_a_setting() {
    let scratch =
        World::new().add("[Bavedilo|http://example.org/ada] founded [Kurimota].").scratch();
    scratch.ok("run --kb kb --corpus corpus --base urn:acme:");
    let rows = scratch.select("SELECT ?s ?p { ?s ?p entity:Kurimota }");
    assert_eq!(rows, [["http://example.org/ada", "urn:acme:relation/founded"]]);
}

#[test]
fn evidence_has_its_source_and_slices_the_original_text() {
    let mut line = document("It rained 🌧. Zoë left [Tarn]; later [Ada_Venn] was born in [Tarn].");
    for (key, value) in
        [("id", "d1"), ("url", "https://example.org/a"), ("title", "Venn"), ("date", "2020-01-31")]
    {
        line[key] = value.into();
    }
    let scratch = World::new().scratch();
    scratch.write("corpus/more/news.jsonl", format!("\n{line}\n"));
    scratch.run();
    let rows = scratch.select(
        "SELECT ?text (?at + ?s AS ?a) (?at + ?t AS ?b) (?at + ?o AS ?c) (?at + ?p AS ?d) ?file ?line ?id ?page ?title ?date
         { GRAPH fm:evidenceGraph {
             [] rdf:subject entity:Ada_Venn; rdf:predicate relation:born_in; prov:wasGeneratedBy [ a prov:Activity ];
                prov:wasDerivedFrom [ fm:text ?text; fm:offset ?at; fm:subjectStart ?s; fm:subjectEnd ?t;
                  fm:objectStart ?o; fm:objectEnd ?p; fm:file ?file; fm:line ?line; fm:document ?id;
                  prov:hadPrimarySource ?page; fm:title ?title; fm:date ?date ] } }",
    );
    let sentence = "Zoë left Tarn; later Ada_Venn was born in Tarn.";
    let source = ["more/news.jsonl", "2", "d1", "https://example.org/a", "Venn", "2020-01-31"];
    assert_eq!(rows, [[&[sentence, "34", "42", "55", "59"][..], &source].concat()]);
}

#[test]
fn entities_with_one_name_stay_apart() {
    let scratch = World::new()
        .add("[Bavedilo] was born in [Tarn|Tarn_(city)].")
        .add("[Bavedilo] founded [Tarn|Tarn_(band)].")
        .scratch();
    scratch.run();
    let published: Vec<_> =
        scratch.published().into_keys().filter(|fact| fact[1] == "Bavedilo").collect();
    assert_eq!(
        published,
        [
            triple("born_in", "Bavedilo", "Tarn_(city)"),
            triple("founded", "Bavedilo", "Tarn_(band)")
        ]
    );
}

#[test]
fn corpus_text_stays_text() {
    let mut world = World::new();
    for n in 0..60 {
        let ids =
            world.state(["<b>", "Firm"], "=1+1 <script>alert(1)</script> \u{1b}c so S sold O.");
        world.add_fact(triple("<i>sold", &ids[0], &ids[1]), n % 5 == 0);
    }
    let scratch = world.scratch();
    let printed = scratch.run();
    let page = scratch.read("output/current/report.html");
    assert_mentions(&page, &["&lt;script&gt;", "&lt;i&gt;sold", "<b>&lt;b&gt; "]);
    assert!(page.matches("<script").count() == 1 && !page.contains("<i>"));
    let query =
        "SELECT ?text { GRAPH ?g { [] fm:text ?text FILTER CONTAINS(?text, 'sold') } } LIMIT 1";
    assert!(scratch.query("csv", query).stdout.starts_with("text\r\n'=1+1"));
    assert!(scratch.query("tsv", query).stdout.starts_with("?text\n\"=1+1"));
    for shown in [printed, scratch.query("table", query).stdout] {
        assert!(shown.contains("=1+1") && !shown.contains('\u{1b}'));
    }
}

#[test]
fn all_kinds_of_query_answer_and_bad_ones_say_why() {
    let scratch = World::new().add("[Bavedilo] founded [Kurimota].").scratch();
    scratch.run();
    assert_eq!(
        scratch.query("table", "ASK { entity:Bavedilo relation:founded ?o }").stdout,
        "true\n"
    );
    assert_eq!(
        scratch.query("table", "SELECT ?o { entity:Bavedilo ?p ?o }").stdout,
        "o\nentity:Kurimota\n"
    );
    for query in ["DESCRIBE entity:Bavedilo", "CONSTRUCT WHERE { entity:Bavedilo ?p ?o }"] {
        assert!(scratch.select(query)[0][2].ends_with("/Kurimota"));
    }
    assert_eq!(
        scratch
            .select(
                "SELECT ?t { GRAPH fm:runsGraph { ?run prov:endedAtTime ?t FILTER (?t <= NOW()) } }"
            )
            .len(),
        1
    );
    let deep = format!("SELECT * {}", "{".repeat(20_000));
    for (query, cause) in [
        ("SELECT ?s {", "line 1, column 12"),
        ("DELETE WHERE { ?s ?p ?o }", "not a SPARQL SELECT"),
        (&deep, "limit"),
    ] {
        assert_mentions(&scratch.query("table", query).expect(1).stderr, &[cause]);
    }
}

#[test]
fn finding_nothing_is_no_error() {
    let scratch = World::with(60, |_, _| false).scratch();
    assert_mentions(&scratch.run(), &["Published 0 new facts"]);
    assert!(scratch.published().is_empty() && parse(&scratch, "turtle", "ttl").is_empty());
    assert!(scratch.select("SELECT * { ?s ?p ?o }").is_empty());
    assert_eq!(scratch.report()["new_facts"]["count"], 0);
    assert!(!scratch.read("output/current/report.html").contains("NaN"));
}
