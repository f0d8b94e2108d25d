//! PubTator's layout: an abstract's title and text, and then a line for each mention and each relation.

use std::io::BufRead;

use super::blocks::Line;
use super::records::{Cutter, Halt, Limited, MAX_RECORD_BYTES};

/// The lines of one abstract, each with its number.
#[derive(Default)]
pub struct Abstract(Vec<(u64, Vec<u8>)>);

pub enum Entry<'a> {
    Title {
        id: &'a str,
        text: &'a str,
    },
    Text(&'a str),
    /// `concepts` holds the ids, of which a mention may have several or none.
    Mention {
        start: usize,
        end: usize,
        name: &'a str,
        kind: &'a str,
        concepts: &'a str,
    },
    Relation([&'a str; 3]),
}

impl<'a> Entry<'a> {
    pub fn of(line: &'a str) -> Result<Self, String> {
        let mut parts = line.splitn(3, '|');
        match [(); 3].map(|()| parts.next()) {
            [Some(id), Some("t"), Some(text)] if !id.contains(['\t', ' ']) => {
                return Ok(Self::Title { id, text });
            }
            [Some(id), Some("a"), Some(text)] if !id.contains(['\t', ' ']) => {
                return Ok(Self::Text(text));
            }
            _ => {}
        }
        let cells: Vec<&str> = line.split('\t').collect();
        let offset = |place: usize| cells.get(place).and_then(|cell| cell.parse().ok());
        match (offset(1), offset(2), &cells[..]) {
            (Some(start), Some(end), &[_, _, _, name, kind, ref rest @ ..]) => {
                Ok(Self::Mention { start, end, name, kind, concepts: rest.first().unwrap_or(&"") })
            }
            (None, _, &[_, relation, subject, object, ..]) => {
                Ok(Self::Relation([relation, subject, object]))
            }
            _ => Err("it is no title, abstract, mention or relation of PubTator's".into()),
        }
    }
}

impl Abstract {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.0.iter().map(|(number, bytes)| Line { number: *number, bytes })
    }
}

pub fn cut(text: impl BufRead, abstracts: &mut Cutter<Abstract>) -> Result<(), Halt> {
    let mut text = std::io::BufReader::new(Limited::new(text, MAX_RECORD_BYTES));
    let (mut current, mut size) = (Abstract::default(), 0);
    for number in 1.. {
        let mut line = Vec::new();
        let length = text.read_until(b'\n', &mut line).map_err(Halt::at(number))?;
        while line.pop_if(|byte| b"\r\n".contains(byte)).is_some() {}
        let is_title = str::from_utf8(&line).is_ok_and(|line| {
            line.contains("|t|") && matches!(Entry::of(line), Ok(Entry::Title { .. }))
        });
        if (length == 0 || is_title) && !current.0.is_empty() {
            abstracts.emit(std::mem::take(&mut current), std::mem::take(&mut size))?;
            text.get_ref().record_ended();
        }
        if length == 0 {
            break;
        } else if !line.trim_ascii().is_empty() {
            size += length;
            current.0.push((number, line));
        }
    }
    Ok(())
}
