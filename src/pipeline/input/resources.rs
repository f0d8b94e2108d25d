//! What the user brings to a training besides the KB and the corpus.

use serde::{Deserialize, Serialize};

use crate::dataset::TrainingSettings;
use crate::dataset::align::{Schema, Skipped, Summary, Targets, choose_targets};
use crate::extractors::rules::{self, RuleExtractor, Rules};
use crate::ingest::corpus::{DocumentStage, Sectioning};
use crate::ingest::kb::Kb;
use crate::model::Model;
use crate::opinions::lexicon::Lexicon;
use crate::opinions::screen::ActiveScreens;
use crate::opinions::{self, AuthorOpinions, OpinionExtractor};
use crate::util::hash;
use crate::util::packing::pack;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Resources {
    pub rules: Rules,
    /// With one, opinions are found and kept apart from the facts.
    pub lexicon: Option<Lexicon>,
    pub screens: ActiveScreens,
    /// Whether documents are kept whole too, so that facts can be inferred from them.
    pub keeps_documents: bool,
    /// A model's, so that it reads new text as it read the old.
    #[serde(skip)]
    pub name_finder: Option<Vec<u8>>,
}

impl Resources {
    /// Those that reading a corpus for a model needs.
    pub fn of_model(model: &Model) -> Self {
        let rules =
            model.ensemble.find::<RuleExtractor>().map(|(_, extractor)| extractor.rules.clone());
        let lexicon = model
            .ensemble
            .find::<OpinionExtractor>()
            .map(|(_, extractor)| extractor.lexicon.clone());
        Self {
            rules: rules.unwrap_or_default(),
            lexicon,
            keeps_documents: model.documents.is_some(),
            name_finder: model.name_finder.clone(),
            ..Self::default()
        }
    }

    /// What a training with these settings uses. Vetoes hold whatever the extractors.
    pub fn selected_by(self, settings: &TrainingSettings) -> Self {
        if settings.selects(rules::KIND.name) {
            self
        } else {
            Self { rules: self.rules.vetoes(), ..self }
        }
    }

    /// A hash of all that they do.
    pub fn digest(&self) -> String {
        format!("{:016x}", hash::bytes(&pack(&(&self.rules, &self.lexicon, &self.screens))))
    }

    /// The relations to find, and those that are skipped.
    pub fn targets(
        &self,
        alignment: &Summary,
        kb: &Kb,
        schema: &Schema,
    ) -> (Targets, Vec<Skipped>) {
        let opinions = if self.lexicon.is_some() { &opinions::RELATIONS[..] } else { &[] };
        let asserted = [&self.rules.asserted_relations(), opinions].concat();
        let (mut targets, skipped) = choose_targets(alignment, kb, schema, &asserted);
        // Whatever a small KB suggests, a holder may have many opinions, and they need not be mutual.
        for target in
            targets.all.iter_mut().filter(|target| opinions.contains(&target.relation.as_str()))
        {
            target.one_object &= target.one_object_declared;
            target.symmetric = schema
                .get(&target.relation)
                .and_then(|declared| declared.symmetric)
                .unwrap_or(false);
        }
        (targets, skipped)
    }

    /// The part that [`Self::document_stages`] needs.
    pub fn for_reading(&self) -> Self {
        Self {
            rules: self.rules.taking_phrases(),
            lexicon: self.lexicon.clone(),
            keeps_documents: self.keeps_documents,
            ..Self::default()
        }
    }

    pub fn document_stages(&self) -> Vec<Box<dyn DocumentStage>> {
        let phrases = self.rules.phrase_finder().map(|finder| Box::new(finder) as _);
        let authors = self.lexicon.clone().map(|lexicon| Box::new(AuthorOpinions(lexicon)) as _);
        let sections = self.keeps_documents.then(|| Box::new(Sectioning) as _);
        [phrases, authors, sections].into_iter().flatten().collect()
    }
}
