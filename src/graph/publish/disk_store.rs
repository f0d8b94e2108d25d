//! A run's graphs as oxigraph's on-disk store, which opens at once however large it is.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use flate2::read::GzDecoder;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::store::Store;

use super::{Graph, Manifest, PublishError, names};
use crate::util::files::{checksum, write_step};

/// Loads the graphs that are in `folder`, and lists the store's files in the manifest.
pub(super) fn write(folder: &Path, manifest: &mut Manifest) -> Result<(), PublishError> {
    let path = folder.join(names::STORE);
    let mut write = || -> Result<(), Box<dyn Error + Send + Sync>> {
        write_step()?;
        let store = Store::open(&path)?;
        let mut loader = store.bulk_loader();
        for graph in Graph::ALL {
            let quads = GzDecoder::new(File::open(folder.join(graph.file_name()))?);
            loader.load_from_reader(RdfParser::from_format(RdfFormat::NQuads).lenient(), quads)?;
        }
        loader.commit()?;
        store.optimize()?;
        store.flush()?;
        drop(store);
        for file in fs::read_dir(&path)? {
            let name = format!("{}/{}", names::STORE, file?.file_name().display());
            manifest.checksums.insert(name.clone(), checksum(&folder.join(name))?);
        }
        Ok(())
    };
    write().map_err(|error| PublishError::writing(&path)(io::Error::other(error)))
}
