//! `compare` and `ablate`.

use crate::support::{RUN, Scratch, assert_mentions, triple};
use crate::world::World;

const VETO: &str = r#"
[[rule]]
name = "no_pupils"
relation = "mentor_of"
pattern = "{object} was a pupil of {subject}"
veto = true
must_match = "[Bo] was a pupil of [Ada]."

[[rule]]
name = "no_teaching"
relation = "mentor_of"
pattern = "{subject} taught {object}"
veto = true
must_match = "[Ada] taught [Bo]."
"#;

/// Forty facts for each of `relations`. A finds the first `found[0]` of each, and B the last `found[1]`.
fn two_lists(relations: usize, found: [usize; 2]) -> Scratch {
    let (scratch, mut files) =
        (Scratch::new(), [(); 3].map(|()| "relation\tsubject\tobject\n".to_owned()));
    for relation in 0..relations {
        for (file, rows) in files.iter_mut().zip([0..found[0], 40 - found[1]..40, 0..40]) {
            file.extend(rows.map(|i| format!("r{relation}\tS{relation}_{i}\tO{i}\n")));
        }
    }
    ["a", "b", "gold"].iter().zip(files).for_each(|(name, text)| scratch.write(name, text));
    scratch
}

#[test]
fn the_three_tests_and_the_verdict_follow_the_decisions() {
    let scratch = two_lists(6, [30, 36]);
    let found = scratch.json("compare a b --gold gold --format json");
    assert_eq!([&found["mcnemar"]["only_a_right"], &found["mcnemar"]["only_b_right"]], [24, 60]);
    // statsmodels gives this, and SciPy 2/64 for six equal gains.
    assert!((found["mcnemar"]["p_value"].as_f64().unwrap() - 1.071477e-04).abs() < 1e-10);
    assert_eq!(found["wilcoxon"]["p_value"], 0.03125);
    assert_eq!([&found["wilcoxon_over"], &found["macro"]["change"]], ["relations", "better"]);
    assert_eq!(found["macro"]["a"], 1.25 * 30.0 / 40.0);
    assert_mentions(
        &scratch.ok("compare b a --gold gold"),
        &["B is worse than A", "60 for A, 24 for B"],
    );
    let listed = scratch.ok("compare a b --gold gold --format tsv");
    assert_eq!(listed.lines().count(), 1 + 84);
    assert_mentions(&listed, &["A\ttrue\tr0\tS0_0\tO0\t1.000\t\n"]);
    assert_mentions(&scratch.ok("compare a a --gold gold"), &["the same decisions", "p = 1.000"]);
}

#[test]
fn a_few_decisions_or_an_even_trade_prove_nothing() {
    for found in [[35, 40], [30, 31]] {
        let printed = two_lists(1, found).ok("compare a b --gold gold");
        assert_mentions(&printed, &["Neither is clearly better", "over folds"]);
    }
}

#[test]
fn a_harmful_rule_shows_between_runs_models_and_settings() {
    let scratch = World::new().scratch();
    scratch.write("veto.toml", VETO);
    scratch.write("a.toml", "kb = \"kb\"\ncorpus = \"corpus\"");
    scratch.write("b.toml", "kb = \"kb\"\ncorpus = \"corpus\"\nrules = \"veto.toml\"");
    scratch.ok("run --config a.toml");
    assert_mentions(&scratch.ok("run --config b.toml"), &["which is more than chance"]);
    let of_runs = scratch.json("compare 1 output --format json");
    assert_eq!(of_runs["macro"], scratch.report()["since_last_run"]["macro_f_beta"]);
    assert_eq!(of_runs["published"].as_array().unwrap().len(), 8);
    for both in [
        "output/runs/000001 output/current",
        "a.toml b.toml",
        "1 b.toml",
        "output/runs/000001/model output/current/model --kb kb --corpus corpus",
        "a.toml b.toml --split subject",
    ] {
        let found = scratch.json(&format!("compare {both} --format json"));
        assert_eq!(found["macro"]["change"], "worse", "{both}");
        assert_eq!(found["relations"]["founded"]["change"], "same", "{both}");
        assert_eq!(found["mcnemar"]["only_a_right"], 32, "{both}");
    }
    let hidden: String = World::new().hidden.iter().map(|fact| fact.join("\t") + "\n").collect();
    scratch.write("gold.tsv", hidden);
    let of_facts = scratch.json("compare 1 2 --gold gold.tsv --format json");
    assert_eq!([&of_facts["macro"]["a"], &of_facts["mcnemar"]["only_a_right"]], [1.0, 8.0]);
}

#[test]
fn runs_on_other_text_are_compared_on_the_pairs_that_both_have() {
    let scratch = World::new().scratch();
    scratch.run();
    let larger = World::with(80, |_, index| index % 5 == 0);
    scratch.write("kb/facts.tsv", larger.kb_tsv());
    scratch.write("corpus/text.jsonl", larger.jsonl());
    scratch.run();
    let outcome = scratch.try_run("compare 1 2").expect(0);
    assert_mentions(&outcome.stderr, &["A has 300 pairs and B has 400", "the 300 that both have"]);
    assert_mentions(&outcome.stdout, &["the same decisions"]);

    scratch.write("other/facts.tsv", larger.kb_tsv().replace("_", "-"));
    scratch.write("other.jsonl", larger.jsonl().replace("_", "-"));
    scratch.ok(&format!(
        "{} --output elsewhere",
        RUN.replace(" kb ", " other ").replace(" corpus", " other.jsonl")
    ));
    scratch.fails("compare output elsewhere", 1, &["no common pair"]);
    scratch.fails("compare output missing", 1, &["missing"]);
}

#[test]
fn ablation_finds_the_one_group_that_holds_the_signal() {
    let mut world = World::default();
    for index in 0..240 {
        let wording = ["gladly S met O.", "by chance S met O.", "once S met O."][index % 3];
        let [subject, object] = world.state(["Person", "Firm"], wording);
        world.kb.extend((index % 3 == 0).then(|| triple("likes", &subject, &object)));
    }
    let scratch = world.scratch();
    let line = "ablate --kb kb --corpus corpus --kb-coverage 1 --format json";
    let names = |found: &serde_json::Value| -> Vec<String> {
        found["parts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| part["without"].as_str().unwrap().into())
            .collect()
    };
    let all = names(&scratch.json(line));
    assert_eq!(all.len(), 10, "no tags and no rules: {all:?}");
    assert!(all.contains(&"patterns".into()) && all.contains(&"hints".into()));
    // The types and the structure are also read with the word before the mentions.
    let found =
        scratch.json(&format!("{line} --extractors classifier --without-features types,structure"));
    let parts = found["parts"].as_array().unwrap();
    assert_eq!([&parts[0]["without"], &parts[0]["effect"]], ["context", "better"]);
    assert!(parts[0]["loss_interval"][0].as_f64() > Some(0.4));
    assert!(parts[1..].iter().all(|part| part["loss"] == 0.0), "{parts:?}");
}
