//! The two commands that a cluster's tasks pipe their lines through.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::Mutex;

use super::messages::{
    Bundle, FILE_FIELD, FileFault, NamedSegment, ScoredPartition, SplitFile, decode, encode,
};
use crate::dataset::align::Bags;
use crate::ingest::input::{InputError, InputFile};
use crate::ingest::kb::Kb;
use crate::ingest::link::Annotation;
use crate::ingest::shard::{self, PARTITIONS, SplitError};
use crate::pipeline::Scoring;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::model_file::ModelFile;
use crate::util::Silent;
use crate::util::packing::unpack;

const BUFFER_BYTES: usize = 32 << 20;

/// Reads the files that the lines name, and prints their segments and then what each held.
pub fn split(lines: impl BufRead, out: impl Write + Send) -> io::Result<()> {
    let out = Mutex::new(out);
    for line in lines.lines() {
        let (_, (index, file, annotation, resources)): (
            _,
            (usize, InputFile, Annotation, Resources),
        ) = decode(&line?)?;
        let segments = Mutex::new(vec![0; PARTITIONS]);
        let parsed = shard::split(
            &file,
            &annotation,
            &resources.document_stages(),
            BUFFER_BYTES,
            &Silent,
            |segment| {
                segments.lock().expect("no panic")[segment.partition] += 1;
                let line = encode(
                    segment.partition,
                    &NamedSegment { file_name: file.name.clone(), bytes: segment.bytes },
                );
                writeln!(out.lock().expect("no panic"), "{line}")
            },
        );
        let outcome = match parsed {
            Ok(parsed) => Ok(parsed),
            Err(SplitError::Sink(error)) => return Err(error),
            Err(SplitError::Input(InputError::TooManyRejects(summary))) => {
                Err(FileFault::Rejects(*summary))
            }
            Err(other) => Err(FileFault::Other(other.to_string())),
        };
        let segments = segments.into_inner().expect("no panic");
        writeln!(
            out.lock().expect("no panic"),
            "{}",
            encode(FILE_FIELD, &SplitFile { index, outcome, segments })
        )?;
    }
    out.into_inner().expect("no panic").flush()
}

/// Scores partitions. The lines of each must come together.
pub fn score(bundle: &Path, lines: impl BufRead, mut out: impl Write) -> io::Result<()> {
    let Bundle { model, facts, selection, least_published, earlier } =
        unpack(&std::fs::read(bundle)?)?;
    let model = ModelFile::load_bytes(&model, bundle).map_err(io::Error::other)?;
    let kb = Kb::from_stored(&facts);
    let scoring = Scoring { model: &model, kb: &kb, selection, least_published, earlier: &earlier };
    let parse = |line: io::Result<String>| {
        let line = line?;
        let (partition, segment): (_, NamedSegment) = decode(&line)?;
        Ok::<_, io::Error>((
            partition.parse::<usize>().map_err(io::Error::other)?,
            segment.unpack()?,
        ))
    };
    let mut segments = lines.lines().map(parse).peekable();
    while let Some((partition, first)) = segments.next().transpose()? {
        let mut batches = vec![first];
        while let Some(same) =
            segments.next_if(|next| next.as_ref().is_ok_and(|next| next.0 == partition))
        {
            batches.push(same?.1);
        }
        let answer = ScoredPartition {
            partition,
            segments: batches.len() as u64,
            scored: scoring.score(&Bags::group(batches)).map_err(io::Error::other)?,
        };
        writeln!(out, "{}", encode(partition, &answer))?;
    }
    out.flush()
}
