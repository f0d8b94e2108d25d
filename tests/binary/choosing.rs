//! Which candidates a run publishes: by a wanted precision, steadily, and after a review.

use std::collections::BTreeSet;

use crate::support::{RUN, Scratch, Triple, assert_mentions, candidates, triple};
use crate::world::World;

/// Its wordings are true from nearly always to seldom, and the KB has half of the true facts.
fn graded_world(sentences: usize) -> World {
    let (mut world, mut random) =
        (World::with(100, |_, index| index % 2 == 0), fastrand::Rng::with_seed(3));
    for index in 0..sentences {
        let grade = index % 12;
        let [person, firm] = world.state(["Person", "Firm"], &format!("S w{grade}ed O."));
        if random.f64() < 0.95 - 0.07 * grade as f64 {
            world.add_fact(triple("founded", &person, &firm), random.bool());
        }
    }
    world
}

fn mean(probabilities: &[f64]) -> f64 {
    probabilities.iter().sum::<f64>() / probabilities.len() as f64
}

/// The candidates' probabilities from the highest down, and how many of them are published.
fn ranking(scratch: &Scratch) -> (Vec<f64>, usize) {
    let mut all: Vec<(f64, bool)> =
        candidates(&scratch.ok("export --best 100000")).into_values().collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let published = all.iter().take_while(|(_, is_accepted)| *is_accepted).count();
    assert_eq!(published, scratch.published().len());
    (all.into_iter().map(|(probability, _)| probability).collect(), published)
}

#[test]
fn min_precision_publishes_the_largest_set_that_reaches_it() {
    let scratch = graded_world(1200).scratch();
    let mut counts = Vec::new();
    for (precision, flags) in [(0.7, ""), (0.8, "--keep-model"), (0.9, "--keep-model")] {
        scratch.ok(&format!("{RUN} --min-precision {precision} {flags}"));
        let (probabilities, published) = ranking(&scratch);
        assert!(mean(&probabilities[..published]) >= precision);
        let next = probabilities[published];
        let with_next = probabilities.partition_point(|&probability| probability >= next);
        assert!(mean(&probabilities[..with_next]) < precision);
        counts.push(published);
    }
    assert!(counts[0] > counts[1] && counts[1] > counts[2] && counts[2] > 0, "{counts:?}");
    assert_mentions(&scratch.ok("diff"), &["retracted", "new threshold"]);
    let threshold = scratch.report()["min_precision_threshold"].as_f64().unwrap();
    let fact = scratch.published().into_keys().next().unwrap().join(" ");
    assert_mentions(
        &scratch.ok(&format!("explain {fact}")),
        &[&format!("threshold {threshold:.3}")],
    );

    scratch.write("factmill.toml", "min_precision = 1.0");
    assert_mentions(&scratch.ok(&format!("{RUN} --keep-model")), &["Published 0", "export --best"]);
    scratch.fails(&format!("{RUN} --min-precision 90"), 2, &["min-precision must be from"]);
}

#[test]
fn the_best_candidates_are_listed_in_order_and_never_as_rdf() {
    let scratch = graded_world(600).scratch();
    scratch.run();
    let count = scratch.published().len() + 10;
    let best = scratch.ok(&format!("export --best {count}"));
    let rows: Vec<Vec<&str>> =
        best.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert!(rows.is_sorted_by(|a, b| a[3] >= b[3]));
    assert_eq!([rows.len(), rows.iter().filter(|row| row[4] == "false").count()], [count, 10]);
    scratch.fails("export --best 5 --format turtle", 2, &["TSV only"]);
}

#[test]
fn a_fact_keeps_its_status_until_it_is_clearly_past_the_threshold() {
    let scratch = graded_world(1200).scratch();
    scratch.run();
    let facts = |flags: &str| -> BTreeSet<Triple> {
        candidates(&scratch.ok(&format!("export {flags}"))).into_keys().collect()
    };
    let (first, old_candidates) = (facts(""), facts("--best 100000"));
    let more = graded_world(1230);
    scratch.write("corpus/text.jsonl", more.jsonl());
    scratch.write("kb/facts.tsv", more.kb_tsv());
    scratch.run();
    scratch.ok(&format!("{RUN} --output fresh"));
    let changes = |night: BTreeSet<Triple>| (&(&night & &old_candidates) ^ &first).len();
    let (steady, fresh) = (changes(facts("")), changes(facts("--output fresh")));
    assert!(5 * steady < fresh, "{steady} {fresh}");
    assert_eq!(scratch.report()["kept_status"], fresh - steady);
    let kept = (&(&facts("") ^ &facts("--output fresh")) & &old_candidates).pop_first().unwrap();
    assert_mentions(
        &scratch.ok(&format!("explain {}", kept.join(" "))),
        &["clearly", "the threshold"],
    );

    // Another setting is the user's wish, and is not resisted.
    for output in ["output", "fresh"] {
        scratch.ok(&format!("{RUN} --beta 0.45 --output {output}"));
    }
    assert_eq!(scratch.ok("export"), scratch.ok("export --output fresh"));
}

#[test]
fn a_review_repairs_a_run_that_published_nothing() {
    // The KB has every fact that is worded formally, and half of the rest. No estimate can see that.
    let mut world = World::with(150, |_, _| false);
    for index in 0..600 {
        let [person, firm] = world.state(["Person", "Firm"], "S dreamt up O.");
        world.add_fact(triple("founded", &person, &firm), index % 2 == 0);
    }
    let scratch = world.scratch();
    assert_mentions(&scratch.run(), &["Published 0", "factmill review export"]);
    let sheet = scratch.ok("review export");
    let (header, rows) = sheet.split_once('\n').unwrap();
    let answer = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        let is_true = world.hidden.contains(&triple(cells[1], cells[2], cells[3]));
        format!("{}{row}\n", if is_true { "right" } else { "wrong" })
    };
    scratch
        .write("sheet.csv", format!("{header}\n{}", rows.lines().map(answer).collect::<String>()));
    assert_mentions(&scratch.ok("review import sheet.csv"), &["by a weighted sample of 100"]);
    assert_mentions(
        &scratch.read("kb/factmill-verdicts.jsonl"),
        &["\"stratified\"", "\"weight\":"],
    );
    scratch.run();
    let published = scratch.published();
    assert!(published.len() > 280, "{}", published.len());
    let wrong: Vec<_> =
        published.iter().filter(|(fact, _)| !world.hidden.contains(*fact)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(scratch.report()["new_facts"]["expected_precision"].as_f64().unwrap() > 0.94);
}

#[test]
fn candidates_that_all_tie_are_still_listed() {
    let scratch = Scratch::new();
    scratch.write("kb", "relation\tsubject\tobject\nmet\tAda\tBo\n");
    let row = |number| format!("P{number}\tQ{number}\t\tAda\ttaught\tBo\t\n");
    scratch.write("corpus", String::from_iter((0..25_000).map(row)));
    let rule = "[[rule]]\nname = 'a'\nrelation = 'taught'\npattern = '{subject} taught {object}'\nconfidence = 0.45";
    scratch.write("rules.toml", rule);
    scratch.ok("run --kb kb --corpus corpus --rules rules.toml");
    assert_eq!(scratch.ok("export --best 100").lines().count(), 101);
}
