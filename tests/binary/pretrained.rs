//! The verifier and `says`. The models are downloaded once.

use crate::support::{Outcome, RUN, Scratch, about, assert_mentions, candidates, triple};
use crate::world::{World, document, name};

pub const VERIFIER: &str = "--verifier MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33";
const SAYS_SPOUSE: &str = "[schema.spouse]\nsays = '{subject} is married to {object}'\nsubject = 'PER'\nobject = 'PER'\nsymmetric = true\n";

fn corpus_of<T: AsRef<str>>(sentences: &[T]) -> String {
    sentences.iter().map(|sentence| format!("{}\n", document(sentence.as_ref()))).collect()
}

/// No wording recurs often, so the classifier cannot tell what an unknown one means.
fn students_and_visitors() -> Scratch {
    const STUDYING: &str = "studied,enrolled,graduated,majored,trained,matriculated,was educated,\
        was a student,earned a degree,took courses,was a pupil,did a doctorate";
    const VISITING: &str = "parked,shouted,waved,laughed,pointed,stared,was arrested,was a janitor,\
        bought a sandwich,took photos,was a tourist,did a delivery";
    let wordings = STUDYING.split(',').cycle().take(36).chain(VISITING.split(','));
    let (mut kb, mut sentences) = (String::from("relation\tsubject\tobject\n"), Vec::new());
    for (number, wording) in wordings.enumerate() {
        let [person, college, caller, called] =
            [0, 1000, 2000, 3000].map(|first| name(first + number));
        sentences.push(format!(
            "[{person}|{person}|PER] {wording} at [{college} College|{college}|ORG]."
        ));
        sentences.push(format!("[{caller}|{caller}|PER] phoned [{called}|{called}|PER]."));
        if number < 31 {
            kb += &format!("educated_at\t{person}\t{college}\n");
        }
    }
    let scratch = Scratch::new();
    scratch.write("kb", kb);
    scratch.write("corpus", corpus_of(&sentences));
    scratch
}

/// A sentence about a pair of its own.
fn of_college(pair: usize, wording: &str) -> String {
    let [person, college] = [500, 600].map(|first| name(first + pair));
    format!("[{person}|P{pair}|PER] {wording} at [{college} College|C{pair}|ORG].")
}

#[test]
fn a_saved_model_tells_apart_wordings_that_the_kb_never_had() {
    let scratch = students_and_visitors();
    scratch.write(
        "later",
        corpus_of(&[of_college(0, "was schooled"), of_college(1, "was a burglar")]),
    );
    let probabilities = |flags: &str| {
        scratch
            .ok(&format!("train --kb kb --corpus corpus --model model --kb-coverage 0.6 {flags}"));
        let found = candidates(
            &scratch.ok("extract --model model --kb kb --corpus later --min-probability 0"),
        );
        [["P0", "C0"], ["P1", "C1"]]
            .map(|[person, college]| found[&triple("educated_at", person, college)].0)
    };
    let [schooled, burglar] = probabilities("");
    assert!((schooled - burglar).abs() < 0.25, "{schooled} {burglar}");
    let [schooled, burglar] = probabilities(VERIFIER);
    assert!(schooled - burglar > 0.45, "{schooled} {burglar}");
}

#[test]
fn a_fact_leads_with_the_sentence_that_implies_it_and_the_hypothesis_is_shown() {
    let scratch = students_and_visitors();
    let sentences = [
        of_college(0, "was a burglar"),
        of_college(0, "was long ago schooled"),
        of_college(1, "was a burglar"),
        of_college(2, "was schooled"),
    ];
    scratch.write("corpus", scratch.read("corpus") + &corpus_of(&sentences));
    let summary = scratch.ok(&format!("{RUN} {VERIFIER} --kb-coverage 0.4 --min-precision 0.3"));
    assert_mentions(&summary, &["The verifier read"]);
    let best = scratch.select("SELECT ?text { GRAPH fm:evidenceGraph { [] rdf:subject entity:P0; fm:bestSentence ?text } }");
    assert_mentions(&best.concat().concat(), &["schooled"]);

    let report = scratch.report();
    let verifier = &about(&report["relations"], "educated_at")["verifier"];
    assert_eq!(verifier["is_trusted"], true);
    let hypothesis = verifier["hypotheses"][0].as_str().unwrap();
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &[hypothesis, "schema.educated_at.says"],
    );
    assert_mentions(
        &scratch.ok("explain educated_at P2 C2"),
        &["The verifier finds that the text implies “"],
    );
    assert_mentions(&scratch.ok("explain educated_at P1 C1"), &["The verifier does not find"]);
}

#[test]
fn threads_and_the_cache_change_nothing() {
    let scratch = students_and_visitors();
    let exports = [("1", "alone"), ("3", "output"), ("2", "output")].map(|(threads, output)| {
        scratch.ok(&format!(
            "{RUN} {VERIFIER} --kb-coverage 0.6 --force --threads {threads} --output {output}"
        ));
        scratch.ok(&format!("export --best 20 --output {output}"))
    });
    assert!(exports[0].lines().count() > 5 && exports.iter().all(|export| *export == exports[0]));
}

#[test]
fn words_that_do_not_fit_the_kb_are_named_and_not_used() {
    let scratch = students_and_visitors();
    scratch.ok(&format!("{RUN} --kb-coverage 0.5 --output plain"));
    scratch
        .write("factmill.toml", "schema.educated_at.says = '{subject} never studied at {object}'");
    scratch.ok(&format!("{RUN} --kb-coverage 0.5 {VERIFIER}"));
    assert_mentions(
        &scratch.report()["warnings"].to_string(),
        &["what educated_at says does not tell"],
    );
    assert_eq!(scratch.ok("export --best 20"), scratch.ok("export --best 20 --output plain"));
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
    let spouses: Vec<String> = (0..600)
        .filter(|number| number % 30 == 1 || number % 30 == 0 && *number < 240)
        .map(name)
        .collect();
    let pairs = scratch.pairs("spouse");
    assert!(
        pairs.iter().all(|pair| spouses.iter().any(|spouse| pair.contains(spouse))),
        "{pairs:?}"
    );
    // Each is published in both orders, and only 8 of the 28 have a word of the hypothesis.
    assert!(pairs.len() >= 2 * 25, "{pairs:?}");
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
