//! Tokens, sentences, and the little English grammar that factmill knows.

mod analysis;
pub mod factuality;
mod forms;
mod phrases;
mod sentences;
mod tokens;
mod values;
mod word_class;

pub use analysis::{Analysis, tokens_at};
pub use forms::{forms, singular};
pub use phrases::{insertion_at, is_modifier, is_plural, name_at, noun_phrases};
pub use sentences::split_sentences;
pub use tokens::{STEM_CHARS, Shape, Token, tokens, tokens_before, tokens_in, word_hash};
pub use values::{DATE_KIND, NUMBER_KIND, date_id, number_id, values, whole_value};
pub use word_class::{RELATIVES, WordClass, is_pronoun};
