//! Plain text about entities that the KB has never heard of.

use serde_json::{Value, json};

#[cfg(feature = "neural")]
use crate::pretrained::VERIFIER;
use crate::review::filled;
use crate::support::{RUN, Scratch, assert_mentions, triple};
use crate::world::name;
use crate::writers::linked;

const HEADER: &str = "relation\tsubject\tobject\n";

fn page(title: &str, text: &str) -> String {
    format!("{}\n", json!({ "title": title, "text": text }))
}

/// Takes the links out of each document, and expects them back. A title stands before a colon.
#[track_caller]
fn assert_linked(kb: &str, documents: &[&str]) {
    let scratch = Scratch::new();
    let parts =
        documents.iter().map(|document| document.split_once(":: ").unwrap_or(("", document)));
    let pages =
        parts.clone().map(|(title, text)| page(title, &linked(text, |name, _| name.into())));
    scratch.write("kb", format!("{HEADER}knows\tNobody\tNoone\n{kb}"));
    scratch.write("text", pages.collect::<String>());
    assert_eq!(
        scratch.converted("--kb kb --corpus text"),
        Vec::from_iter(parts.map(|(_, text)| text))
    );
}

#[test]
fn spans_are_whole_and_clean() {
    for text in [
        "We met the founder of [Quillworks|new:Quillworks] [Katherine Otap|new:Katherine_Otap] in June.",
        "Yesterday Deputy Mayor [Ada Venn|new:Ada_Venn] OBE joined the [University of Tarn|new:University_of_Tarn].",
        "We saw [J. R. van Rusk, Jr|new:J._R._van_Rusk_Jr.]. in a [Tarn|new:Tarn]-based firm on Monday.",
        "It pleased [Lomisaka|new:Lomisaka] CEO [Sean O'Kurim-Otap|new:Sean_O'Kurim-Otap], a Norwegian poet.",
        "Ink Maker Buys Its Rival",
    ] {
        assert_linked("", &[text]);
    }
}

#[test]
fn a_document_has_one_node_for_each_entity() {
    assert_linked(
        "",
        &[
            "Tom Rusk:: [Thomas Odo Rusk|new:Tom_Rusk] (born [5 May 1903|\"1903-05-05\"^^xsd:date]) was a poet. The books sold well. \
            [He|new:Tom_Rusk] lived with [his|new:Tom_Rusk] wife, [Beatrice|new:Beatrice_(Tom_Rusk)]. Later Mr. [Rusk|new:Tom_Rusk] left.",
            "Nora Venn:: [Nora Venn|new:Nora_Venn] is a poet. [Nora Otap|new:Nora_Venn] was born at sea.",
            "[Laura Mae Venn|new:Laura_Mae_Venn] runs the [Tarn Ink Society|new:Tarn_Ink_Society]. The [TIS|new:Tarn_Ink_Society] pays [Laura|new:Laura_Mae_Venn].",
        ],
    );
}

#[test]
fn short_forms_join_their_full_names_in_other_documents_and_in_the_kb() {
    assert_linked(
        "born_in\tOdo_Lomisaka\tTarn\nspouse\tOdo_Lomisaka\tBeatrice_Venn\n",
        &[
            "We met President [Kurim Otap|new:Kurim_Otap] at the [Tarn Ink Society|new:Tarn_Ink_Society] ([TIS|new:Tarn_Ink_Society]).",
            "We asked President [Otap|new:Kurim_Otap] about the [TIS|new:Tarn_Ink_Society].",
            "We asked Senator [Lomisaka|Odo_Lomisaka] too.",
            "We saw [Odo Bavedilo Lomisaka|Odo_Lomisaka] and his wife, [Beatrice|Beatrice_Venn].",
        ],
    );
}

#[test]
fn namesakes_stay_apart_where_the_text_disagrees() {
    let year = |year: u32| format!("[{year}|\"{year}\"^^xsd:gYear]");
    assert_linked(
        "directed_by\tKurimota_(1997_film)\tBo_Rusk\nbirth_date\tAda_Venn\t1903-05-05\n",
        &[
            &format!("We saw the {} film [Kurimota|Kurimota_(1997_film)].", year(1997)),
            &format!("We saw the {} film [Kurimota|new:Kurimota].", year(1953)),
            &format!("[Ada Venn|Ada_Venn] (born {}) is a poet.", year(1903)),
            &format!("[Ada Venn|new:Ada_Venn] (born {}) is a judge.", year(1961)),
            &format!("[Ada Venn|new:Ada_Venn_(1988)] (born {}) is a singer.", year(1988)),
            "We met in [Portam|new:Portam], [Maine|new:Maine].",
            "We met in [Portam|new:Portam_(Oregon)], [Oregon|new:Oregon].",
        ],
    );
}

#[test]
fn entities_without_chosen_facts_are_linked() {
    let scratch = Scratch::new();
    scratch.write(
        "kb",
        format!(
            "{HEADER}born_in\tBo_Rusk\tTarn\nplays\tCy_Otap\tChess\nrdfs:label\tQ7\tAda Venn\n"
        ),
    );
    scratch.write("text", "Ada Venn met Cy Otap.");
    assert_eq!(
        scratch.converted("--kb kb --corpus text --relations born_in"),
        ["[Ada Venn|Q7] met [Cy Otap|Cy_Otap]."]
    );
}

fn person(number: usize) -> String {
    format!("{} {}", ["Laura", "Susan", "Helen"][number % 3], name(number))
}

fn id(number: usize) -> String {
    person(number).replace(' ', "_")
}

/// The KB has the birthplaces of the first 150 people, and has never heard of the last fifty.
fn biographies() -> Scratch {
    let (scratch, mut kb, mut corpus) = (Scratch::new(), HEADER.to_owned(), String::new());
    for number in 0..200 {
        let (who, town, other) = (person(number), name(1000 + number), name(2000 + number));
        let subject = if number % 2 == 0 { "She".into() } else { who.clone() };
        corpus += &page(
            &who,
            &format!("{who} is a poet. {subject} was born in {town}. She once worked in {other}."),
        );
        if number < 150 {
            kb += &format!("born_in\t{}\t{town}\n", id(number));
        }
    }
    scratch.write("kb/facts.tsv", kb);
    scratch.write("corpus/lives.jsonl", corpus);
    scratch
}

fn birth(subject: &str, town: &str) -> [String; 3] {
    triple("born_in", subject, &format!("new:{town}"))
}

#[test]
fn what_is_learned_from_known_people_finds_the_facts_of_unknown_ones() {
    let scratch = biographies();
    scratch.run();
    let published = scratch.published();
    let wanted =
        (150..200).map(|number| birth(&format!("new:{}", id(number)), &name(1000 + number)));
    assert_eq!(
        Vec::from_iter(published.keys().cloned()),
        Vec::from_iter(std::collections::BTreeSet::from_iter(wanted))
    );

    let [by_pronoun, by_name] =
        [150, 151].map(|number| birth(&format!("new:{}", id(number)), &name(1000 + number)));
    assert!(
        published[&by_pronoun] < published[&by_name] && published[&by_name] < 0.95,
        "{published:?}"
    );
    assert_mentions(
        &scratch.ok(&format!("explain {}", by_pronoun.join(" "))),
        &["is published", "linked to the right entities is 0.9"],
    );

    scratch.ok(&format!("{RUN} --threads 1 --output again"));
    for file in ["model", "facts.tsv", "entities.json.gz"] {
        let [one, other] = ["output", "again"].map(|folder| {
            std::fs::read(scratch.path(&format!("{folder}/current/{file}"))).unwrap()
        });
        assert!(one == other, "{file}");
    }
}

#[test]
fn a_new_entity_keeps_its_id_and_is_described_in_the_graph() {
    let scratch = biographies();
    let life = |name: &str, year: u32, town: &str| {
        page("", &format!("{name} (born {year}) is a poet. She was born in {town}."))
    };
    scratch.write("corpus/first.jsonl", life("Nora Mae Venn", 1950, "Lomisaka"));
    scratch.run();
    let first = birth("new:Nora_Mae_Venn", "Lomisaka");
    assert!(scratch.published().contains_key(&first));

    // Each of these would take the id or change it, if there were no earlier night.
    let later = [
        life("Nora Venn", 1950, "Lomisaka"),
        life("Nora Venn", 1950, "Lomisaka").replace("poet", "writer"),
        life("Nora Mae Venn", 1903, "Kurimota"),
    ];
    scratch.write("corpus/second.jsonl", later.concat());
    scratch.run();
    let published = scratch.published();
    assert!(
        published.contains_key(&first)
            && published.contains_key(&birth("new:Nora_Mae_Venn_(1903)", "Kurimota")),
        "{published:?}"
    );
    let described = scratch.select("SELECT ?label ?alias ?type { GRAPH fm:evidenceGraph { new:Nora_Mae_Venn rdfs:label ?label; skos:altLabel ?alias; a ?type } }");
    assert_eq!(described, [["Nora Mae Venn", "Nora Venn", "http://schema.org/Person"]]);
}

#[test]
fn doubtful_merges_are_reviewed_and_the_verdicts_hold() {
    let scratch = biographies();
    let texts = [
        ("Nora Venn", "Nora Venn is a poet. She likes ink."),
        ("", "Nora Mae Venn was born in Lomisaka."),
        ("Thomas Rusk", "Thomas Rusk is a poet. He likes ink."),
        ("", "Tom Rusk was born in Kurimota."),
    ];
    scratch.write("corpus/more.jsonl", texts.map(|(title, text)| page(title, text)).concat());
    let subjects = || {
        ["Lomisaka", "Kurimota"].map(|town| {
            scratch
                .published()
                .into_keys()
                .find(|fact| fact[2].ends_with(town))
                .map(|fact| fact[1].clone())
        })
    };
    scratch.run();
    assert_eq!(subjects(), ["new:Nora_Venn", "new:Tom_Rusk"].map(|id| Some(id.into())));

    let sheet =
        filled(
            &scratch,
            "--mode merges",
            |_, row| if row.contains("Rusk") { "right" } else { "wrong" },
        );
    assert_mentions(
        &sheet,
        &["owl:sameAs,new:Nora_Mae_Venn,new:Nora_Venn,[Nora Mae Venn] was born", "Rusk"],
    );
    scratch.write("sheet.csv", sheet);
    assert_mentions(
        &scratch.ok("review import sheet.csv"),
        &["0 right, 0 wrong", "Merges of names that are settled: 2"],
    );
    let settled = ["new:Nora_Mae_Venn", "new:Thomas_Rusk"].map(|id| Some(id.into()));
    scratch.ok(&format!("{RUN} --force"));
    assert_eq!(subjects(), settled);
    assert_eq!(scratch.ok("review export --mode merges").lines().count(), 1);
    std::fs::remove_dir_all(scratch.path("output")).unwrap();
    scratch.run();
    assert_eq!(subjects(), settled);
}

#[test]
fn a_saved_model_keeps_its_tagger() {
    let scratch = biographies();
    // Only this tagger takes a name in lower case.
    let sentence = |number: usize| {
        let town = name(3000 + number);
        let town = if number.is_multiple_of(2) { town.to_lowercase() } else { town };
        format!(
            "Laura B-PER\n{} I-PER\nwas O\nborn O\nin O\n{town} B-LOC\n. O\n\nShe O\nworked O\nin O\n{town} B-LOC\n. O\n\nSusan B-PER\n{0} I-PER\nis O\na O\npoet O\n. O\n\n",
            name(4000 + number)
        )
    };
    scratch.write("names.conll", (0..60).map(sentence).collect::<String>());
    scratch.ok("train --kb kb --corpus corpus --tagger names.conll --model model");
    scratch.write("new.txt", "Laura Otap was born in lomisaka.");
    assert_mentions(
        &scratch.ok("extract --model model --kb kb --corpus new.txt --min-probability 0.2"),
        &["born_in\tnew:Laura_Otap\tnew:lomisaka"],
    );
}

#[test]
fn a_link_has_a_probability_in_json_lines_too() {
    let scratch = biographies();
    let converted = scratch.ok("convert --kb kb --corpus corpus");
    let first: Value = serde_json::from_str(converted.lines().next().unwrap()).unwrap();
    assert!((0.9..1.0).contains(&first["mentions"][0]["link_probability"].as_f64().unwrap()));
    let doubted =
        |line: &str| line.replace("\"link_probability\":0.9", "\"link_probability\":0.5") + "\n";
    scratch.write("doubted.jsonl", converted.lines().map(doubted).collect::<String>());
    scratch.ok("run --kb kb --corpus doubted.jsonl");
    assert_eq!(scratch.published().len(), 0);
    scratch.write(
        "bad.jsonl",
        converted.replace("\"link_probability\":0.9", "\"link_probability\":9"),
    );
    scratch.fails("run --kb kb --corpus bad.jsonl", 1, &["bad.jsonl:1", "outside 0 to 1"]);
}

#[cfg(feature = "neural")]
#[test]
fn the_verifier_keeps_a_town_and_its_region_where_the_kb_gives_either() {
    let (scratch, mut kb, mut corpus) = (Scratch::new(), HEADER.to_owned(), String::new());
    for number in 0..450 {
        let (who, places) = (person(number), [1000, 2000, 3000].map(|first| name(first + number)));
        let [town, region, other] = &places;
        corpus += &page(
            &who,
            &format!("{who} was born in {town}, {region}. {who} once worked in {other}."),
        );
        if number < 400 {
            kb += &format!("born_in\t{}\t{}\n", id(number), places[number % 2]);
        }
    }
    scratch.write("kb", kb);
    scratch.write("corpus", corpus);
    scratch.ok(&format!("{RUN} {VERIFIER}"));
    let published = scratch.published();
    for (number, first) in (400..450).flat_map(|number| [(number, 1000), (number, 2000)]) {
        let fact = birth(&format!("new:{}", id(number)), &name(first + number));
        assert!(
            published.get(&fact).is_some_and(|&probability| probability > 0.8),
            "{fact:?} {:?}",
            published.get(&fact)
        );
    }
}
