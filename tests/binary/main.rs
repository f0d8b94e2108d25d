//! Tests of the real binary, each in a scratch folder.

mod bad_input;
mod check;
mod command_line;
mod compare;
mod evaluate;
mod explain;
mod extractors;
mod factuality;
mod failures;
mod graph;
mod kb_tables;
mod learning;
mod models;
mod nightly;
mod patterns;
mod properties;
mod publishing;
mod report;
mod rules;
mod sample;
mod schema;
mod support;
mod world;
