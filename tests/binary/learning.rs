//! What is learned, and what must not be.

use crate::support::{RUN, Scratch, about, accepted, assert_mentions, candidates, triple};
use crate::world::{World, document};

/// The share of the hidden facts that were published. Nothing else may be.
fn recall(world: &World, scratch: &Scratch) -> f64 {
    let published = scratch.published();
    let wrong: Vec<_> = published.keys().filter(|fact| !world.hidden.contains(*fact)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
    published.len() as f64 / world.hidden.len() as f64
}

#[test]
fn hidden_facts_are_found_and_the_coverage_is_estimated() {
    for hidden_in_ten in [1, 3, 5, 7] {
        let world = World::with(150, |_, index| index % 10 < hidden_in_ten);
        let scratch = world.scratch();
        scratch.run();
        assert!(recall(&world, &scratch) > 0.85, "{hidden_in_ten}");
        let coverage = scratch.report()["kb_coverage"]["share"].as_f64().unwrap();
        assert!((coverage - (1.0 - hidden_in_ten as f64 / 10.0)).abs() < 0.08, "{coverage}");
    }
}

#[test]
fn a_well_covered_relation_does_not_silence_a_poorly_covered_one() {
    let world = World::with(600, |relation, index| relation == "born_in" && index % 5 < 2);
    let scratch = world.scratch();
    scratch.run();
    assert!(recall(&world, &scratch) > 0.6);
}

#[test]
fn pair_tsv_teaches_the_same_as_linked_documents() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.run();
    let from_documents = scratch.published();
    scratch.write("pairs.tsv", world.pair_tsv());
    scratch.ok("run --kb kb --corpus pairs.tsv");
    assert!(recall(&world, &scratch) > 0.8);
    assert!(scratch.published().keys().eq(from_documents.keys()));
}

#[test]
fn tags_and_types_are_features() {
    let (mut kb, mut tagged, mut typed) = (String::new(), String::new(), String::new());
    for n in 0..200 {
        let (tag, relation) = if n % 2 == 0 { ("VBD", "acts_on") } else { ("NN", "owns") };
        kb += &format!("{relation}\ta{n}\tb{n}\n");
        tagged += &format!("a{n}\tb{n}\t\tIt\tsaw\tthat\t\t\tIt/PRP\tand/or/{tag}\tthat/DT\t\n");
        let mut line = document(&format!("[It|a{n}] saw [that|b{n}]"));
        line["mentions"][1]["type"] = tag.into();
        typed += &format!("{line}\n");
    }
    for corpus in [tagged, typed] {
        let scratch = Scratch::new();
        scratch.write("kb/facts", &kb);
        scratch.write("corpus/text", corpus);
        scratch.run();
        assert_eq!(scratch.report()["macro"]["f_beta"], 1.0);
    }
}

#[test]
fn the_kb_tells_apart_what_the_words_do_not() {
    let mut world = World::default();
    for n in 0..400 {
        let [person, work] = world.state(["Person", "Work"], "S made O.");
        let (relation, role) =
            if n % 2 == 0 { ("wrote", "has_publisher") } else { ("filmed", "has_studio") };
        world.kb.extend([
            triple(relation, &person, &work),
            triple(role, &work, &format!("House_{}", n % 7)),
        ]);
    }
    let scratch = world.scratch();
    scratch.run();
    assert!(scratch.report()["macro"]["f_beta"].as_f64().unwrap() > 0.95);
}

#[test]
fn a_pair_is_scored_by_a_model_that_never_saw_it() {
    // Only memory of the pair itself could tell these facts from the other pairs.
    let mut world = World::new();
    let mut memorable = Vec::new();
    for n in 0..120 {
        let ids = world.state(["Person", "Person"], &format!("S w{n}x O."));
        world.say(&ids, &format!("O v{n}y S."));
        if n % 2 == 0 {
            memorable.push(triple("mentor_of", &ids[0], &ids[1]));
        }
    }
    world.kb.extend(memorable.clone());
    let scratch = world.scratch();
    scratch.ok("train --kb kb --corpus corpus --kb-coverage 1 --model model");
    let scored =
        candidates(&scratch.ok("extract --model model --corpus corpus --min-probability 0"));
    let mean = memorable.iter().map(|fact| scored[fact].0).sum::<f64>() / memorable.len() as f64;
    // Half of these pairs hold the fact, in one of two orders.
    assert!((0.15..0.35).contains(&mean), "{mean}");
}

#[test]
fn shuffled_labels_score_at_chance_and_publish_nothing() {
    let mut world = World::default();
    for n in 0..600 {
        // The subject always comes first, which says nothing about which pairs hold the fact.
        let wording = ["S met O.", "S and O left.", "S wrote to O.", "S saw O."][n / 3 % 4];
        let [subject, object] = world.state(["Person", "Person"], wording);
        if n % 3 == 0 {
            world.kb.push(triple("likes", &subject, &object));
        }
    }
    let scratch = world.scratch();
    assert_mentions(&scratch.try_run(RUN).expect(0).stderr, &["nothing is accepted for likes"]);
    assert!(scratch.report()["macro"]["f_beta"].as_f64().unwrap() < 0.25);
    assert_eq!(scratch.published(), Default::default());
}

#[test]
fn a_wording_that_is_only_sometimes_right_is_not_published() {
    let mut world = World::with(150, |_, index| index % 5 == 0);
    for n in 0..300 {
        let [person, town] = world.state(["Person", "Town"], "S lived in O.");
        let [fan, firm] = world.state(["Person", "Firm"], "S spoke of O.");
        if n % 4 == 0 {
            world.kb.extend([triple("born_in", &person, &town), triple("admires", &fan, &firm)]);
        }
    }
    let scratch = world.scratch();
    scratch.run();
    assert!(recall(&world, &scratch) > 0.8);
}

#[test]
fn one_clear_sentence_beats_many_vague_ones() {
    let mut world = World::new();
    let (clear, vague) =
        (["Ada_Venn", "Big_Tarn"].map(String::from), ["Bo_Rusk", "Old_Wick"].map(String::from));
    world.say(&clear, "S was born in O.");
    for day in 0..200 {
        world.say(&clear, &format!("S once visited O on day {day}."));
        world.say(&vague, &format!("S once visited O on day {day}."));
    }
    let scratch = world.scratch();
    scratch.run();
    let published = scratch.published();
    assert!(published.contains_key(&triple("born_in", "Ada_Venn", "Big_Tarn")));
    assert!(published.keys().all(|[_, subject, _]| subject != "Bo_Rusk"));
    let evidence = "SELECT ?text { GRAPH ?g { [] rdf:subject entity:Ada_Venn; prov:wasDerivedFrom/fm:text ?text } }";
    assert_eq!(scratch.select(evidence), [["Venn was born in Tarn."]]);
}

#[test]
fn copies_are_one_piece_of_evidence() {
    let sentence = "[Ada_Venn] founded [Quillworks].";
    let once = World::new().add(sentence);
    let fifty = (0..49).fold(once.clone(), |world, _| world.add(sentence));
    let [once, fifty] = [once, fifty].map(|world| world.scratch());
    once.run();
    assert_mentions(&fifty.run(), &["49 duplicates dropped"]);
    assert!(once.published().contains_key(&triple("founded", "Ada_Venn", "Quillworks")));
    assert_eq!(once.published(), fifty.published());
    let evidence =
        "SELECT ?e { GRAPH ?g { [] rdf:subject entity:Ada_Venn; prov:wasDerivedFrom ?e } }";
    assert_eq!(fifty.select(evidence).len(), 1);
}

#[test]
fn a_copy_may_differ_far_from_the_mentions_but_not_in_its_pair() {
    let scratch = World::new()
        .add("REUTERS - It is said that [Ada] founded [Quill] in the year of the flood.")
        .add("Our reporter: it is said that [Ada] founded [Quill] in the year 1990.")
        .add("Our reporter: it is said that [Ada|Other_Ada] founded [Quill] in the year 1990.")
        .scratch();
    scratch.run();
    assert_eq!(scratch.report()["alignment"]["duplicates_dropped"], 1);
}

#[test]
fn a_pair_can_hold_two_relations() {
    let mut world = World::new();
    for n in 0..50 {
        let [person, town] = world.state(["Person", "Town"], "S was born and died in O.");
        for relation in ["born_in", "died_in"] {
            world.add_fact(triple(relation, &person, &town), n % 5 == 0);
        }
    }
    let scratch = world.scratch();
    assert_mentions(&scratch.run(), &["born_in and died_in (40)"]);
    assert!(recall(&world, &scratch) > 0.9);
}

#[test]
fn a_symmetric_relation_holds_both_ways() {
    for listed_both_ways in [true, false] {
        let mut world = World::new();
        for n in 0..50 {
            let ids = world.state(["Person", "Person"], ["S married O.", "O married S."][n % 2]);
            world.say(&ids, "O is the spouse of S.");
            world.add_fact(triple("spouse", &ids[0], &ids[1]), n % 5 == 0);
            if listed_both_ways || n % 5 == 0 {
                world.add_fact(triple("spouse", &ids[1], &ids[0]), n % 5 == 0);
            }
        }
        let scratch = world.scratch();
        scratch.write(
            "factmill.toml",
            if listed_both_ways { "" } else { "schema.spouse.symmetric = true" },
        );
        scratch.run();
        assert!(recall(&world, &scratch) > 0.9);
        let published = scratch.published();
        for ([_, one, other], probability) in
            published.iter().filter(|(fact, _)| fact[0] == "spouse")
        {
            assert_eq!(published[&triple("spouse", other, one)], *probability);
        }
    }
}

#[test]
fn a_rare_relation_is_listed_as_skipped() {
    let mut world = World::new().add("[Ada] sued [Bo].");
    world.kb.push(triple("sued", "Ada", "Bo"));
    let scratch = world.scratch();
    assert_mentions(&scratch.run(), &["Skipped sued (1 aligned fact)", "add facts or text"]);
    assert_eq!(about(&scratch.report()["skipped"], "sued")["aligned_facts"], 1);
}

#[test]
fn a_relation_without_negatives_is_named() {
    let mut world = World::default();
    for _ in 0..40 {
        let [subject, object] = world.state(["Person", "Firm"], "S founded O.");
        world.kb.push(triple("founded", &subject, &object));
    }
    let scratch = world.scratch();
    scratch.fails(RUN, 1, &["founded (40 aligned facts)", "no negatives"]);
    assert!(!scratch.path("output/current").exists());
}

#[test]
fn sampling_negatives_does_not_inflate_probabilities() {
    let mut world = World::new();
    for n in 0..2000 {
        let [person, town] = world.state(["Person", "Town"], "S lived in O.");
        if n % 5 == 0 {
            world.kb.push(triple("born_in", &person, &town));
        }
    }
    let scratch = world.scratch();
    scratch.write("new.jsonl", World::default().add("[Kavadilo] lived in [Terubani].").jsonl());
    scratch.ok("train --kb kb --corpus corpus --kb-coverage 1 --negative-rate 0.2 --model model");
    let tsv = scratch.ok("extract --model model --corpus new.jsonl --min-probability 0.05");
    let (probability, _) = candidates(&tsv)[&triple("born_in", "Kavadilo", "Terubani")];
    assert!((0.1..0.33).contains(&probability), "{probability}");
}

#[test]
fn beta_moves_the_thresholds() {
    let mut world = World::new();
    for n in 0..200 {
        let [person, town] = world.state(["Person", "Town"], "S lived in O.");
        world.add_fact(triple("born_in", &person, &town), n % 3 != 0);
    }
    let scratch = world.scratch();
    let [careful, eager] = ["0.25", "4"].map(|beta| {
        scratch.ok(&format!(
            "train --kb kb --corpus corpus --kb-coverage 1 --model model --beta {beta}"
        ));
        accepted(&scratch.ok("extract --model model --kb kb --corpus corpus")).len()
    });
    assert!(careful < 60 && eager > 140, "{careful} {eager}");
}

#[test]
fn order_and_threads_do_not_change_a_byte() {
    let mut world = World::new()
        .add("[Ada] founded [Quill] in the year one.")
        .add("[Ada] founded [Quill] in the year two.");
    let scratch = Scratch::new();
    let (first, second) = (world.jsonl(), World::with(20, |_, _| false).jsonl());
    scratch.write("a.jsonl", first);
    scratch.write("b.jsonl", second);
    let mut results = Vec::new();
    for (index, flags) in
        ["--corpus a.jsonl b.jsonl --threads 1", "--corpus b.jsonl --corpus a.jsonl --threads 3"]
            .iter()
            .enumerate()
    {
        world.kb.reverse();
        scratch.write("kb.tsv", world.kb_tsv());
        scratch.ok(&format!("run --kb kb.tsv --output {index} {flags}"));
        let file = |name| std::fs::read(scratch.path(&format!("{index}/current/{name}"))).unwrap();
        let export = scratch.ok(&format!("export --output {index} --format nquads"));
        results.push((export, ["model", "facts.tsv", "report.json", "report.html"].map(file)));
    }
    assert!(results[0] == results[1]);
    scratch.ok("run --kb kb.tsv --corpus a.jsonl b.jsonl --seed 1");
    assert_ne!(scratch.ok("export"), scratch.ok("export --output 0"));
}

#[test]
fn a_wording_that_means_one_of_two_relations_does_not_give_both() {
    let mut world = World::default();
    for n in 0..400 {
        let [person, work] = world.state(["Person", "Work"], "S made O.");
        world.kb.push(triple(["wrote", "filmed"][n % 2], &person, &work));
        world.state(["Person", "Work"], "S saw O.");
    }
    let scratch = world.scratch();
    scratch.run();
    assert_eq!(scratch.published(), Default::default());
    scratch.write("factmill.toml", "schema.wrote.excludes = []");
    scratch.run();
    assert_eq!(scratch.published(), Default::default());
    // Only the 400 pairs with "made" are accepted, though no score lies between theirs and the others'.
    assert!(about(&scratch.report()["relations"], "wrote")["precision"].as_f64() >= Some(0.49));
}

#[test]
fn a_far_sparser_relation_gets_a_warning_and_a_setting() {
    let world = World::with(200, |relation, index| relation == "born_in" && index % 4 != 0);
    let scratch = world.scratch();
    assert_mentions(
        &scratch.try_run(RUN).expect(0).stderr,
        &["relation_coverage = { \"born_in\" = 0."],
    );
    assert!(scratch.published().is_empty());
    scratch.write("factmill.toml", "relation_coverage = { born_in = 0.25 }");
    scratch.run();
    assert!(recall(&world, &scratch) > 0.5);
}
