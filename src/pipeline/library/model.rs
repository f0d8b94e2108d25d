//! A trained model, and extraction with it.

use std::path::Path;

use super::document::Document;
use crate::graph::report::Report;
use crate::model;
use crate::model::prediction::{Fact, Selection};
use crate::pipeline::config::Config;
use crate::pipeline::error::Error;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::job::with_job;
use crate::pipeline::model_file::{ModelError, ModelFile};
use crate::pipeline::threads::on_threads;
use crate::util::settings::within;
use crate::util::versioned::Versioned;

/// A trained model, with the settings that give it a KB.
///
/// ```
/// use factmill::{Config, Document, Model};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("model");
/// let config = Config::from_file("factmill.toml")?;
/// factmill::train(&config)?.save(&path)?;
///
/// let model = Model::load(&path)?.with_kb(&config);
/// let document = Document::new("Quillworks was founded by Ada Venn.")
///     .with_mention(0..10, "Quillworks", "ORG")
///     .with_mention(26..34, "Ada_Venn", "PER");
/// let facts = model.extract(&[document])?;
/// assert_eq!(facts[0].triple(), ["founder", "Quillworks", "Ada_Venn"]);
/// # Ok::<(), factmill::Error>(())
/// ```
pub struct Model {
    pub(crate) trained: model::Model,
    /// None for one that was loaded.
    pub(crate) report: Option<Report>,
    config: Config,
}

/// Learns from the KB and the corpus, and publishes nothing. The model keeps that KB for [`Model::extract`].
///
/// ```
/// use factmill::{Config, Document};
///
/// let (mut facts, mut documents) = (Vec::new(), Vec::new());
/// for number in 10..90 {
///     let (person, town) = (format!("Person{number}"), format!("Town{number}"));
///     let verb = if number % 2 == 0 { "was born in" } else { "once visited" };
///     let text = format!("{person} {verb} {town}.");
///     let town_bytes = text.len() - 7..text.len() - 1;
///     documents.push(Document::new(text).with_mention(0..8, &person, "").with_mention(town_bytes, &town, ""));
///     if number % 2 == 0 && number % 16 != 0 {
///         facts.push(["born_in".to_owned(), person, town]);
///     }
/// }
/// let mut config = Config::default();
/// config.add_facts("births", &facts)?;
/// config.add_documents("lives", &documents)?;
///
/// let found = factmill::train(&config)?.extract(&documents)?;
/// assert_eq!(found.len(), 5);
/// # Ok::<(), factmill::Error>(())
/// ```
pub fn train(config: &Config) -> Result<Model, Error> {
    on_threads(config, || {
        let settings = config.training_settings()?;
        let resources = config.resources(&settings)?;
        let sources = config.training_sources()?;
        let (trained, report) =
            with_job(config, &sources, &resources, |job| job.train(&settings, &resources))?;
        Ok(Model { trained, report: Some(report), config: config.clone() })
    })
}

impl Model {
    /// Reads a file that [`Model::save`] or `factmill train` wrote, or a run's `model`. It has no KB yet.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self {
            trained: ModelFile::load(path.as_ref())?,
            report: None,
            config: Config::default(),
        })
    }

    /// It replaces a model at that path, and no other file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(ModelFile::of(&self.trained).save(path.as_ref()).map_err(ModelError::from)?)
    }

    /// Extracts with the KB and the verdicts of these settings. Give it the KB that it was trained with:
    /// that makes its probabilities better, and gives it the names to link plain text by.
    #[must_use]
    pub fn with_kb(self, config: &Config) -> Self {
        Self { config: config.clone(), ..self }
    }

    /// The relations that it can find.
    pub fn relations(&self) -> Vec<&str> {
        self.trained.targets.all.iter().map(|target| target.relation.as_str()).collect()
    }

    /// The accepted facts that the KB lacks, with their evidence, by relation and then from the surest down.
    ///
    /// Each call reads the KB again, so give it many documents at once.
    pub fn extract(&self, documents: &[Document]) -> Result<Vec<Fact>, Error> {
        let mut config = self.config.clone();
        config.corpus.clear();
        config.in_memory.corpus.clear();
        config.add_documents("documents", documents)?;
        self.select(&config, Selection::Candidates { min_probability: None, has_evidence: true })
    }

    /// The same for the corpus and the KB of some settings, without evidence. With `min_probability`
    /// it also returns the candidates from there up that are not accepted.
    pub fn extract_corpus(
        &self,
        config: &Config,
        min_probability: Option<f64>,
    ) -> Result<Vec<Fact>, Error> {
        if let Some(probability) = &min_probability {
            within("min-probability", probability, &(0.0..=1.0)).map_err(Error::Usage)?;
        }
        self.select(config, Selection::Candidates { min_probability, has_evidence: false })
    }

    fn select(&self, config: &Config, selection: Selection) -> Result<Vec<Fact>, Error> {
        on_threads(config, || {
            let mut resources = Resources::of_model(&self.trained);
            resources.keeps_documents &= !config.training.stated_only;
            with_job(config, &config.sources(false)?, &resources, |job| {
                job.extract(&self.trained, selection)
            })
        })
    }
}
