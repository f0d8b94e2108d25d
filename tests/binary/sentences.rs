//! An ordinary sentence gives no wrong fact, link or date.

use crate::support::{RUN, Scratch, assert_mentions};
use crate::world::{World, document};

#[test]
fn a_mention_that_heads_no_phrase_gives_no_fact() {
    let mut world = World::new().add("The poet [Right] founded [Firm] last year.");
    for (number, wording) in [
        "The agent for [A] founded [B].",
        "The woman who hired [A] founded [B].",
        "A clerk working under [A] founded [B].",
        "[A]'s landlord founded [B].",
        "[A] founded [B]'s parent firm.",
        "[A] founded [B] ‘ s rival .",
        "[A] founded a rival of [B].",
        "A blog falsely reported that [A] founded [B].",
        "It isn ’ t true that [A] founded [B] .",
    ]
    .iter()
    .enumerate()
    {
        world = world.add(
            &wording
                .replace("[A]", &format!("[Wrong{number}]"))
                .replace("[B]", &format!("[Other{number}]")),
        );
    }
    let scratch = world.scratch();
    scratch.write("rules.toml", "[[rule]]\nname = 'a'\nrelation = 'founded'\npattern = '{subject} founded {object}'\nconfidence = 0.99");
    for flags in ["", "--rules rules.toml"] {
        scratch.ok(&format!("{RUN} {flags}"));
        assert!(scratch.pairs("founded").contains(&"Right Firm".into()));
        assert_eq!(
            Vec::from_iter(
                scratch.published().into_keys().filter(|fact| fact[1].starts_with("Wrong"))
            ),
            Vec::<[String; 3]>::new()
        );
    }
    assert_mentions(&scratch.ok("explain founded Wrong0 Other0"), &["says it of \"agent\""]);
}

#[test]
fn a_relation_that_the_kb_words_through_another_noun_is_found() {
    let mut world = World::new();
    for index in 0..60 {
        let [subject, object] = world.state(["Person", "Firm"], "S received a degree from O.");
        world.add_fact(["studied_at".into(), subject, object], index % 5 == 0);
    }
    let scratch = world.scratch();
    scratch.run();
    assert_eq!(scratch.pairs("studied_at").len(), 12);
}

#[test]
fn a_rule_can_ask_for_a_mentions_part_in_its_phrase() {
    let scratch = Scratch::new();
    let rule = "[[rule]]\nname = 'a'\nrelation = 'from'\npattern = '{subject} is a {object:phrase.modifier}'
        must_match = ['[Ada] is a [Tarn] poet.', '[Ada] is a [Tarn]-born poet.']\nmust_not_match = ['[Ada] is a [Tarn].']";
    scratch.write("rules.toml", rule);
    assert_mentions(&scratch.ok("check --rules rules.toml"), &["examples all hold"]);
}

fn linked(marked: &str) -> String {
    let (scratch, mut line) = (Scratch::new(), document(marked));
    line["url"] = "https://en.wikipedia.org/wiki/Tarn".into();
    scratch.write("corpus", line.to_string());
    scratch.converted("--corpus corpus").concat()
}

#[test]
fn a_pronoun_or_a_surname_with_a_rival_stays_unlinked() {
    for (marked, word, is_linked) in [
        ("[Bo Rusk] trained in May. He left.", "[He|", true),
        ("[Bo Rusk] trained Mira. She left.", "[She|", false),
        ("[Bo Rusk] trained [Mira]. She left.", "[She|", false),
        ("[Bo Rusk] came. Then Mr. Rusk left.", "[Rusk|", true),
        ("[Bo Rusk] came. Then Mrs. Rusk left.", "[Rusk|", false),
        ("[Bo Rusk] came. Then Rusk Jr. left.", "[Rusk|", false),
        ("Tarn is a town in [Velland]. It was founded early.", "[It|", true),
        ("Tarn is home to one airport: [Airfield]. It was founded early.", "[It|", false),
    ] {
        assert_eq!(linked(marked).contains(word), is_linked, "{}", linked(marked));
    }
}

#[test]
fn dates_and_numbers_are_what_the_text_means() {
    let scratch = Scratch::new();
    for (text, values) in [
        ("It began on Oct. 3, 1971 and ended 4 Sept. 1980.", "1971-10-03:date 1980-09-04:date"),
        ("It began at 7 a.m. Monday in 1971.", "7:integer 1971:gYear"),
        ("It fell on 2 May 1300 BC, or in 1300 B.C., or from 1380 to 1350 BCE.", ""),
        ("It is in suite 1310 and has 1850 people.", "1310:integer 1850:integer"),
        ("It had 12 400 pots in 1850.", "12400:integer 1850:gYear"),
    ] {
        scratch.write("text", text);
        let line = scratch.json("convert --corpus text");
        let found = line["mentions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|mention| mention["entity"].as_str().unwrap());
        assert_eq!(Vec::from_iter(found).join(" ").replace("^^xsd", "").replace('"', ""), values);
        assert_eq!(line["sentences"].as_array().unwrap().len(), 1, "{text}");
    }
}
