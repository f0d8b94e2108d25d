//! Text without links, and the mentions that links leave out.

use serde_json::json;

use crate::support::{RUN, Scratch, assert_mentions, triple};
use crate::world::{World, document, name};
use crate::writers::{dump, linked};

const KB: &str = "relation\tsubject\tobject\nborn_in\tAda_Venn\tTarn_(city)\nplays_in\tBo_Rusk\tTarn_(band)\nfounded\tAda_Venn\tQuillworks_Ltd\n";

/// Takes the links out of a text, and expects them back.
#[track_caller]
fn assert_linked(expected: &str) {
    let scratch = Scratch::new();
    scratch.write("kb", KB);
    scratch.write("text", linked(expected, |name, _| name.into()));
    assert_eq!(scratch.converted("--kb kb --corpus text"), [expected]);
}

#[test]
fn a_name_is_settled_by_its_context_or_left_alone() {
    assert_linked("We saw Tarn last night.");
    assert_linked("The band [Tarn|Tarn_(band)] hired [Bo Rusk|Bo_Rusk].");
    assert_linked("[Ada Venn|Ada_Venn] left the city of [Tarn|Tarn_(city)].");
    assert_linked("The [Ada Venn Museum|new:Ada_Venn_Museum] is shut.");
}

#[test]
fn links_are_carried_to_surnames_short_forms_and_clear_pronouns() {
    assert_linked(
        "[Ada Venn|Ada_Venn] runs [Quillworks Ltd|Quillworks_Ltd]. Dr. [Venn|Ada_Venn] owns [Quillworks|Quillworks_Ltd]. [She|Ada_Venn] is rich.",
    );
    assert_linked("[Ada Venn|Ada_Venn] met [Bo Rusk|Bo_Rusk]. He was late.");
    assert_linked("[Ada Venn|Ada_Venn] met [her|Ada_Venn] sister. She was late.");
    assert_linked("[Ada Venn|Ada_Venn] met [Cy Venn|new:Cy_Venn]. Mr. Venn left.");
    assert_linked("[Bo Rusk|Bo_Rusk] married a poet. She left. Rusk crumbs were found.");
    assert_linked("[Quillworks Ltd|Quillworks_Ltd] published a novel. It sold well.");
    assert_linked("[Quillworks Ltd|Quillworks_Ltd] is a firm. [It|Quillworks_Ltd] sells ink.");
}

#[test]
fn a_page_is_about_its_subject_unless_that_is_switched_off() {
    let scratch = Scratch::new();
    scratch.write(
        "dump",
        dump([("Ada Venn (poet)", "'''Ada Mae Venn''' was born in [[Tarn]]. She left Tarn.")]),
    );
    let expected = "[Ada Mae Venn|Ada_Venn_(poet)] was born in [Tarn|Tarn]. [She|Ada_Venn_(poet)] left [Tarn|Tarn].";
    assert_eq!(scratch.converted("--corpus dump"), [expected]);
    scratch.write("factmill.toml", "coreference = false");
    assert_eq!(
        scratch.converted("--corpus dump"),
        ["Ada Mae Venn was born in [Tarn|Tarn]. She left Tarn."]
    );
}

#[test]
fn the_anchors_of_linked_text_link_the_rest() {
    let scratch = Scratch::new();
    scratch.write(
        "corpus/a",
        format!("{}\n", document("[The Quill|Quillworks] sells [Tarn|Tarn_wine].")),
    );
    scratch.write("corpus/b", "Zoë joined The Quill.");
    scratch.write("corpus/c", "Zoë left Tarn.");
    assert_eq!(
        scratch.converted("--corpus corpus")[1..],
        ["[Zoë|new:Zoë] joined [The Quill|Quillworks].", "[Zoë|new:Zoë] left Tarn."]
    );
}

#[test]
fn a_date_of_birth_is_learned_from_plain_text_and_published_as_a_date() {
    let (scratch, mut kb, mut text) =
        (Scratch::new(), String::new(), "Zoë wrote this.\n\n".to_owned());
    for n in 0..60 {
        let (person, year) = (name(n), 1900 + n);
        text += &format!(
            "{person} was born on March 5, {year}.\n{person} retired on 7 June {}.\n",
            year + 60
        );
        kb += &if n == 9 {
            format!("knows\t{person}\tNobody\n")
        } else {
            format!("date_of_birth\t{person}\t{year}-03-05\n")
        };
    }
    scratch.write("kb", format!("relation\tsubject\tobject\n{kb}"));
    scratch.write("corpus", &text);
    scratch.ok(&format!("{RUN} --kb-coverage 0.7"));
    assert_eq!(scratch.pairs("date_of_birth"), [format!("{} \"1909-03-05\"^^xsd:date", name(9))]);
    let found = scratch.select("SELECT (YEAR(?date) AS ?year) ?line ?offset { ?who ?r ?date GRAPH ?g { [] fm:line ?line; fm:offset ?offset } }");
    let offset = text[..text.find(&name(9)).unwrap()].chars().count();
    assert_eq!(found, [["1909", "21", &offset.to_string()]]);
}

#[test]
fn a_kb_that_changes_relinks_the_text() {
    let mut world = World::new();
    let scratch = world.scratch();
    scratch.write("corpus/plain.txt", "Bavedilo founded Kurimota.");
    scratch.run();
    let fact = triple("founded", "Bavedilo", "Kurimota");
    assert!(!scratch.published().contains_key(&fact));
    world.kb.extend([triple("born_in", "Bavedilo", "Tarn"), triple("is", "Kurimota", "Firm")]);
    scratch.write("kb/facts.tsv", world.kb_tsv());
    scratch.run();
    assert!(scratch.published().contains_key(&fact));
}

fn conll(names: std::ops::Range<usize>) -> String {
    let sentence = |n: usize| {
        let [first, last, town] = [0, 1000, 2000].map(|offset| name(n + offset));
        format!(
            "Later O\n{first} B-PER\n{last} I-PER\nmoved O\nto O\n{town} B-LOC\n. O\n\nIt O\nrained O\n. O\n\n"
        )
    };
    names.map(sentence).collect()
}

#[test]
fn a_tagger_finds_names_that_the_kb_lacks_and_they_are_marked_as_new() {
    let scratch = Scratch::new();
    scratch.write("kb", KB);
    scratch.write("train", conll(0..40));
    scratch.write("text", "Later Ada Venn moved to Lomisaka. Later Kurim Otap moved to Tarn.");
    let flags = "--kb kb --corpus text --tagger train";
    let expected = "Later [Ada Venn|Ada_Venn] moved to [Lomisaka|new:Lomisaka]. Later [Kurim Otap|new:Kurim_Otap] moved to ";
    assert!(scratch.converted(flags)[0].starts_with(expected));
    scratch.write("factmill.toml", "new_entities = false");
    assert!(!scratch.converted(flags)[0].contains("new:"));
}

#[test]
fn a_tagger_learns_from_links_too() {
    let scratch = Scratch::new();
    let line = |n: usize| {
        format!(
            "{}\n",
            document(&format!(
                "Later [{0} {1}|{0}|PER] moved to [{2}|{2}|LOC].",
                name(n),
                name(n + 99),
                name(n + 999)
            ))
        )
    };
    scratch.write("corpus/a", (0..40).map(line).collect::<String>());
    scratch.write("corpus/b", json!({ "text": "Later Kurim Otap moved to Lomisaka." }).to_string());
    assert_eq!(
        scratch.converted("--corpus corpus --tagger links")[40],
        "Later [Kurim Otap|new:Kurim_Otap] moved to [Lomisaka|new:Lomisaka]."
    );
}

#[test]
fn tag_scores_strictly_and_leniently_and_names_a_bad_line() {
    let scratch = Scratch::new();
    scratch.write("train", conll(0..40));
    scratch.write("test", conll(50..60).replace("I-PER", "O"));
    let scores =
        scratch.ok("tag test --tagger train").split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(
        &scores,
        &["strict 0.500 0.500 0.500", "lenient 1.000 1.000 1.000", "Over 20 names"],
    );
    scratch.write("test", "Ada B-PER\nVenn\n");
    scratch.fails("tag test --tagger train", 1, &["test:2", "a tag such as"]);
}
