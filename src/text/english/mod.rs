//! All the English that factmill knows: its word lists, its word classes and its inflections.

pub mod cues;
pub mod forms;
pub mod given_names;
pub mod name_words;
pub mod names;
pub mod opinion_grammar;
pub mod opinion_words;
pub mod phrases;
pub mod places;
pub mod speech;
pub mod structure;
pub mod time;
pub mod word_class;
