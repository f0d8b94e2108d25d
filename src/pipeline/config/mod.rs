//! Everything that a user can set. Those that decide what is learned are in `dataset/settings.rs`.

mod file;
mod items;
mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use bytesize::ByteSize;

use super::error::Error;
use super::input::sources::InMemory;
use crate::dataset::TrainingSettings;
use crate::graph::publish::DEFAULT_BASE;
use crate::ingest::input::NamedFormat;
use crate::ingest::kb::{ColumnOrder, KbSettings};
use crate::ingest::link::LinkSettings;
use crate::util::settings::{Form, Rule, Setting, settings};
use crate::util::toml_file::nearest;
use crate::util::{Progress, Traced};
use items::{ExtractorName, Layers, Mentions, ModelName, TaggerSource, check_base, check_language};

pub use file::DEFAULT_FILE;
pub use resolve::find_model;

settings! {
    /// The settings of a job, which are those of `factmill.toml`.
    ///
    /// The common ones are fields. [`Config::set`] sets any by its key, and [`Config::from_file`]
    /// also reads the schema and the screens.
    ///
    /// ```
    /// let mut config = factmill::Config::default();
    /// config.kb.push("facts.tsv".into());
    /// config.training.beta = 1.0;
    /// config.set("extractors", "classifier,rules")?;
    /// assert!(config.set("kb_coverage", "2").is_err());
    /// # Ok::<(), factmill::Error>(())
    /// ```
    #[derive(Clone)]
    pub struct Config {
        /// A table of triples, RDF, or a dump of Wikidata, Freebase or a wiki; or a folder of them.
        pub kb: Vec<PathBuf> = Vec::new(), flag = Inputs "PATH";
        /// JSON Lines, pair TSV, Wikilinks, HTML, WARC, a wiki dump or plain text; or a folder of
        /// them.
        pub corpus: Vec<PathBuf> = Vec::new(), flag = Inputs "PATH";
        /// The format of all the KB's files. Unset, each file's first bytes tell.
        pub(crate) kb_format: Option<NamedFormat> = None, flag = Inputs "FORMAT";
        /// The format of all the corpus's files. Unset, each file's first bytes tell.
        pub(crate) corpus_format: Option<NamedFormat> = None, flag = Inputs "FORMAT";
        /// The columns of a KB without a header, such as subject,relation,object. Unset, the data
        /// tells.
        pub(crate) kb_columns: Option<ColumnOrder> = None, flag = Inputs "NAMES";
        /// The relation of a KB table that has only two columns, for the subject and the object.
        pub kb_relation: Option<String> = None, flag = Inputs "NAME";
        /// Read only these relations, with commas between them; NEW=OLD renames one.
        pub relations: Vec<String> = Vec::new(), flag = Inputs "NAMES";
        /// That of a dump's names and Wikipedia titles.
        pub language: String = KbSettings::default().language, check = check_language as Rule<_>;
        /// Whether a document's links are carried on to surnames, short forms and clear pronouns.
        pub coreference: bool = LinkSettings::default().coreference;
        /// Whether a name that the KB lacks becomes an entity.
        pub new_entities: bool = LinkSettings::default().new_entities;
        /// Train a name tagger for unlinked text on this CoNLL file, or with `links` on the
        /// corpus's own.
        pub(crate) tagger: Option<TaggerSource> = None, flag = Inputs "FILE";
        /// Find names with this token classifier in its place: a Hugging Face name or a folder.
        pub(crate) neural_tagger: Option<ModelName> = None, flag = Inputs "MODEL";
        /// The memory to use, such as 2GiB, which never changes the result. Unset, it is half of
        /// the machine's.
        pub(crate) memory: Option<ByteSize> = None, flag = Inputs "SIZE";
        /// The file of the reviewers' verdicts. Unset, it is factmill-verdicts.jsonl beside the KB.
        pub verdicts: Option<PathBuf> = None, flag = Verdicts "FILE";

        /// A TOML file of hand rules, or a folder of them.
        pub rules: Vec<PathBuf> = Vec::new(), flag = Resources "PATH";
        /// Find who thinks what of whom, and keep that apart from the facts.
        pub opinions: bool = false, flag = Resources "";
        /// More words of opinion: a file from `factmill lexicon`, VADER's or Hu and Liu's; or a
        /// folder.
        pub lexicon: Vec<PathBuf> = Vec::new(), flag = Resources "PATH";

        /// The folder of the published runs.
        pub output: PathBuf = "output".into(), flag = Output "DIR";
        /// Publish the largest set of facts whose expected precision is at least this, such as 0.9.
        pub min_precision: Option<f64> = None, flag = Publishing "P", check = 0.05..=1.0;
        /// How many runs to keep.
        pub keep_runs: usize = 7, flag = Publishing "N", check = 1..=100_000;
        /// The start of the IRIs of ids that are not IRIs.
        pub base: String = DEFAULT_BASE.into(),
            flag = Publishing "IRI", check = check_base as Rule<_>;
        /// The named graph that update.ru and undo.ru change. Unset, they change the default graph.
        pub update_graph: Option<String> = None, flag = Publishing "IRI";
        /// The threads to use, which never changes the result. Unset, there is one for each core.
        pub threads: Option<usize> = None, flag = General "N", check = 1..=1024;

        /// The extractors to use, with commas between them.
        pub(crate) extractors: Vec<ExtractorName> = ExtractorName::all(), flag = Training "NAMES";
        /// Use the recommended pretrained models, a verifier, an encoder and a tagger. They are
        /// downloaded once, and take minutes where the rest takes seconds.
        pub pretrained: bool = false, flag = Neural "";
        /// Ask this entailment model whether the evidence implies each fact: a Hugging Face name or
        /// a folder.
        pub(crate) verifier: Option<ModelName> = None, flag = Neural "MODEL";
        /// The most candidates of the training sample that it reads.
        pub(crate) verifier_budget: usize = 20_000, flag = Neural "N", check = 100..=10_000_000;
        /// Ask this encoder about the hard cases: a Hugging Face name or a folder.
        pub(crate) neural: Option<ModelName> = None, flag = Neural "MODEL";
        /// Fine-tune so many of its top layers, or `all`. With none, only a head is trained.
        pub(crate) neural_layers: Layers = Layers(0), flag = Neural "N";
        /// The most sentences of the training sample that it reads.
        pub(crate) neural_budget: usize = 40_000, flag = Neural "N", check = 100..=10_000_000;
        /// Whether it sees the names, or only their types.
        pub(crate) neural_mentions: Mentions = Mentions::Marked, flag = Neural "HOW";
        /// Its passes over the sentences. Unset, they follow their number.
        pub(crate) neural_epochs: Option<usize> = None, check = 1..=100;
        /// The folder in which pretrained models keep what they have computed.
        pub(crate) neural_cache: Option<PathBuf> = None;
        /// The model that answers the schema's questions.
        pub(crate) question_model: ModelName =
            ModelName("distilbert/distilbert-base-cased-distilled-squad".into());
        /// A less sure answer is none.
        pub(crate) question_threshold: f64 = 0.5, check = 0.01..=0.9;
    }
    with {
        /// Those that decide what is learned.
        pub training: TrainingSettings,
        /// Whether [`run`](crate::run) skips training, and rescores only the pairs that changed.
        pub keep_model: bool,
        /// Whether it publishes even if nothing changed, the result looks wrong, or a rollback
        /// holds.
        pub force: bool,
        pub(crate) screens: Vec<ScreenSetting>,
        pub(crate) relation_iris: BTreeMap<String, String>,
        pub(crate) in_memory: InMemory,
        /// That of the settings file.
        pub(crate) folder: PathBuf,
        /// The keys that a file, a flag or [`Config::set`] has given.
        pub(crate) given: BTreeSet<&'static str>,
        /// Where a job that publishes nothing leaves the bad rows of its inputs.
        pub(crate) rejects_folder: Option<PathBuf>,
        /// None reports to `tracing`.
        pub(crate) progress: Option<Arc<dyn Progress>>,
    }
    including training
}

/// One `[[screen]]` table.
#[derive(Clone)]
pub struct ScreenSetting {
    pub model: PathBuf,
    pub no_evidence: Vec<String>,
    pub reverse: Vec<String>,
    pub threshold: f32,
}

impl Config {
    /// Sets a setting by its key in `factmill.toml`. The value is written as for its flag, so a list
    /// of names has commas between them, and a list of paths gets this one path.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let has_commas = |setting: &Setting| {
            setting.key == key && setting.slot.is_list() && setting.slot.form() == Form::Word
        };
        let texts: Vec<&OsStr> = if self.settings().iter().any(has_commas) {
            value.split(',').map(OsStr::new).collect()
        } else {
            vec![value.as_ref()]
        };
        self.set_items(key, key, &texts)
    }

    /// `name` is what a message calls the setting.
    pub(crate) fn set_items(
        &mut self,
        key: &str,
        name: &str,
        texts: &[&OsStr],
    ) -> Result<(), Error> {
        let mut settings = self.settings();
        let Some(setting) = settings.iter_mut().find(|setting| setting.key == key) else {
            let near = nearest(key, settings.iter().map(|setting| setting.key));
            let hint = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            return Err(Error::Usage(format!("there is no setting {key}{hint}")));
        };
        setting.slot.parse(name, texts).map_err(Error::Usage)?;
        let key = setting.key;
        drop(settings);
        self.given.insert(key);
        // The tagger that is named last takes the other's place.
        if key == "tagger" {
            self.neural_tagger = None;
        }
        Ok(())
    }

    /// A program can write any value into a field.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.clone()
            .settings()
            .iter()
            .try_for_each(|setting| setting.slot.check(setting.key))
            .map_err(Error::Usage)
    }

    pub(crate) fn progress(&self) -> &dyn Progress {
        self.progress.as_deref().unwrap_or(&Traced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_name_every_setting() {
        let manual =
            [include_str!("../../../docs/commands.md"), include_str!("../../../docs/neural.md")]
                .concat();
        for Setting { key, .. } in Config::default().settings() {
            assert!(manual.contains(&format!("`{key}`")), "docs/commands.md lacks {key}");
        }
    }
}
