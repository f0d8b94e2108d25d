//! Applies a model to bags, and keeps the facts that the KB lacks.

mod absence;
mod conflicts;
mod evidence;
mod explanation;
mod fact;
mod objection;
mod plain_words;
mod probability;
mod scorer;
mod selection;
mod spelling;
mod stated;
mod time;
mod tsv;
mod verified;

pub use absence::Absence;
pub use conflicts::{kb_objection, withhold_rivals};
pub use explanation::{Explanation, FindingPart, SentencePart};
pub use fact::{Conflict, Doubting, Evidence, Fact, FactKey, Premise, fact_key};
pub use objection::Objection;
pub use probability::{Basis, Prediction};
pub use scorer::{BagScores, Buffers, Scorer};
pub use selection::{MIN_RANKED, Selection};
pub use spelling::spell_alike;
pub use stated::StatedFacts;
pub use tsv::{write_conflicts, write_tsv};
