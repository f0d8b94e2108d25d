//! What a passage asserts, and that its features can always be found.

use proptest::prelude::*;

use crate::ingest::corpus::{Mention, Passage, Sentence, Source};
use crate::text::factuality::speaker;
use crate::text::structure::displacements;
use crate::util::testing::seeded;

/// Calls `read` with a sentence whose two mentions are in brackets.
fn with_passage<T>(marked: &str, read: impl FnOnce(&Passage) -> T) -> T {
    let parts: Vec<&str> = marked.split(['[', ']']).collect();
    let cut = |count: usize| parts[..count].concat().len() as u32;
    let mentions = [1, 3].map(|part| Mention {
        start: cut(part),
        end: cut(part + 1),
        entity: parts[part],
        kind: "",
    });
    let text = &parts.concat();
    let analysis = crate::text::Analysis::of(text, &mentions.map(|mention| mention.bytes()));
    read(&Passage::in_analysis(
        Sentence { text, offset: 0, mentions, tags: "", source: Source::default() },
        &analysis,
    ))
}

#[test]
fn a_cue_counts_only_where_it_governs_the_link() {
    let cases = include_str!("assertion_cases.tsv")
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    for case in cases {
        let found = with_passage(case[1], |passage| {
            let speaker =
                passage.doubt().and(speaker(passage.words())).map(|tokens| passage.text_of(tokens));
            (passage.doubt().map_or("asserted", |doubt| doubt.name()), speaker.map(String::from))
        });
        assert_eq!((found.0, found.1.as_deref()), (case[0], case.get(2).copied()), "{}", case[1]);
    }
}

/// Each case starts with the word that takes a mention's place, if one does.
#[test]
fn a_mention_is_displaced_only_where_the_verb_ties_another_head() {
    let cases =
        include_str!("displacement_cases.tsv").lines().map(|line| line.split_once('\t').unwrap());
    let misread: Vec<_> = cases
        .map(|(head, marked)| {
            (head, with_passage(marked, |passage| passage.cue_text().to_owned()), marked)
        })
        .filter(|(head, found, _)| head != found)
        .collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

const WORDS: &str = "((not|never|if|had|denied|that|rumoured|to|according|rumours|said|who|and|his|wife|n't|Bo|wed|may|please|é|of|the|'s|is|hired|agent|[,.?()\"-]) ){0,7}";

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn removing_a_cue_keeps_the_mentions(parts in [WORDS, "A|not| ", WORDS, "B|if| ", WORDS]) {
        let [left, first, middle, second, right] = &parts;
        let names = with_passage(&format!("{left}[{first}] {middle}[{second}] {right}"), |passage| {
            speaker(passage.words()).map(|tokens| passage.text_of(tokens));
            let plain = passage.as_if_asserted();
            crate::dataset::features::features(passage);
for displacement in displacements(passage.words()).into_iter().flatten() {
let shortened = passage.without(displacement.detour);
assert_eq!(shortened.text_of(shortened.mentions[1].clone()), second.trim());
crate::dataset::features::features(&shortened);
}
            plain.mentions.clone().map(|mention| plain.text_of(mention).to_owned())
        });
        prop_assert_eq!(names, [first.trim(), second.trim()]);
    }
}
