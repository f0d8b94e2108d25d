//! `factmill train` and `factmill extract`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::failure::Failure;
use super::summary;
use crate::Model;
use crate::ml::encoder;
use crate::model::prediction::write_tsv;
use crate::pipeline::ModelFile;
use crate::util::versioned::Versioned;

pub fn train(path: &Path, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let mut config = context.config.clone();
    config.training_sources()?;
    ModelFile::check_destination(path)?;
    config.rejects_folder = path.parent().map(PathBuf::from);
    // A training that is cut off goes on from what it left here.
    let beside = PathBuf::from(format!("{}.tmp", path.display()));
    config.neural_cache.get_or_insert(beside.clone());

    let model = crate::train(&config)?;
    model.save(path)?;
    if context.config.neural_cache.is_none() && model.trained.ensemble.caches().next().is_some() {
        encoder::clear(&beside, false);
    }
    summary::training(model.report.as_ref().expect("it was just trained"), out)?;
    Ok(writeln!(out, "\nSaved the model to {}", path.display())?)
}

pub fn extract(
    path: &Path,
    min_probability: Option<f64>,
    context: &Context,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let facts = Model::load(path)?.extract_corpus(&context.config, min_probability)?;
    Ok(write_tsv(&facts, out)?)
}
