//! factmill finds the facts that a corpus states and a knowledge base lacks.
//!
//! [`pipeline`] holds the whole jobs. The other modules are its stages, in this order: [`kb`] and
//! [`corpus`] read, [`shard`] keeps what was read, and [`align`] makes labelled bags. The
//! [`classifier`], the [`rules`], the [`patterns`] and the [`opinions`] read their [`features`], and with [`fuse`],
//! the [`propensity`] and [`calibrate`] they make a [`model`]. [`extract`] applies it, [`history`] compares runs,
//! [`publish`] stores the result, and [`query`] reads it back.

pub mod align;
pub mod base;
pub mod calibrate;
pub mod classifier;
pub mod cli;
pub mod cluster;
pub mod corpus;
pub mod encoder;
pub mod evaluate;
pub mod extract;
pub mod extractor;
pub mod factuality;
pub mod features;
pub mod fuse;
pub mod history;
pub mod input;
pub mod kb;
mod learn;
pub mod lexicon;
pub mod link;
pub mod markup;
pub mod model;
pub mod neural;
pub mod opinions;
pub mod patterns;
pub mod pipeline;
pub mod propensity;
pub mod publish;
pub mod query;
pub mod report;
pub mod review;
pub mod rules;
pub mod screen;
pub mod serve;
pub mod shard;
pub mod stats;
pub mod text;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
