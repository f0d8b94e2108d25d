//! What the forward pass is used for.

mod answers;
mod entailment;
mod names;
mod pairs;
mod sentences;

pub use answers::Answers;
pub use entailment::Entailment;
pub use names::Names;
pub use pairs::Pairs;
pub use sentences::Sentences;
