//! The pages that `serve` shows.

use std::collections::BTreeSet;

use crate::server::{Server, encode};
use crate::support::{Scratch, assert_mentions};
use crate::world::{World, document};

#[test]
fn every_link_of_the_sample_leads_to_a_page() {
    let scratch = Scratch::new();
    for line in ["init", "run --extractors patterns,rules", "run"] {
        scratch.ok(line);
    }
    let server = Server::start(&scratch, "");
    let mut waiting = vec![String::new(), "review?mode=threshold".into(), "search?q=a".into()];
    let mut seen: BTreeSet<String> = waiting.iter().cloned().collect();
    while let Some(path) = waiting.pop() {
        for link in server.page(&format!("/{path}")).split("href=\"").skip(1) {
            let link = link.split('"').next().unwrap().replace("&amp;", "&");
            let link = if link.starts_with('?') {
                format!("{}{link}", path.split('?').next().unwrap())
            } else {
                link
            };
            if !link.starts_with(['#', '.']) && !link.contains(':') && seen.insert(link.clone()) {
                waiting.push(link);
            }
        }
    }
    assert!(
        seen.iter().filter(|address| address.starts_with("fact?")).count() > 50 && seen.len() > 500
    );
    for (typed, first) in
        [("graca MACHEL", "Gra%C3%A7a_Machel"), ("china", "China"), ("mandel", "Nelson_Mandela")]
    {
        let page = server.page(&format!("/search?q={}", encode(typed)));
        assert!(
            page.split("entity?id=").nth(1).unwrap().starts_with(&format!("{first}\"")),
            "{typed}"
        );
    }
    let fact = server.page("/fact?relation=capital&subject=China&object=Beijing");
    assert_mentions(
        &fact,
        &[
            "<mark class=\"object\">Beijing</mark>",
            "Published, with a probability",
            "Classifier",
            "capital&quot;",
        ],
    );
    for missing in [
        "entity?id=Nobody",
        "relation?name=none",
        "fact?relation=capital&subject=A&object=B",
        "nothing",
    ] {
        server.request(&format!("GET /{missing}"), &[], "").expect(404);
    }
}

#[test]
fn corpus_text_stays_text_and_only_web_sources_are_links() {
    const ID: &str = "<i>\"&x=1#";
    let (world, mut hostile) = (World::new(), String::new());
    for (object, url) in
        [("Kurimota", "javascript:alert(1)//://"), ("Lomisaka", "https://example.org/?a=\"><i>")]
    {
        let mut line = document(&format!("[Bavedilo|{ID}] endowed [{object}]. <i>"));
        line["sentences"] = serde_json::json!([[0, line["text"].as_str().unwrap().len()]]);
        (line["url"], line["title"]) = (url.into(), "<i>title".into());
        hostile += &format!("{line}\n");
    }
    let scratch = world.scratch();
    scratch.write("corpus/<i>.jsonl", hostile);
    scratch.write("factmill.toml", "rules = 'rules.toml'\nschema.founded.one_object = false");
    scratch.write(
        "rules.toml",
        "[[rule]]\nname = 'a'\nrelation = 'founded'\npattern = '{subject} endowed {object}'",
    );
    scratch.run();
    let (server, id) = (Server::start(&scratch, ""), encode(ID));
    let [script, web] = ["Kurimota", "Lomisaka"]
        .map(|object| format!("/fact?relation=founded&subject={id}&object={object}"));
    let others = [
        format!("/entity?id={id}"),
        format!("/search?q={id}"),
        format!("/query?q={id}"),
        "/changes".into(),
        format!("/relation?name=founded&{id}={id}"),
    ];
    for path in others.iter().chain([&script, &web]) {
        let page = server.page(path);
        assert!(
            page.contains("&lt;i&gt;")
                && !page.contains("<i>")
                && !page.contains("href=\"javascript"),
            "{path}"
        );
    }
    assert_mentions(&server.page(&web), &["href=\"https:"]);
    assert!(
        !server
            .request(&format!("GET /entity?id={id}{id}"), &[], "")
            .expect(404)
            .body
            .contains("<i>")
    );
}
