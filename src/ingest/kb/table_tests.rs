//! A KB loads the same however it was saved.

use std::io::Write;
use std::sync::Mutex;

use proptest::prelude::*;

use super::index::Kb;
use super::table::TableReader;
use crate::ingest::input::{self, list_files};
use crate::util::Silent;
use crate::util::testing::{seeded, temporary_file};

fn triple(relation: &str, subject: &str, object: &str) -> [String; 3] {
    [relation, subject, object].map(String::from)
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Reads a table as if the corpus mentioned every id that does not start in lower case.
fn load(bytes: &[u8]) -> Result<(Vec<[String; 3]>, Vec<u64>), String> {
    let (_folder, path) = temporary_file("kb", bytes);
    let in_corpus = |id: &str| id.starts_with(char::is_uppercase);
    let file = &list_files(&[path]).unwrap()[0];
    let (reader, blocks) = (
        TableReader { order: None, in_corpus: &in_corpus, relation: None },
        Mutex::new(Vec::new()),
    );
    let summary = input::read(&reader, file, &Silent, |block| blocks.lock().unwrap().push(block))
        .map_err(|error| error.to_string())?;
    let kb =
        Kb::from_facts(blocks.into_inner().unwrap().iter().flat_map(|part| part.facts.facts()));
    let facts = kb.sorted_facts().into_iter().map(|fact| fact.map(String::from)).collect();
    Ok((facts, summary.rejects.iter().map(|reject| reject.line).collect()))
}

#[test]
fn tables_as_people_save_them() {
    let expected =
        vec![triple("born_in", "Zoë", "Tarn,_North"), triple("founded", "Ada_\"Ace\"", "Quill")];
    let clean = "born_in\tZoë\tTarn,_North\nfounded\tAda_\"Ace\"\tQuill\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        clean.as_bytes(),
        &utf16,
        format!("0\t1\t2\n# founded\tBo\tInk\n{clean}").as_bytes(),
        "V1;V2;V3\nborn_in;Zoë;Tarn,_North\nfounded;Ada_\"Ace\";Quill\n".as_bytes(),
        "facts, saved in 2024, by us\nborn_in,Zoë,\"Tarn,_North\"\nfounded,Ada_\"Ace\",Quill\n".as_bytes(),
        "object;verb;subject\nTarn,_North;born_in;Zoë\nQuill;founded;Ada_\"Ace\"\n".as_bytes(),
        clean.trim_end().as_bytes(),
        format!("Title\nrelation\tsubject\tobject\n{clean}").replace('\n', "\r").as_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).as_bytes(),
        format!("Our facts, 2024\n\n{}", clean.replace('\n', "\t\t\n\t\t\n \n")).as_bytes(),
        format!("relation\tsubject\tobject\n{clean}\u{feff}relation\tsubject\tobject\n{clean}").as_bytes(),
        "Zoë\tborn_in\tTarn,_North\nAda_\"Ace\"\tfounded\tQuill\n".as_bytes(),
        " Zoë \t Tarn,_North\tborn_in\nAda_\"Ace\"\tQuill\tfounded \n".as_bytes(),
        "born_in\tZoë\t\"Tarn,_North\"\nfounded\t\"Ada_\"\"Ace\"\"\"\tQuill\n".as_bytes(),
        "\"born_in\"\t\"Zoë\"\t\"Tarn,_North\"\n\"founded\"\t\"Ada_\"\"Ace\"\"\"\t\"Quill\"\n".as_bytes(),
        "born_in,Zoë,\"Tarn,_North\"\nfounded,\"Ada_\"\"Ace\"\"\",Quill\n".as_bytes(),
        "sep=;\nTitle;;\nborn_in;Zoë;Tarn,_North\n;;\nfounded;\"Ada_\"\"Ace\"\"\";Quill\n".as_bytes(),
        "Made by us, in May, at home\n,Object ID,Source,PREDICATE,Subject\n0,\"Tarn,_North\",\"a\nb\",born_in,Zoë\n1,Quill,,founded,\"Ada_\"\"Ace\"\"\"\n".as_bytes(),
    ] {
        assert_eq!(load(saved), Ok((expected.clone(), vec![])), "{}", String::from_utf8_lossy(saved));
    }
}

#[test]
fn between_tabs_a_quote_is_text() {
    let (facts, _) =
        load(b"made\tBo\t\"Heroes\"\r\nmade\tCy\t\"Lone\r\nmade\tDi\tEnd\r\n").unwrap();
    assert_eq!(
        facts.iter().map(|fact| &fact[2]).collect::<Vec<_>>(),
        ["\"Heroes\"", "\"Lone", "End"]
    );
}

#[test]
fn a_bad_row_costs_that_row_alone() {
    let table = "relation,subject,object\nr,A,B\n\nr,\"C,D\nr,E,F\nr,G\nr,H,Tarn, North\nr,,I\nr,\"J,K\nr,L,M\n";
    let (facts, bad_lines) = load(table.as_bytes()).unwrap();
    assert_eq!(facts, [triple("r", "A", "B"), triple("r", "E", "F"), triple("r", "L", "M")]);
    assert_eq!(bad_lines, [4, 6, 7, 8, 9]);
    assert_eq!(load(b"r\tA\nr\tB\tC\nr\tD\t\xff\nr\tE\tF\n").unwrap().1, [1, 3]);
}

#[test]
fn joined_compressed_files_are_read_to_their_end() {
    let compressors: [fn(&str) -> Vec<u8>; 4] = [
        gzip,
        |text| zstd::encode_all(text.as_bytes(), 1).unwrap(),
        |text| liblzma::encode_all(text.as_bytes(), 1).unwrap(),
        |text| {
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
            encoder.write_all(text.as_bytes()).unwrap();
            encoder.finish().unwrap()
        },
    ];
    for compress in compressors {
        let joined = [compress("r\tA\tB\n"), compress("r\tC\tD\n")].concat();
        assert_eq!(load(&joined).unwrap().0.len(), 2);
        assert!(load(&joined[..joined.len() - 5]).unwrap_err().contains("cut short"));
    }
}

#[test]
fn a_header_that_could_scramble_the_facts_is_an_error() {
    let joined = load(b"relation,subject,object\nr,A,B\nsubject,relation,object\nC,r,D\n");
    assert!(joined.unwrap_err().contains("line 3: this header has its columns in another order"));
    assert!(
        load(b"entity,property,target,source\nA,r,B,web\n").unwrap_err().contains("--kb-columns")
    );
}

#[test]
fn columns_that_cannot_be_told_apart_are_an_error() {
    assert!(load(b"a\tb\tc\n").unwrap_err().contains("which column holds the relations"));
}

const ID: &str = "[A-Z][a-zé\",;| ]{0,6}[a-z\"]";

proptest! {
    #![proptest_config(seeded(200))]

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
}
