//! Verdicts: giving them, keeping them, and what the next run makes of them.

use std::fs;

use crate::server::Server;
use crate::support::{RUN, Scratch, accepted, assert_mentions, candidates, triple};
use crate::world::World;

pub const FILE: &str = "kb/factmill-verdicts.jsonl";
pub const FOUNDED: &str = "/fact?relation=founded&subject=Bavedilo&object=Kurimota";

pub fn published(world: &World) -> Scratch {
    let scratch = world.scratch();
    scratch.run();
    scratch
}

pub fn line([relation, subject, object]: [&str; 3], verdict: &str) -> String {
    serde_json::json!({ "version": 1, "verdict": verdict, "relation": relation, "subject": subject, "object": object }).to_string() + "\n"
}

/// A sample with each row's verdict filled in.
pub fn filled(
    scratch: &Scratch,
    flags: &str,
    verdict: impl Fn(usize, &str) -> &'static str,
) -> String {
    let sheet = scratch.ok(&format!("review export {flags}"));
    let (header, rows) = sheet.split_once('\n').unwrap();
    rows.lines()
        .enumerate()
        .fold(format!("{header}\n"), |sheet, (index, row)| sheet + verdict(index, row) + row + "\n")
}

#[test]
fn a_wrong_fact_goes_a_right_one_stays_and_both_outlive_the_output() {
    let world =
        World::new().add("[Bavedilo] founded [Kurimota].").add("[Nopurela] founded [Sadevimo].");
    let scratch = published(&world);
    let server = Server::start(&scratch, "");
    server.judge(FOUNDED, "wrong");
    server.judge("/fact?relation=founded&subject=Nopurela&object=Sadevimo", "right");
    assert_mentions(&server.page(FOUNDED), &["marked wrong"]);
    drop(server);
    let [wrong, right] =
        [triple("founded", "Bavedilo", "Kurimota"), triple("founded", "Nopurela", "Sadevimo")];
    let check = || {
        let facts = scratch.published();
        assert!(!facts.contains_key(&wrong) && facts[&right] == 1.0 && facts.len() == 37);
    };
    scratch.ok(&format!("{RUN} --keep-model"));
    check();
    assert_mentions(&scratch.ok("diff"), &["retracted", "reviewed"]);
    assert_mentions(&scratch.ok("explain founded Bavedilo Kurimota"), &["marked it wrong"]);
    assert!(
        !accepted(&scratch.ok("extract --model output/current/model --kb kb --corpus corpus"))
            .contains_key(&wrong)
    );
    assert_mentions(&scratch.try_run("rollback").stderr, &["before some of the verdicts"]);

    fs::remove_dir_all(scratch.path("output")).unwrap();
    scratch.write("corpus/text.jsonl", World::new().add("[Bavedilo] founded [Kurimota].").jsonl());
    scratch.run();
    check();
    let kept = scratch
        .select("SELECT ?text { GRAPH ?g { [] fm:verdict 'right'; fm:bestSentence ?text } }");
    assert_eq!(kept, [["Nopurela founded Sadevimo."]]);
    assert_eq!(scratch.report()["inputs"]["kb"].as_array().unwrap().len(), 1);

    fs::rename(scratch.path(FILE), scratch.path("moved.jsonl")).unwrap();
    scratch.fails(RUN, 1, &["verdicts on 2 of the 2 facts", "are gone"]);
    scratch.write("kb/more.tsv", "relation\tsubject\tobject\nfounded\tNopurela\tSadevimo\n");
    scratch.ok(&format!("{RUN} --verdicts moved.jsonl"));
    assert_eq!(scratch.published().len(), 36, "a fact of the KB is not new");
}

#[test]
fn undo_brings_back_the_fact_and_the_verdict_before() {
    let scratch = published(&World::new().add("[Bavedilo] founded [Kurimota]."));
    let server = Server::start(&scratch, "");
    let key = server.judge("/review", "right");
    assert!(!server.page("/review").contains(&key));
    let before = scratch.read(FILE);
    server.post_verdict(&key, "undone", &[]).expect(204);
    assert_mentions(&server.page("/review"), &[&key, "0 right", "37 left"]);
    assert!(scratch.read(FILE).starts_with(&before), "the file only grows");
    for verdict in ["wrong", "right", "undone", "unsure"] {
        server.judge(FOUNDED, verdict);
    }
    assert_mentions(&scratch.ok("review"), &["0 right, 1 wrong, 0 unsure"]);
    server.post_verdict(&key[..key.len() - 3], "right", &[]).expect(400);
}

#[test]
fn a_verdict_covers_the_mirror_of_a_symmetric_fact() {
    let scratch = World::new().add("[Bavedilo] taught [Kurimota].").add("[A] met [B].").scratch();
    scratch.write("factmill.toml", "schema.mentor_of.symmetric = true");
    scratch.run();
    assert_mentions(&scratch.try_run("review export").stderr, &["of the 37 facts"]);
    scratch.write(
        FILE,
        line(["mentor_of", "Kurimota", "Bavedilo"], "wrong")
            + &line(["mentor_of", "A", "B"], "right"),
    );
    scratch.run();
    let pairs = scratch.pairs("mentor_of").join(",");
    assert!(
        !pairs.contains("Bavedilo") && pairs.contains("A B") && pairs.contains("B A"),
        "{pairs}"
    );
}

#[test]
fn only_the_random_sample_is_measured_and_it_corrects_the_coverage() {
    let scratch = published(&World::with(120, |_, index| index % 5 == 0));
    let before = scratch.report();
    scratch.write("near.csv", filled(&scratch, "--mode threshold --count 25", |_, _| "unsure"));
    assert!(!scratch.ok("review import near.csv").contains("True precision"));
    scratch.write(
        "sheet.csv",
        filled(&scratch, "--count 42", |index, _| {
            ["right", "wrong", "?"][if index < 40 { index % 2 } else { 2 }]
        }),
    );
    assert_mentions(
        &scratch.ok("review import sheet.csv"),
        &["Added 42", "0.50, with a 95% interval of 0.35 to 0.65", "sample of 40"],
    );
    assert_mentions(&scratch.ok("review import sheet.csv"), &["Added 0", "sample of 40"]);
    assert_mentions(&Server::start(&scratch, "").page("/report"), &["Measured by review: 50%"]);

    scratch.run();
    let after = scratch.report();
    assert_eq!(
        [&after["review"]["sample"]["precision"], &after["review"]["sample"]["unsure"]],
        [0.5, 2.0]
    );
    let correction = after["kb_coverage"]["correction"].as_f64().unwrap();
    // Half were right where about 0.9 was expected, which is a ninth of the odds.
    assert!((0.1..0.25).contains(&correction), "{correction}");
    assert!(
        after["kb_coverage"]["share"].as_f64().unwrap()
            > before["kb_coverage"]["share"].as_f64().unwrap() + 0.04
    );
    assert_eq!(scratch.published().into_values().collect::<Vec<_>>(), [1.0; 20]);
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &["have not been sampled", "review of run 1 measured 50%", "review has corrected"],
    );
}

#[test]
fn verdicts_teach_the_model_even_from_outside_the_training_sample() {
    let (mut world, mut verdicts) = (World::with(200, |_, index| index % 5 == 0), String::new());
    for _ in 0..30 {
        let [subject, object] = world.state(["Person", "Firm"], "S dreamt up O.");
        verdicts += &line(["founded", &subject, &object], "right");
    }
    let scratch = world.scratch();
    scratch.write("new.jsonl", World::default().add("[Bavedilo] dreamt up [Kurimota].").jsonl());
    scratch.write("factmill.toml", "training_sentences = 300");
    let found = || {
        scratch.ok("train --kb kb --corpus corpus --model model");
        accepted(&scratch.ok("extract --model model --corpus new.jsonl")).len()
    };
    assert_eq!(found(), 0);
    scratch.write(FILE, verdicts);
    assert_eq!(found(), 1);
}

#[test]
fn a_wording_that_is_marked_wrong_is_unlearned() {
    let (mut world, mut verdicts) = (World::new(), String::new());
    for _ in 0..4 {
        let [subject, object] = world.state(["Person", "Firm"], "S founded O in a dream.");
        verdicts += &line(["founded", &subject, &object], "wrong");
    }
    let scratch = world.add("[Bavedilo] founded [Kurimota] in a dream.").scratch();
    let chance = || {
        scratch.ok("train --kb kb --corpus corpus --model model --kb-coverage 0.5");
        let all =
            candidates(&scratch.ok("extract --model model --corpus corpus --min-probability 0"));
        all[&triple("founded", "Bavedilo", "Kurimota")].0
    };
    let before = chance();
    scratch.write(FILE, verdicts);
    let after = chance();
    assert!(before > 0.5 && after < before - 0.2, "{before} {after}");
}

#[test]
fn a_sheet_has_no_formula_and_comes_back_as_spreadsheets_save_it() {
    let scratch = published(&World::new().add("=1+1 [Zoë|=cmd] founded [Kurimota|-1];@SUM(1),+2."));
    let sheet = filled(&scratch, "", |index, _| ["Right", " w ", "FALSE", ""][index.min(3)]);
    assert!(sheet.contains("Zoë"));
    assert!(
        !sheet
            .split([',', ';', '\n'])
            .any(|cell| cell.trim_start_matches(['"', ' ']).starts_with(['=', '+', '-', '@']))
    );
    let windows: Vec<u8> = format!("Sample;;\n{}", sheet[3..].replace(',', ";"))
        .replace('\n', "\r\n")
        .chars()
        .map(|c| c as u8)
        .collect();
    let wide: Vec<u8> =
        sheet.replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sorted: String = sheet
        .lines()
        .take(1)
        .chain(sheet.lines().skip(1).collect::<Vec<_>>().into_iter().rev())
        .map(|row| row.to_owned() + "\n,,,\n")
        .collect();
    fs::remove_dir_all(scratch.path("output")).unwrap();
    for saved in [sheet.clone().into_bytes(), windows, wide, sorted.into_bytes()] {
        scratch.write("sheet.csv", saved);
        assert_mentions(
            &scratch.ok("review import sheet.csv --verdicts v.jsonl"),
            &["1 right, 2 wrong", "34 rows had none"],
        );
        fs::remove_file(scratch.path("v.jsonl")).unwrap();
    }
    for (saved, cause) in [
        (sheet.replace("FALSE", "perhaps"), "sheet.csv:4: the verdict must be"),
        (sheet.replace(",k1.", ",k1.A"), "sheet.csv:2: its key"),
        (sheet.replace(",key", ""), "verdict and key"),
        ("PK\u{3}\u{4}".into(), "save it as CSV"),
    ] {
        scratch.write("sheet.csv", saved);
        scratch.fails("review import sheet.csv --verdicts v.jsonl", 1, &[cause]);
        assert!(!scratch.path("v.jsonl").exists());
    }
}

#[test]
fn a_torn_line_is_passed_over_and_any_other_fault_stops_the_run() {
    let scratch = published(&World::new().add("[Bavedilo] founded [Kurimota]."));
    let whole = line(["founded", "Zoë", "B"], "right");
    for cut in 1..whole.len() - 1 {
        scratch.write(FILE, &whole.as_bytes()[..cut]);
        assert_mentions(&scratch.ok("review"), &["0 right"]);
    }
    Server::start(&scratch, "").judge(FOUNDED, "wrong");
    assert_mentions(
        &scratch.try_run(RUN).expect(0).stderr,
        &["line 1 of the verdicts was cut short"],
    );
    assert_eq!(scratch.published().len(), 36);
    for (bad, cause) in [
        (whole.replace("right", "rigth"), "rigth"),
        (whole.replace(":1", ":3"), "format version 3"),
        ("wrong\n".into(), "not a verdict"),
    ] {
        scratch.write(FILE, format!("\u{feff}{whole}\r\n{bad}"));
        scratch.fails(RUN, 1, &["factmill-verdicts.jsonl:3", cause]);
    }
}

#[test]
fn a_server_that_others_can_reach_wants_its_token_and_confirms_only_what_is_saved() {
    let scratch = published(&World::new());
    let server = Server::start(&scratch, "--allow-host facts.example");
    let token = server.greeting.split("FACTMILL_TOKEN: ").nth(1).unwrap().lines().next().unwrap();
    let key = scratch.ok("review export --count 1").trim().rsplit(',').next().unwrap().to_owned();
    server.request("GET /", &["Host: facts.example"], "").expect(200);
    assert!(!server.page("/review").contains(token));
    for headers in [&[][..], &["Authorization: Bearer guess"]] {
        server.post_verdict(&key, "right", headers).expect(401);
    }
    let header = format!("Authorization: Bearer {token}");
    fs::create_dir(scratch.path(FILE)).unwrap();
    assert_mentions(
        &server.post_verdict(&key, "right", &[&header]).expect(500).body,
        &["cannot write"],
    );
    fs::remove_dir(scratch.path(FILE)).unwrap();
    server.post_verdict(&key, "right", &[&header]).expect(204);
    assert_eq!(scratch.read(FILE).lines().count(), 1);
}

#[test]
fn verdicts_are_not_left_behind_when_the_kb_moves() {
    let scratch = published(&World::new().add("[Bavedilo] founded [Kurimota]."));
    scratch.write(FILE, line(["founded", "Bavedilo", "Kurimota"], "wrong"));
    scratch.write("newer/facts.tsv", scratch.read("kb/facts.tsv"));
    scratch.fails("run --kb newer --corpus corpus", 1, &["has 1 verdicts", "--verdicts"]);
}

#[test]
fn a_sheet_whose_fact_was_edited_is_refused() {
    let scratch = published(&World::new());
    let sheet = filled(&scratch, "", |_, _| "right");
    scratch.write("sheet.csv", sheet.replacen(",Person_", ",Someone_", 1));
    scratch.fails("review import sheet.csv", 1, &["sheet.csv:2", "was changed"]);
    assert!(!scratch.path(FILE).exists());
}
