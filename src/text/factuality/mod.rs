//! Tells what an English sentence asserts from what it negates, asks, supposes, plans or hears.
//!
//! A *cue* is a word such as "never" or "rumoured", and its *scope* is the words that it governs.

mod cues;
mod link;
mod scopes;
mod speaker;

pub use link::{LinkDoubt, find_link_doubt};
pub use scopes::{Scope, scopes};
pub use speaker::speaker;
