//! A model's file, with the extractors of the registry in it.

mod migration;

use std::path::Path;

use crate::extractors::LoadError;
use crate::ml::encoder::EncoderError;
use crate::model::{Ensemble, Model};
use crate::opinions::OpinionFilter;
use crate::pipeline::registry;
use crate::util::sections::Sections;
use crate::util::versioned::{DecodeError, FileError, Versioned};

pub struct ModelFile(Sections);

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Encoder(#[from] EncoderError),
}

impl Versioned for ModelFile {
    const KIND: &str = "model";
    const VERSION: u32 = 4;

    fn encode(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn decode(version: u32, body: &[u8]) -> Result<Self, DecodeError> {
        match version {
            3 => migration::sections_of_version_3(body).map(Self),
            Self::VERSION => Sections::from_bytes(body).map(Self),
            other => Err(DecodeError::version(other)),
        }
    }
}

impl ModelFile {
    pub fn of(model: &Model) -> Self {
        Self(model.to_sections())
    }

    pub fn load(path: &Path) -> Result<Model, ModelError> {
        Self::read(path)?.open(path)
    }

    /// `path` is for messages.
    pub fn load_bytes(bytes: &[u8], path: &Path) -> Result<Model, ModelError> {
        Self::from_bytes(bytes, path)?.open(path)
    }

    /// Also loads the pretrained models that it names.
    fn open(self, path: &Path) -> Result<Model, ModelError> {
        let open = |mut sections: Sections| {
            let model = Model::from_sections(&mut sections, &registry::kinds())?;
            let filter = OpinionFilter::load(&mut sections, &model.ensemble)?;
            sections.finish()?;
            Ok(Model { ensemble: Ensemble { filter, ..model.ensemble }, ..model })
        };
        open(self.0).map_err(|error| match error {
            LoadError::Decode(error) => error.in_file(Self::KIND, path).into(),
            LoadError::Encoder(error) => error.into(),
        })
    }
}
