//! The sample, and the commands and queries that the docs show on it.

use crate::support::{Scratch, about, assert_mentions, triple};

fn published_sample() -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.ok("init .");
    let printed = scratch.ok("run");
    (scratch, printed)
}

#[test]
fn the_sample_runs_and_its_query_answers() {
    let (scratch, printed) = published_sample();
    assert_mentions(
        &printed,
        &["macro average", "micro average", "new facts, with an expected precision of"],
    );
    let published = scratch.published();
    assert!(
        published.len() >= 25 && published.contains_key(&triple("capital", "China", "Beijing"))
    );

    let rows = scratch.select(printed.rsplit('\'').nth(1).unwrap());
    assert!(rows.len() == 10 && rows.iter().all(|row| row[4].ends_with('.')));

    let report = scratch.report();
    assert_eq!(report["new_facts"]["count"], published.len());
    let mean = published.values().sum::<f64>() / published.len() as f64;
    assert!((report["new_facts"]["expected_precision"].as_f64().unwrap() - mean).abs() < 1e-5);
    let capital = about(&report["alignment"]["relations"], "capital");
    assert_eq!(
        ["facts", "aligned_facts", "facts_without_sentence"].map(|key| &capital[key]),
        [36, 34, 2]
    );
    let score = format!("{:.3}", report["macro"]["f_beta"].as_f64().unwrap());
    assert!(
        printed.contains(&score) && scratch.read("output/current/report.html").contains(&score)
    );
}

#[test]
fn the_documented_queries_answer() {
    let (scratch, _) = published_sample();
    let blocks: Vec<&str> =
        include_str!("../../docs/queries.md").split("```sparql").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let query = block.split("```").next().unwrap();
        assert!(!scratch.select(query).is_empty(), "{query}");
    }
}

#[test]
fn the_documented_rule_and_schema_are_sound() {
    let toml =
        |page: &'static str| page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    scratch.write("factmill.toml", toml(include_str!("../../docs/schema.md")));
    scratch.write("rules.toml", toml(include_str!("../../docs/rules.md")));
    assert_mentions(&scratch.ok("check --rules rules.toml"), &["No faults. Rules: 1"]);
}

#[test]
fn init_overwrites_nothing() {
    let scratch = Scratch::new();
    scratch.write("demo/kb/sample.tsv", "mine");
    scratch.fails("init demo", 1, &["sample.tsv exists"]);
    assert_eq!(scratch.read("demo/kb/sample.tsv"), "mine");
    assert!(!scratch.path("demo/factmill.toml").exists());
}

#[test]
fn every_commented_setting_is_valid() {
    let scratch = Scratch::new();
    scratch.ok("init .");
    let uncomment = |line: &str| {
        let is_built = cfg!(feature = "neural") || !line.starts_with("# pretrained");
        format!(
            "{}\n",
            line.strip_prefix("# ").filter(|rest| rest.contains(" = ") && is_built).unwrap_or(line)
        )
    };
    scratch.write(
        "factmill.toml",
        scratch.read("factmill.toml").lines().map(uncomment).collect::<String>(),
    );
    scratch.ok("run");
    assert_eq!(scratch.report()["kb_coverage"]["estimated"], false);
}
