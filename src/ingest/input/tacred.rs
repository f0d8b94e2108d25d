//! TACRED's layout: sentences as tokens, each with a subject and an object whose last tokens are included.

use std::io::BufRead;

use serde::Deserialize;

use super::opennre::{Argument, Instance};
use super::records::{Cutter, Halt, Limited, MAX_RECORD_BYTES};
use crate::text::is_pronoun;

#[derive(Deserialize)]
struct Example {
    #[serde(alias = "tokens")]
    token: Vec<String>,
    relation: Option<String>,
    subj_start: usize,
    subj_end: usize,
    subj_type: Option<String>,
    obj_start: usize,
    obj_end: usize,
    obj_type: Option<String>,
}

impl Example {
    /// It has no ids, so a name is the id. A pronoun names nobody, and gives None.
    fn into_instance(self) -> Option<Instance> {
        let bracket = |token: String| match token.as_str() {
            "-LRB-" => "(".into(),
            "-RRB-" => ")".into(),
            "-LSB-" => "[".into(),
            "-RSB-" => "]".into(),
            _ => token,
        };
        let tokens: Vec<String> = self.token.into_iter().map(bracket).collect();
        let argument = |start: usize, last: usize, kind| {
            let name = tokens.get(start..=last).unwrap_or_default().join(" ");
            let pos = (start, last.saturating_add(1));
            (!is_pronoun(&name)).then(|| Argument {
                id: Some(name.replace(' ', "_")),
                name: None,
                pos,
                kind,
            })
        };
        let h = argument(self.subj_start, self.subj_end, self.subj_type)?;
        let t = argument(self.obj_start, self.obj_end, self.obj_type)?;
        Some(Instance { token: Some(tokens), text: None, h, t, relation: self.relation })
    }
}

/// Reads one JSON list or one example a line, and numbers the examples from 1.
pub fn cut(mut json: impl BufRead, instances: &mut Cutter<(u64, Instance)>) -> Result<(), Halt> {
    let mut is_in_list = false;
    for number in 1.. {
        loop {
            match json.fill_buf().map_err(Halt::at(number))?.first() {
                None if is_in_list => {
                    return Err(Halt::at(number)("the file is cut short: its list never ends"));
                }
                None => return Ok(()),
                Some(bracket @ (b'[' | b']')) => is_in_list = *bracket == b'[',
                Some(b',' | b' ' | b'\t' | b'\r' | b'\n') => {}
                Some(_) => break,
            }
            json.consume(1);
        }
        let limited = Limited::new(&mut json, MAX_RECORD_BYTES);
        let example = Example::deserialize(&mut serde_json::Deserializer::from_reader(limited));
        let example = example.map_err(|error| {
            Halt::at(number)(format!("this example is not in TACRED's layout: {error}"))
        })?;
        let bytes = example.token.len() * size_of::<String>();
        if let Some(instance) = example.into_instance() {
            instances.emit((number, instance), bytes)?;
        }
    }
    Ok(())
}
