//! What is particular to each corpus format.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Scratch, assert_mentions, gzip};
use crate::writers::{WIKI, dump, html, page, record, response, wikilinks};

fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("factmill.toml", "coreference = false");
    scratch.write("file", bytes);
    scratch.converted("--corpus file")
}

fn refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let scratch = Scratch::new();
    scratch.write("file", bytes);
    scratch.fails("convert --corpus file", 1, words);
}

#[test]
fn a_page_gives_its_prose_and_only_links_to_articles() {
    let body = format!(
        "<nav><a href='{WIKI}Home'>Home</a></nav><script>x = '<p>no</p>'</script><div class='a sidebar'><div>no</div>no</div>
         <p><a href='{WIKI}Zo%C3%AB_Venn#top'><b>Zo&euml;</b></a><sup class=reference>[1]</sup> left
         <a href='{WIKI}File:A.png'>for</a> <a href='http://example.org/wiki/X'>old</a> <a href='//en.m.wikipedia.org/wiki/tarn'>Tarn</a>.
         <p hidden>no<p>Next"
    );
    assert_eq!(read(page(&body)), ["[Zoë|Zoë_Venn] left for old [Tarn|Tarn].\n\nNext"]);
    assert_eq!(read(b"<html><meta charset=latin1><p>Zo\xeb"), ["Zoë"]);
    assert_eq!(read(page(&format!("{}deep", "<div>".repeat(100_000)))), ["deep"]);
}

#[test]
fn a_warc_gives_its_pages_however_they_were_sent() {
    let (text, kind) = ("[Ada|Ada] met [Bo|Bo].", "Content-Type: text/html");
    let body = page(&html(text));
    let chunked =
        format!("5\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n", &body[..5], body.len() - 5, &body[5..]);
    let records = [
        record("warcinfo", b"software: none"),
        record("request", b"GET / HTTP/1.1\r\n\r\n"),
        record("response", format!("HTTP/1.1 404 Not Found\r\n{kind}\r\n\r\n{body}").as_bytes()),
        response("Content-Type: image/png", b"\x89PNG"),
        response(&format!("{kind}\r\nTransfer-Encoding: chunked"), chunked.as_bytes()),
        response(&format!("{kind}\r\nContent-Encoding: gzip"), &gzip(&body)),
    ];
    assert_eq!(read(records.iter().flat_map(gzip).collect::<Vec<_>>()), [text; 2]);
    refused(
        "WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 99999999999999\r\n\r\nx",
        &["file:1", "cut short"],
    );
}

#[test]
fn wiki_markup_does_not_reach_the_text_and_redirects_are_followed() {
    let text = "{{Infobox person\n| born = [[Nowhere]]\n}}\n[[File:A.png|thumb|A [[caption]]]]\n<onlyinclude>'''Ada''' ({{IPA|x}}) left<ref>{{cite|y}}</ref> \
        [[old town|the ''town'']]<!-- no --> for [[New&nbsp;Tarn]], {{convert|five|km}} off.</onlyinclude>\n{| class=x\n| cell\n|}\n== Life ==\n* An [http://example.org item]\n\
        == References ==\n* [[Book]]\n[[Category:People]]";
    let pages = [
        ("Ada", text),
        ("Old town", "#REDIRECT [[Older town]]"),
        ("Older town", "#redirect [[Tarn (city)]]"),
    ];
    assert_eq!(
        read(dump(pages)),
        ["Ada left [the town|Tarn_(city)] for [New Tarn|New_Tarn], five km off.\n\nAn item"]
    );
}

#[test]
fn a_tangled_wiki_page_costs_only_itself() {
    let scratch = Scratch::new();
    let tangles =
        ["{{a|".repeat(5000), "[[a|".repeat(5000), "*".repeat(100_000), "{{a|".repeat(20)];
    scratch.write(
        "dump",
        dump(tangles.iter().map(|text| ("Bad", text.as_str())).chain([("Good", "Fine.")])),
    );
    let outcome = scratch.try_run("convert --corpus dump").expect(0);
    assert_mentions(&outcome.stderr, &["set aside 4 of 5", "dump:2: its markup nests deeper"]);
    assert_mentions(&outcome.stdout, &["Fine."]);
}

#[test]
fn what_wikiextractor_leaves_of_markup_is_blanked_in_place() {
    let text =
        "<doc id=\"1\">\nZoë saw [[é|b]].\nThen <a href=\"Bo%20Rusk\">Bo</a> left.\n</doc>\n";
    assert_eq!(read(text), ["Then [Bo|Bo_Rusk] left."]);
}

#[test]
fn opennre_counts_tokens_and_refuses_places_beyond_them() {
    let line = |end: usize| {
        format!(
            r#"{{"token": ["Zoë", "met", "Bo", "Rusk"], "h": {{"name": "zoë", "pos": [0, 1]}}, "t": {{"id": "Q2", "pos": [2, {end}]}}}}"#
        )
    };
    assert_eq!(read(line(4)), ["[Zoë|zoë] met [Bo Rusk|Q2]"]);
    refused(line(5), &["file:1", "not within the 4 tokens"]);
}

#[test]
fn wikilinks_contexts_are_joined_only_where_they_overlap() {
    let text = "a b c [Ada|Zo%C3%AB] d e [Bo|Bo] f g h i j k l m n [Cy|Cy] o";
    assert_eq!(read(wikilinks(text, 3)), ["a b c [Ada|Zoë] d e [Bo|Bo] f g h\n\nl m n [Cy|Cy] o"]);
    assert_eq!(
        read(wikilinks("We saw [ship|Ship]s and [Tarn|Tarn].", 25)),
        ["We saw [ship|Ship] s and [Tarn|Tarn]."]
    );
}

#[test]
fn false_lengths_and_deep_nesting_in_thrift_are_errors() {
    let start = b"\x08\0\x01\0\0\0\x01\x0b\0\x02";
    let url = b"\0\0\0\x01u";
    for rest in [
        b"\x7f\xff\xff\xff".to_vec(),
        b"\xff\xff\xff\xff".to_vec(),
        [url, &b"\x0f\0\x05\x0c\x7f\xff\xff\xff"[..]].concat(),
        [url, &b"\x0f\0\x04\x0c\x7f\xff\xff\xff"[..]].concat(),
        [url, &b"\x0c\0\x03".repeat(1_000_000)[..]].concat(),
    ] {
        refused(
            [wikilinks("[a] [b]", 5), start.to_vec(), rest].concat(),
            &["file:2", "Thrift item"],
        );
    }
}

#[test]
fn files_that_have_no_sentences_say_what_to_use() {
    refused(
        "URL\thttp://example.org/\nMENTION\tAda\t12\thttp://en.wikipedia.org/wiki/Ada\nTOKEN\tx\t3\n",
        &["original Wikilinks index", "expanded"],
    );
    refused("[{\"text\": \"a\"}]", &["one object a line"]);
    refused(r#"{"entities": {"Q1": {"type": "item", "labels": {}}}}"#, &["one entity a line"]);
    assert_eq!(read("{draft} Some words."), ["{draft} Some words."]);
    refused("%PDF-1.7", &["PDF"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn overlapping_contexts_give_back_the_text(gaps in prop::collection::vec(0..12usize, 2..8), width in 8..25usize) {
        let mut words = ('a'..='z').flat_map(|a| ('a'..='z').map(move |b| format!("é{a}{b}")));
        let stretch = |(index, &gap): (usize, &usize)| {
            let name = char::from(b'B' + index as u8);
            words.by_ref().take(if index == 0 { gap.min(width) } else { gap }).chain([format!("[{name}x {name}y|{name}]")]).collect::<Vec<_>>()
        };
        let text = gaps.iter().enumerate().flat_map(stretch).collect::<Vec<_>>().join(" ");
        prop_assert_eq!(read(wikilinks(&text, width)), [text]);
    }

    #[test]
    fn any_wiki_text_gives_prose_without_markup(scraps in prop::collection::vec(prop::sample::select(
        &["[[", "]]", "{{", "}}", "|", "'''", "''", "\n", "\n\n", "==", "<ref>", "</ref>", "{|", "|}", "* ", "Zoë", " ", "(", ")", ",", "&amp;", "<br>", "nowrap|"][..]), 0..30)) {
        let text = read(dump([("Page", scraps.concat().as_str())])).concat();
        for markup in ["{{", "}}", "''", "<ref", "<br", "&amp;", "=="] {
            prop_assert!(!text.contains(markup), "{text}");
        }
    }
}
