//! The verifier and `says`. The models are downloaded once.

use crate::support::{Outcome, RUN, Scratch, about, accepted, assert_mentions, triple};
use crate::world::{World, document, name};

const VERIFIER: &str = "--verifier MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33";
const SAYS_SPOUSE: &str = "[schema.spouse]\nsays = '{subject} is married to {object}'\nsubject = 'PER'\nobject = 'PER'\nsymmetric = true\n";

fn corpus_of<T: AsRef<str>>(sentences: &[T]) -> String {
    sentences.iter().map(|sentence| format!("{}\n", document(sentence.as_ref()))).collect()
}

/// The wordings differ in one verb, and the KB's sentences have only some of the verbs.
fn students_and_teachers() -> Scratch {
    let (mut kb, mut sentences) = (String::from("relation\tsubject\tobject\n"), Vec::new());
    for number in 0..120 {
        let (person, college) = (name(number), name(1000 + number));
        let wording = match number % 3 {
            0 | 1 => ["studied", "enrolled", "graduated", "matriculated"][number / 3 % 4],
            _ => ["parked", "shouted", "waved", "laughed"][number / 3 % 4],
        };
        sentences.push(format!(
            "[{person}|{person}|PER] {wording} at [{college} College|{college}|ORG]."
        ));
        if number % 3 != 2 && number % 5 != 0 {
            kb += &format!("educated_at\t{person}\t{college}\n");
        }
    }
    sentences.extend(
        [
            "[Ada Venn|Ada|PER] was schooled at [Tarn College|Tarn|ORG].",
            "[Cy Marsh|Cy|PER] sneered at [Tarn College|Tarn|ORG].",
        ]
        .map(String::from),
    );
    let scratch = Scratch::new();
    scratch.write("kb", kb);
    scratch.write("corpus", corpus_of(&sentences));
    scratch
}

#[test]
fn the_verifier_tells_apart_wordings_that_the_kb_never_had() {
    let scratch = students_and_teachers();
    assert_mentions(&scratch.ok(&format!("{RUN} {VERIFIER}")), &["The verifier read"]);
    let published = scratch.published();
    assert!(published.contains_key(&triple("educated_at", "Ada", "Tarn")), "{published:?}");
    assert!(!published.contains_key(&triple("educated_at", "Cy", "Tarn")), "{published:?}");

    let report = scratch.report();
    let verifier = &about(&report["relations"], "educated_at")["verifier"];
    assert_eq!(verifier["is_trusted"], true);
    let hypothesis = verifier["hypotheses"][0].as_str().unwrap();
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &[hypothesis, "schema.educated_at.says"],
    );
    assert_mentions(
        &scratch.ok("explain educated_at Ada Tarn"),
        &["The verifier finds that the text implies “Ada Venn"],
    );
    assert_mentions(&scratch.ok("explain educated_at Cy Tarn"), &["The verifier does not find"]);
}

#[test]
fn a_fact_leads_with_the_sentence_that_implies_it() {
    let scratch = students_and_teachers();
    let sentences = [
        "[Ed Lowe|Ed|PER] sneered at [Tarn College|Tarn|ORG].",
        "[Ed Lowe|Ed|PER] was schooled at [Tarn College|Tarn|ORG] for four years.",
    ];
    scratch.write("corpus", scratch.read("corpus") + &corpus_of(&sentences));
    scratch.ok(&format!("{RUN} {VERIFIER}"));
    let best = scratch.select("SELECT ?text { GRAPH fm:evidenceGraph { [] rdf:subject entity:Ed; fm:bestSentence ?text } }");
    assert_mentions(&best.concat().concat(), &["was schooled"]);
}

#[test]
fn threads_and_the_cache_change_nothing_and_a_saved_model_verifies_too() {
    let scratch = students_and_teachers();
    let exports = ["--threads 1", "--threads 3", "--threads 2 --force"].map(|flags| {
        let output = if flags == "--threads 1" { "alone" } else { "output" };
        scratch.ok(&format!("{RUN} {VERIFIER} {flags} --output {output}"));
        scratch.ok(&format!("export --output {output}"))
    });
    assert!(exports.iter().all(|export| *export == exports[0]));

    scratch.ok(&format!("train --kb kb --corpus corpus --model model {VERIFIER}"));
    let later = [
        "[Di Frost|Di|PER] was schooled at [Elm College|Elm|ORG].",
        "[Ed Lowe|Ed|PER] sneered at [Elm College|Elm|ORG].",
    ];
    scratch.write("later", corpus_of(&later));
    let found = accepted(&scratch.ok("extract --model model --kb kb --corpus later"));
    assert_eq!(Vec::from_iter(found.into_keys()), [triple("educated_at", "Di", "Elm")]);
}

#[test]
fn words_that_do_not_fit_the_kb_are_named_and_not_used() {
    let scratch = students_and_teachers();
    scratch.write("factmill.toml", "schema.educated_at.says = '{subject} laughed at {object}'");
    scratch.ok(&format!("{RUN} {VERIFIER}"));
    assert_mentions(
        &scratch.report()["warnings"].to_string(),
        &["what educated_at says does not tell"],
    );
    assert!(scratch.pairs("educated_at").len() >= 15);
}

#[test]
fn one_sentence_finds_a_relation_with_no_kb_at_all() {
    let scratch = Scratch::new();
    let sentences = [
        "[Ada Venn|Ada|PER] and her husband [Bo Rusk|Bo|PER] run a bakery.",
        "[Cy Marsh|Cy|PER] interviewed [Di Frost|Di|PER] on Monday.",
        "[Ed Lowe|Ed|PER] never married [Flo Hart|Flo|PER].",
        "[Gus Pike|Gus|PER] is married to [Quillworks|Quill|ORG].",
    ];
    scratch.write("corpus", corpus_of(&sentences));
    scratch.write("factmill.toml", "schema.spouse.says = '{subject} is married'");
    scratch.fails("run --corpus corpus --pretrained", 2, &["factmill.toml:1", "{object}"]);
    scratch.write("factmill.toml", SAYS_SPOUSE);
    scratch.fails("run --corpus corpus", 1, &["used only with --pretrained"]);

    assert_mentions(&scratch.ok("run --corpus corpus --pretrained"), &["what it says, unmeasured"]);
    let mut pairs = scratch.pairs("spouse");
    pairs.sort();
    assert_eq!(pairs, ["Ada Bo", "Bo Ada"]);
    assert_mentions(
        &scratch.ok("explain spouse Ada Bo"),
        &["hypothesis {subject} is married to {object}"],
    );
}

#[test]
fn a_classifier_leads_the_verifier_to_wordings_that_its_budget_would_not_reach() {
    let (scratch, mut sentences) = (Scratch::new(), Vec::new());
    for number in 0..600 {
        // Only a few sentences have a word of the hypothesis, and the other wording is the longest.
        let wording = match number % 30 {
            0 if number < 240 => "married his beloved bride",
            1 => "wed his beloved bride",
            2..15 => "phoned",
            _ => "interviewed",
        };
        let [one, other] = [number, 1000 + number].map(name);
        sentences.push(format!("[{one}|{one}|PER] {wording} [{other}|{other}|PER]."));
    }
    scratch.write("corpus", corpus_of(&sentences));
    scratch.write("factmill.toml", SAYS_SPOUSE);
    scratch.ok(&format!("run --corpus corpus {VERIFIER} --verifier-budget 320"));
    assert_eq!(scratch.pairs("spouse").len(), 2 * (8 + 20));
    let record_bytes = 26;
    let cache = scratch.path("output/.encoder").read_dir().unwrap().next().unwrap().unwrap();
    assert!(cache.metadata().unwrap().len() <= 80 * record_bytes);
}

#[test]
fn a_model_that_cannot_be_had_is_named_and_the_graph_stays() {
    let scratch = World::new().scratch();
    scratch.run();
    let published = scratch.published();
    let line = "run --kb kb --corpus missing";
    let mut offline = scratch.command(&format!("{line} --pretrained"));
    offline.env("HF_HUB_CACHE", scratch.path("empty")).env("HF_HUB_OFFLINE", "1");
    assert_mentions(&Outcome::of(&mut offline).expect(1).stderr, &["deberta-v3", "HF_HUB_OFFLINE"]);
    scratch.fails(
        &format!("{line} --verifier sentence-transformers/all-MiniLM-L6-v2"),
        1,
        &["no text classifier with a label `entailment`"],
    );
    scratch.fails(&format!("{line} --verifier-budget 500"), 2, &["--pretrained"]);
    assert_eq!(scratch.published(), published);
}
