//! Reads a published run back.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::Quad;

use super::manifest::checksum;
use super::{CURRENT, FACTS_FILE, Graph, Iris, Manifest, PublishError};

pub struct StoredRun {
    folder: PathBuf,
    pub manifest: Manifest,
    pub iris: Iris,
}

impl StoredRun {
    /// The link is followed once, so all that is read comes from one run, whatever is published meanwhile.
    pub fn current(output: &Path) -> Result<Self, PublishError> {
        let current = output.join(CURRENT);
        let folder = current.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => PublishError::NoRun(output.to_owned()),
            _ => PublishError::reading(&current)(error),
        })?;
        let manifest = Manifest::read(&folder)?;
        let iris = Iris::new(&manifest.base).map_err(|_| PublishError::Damaged(folder.clone()))?;
        Ok(Self { folder, manifest, iris })
    }

    pub fn facts_tsv(&self) -> Result<File, PublishError> {
        self.open(FACTS_FILE)
    }

    pub fn quads(
        &self,
        graph: Graph,
    ) -> Result<impl Iterator<Item = Result<Quad, PublishError>> + use<>, PublishError> {
        let (file, path) = (self.open(graph.file_name())?, self.folder.join(graph.file_name()));
        // The checksum vouches for the IRIs, so they need no second check.
        let quads =
            RdfParser::from_format(RdfFormat::NQuads).lenient().for_reader(GzDecoder::new(file));
        Ok(quads.map(move |quad| quad.map_err(|_| PublishError::Damaged(path.clone()))))
    }

    /// Opens a file once its checksum is found to be right.
    fn open(&self, name: &str) -> Result<File, PublishError> {
        let path = self.folder.join(name);
        let mut file = File::open(&path).map_err(PublishError::reading(&path))?;
        let sum = checksum(&file)
            .and_then(|sum| file.rewind().map(|()| sum))
            .map_err(PublishError::reading(&path))?;
        if self.manifest.checksums.get(name) == Some(&sum) {
            Ok(file)
        } else {
            Err(PublishError::Damaged(path))
        }
    }
}
