//! A running `factmill serve`, and just enough HTTP to talk to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::Scratch;

/// Dropping it kills the process.
pub struct Server {
    child: Child,
    pub address: String,
    /// What it said before it listened.
    pub greeting: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

pub fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

impl Server {
    pub fn start(scratch: &Scratch, flags: &str) -> Self {
        let mut command = scratch.command(&format!("serve --bind 127.0.0.1:0 {flags}"));
        let mut child =
            command.env_remove("FACTMILL_TOKEN").stderr(Stdio::piped()).spawn().unwrap();
        let (mut messages, mut greeting) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !greeting.contains("Listening on") {
            assert!(messages.read_line(&mut greeting).unwrap() > 0, "{greeting}");
        }
        std::thread::spawn(move || std::io::copy(&mut messages, &mut std::io::sink()));
        let address = greeting.split("http://").nth(1).unwrap().split('/').next().unwrap().into();
        Self { child, address, greeting }
    }

    /// Sends a request, and leaves the answer to be read.
    pub fn send(&self, line: &str, headers: &[&str], body: &str) -> TcpStream {
        let host = format!("Host: {}", self.address);
        let has_host = headers.iter().any(|header| header.starts_with("Host"));
        let host = (!has_host).then_some(host.as_str());
        let headers: String =
            headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let (mut stream, length) = (TcpStream::connect(&self.address).unwrap(), body.len());
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub fn request(&self, line: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.send(line, headers, body))
    }

    /// A page that must be there.
    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        self.request(&format!("GET {path}"), &[], "").expect(200).body
    }

    pub fn query(&self, query: &str, accept: &str) -> Response {
        self.request(
            &format!("GET /sparql?query={}", encode(query)),
            &[&format!("Accept: {accept}")],
            "",
        )
    }

    /// The first value of a query's answer.
    pub fn value(&self, query: &str) -> String {
        self.query(query, "text/csv").expect(200).body.lines().nth(1).unwrap().into()
    }

    /// Gives a verdict on the fact that a page shows, and returns that fact's key.
    pub fn judge(&self, path: &str, verdict: &str) -> String {
        let key = self
            .page(path)
            .split("data-key=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .to_owned();
        self.post_verdict(&key, verdict, &[]).expect(204);
        key
    }

    pub fn post_verdict(&self, key: &str, verdict: &str, headers: &[&str]) -> Response {
        let body: Value = serde_json::json!({ "key": key, "verdict": verdict });
        self.request(
            "POST /verdicts",
            &[headers, &["Content-Type: application/json"]].concat(),
            &body.to_string(),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.into() }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }
}
