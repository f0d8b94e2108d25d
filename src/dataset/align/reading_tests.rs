//! Seeded properties of the way from corpus files to bags.

use std::sync::Mutex;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::bags::Bags;
use crate::ingest::corpus::{Batch, Sentence};
use crate::ingest::input::list_files;
use crate::ingest::link::Annotation;
use crate::ingest::shard::split;
use crate::util::Silent;
use crate::util::testing::{seeded, temporary_file};

/// Takes each mention as `[name]` or `[name|id]`.
fn document(marked: &str) -> Value {
    let (mut text, mut mentions) = (String::new(), Vec::new());
    for (piece, is_mention) in marked.split(['[', ']']).zip([false, true].into_iter().cycle()) {
        let (name, entity) = piece.split_once('|').unwrap_or((piece, piece));
        let start = text.chars().count();
        mentions.extend(is_mention.then(
            || json!({ "start": start, "end": start + name.chars().count(), "entity": entity }),
        ));
        text.push_str(name);
    }
    json!({ "text": text, "mentions": mentions })
}

/// Each sentence of each bag as its entities and its five parts.
fn read(files: &[Vec<u8>]) -> Option<Vec<Vec<String>>> {
    let files: Vec<_> = files.iter().map(|content| temporary_file("corpus", content)).collect();
    let paths: Vec<_> = files.iter().map(|(_, path)| path.clone()).collect();
    let batches = Mutex::new(Vec::new());
    for file in list_files(&paths).unwrap() {
        let read = split(&file, &Annotation::default(), &[], 1 << 16, &Silent, |segment| {
            Batch::unpack(&segment.bytes, "").map(|batch| batches.lock().unwrap().push(batch))
        });
        read.ok()?;
    }
    let bags = Bags::group(batches.into_inner().unwrap());
    let bags = bags.iter();
    let sentences = bags.flat_map(|bag| (0..bag.size()).map(move |index| bag.sentence(index)));
    let describe = |sentence: Sentence<&str>| {
        let entities = sentence.mentions.map(|mention| mention.entity);
        entities.into_iter().chain(sentence.parts()).map(String::from).collect()
    };
    Some(sentences.map(describe).collect())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn offsets_slice_the_original_text(parts in ["([a-zé𝄞 ,]{0,8}[𝄞 ,])?", "[A-Zß𝄞.]{1,5}", "[a-z北 ,]{0,8}[北 ,]", "[A-Zß!]{1,5}", "( [a-z ]{0,8})?"]) {
        let [left, first, middle, second, right] = &parts;
        let mut line = document(&format!("{left}[{first}|one]{middle}[{second}|two]{right}"));
        line["sentences"] = serde_json::json!([[0, parts.concat().chars().count()]]);
        let expected = [&["one".to_owned(), "two".to_owned()], &parts[..]].concat();
        prop_assert_eq!(read(&[line.to_string().into_bytes()]), Some(vec![expected]));
    }

    #[test]
    fn split_and_shuffled_input_equals_whole_input(
        rows in prop::collection::vec("[ab]\t[bc]\t(w x y z|v x y z|)\tA\t(and|And|or)\tB\t\n", 1..30),
        cut in 0..30usize,
    ) {
        let (first, second) = rows.split_at(cut.min(rows.len()));
        let reversed: String = first.iter().rev().cloned().collect();
        let whole = read(&[rows.concat().into_bytes()]);
        prop_assert!(whole.is_some());
        prop_assert_eq!(read(&[second.concat().into_bytes(), reversed.into_bytes()]), whole);
    }

    #[test]
    fn damaged_input_never_panics_or_loses_the_good_rows(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let linked = document("Zoë. [Ada] met [Bo]. Ok").to_string();
        for (good, victim) in [(document("[x] and [y]").to_string(), linked), ("x\ty\t\tx\tand\ty\t".into(), "a\tb\té\tA\tmet\tB\t.\té/X\tA/N\tmet/V\tB/N\t./.".into())] {
            let mut bytes = victim.into_bytes();
            for (index, byte) in &edits {
                *index.get_mut(&mut bytes) = *byte;
            }
            let sentences = read(&[[format!("{good}\n").repeat(5).as_bytes(), &bytes].concat()]).unwrap();
            prop_assert!(sentences.iter().any(|sentence| sentence[0] == "x"));
        }
    }
}
