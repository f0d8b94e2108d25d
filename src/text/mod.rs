//! Tokens, sentences, and the little English grammar that factmill knows.

mod analysis;
mod doubt;
pub mod english;
pub mod factuality;
mod period;
mod phrases;
mod sentences;
pub mod structure;
mod tokens;
mod values;
mod words;

pub use analysis::{Analysis, tokens_at};
pub use doubt::Doubt;
pub use english::forms::{forms, is_plural, singular};
pub use english::word_class::{WordClass, is_pronoun};
pub use period::Period;
pub use phrases::{insertion_at, is_modifier, name_at, noun_phrases};
pub use sentences::{HOLE, split_sentences};
pub use tokens::{STEM_CHARS, Shape, Token, tokens, tokens_in, word_hash};
pub use values::{DATE_KIND, DecimalMark, NUMBER_KIND, Value, date_id, number_id, values};
pub use words::{MAX_ASIDE_TOKENS, Words};
