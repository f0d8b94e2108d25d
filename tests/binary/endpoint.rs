//! The SPARQL endpoint: the protocol, its limits, and who may reach it.

use std::io::{ErrorKind, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::server::{Response, Server, encode};
use crate::support::{Outcome, Scratch, assert_mentions};
use crate::world::World;

const FOUNDED: &str = "SELECT ?o { entity:Zoë relation:founded ?o }";
const COUNT: &str = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }";
const KB_GRAPH: &str = "https://factmill.example/ns#kbGraph";
const DIRECT: &str = "Content-Type: application/sparql-query";
const FORM: &str = "Content-Type: application/x-www-form-urlencoded";

fn published() -> Scratch {
    let scratch = World::new().add("[Zoë] founded [Kurimota].").scratch();
    scratch.run();
    scratch
}

/// No cancellation reaches this one, since it never reads the graph.
fn product_of_values(select: &str, rest: &str) -> String {
    let numbers: String = (0..300).map(|number| format!("{number} ")).collect();
    format!(
        "SELECT {select} {{ {} }} {rest}",
        ["a", "b", "c", "d", "e"].map(|name| format!("VALUES ?{name} {{ {numbers} }}")).join(" ")
    )
}

#[test]
fn it_speaks_the_protocol() {
    let scratch = published();
    let server = Server::start(&scratch, "");
    let form = format!("query={}", encode(FOUNDED));
    for response in [
        server.request(&format!("GET /sparql?{form}&format=json"), &[], ""),
        server.request("POST /sparql", &[FORM], &form),
        server.request("POST /sparql", &[&format!("{DIRECT}; charset=UTF-8")], FOUNDED),
    ] {
        assert_mentions(
            &response.head,
            &["200 ok", "content-type: application/sparql-results+json", "vary: accept"],
        );
        assert_mentions(&response.body, &["entity/Kurimota"]);
    }
    let graph = "CONSTRUCT WHERE { entity:Zoë ?p ?o }";
    for (query, accept, media_type, start) in [
        (FOUNDED, "application/sparql-results+xml", "application/sparql-results+xml", "<?xml"),
        (FOUNDED, "text/csv;q=0.9, text/tab-separated-values;q=0.5", "text/csv", "o\r\nhttps"),
        (FOUNDED, "text/csv; charset=utf-8", "text/csv", "o\r\nhttps"),
        (FOUNDED, "text/*, text/csv;q=0", "text/tab-separated-values", "?o\n<https"),
        (
            FOUNDED,
            "text/html, image/gif, *; q=.2, */*; q=.2",
            "application/sparql-results+json",
            "{",
        ),
        (
            "ASK { ?s owl:sameAs ?o }",
            "application/json",
            "application/json",
            "{\"head\":{},\"boolean\":false",
        ),
        (graph, "*/*", "text/turtle", "<https://factmill.example/entity/Zoë>"),
        ("DESCRIBE entity:Zoë", "application/n-triples", "application/n-triples", "<https"),
    ] {
        let Response { head, body, .. } = server.query(query, accept).expect(200);
        assert!(
            head.contains(&format!("content-type: {media_type}")) && body.starts_with(start),
            "{accept}: {head} {body}"
        );
    }
    assert_mentions(
        &server.page("/sparql"),
        &["service-description#Service", &server.address, KB_GRAPH],
    );

    let count = |query: &str, dataset: &str| {
        let line = format!("POST /sparql?{dataset}={}", encode(KB_GRAPH));
        server.request(&line, &[DIRECT, "Accept: text/csv"], query).expect(200).body
    };
    assert_eq!(server.value(COUNT), "37");
    assert_eq!(
        count(&COUNT.replace('{', "FROM fm:runsGraph {"), "default-graph-uri"),
        "n\r\n144\r\n"
    );
    assert_eq!(
        count("SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }", "named-graph-uri"),
        "n\r\n144\r\n"
    );
    assert_eq!(count(COUNT, "named-graph-uri"), "n\r\n0\r\n");
}

#[test]
fn each_bad_request_gets_its_status_and_cause() {
    let scratch = published();
    let server = Server::start(&scratch, "");
    let service = format!(
        "ASK {{ FILTER EXISTS {{ SERVICE SILENT <http://{}/sparql> {{ }} }} }}",
        server.address
    );
    for (line, header, body, status, cause) in [
        ("POST /sparql", DIRECT, "SELECT ?s {", 400, "line 1, column 12"),
        ("POST /sparql", FORM, "query=ASK%7B%7D&query=ASK%7B%7D", 400, "exactly one"),
        ("POST /sparql", FORM, "", 400, "exactly one"),
        ("POST /sparql", FORM, "query=ASK%7B%7D%23%EB", 400, "UTF-8"),
        ("POST /sparql?default-graph-uri=a+b", DIRECT, "ASK {}", 400, "not an IRI"),
        ("POST /sparql", DIRECT, &"(".repeat(5000), 400, "limit"),
        ("POST /sparql", DIRECT, &format!("ASK {{}}{}", " ".repeat(1 << 20)), 413, "limit"),
        ("POST /sparql", "Content-Type: text/plain", "ASK {}", 415, "application/sparql-query"),
        ("GET /sparql?query=ASK%7B%7D", "Accept: image/png", "", 406, "text/csv"),
        ("PUT /sparql", DIRECT, "", 405, ""),
        ("POST /sparql", "Content-Type: application/sparql-update", "CLEAR ALL", 403, "read-only"),
        ("POST /sparql", FORM, "update=CLEAR+ALL", 403, "read-only"),
        ("POST /sparql", DIRECT, "DELETE WHERE { ?s ?p ?o }", 403, "read-only"),
        ("POST /sparql", DIRECT, &service, 403, "SERVICE"),
    ] {
        assert_mentions(&server.request(line, &[header], body).expect(status).body, &[cause]);
    }
    assert_eq!(server.value(COUNT), "37");
    scratch.fails(&format!("serve --bind {}", server.address), 1, &["cannot listen", "--bind"]);
    scratch.fails("serve --output nowhere", 1, &["no published run"]);
}

#[test]
fn other_web_pages_can_neither_read_nor_write() {
    let scratch = published();
    let server = Server::start(&scratch, "");
    let (ask, same_origin) =
        ("GET /sparql?query=ASK%7B%7D", format!("Origin: http://{}", server.address));
    let link = ["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"];
    for headers in [
        &["Host: evil.example"][..],
        &["Host: localhost.evil.example:7878"],
        &["Host: evil.example", "Origin: http://evil.example"],
        &["Origin: http://evil.example"],
        &["Origin: http://127.0.0.1:1"],
        &["Origin: null"],
        &["Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: image"],
        &link,
    ] {
        server.request(ask, headers, "").expect(403);
        server.post_verdict("k1.", "right", headers).expect(403);
    }
    for headers in [["Host: localhost:9"], ["Host: [::1]"], [&same_origin]] {
        assert!(!server.request(ask, &headers, "").expect(200).head.contains("access-control"));
    }
    assert_mentions(
        &server.request("GET /", &link, "").expect(200).head,
        &["frame-ancestors 'none'", "nosniff"],
    );
    server.request("POST /verdicts", &[FORM], "key=k1.&verdict=right").expect(415);
}

#[test]
fn the_limits_hold_and_no_part_of_an_answer_is_sent() {
    let scratch = published();
    let server = Server::start(&scratch, "--timeout 1 --max-result 100KiB --workers 2");
    let join = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?a ?b ?c . ?d ?e ?f . ?h ?i ?j . ?k ?l ?m } }";
    for (query, status, cause) in [
        (join, 503, "time limit of 1 s"),
        (&product_of_values("(COUNT(*) AS ?n)", ""), 503, "time limit of 1 s"),
        (&product_of_values("*", ""), 500, "larger than the limit"),
    ] {
        let Response { body, .. } = server.query(query, "text/csv").expect(status);
        assert!(body.contains(cause) && body.lines().count() == 1, "{body}");
    }
    let server = Server::start(&scratch, "--query-memory 30MiB --workers 2");
    for _ in 0..3 {
        let sorted = product_of_values("*", "ORDER BY ?e");
        assert_mentions(&server.query(&sorted, "*/*").expect(500).body, &["memory limit"]);
    }
    assert_eq!(server.value(COUNT), "37");
}

#[test]
fn heavy_queries_leave_room_for_light_ones_and_end_with_their_clients() {
    let scratch = published();
    let server = Server::start(&scratch, "--timeout 600 --workers 2");
    let endless = product_of_values("(COUNT(*) AS ?n)", "");
    let heavy: Vec<_> = (0..5).map(|_| server.send("POST /sparql", &[DIRECT], &endless)).collect();
    (0..30).for_each(|_| assert_eq!(server.value(COUNT), "37"));
    for stream in heavy {
        stream.set_nonblocking(true).unwrap();
        assert_eq!(stream.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    }
    // This one needs the only place for a heavy query.
    let slow = "SELECT (COUNT(*) AS ?n) { GRAPH fm:kbGraph { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } }";
    assert_eq!(server.value(slow), (144 * 144 * 144).to_string());
}

#[test]
fn every_answer_comes_from_one_run_while_runs_come_and_go() {
    let mut world = World::new();
    let scratch = world.scratch();
    scratch.run();
    let (server, is_done) = (Server::start(&scratch, ""), AtomicBool::new(false));
    let both = "SELECT ?facts ?statements { { SELECT (COUNT(*) AS ?facts) { ?s ?p ?o } }
        { SELECT (COUNT(*) AS ?statements) { GRAPH ?g { ?fact fm:probability ?p } } } }";
    let seen = std::thread::scope(|scope| {
        let client = scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                let Response { head, body, .. } = server.query(both, "text/csv").expect(200);
                let run: u32 = head.split("factmill-run: ").nth(1).unwrap()[..1].parse().unwrap();
                assert!(body.ends_with(&format!("\n{0},{0}\r\n", 35 + run)), "run {run}: {body}");
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        });
        // A busy machine may take longer to load a run than a request waits for it.
        let reaches = |count: u32| (0..2000).any(|_| server.value(COUNT) == count.to_string());
        let mut seen = Vec::new();
        for count in 37..40 {
            world.state(["Person", "Firm"], "S founded O.");
            scratch.write("corpus/text.jsonl", world.jsonl());
            scratch.ok("run --kb kb --corpus corpus --keep-runs 1");
            seen.push(reaches(count));
        }
        scratch.ok("rollback");
        seen.push(reaches(38));
        std::fs::remove_dir_all(scratch.path("output")).unwrap();
        seen.push(reaches(38));
        is_done.store(true, Ordering::Relaxed);
        client.join().unwrap();
        seen
    });
    assert_eq!(seen, [true; 5]);
}

#[test]
fn the_command_reads_a_file_or_stdin_and_can_be_given_a_limit() {
    let scratch = published();
    scratch.write("founded.rq", format!("\u{feff}# Who?\r\n{FOUNDED}\r\n"));
    let mut piped =
        scratch.command("query").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(FOUNDED.as_bytes()).unwrap();
    let piped = String::from_utf8(piped.wait_with_output().unwrap().stdout).unwrap();
    for answer in
        [piped, scratch.ok("query --file founded.rq"), scratch.ok("query founded.rq --timeout 600")]
    {
        assert_eq!(answer, "o\nentity:Kurimota\n");
    }
    scratch.fails("query --file missing.rq", 1, &["missing.rq"]);
    let stopped = Outcome::of(
        scratch
            .command("query --timeout 0.3 --format csv")
            .arg(product_of_values("(COUNT(*) AS ?n)", "")),
    )
    .expect(1);
    assert!(stopped.stdout.is_empty() && stopped.stderr.contains("time limit"));
    let nested = "ASK { FILTER (!EXISTS { GRAPH fm:kbGraph { ?s ?p ?o } }) }";
    assert_eq!(scratch.query("table", nested).stdout, "false\n");
}
