//! Seeded properties of the readers.

use std::sync::Mutex;

use factmill::dataset::align::Bags;
use factmill::ingest::corpus::Batch;
use factmill::ingest::input::list_files;
use factmill::ingest::link::Annotation;
use factmill::ingest::shard::{Segment, split};
use factmill::util::Silent;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::kb_tables::load;
use crate::support::Scratch;
use crate::world::document;

/// Each sentence of each bag as its entities and its five parts.
fn read(files: &[Vec<u8>]) -> Option<Vec<Vec<String>>> {
    let scratch = Scratch::new();
    for (index, content) in files.iter().enumerate() {
        scratch.write(&format!("corpus/{index}"), content);
    }
    let batches = Mutex::new(Vec::new());
    for file in list_files(&[scratch.path("corpus")]).unwrap() {
        let keep = |segment: Segment| {
            Batch::unpack(&segment.bytes, "").map(|batch| batches.lock().unwrap().push(batch))
        };
        split(&file, &Annotation::default(), &[], 1 << 16, &Silent, keep).ok()?;
    }
    let bags = Bags::group(batches.into_inner().unwrap());
    let bags = bags.iter();
    let sentences = bags.flat_map(|bag| (0..bag.size()).map(move |index| bag.sentence(index)));
    let describe = |sentence: factmill::ingest::corpus::Sentence<&str>| {
        let entities = sentence.mentions.map(|mention| mention.entity);
        entities.into_iter().chain(sentence.parts()).map(String::from).collect()
    };
    Some(sentences.map(describe).collect())
}

const ID: &str = "[A-Z][a-zé\",;| ]{0,6}[a-z\"]";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_written_table_reads_back(
        facts in prop::collection::btree_set(("[a-z]{3}", ID, ID), 1..20),
        separator in prop::sample::select(&b",;"[..]),
        order in Just([0, 1, 2]).prop_shuffle(),
    ) {
        let facts: Vec<[String; 3]> = facts.into_iter().map(Into::into).collect();
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        table.write_record(order.map(|column| ["relation", "subject", "object"][column])).unwrap();
        for fact in &facts {
            table.write_record(order.map(|column| &fact[column])).unwrap();
        }
        prop_assert_eq!(load(&table.into_inner().unwrap()), Ok((facts, vec![])));
    }

    #[test]
    fn every_line_of_a_table_is_a_fact_or_a_reject(rows in prop::collection::vec("r,[A-C\",]{0,6}", 1..9)) {
        let numbered: String = rows.iter().enumerate().map(|(n, row)| format!("r{n}{}\n", &row[1..])).collect();
        let (facts, rejects) = load(format!("relation,subject,object\nr,X,Y\n{numbered}").as_bytes()).unwrap();
        prop_assert_eq!(facts.len() + rejects.len(), rows.len() + 1);
    }

    #[test]
    fn offsets_slice_the_original_text(parts in ["[a-zé𝄞 ,]{0,9}", "[A-Zß𝄞.]{1,5}", "[a-z北 ,]{0,9}", "[A-Zß!]{1,5}", "[a-z ]{0,9}"]) {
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
