//! What the user brings to a training besides the KB and the corpus.

use serde::{Deserialize, Serialize};

use crate::dataset::align::{Schema, Skipped, Summary, Targets, choose_targets};
use crate::extractors::rules::Rules;
use crate::ingest::corpus::PhraseFinder;
use crate::ingest::kb::Kb;
use crate::opinions;
use crate::opinions::lexicon::Lexicon;
use crate::opinions::screen::ActiveScreens;
use crate::util::hash;
use crate::util::packing::pack;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Resources {
    pub rules: Rules,
    /// With one, opinions are found and kept apart from the facts.
    pub lexicon: Option<Lexicon>,
    pub screens: ActiveScreens,
}

impl Resources {
    /// A hash of all that it does.
    pub fn digest(&self) -> String {
        format!("{:016x}", hash::bytes(&pack(self)))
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
        for own in targets.all.iter_mut().filter(|own| opinions.contains(&own.relation.as_str())) {
            own.one_object &= own.one_object_declared;
            own.symmetric =
                schema.get(&own.relation).and_then(|own| own.symmetric).unwrap_or(false);
        }
        (targets, skipped)
    }

    /// The part that reading a corpus needs.
    pub fn for_reading(&self) -> Self {
        Self {
            rules: self.rules.taking_phrases(),
            lexicon: self.lexicon.clone(),
            ..Self::default()
        }
    }

    pub fn phrase_finder(&self) -> Option<Box<dyn PhraseFinder>> {
        let authors = self.lexicon.clone().map(|own| Box::new(own) as _);
        let all: Vec<_> = self.rules.phrase_finder().into_iter().chain(authors).collect();
        (!all.is_empty()).then(|| Box::new(all) as _)
    }
}
