//! Sentence classifiers, alone and in a run.

use crate::opinions::stances;
use crate::support::{RUN, Scratch, accepted, assert_mentions};
use crate::world::{World, document};

const FILLERS: [&str; 8] = ["the", "mill", "was", "by", "river", "then", "people", "came"];

/// Rows of random words, each with its label's cue among them.
pub fn table(cues: &[(&str, &str)], seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |&(label, cue): &(&str, &str)| {
        let mut words: Vec<&str> = (0..5).map(|_| FILLERS[random.usize(..8)]).collect();
        words.insert(random.usize(..6), cue);
        format!("{label}\t{}\n", words.join(" "))
    };
    ["label\ttext\n".into()]
        .into_iter()
        .chain(cues.iter().cycle().take(150 * cues.len()).map(row))
        .collect()
}

fn labels(scratch: &Scratch, lines: &str) -> Vec<String> {
    scratch.write("lines.txt", lines);
    let applied = scratch.ok("screen apply lines.txt --model s");
    applied.lines().skip(1).map(|line| line.split('\t').next().unwrap().into()).collect()
}

#[test]
fn it_learns_classes_from_emoticons_hashtags_capitals_and_negation() {
    let cues = [
        ("glad", ":-)"),
        ("sad", ":-("),
        ("tag", "#zesty"),
        ("loud", "ZESTY"),
        ("no", ", not zesty ,"),
        ("plain", ", not , zesty"),
    ];
    let scratch = Scratch::new();
    scratch.write("train.tsv", table(&cues, 1));
    scratch.write("test.tsv", table(&cues, 2));
    assert_mentions(
        &scratch.ok("screen train train.tsv --model s --threads 1"),
        &["held-out", "Accuracy is"],
    );
    let scores = scratch.json("screen evaluate test.tsv --model s --format json");
    assert!(scores["accuracy"].as_f64().unwrap() > 0.97 && scores["rows"] == 900, "{scores}");
    assert_eq!(labels(&scratch, "the mill :-(\n\nriver ZESTY"), ["sad", "loud"]);

    assert_eq!(
        labels(&scratch, "Fine.\nBy mail, text, or phone.\nText\nShe left, he stayed.").len(),
        4
    );
    assert_eq!(labels(&scratch, "Notes\nid;Text\n1;the mill :-(\n"), ["sad"]);
    scratch.write("other.csv", "id,body\n1,fine\n");
    scratch.fails("screen apply other.csv --model s", 1, &["a column named text"]);

    let rows = table(&cues, 1);
    let reversed: Vec<&str> = rows.lines().take(1).chain(rows.lines().rev().take(900)).collect();
    scratch.write("train.tsv", reversed.join("\n"));
    scratch.ok("screen train train.tsv --model again --threads 2");
    assert_eq!(
        std::fs::read(scratch.path("s")).unwrap(),
        std::fs::read(scratch.path("again")).unwrap()
    );
}

#[test]
fn labels_that_say_nothing_score_at_chance() {
    let scratch = Scratch::new();
    scratch.write("train.tsv", table(&[("a", "zesty"), ("b", "zesty")], 1));
    let printed = scratch.ok("screen train train.tsv --model s");
    let accuracy: f64 = printed.split("Accuracy is ").nth(1).unwrap()[..5].parse().unwrap();
    assert!((0.38..0.62).contains(&accuracy), "{printed}");
}

#[test]
fn the_lexicon_and_stems_reach_words_that_training_lacked() {
    let scratch = Scratch::new();
    scratch.write(
        "train.tsv",
        table(&[("up", "superb"), ("up", "lovely"), ("down", "awful"), ("down", "dull")], 1),
    );
    scratch.write("words.tsv", "zesty\t0.8\ngrubby\t-0.8\n");
    scratch.ok("screen train train.tsv --model s --lexicon words.tsv");
    assert_eq!(
        labels(&scratch, "so zesty\nso grubby\nnot zesty\nhorrible"),
        ["up", "down", "down", "down"]
    );
    scratch.ok("screen train train.tsv --model s --stem");
    scratch.write("lines.txt", "a lovely mill\n=1+1");
    assert_mentions(
        &scratch.ok("screen apply lines.txt --model s"),
        &["label\tprobability\ttext\nup\t", "\t'=1+1"],
    );
}

#[test]
fn numbers_train_a_regression_unless_they_are_classes() {
    let scratch = Scratch::new();
    scratch.write("train.tsv", table(&[("-10", "soggy"), ("5", "snug"), ("40", "plush")], 1));
    assert_mentions(&scratch.ok("screen train train.tsv --model s"), &["regression"]);
    let values: Vec<f64> = labels(&scratch, "the soggy mill\nthe snug mill\nthe plush mill")
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect();
    assert!(
        values.iter().zip([-10.0, 5.0, 40.0]).all(|(value, wanted)| (value - wanted).abs() < 6.0),
        "{values:?}"
    );
    assert!(
        scratch.json("screen evaluate train.tsv --model s --format json")["correlation"]
            .as_f64()
            .unwrap()
            > 0.98
    );
    scratch.ok("screen train train.tsv --model s --classes");
    assert_eq!(labels(&scratch, "the soggy mill"), ["-10"]);
}

#[test]
fn a_table_reads_alike_however_it_is_saved() {
    let scratch = Scratch::new();
    let trained = |content: &str| {
        scratch.write("t", content);
        scratch.ok("screen train t --model s");
        std::fs::read(scratch.path("s")).unwrap()
    };
    let clean = trained("label\ttext\nup\t# so, \"good\"\ndown\tbad; very\n");
    for content in [
        "Reviews\r\n\r\nId;Text;LABEL\r\n1;\"# so, \"\"good\"\"\";Up\r\n;;\r\n2;\"bad; very\";DOWN\r\n",
        "\u{feff}label,text\nup,\"# so,\n\"\"good\"\"\"\nlabel,text\ndown,bad; very",
        "text\tlabel\n# so, \"good\"\tup\n\"bad; very\"\tdown\n",
    ] {
        assert!(trained(content) == clean, "{content}");
    }
}

#[test]
fn an_unfit_table_or_model_gets_its_cause() {
    let scratch = Scratch::new();
    for (content, words) in [
        ("label\ttext\nup\tgood\nUP\tfine\n", ["\"up\"", "two classes"]),
        ("up\tgood\ndown\tbad\n", ["t:", "label and text"]),
        ("label\ttext\n", ["no rows", ""]),
        ("label\ttext\nup\tgood\n\tbad\n", ["t:3", "label is empty"]),
        ("label,text\nup,good\ndown,bad, very\n", ["t:3", "quoted"]),
        ("label,text\n1,a\n2,b\n3,c\nn/a,d\n", ["t:5", "number"]),
    ] {
        scratch.write("t", content);
        scratch.fails("screen train t --model s", 1, &words);
    }
    scratch.write("t", "label,text\nup,good\ndown,bad\n");
    scratch.fails("screen train t --model t", 1, &["will not be replaced"]);
    scratch.fails("screen apply t --model t", 1, &["not a factmill screen"]);
    scratch.ok("screen train t --model s");
    scratch.write("u", "label,text\nup,good\nflat,so\n");
    scratch.fails("screen evaluate u --model s", 1, &["u:3", "flat"]);
    scratch.write("factmill.toml", "[[screen]]\nmodel = 's'\nno_evidence = ['ironic']");
    scratch.fails(RUN, 1, &["no class \"ironic\", only down, up"]);
    scratch.write("factmill.toml", "[[screen]]\nmodel = 's'");
    scratch.fails(RUN, 2, &["factmill.toml:1", "no_evidence or reverse"]);
}

#[test]
fn without_labels_it_learns_what_goes_with_the_lexicon_s_words() {
    let scratch = Scratch::new();
    let sentence = |number: usize| match number % 3 {
        0 => format!(
            "Frankly, film {number} struck me as {} stuff.\n",
            ["awful", "superb", "dull", "lovely"][number % 4]
        ),
        _ => format!("Mill {number} stands beside the river.\n"),
    };
    scratch.write("text.txt", (0..60).map(sentence).collect::<String>());
    scratch.fails("screen train --corpus text.txt --model s", 1, &["20 subjective", "30 of each"]);
    scratch.write("text.txt", (0..300).map(sentence).collect::<String>());
    assert_mentions(
        &scratch.ok("screen train --corpus text.txt --model s"),
        &["100 subjective", "unmeasured"],
    );
    assert_eq!(
        labels(&scratch, "Frankly, it struck me as zany stuff.\nThe inn stands beside the road."),
        ["subjective", "objective"]
    );
}

#[test]
fn in_a_run_it_bars_evidence_and_reverses_opinions() {
    let world = World::new();
    let (scratch, fact) = (world.scratch(), world.hidden.first().unwrap());
    scratch.write(
        "train.tsv",
        table(
            &[
                ("ironic", "yeah right #not"),
                ("ironic", "#not"),
                ("plain", "."),
                ("plain", "Ada founded Bo ."),
            ],
            1,
        ),
    );
    scratch.ok("screen train train.tsv --model s");
    let said = [
        "[Ada] praised [Bo], yeah right #not",
        "[Cy] praised [Bo].",
        "[Di] is a genius, yeah right #not",
    ];
    let mocked = world
        .jsonl()
        .lines()
        .map(|line| {
            let mut parsed: serde_json::Value = serde_json::from_str(line).unwrap();
            if line.contains(&format!("\"{}\"", fact[1])) {
                parsed["text"] = format!(
                    "{}, yeah right #not",
                    parsed["text"].as_str().unwrap().trim_end_matches('.')
                )
                .into();
                parsed.as_object_mut().unwrap().remove("sentences");
            }
            parsed
        })
        .chain(said.map(document))
        .map(|parsed| format!("{parsed}\n"))
        .collect::<String>();
    scratch.write("mocked.jsonl", mocked);
    let run = "run --kb kb --corpus mocked.jsonl --opinions";
    scratch.ok(run);
    let mut before = scratch.published();
    assert!(before.remove(fact).is_some());
    assert_eq!(stances(&scratch), ["Ada+Bo", "Cy+Bo", "author+Di"]);

    scratch.write(
        "factmill.toml",
        "[[screen]]\nmodel = 's'\nno_evidence = ['Ironic']\nreverse = 'ironic'\nthreshold = 0.8",
    );
    scratch.ok(run);
    assert!(scratch.published().keys().eq(before.keys()));
    assert_eq!(stances(&scratch), ["Ada-Bo", "Cy+Bo", "author-Di"]);
    assert_mentions(
        &scratch.ok(&format!("explain {}", fact.join(" "))),
        &["screened (\"ironic\")"],
    );
    assert_mentions(&scratch.ok("explain opposes Ada Bo"), &["reversed by a screen (\"ironic\")"]);
    scratch.write("factmill.toml", "");
    let found =
        accepted(&scratch.ok("extract --model output/current/model --kb kb --corpus mocked.jsonl"));
    assert!(
        !found.contains_key(fact) && before.keys().all(|published| found.contains_key(published))
    );
}
