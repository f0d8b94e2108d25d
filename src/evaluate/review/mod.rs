//! People's verdicts on facts: asking for them, keeping them, and acting on them.

mod accounting;
mod assignments;
mod cell_edits;
mod consensus;
mod effective;
mod estimate;
mod import;
mod item;
mod kb_scope;
mod log;
mod mirrors;
mod queue;
mod sheet;
mod verdict;

pub use accounting::{Accounting, Entry, Mismatch, Outcome, write_entries};
pub use assignments::{Assignee, Assignments};
pub use consensus::Status;
pub use effective::{EffectiveVerdicts, Totals};
pub use estimate::RunnersUp;
pub use import::Import;
pub use item::{Mode, ReviewItem};
pub use kb_scope::KbScope;
pub use log::{Log, LogError};
pub use mirrors::Mirrors;
pub use queue::{Drawn, Reviewable};
pub use sheet::{is_review_sheet, read_sheet, write_sheet};
pub use verdict::{Answer, Flaw, Verdict, random_id};
