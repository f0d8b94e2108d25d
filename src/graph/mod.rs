//! The published run: its files, its history, its report, and queries over it.

pub mod history;
pub mod publish;
pub mod query;
pub mod report;
