//! Growing lexicons, and reading their files.

use std::collections::BTreeMap;

use crate::support::{Scratch, assert_mentions};
use crate::world::document;

const SIDES: [[&str; 5]; 2] =
    [["good", "zesty", "snug", "plush", "crisp"], ["bad", "soggy", "drab", "grubby", "limp"]];
const GROW: &str = "lexicon --corpus text.txt --positive good --negative bad";

fn scores(tsv: &str) -> BTreeMap<String, f64> {
    assert!(tsv.starts_with("word\tscore\n"));
    let rows: Vec<(String, f64)> = tsv
        .lines()
        .skip(1)
        .map(|line| line.split_once('\t').unwrap())
        .map(|(word, score)| (word.into(), score.parse().unwrap()))
        .collect();
    assert!(
        rows.is_sorted_by(|a, b| a.1 >= b.1) && rows.iter().all(|&(_, score)| score.abs() <= 1.0)
    );
    rows.into_iter().collect()
}

fn reviews(wording: impl Fn([&str; 3]) -> String) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let sentence = |number: usize| {
        let words = [0, 0, 1].map(|other| SIDES[(number + other) % 2][random.usize(..5)]);
        format!("Room {number} was {}.\n", wording(words))
    };
    (0..300).map(sentence).collect()
}

#[test]
fn each_corpus_method_finds_both_polarities_in_any_order_of_the_text() {
    let scratch = Scratch::new();
    for (method, mut text) in [
        ("pmi", reviews(|[one, alike, _]| format!("{one} with its {alike} side"))),
        (
            "conjunctions",
            reviews(|[one, alike, other]| format!("{one} and very {alike}, but {other}")),
        ),
        ("conjunctions", reviews(|[one, _, other]| format!("{one} and not {other}"))),
    ] {
        scratch.write("text.txt", text.concat());
        let grown = scratch.ok(&format!("{GROW} --method {method} --threads 2"));
        let found = scores(&grown);
        assert!(
            SIDES[0].iter().all(|word| found[*word] > 0.3)
                && SIDES[1].iter().all(|word| found[*word] < -0.3),
            "{grown}"
        );
        text.reverse();
        scratch.write("text.txt", text.concat());
        assert_eq!(scratch.ok(&format!("{GROW} --method {method} --threads 1")), grown);
    }
}

#[test]
fn basilisk_finds_the_nouns_that_share_patterns_with_known_ones() {
    let mut text = reviews(|[one, alike, _]| format!("{one} and {alike}")).concat();
    for (nouns, frames) in [
        (
            ["fraud", "disgrace", "shambles"],
            ["They deplored the {} at once.", "We regret this {} of theirs."],
        ),
        (
            ["table", "window", "ladder"],
            ["They painted the {} at once.", "We moved this {} of theirs."],
        ),
    ] {
        text.extend(
            nouns.iter().flat_map(|noun| frames.map(|frame| frame.replace("{}", noun) + "\n")),
        );
    }
    let scratch = Scratch::new();
    scratch.write("text.txt", text);
    let found = scores(&scratch.ok(&format!("{GROW} --method basilisk")));
    assert!(
        found["shambles"] < 0.0 && !found.contains_key("ladder") && !found.contains_key("zesty"),
        "{found:?}"
    );
}

#[test]
fn a_target_keeps_its_own_words() {
    let mut text = reviews(|[one, alike, _]| format!("{one} and {alike}"))
        .iter()
        .map(|review| format!("{}\n", document(review)))
        .collect::<String>();
    text.extend((0..30).map(|day| {
        format!("{}\n", document(&format!("On day {day} [the inn|Tarn_Inn] felt grubby.")))
    }));
    let scratch = Scratch::new();
    scratch.write("text.txt", text);
    let found = scores(&scratch.ok(&format!("{GROW} --target Tarn_Inn")));
    assert!(
        found["grubby"] < 0.0 && !found.contains_key("soggy") && !found.contains_key("good"),
        "{found:?}"
    );
    scratch.fails(&format!("{GROW} --target Nowhere"), 1, &["no sentence mentions Nowhere"]);
}

#[test]
fn wordnet_gives_synonyms_and_antonyms() {
    let scratch = Scratch::new();
    for part in ["noun", "verb"] {
        scratch.write(&format!("net/data.{part}"), "  1 A licence\n");
    }
    let adjectives = "00000001 00 a 02 good 0 zesty(p) 0 002 ! 00000002 a 0201 & 00000003 s 0000 | one\n\
        00000002 00 a 01 limp 0 000 | two\n00000003 00 s 02 snug 0 Tarnish 0 000 | three\n00000004 00 a 02 bad 0 drab 0 000 | four\n";
    scratch.write("net/data.adj", adjectives);
    scratch.write("net/data.adv", "00000001 02 r 01 drably 0 001 \\ 00000004 a 0102 | five\n");
    let found = scores(&scratch.ok("lexicon --wordnet net"));
    let signs =
        found.iter().map(|(word, score)| format!("{}{word}", if *score > 0.0 { "+" } else { "-" }));
    assert_eq!(
        Vec::from_iter(signs),
        ["-bad", "-drab", "-drably", "+good", "-limp", "+snug", "+zesty"]
    );
    for end in (1..adjectives.find(" | one").unwrap()).step_by(3) {
        scratch.write("net/data.adj", &adjectives[..end]);
        scratch.fails("lexicon --wordnet net", 1, &["data.adj:1"]);
    }
    scratch.fails("lexicon --wordnet .", 1, &["no data.adj"]);
    scratch.fails("lexicon --method wordnet", 2, &["--wordnet"]);
}

#[test]
fn seeds_that_the_corpus_lacks_are_named() {
    let scratch = Scratch::new();
    scratch.write("text.txt", reviews(|[one, alike, _]| format!("{one} and {alike}")).concat());
    scratch.fails(
        "lexicon --corpus text.txt --positive good --negative vile,foul",
        1,
        &["negative seed", "foul, vile"],
    );
    let outcome = scratch
        .try_run("-q lexicon --corpus text.txt --positive GOOD,divine --negative bad")
        .expect(0);
    assert_mentions(&outcome.stderr, &["warning", "divine"]);
    scratch.fails("lexicon --corpus text.txt --positive good --negative good", 2, &["both"]);
}

#[test]
fn a_bad_line_of_a_lexicon_is_named() {
    let scratch = Scratch::new();
    scratch.write("corpus", document("[Ada] met [Bo].").to_string());
    for (content, words) in [
        ("word\tscore\nfine\t0.5\nsnug\tlots\n", ["words:3", "lots"]),
        ("fine\t0.5\nsnug\n", ["words:2", "no score"]),
        ("snug\tNaN\nfine\t1\n", ["words:1", "number"]),
        ("word,score\nfine,0,5\n", ["words:2", "decimal comma"]),
        ("a\t0.5\nb\t-1\nc\t0.2\nTotal\t-2.3\n", ["words:4", "beyond"]),
        ("fine\nsnug\n", ["words:1", "positive or negative"]),
        ("word\tscore\n", ["words", "no words"]),
    ] {
        scratch.write("words", content);
        scratch.fails("run --opinions --corpus corpus --lexicon words", 1, &words);
    }
    scratch.fails("run --kb corpus --corpus corpus --lexicon words", 2, &["--opinions"]);
}
