//! People's verdicts on facts: asking for them, keeping them, and acting on them.

mod effective;
mod estimate;
mod item;
mod log;
mod mirrors;
mod queue;
mod sheet;

pub use effective::{EffectiveVerdicts, Totals};
pub use estimate::{Estimate, RunnersUp};
pub use item::{Mode, ReviewItem};
pub use log::{Answer, Log, LogError, Verdict};
pub use mirrors::Mirrors;
pub use queue::{Drawn, Reviewable};
pub use sheet::{read_sheet, write_sheet};
