//! Writes the files of one run.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::manifest::{FORMAT_VERSION, MANIFEST_FILE, checksum};
use super::{FACTS_FILE, Graph, Iris, Manifest, PublishError, REJECTS_FILE};
use crate::base::files::write_new;
use crate::extract::{Fact, write_tsv};
use crate::input::{FileSummary, write_rejects};
use crate::kb::Kb;
use crate::model::Model;
use crate::report::Report;

/// Everything that a run publishes.
pub struct Run<'a> {
    pub facts: &'a [Fact],
    pub kb: &'a Kb,
    pub model: &'a Model,
    pub report: &'a Report,
    pub files: &'a [&'a FileSummary],
    pub iris: &'a Iris,
}

type Content<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a>;

impl Run<'_> {
    pub(super) fn write(&self, folder: &Path) -> Result<(), PublishError> {
        let model = self.model.to_bytes();
        let mut id = Xxh3::new();
        id.update(&model);
        write_tsv(self.facts, &mut id).expect("hashing cannot fail");
        let mut manifest = Manifest {
            format_version: FORMAT_VERSION,
            id: format!("{:016x}", id.digest()),
            ended: format!("{:.0}", jiff::Timestamp::now()),
            base: self.iris.base().into(),
            checksums: Default::default(),
        };
        let write = |(name, content): &(&str, Content)| {
            let path = folder.join(name);
            let sum =
                write_new(&path, |out| content(out)).and_then(|()| checksum(&File::open(&path)?));
            Ok((name.to_string(), sum.map_err(PublishError::writing(&path))?))
        };
        let checksums = self
            .contents(&model, &manifest)
            .par_iter()
            .map(write)
            .collect::<Result<_, PublishError>>()?;
        manifest.checksums = checksums;
        let path = folder.join(MANIFEST_FILE);
        write_new(&path, |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))
            .map_err(PublishError::writing(&path))
    }

    fn contents<'a>(
        &'a self,
        model: &'a [u8],
        manifest: &'a Manifest,
    ) -> Vec<(&'static str, Content<'a>)> {
        let mut contents: Vec<(_, Content)> = vec![
            ("model", Box::new(|out| out.write_all(model))),
            (FACTS_FILE, Box::new(|out| write_tsv(self.facts, out))),
            (REJECTS_FILE, Box::new(|out| write_rejects(self.files, out))),
            ("report.json", Box::new(|out| out.write_all(self.report.to_json().as_bytes()))),
            ("report.html", Box::new(|out| out.write_all(self.report.to_html().as_bytes()))),
        ];
        for graph in Graph::ALL {
            let compressed = move |out: &mut dyn Write| {
                let mut gzip = GzEncoder::new(out, Compression::new(3));
                graph.write(self, manifest, BufWriter::new(&mut gzip))?;
                gzip.try_finish()
            };
            contents.push((graph.file_name(), Box::new(compressed)));
        }
        contents
    }
}
