//! Writes the files of one run.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use super::error::PublishError;
use super::graphs::Graph;
use super::manifest::{MANIFEST_FILE, Manifest};
use super::names;
use super::run::RunContents;
use super::update::write_update;
use crate::evaluate::review::write_entries;
use crate::extractors::patterns::write_as_rules;
use crate::ingest::input::write_rejects;
use crate::model::prediction::{Fact, write_conflicts, write_tsv};
use crate::opinions::write_opinions;
use crate::util::files::{checksum, write_new};
use crate::util::packing::pack;

pub type Content<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a>;

impl RunContents<'_> {
    pub(super) fn write(&self, folder: &Path, mut manifest: Manifest) -> Result<(), PublishError> {
        let write = |(name, content): &(&str, Content)| {
            let path = folder.join(name);
            let sum = write_new(&path, |out| content(out)).and_then(|()| checksum(&path));
            Ok((name.to_string(), sum.map_err(PublishError::writing(&path))?))
        };
        let checksums = self
            .contents(&manifest.id)
            .par_iter()
            .with_max_len(1)
            .map(write)
            .collect::<Result<_, PublishError>>()?;
        manifest.checksums = checksums;
        #[cfg(feature = "rocksdb")]
        super::disk_store::write(folder, &mut manifest)?;
        let path = folder.join(MANIFEST_FILE);
        write_new(&path, |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))
            .map_err(PublishError::writing(&path))
    }

    fn contents<'a>(&'a self, id: &'a str) -> Vec<(&'static str, Content<'a>)> {
        let now = (self.ledger, self.iris);
        let mut contents: Vec<(_, Content)> = vec![
            (names::MODEL, Box::new(|out| out.write_all(self.model))),
            (names::FACTS, Box::new(|out| write_tsv(self.facts, out))),
            (names::OPINIONS_TSV, Box::new(|out| write_opinions(self.opinions, out))),
            (names::OPINIONS, gzipped(|out| Ok(serde_json::to_writer(out, self.opinions)?))),
            (names::CONFLICTS, Box::new(|out| write_conflicts(self.conflicts, out))),
            (names::VERDICTS, Box::new(|out| write_entries(self.verdicts, out))),
            (names::PATTERNS, Box::new(|out| write_as_rules(self.report.patterns(), out))),
            (names::REPORT, Box::new(|out| out.write_all(self.report_files[0].as_bytes()))),
            (names::HELD_OUT, Box::new(|out| out.write_all(&pack(self.held_out)))),
            (names::SENTENCES, Box::new(|out| out.write_all(&pack(&self.sentences)))),
            (names::KB, Box::new(|out| out.write_all(&pack(&self.kb.to_facts())))),
            (
                names::CANDIDATES,
                gzipped(|out| {
                    let all: Vec<&Fact> = [self.facts, self.conflicts, self.runners_up]
                        .into_iter()
                        .flatten()
                        .collect();
                    Ok(serde_json::to_writer(out, &all)?)
                }),
            ),
            (
                names::NEW_ENTITIES,
                gzipped(|out| Ok(serde_json::to_writer(out, self.new_entities)?)),
            ),
            (names::MERGES, gzipped(|out| Ok(serde_json::to_writer(out, self.merges)?))),
            (names::BAGS, Box::new(|out| out.write_all(&pack(self.states)))),
            (names::LEDGER, gzipped(|out| Ok(serde_json::to_writer(out, self.ledger)?))),
            (names::CHANGES, gzipped(|out| Ok(serde_json::to_writer(out, self.changes)?))),
            (names::UNDO, Box::new(move |out| write_update(now, self.before, out))),
            (names::UPDATE, Box::new(move |out| write_update(self.before, now, out))),
            (names::REJECTS, Box::new(|out| write_rejects(self.files, out))),
            (names::REPORT_PAGE, Box::new(|out| out.write_all(self.report_files[1].as_bytes()))),
        ];
        contents.extend(
            Graph::ALL
                .map(|graph| (graph.file_name(), gzipped(move |out| graph.write(self, id, out)))),
        );
        contents
    }
}

pub fn gzipped<'a>(write: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a) -> Content<'a> {
    Box::new(move |out| {
        let mut buffered =
            BufWriter::with_capacity(1 << 16, GzEncoder::new(out, Compression::new(2)));
        write(&mut buffered)?;
        buffered.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
    })
}
