use std::fmt::Write;

use crate::align::{Diagnosis, Skipped};
use crate::input::InputError;
use crate::publish::PublishError;

const RELATIONS_NAMED: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("no relation can be learned from this KB and corpus\n{diagnosis}{}", list(skipped))]
    NothingToLearn { skipped: Vec<Skipped>, diagnosis: Box<Diagnosis> },
    #[error(transparent)]
    Publish(#[from] PublishError),
}

fn list(skipped: &[Skipped]) -> String {
    let mut lines = String::new();
    for relation in
        skipped.iter().filter(|relation| relation.aligned_facts > 0).take(RELATIONS_NAMED)
    {
        let _ = write!(lines, "\n  {relation}");
    }
    lines
}
