//! What each command does, apart from its flags and its printing.

pub mod check;
pub mod convert;
pub mod experiment;
pub mod explain;
pub mod guards;
pub mod nightly;
pub mod test_set;
pub mod typed_sentence;
