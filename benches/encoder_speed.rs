//! Prints how many lines of standard input an encoder reads a second, from text to states.
//!
//! `cargo run --release --example encoder_speed -- MODEL < SENTENCES`

use std::error::Error;
use std::time::Instant;

use ml::encoder::{Pretrained, Task};

// The library exports no more than its jobs, so the two folders that this measures are built in.
#[allow(dead_code, unused_imports)]
#[path = "../src/ml/mod.rs"]
mod ml;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../src/util/mod.rs"]
mod util;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).ok_or("name a model")?;
    let encoder = Pretrained::find(&name, Task::Pairs, &|| ())?.sentence_reader()?;
    let text = std::io::read_to_string(std::io::stdin())?;
    let sentences: Vec<&str> = text.lines().collect();
    let started = Instant::now();
    encoder.read(&sentences, &util::Silent)?;
    println!("{:.0}", sentences.len() as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
