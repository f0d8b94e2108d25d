//! Writes marked sentences and facts in each format that factmill reads.

use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfSerializer};
use oxigraph::model::{NamedNode, Triple as Statement};
use serde_json::json;
use thrift::protocol::{
    TBinaryOutputProtocol, TFieldIdentifier, TListIdentifier, TOutputProtocol, TType,
};

use crate::support::Triple;
use crate::world::{document, link};

pub const WIKI: &str = "https://en.wikipedia.org/wiki/";

pub type Writer<T> = (&'static str, fn(&[T]) -> Vec<u8>);

/// Each sentence is a document of its own, except in HTML and in plain text.
pub const CORPORA: [Writer<String>; 10] = [
    ("jsonl", |all| each(all, |_, marked| format!("{}\n", document(marked)))),
    ("opennre", |all| each(all, |_, marked| instance(marked, "NA"))),
    ("html", |all| page(&all.iter().map(|marked| html(marked)).collect::<String>()).into()),
    ("warc", |all| {
        all.iter()
            .flat_map(|marked| response("Content-Type: text/html", page(&html(marked)).as_bytes()))
            .collect()
    }),
    ("tar", tar),
    ("mediawiki", |all| {
        dump(all.iter().enumerate().map(|(number, marked)| {
            (format!("List {number}"), linked(marked, |name, id| format!("[[{id}|{name}]]")))
        }))
    }),
    ("wikilinks", |all| all.iter().flat_map(|marked| wikilinks(marked, 25)).collect()),
    ("wikiextractor", |all| {
        each(all, |number, marked| {
            format!(
                "<doc id=\"{number}\">\n{}\n</doc>\n",
                linked(marked, |name, id| format!("<a href=\"{id}\">{name}</a>"))
            )
        })
    }),
    ("plain", |all| each(all, |_, marked| linked(marked, |name, _| name.into()) + "\n\n")),
    ("unlinked", |all| {
        each(all, |_, marked| {
            format!("{}\n", json!({ "text": linked(marked, |name, _| name.into()) }))
        })
    }),
];

pub const KBS: [Writer<Triple>; 10] = [
    ("ntriples", |all| rdf(all, RdfFormat::NTriples)),
    ("nquads", |all| rdf(all, RdfFormat::NQuads)),
    ("turtle", |all| rdf(all, RdfFormat::Turtle)),
    ("trig", |all| rdf(all, RdfFormat::TriG)),
    ("rdfxml", |all| rdf(all, RdfFormat::RdfXml)),
    ("jsonld", |all| rdf(all, RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() })),
    ("freebase", freebase),
    ("wikidata", wikidata),
    ("infoboxes", |all| {
        dump(all.iter().map(|[relation, subject, object]| {
            (subject.clone(), format!("{{{{Infobox thing\n| {relation} = [[{object}]]\n}}}}"))
        }))
    }),
    ("opennre", |all| {
        each(all, |_, [relation, subject, object]| {
            instance(&format!("[{subject}] and [{object}]"), relation)
        })
    }),
];

fn each<T>(all: &[T], write: impl Fn(usize, &T) -> String) -> Vec<u8> {
    all.iter().enumerate().flat_map(|(number, item)| write(number, item).into_bytes()).collect()
}

pub fn linked(marked: &str, write: impl Fn(&str, &str) -> String) -> String {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 { write(link(piece).0, link(piece).1) } else { piece.into() }
    };
    marked.split(['[', ']']).enumerate().map(piece).collect()
}

fn instance(marked: &str, relation: &str) -> String {
    let parsed = document(marked);
    let [h, t] = [0, 1].map(|index| &parsed["mentions"][index]).map(
        |mention| json!({ "id": mention["entity"], "pos": [mention["start"], mention["end"]] }),
    );
    format!("{}\n", json!({ "text": parsed["text"], "h": h, "t": t, "relation": relation }))
}

pub fn html(marked: &str) -> String {
    format!("<p>{}</p>\n", linked(marked, |name, id| format!("<a href=\"{WIKI}{id}\">{name}</a>")))
}

pub fn page(body: &str) -> String {
    format!("<!doctype html>\n<html><body>\n{body}</body></html>\n")
}

pub fn record(kind: &str, content: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://example.org/\r\nContent-Type: application/http\r\nContent-Length: {}\r\n\r\n",
        content.len()
    );
    [head.as_bytes(), content, b"\r\n\r\n"].concat()
}

pub fn response(headers: &str, body: &[u8]) -> Vec<u8> {
    record("response", &[format!("HTTP/1.1 200 OK\r\n{headers}\r\n\r\n").as_bytes(), body].concat())
}

fn tar(all: &[String]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (number, content) in all.iter().enumerate() {
        let (mut header, page) = (tar::Header::new_ustar(), page(&html(content)));
        header.set_size(page.len() as u64);
        archive.append_data(&mut header, format!("{number}.html"), page.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Takes titles with their wiki text.
pub fn dump<T: AsRef<str>>(pages: impl IntoIterator<Item = (T, T)>) -> Vec<u8> {
    let page = |(title, text): (T, T)| {
        let [title, text] = [title.as_ref(), text.as_ref()].map(quick_xml::escape::escape);
        format!(
            "<page>\n<title>{title}</title><ns>0</ns>\n<revision><text>{text}</text></revision>\n</page>\n"
        )
    };
    format!("<mediawiki>\n{}</mediawiki>\n", pages.into_iter().map(page).collect::<String>()).into()
}

/// One item, by Apache Thrift's own library. Its mentions are in reverse order, with so many words on each side.
pub fn wikilinks(marked: &str, words: usize) -> Vec<u8> {
    let (parsed, mut bytes) = (document(marked), Vec::new());
    let (text, mentions) = (
        parsed["text"].as_str().unwrap().chars().collect::<Vec<_>>(),
        parsed["mentions"].as_array().unwrap(),
    );
    let out: &mut dyn TOutputProtocol = &mut TBinaryOutputProtocol::new(&mut bytes, true);
    fn field(out: &mut dyn TOutputProtocol, id: i16, kind: TType) -> &mut dyn TOutputProtocol {
        out.write_field_begin(&TFieldIdentifier::new("", kind, id)).unwrap();
        out
    }
    let mut write = || {
        field(out, 1, TType::I32).write_i32(7)?;
        field(out, 2, TType::String).write_string("http://example.org/")?;
        field(field(out, 3, TType::Struct), 1, TType::String).write_bytes(b"\xff\x00raw")?;
        out.write_field_stop()?;
        field(out, 4, TType::List).write_list_begin(&TListIdentifier::new(TType::Struct, 0))?;
        field(out, 5, TType::List)
            .write_list_begin(&TListIdentifier::new(TType::Struct, mentions.len() as i32))?;
        for mention in mentions.iter().rev() {
            let [start, end] = ["start", "end"].map(|key| mention[key].as_u64().unwrap() as usize);
            let [left, anchor, right] =
                [&text[..start], &text[start..end], &text[end..]].map(String::from_iter);
            let [left, right] =
                [&left, &right].map(|side| side.split_whitespace().collect::<Vec<_>>());
            field(out, 1, TType::String)
                .write_string(&format!("{WIKI}{}", mention["entity"].as_str().unwrap()))?;
            field(out, 2, TType::String).write_string(&anchor)?;
            field(out, 3, TType::I32).write_i32(start as i32)?;
            field(out, 4, TType::Struct);
            let context = [
                left[left.len().saturating_sub(words)..].join(" "),
                right[..right.len().min(words)].join(" "),
                anchor,
            ];
            (1..)
                .zip(context)
                .try_for_each(|(id, text)| field(out, id, TType::String).write_string(&text))?;
            out.write_field_stop()?;
            out.write_field_stop()?;
        }
        out.write_field_stop()
    };
    write().unwrap();
    bytes
}

fn rdf(all: &[Triple], format: RdfFormat) -> Vec<u8> {
    let mut out = RdfSerializer::from_format(format).for_writer(Vec::new());
    for [relation, subject, object] in all {
        let iri = |folder: &str, id: &str| {
            NamedNode::new(format!("http://dbpedia.org/{folder}/{id}")).unwrap()
        };
        out.serialize_triple(&Statement::new(
            iri("resource", subject),
            iri("ontology", relation),
            iri("resource", object),
        ))
        .unwrap();
    }
    out.finish().unwrap()
}

/// Takes `subject predicate object` on each line, with Freebase's own names bare.
pub fn in_freebase(lines: &str) -> String {
    let term = |name: &str| match name.split_once(':') {
        _ if name.starts_with('"') => name.into(),
        Some((_, key)) => format!("<http://rdf.freebase.com/key/wikipedia.{key}>"),
        None => format!("<http://rdf.freebase.com/ns/{name}>"),
    };
    lines
        .lines()
        .map(|line| {
            line.split_whitespace().map(|name| term(name) + "\t").collect::<String>() + ".\n"
        })
        .collect()
}

fn freebase(all: &[Triple]) -> Vec<u8> {
    each(all, |n, [relation, subject, object]| {
        in_freebase(&format!(
            "m.s{n} {relation} m.o{n}\nm.s{n} key:en_title \"{subject}\"\nm.o{n} key:en_title \"{object}\""
        ))
    })
}

fn wikidata(all: &[Triple]) -> Vec<u8> {
    let item = |id: usize, title: &str, claims| {
        json!({ "type": "item", "id": format!("Q{id}"), "labels": {}, "sitelinks": { "enwiki": { "title": title.replace('_', " ") } }, "claims": claims }).to_string()
    };
    let items = all.iter().enumerate().flat_map(|(n, [relation, subject, object])| {
        let value =
            json!({ "type": "wikibase-entityid", "value": { "id": format!("Q{}", 2 * n + 1) } });
        [
            item(2 * n, subject, json!({ relation: [{ "mainsnak": { "datavalue": value } }] })),
            item(2 * n + 1, object, json!({})),
        ]
    });
    format!("[\n{}\n]\n", items.collect::<Vec<_>>().join(",\n")).into()
}
