//! A KB with the gaps that real ones have: it knows the famous, and nothing of new documents.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::server::Server;
use crate::support::{RUN, Scratch, Triple, assert_mentions, triple};
use crate::world::{World, document, name};

/// Each wording with its relation, the kind of its object, and how often in twenty it is true.
const WORDINGS: [(&str, &str, &str, usize); 8] = [
    ("S founded O.", "founded", "Firm", 20),
    ("O was started by S.", "founded", "Firm", 19),
    ("S joined O early.", "founded", "Firm", 6),
    ("S bought a chair from O.", "founded", "Firm", 0),
    ("S was born in O.", "born_in", "Town", 20),
    ("O is the birthplace of S.", "born_in", "Town", 19),
    ("S lived in O.", "born_in", "Town", 6),
    ("S once visited O.", "born_in", "Town", 0),
];

/// Each document tells of one person. The KB has every fact of the first `known` documents, and none of the rest.
struct Biographies {
    scratch: Scratch,
    missing: BTreeSet<Triple>,
}

impl Biographies {
    fn new(known: usize, unknown: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut kb, mut corpus, mut missing) = (String::new(), String::new(), BTreeSet::new());
        for person in 0..known + unknown {
            let (subject, mut sentences) = (name(person), Vec::new());
            for place in 0..6 {
                let (wording, relation, kind, chance) = WORDINGS[random.usize(..WORDINGS.len())];
                let object = name(100_000 + person * 10 + place);
                let ids = [format!("Person_{subject}"), format!("{kind}_{object}")];
                let mention = |letter: char| match letter {
                    'S' => format!("[{subject}|{}]", ids[0]),
                    'O' => format!("[{object}|{}]", ids[1]),
                    other => other.into(),
                };
                sentences.push(wording.chars().map(mention).collect::<String>());
                if random.usize(..20) >= chance {
                    continue;
                }
                let fact = triple(relation, &ids[0], &ids[1]);
                if person < known {
                    kb += &(fact.join("\t") + "\n");
                } else {
                    missing.insert(fact);
                }
            }
            corpus += &format!("{}\n", document(&sentences.join(" ")));
        }
        let scratch = Scratch::new();
        scratch.write("kb/facts.tsv", kb);
        scratch.write("corpus/text.jsonl", corpus);
        Self { scratch, missing }
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_facts_of_new_documents_are_found_and_the_claim_is_true() {
    let Biographies { scratch, missing } = Biographies::new(200, 100);
    scratch.run();
    let (published, report) = (scratch.published(), scratch.report());
    let right = published.keys().filter(|fact| missing.contains(*fact)).count() as f64;
    let precision = right / published.len() as f64;
    assert!(right > 0.8 * missing.len() as f64, "{right} of {}", missing.len());
    assert!(precision > 0.93, "{precision}");
    let new_facts = &report["new_facts"];
    assert!((number(&new_facts["expected_precision"]) - precision).abs() < 0.06, "{new_facts}");
    let interval = &new_facts["expected_precision_interval"];
    assert!((number(&interval[0])..=number(&interval[1])).contains(&precision), "{interval}");
    assert!((number(&report["kb_coverage"]["share"]) - 2.0 / 3.0).abs() < 0.05);
}

#[test]
fn a_complete_kb_gets_next_to_nothing() {
    let Biographies { scratch, .. } = Biographies::new(300, 0);
    scratch.run();
    assert!(scratch.published().len() <= 2, "{:?}", scratch.published());
}

#[test]
fn the_report_shows_where_the_kb_is_thin_and_explain_agrees() {
    let Biographies { scratch, missing } = Biographies::new(200, 100);
    scratch.run();
    let report = scratch.report();
    let coverage_where = |words: &str| {
        let groups = report["coverage_groups"].as_array().unwrap();
        let group = groups.iter().find(|group| group["group"].as_str().unwrap().contains(words));
        number(&group.unwrap()["kb_coverage"])
    };
    assert!(coverage_where("few of the document's") < 0.15);
    assert!(coverage_where("many of the document's") > 0.9);
    assert_mentions(&scratch.read("output/current/report.html"), &["Where the KB is thin"]);

    let published = scratch.published();
    let is_wanted = |fact: &&Triple| fact[0] == "founded" && published.contains_key(*fact);
    let [_, subject, object] = missing.iter().find(is_wanted).unwrap();
    let coverage = number(&crate::support::about(&report["relations"], "founded")["kb_coverage"]);
    let words = [
        "counts for little",
        &format!("facts that the text states, the KB has {:.0}%", 100.0 * coverage),
        "the KB has few of the other facts that its document states",
    ];
    let explained = scratch.ok(&format!("explain founded {subject} {object}"));
    assert_mentions(&explained, &words);
    let probability = published[&triple("founded", subject, object)];
    assert_mentions(&explained, &[&format!("Probability {probability:.3}")]);
    let page = format!("/fact?relation=founded&subject={subject}&object={object}");
    assert_mentions(&Server::start(&scratch, "").page(&page), &words);
}

#[test]
fn a_given_coverage_is_the_mean_over_the_true_facts() {
    let Biographies { scratch, missing } = Biographies::new(200, 100);
    for coverage in [0.5, 0.8] {
        scratch.ok(&format!("{RUN} --kb-coverage {coverage} --output given-{coverage}"));
        let report: Value =
            serde_json::from_str(&scratch.read(&format!("given-{coverage}/current/report.json")))
                .unwrap();
        assert_eq!(report["kb_coverage"]["share"], coverage);
        let groups = report["coverage_groups"].as_array().unwrap().iter();
        let by_known_entities =
            groups.filter(|group| group["group"].as_str().unwrap().contains("other fact"));
        let by_known_entities = by_known_entities
            .filter(|group| !group["group"].as_str().unwrap().contains("document"));
        let mean: f64 = by_known_entities
            .map(|group| number(&group["share_of_facts"]) * number(&group["kb_coverage"]))
            .sum();
        assert!((mean - coverage).abs() < 0.01, "{mean}");
    }
    scratch.ok(&format!("{RUN} --kb-coverage 0.67 --output right"));
    assert!(scratch.ok("export --output right").lines().count() > missing.len() * 7 / 10);
    scratch.ok(&format!("{RUN} --kb-coverage 1"));
    assert!(scratch.published().is_empty());
}

#[test]
fn a_new_file_of_which_the_kb_has_nothing_gives_its_facts() {
    // Pair TSV has no documents, and every entity is in one sentence, so only the file tells.
    let mut world = World::with(120, |_, _| false);
    let scratch = Scratch::new();
    scratch.write("kb/facts.tsv", world.kb_tsv());
    scratch.write("corpus/old.tsv", world.pair_tsv());
    world.sentences.clear();
    for _ in 0..40 {
        let [person, firm] = world.state(["Person", "Firm"], "S founded O.");
        world.add_fact(triple("founded", &person, &firm), true);
        world.state(["Person", "Firm"], "S bought a chair from O.");
    }
    scratch.write("corpus/new.tsv", world.pair_tsv());
    scratch.run();
    assert!(scratch.published().keys().eq(&world.hidden));
}

#[test]
fn splitting_an_evenly_covered_corpus_changes_nothing() {
    let world = World::with(120, |_, index| index % 4 == 0);
    let scratch = world.scratch();
    scratch.run();
    let lines: Vec<String> = world.jsonl().split_inclusive('\n').map(String::from).collect();
    for (number, part) in lines.chunks(170).enumerate() {
        scratch.write(&format!("parts/{number}.jsonl"), part.concat());
    }
    scratch.ok("run --kb kb --corpus parts --output split");
    assert_eq!(scratch.ok("export --output split"), scratch.ok("export"));
}

#[test]
fn names_that_are_only_listed_together_are_not_taken_for_a_sparse_kb() {
    const COUNTRIES: usize = 120;
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(3));
    let country = |number: usize| format!("Land_{}", name(number % COUNTRIES));
    let mut kb = String::new();
    for number in 0..COUNTRIES {
        for step in [1, 2, 3, 4, 5, 6] {
            let [one, other] = [country(number), country(number + step)];
            kb += &format!("borders\t{one}\t{other}\nborders\t{other}\t{one}\n");
        }
    }
    let mut corpus = String::new();
    for number in 0..700 {
        let [one, other] = [(); 2].map(|()| country(random.usize(..COUNTRIES)));
        let [person, firm] = [name(1000 + number), name(2000 + number)];
        let text = format!(
            "It is sold in [{0}|{one}], [{1}|{other}] and elsewhere. [{person}|{person}] joined [{firm}|{firm}].",
            &one[5..],
            &other[5..]
        );
        corpus += &format!("{}\n", document(&text));
    }
    scratch.write("kb/facts.tsv", kb);
    scratch.write("corpus/text.jsonl", corpus);
    scratch.run();
    assert_eq!(scratch.published().len(), 0);
    assert_mentions(
        &scratch.report()["warnings"].to_string(),
        &["nothing is accepted for borders"],
    );
}
