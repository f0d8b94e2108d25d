//! Bootstrapped patterns.

use crate::support::{RUN, about, accepted, triple};
use crate::world::World;

/// Five seeds in one wording. Its other pairs lead to a second wording, and a rival relation shares a third.
fn seeded() -> (World, Vec<String>) {
    let (mut world, mut capitals) = (World::new(), Vec::new());
    for n in 0..60 {
        let wording = if n < 40 { "O is the capital of S." } else { "S is governed from O." };
        let ids = world.state(["Land", "Town"], wording);
        if (10..25).contains(&n) {
            world.say(&ids, "S is governed from O.");
        }
        if n < 30 {
            world.say(&ids, "S has harbours at O.");
        }
        let [land, town] = world.state(["Land", "Town"], "S has harbours at O.");
        world.kb.push(triple("port", &land, &town));
        world.add_fact(triple("capital", &ids[0], &ids[1]), n >= 5);
        capitals.extend((n >= 5).then(|| ids.join(" ")));
    }
    capitals.sort();
    (world, capitals)
}

#[test]
fn five_seeds_start_a_relation_without_drift() {
    let (world, capitals) = seeded();
    let scratch = world.scratch();
    scratch.run();
    assert_eq!(scratch.pairs("capital"), capitals);
    let report = scratch.report();
    let capital = about(&report["relations"], "capital");
    assert_eq!(capital["measured"], false);
    let rounds = capital["rounds"].as_array().unwrap();
    assert!(rounds.len() == 2 && rounds[0]["pairs"] == 40 && rounds[0]["recall"] == 1.0);
    assert!(rounds[1]["pairs"].as_u64() > Some(40));
    let patterns = capital["patterns"].as_array().unwrap();
    assert!(patterns.iter().all(|pattern| !pattern["pattern"].as_str().unwrap().contains("harb")));
}

#[test]
fn full_coverage_means_that_seeds_are_all_there_is() {
    let scratch = seeded().0.scratch();
    scratch.ok("train --kb kb --corpus corpus --kb-coverage 1 --model model");
    let found = accepted(&scratch.ok("extract --model model --kb kb --corpus corpus"));
    assert!(
        found.iter().all(|(fact, &probability)| fact[0] != "capital" || probability < 0.5),
        "{found:?}"
    );
}

#[test]
fn a_pattern_reaches_beyond_its_exact_words() {
    let mut world = World::new();
    for wording in
        ["O is the capital of S.", "O, the capital of S, grew.", "O remains the capital of S."]
            .iter()
            .cycle()
            .take(5)
    {
        let [land, town] = world.state(["Land", "Town"], wording);
        world.kb.push(triple("capital", &land, &town));
    }
    let scratch = world.add("[Lima] became the capital of [Peru].").scratch();
    scratch.run();
    assert_eq!(scratch.pairs("capital"), ["Peru Lima"]);
}

#[test]
fn learned_patterns_can_be_copied_into_the_rules() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.run();
    let learned = scratch.read("output/current/patterns.toml");
    assert!(learned.contains("# Support 16 of 20 pairs: precision 0.80"), "{learned}");
    scratch.write("mine.toml", learned);
    scratch.ok(&format!("{RUN} --rules mine.toml --extractors rules"));
    assert_eq!(scratch.published().into_keys().collect::<Vec<_>>(), Vec::from_iter(world.hidden));
}

#[test]
fn a_held_out_fact_does_not_seed_its_own_pattern() {
    let mut world = World::new();
    for n in 0..40 {
        // Each wording has two pairs, so one is never enough for the other.
        let word = crate::world::name(1000 + n / 2).to_lowercase();
        let [one, other] = world.state(["Person", "Person"], &format!("S {word} O."));
        world.kb.push(triple("odd", &one, &other));
    }
    let scratch = world.scratch();
    scratch.ok(&format!("{RUN} --extractors patterns"));
    let report = scratch.report();
    let odd = about(&report["relations"], "odd");
    assert!(
        odd["recall"] == 0.0
            && odd["rounds"][0]["pairs"] == 0
            && odd["patterns"][0]["support"] == 2
    );
}
