//! Who has which facts before them, so that reviewers at work get different ones.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::effective::EffectiveVerdicts;
use super::mirrors::{Key, Mirrors};
use super::queue::Drawn;

const BROWSER_SECONDS: i64 = 15 * 60;
const SHEET_SECONDS: i64 = 14 * 24 * 60 * 60;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assignee {
    /// It has one fact at a time.
    Browser(String),
    Sheet {
        rows: usize,
    },
}

#[derive(Serialize, Deserialize)]
struct Assignment {
    assignee: Assignee,
    facts: Vec<Key>,
    /// In seconds since 1970.
    expires: i64,
}

/// They are kept in a file that servers and exports share. Its loss costs only some double work.
pub struct Assignments<'a> {
    pub path: PathBuf,
    pub mirrors: &'a Mirrors,
    pub effective: &'a EffectiveVerdicts<'a>,
}

pub struct Assigned<'f> {
    pub facts: Vec<Drawn<'f>>,
    /// How many facts of the queue are before others.
    pub with_others: usize,
}

impl<'f> Assigned<'f> {
    /// The first facts of the queue, whoever else has them.
    fn regardless(queue: &[Drawn<'f>], count: usize) -> Self {
        Self { facts: queue.iter().take(count).copied().collect(), with_others: 0 }
    }
}

impl Assignments<'_> {
    /// Takes the first facts of a queue that nobody else has, or with `overlaps` simply the first. A review
    /// can go on in a folder that cannot be written to, but is then not shared out.
    pub fn assign<'f>(
        &self,
        assignee: Assignee,
        queue: &[Drawn<'f>],
        overlaps: bool,
    ) -> Assigned<'f> {
        let count = match assignee {
            Assignee::Browser(_) => 1,
            Assignee::Sheet { rows } => rows,
        };
        if overlaps {
            return Assigned::regardless(queue, count);
        }
        self.assign_free(assignee, queue, count).unwrap_or_else(|error| {
            tracing::debug!(path = ?self.path, "cannot note who reviews what: {error}");
            Assigned::regardless(queue, count)
        })
    }

    fn assign_free<'f>(
        &self,
        assignee: Assignee,
        queue: &[Drawn<'f>],
        count: usize,
    ) -> io::Result<Assigned<'f>> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&self.path)?;
        file.lock()?;
        let mut json = Vec::new();
        file.read_to_end(&mut json)?;
        let mut all: Vec<Assignment> = serde_json::from_slice(&json).unwrap_or_default();

        let key = |drawn: &Drawn| self.mirrors.key(drawn.fact.triple());
        let queued: FxHashSet<Key> = queue.iter().map(key).collect();
        let (now, is_browser) =
            (jiff::Timestamp::now().as_second(), matches!(assignee, Assignee::Browser(_)));
        all.retain_mut(|assignment| {
            assignment.facts.retain(|fact| queued.contains(fact) || !self.effective.has_key(*fact));
            let is_replaced = is_browser && assignment.assignee == assignee;
            assignment.expires > now && !assignment.facts.is_empty() && !is_replaced
        });
        let taken: FxHashSet<Key> =
            all.iter().flat_map(|assignment| assignment.facts.iter().copied()).collect();
        let free = queue.iter().filter(|drawn| !taken.contains(&key(drawn)));
        let facts: Vec<Drawn> = free.take(count).copied().collect();

        let expires = now + if is_browser { BROWSER_SECONDS } else { SHEET_SECONDS };
        all.push(Assignment { assignee, facts: facts.iter().map(key).collect(), expires });
        file.rewind()?;
        file.set_len(0)?;
        file.write_all(&serde_json::to_vec(&all)?)?;
        Ok(Assigned { facts, with_others: queued.intersection(&taken).count() })
    }
}
