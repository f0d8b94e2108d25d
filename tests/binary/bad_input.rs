//! Bad input gets a message with its file, line and cause, and never a panic.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{RUN, assert_mentions, candidates, gzip, triple};
use crate::world::{World, document};

#[test]
fn a_few_bad_rows_are_set_aside_with_their_causes() {
    let world = World::new();
    let scratch = world.scratch();
    let with = |mentions: Value| json!({ "text": "Zoë met Bo", "mentions": mentions }).to_string();
    let bad = [
        ("{\"text\": \"cut".to_owned(), "EOF while parsing"),
        (json!({ "mentions": [] }).to_string(), "missing field `text`"),
        (
            with(json!([{ "start": 8, "end": 11, "entity": "Bo" }])),
            "outside the text, which has 10 code points",
        ),
        (with(json!([{ "start": 3, "end": 0, "entity": "Zoë" }])), "ends before it starts"),
        (with(json!([{ "start": -1, "end": 3, "entity": "Zoë" }])), "invalid value"),
        (with(json!([{ "start": 0, "end": 3, "entity": "a\tb" }])), "holds a tab"),
        (with(json!([{ "start": 0, "end": 3, "entity": " " }])), "entity is empty"),
        (
            json!({ "text": "abc", "mentions": [], "sentences": [[0, 2], [1, 3]] }).to_string(),
            "overlap",
        ),
        (format!("{{\"id\": {}", "[".repeat(100_000)), "recursion limit"),
        (
            with(vec![json!({ "start": 0, "end": 3, "entity": "Z" }); 100_001].into()),
            "limit of 100000 mentions",
        ),
    ];
    let lines: String = bad.iter().map(|(line, _)| format!("{line}\n")).collect();
    scratch.write("corpus/text.jsonl", lines + &world.jsonl());
    let outcome = scratch.try_run(RUN).expect(0);
    assert_mentions(&outcome.stderr, &["set aside 10 of", "corpus/text.jsonl:2: not a document"]);
    assert_eq!(scratch.report()["inputs"]["corpus"][0]["rejected"], 10);
    let rejects = scratch.read("output/current/rejects.jsonl");
    assert_eq!(rejects.lines().count(), bad.len());
    for ((reject, (row, cause)), line) in rejects.lines().zip(bad).zip(1..) {
        let reject: Value = serde_json::from_str(reject).unwrap();
        assert_eq!((&reject["file"], &reject["line"]), (&json!("corpus/text.jsonl"), &json!(line)));
        assert_mentions(reject["reason"].as_str().unwrap(), &[cause]);
        assert!(row.starts_with(reject["row"].as_str().unwrap()));
    }
}

#[test]
fn a_file_fails_only_past_both_limits() {
    let scratch = World::new().scratch();
    let good = "a\tb\t\tA\tand\tB\t\n";
    for (good_rows, bad_rows, passes) in
        [(1, 10, true), (11_000, 11, true), (10_900, 11, false), (0, 1, false)]
    {
        scratch.write("corpus/more.tsv", good.repeat(good_rows) + &"a\tb\n".repeat(bad_rows));
        let line = format!("{RUN} --output {good_rows}");
        if passes {
            scratch.ok(&line);
        } else {
            let place =
                format!("corpus/more.tsv:{}: expected 7 or 12 columns, found 2", good_rows + 1);
            scratch.fails(&line, 1, &[&place, "factmill-rejects.jsonl"]);
            assert_eq!(
                scratch.read(&format!("{good_rows}/factmill-rejects.jsonl")).lines().count(),
                bad_rows
            );
        }
        assert_eq!(scratch.path(&format!("{good_rows}/current")).exists(), passes);
    }
}

#[test]
fn a_cut_gzip_file_fails_the_run_and_the_last_graph_stays() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.run();
    let before = scratch.ok("export");
    let whole = gzip(&world.jsonl());
    scratch.write("corpus/more.jsonl.gz", &whole[..whole.len() - 5]);
    scratch.fails(RUN, 1, &["corpus/more.jsonl.gz", "cut short"]);
    assert_eq!(scratch.ok("export"), before);
}

#[test]
fn line_numbers_hold_across_blocks() {
    let scratch = World::new().scratch();
    let good = format!("a\tb\t{}\tA\tand\tB\t\n\n", "word ".repeat(200)).repeat(1500);
    scratch.write("corpus/more.tsv.gz", [gzip(&good), gzip("bad\n"), gzip(&good)].concat());
    assert_mentions(
        &scratch.try_run(RUN).expect(0).stderr,
        &["more.tsv.gz:3001: ", "1 of 3001 rows"],
    );
}

#[test]
fn pair_tsv_keeps_quotes_drops_line_ends_and_reads_its_last_row() {
    let scratch = World::new().scratch();
    scratch.ok("train --kb kb --corpus corpus --model model");
    scratch.write(
        "new.tsv",
        "\"Ada\tQuill\t\" so\tAda\tfounded\tQuill\t.\r\nBo\tInk\t\tBo\tfounded\tInk\t",
    );
    let found =
        candidates(&scratch.ok("extract --model model --corpus new.tsv --min-probability 0"));
    assert_eq!(found.len(), 2 * 2 * 3);
    assert!(
        found[&triple("founded", "\"Ada", "Quill")].1 && found[&triple("founded", "Bo", "Ink")].1
    );
}

#[test]
fn only_separate_mentions_of_two_entities_in_one_sentence_pair_up() {
    let scratch = World::new().scratch();
    scratch.ok("train --kb kb --corpus corpus --model model");
    let mut line = document("Dr. [Ada] of [New Tarn|Tarn] thanked [herself|Ada]. Then [Bo] left.");
    line["mentions"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "start": 11, "end": 14, "entity": "New" }));
    scratch.write("new.jsonl", line.to_string());
    let found =
        candidates(&scratch.ok("extract --model model --corpus new.jsonl --min-probability 0"));
    let pairs: Vec<_> = found
        .keys()
        .filter(|[r, s, o]| r == "founded" && s < o)
        .map(|fact| fact[1..].join(" "))
        .collect();
    assert_eq!(pairs, ["Ada New", "Ada Tarn"]);
}

#[test]
fn a_sentence_with_very_many_mentions_pairs_only_near_ones() {
    let list: Vec<String> = (0..500).map(|n| format!("[E{n}]")).collect();
    let scratch = World::new().add(&list.join(", ")).scratch();
    assert_mentions(&scratch.run(), &[&format!("Left out {} mention pairs", 459 * 460 / 2)]);
}

#[test]
fn ids_that_do_not_match_are_shown_with_the_cause() {
    type Respell = fn(&str) -> String;
    let respellings: [(Respell, &str); 3] = [
        (str::to_lowercase, "letter case"),
        (|id| format!("http://example.org/resource/{id}"), "a prefix"),
        (|id| format!("Q{}", xxh3_64(id.as_bytes())), "different ids"),
    ];
    for (respell, cause) in respellings {
        let mut world = World::new();
        world.kb = world.kb.iter().map(|[r, s, o]| triple(r, &respell(s), &respell(o))).collect();
        world.scratch().fails(RUN, 1, &["ids in the KB:", "ids in the corpus: Firm_", cause]);
    }
}

#[test]
fn little_alignment_gets_a_warning() {
    let mut world = World::with(200, |_, _| false);
    for fact in world.kb.iter_mut().skip(21) {
        *fact = triple(&fact[0], &fact[1].to_lowercase(), &fact[2].to_lowercase());
    }
    assert_mentions(
        &world.scratch().try_run(RUN).expect(0).stderr,
        &["only 21 of the KB's 600", "letter case"],
    );
}

#[test]
fn inputs_that_cannot_be_read_are_named() {
    let scratch = World::new().scratch();
    scratch.write("empty/.hidden", "");
    scratch.write("prose.txt", "\nAda founded Quill.\n");
    scratch.write("nothing.tsv", "");
    scratch.write("long.gz", [gzip("a\tb\n"), gzip(&"x".repeat(1 << 20)).repeat(70)].concat());
    scratch.fails("run --kb missing --corpus corpus", 1, &["cannot open missing"]);
    scratch.fails("run --kb kb --corpus empty", 1, &["empty holds no files"]);
    scratch.fails("run --kb kb --corpus prose.txt", 1, &["has no links", "KB's names"]);
    scratch.fails(
        "run --kb prose.txt --corpus corpus",
        1,
        &["prose.txt: line 2", "expected a relation"],
    );
    scratch.fails("run --kb nothing.tsv --corpus corpus", 1, &["the KB has no facts"]);
    scratch.fails("run --kb kb --corpus nothing.tsv", 1, &["no sentence"]);
    scratch.fails("run --kb kb --corpus long.gz", 1, &["long.gz:2:", "64 MiB"]);
}

#[test]
fn unfinished_files_and_notes_are_skipped_and_no_file_is_read_twice() {
    let scratch = World::new().scratch();
    for name in
        [".hidden", ".git/config", "a.tmp", "b.jsonl.part", "README", "notes.md", "~$sheet.csv"]
    {
        scratch.write(&format!("corpus/{name}"), "not a corpus");
    }
    scratch.ok("run --kb kb --corpus corpus ./corpus/text.jsonl");
    assert_eq!(scratch.report()["inputs"]["corpus"].as_array().unwrap().len(), 1);
}

#[test]
fn mentions_outside_every_sentence_are_counted() {
    let scratch = World::new().scratch();
    let mut line = document("So. [Ada] met [Bo].");
    line["sentences"] = json!([[0, 5]]);
    scratch.write("corpus/more.jsonl", line.to_string());
    assert_mentions(&scratch.run(), &["Left out 2 mentions that lie in no one sentence"]);
}

#[test]
fn extract_warns_of_a_kb_whose_ids_nearly_match() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.ok("train --kb kb --corpus corpus --model model");
    scratch.write("lower.tsv", world.kb_tsv().to_lowercase());
    assert_mentions(
        &scratch.try_run("extract --model model --corpus corpus --kb lower.tsv").expect(0).stderr,
        &["not recognised", "letter case"],
    );
}
