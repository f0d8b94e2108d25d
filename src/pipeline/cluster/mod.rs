//! Runs the heavy steps on a cluster. A driver such as `spark/factmill_spark.py` starts `factmill run`,
//! and does what it asks by piping lines through `factmill worker`.
//!
//! | Request, as `{name: {arguments}}` | The driver | Its answer |
//! |---|---|---|
//! | `split`: `tasks`, `size`, `partitions` | Pipes each task through `worker split`, and groups the output by its first field | The lines whose first field is `file` |
//! | `load`: `partition` | | The lines of that partition |
//! | `score`: `bundle` | Ships that file, and pipes the partitions through `worker score` | All output |
//!
//! An empty line ends an answer. Every other line is a field, a tab, and a packed value in Base64.
//! The driver never looks into a value, and every answer is checked for being complete.

mod coordinator;
mod messages;
mod worker;

pub use coordinator::Cluster;
pub use worker::{score, split};
