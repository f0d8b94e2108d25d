//! Measures the cues and scopes against rated predicates, as in UDS-IH2 ("it happened").
//!
//! `cargo run --release --example factuality -- FILE.jsonl.gz [--errors]`

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use text::Analysis;

// The library exports no more than its jobs, so the two folders that this measures are built in.
#[allow(dead_code, unused_imports)]
#[path = "../src/text/mod.rs"]
mod text;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../src/util/mod.rs"]
mod util;

#[derive(Deserialize)]
struct Rated {
    text: String,
    targets: Vec<Predicate>,
}

#[derive(Deserialize)]
struct Predicate {
    /// Counts the words between spaces.
    span1: [usize; 2],
    label: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give a file of rated predicates")?;
    let list_errors = std::env::args().any(|flag| flag == "--errors");
    // Whether each predicate was doubted, and its rating.
    let mut verdicts: Vec<(bool, f64)> = Vec::new();
    for line in BufReader::new(MultiGzDecoder::new(File::open(path)?)).lines() {
        let Rated { text, targets } = serde_json::from_str(&line?)?;
        let analysis = Analysis::of(&text, &[]);
        let (tokens, scopes) = (&analysis.tokens, analysis.scopes());
        for Predicate { span1: [word, _], label } in targets {
            let byte: usize = text.split(' ').take(word).map(|word| word.len() + 1).sum();
            let token = tokens.partition_point(|token| (token.start as usize) < byte);
            let scope = scopes.iter().find(|scope| scope.governed.contains(&token));
            verdicts.push((scope.is_some(), label));
            if list_errors && if scope.is_some() { label >= 2.0 } else { label < 0.0 } {
                let cue = scope.map_or("", |scope| tokens[scope.cue.start].text(&text));
                eprintln!("{label}\t{cue}\t{}*{}", &text[..byte], &text[byte..]);
            }
        }
    }
    let count = |wanted: fn(bool, f64) -> bool| {
        verdicts.iter().filter(|&&(doubted, label)| wanted(doubted, label)).count() as f64
    };
    let right = count(|doubted, label| doubted && label < 0.0);
    let (doubted, unasserted) = (count(|doubted, _| doubted), count(|_, label| label < 0.0));
    let kept = count(|doubted, label| !doubted && label >= 2.0) / count(|_, label| label >= 2.0);
    println!("| Precision | Recall | F1 | Rated 2 or more, kept |\n|---|---|---|---|");
    let (precision, recall) = (right / doubted, right / unasserted);
    let f1 = 2.0 * right / (doubted + unasserted);
    println!("| {precision:.3} | {recall:.3} | {f1:.3} | {kept:.3} |");
    Ok(())
}
