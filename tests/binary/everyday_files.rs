//! The files that people have: tables of text, abstracts, workbooks, crawls, and folders with other things in them.

use std::io::{Cursor, Write};
use std::process::Stdio;
use std::time::Duration;

use crate::support::{RUN, Scratch, assert_mentions};
use crate::world::World;
use crate::writers::record;

fn read(name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write(name, content);
    scratch.converted(&format!("--corpus {name}"))
}

#[test]
fn a_table_of_texts_reads_alike_however_it_is_saved() {
    for table in [
        "id,text\n1,\"It said \"\"no\"\", and left.\nThen it came back.\"\n2,So it ends here now.\n",
        "My texts\r\n\r\nTitle;Body;Date\r\nA;\"It said \"\"no\"\", and left.\nThen it came back.\";\r\n;;\r\nB;So it ends here now.;\r\n",
        "\tid\tText\n0\t1\t\"It said \"\"no\"\", and left.\nThen it came back.\"\n1\t2\tSo it ends here now.\n",
        "a1\tIt said \"no\", and left.\\nThen it came back.\na2\tSo it ends here now.\n",
    ] {
        assert_eq!(
            read("texts", table),
            ["It said \"no\", and left.\nThen it came back.", "So it ends here now."],
            "{table}"
        );
    }
}

#[test]
fn pubtator_and_tacred_give_a_corpus_and_a_kb() {
    let pubtator = "7|t|Zinc works\n7|a|Zinc eases colds.\n7\t11\t15\tZinc\tChemical\tMESH:1\n7\t22\t27\tcolds\tDisease\tMESH:2\n7\t0\t4\tZinc\tChemical\t-\n7\teases\tMESH:1\tMESH:2\n\n8|t|Only a title\n";
    let example = r#"{"relation": "eases", "token": ["Zinc", "eases", "head", "colds"], "subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 3}"#;
    let tacred = format!("[\n{example},\n{}\n]", example.replace("Zinc", "It"));
    for (content, documents, fact) in [
        (
            pubtator,
            &["Zinc works [Zinc|MESH:1] eases [colds|MESH:2].", "Only a title"][..],
            "eases\tMESH:1\tMESH:2",
        ),
        (&tacred, &["[Zinc|Zinc] eases [head colds|head_colds]"], "eases\tZinc\thead_colds"),
    ] {
        assert_eq!(read("input", content), documents);
        let scratch = Scratch::new();
        scratch.write("input", content);
        assert_eq!(
            scratch.ok("convert --kb input"),
            format!("relation\tsubject\tobject\n{fact}\n")
        );
    }
}

#[test]
fn two_columns_are_the_pairs_of_a_named_relation() {
    let scratch = Scratch::new();
    for table in [
        "Ada,Bo\nCy,Di\n",
        "Couples\n\nperson1;person2\nAda;Bo\nCy;Di\n",
        "object\tsubject\nBo\tAda\nDi\tCy\n",
    ] {
        scratch.write("pairs", table);
        assert_eq!(
            scratch.ok("convert --kb pairs --kb-relation wed"),
            "relation\tsubject\tobject\nwed\tAda\tBo\nwed\tCy\tDi\n",
            "{table}"
        );
    }
    scratch.write("pairs", "Ada,Bo\nCy,Di\n");
    scratch.fails("convert --kb pairs", 1, &["--kb-relation"]);
    scratch.write("pairs", "person,partner\nAda Venn,Bo Rusk\nCy Lund,Di Marr\n");
    assert!(!scratch.ok("convert --kb pairs --kb-relation wed").contains("partner"));
    scratch.write("pairs", "Ada,Bo,checked\nCy,Di,checked\n");
    scratch.fails("convert --kb pairs --kb-relation wed", 1, &["line 1", "two columns"]);
}

#[test]
fn a_workbook_is_read_as_a_table() {
    let row = |number: usize, cells: [&str; 3]| {
        let cell = |(column, text)| {
            format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#)
        };
        format!(
            r#"<row r="{number}">{}</row>"#,
            String::from_iter(['B', 'C', 'D'].into_iter().zip(cells).map(cell))
        )
    };
    let rows =
        row(2, ["Subject", "Relation", "Object"]) + &row(4, ["Tarn, Velland", "near", "Zoë"]);
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        (
            "_rels/.rels",
            format!(
                r#"<Relationships><Relationship Id="r0" Type="{relations}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        ),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns:r="{relations}"><sheets><sheet name="A" sheetId="1" r:id="r1"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            format!(
                r#"<Relationships><Relationship Id="r1" Type="{relations}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>"#
            ),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    let (scratch, bytes) = (Scratch::new(), archive.finish().unwrap().into_inner());
    scratch.write("kb/facts.xlsx", &bytes);
    assert_eq!(
        scratch.ok("convert --kb kb"),
        "relation\tsubject\tobject\nnear\tTarn, Velland\tZoë\n"
    );
    scratch.write("kb/facts.xlsx", &bytes[..100]);
    scratch.fails("convert --kb kb", 1, &["facts.xlsx", "workbook"]);
}

#[test]
fn a_crawl_is_read_as_a_browser_would() {
    for (response, text) in [
        (&b"HTTP/2 200\r\nA: b\r\n c\r\nD : e\r\n\r\n<p>Zo\xc3\xab left."[..], "[Zoë|new:Zoë] left."),
        (b"HTTP/1.0 200 OK\n\n<!-- <meta charset=koi8-r> --><meta charset = 'latin1'><p>Zo\xeb left.", "[Zoë|new:Zoë] left."),
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<p>Zo\xc3\xab left.<!--\xff-->", "[Zoë|new:Zoë] left."),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n7\r\n<p>It i\r\n99\r\ns no", "It is no\u{fffc}"),
    ] {
        assert_eq!(read("crawl", record("response", response)), [text]);
    }
    let wet = "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Type: text/plain\r\nContent-Length: 8\r\n\r\nIt left.\r\n\r\n";
    assert_eq!(read("crawl", wet), ["It left."]);
}

#[test]
fn escapes_and_quotes_do_not_reach_the_ids() {
    let json = r#"{"url": "https://en.wikipedia.org/wiki?curid=1", "title": "P", "text": "See &lt;a href=\"A%20%26amp%3B%20B\"&gt;A &amp; B&lt;/a&gt;."}"#;
    assert_eq!(read("wiki", json), ["See [A & B|A_&_B]."]);
    let row = ["Ada", "Bo", "", "Ada", "said \"\"hi\"\" to", "Bo", "."]
        .map(|cell| format!("\"{cell}\""))
        .join("\t");
    assert_eq!(read("pairs", row), ["[Ada|Ada] said \"hi\" to [Bo|Bo] ."]);
}

#[test]
fn offsets_in_another_unit_are_named() {
    let scratch = Scratch::new();
    for (text, [ada, bo], cause) in [
        ("So Ada met Bob there.", [[3, 5], [11, 13]], "inclusive"),
        ("Éé Ada met Bob there.", [[5, 8], [13, 16]], "bytes"),
        ("𝄞 Ada met Bob there.", [[3, 6], [11, 14]], "UTF-16"),
    ] {
        let mentions = [ada, bo].map(|[start, end]| serde_json::json!({"start": start, "end": end, "entity": format!("e{start}")}));
        scratch
            .write("corpus", serde_json::json!({"text": text, "mentions": mentions}).to_string());
        assert_mentions(
            &scratch.try_run("convert --corpus corpus").expect(1).stderr,
            &["corpus", cause],
        );
    }
}

#[test]
fn every_file_that_is_skipped_or_gives_nothing_is_named() {
    let scratch = World::new().scratch();
    let others: [(&str, &[u8], &str); 6] = [
        ("corpus/Thumbs.db", b"\xd0\xcf\x11\xe0\0\0", "system"),
        ("corpus/picture", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "no text"),
        ("corpus/paper.pdf", b"%PDF-1.4\n", "PDF"),
        ("corpus/notes.md", b"# Notes", "Markdown"),
        ("corpus/list.txt", b"Nobody is named here.", "plain text"),
        ("kb/empty.tsv", b"", "empty"),
    ];
    others.iter().for_each(|(name, content, _)| scratch.write(name, content));
    let told = scratch.try_run(RUN).expect(0).stderr;
    let report = scratch.report();
    let listed = report["inputs"]["unread"].as_array().unwrap();
    assert_eq!(listed.len(), others.len());
    for (name, _, reason) in others {
        assert_mentions(told.lines().find(|line| line.contains(name)).expect(name), &[reason]);
        assert!(listed.iter().any(|unread| unread["file"] == name));
    }
    scratch.write("odd", "a\tb\tc\td\te\tf\n");
    scratch.fails("convert --corpus odd", 1, &["read as", "--corpus-format"]);
}

#[test]
fn an_endless_value_is_refused() {
    let scratch = Scratch::new();
    let start = "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\"><rdf:Description><rdf:value>";
    scratch.write("kb", start.to_owned() + &"a".repeat(65 << 20));
    scratch.fails("convert --kb kb", 1, &["limit of 64 MiB"]);
}

#[test]
fn a_kb_about_other_entities_is_told_from_one_with_other_ids() {
    let mut world = World::new();
    world.kb.iter_mut().flat_map(|fact| &mut fact[1..]).for_each(|id| id.push_str("son"));
    world.scratch().fails(RUN, 1, &["about other entities"]);
}

#[test]
fn a_terminated_command_leaves_no_temporary_file() {
    let scratch = World::new().scratch();
    std::fs::create_dir(scratch.path("temporary")).unwrap();
    let entries = || std::fs::read_dir(scratch.path("temporary")).unwrap().count();
    let mut command = scratch.command("train --kb kb --corpus /dev/stdin --model model");
    let mut child =
        command.env("TMPDIR", scratch.path("temporary")).stdin(Stdio::piped()).spawn().unwrap();
    // It makes a cache and a copy of the pipe, and then waits for the pipe's end.
    while entries() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    std::thread::sleep(Duration::from_millis(100));
    let _open_pipe = child.stdin.take();
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", child.id())])
        .status()
        .unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(entries(), 0);
}
