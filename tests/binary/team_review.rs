//! Several reviewers at once, in browsers and on sheets.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::review::{FILE, FOUNDED, filled, line, published};
use crate::server::Server;
use crate::support::{RUN, assert_mentions, candidates, triple};
use crate::world::World;

fn attribute(page: &str, name: &str) -> String {
    page.split(&format!("{name}=\"")).nth(1).unwrap().split('"').next().unwrap().into()
}

fn post(server: &Server, verdict: Value) {
    server
        .request("POST /verdicts", &["Content-Type: application/json"], &verdict.to_string())
        .expect(204);
}

fn keys(sheet: &str) -> BTreeSet<String> {
    sheet.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().into()).collect()
}

fn with_founder() -> World {
    World::new().add("[Bavedilo] founded [Kurimota].")
}

#[test]
fn browsers_and_sheets_get_different_facts() {
    let scratch = published(&World::new());
    let server = Server::start(&scratch, "");
    let asked = |browser: &str| {
        let cookie = format!("Cookie: factmill-browser={}", browser.repeat(16));
        server.request("GET /review", &[&cookie], "").expect(200).body
    };
    let on_screens = ["a", "b"].map(|browser| attribute(&asked(browser), "data-key"));
    assert_eq!(attribute(&asked("a"), "data-key"), on_screens[0], "a reload keeps the fact");
    let sheets =
        [10, 10, 1000].map(|count| keys(&scratch.ok(&format!("review export --count {count}"))));
    let all: BTreeSet<&String> = sheets.iter().flatten().chain(&on_screens).collect();
    assert_eq!((all.len(), sheets[2].len()), (36, 14));
    assert_mentions(&asked("c"), &["with other reviewers", "overlap=yes"]);
    assert_eq!(keys(&scratch.ok("review export --overlap")).len(), 36);
}

#[test]
fn a_verdict_that_is_sent_twice_counts_once_and_undo_takes_back_only_that_one() {
    let scratch = published(&with_founder());
    let server = Server::start(&scratch, "");
    let key = attribute(&server.page(FOUNDED), "data-key");
    for _ in 0..2 {
        post(&server, json!({ "key": key, "id": "1", "reviewer": "Ada", "verdict": "right" }));
    }
    assert_eq!(scratch.read(FILE).lines().count(), 1);
    post(&server, json!({ "key": key, "id": "2", "reviewer": "Bo", "verdict": "wrong" }));
    post(&server, json!({ "key": key, "reviewer": "Ada", "verdict": "undone", "undoes": "1" }));
    post(&server, json!({ "key": key, "reviewer": "Ada", "verdict": "undone" }));
    assert_mentions(&scratch.ok("review"), &["0 right, 1 wrong, 0 unsure."]);
    let first: Value = serde_json::from_str(scratch.read(FILE).lines().next().unwrap()).unwrap();
    assert_eq!(
        [&first["version"], &first["reviewer"], &first["kb"]],
        [&json!(2), &json!("Ada"), &json!(["kb"])]
    );
}

#[test]
fn a_disputed_fact_is_held_back_until_it_is_settled() {
    let scratch = published(&with_founder());
    let (server, fact) = (Server::start(&scratch, ""), triple("founded", "Bavedilo", "Kurimota"));
    let key = attribute(&server.page(FOUNDED), "data-key");
    post(&server, json!({ "key": key, "reviewer": "Bo", "verdict": "wrong" }));
    post(&server, json!({ "key": key, "reviewer": "Ada", "verdict": "right" }));
    assert_mentions(&server.page(FOUNDED), &["disputed", "Bo says wrong, and Ada says right"]);
    assert_mentions(
        &scratch.try_run(RUN).expect(0).stderr,
        &["founded(Bavedilo, Kurimota) is disputed"],
    );
    assert!(!scratch.published().contains_key(&fact));
    assert_mentions(&scratch.read("output/current/conflicts.tsv"), &["disputed"]);

    let key = attribute(&server.page("/review?mode=disputed"), "data-key");
    post(&server, json!({ "key": key, "reviewer": "Cy", "verdict": "right" }));
    scratch.run();
    assert_eq!(scratch.published()[&fact], 1.0);
}

#[test]
fn sheets_that_disagree_are_reported_and_a_repeat_adds_nothing() {
    let scratch = published(&World::new());
    let sheet = filled(&scratch, "--count 3", |_, _| "right");
    scratch.write("a.csv", &sheet);
    scratch.write("b.csv", sheet.replacen("\nright", "\nwrong", 1));
    scratch.ok("review import a.csv");
    assert_mentions(
        &scratch.ok("review import b.csv"),
        &["Added 1", "2 right, 0 wrong, 0 unsure, 1 disputed", "sheet b.csv"],
    );
    assert_mentions(&scratch.ok("review import a.csv"), &["Added 0", "1 disputed"]);

    scratch.write("settled.csv", filled(&scratch, "--mode disputed --overlap", |_, _| "wrong"));
    assert_mentions(
        &scratch.ok("review import settled.csv --reviewer Cy"),
        &["2 right, 1 wrong, 0 unsure."],
    );
    let again = scratch.try_run("review import a.csv").expect(0);
    assert_mentions(
        &(again.stdout + &again.stderr),
        &["Added 0", "a later verdict stands", "1 wrong"],
    );

    // A reviewer may correct their own sheet.
    scratch.write("a.csv", sheet.replace("\nright", "\nwrong"));
    assert_mentions(&scratch.try_run("review import a.csv").expect(0).stderr, &["has reversed"]);
    assert_mentions(&scratch.ok("review"), &["0 right, 3 wrong"]);
}

#[test]
fn a_wrong_link_withholds_the_fact_and_leaves_the_wording_alone() {
    let (mut world, mut verdicts) = (World::new(), String::new());
    for _ in 0..4 {
        let [subject, object] = world.state(["Person", "Firm"], "S founded O in a dream.");
        verdicts +=
            &line(["founded", &subject, &object], "wrong").replace('}', r#","reason":"link"}"#);
    }
    let scratch = world.add("[Bavedilo] founded [Kurimota] in a dream.").scratch();
    let extract = || {
        scratch.ok("train --kb kb --corpus corpus --model model --kb-coverage 0.5");
        scratch.ok("extract --model model --kb kb --corpus corpus --min-probability 0")
    };
    let before = extract();
    scratch.write(FILE, verdicts);
    let (after, fact) = (extract(), triple("founded", "Bavedilo", "Kurimota"));
    assert_eq!(candidates(&after)[&fact], candidates(&before)[&fact]);
    let withheld =
        |tsv: &str| candidates(tsv).values().filter(|&&judged| judged == (0.0, false)).count();
    assert_eq!(withheld(&after), withheld(&before) + 4);
}

#[test]
fn a_bad_line_leaves_the_pages_working_and_is_named() {
    let scratch = published(&with_founder());
    scratch.write(FILE, line(["founded", "Bavedilo", "Kurimota"], "wrong") + "oops\n");
    let server = Server::start(&scratch, "");
    for path in ["/", "/review", "/report", FOUNDED] {
        assert_mentions(&server.page(path), &["factmill-verdicts.jsonl:2"]);
    }
    assert_mentions(&server.page(FOUNDED), &["marked wrong"]);
}

#[test]
fn a_sheet_among_the_inputs_is_skipped_and_named() {
    let scratch = published(&World::new());
    let sheet = filled(&scratch, "", |_, _| "wrong");
    scratch.write("kb/sample.csv", &sheet);
    scratch.write("corpus/copy.csv", sheet.replace(',', ";"));
    let outcome = scratch.try_run(RUN).expect(0);
    assert_mentions(&outcome.stdout, &["Nothing changed"]);
    assert_mentions(
        &outcome.stderr,
        &["sample.csv: it is a review sheet", "copy.csv: it is a review sheet"],
    );
}

#[test]
fn rows_above_the_header_are_read_and_a_fault_has_its_line() {
    let scratch = published(&World::new());
    let sheet = filled(&scratch, "--count 30", |_, _| "link");
    let mut rows: Vec<&str> = sheet.trim_start_matches('\u{feff}').lines().collect();
    rows.sort_unstable();
    scratch.write("sorted.csv", rows.join("\r\n"));
    assert_mentions(
        &scratch.ok("review import sorted.csv"),
        &["Added 30", "30 rest on a wrong link"],
    );

    let bad = rows[3].replacen("link", "perhaps", 1);
    scratch.write("bad.csv", ["Title", "", rows[30], rows[0], "", &bad].join("\r\n"));
    scratch.fails("review import bad.csv", 1, &["bad.csv:6:"]);
    let edited = rows[0].replacen("Person_", "Person_1", 1);
    scratch.write("bad.csv", [rows[30], &edited].join("\n"));
    scratch.fails("review import bad.csv", 1, &["bad.csv:2:", "was changed"]);
}
