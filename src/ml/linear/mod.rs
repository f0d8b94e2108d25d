//! The numerics that the classifier and the stacker share.
//!
//! Every operation works lane by lane, in one order, without fused multiply-add. So the vector and
//! the plain code give the same bits, and results are the same on every machine.

mod adagrad;
mod block;
mod loss;
mod packed;
mod prefetch;

pub use adagrad::Adagrad;
pub use block::{Block, HALF, LANES, Table, exp, sigmoid};
pub use loss::unlisted_slope;
pub use packed::PackedTable;
pub use prefetch::prefetch;
