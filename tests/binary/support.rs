//! A scratch folder to run the binary in.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Relation, subject and object.
pub type Triple = [String; 3];

pub fn triple(relation: &str, subject: &str, object: &str) -> Triple {
    [relation, subject, object].map(String::from)
}

pub struct Scratch(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_factmill"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn try_run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// Runs a command that must succeed, and returns its stdout.
    pub fn ok(&self, line: &str) -> String {
        self.try_run(line).expect(0).stdout
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    /// Runs a command that must fail with `code`, and checks that its message has all the `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, words: &[&str]) {
        let outcome = self.try_run(line).expect(code);
        assert_eq!(outcome.stdout, "");
        assert_mentions(&outcome.stderr, words);
    }

    /// Publishes from the folders `kb` and `corpus`, and returns what was printed.
    pub fn run(&self) -> String {
        self.ok(RUN)
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("output/current/report.json")).unwrap()
    }

    pub fn published(&self) -> BTreeMap<Triple, f64> {
        accepted(&self.ok("export"))
    }

    /// The published facts of one relation, each as its subject and object with a space between.
    pub fn pairs(&self, relation: &str) -> Vec<String> {
        let facts = self.published().into_keys().filter(|fact| fact[0] == relation);
        facts.map(|[_, subject, object]| format!("{subject} {object}")).collect()
    }

    /// Each document that `convert` prints, with its mentions as `[name|Id]`.
    pub fn converted(&self, flags: &str) -> Vec<String> {
        self.ok(&format!("convert {flags}")).lines().map(marked).collect()
    }

    pub fn query(&self, format: &str, query: &str) -> Outcome {
        Outcome::of(self.command("query --format").args([format, query]))
    }

    /// The values that a query gives, a row at a time, in the order of its variables.
    pub fn select(&self, query: &str) -> Vec<Vec<String>> {
        let json: Value =
            serde_json::from_str(&self.query("json", query).expect(0).stdout).unwrap();
        let variables = json["head"]["vars"].as_array().unwrap();
        let value = |row: &Value, name: &Value| {
            row[name.as_str().unwrap()]["value"].as_str().unwrap_or("").to_owned()
        };
        let rows = json["results"]["bindings"].as_array().unwrap();
        rows.iter().map(|row| variables.iter().map(|name| value(row, name)).collect()).collect()
    }
}

pub const RUN: &str = "run --kb kb --corpus corpus";

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }
}

fn marked(line: &str) -> String {
    let document: Value = serde_json::from_str(line).unwrap();
    let mut pieces: Vec<String> =
        document["text"].as_str().unwrap().chars().map(String::from).collect();
    for mention in document["mentions"].as_array().unwrap() {
        let [start, end] = ["start", "end"].map(|key| mention[key].as_u64().unwrap() as usize);
        pieces[start].insert(0, '[');
        pieces[end - 1] += &format!("|{}]", mention["entity"].as_str().unwrap());
    }
    pieces.concat().trim().into()
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}

/// Each row of a TSV of facts, with its probability and whether it was accepted.
pub fn candidates(tsv: &str) -> BTreeMap<Triple, (f64, bool)> {
    let mut lines = tsv.lines();
    // The runs of 0.1.0 have only the first five columns.
    let further =
        lines.next().unwrap().strip_prefix("relation\tsubject\tobject\tprobability\taccepted");
    assert!(matches!(further, Some("" | "\tbasis\tstart\tend\tended")), "{tsv}");
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        (
            triple(cells[0], cells[1], cells[2]),
            (cells[3].parse().unwrap(), cells[4].parse().unwrap()),
        )
    };
    let rows: BTreeMap<_, _> = lines.map(row).collect();
    assert_eq!(rows.len() + 1, tsv.lines().count(), "a fact is repeated");
    rows
}

pub fn accepted(tsv: &str) -> BTreeMap<Triple, f64> {
    let rows = candidates(tsv).into_iter();
    rows.filter(|(_, (_, accepted))| *accepted)
        .map(|(fact, (probability, _))| (fact, probability))
        .collect()
}

/// The entry of a report's list that is about a relation.
pub fn about<'a>(list: &'a Value, relation: &str) -> &'a Value {
    list.as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["relation"] == relation)
        .unwrap_or(&Value::Null)
}

pub fn gzip(text: &(impl AsRef<[u8]> + ?Sized)) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}
