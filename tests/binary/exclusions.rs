//! Relations that one pair does not hold together.

use crate::support::{RUN, about, assert_mentions, triple};
use crate::world::World;

/// "Changes" means either of two relations. Each is stated for a pair of its own too.
fn world() -> World {
    let mut world = World::default();
    for index in 0..300 {
        for (relation, wording) in [("increases", "S raises O."), ("decreases", "S lowers O.")] {
            let [drug, gene] = world.state(["Drug", "Gene"], wording);
            world.add_fact(triple(relation, &drug, &gene), index % 3 == 0);
        }
        world.state(["Drug", "Gene"], "S was measured beside O.");
    }
    world
}

fn stated_both_ways(world: &mut World) -> [String; 2] {
    let ids = world.state(["Drug", "Gene"], "S raises O.");
    world.say(&ids, "S lowers O.");
    ids
}

#[test]
fn relations_that_the_kb_never_has_together_are_not_both_published() {
    let mut world = world();
    for index in 0..40 {
        let [drug, gene] = stated_both_ways(&mut world);
        world.kb.push(triple(["increases", "decreases"][index % 2], &drug, &gene));
    }
    let [drug, _] = stated_both_ways(&mut world);
    let scratch = world.scratch();
    scratch.run();
    assert_eq!(about(&scratch.report()["relations"], "increases")["excludes"][0], "decreases");
    let published = scratch.published();
    assert!(published.keys().filter(|fact| fact[1] == drug).count() <= 1);
    assert!(published.keys().filter(|fact| world.hidden.contains(*fact)).count() > 180);

    scratch.write("factmill.toml", "schema.increases.excludes = []");
    scratch.run();
    assert_eq!(
        about(&scratch.report()["relations"], "increases")["excludes"],
        serde_json::json!([])
    );
}

#[test]
fn a_declared_exclusion_holds_against_the_text_and_the_kb() {
    let mut world = world();
    let [drug, gene] = stated_both_ways(&mut world);
    let [known_drug, known_gene] = world.state(["Drug", "Gene"], "S lowers O.");
    world.kb.push(triple("increases", &known_drug, &known_gene));
    let scratch = world.scratch();
    let facts_about =
        |drug: &str| scratch.published().keys().filter(|fact| fact[1] == drug).count();
    scratch.run();
    assert_eq!(facts_about(&drug), 2);

    scratch.write("factmill.toml", "schema.increases.excludes = \"decreases\"");
    scratch.run();
    assert!(facts_about(&drug) <= 1 && facts_about(&known_drug) == 0);
    assert_mentions(
        &scratch.read("output/current/conflicts.tsv"),
        &[
            &format!("creases({drug}, {gene}), which the text gives too"),
            &format!("increases({known_drug}, {known_gene}), which the KB has"),
        ],
    );
    scratch.write("factmill.toml", "schema.increases.excludes = [\"increases\"]");
    scratch.fails(RUN, 2, &["factmill.toml:1", "cannot exclude itself"]);
    scratch.write("factmill.toml", "schema.increases.excludes = [\"decreses\"]");
    assert_mentions(&scratch.try_run(RUN).stderr, &["decreses, which is not a relation"]);
}

#[test]
fn it_holds_for_relations_that_only_rules_give() {
    let scratch = World::default()
        .add("[Ada] blocks [Bo].")
        .add("[Cy] blocks [Di].")
        .add("[Cy] helps [Di].")
        .scratch();
    scratch.write("kb/facts.tsv", "relation\tsubject\tobject\nmet\tEd\tFlo\n");
    let rule = |name: &str, confidence: f64| {
        format!(
            "[[rule]]\nname = '{name}'\nrelation = '{name}'\nconfidence = {confidence}\npattern = '{{subject}} {name} {{object}}'\n"
        )
    };
    scratch.write("rules.toml", rule("blocks", 0.75) + &rule("helps", 0.95));
    scratch.write("factmill.toml", "rules = ['rules.toml']\nschema.helps.excludes = ['blocks']");
    scratch.run();
    assert!(
        scratch
            .published()
            .keys()
            .eq(&[triple("blocks", "Ada", "Bo"), triple("helps", "Cy", "Di")])
    );
}
