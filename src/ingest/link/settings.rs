//! How text without links is linked.

use serde::{Deserialize, Serialize};

use crate::ml::encoder::Pretrained;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkSettings {
    pub coreference: bool,
    /// Whether a tagger is trained from the corpus's own links.
    pub tagger_from_links: bool,
    /// Whether a name that the KB lacks becomes an entity.
    pub new_entities: bool,
    /// A token classifier in the place of a trained tagger.
    pub neural_tagger: Option<Pretrained>,
    /// The name of one to take if there is neither. It is fetched only if some text has no links.
    pub recommended_tagger: Option<String>,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self {
            coreference: true,
            tagger_from_links: false,
            new_entities: true,
            neural_tagger: None,
            recommended_tagger: None,
        }
    }
}
