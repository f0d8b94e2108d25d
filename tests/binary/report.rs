//! `report.html` and `report.json`.

use serde_json::Value;

use crate::support::{RUN, about, assert_mentions, triple};
use crate::world::World;

const ATTACK: &str = "</script><img src=x onerror=alert(1)>";

#[test]
fn a_relation_shows_its_curve_features_and_errors() {
    let mut world = World::new();
    let [town, person] = world.state(["Town", "Person"], "O was born in S.");
    world.kb.push(triple("founded", &person, &town));
    let scratch = world.scratch();
    // The structure would share the weight of the phrases, and push them off the list.
    scratch.write("factmill.toml", "without_features = ['structure']");
    scratch.run();
    let report = scratch.report();
    let [born_in, founded] = ["born_in", "founded"].map(|name| about(&report["relations"], name));
    assert_mentions(&born_in["features"].to_string(), &["born", "[object]"]);
    let worst = &born_in["false_positives"][0];
    assert_eq!([&worst["subject"], &worst["kb_has"][0][0]], [&person, "founded"]);
    assert_mentions(
        founded["false_negatives"][0]["sentence"]["text"].as_str().unwrap(),
        &["was born in"],
    );
    let recalls: Vec<_> =
        born_in["curve"].as_array().unwrap().iter().map(|point| point[0].as_f64()).collect();
    assert!(recalls.is_sorted() && recalls.last() == Some(&Some(1.0)));
    let [low, high] = [0, 1].map(|end| report["macro"]["f_beta_interval"][end].as_f64().unwrap());
    assert!((low..high).contains(&report["macro"]["f_beta"].as_f64().unwrap()));
    let page = scratch.read("output/current/report.html");
    assert_mentions(
        &page,
        &[&format!("{low:.3} to {high:.3}"), "The KB has founded(", "class=\"chosen\""],
    );
}

#[test]
fn the_trend_outlives_pruned_runs() {
    let mut world = World::new();
    let scratch = world.scratch();
    for _ in 0..4 {
        world.state(["Person", "Firm"], "S founded O.");
        scratch.write("corpus/text.jsonl", world.jsonl());
        scratch.ok(&format!("{RUN} --keep-runs 1 --keep-model"));
    }
    let report = scratch.report();
    let trend = report["trend"].as_array().unwrap();
    assert_eq!(trend.iter().map(|night| &night["new_facts"]).collect::<Vec<_>>(), [37, 38, 39, 40]);
    assert!(trend[2]["date"].is_string() && trend[3]["date"].is_null());
    assert_eq!([&report["since_last_run"]["run"], &report["since_last_run"]["added"]], [3, 1]);
    let page = scratch.read("output/current/report.html");
    assert_mentions(&page, &["Since run 3", "+1 −0", "Facts published by run"]);
    assert!(!page.contains("NaN"));
}

#[test]
fn every_text_from_the_inputs_is_escaped_and_nothing_is_loaded() {
    let mut world = World::new();
    world
        .sentences
        .iter_mut()
        .for_each(|sentence| *sentence = sentence.replace(" founded ", &format!(" {ATTACK} ")));
    let hostile =
        |text: String| text.replace("Firm_", ATTACK).replace("founded\t", &format!("{ATTACK}\t"));
    let scratch = world.scratch();
    scratch.write("kb/facts.tsv", hostile(world.kb_tsv()) + &format!("<b>\t{ATTACK}\tx\n"));
    scratch.write("corpus/text.jsonl", "");
    scratch.write(
        "corpus/<img>.jsonl",
        hostile(world.jsonl()) + &format!("{{\"text\": 1, \"{ATTACK}\"}}\n"),
    );
    scratch.run();
    let evaluation = scratch.ok("evaluate --kb kb --corpus corpus --format html");
    for page in [scratch.read("output/current/report.html"), evaluation] {
        assert_mentions(&page, &["&lt;img src=x", "default-src 'none'"]);
        assert_eq!(page.matches("</script>").count(), 1);
        assert!(!page.contains("<img") && !page.contains("://"));
    }
}

#[test]
fn every_key_of_the_report_is_documented() {
    fn keys(value: &Value, found: &mut Vec<String>) {
        match value {
            Value::Array(all) => all.iter().for_each(|item| keys(item, found)),
            Value::Object(all) => {
                found.extend(all.keys().map(|key| key.trim_end_matches("_interval").to_owned()));
                all.iter()
                    .filter(|&(key, _)| key != "settings")
                    .for_each(|(_, value)| keys(value, found));
            }
            _ => {}
        }
    }
    let (scratch, mut found) = (crate::support::Scratch::new(), Vec::new());
    for line in ["init", "run", "run --seed 1"] {
        scratch.ok(line);
    }
    keys(&scratch.report(), &mut found);
    let manual = include_str!("../../docs/report.md");
    found.sort();
    found.dedup();
    found.retain(|key| {
        !manual.contains(&format!("`{key}`")) && !manual.contains(&format!("`{key}[]`"))
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_weak_relations_are_named_with_what_to_do() {
    let mut world = World::new();
    for number in 0..200 {
        let [subject, object] = world.state(["Person", "Town"], "S and O were in the news.");
        if number % 5 == 0 {
            world.kb.push(triple("likes", &subject, &object));
        }
        if number < 8 {
            let [subject, object] = world.state(["Person", "Town"], "S governs O.");
            world.kb.push(triple("governs", &subject, &object));
        }
    }
    let scratch = world.scratch();
    scratch.run();
    let weak = scratch.report()["weak_relations"].clone();
    let named: Vec<String> =
        weak.as_array().unwrap().iter().map(|group| group["relations"].to_string()).collect();
    assert_eq!(named, [r#"["likes"]"#, r#"["governs"]"#], "{weak}");
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &["Weak relations", "write a rule"],
    );
}
