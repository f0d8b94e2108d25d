//! Finds a document's names and their kinds, whether the KB has them or not.

mod cues;
mod finder;
mod kind;
mod kind_model;
mod known;
mod person;
mod shape;
mod spans;
mod tagged;
mod titles;
mod traits;

pub use cues::is_about_person;
pub use finder::{Name, NameFinder};
pub use kind::{Kind, KindScores};
pub use person::{Agreement, PersonName};
pub use shape::{
    acronym_of, as_acronym, capitalised_runs, extend_key, key_of, looks_personal, stands_alone,
    unqualified, without_legal_form,
};
