//! The rule language, and rules in a run.

use crate::support::{Outcome, RUN, Scratch, about, assert_mentions, triple};
use crate::world::World;

const SHIPPED: &str = include_str!("../../kb/rules.toml");

fn rule(name: &str, relation: &str, pattern: &str, more: &str) -> String {
    format!(
        "[[rule]]\nname = '{name}'\nrelation = '{relation}'\npattern = '''{pattern}'''\n{more}\n"
    )
}

fn run_with(world: &World, rules: &str) -> Scratch {
    let scratch = world.scratch();
    scratch.write("rules.toml", rules);
    scratch.ok(&format!("{RUN} --rules rules.toml"));
    scratch
}

/// The facts that a pattern gives for a sentence, each as `subject, object`.
fn matches(pattern: &str, sentence: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let words = "[words]\nmade = ['set up', '~build', 'forg*']\n";
    scratch.write("r.toml", format!("{words}{}", rule("r", "r", pattern, "")));
    let printed = Outcome::of(scratch.command("check --rules r.toml --sentence").arg(sentence));
    let printed = printed.expect(0).stdout;
    printed
        .lines()
        .filter_map(|line| Some(line.split_once(" gives r(")?.1.strip_suffix(')')?.into()))
        .collect()
}

#[test]
fn each_element_matches_what_it_should() {
    for (pattern, matching, others) in [
        (
            "{subject} FOUNDED {object}",
            "[A] Founded the [B].|[A], who never drank, founded [B]|[A] (1903) founded [B]",
            "[A] founded with [B].|[A] founded [B]'s shop.",
        ),
        ("{object} (was|got) made by {subject}", "[B] got made by [A]", "[B] made by [A]"),
        (
            "{subject} also? (co - led | led) {object}",
            "[A] also co-led [B]",
            "[A] also also led [B]",
        ),
        ("{subject} ...2 led {object}", "[A] by far led [B]|[A] led [B]", "[A] , by far led [B]"),
        ("{subject} @made {object}", "[A] set up [B]|[A] built [B]|[A] forged [B]", "[A] set [B]"),
        ("{subject} ~marry {object}", "[A] marries [B]|[A] married [B]", "[A] marred [B]"),
        ("{subject} /VB* {object}", "[A] led/VBD [B]", "[A] lead/NN [B]|[A] led [B]"),
        (
            "{subject} `(` <number> `)` <name> <word> {object}",
            "[A] (1903) Van Dyk met [B]",
            "[A] (x) Dyk met [B]",
        ),
        (
            "<start> {subject} led {object} <end>",
            "[A] led [B].",
            "So [A] led [B].|[A] led [B] far.",
        ),
        ("!of {subject} led {object}", "[A] led [B]|So [A] led [B]", "The son of [A] led [B]"),
        ("{subject} 's wife {object}", "[A]’s wife [B]|[A] 's wife [B]", "[A] s wife [B]"),
        (
            "{subject} does not back {object}",
            "[A] doesn't back [B]",
            "[A] does back [B]|If [A] does not back [B], we lose.|It is false that [A] does not back [B]",
        ),
        (
            "{subject} had? ...1 wed {object}",
            "[A] had wed [B]",
            "Had [A] wed [B], all would differ.",
        ),
        (
            "{subject} ...1 wed {object} and never left",
            "[A] wed [B] and never left",
            "[A] never wed [B] and never left",
        ),
        ("{subject} 生于 {object}", "[A]生于[B]", "[A]生[B]"),
    ] {
        for sentence in matching.split('|') {
            assert_eq!(matches(pattern, sentence), ["A, B"], "{pattern} on {sentence}");
        }
        for sentence in others.split('|') {
            assert_eq!(matches(pattern, sentence), [""; 0], "{pattern} on {sentence}");
        }
    }
}

#[test]
fn a_slot_checks_its_types() {
    let pattern = "{subject:PER|ORG} led {object:number|untyped}";
    assert_eq!(matches(pattern, "[A|org] led [B]"), ["A, B"]);
    assert_eq!(matches(pattern, "[A|PER] led [12|COUNT]"), ["A, 12"]);
    for sentence in ["[A] led [B]", "[A|LOC] led [B]", "[A|PER] led [B|LOC]"] {
        assert_eq!(matches(pattern, sentence), [""; 0], "{sentence}");
    }
}

#[test]
fn a_list_gives_a_fact_for_each_item() {
    for (sentence, objects) in [
        ("[A] founded [B], [C] and [D].", "B C D"),
        ("[A] founded [B] (1901), the [C], and [D] in Tarn.", "B C D"),
        ("[A] founded [B], Ink of the North as well as [D].", "B D"),
        ("[A] founded [B], [C].", "B"),
        ("[A] founded [B] and [C] founded a school.", "B"),
        ("[A] founded [B] and later visited [C].", "B"),
    ] {
        let expected: Vec<String> =
            objects.split(' ').map(|object| format!("A, {object}")).collect();
        assert_eq!(matches("{subject} founded {objects}", sentence), expected, "{sentence}");
    }
    assert_eq!(matches("{subjects} founded {object}", "[A] and [B] founded [C]"), ["A, C", "B, C"]);
}

#[test]
fn a_pattern_that_would_backtrack_for_ever_is_matched() {
    let pattern = format!("{{subject}} {} b {{object}}", "(a | a a | ...2)? ".repeat(80));
    assert_eq!(matches(&pattern, &format!("[A] {} [B]", "a ".repeat(120))), [""; 0]);
    assert_eq!(matches(&pattern, &format!("[A] {} b [B]", "a ".repeat(120))), ["A, B"]);
}

#[test]
fn a_relation_without_facts_works_at_its_stated_confidence() {
    let world = World::new().add("[Ada] advised [Bo].").add("[Cy] never advised [Di].");
    let scratch = run_with(
        &world,
        &rule("advice", "advisor_of", "{subject} ~advise {object}", "confidence = 0.83"),
    );
    assert_eq!(scratch.pairs("advisor_of"), ["Ada Bo"]);
    assert_eq!(scratch.published()[&triple("advisor_of", "Ada", "Bo")], 0.83);
    let report = scratch.report();
    let rule = about(&report["rules"], "advisor_of");
    assert!(rule["measured"] == false && rule["confidence"] == 0.83 && rule["pairs"] == 1);
    assert_mentions(&scratch.read("output/current/report.html"), &["0.830, unmeasured"]);
    let found_by =
        "SELECT ?by { GRAPH ?g { [] rdf:subject entity:Ada; prov:wasDerivedFrom/fm:foundBy ?by } }";
    assert_eq!(scratch.select(found_by), [["rule advice"]]);
    // The model holds its rules.
    assert_mentions(
        &scratch.ok("extract --model output/current/model --corpus corpus"),
        &["advisor_of\tAda\tBo\t0.83"],
    );
}

#[test]
fn rules_alone_need_no_facts() {
    let scratch = World::default().add("[Ada] advised [Bo].").scratch();
    scratch.write("kb/rules.toml", rule("advice", "advisor_of", "{subject} advised {object}", ""));
    scratch.ok(&format!("{RUN} --rules kb"));
    assert_eq!(scratch.pairs("advisor_of"), ["Ada Bo"]);
    assert!(!scratch.read("output/current/report.html").contains("NaN"));
}

#[test]
fn the_kb_overrules_a_bad_rule() {
    let mut world = World::new();
    for _ in 0..40 {
        world.state(["Person", "Firm"], "S bought a chair from O.");
    }
    let bad = rule("bad", "founded", "{subject} bought a ... from {object}", "confidence = 1");
    let good = rule("good", "founded", "{subject} (founded | ...2 set up) {object}", "");
    let scratch = run_with(&world, &(bad + &good));
    assert!(scratch.published().keys().all(|fact| world.hidden.contains(fact)));
    let rules = &scratch.report()["rules"];
    assert!(rules[0]["measured"] == true && rules[0]["precision"] == 0.0);
    assert!(rules[1]["pairs"] == 40 && rules[1]["precision"] == 0.8 && rules[1]["overlap"] == 40);
}

#[test]
fn a_measured_rule_also_gives_its_rare_wordings() {
    let world = World::new().add("[Ada] established [Quill].");
    let pattern = "{subject} (founded | set up | established) {object}";
    let scratch = run_with(&world, &rule("good", "founded", pattern, "confidence = 0.98"));
    assert_eq!(scratch.report()["rules"][0]["measured"], true);
    assert!(scratch.pairs("founded").contains(&"Ada Quill".into()));
}

#[test]
fn a_veto_holds_a_fact_back_and_lists_it() {
    let world = World::new()
        .add("[Ada] founded [Quill].")
        .add("[Ada] only bought [Quill].")
        .add("[Bo] founded [Ink].")
        .add("[Bo] never bought [Ink].");
    let scratch = run_with(
        &world,
        &rule("buyer", "founded", "{subject} ...1 bought {object}", "veto = true"),
    );
    let founded = scratch.pairs("founded");
    assert!(founded.contains(&"Bo Ink".into()) && !founded.contains(&"Ada Quill".into()));
    assert_mentions(
        &scratch.read("output/current/conflicts.tsv"),
        &["founded\tAda\tQuill", "the rule buyer vetoes it"],
    );
    scratch.ok(&format!("{RUN} --rules rules.toml --extractors classifier"));
    assert_mentions(
        &scratch.ok("explain founded Ada Quill"),
        &["not published", "vetoes it in:\n\n  [Ada] only bought [Quill]."],
    );
}

#[test]
fn hearst_patterns_take_unlinked_phrases_in_both_formats() {
    let world = World::new()
        .add("Famous composers such as [Bach] and [Handel] left.")
        .add("[Oslo], [Bergen] and other coastal cities grew.");
    let expected = [
        "Bach phrase:composer",
        "Bergen phrase:coastal_city",
        "Handel phrase:composer",
        "Oslo phrase:coastal_city",
    ];
    let scratch = run_with(&world, SHIPPED);
    assert_eq!(scratch.pairs("is_a"), expected);
    assert_eq!(scratch.select("SELECT ?s { ?s relation:is_a phrase:composer }").len(), 2);
    let with_rules = scratch.report();

    scratch.write("rows.tsv", world.pair_tsv());
    scratch.ok("run --kb kb --corpus rows.tsv --rules rules.toml");
    assert_eq!(scratch.pairs("is_a"), expected);
    // Phrases are no part of what is learned from.
    scratch.ok(&format!("{RUN} --force"));
    assert_eq!(scratch.report()["alignment"], with_rules["alignment"]);
}

#[test]
fn a_changed_rule_is_a_change_and_a_changed_comment_or_order_is_none() {
    let world = World::new().add("[Ada] advised [Bo].").add("Poets like [Keats] rhyme.");
    let [advice, poets] = [
        rule("advice", "advisor_of", "{subject} advised {object}", ""),
        rule("like", "is_a", "{object:plural} like {subjects}", "phrases = true"),
    ];
    let (scratch, run) = (run_with(&world, &advice), format!("{RUN} --rules rules.toml"));
    scratch.write("rules.toml", format!("{advice}{poets}"));
    scratch.fails(&format!("{run} --keep-model"), 1, &["the rules", "differ"]);
    scratch.ok(&run);
    assert_eq!(scratch.pairs("is_a"), ["Keats phrase:poet"]);
    scratch.write("rules.toml", format!("\u{feff}# Mine\r\n{poets}{advice}"));
    assert_mentions(&scratch.ok(&run), &["Nothing changed"]);
}

#[test]
fn a_rule_that_fails_its_example_stops_the_run() {
    let scratch = World::new().scratch();
    scratch
        .write("r.toml", rule("r", "r", "{subject} led {object}", "must_match = '[A] leads [B]'"));
    scratch.fails(
        &format!("{RUN} --rules r.toml"),
        1,
        &["r.toml:5:14", "wants `led` and finds \"leads\""],
    );
}
