//! Markup loses no word unnoticed, and invents no fact.

use crate::support::{RUN, Scratch, assert_mentions};
use crate::world::World;
use crate::writers::{dump, page};

fn read(content: impl AsRef<[u8]>) -> String {
    let scratch = Scratch::new();
    scratch.write("input", content);
    scratch.converted("--corpus input").join("\n").replace("\"^^xsd", "").replace("|\"", "|")
}

/// Each fact as its relation and its object.
fn facts_in(markup: impl AsRef<[u8]>) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("input", markup);
    let table = scratch.ok("convert --kb input").replace("^^xsd", "").replace('"', "");
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|cells| format!("{} {}", cells[0], cells[2])).collect()
}

#[test]
fn the_words_of_a_wiki_page_are_kept_or_leave_a_hole() {
    for (markup, text) in [
        ("It is not <math>y</math> here.", "It is not y here."),
        ("It is not <math>\\pi</math> here.", "It is not \u{fffc} here."),
        ("It is not<nowiki/> so, <NOWIKI>[a]</NOWIKI>.", "It is not so, [a]."),
        ("It did {{strong|not}} go{{cn|date=May}}.", "It did not go."),
        ("It did {{mystery|not}} go.{{mystery}} Then", "It did \u{fffc} go. Then"),
        ("{{mystery}}\nIt ({{mystery|x}}; a pot) went.", "It (a pot) went."),
        ("It <s>never</s> <del>[[Bo]]</del> went.", "It went."),
        ("If a<b it is not so, or else b>c.", "If a<b it is not so, or else b>c."),
        (
            "It had 10<sup>6</sup> pots by 1990<sup>2</sup>.",
            "It had 10^6 pots by [1990|1990:gYear].",
        ),
        ("From 1901{{endash}}1904.", "From [1901|1901:gYear]–[1904|1904:gYear]."),
        ("On [[3 May]] [[1931]].", "On [3 May 1931|1931-05-03:date]."),
        ("See [[Bo#Family|Una]] and [[Tarn#Past|Tarn]].", "See Una and [Tarn|Tarn]."),
        ("See {{ill|Ulm Tor|de}} and [[d:Q5|it]].", "See [Ulm Tor|Ulm_Tor] and it."),
    ] {
        assert_eq!(read(dump([("Page", markup)])), text, "{markup}");
    }
    assert_eq!(
        read(page("<p>It <del>never</del> had 2<sup>8</sup> of <math><mi>x</mi></math>.")),
        "It had 2^8 of \u{fffc}."
    );
}

#[test]
fn a_sentence_with_a_hole_is_no_evidence_and_is_counted() {
    let scratch = World::new().scratch();
    let markup = "[[Ada]] {{mystery|never}} founded [[Quill]].\n\n[[Bo]] founded [[Ink]].";
    scratch.write("corpus/wiki.xml", dump([("Page", markup)]));
    assert_mentions(&scratch.ok(RUN), &["1 sentences with a hole"]);
    let founders = scratch.pairs("founded");
    assert!(founders.contains(&"Bo Ink".into()) && !founders.contains(&"Ada Quill".into()));
    assert_eq!(scratch.report()["alignment"]["left_out"]["damaged_sentences"], 1);
}

#[test]
fn a_field_of_an_infobox_gives_what_a_reader_sees() {
    for (fields, facts) in [
        ("born_date = {{birth date|1960|Aug|2}}", &["born_date 1960-08-02:date"][..]),
        (
            "born_date = {{birth date and age|year=1960|month=8|day=2}}, [[Tarn]]",
            &["born_date 1960-08-02:date"],
        ),
        ("born_date = {{birth date and age2|2000|1|1|1960|8|2}}", &["born_date 1960-08-02:date"]),
        ("born = 2 August 1960 in [[Tarn]]", &["born 1960-08-02:date", "born Tarn"]),
        ("height = 1850 | founded = 1850", &["founded 1850:gYear", "height 1850:integer"]),
        ("spouse = niece of [[Bo]]<br>[[Sir]] [[Cy]]<br>[[Di]]'s son", &["spouse Cy"]),
        ("school = [[Tarn]]<sup>a</sup>, [[Master of Arts|MA]]", &["school Tarn"]),
        (
            "land = {{flag|Velland}} | leader_title = [[Mayor]] | leader_name = [[Bo]]",
            &["land Velland", "leader_name Bo"],
        ),
        (
            "work = {{Plainlist|\n* [[Aa]]\n* Theory of [[Br]]\n* [[Bb]]\n}}",
            &["work Aa", "work Bb"],
        ),
        ("module = {{Infobox poet|embed=yes|genre=[[Ode]]}}", &["genre Ode"]),
        ("spouse = [[Bo]]}}\n==Wife==\n{{Infobox person|name=Bo|home=[[Tarn]]", &["spouse Bo"]),
    ] {
        let markup = format!("{{{{Infobox person | {fields} }}}}");
        assert_eq!(facts_in(dump([("Ada", markup.as_str())])), facts, "{fields}");
    }
}

#[test]
fn a_redirect_to_a_relative_joins_no_entities() {
    for redirect in ["#REDIRECT [[Ada#Family]]", "#REDIRECT [[Ada]] {{R from spouse}}"] {
        let pages = [("Ada", "{{Infobox person|spouse=[[Bo]]}}"), ("Bo", redirect)];
        assert_eq!(facts_in(dump(pages)), ["spouse Bo"]);
    }
    assert!(
        facts_in(dump([("Ada", "{{Infobox person|spouse=[[Bo]]}}"), ("Bo", "#REDIRECT [[Ada]]")]))
            .is_empty()
    );
}

#[test]
fn a_dump_is_read_with_its_own_namespaces_and_decimal_mark() {
    let site = "<mediawiki><siteinfo><base>https://fr.wikipedia.org/wiki/A</base><namespaces>
        <namespace key=\"6\">Fichier</namespace><namespace key=\"14\">Catégorie</namespace></namespaces></siteinfo>";
    let markup = "{{Infobox Pays|idh=0,875}}\n[[Fichier:A.x|vignette|Avec [[Bo]]]]\nElle reste ici.\n[[Catégorie:Pays]]";
    let xml = String::from_utf8(dump([("Page", markup)])).unwrap().replace("<mediawiki>", site);
    assert_eq!(read(&xml), "Elle reste ici.");
    assert_eq!(facts_in(xml), ["idh 0.875:decimal"]);
}

#[test]
fn wikidata_and_freebase_give_no_false_value() {
    let claim = |property: &str, kind: &str, value: &str| {
        format!(
            r#""{property}": [{{"mainsnak": {{"datavalue": {{"type": "{kind}", "value": {value}}}}}}}]"#
        )
    };
    let claims = [
        claim(
            "P1",
            "time",
            r#"{"time": "+1600-01-20T00:00:00Z", "precision": 11, "calendarmodel": "x/Q1985786"}"#,
        ),
        claim("P2", "quantity", r#"{"amount": "+170", "unit": "x/Q7"}"#),
    ];
    let json = format!(
        r#"{{"type": "item", "id": "Q1", "labels": {{}}, "claims": {{{}}}}}"#,
        claims.join(", ")
    );
    assert_eq!(facts_in(json), ["P1 1600-01-30:date", "P2_Q7 170:integer"]);

    let truthy = "<e/Q1> <d/P1> \"1960-08-01T00:00:00Z\"^^<x#dateTime> .\n<e/Q1> <d/P2> \"1801-01-01T00:00:00Z\"^^<x#dateTime> .
        <e/Q1> <d/P3> \"+170\"^^<x#decimal> .\n<e/Q1> <d/P4> <e/Q10> .\n<e/Q10> <http://www.w3.org/2002/07/owl#sameAs> <e/Q9> .\n";
    let truthy = truthy
        .replace("<e/", "<http://www.wikidata.org/entity/")
        .replace("<d/", "<http://www.wikidata.org/prop/direct/")
        .replace("<x#", "<http://www.w3.org/2001/XMLSchema#")
        .replace("  ", "");
    let found = facts_in(truthy).join(", ").replace("http://www.wikidata.org/prop/direct/", "");
    assert_eq!(found, "P1 1960-08:gYearMonth, P4 http://www.wikidata.org/entity/Q9");

    let freebase =
        "<http://rdf.freebase.com/ns/m.1> <http://rdf.freebase.com/ns/a.b.height> \"1.5\" .\n";
    assert_eq!(facts_in(freebase), ["/a/b/height 1.5:decimal"]);
}
