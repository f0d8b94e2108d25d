//! Tests of the real binary, each in a scratch folder.

mod bad_input;
mod command_line;
mod failures;
mod graph;
mod kb_tables;
mod learning;
mod models;
mod nightly;
mod properties;
mod publishing;
mod sample;
mod support;
mod world;
