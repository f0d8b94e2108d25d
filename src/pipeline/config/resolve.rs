//! Turns the settings into what a job works with, and loads the files and the models that they name.

use std::collections::BTreeSet;
use std::path::Path;

use oxigraph::model::NamedNode;

use super::file::DEFAULT_FILE;
use super::items::{ExtractorName, Mentions, ModelName};
use super::{Config, ScreenSetting};
use crate::dataset::{NeuralSettings, QuestionSettings, TrainingSettings, VerifierSettings};
use crate::extractors::{classifier, rules};
use crate::graph::publish::Iris;
use crate::graph::publish::vocabulary::STANDARD_PREFIXES;
use crate::ingest::input::checked_id;
use crate::ingest::kb::{Choice, KbSettings};
use crate::ingest::link::LinkSettings;
use crate::ml::encoder::{Pretrained, Task, Tuning};
use crate::opinions::lexicon::read_lexicons;
use crate::opinions::screen::{ActiveScreen, ActiveScreens, Screen};
use crate::pipeline::error::Error;
use crate::pipeline::input::resources::Resources;
use crate::pipeline::input::sources::{ReadSettings, Sources};
use crate::pipeline::memory::Memory;
use crate::util::Progress;
use crate::util::toml_file::Faults;

/// `docs/benchmarks.md` has the models that were compared with these.
const RECOMMENDED_VERIFIER: &str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0";
const RECOMMENDED_ENCODER: &str = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33";
const RECOMMENDED_TAGGER: &str = "dslim/bert-base-NER";

/// Downloads it if need be, and checks it, so that a mistake shows before the corpus is read. A folder is
/// stored by its whole path, so that a model can be used from anywhere.
pub fn find_model(name: &str, task: Task, progress: &dyn Progress) -> Result<Pretrained, Error> {
    let folder = Path::new(name).canonicalize().ok().filter(|path| path.is_dir());
    let announce = || progress.tell(&format!("Downloading the model {name}"));
    Ok(Pretrained::find(folder.as_deref().and_then(Path::to_str).unwrap_or(name), task, &announce)?)
}

impl Config {
    /// There may be no KB and no corpus among them.
    pub(crate) fn any_sources(&self) -> Result<Sources, Error> {
        let mut relations = Choice::default();
        for chosen in &self.relations {
            let (name, source) = chosen
                .split_once('=')
                .map_or((None, &**chosen), |(name, source)| (Some(name), source));
            let checked = |id| checked_id(id, "name of a chosen relation").map_err(Error::Usage);
            relations.add(&expanded(checked(source)?), name.map(checked).transpose()?);
        }
        let neural_tagger = self
            .neural_tagger
            .as_ref()
            .map(|name| find_model(&name.0, Task::Names, self.progress()));
        let tagger = if neural_tagger.is_some() { None } else { self.tagger.as_ref() };
        let link = LinkSettings {
            coreference: self.coreference,
            new_entities: self.new_entities,
            tagger_from_links: tagger.is_some_and(|tagger| tagger.file().is_none()),
            recommended_tagger: (self.pretrained && tagger.is_none() && neural_tagger.is_none())
                .then(|| RECOMMENDED_TAGGER.into()),
            neural_tagger: neural_tagger.transpose()?,
        };
        let kb = KbSettings {
            kb_columns: self.kb_columns,
            kb_relation: self.kb_relation.clone(),
            relations,
            language: self.language.clone(),
        };
        Ok(Sources {
            kb: self.kb.clone(),
            corpus: self.corpus.clone(),
            verdicts: self.verdicts.clone(),
            tagger: tagger.and_then(|tagger| tagger.file().cloned()),
            kb_format: self.kb_format,
            corpus_format: self.corpus_format,
            in_memory: self.in_memory.clone(),
            iris: self.iris()?,
            reading: ReadSettings { kb, link },
        })
    }

    pub(crate) fn sources(&self, needs_kb: bool) -> Result<Sources, Error> {
        let sources = self.any_sources()?;
        let missing = if needs_kb && !sources.has_kb() {
            "kb"
        } else if !sources.has_corpus() {
            "corpus"
        } else {
            return Ok(sources);
        };
        Err(Error::Usage(format!(
            "give --{missing} PATH, or set {missing} in {DEFAULT_FILE}; `factmill init` writes a sample to start from"
        )))
    }

    pub(crate) fn memory(&self) -> Memory {
        self.memory.map_or_else(Memory::half_of_machine, |size| Memory { bytes: size.as_u64() })
    }

    /// Opinions, and relations that say what they are, can be found without a KB.
    pub(crate) fn training_sources(&self) -> Result<Sources, Error> {
        self.sources(!self.opinions && !self.training.has_says())
    }

    pub(crate) fn iris(&self) -> Result<Iris, Error> {
        let mut iris = Iris::new(&self.base, self.relation_iris.clone()).map_err(Error::Usage)?;
        if let Some(graph) = &self.update_graph {
            let refusal = |error| {
                Error::Usage(format!(
                    "update_graph must be an absolute IRI, and {graph} is none: {error}"
                ))
            };
            iris.update_graph = Some(NamedNode::new(graph).map_err(refusal)?);
        }
        Ok(iris)
    }

    fn model_name<'a>(
        &self,
        named: &'a Option<ModelName>,
        recommended: &'a str,
    ) -> Option<&'a str> {
        named.as_ref().map(|name| &*name.0).or(self.pretrained.then_some(recommended))
    }

    /// In a form that is equal for settings that mean the same.
    pub(crate) fn training_settings(&self) -> Result<TrainingSettings, Error> {
        if self.given.contains("penalty_strength") && !self.given.contains("penalty") {
            return Err(Error::Usage("a penalty's strength needs a penalty: l1 or l2".into()));
        }
        let mut settings = self.training.clone();
        settings.without_features.sort_unstable();
        settings.without_features.dedup();
        let selected =
            ExtractorName::all().into_iter().filter(|name| self.extractors.contains(name));
        settings.extractors = selected.map(|name| name.0).collect();

        let has_classifier = settings.selects(classifier::KIND.name);
        if let Some(name) = self
            .model_name(&self.neural, RECOMMENDED_ENCODER)
            .filter(|_| has_classifier || self.neural.is_some())
        {
            if !has_classifier {
                return Err(Error::Usage("the classifier chooses what the encoder reads, so it must be among the extractors".into()));
            }
            let masks = self.neural_mentions == Mentions::Masked;
            settings.neural = Some(NeuralSettings {
                model: find_model(name, Task::Pairs, self.progress())?,
                tuning: Tuning { layers: self.neural_layers.0, masks, epochs: self.neural_epochs },
                budget: self.neural_budget,
            });
        }
        if let Some(name) = self.model_name(&self.verifier, RECOMMENDED_VERIFIER) {
            let model = find_model(name, Task::Entailment, self.progress())?;
            settings.verifier = Some(VerifierSettings { model, budget: self.verifier_budget });
        } else {
            for (relation, declared) in &mut settings.schema {
                if !std::mem::take(&mut declared.says).is_empty() {
                    self.progress()
                        .warn(&format!("what {relation} says is used only with --pretrained"));
                }
            }
        }
        if settings.schema.values().any(|declared| declared.question.is_some()) {
            let model = find_model(&self.question_model.0, Task::Answers, self.progress())?;
            settings.questions =
                Some(QuestionSettings { model, threshold: self.question_threshold });
        }
        tracing::debug!(?settings, "training with");
        Ok(settings)
    }

    /// Leaves out whatever has a fault.
    pub(crate) fn load_resources(&self) -> Result<(Resources, Faults), Error> {
        let (rules, mut faults) = rules::load(&self.rules);
        let lexicon = if self.opinions { Some(read_lexicons(&self.lexicon)?.into()) } else { None };
        let mut screens = ActiveScreens::default();
        for setting in &self.screens {
            screens.0.extend(activate(setting).map_err(|cause| faults.add(&setting.model, cause)));
        }
        Ok((
            Resources {
                rules,
                lexicon,
                screens,
                keeps_documents: !self.training.stated_only,
                name_finder: None,
            },
            faults,
        ))
    }

    pub(crate) fn resources(&self, settings: &TrainingSettings) -> Result<Resources, Error> {
        let (resources, faults) = self.load_resources()?;
        let what = if self.screens.is_empty() { "rules" } else { "rules or the screens" };
        let resources = faults.or(resources).map_err(|faults| Error::Resources { what, faults })?;
        let asserts_nothing =
            resources.rules.asserted_relations().is_empty() && resources.lexicon.is_none();
        if settings.extractors == [rules::KIND.name] && asserts_nothing {
            return Err(Error::Usage(
                "rules are the only extractor, and none asserts a fact; give --rules PATH".into(),
            ));
        }
        Ok(resources.selected_by(settings))
    }
}

fn activate(setting: &ScreenSetting) -> Result<ActiveScreen, String> {
    let screen = Screen::load(&setting.model).map_err(|error| error.to_string())?;
    let places = |classes: &[String]| {
        let places: BTreeSet<usize> =
            classes.iter().map(|class| screen.class(class)).collect::<Result<_, _>>()?;
        if !classes.is_empty() && places.len() == screen.classes.len() {
            return Err(
                "the settings name all of its classes, so no sentence would pass".to_owned()
            );
        }
        Ok(Vec::from_iter(places))
    };
    let (no_evidence, reverse) = (places(&setting.no_evidence)?, places(&setting.reverse)?);
    Ok(ActiveScreen { screen, no_evidence, reverse, threshold: setting.threshold })
}

/// A name with a common prefix, such as `dbo:spouse`, as its IRI.
fn expanded(name: &str) -> String {
    let expand = |(prefix, namespace): (&str, &str)| {
        Some(format!("{namespace}{}", name.strip_prefix(prefix)?.strip_prefix(':')?))
    };
    STANDARD_PREFIXES.into_iter().find_map(expand).unwrap_or(name.into())
}
