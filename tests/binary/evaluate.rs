//! `evaluate`: files of predictions, models and splits.

use serde_json::Value;

use crate::support::{RUN, Scratch, about, assert_mentions, triple};
use crate::world::World;

const HEADER: &str = "relation\tsubject\tobject\tprobability\taccepted\n";
const FILES: &str = "evaluate --predictions predictions.tsv --gold gold.tsv";

fn with_files(predictions: &str, gold: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("predictions.tsv", predictions);
    scratch.write("gold.tsv", gold);
    scratch
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected}");
}

/// Candidate `i` of a relation has a probability with two digits, so many tie. The last twenty
/// facts of each are not ranked.
fn ranked_lists() -> Scratch {
    let (mut predictions, mut gold) = (HEADER.to_owned(), "relation\tsubject\tobject\n".to_owned());
    for (relation, size, step) in [("r", 400, 37), ("s", 150, 11)] {
        for i in 0..size + 20 {
            let hundredths = i * step % 101;
            if i >= size || i * 53 % 97 < hundredths {
                gold += &format!("{relation}\tS{i}\tO{i}\n");
            }
            if i < size {
                let (probability, accepted) = (f64::from(hundredths) / 100.0, hundredths >= 60);
                predictions += &format!("{relation}\tS{i}\tO{i}\t{probability}\t{accepted}\n");
            }
        }
    }
    with_files(&predictions, &gold)
}

/// From scikit-learn 1.9's `precision_recall_fscore_support` and `average_precision_score`. The
/// latter is scaled by the share of the facts that are ranked.
#[test]
fn the_figures_are_those_of_scikit_learn() {
    let report = ranked_lists().json(&format!("{FILES} --format json"));
    let relations = &report["relations"];
    for (found, expected) in [
        (about(relations, "r"), [0.8395061728, 0.5991189427, 0.7771428571, 0.7769759541]),
        (about(relations, "s"), [0.8833333333, 0.5353535354, 0.7817109145, 0.6994796005]),
        (&report["macro"], [0.8614197531, 0.5672362390, 0.7794268858, 0.7382277773]),
        (&report["micro"], [0.8513513514, 0.5797546012, 0.7784184514, 0.7527856326]),
    ] {
        for (name, expected) in
            ["precision", "recall", "f_beta", "average_precision"].iter().zip(expected)
        {
            assert_close(&found[name], expected);
            let [low, high] =
                [0, 1].map(|end| found[format!("{name}_interval")][end].as_f64().unwrap());
            assert!(low < expected && expected < high && high - low < 0.3, "{name}: {low} {high}");
        }
    }
    assert!(about(relations, "s")["precision_at_200"].is_null());
    assert_eq!(report["macro"]["precision_at_300"], about(relations, "r")["precision_at_300"]);
    assert_close(
        &ranked_lists().json(&format!("{FILES} --format json --beta 1"))["macro"]["f_beta"],
        0.6829477292,
    );
}

#[test]
fn a_tie_at_the_cut_shares_its_places() {
    let (mut predictions, mut gold) = (HEADER.to_owned(), String::new());
    for i in 0..250 {
        predictions += &format!("r\tS{i}\tO{i}\t{}\ttrue\n", if i < 50 { 0.9 } else { 0.6 });
        if i < 100 {
            gold += &format!("r\tS{i}\tO{i}\n");
        }
    }
    let report = with_files(&predictions, &gold).json(&format!("{FILES} --format json"));
    // Fifty sure facts, and then a tie of 200 that holds fifty more.
    assert_close(&report["micro"]["precision_at_100"], (50.0 + 50.0 / 4.0) / 100.0);
    assert_close(&report["micro"]["precision_at_200"], (50.0 + 150.0 / 4.0) / 200.0);
}

#[test]
fn the_interval_holds_the_true_score_about_nineteen_times_in_twenty() {
    // Half of the candidates are facts. Of those 60% are accepted, and of the others 15%.
    let truth = 1.25 * 0.6 / (0.25 + 0.6 + 0.15);
    let holds = |&seed: &u64| {
        let (mut predictions, mut gold) = (HEADER.to_owned(), String::new());
        let mut random = fastrand::Rng::with_seed(seed);
        for i in 0..300 {
            let is_fact = random.f64() < 0.5;
            if is_fact {
                gold += &format!("r\tS{i}\tO{i}\n");
            }
            if random.f64() < if is_fact { 0.6 } else { 0.15 } {
                predictions += &format!("r\tS{i}\tO{i}\t0.9\ttrue\n");
            }
        }
        let report = with_files(&predictions, &gold).json(&format!("{FILES} --format json"));
        let [low, high] =
            [0, 1].map(|end| report["macro"]["f_beta_interval"][end].as_f64().unwrap());
        assert!(high - low < 0.2);
        (low..=high).contains(&truth)
    };
    assert!((0..60).filter(holds).count() >= 52);
}

#[test]
fn files_as_spreadsheets_save_them_give_the_same_scores() {
    let gold = "relation\tsubject\tobject\nr\tA\tB\nr\tC\tD\nr\tE\tF\n";
    let clean = format!("{HEADER}r\tA\tB\t0.9\ttrue\nr\tB\tA\t0.75\ttrue\nr\tC\tD\t0.25\tfalse\n");
    let expected = with_files(&clean, gold).ok(FILES);
    assert_mentions(&expected, &["0.500   0.333  0.455"]);
    for saved in [
        "\u{feff}Predictions\r\n\r\nSubject;Relation;Object;Accepted;Probability\r\nA;r;B;WAHR;0,9\r\nB;r;A;WAHR;0,75\r\n;;;;\r\nC;r;D;FALSCH;0,25\r\n",
        "relation,subject,object,score\nr,A,B,90%\nr,B,A,7.5E-01\nr,C,D,.25\nr,A,B,0.9",
    ] {
        assert_eq!(with_files(saved, gold).ok(FILES), expected, "{saved}");
    }
}

#[test]
fn a_gold_file_with_labels_judges_only_what_it_labels() {
    let predictions =
        format!("{HEADER}r\tA\tB\t0.9\ttrue\nr\tC\tD\t0.9\ttrue\nr\tE\tF\t0.9\ttrue\n");
    let gold = "relation,subject,object,Correct\nr,A,B,yes\nr,C,D,no\nr,G,H,no\n";
    let report = with_files(&predictions, gold).json(&format!("{FILES} --format json"));
    assert_eq!([&report["micro"]["precision"], &report["micro"]["recall"]], [0.5, 1.0]);
}

#[test]
fn what_cannot_be_scored_gets_its_cause() {
    let (good, gold) =
        (format!("{HEADER}r\tA\tB\t0.9\ttrue\n"), "relation\tsubject\tobject\nr\tA\tB\n");
    for (predictions, words) in [
        (format!("{HEADER}r\ta\tb\t0.9\ttrue\n"), &["shares no pair", "r(A, B)", "r(a, b)"][..]),
        (format!("{HEADER}s\tA\tB\t0.9\ttrue\n"), &["shares no relation"]),
        (format!("{good}r\tC\tD\t1.2\ttrue\n"), &["predictions.tsv:3", "from 0 to 1"]),
        (format!("{good}r\tC\tD\tNaN\ttrue\n"), &["predictions.tsv:3", "from 0 to 1"]),
        (format!("{good}r\tC\tD\t0.5\tmaybe\n"), &["predictions.tsv:3", "true or false"]),
        (format!("{good}r\tA\tB\t0.1\tfalse\n"), &["lines 2 and 3 disagree"]),
    ] {
        with_files(&predictions, gold).fails(FILES, 1, words);
    }
    let scratch = with_files(&good, gold);
    scratch.fails(&format!("{FILES} --kb gold.tsv"), 1, &["in the KB already"]);
    scratch.fails("evaluate --predictions predictions.tsv", 2, &["--gold"]);
    scratch.fails(&format!("{FILES} --split subject"), 2, &["--split"]);
    scratch.fails(&format!("{FILES} --learner svm"), 2, &["only --beta"]);
    scratch.write("gold.tsv", "relation\tobject\tsubject\nr\tA\tB\n");
    assert_mentions(&scratch.try_run(FILES).expect(0).stderr, &["exchanged"]);
}

#[test]
fn a_model_scores_as_its_predictions_do_and_an_overlap_is_named() {
    let mut world = World::with(60, |_, _| false);
    let scratch = world.scratch();
    scratch.ok("train --kb kb --corpus corpus --model model");
    (world.sentences, world.kb) = Default::default();
    for wording in ["S founded O.", "O was started by S.", "S dreamt up O."] {
        let [subject, object] = world.state(["Person", "Firm"], wording);
        world.kb.push(triple("founded", &subject, &object));
    }
    scratch.write("test.jsonl", world.jsonl());
    scratch.write("gold.tsv", world.kb_tsv());
    let test = "--kb kb --corpus test.jsonl";
    scratch.write(
        "predictions.tsv",
        scratch.ok(&format!("extract --model model {test} --min-probability 0.01")),
    );
    let of_model =
        scratch.json(&format!("evaluate --model model --gold gold.tsv {test} --format json"));
    assert_eq!(of_model["macro"], scratch.json(&format!("{FILES} {test} --format json"))["macro"]);
    assert_eq!([&of_model["macro"]["precision"], &of_model["macro"]["support"]], [1.0, 3.0]);
    assert!(!of_model["warnings"].to_string().contains("overlaps"));
    let blind =
        scratch.json("evaluate --model model --kb gold.tsv --corpus test.jsonl --format json");
    assert_eq!(blind["macro"]["recall"], of_model["macro"]["recall"]);

    let seen = scratch.try_run("evaluate --model model --kb kb --corpus corpus").expect(0);
    assert_mentions(&seen.stderr, &["overlaps the training pairs", "300 of its 300"]);
    scratch.fails(
        "evaluate --model model --gold gold.tsv --corpus corpus",
        1,
        &["no pair in common"],
    );
}

#[test]
fn the_default_split_gives_the_figures_of_a_run() {
    let scratch = World::new().scratch();
    scratch.ok(RUN);
    let found = scratch.json("evaluate --kb kb --corpus corpus --format json");
    for key in ["macro", "micro", "references", "calibration"] {
        assert_eq!(found[key], scratch.report()[key], "{key}");
    }
    // One triple in 12.5 is a fact, and a coin finds half of them.
    assert_close(&found["references"]["random"]["precision"], 0.08);
    assert_close(&found["references"]["random"]["recall"], 0.5);
    assert_close(&found["references"]["common_phrases"]["recall"], 1.0);
}

/// Nothing but its group's own word or subject tells a fact from another pair.
#[test]
fn a_split_keeps_what_a_group_shares_out_of_the_training() {
    let (mut world, mut documents) = (World::default(), String::new());
    for group in 0..60 {
        let subject = format!("Person_{}", crate::world::name(9000 + group));
        for member in 0..8 {
            let object = format!("Firm_{}", crate::world::name(group * 8 + member));
            world.say(&[subject.clone(), object.clone()], "S met O.");
            let mut document = crate::world::document(world.sentences.last().unwrap());
            document["id"] = group.into();
            documents += &format!("{document}\n");
            world.kb.extend((group % 3 == 0).then(|| triple("owns", &subject, &object)));
        }
    }
    let scratch = world.scratch();
    scratch.write("corpus/text.jsonl", documents);
    let score = |split: &str| {
        let line = format!(
            "evaluate --kb kb --corpus corpus --kb-coverage 1 --format json --split {split}"
        );
        let found = scratch.json(&line)["macro"].clone();
        assert_eq!(found["support"], 160, "each fact is tested once");
        found["f_beta"].as_f64().unwrap()
    };
    assert!(score("pair") > 0.95);
    assert!(score("subject") < 0.5);
    assert!(score("document") < 0.5);
    scratch.write("pairs.tsv", world.pair_tsv());
    scratch.fails(
        "evaluate --kb kb --corpus pairs.tsv --split document",
        1,
        &["does not name its documents"],
    );
}

#[test]
fn the_course_protocol_counts_facts_without_a_sentence_and_says_that_it_flatters() {
    let mut world = World::with(200, |_, _| false);
    world.kb.extend((0..200).map(|i| triple("founded", &format!("Unseen_{i}"), "Somewhere")));
    let line = "evaluate --kb kb --corpus corpus --protocol cs224u";
    let (scratch, json) = (world.scratch(), format!("{line} --format json"));
    let found = scratch.json(&json);
    let figure =
        |relation: &str, name: &str| about(&found["relations"], relation)[name].as_f64().unwrap();
    assert!((75.0..125.0).contains(&figure("founded", "support")));
    assert!(
        (0.35..0.65).contains(&figure("founded", "recall")) && figure("born_in", "recall") == 1.0
    );
    assert_mentions(&found["warnings"].to_string(), &["no sentence", "its macro-F0.5 is 1.000"]);
    // Some ten unrelated pairs are left, in both orders, beside fifty facts or more.
    assert!(found["references"]["random"]["precision"].as_f64() > Some(0.6));
    for format in ["table", "html"] {
        assert_mentions(&scratch.ok(&format!("{line} --format {format}")), &["flatters", "0.567"]);
    }
}

#[test]
fn every_learner_and_penalty_learns_and_gives_its_own_model() {
    let (scratch, mut models) = (World::with(60, |_, _| false).scratch(), Vec::new());
    for learner in ["logistic", "svm", "naive_bayes"] {
        for choice in ["", "--penalty l1", "--penalty l2", "--min-feature-count 3"] {
            let flags = format!("--learner {learner} {choice} --extractors classifier");
            scratch.ok(&format!("{RUN} {flags}"));
            assert!(scratch.report()["macro"]["f_beta"].as_f64() > Some(0.95), "{flags}");
            let model = std::fs::read(scratch.path("output/current/model")).unwrap();
            assert!(!models.contains(&model), "{flags}");
            models.push(model);
        }
    }
    let crushed = "--extractors classifier --penalty l1 --penalty-strength 1000 --format json";
    assert_eq!(
        scratch.json(&format!("evaluate --kb kb --corpus corpus {crushed}"))["macro"]["f_beta"],
        0.0
    );
}

#[test]
fn a_score_under_an_unknown_name_does_not_pass_for_none() {
    let scratch = with_files(
        "relation\tsubject\tobject\tcertainty\nr\tA\tB\t0.2\n",
        "relation\tsubject\tobject\nr\tA\tB\n",
    );
    scratch.fails(FILES, 1, &["predictions.tsv", "certainty is not understood"]);
}
