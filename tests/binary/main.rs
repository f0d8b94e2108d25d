//! Tests of the real binary, each in a scratch folder.

mod bad_input;
mod check;
mod command_line;
mod compare;
mod corpus_formats;
mod endpoint;
mod evaluate;
mod explain;
mod extractors;
mod factuality;
mod failures;
mod graph;
mod kb_dumps;
mod kb_tables;
mod learning;
mod linking;
mod models;
#[cfg(feature = "neural")]
mod neural;
mod nightly;
mod pages;
mod patterns;
mod properties;
mod publishing;
mod readers;
mod report;
mod review;
mod rules;
mod sample;
mod schema;
mod server;
mod support;
mod world;
mod writers;
