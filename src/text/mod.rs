//! Tokens and sentences.

mod sentences;
mod tokens;

pub use sentences::split_sentences;
pub use tokens::{Shape, Token, tokens, tokens_before};
