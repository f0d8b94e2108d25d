//! Published facts obey the schema, and conflicts are listed.

use crate::support::{Outcome, RUN, Scratch, about, accepted, assert_mentions, triple};
use crate::world::{World, document};

fn run_with(world: &World, settings: &str) -> Scratch {
    let scratch = world.scratch();
    scratch.write("factmill.toml", settings);
    scratch.run();
    scratch
}

#[test]
fn a_fact_that_conflicts_with_the_kb_is_listed_with_its_dates() {
    let mut world = World::new();
    world.kb.push(triple("born_in", "Ada", "Tarn"));
    let scratch = world.scratch();
    let dated = [
        ("=[Ada] was born in [Oslo].", "2019-03-01"),
        ("[Oslo] is the birthplace of [Ada].", "2004-11-30"),
    ];
    let lines = dated.map(|(sentence, date)| {
        let mut line = document(sentence);
        line["date"] = date.into();
        format!("{line}\n")
    });
    scratch.write("corpus/news.jsonl", lines.concat());
    assert_mentions(&scratch.run(), &["Held back", "conflicts.tsv"]);
    assert!(!scratch.pairs("born_in").contains(&"Ada Oslo".into()));
    let conflicts = scratch.read("output/current/conflicts.tsv");
    assert_mentions(
        &conflicts,
        &["born_in\tAda\tOslo", "kb_differs", "gives Ada Tarn", "2004-11-30, 2019-03-01"],
    );
    assert!(conflicts.lines().count() == 2 && !conflicts.contains("\t="));
    assert_mentions(&scratch.read("output/current/report.html"), &["gives Ada Tarn", "2004-11-30"]);

    let extracted = scratch.try_run("extract --model output/current/model --kb kb --corpus corpus");
    assert!(!extracted.stdout.contains("Oslo") && extracted.stderr.contains("born_in(Ada, Oslo)"));
    scratch.write("corpus/more.jsonl", document("[X] met [Y].").to_string());
    scratch.ok(&format!("{RUN} --keep-model"));
    assert_eq!(scratch.read("output/current/conflicts.tsv"), conflicts);
}

#[test]
fn the_settings_overrule_what_the_kb_suggests() {
    let mut world = World::new().add("[Ada] was born in [Oslo].").add("[Bo] was born in [Peru].");
    world.kb.extend(
        [("born_in", "Ada", "Tarn"), ("born_in", "Bo", "Lima"), ("in", "Lima", "Peru")]
            .map(|(r, s, o)| triple(r, s, o)),
    );
    for (settings, held_back) in [("", 1), ("one_object = false", 0), ("one_object = true", 2)] {
        let scratch = run_with(&world, &format!("[schema.born_in]\n{settings}"));
        assert_eq!(scratch.report()["conflicts"]["count"], held_back, "{settings}");
    }
}

#[test]
fn of_two_new_objects_one_at_most_is_published() {
    let world = World::new()
        .add("[Ada] has the father [Bo].")
        .add("[Ada] is said by all to be [Cy].")
        .add("[Ada] is the child of [Cy].")
        .add("[Di] is the child of [Ed].")
        .add("[Di] is the child of [Fay].");
    let rules = [("has the father", 0.95), ("is the child of", 0.8)].map(|(words, confidence)| {
        format!("[[rule]]\nname = '{words}'\nrelation = 'father'\npattern = '{{subject}} {words} {{object}}'\nconfidence = {confidence}\n")
    });
    let scratch = world.scratch();
    scratch.write("rules.toml", rules.concat());
    scratch.write(
        "factmill.toml",
        "rules = 'rules.toml'\nschema.father = { one_object = true, inverse = 'father_of' }",
    );
    scratch.run();
    assert_eq!([scratch.pairs("father"), scratch.pairs("father_of")], [["Ada Bo"], ["Bo Ada"]]);
    assert_eq!(scratch.read("output/current/conflicts.tsv").matches("outranked").count(), 6);
    assert_mentions(&scratch.ok("explain father Ada Cy"), &["not published", "gives Ada Bo"]);
}

#[test]
fn an_entity_of_the_wrong_type_is_held_back() {
    let world =
        World::new().add("[Rome|Rome|LOC] founded [Nîmes].").add("[Ada|Ada|PER] founded [Quill].");
    let scratch = world.scratch();
    scratch.write("r.toml", "[[rule]]\nname = 'r'\nrelation = 'founded'\npattern = '{subject} founded {object}'\nconfidence = 1");
    scratch.write("factmill.toml", "rules = 'r.toml'\n[schema.founded]\nsubject = ['PER', 'ORG']");
    scratch.run();
    let founded = scratch.pairs("founded");
    assert!(founded.len() == 13 && founded.contains(&"Ada Quill".into()));
    assert_mentions(
        &scratch.read("output/current/conflicts.tsv"),
        &["wants Rome to be PER or ORG"],
    );
}

#[test]
fn an_inverse_is_learned_from_the_kb() {
    let mut world = World::new();
    let mirrored = |[relation, subject, object]: &[String; 3]| {
        (relation == "mentor_of").then(|| triple("pupil_of", object, subject))
    };
    let pupils: Vec<_> = world.kb.iter().filter_map(mirrored).skip(3).collect();
    world.kb.extend(pupils);
    let scratch = run_with(&world, "");
    assert_eq!(about(&scratch.report()["relations"], "pupil_of")["inverse"], "mentor_of");
    let published = scratch.published();
    assert_eq!(scratch.pairs("pupil_of").len(), 12);
    for (fact, probability) in &published {
        assert!(mirrored(fact).is_none_or(|inverse| published[&inverse] == *probability));
    }
}

#[test]
fn a_relation_takes_its_iri_from_the_schema() {
    let scratch = run_with(&World::new(), "");
    scratch.write("factmill.toml", "schema.born_in.iri = 'http://schema.org/birthPlace'");
    scratch.ok(&format!("{RUN} --keep-model"));
    assert_eq!(scratch.select("SELECT * { ?s <http://schema.org/birthPlace> ?o }").len(), 12);
    let update = scratch.read("output/current/update.ru");
    assert_eq!(
        [update.matches("relation/born_in").count(), update.matches("birthPlace").count()],
        [12, 12]
    );
}

#[test]
fn every_command_settles_rivals_and_verdicts_alike() {
    let scratch =
        World::new().add("[Ada] has the father [Bo].").add("[Ada] is the child of [Cy].").scratch();
    let rules = [("has the father", 0.95), ("is the child of", 0.8)].map(|(words, confidence)| {
        format!("[[rule]]\nname = '{words}'\nrelation = 'father'\npattern = '{{subject}} ...5 {words} {{object}}'\nconfidence = {confidence}\n")
    });
    scratch.write("rules.toml", rules.concat());
    scratch.write(
        "factmill.toml",
        "kb = 'kb'\ncorpus = 'corpus'\nrules = 'rules.toml'\nschema.father.one_object = true",
    );
    scratch.ok("train --model model");
    let fathers = || {
        let facts = accepted(&scratch.ok("extract --model model")).into_keys();
        Vec::from_iter(
            facts.filter(|[relation, ..]| relation == "father").map(|[.., object]| object),
        )
    };
    let checked = || {
        let sentence = "[Ada] has the father [Bo] and is the child of [Cy].";
        Outcome::of(scratch.command("check --sentence").arg(sentence)).expect(0).stdout
    };
    assert_eq!(fathers(), ["Bo"]);
    assert_mentions(&scratch.ok("explain --model model father Ada Cy"), &["gives Ada Bo"]);
    assert_mentions(&checked(), &["would hold back:\n  father(Ada, Cy)"]);

    let verdict = r#"{"version": 1, "verdict": "wrong", "relation": "father", "subject": "Ada", "object": "Bo"}"#;
    scratch.write("kb/factmill-verdicts.jsonl", format!("{verdict}\n"));
    assert_eq!(fathers(), ["Cy"]);
    assert_mentions(&scratch.ok("explain --model model father Ada Bo"), &["wrong"]);
    assert_mentions(&checked(), &["would hold back:\n  father(Ada, Bo)"]);
}
