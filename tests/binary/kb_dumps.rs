//! What is particular to each kind of dump, and the spellings of an id.

use serde_json::json;

use crate::support::{RUN, Scratch, assert_mentions, triple};
use crate::world::World;
use crate::writers::{dump, in_freebase};

/// The rows that `convert` prints, with spaces for tabs.
fn read(bytes: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("kb", bytes);
    scratch
        .ok(&format!("convert --kb kb {flags}"))
        .lines()
        .skip(1)
        .map(|line| line.replace('\t', " "))
        .collect()
}

#[test]
fn freebase_ids_become_titles_and_mediators_become_relations() {
    let dump = in_freebase(
        r#"m.1 film.actor.film m.9
           m.9 film.performance.film m.2
           m.9 film.performance.actor m.1
           m.1 key:en_title "Ada_O$0027Venn"
           m.1 key:en "Ada_Venn"
           m.2 type.object.key "/wikipedia/en_title/Ink_$0028film$0029"
           m.2 film.film.country m.3
           m.3 type.object.name "Tarn"@en"#,
    );
    assert_eq!(
        read(&dump, ""),
        [
            "/film/actor/film./film/performance/film Ada_O'Venn Ink_(film)",
            "/film/film/country Ink_(film) http://rdf.freebase.com/ns/m.3"
        ]
    );
    assert_eq!(
        read(&dump, "--relations acted_in=/film/actor/film./film/performance/film"),
        ["acted_in Ada_O'Venn Ink_(film)"]
    );
}

#[test]
fn wikidata_gives_titles_names_types_and_dates_but_nothing_deprecated() {
    let claim = |rank: &str, kind: &str, value| json!({ "rank": rank, "mainsnak": { "datavalue": { "type": kind, "value": value } } });
    let item = |rank, id: u32| claim(rank, "wikibase-entityid", json!({ "numeric-id": id }));
    let time = |precision: u32| {
        claim("normal", "time", json!({ "time": "+1952-03-11T00:00:00Z", "precision": precision }))
    };
    let entity = json!({
        "id": "Q1", "labels": { "en": { "value": "Ada" }, "de": { "value": "Adele" } }, "aliases": { "en": [{ "value": "Ace" }] },
        "sitelinks": { "enwiki": { "title": "Ada Venn" } },
        "claims": { "P31": [item("normal", 5)], "P19": [item("deprecated", 2), item("preferred", 3), { "mainsnak": {} }], "P569": [time(11), time(9), time(7)] },
    });
    let mut rows = read(format!("[\n{entity}\n]\n"), "--all");
    rows.sort();
    let expected = [
        "P19 Ada_Venn Q3",
        "P569 Ada_Venn \"1952\"^^xsd:gYear",
        "P569 Ada_Venn \"1952-03-11\"^^xsd:date",
        "rdf:type Ada_Venn Q5",
        "rdfs:label Ada_Venn Ada",
        "skos:altLabel Ada_Venn Ace",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn same_as_sitelinks_and_redirects_join_ids_in_rdf() {
    let turtle = "@prefix wd: <http://www.wikidata.org/entity/>. @prefix wdt: <http://www.wikidata.org/prop/direct/>.
        @prefix dbr: <http://dbpedia.org/resource/>. @prefix owl: <http://www.w3.org/2002/07/owl#>.
        wd:Q1 wdt:P19 wd:Q2; wdt:P18 <http://example.org/a.png>; wdt:P1477 'free text'; wdt:P569 '1952-03-11'.
        <https://en.wikipedia.org/wiki/Ada_Venn> <http://schema.org/about> wd:Q1.
        <urn:x:2> owl:sameAs wd:Q2, dbr:Old_Tarn.
        dbr:Old_Tarn <http://dbpedia.org/ontology/wikiPageRedirects> dbr:Tarn.";
    assert_eq!(
        read(turtle, "--relations born_in=P19,on=P569,P18,P1477"),
        ["born_in Ada_Venn Tarn", "on Ada_Venn \"1952-03-11\"^^xsd:date"]
    );
}

#[test]
fn one_bad_iri_costs_only_its_line() {
    let scratch = Scratch::new();
    let line = |subject: &str| {
        format!("<http://example.org/{subject}> <http://example.org/p> <http://example.org/o> .\n")
    };
    let lines: String =
        (0..5001).map(|n| line(&if n == 77 { "a b".into() } else { n.to_string() })).collect();
    scratch.write("kb.nt", lines);
    let outcome = scratch.try_run("convert --kb kb.nt").expect(0);
    assert_eq!(outcome.stdout.lines().count(), 5001);
    assert_mentions(&outcome.stderr, &["kb.nt:78:", "IRI"]);
}

#[test]
fn an_infobox_gives_its_links_and_dates_and_no_remarks() {
    let text = "{{Infobox person\n| image = [[Ink]]\n| birth_date = {{birth date|1952|3|11}}\n| Spouse2 = [[Bo]] (met in [[Tarn]])<br>[[old cy]]\n| motto = words\n}}";
    let rows = read(dump([("Ada Venn", text), ("Old cy", "#REDIRECT [[Cy]]")]), "");
    assert_eq!(
        rows,
        [
            "birth_date Ada_Venn \"1952-03-11\"^^xsd:date",
            "spouse Ada_Venn Bo",
            "spouse Ada_Venn Cy"
        ]
    );
}

#[test]
fn every_spelling_of_a_title_is_one_entity_and_other_ids_are_left_alone() {
    let table = |ids: &[&str]| {
        ids.iter().fold("relation\tsubject\tobject\n".to_owned(), |all, id| {
            all + &format!("r\t{id}\tX\n")
        })
    };
    let same = [
        "Zoë_Venn",
        "Zoë Venn",
        "Zo%C3%AB_Venn",
        "http://dbpedia.org/resource/Zoë_Venn",
        "https://en.wikipedia.org/wiki/Zo%C3%AB%20Venn#top",
        "http://en.m.wikipedia.org/w/index.php?title=zoë_Venn",
    ];
    assert_eq!(read(table(&same), "").len(), 1);
    let others = [
        "C",
        "C#",
        "Odo_Brask",
        "Odo_Brask#Family",
        "c",
        "http://example.org/C",
        "http://example.org/C#a",
        "https://de.wikipedia.org/wiki/C",
        "order#1",
        "order#2",
    ];
    assert_eq!(
        read(table(&others), ""),
        others
            .map(|id| format!("r {id} X"))
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
    );
}

#[test]
fn new_facts_take_the_spelling_of_the_kb() {
    let mut world =
        World::new().add("[Ada|https://en.wikipedia.org/wiki/Ada%20Venn] founded [Quill].");
    world.kb.push(triple("born_in", "http://dbpedia.org/resource/Ada_Venn", "Tarn"));
    let scratch = world.scratch();
    scratch.ok(RUN);
    assert!(scratch.published().contains_key(&triple(
        "founded",
        "http://dbpedia.org/resource/Ada_Venn",
        "Quill"
    )));
}

#[test]
fn check_lists_the_relations_that_align_best_and_a_missing_one_is_named() {
    let mut world = World::new();
    world.kb.extend((0..99).map(|n| triple("absent", &format!("A{n}"), "B")));
    let few: Vec<_> = world.kb[..9]
        .iter()
        .map(|[_, subject, object]| triple("absent", subject, object))
        .collect();
    world.kb.extend(few);
    let scratch = world.scratch();
    let listed = scratch.ok("check --kb kb --corpus corpus");
    assert!(listed.rfind("founded").unwrap() < listed.rfind("absent").unwrap(), "{listed}");
    assert_mentions(
        &scratch.try_run("convert --kb kb --relations founded,fonded").stderr,
        &["fonded is chosen"],
    );
}

#[test]
fn unclear_columns_name_the_setting() {
    let world = World::new();
    let scratch = world.scratch();
    let numbered =
        world.kb.iter().enumerate().map(|(n, [r, s, o])| format!("{n}\t{o}\t{r}\t{s}\n"));
    scratch.run();
    let expected = scratch.published();
    scratch.write("kb/facts.tsv", numbered.collect::<String>());
    scratch.fails(RUN, 1, &["kb/facts.tsv", "line 1 is not a header", "--kb-columns"]);
    scratch.ok("run --kb kb --corpus corpus --output other --kb-columns _,object,relation,subject");
    assert_eq!(crate::support::accepted(&scratch.ok("export --output other")), expected);
}
