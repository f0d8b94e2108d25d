//! People's verdicts on facts: asking for them, keeping them, and acting on them.

mod estimate;
mod log;
mod queue;
mod sheet;
mod standing;
mod ticket;

pub use estimate::{Estimate, RunnersUp};
pub use log::{Answer, Log, LogError, Verdict};
pub use queue::{Drawn, Mirrors, Reviewable};
pub use sheet::{Filled, read_sheet, write_sheet};
pub use standing::{Standing, Totals};
pub use ticket::{Mode, Ticket};
