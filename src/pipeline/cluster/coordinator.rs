//! The engine that asks a driver for everything that touches the whole corpus.

use std::io::{self, BufRead, Write};
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::messages::{
    Bundle, FileFault, NamedSegment, ScoredPartition, SplitFile, decode, encode,
};
use crate::ingest::corpus::Batch;
use crate::ingest::input::{InputError, InputFile};
use crate::ingest::link::Annotation;
use crate::ingest::shard::{Cache, PARTITIONS, Parsed};
use crate::pipeline::input::resources::Resources;
use crate::pipeline::model_file::ModelFile;
use crate::pipeline::{Engine, Error, Scored, Scoring};
use crate::util::Progress;
use crate::util::files::note_temporary;
use crate::util::packing::pack;
use crate::util::versioned::Versioned;

pub struct Cluster<R, W> {
    driver: Mutex<(R, W)>,
    /// How many segments each partition must have.
    segments: Vec<u64>,
}

impl<R: BufRead, W: Write> Cluster<R, W> {
    pub fn new(answers: R, requests: W) -> Self {
        Self { driver: Mutex::new((answers, requests)), segments: vec![0; PARTITIONS] }
    }

    fn ask<T: DeserializeOwned>(&self, request: Value) -> Result<Vec<T>, Error> {
        let (answers, requests) = &mut *self.driver.lock().expect("no panic");
        writeln!(requests, "{request}").and_then(|()| requests.flush()).map_err(Error::Cluster)?;
        let mut values = Vec::new();
        for line in answers.lines() {
            match line.map_err(Error::Cluster)?.as_str() {
                "" => return Ok(values),
                line => values.push(decode(line).map_err(Error::Cluster)?.1),
            }
        }
        Err(incomplete("the driver stopped before it had answered"))
    }
}

impl<R: BufRead + Send, W: Write + Send> Engine for Cluster<R, W> {
    fn read(
        &mut self,
        files: &[InputFile],
        annotation: &Annotation,
        resources: &Resources,
        _cache: &Cache,
        _progress: &dyn Progress,
    ) -> Result<Vec<Parsed>, Error> {
        let resources = resources.for_reading();
        let task = |(index, file): (usize, &InputFile)| {
            let path = std::path::absolute(&file.path)
                .ok()
                .filter(|path| path.to_str().is_some() && path.is_file());
            let path = path.ok_or_else(|| {
                incomplete(&format!("workers cannot open {}", file.path.display()))
            })?;
            Ok(encode(index, &(index, file.at(path), annotation, &resources)))
        };
        let tasks = files.iter().enumerate().map(task).collect::<Result<Vec<_>, Error>>()?;
        let size: u64 = files.iter().map(|file| file.bytes).sum();
        let mut answers: Vec<SplitFile> = self
            .ask(json!({ "split": { "tasks": tasks, "size": size, "partitions": PARTITIONS } }))?;
        answers.sort_by_key(|answer| answer.index);
        if !answers.iter().map(|answer| answer.index).eq(0..files.len()) {
            return Err(incomplete("not every file was read once"));
        }
        let mut parsed = Vec::new();
        for (answer, file) in answers.into_iter().zip(files) {
            self.segments.iter_mut().zip(answer.segments).for_each(|(sum, count)| *sum += count);
            match answer.outcome {
                Ok(mut found) => {
                    found.summary.belongs_to(file);
                    parsed.push(found);
                }
                Err(FileFault::Rejects(mut summary)) => {
                    summary.belongs_to(file);
                    return Err(InputError::TooManyRejects(Box::new(summary)).into());
                }
                Err(FileFault::Other(message)) => return Err(incomplete(&message)),
            }
        }
        Ok(parsed)
    }

    fn load(&self, partition: usize) -> Result<Vec<Batch>, Error> {
        if self.segments[partition] == 0 {
            return Ok(Vec::new());
        }
        let segments: Vec<NamedSegment> =
            self.ask(json!({ "load": { "partition": partition } }))?;
        if segments.len() as u64 != self.segments[partition] {
            return Err(incomplete(&format!("partition {partition} came back incomplete")));
        }
        segments.iter().map(NamedSegment::unpack).collect::<Result<_, _>>().map_err(Error::Cluster)
    }

    /// The driver reads ahead, and does best when partitions are asked for in order.
    fn partitions_at_once(&self, _reserved: u64) -> usize {
        1
    }

    fn score(&self, scoring: &Scoring, _progress: &dyn Progress) -> Result<Scored, Error> {
        let facts = scoring.kb.to_facts();
        let bundle = Bundle {
            model: ModelFile::of(scoring.model).to_bytes(),
            facts,
            selection: scoring.selection,
            least_published: scoring.least_published,
            earlier: scoring.earlier,
        };
        let mut file = tempfile::NamedTempFile::with_prefix("factmill-").map_err(Error::Cluster)?;
        note_temporary(file.path());
        file.write_all(&pack(&bundle)).map_err(Error::Cluster)?;
        let mut answers: Vec<ScoredPartition> =
            self.ask(json!({ "score": { "bundle": file.path().to_string_lossy() } }))?;
        answers.sort_by_key(|answer| answer.partition);
        let expected =
            self.segments.iter().copied().enumerate().filter(|&(_, segments)| segments > 0);
        if !answers.iter().map(|answer| (answer.partition, answer.segments)).eq(expected) {
            return Err(incomplete("not every partition was scored, whole and once"));
        }
        let mut all = Scored::default();
        answers.into_iter().for_each(|answer| all.add(answer.scored));
        Ok(all)
    }
}

fn incomplete(cause: &str) -> Error {
    Error::Cluster(io::Error::other(cause))
}
