//! A KB whose ids are codes shows its names wherever a person reads.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::server::{Server, encode};
use crate::support::{Scratch, assert_mentions};
use crate::world::World;

const ENTITY: &str = "http://www.wikidata.org/entity/";

/// Each entity is an item with a number, and `founded` is the property P112.
fn coded() -> Scratch {
    let world = World::new().add("[Søren Wałęsa|Q9001] founded [the firm|Q9002].");
    let mut codes: BTreeMap<String, String> = BTreeMap::new();
    let mut code = |id: &str| {
        let next = format!("Q{}", codes.len() + 1);
        if id.starts_with('Q') { id.into() } else { codes.entry(id.into()).or_insert(next).clone() }
    };
    let mut kb = String::new();
    for [relation, subject, object] in &world.kb {
        kb += &format!(
            "{}\t{}\t{}\n",
            relation.replace("founded", "P112"),
            code(subject),
            code(object)
        );
    }
    let mut corpus = String::new();
    for line in world.jsonl().lines() {
        let mut document: Value = serde_json::from_str(line).unwrap();
        for mention in document["mentions"].as_array_mut().unwrap() {
            mention["entity"] = code(mention["entity"].as_str().unwrap()).into();
        }
        corpus += &format!("{document}\n");
    }
    let scratch = Scratch::new();
    scratch.write("kb/facts.tsv", format!("relation\tsubject\tobject\n{kb}"));
    scratch.write("corpus/text.jsonl", corpus);
    let names = format!(
        "@prefix wd: <{ENTITY}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        wd:P112 rdfs:label 'founder of'@en .
        wd:Q9002 rdfs:label \"Pan's Labs\"@en; <http://www.w3.org/2004/02/skos/core#altLabel> 'Acme'@en .
        <http://x.example/Quill_Works> <http://www.w3.org/2002/07/owl#sameAs> wd:Q9002 ."
    );
    scratch.write("kb/names.ttl", names);
    scratch
}

#[test]
fn names_stand_for_ids_in_the_summary_the_report_explain_and_the_sheet() {
    let scratch = coded();
    assert_mentions(&scratch.run(), &["founder of (P112)", "  founder of("]);
    let fact = "founder of(Søren Wałęsa, Pan's Labs) [P112 Q9001 ";
    assert_mentions(&scratch.ok("explain P112 Q9001 Q9002"), &[fact, "joins them with “founded”"]);
    assert_mentions(
        &scratch.ok("review export"),
        &["verdict,fact,", "Søren Wałęsa > founder of > Pan's Labs"],
    );
    let report = scratch.read("output/current/report.html");
    assert!(report.contains("founder of") && !report.contains("→ Q"));

    let sheet = scratch.ok("review export --overlap").replace("\n,", "\nright,");
    scratch.write("sheet.csv", sheet.replace("Pan's Labs", "Acme"));
    scratch.fails("review import sheet.csv", 1, &["was changed"]);
    scratch.write("sheet.csv", sheet);
    assert_mentions(&scratch.ok("review import sheet.csv"), &["Added 37"]);
}

#[test]
fn the_pages_show_names_and_find_them_as_people_type() {
    let scratch = coded();
    scratch.run();
    let server = Server::start(&scratch, "");
    for path in [
        "/entity?id=Q9001",
        "/fact?relation=P112&subject=Q9001&object=Q9002",
        "/relation?name=P112",
        "/changes",
    ] {
        let page = server.page(path);
        assert_mentions(&page, &["Søren Wałęsa", "founder of", "s Labs<"]);
        assert!(!page.contains(">Q9") && !page.contains(">P112<"), "{path}");
    }
    for (typed, found) in [
        ("soren walesa", "Q9001"),
        ("pans lab", "Q9002"),
        ("acme", "Q9002"),
        ("quill works", "Q9002"),
        ("founder", "P112"),
    ] {
        assert_mentions(
            &server.page(&format!("/search?q={}", encode(typed))),
            &[&format!("{found}\">")],
        );
    }
    let iris =
        format!(r#"["{ENTITY}Q9002", "https://factmill.example/relation/P112", "urn:nothing"]"#);
    let named =
        server.request("POST /names", &["Content-Type: application/json"], &iris).expect(200).body;
    assert_mentions(&named, &["Pan's Labs", "founder of"]);
    assert!(!named.contains("urn:nothing"));
}
