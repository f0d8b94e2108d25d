//! A full disk, or a kill, at each step that writes.

use std::process::Stdio;

use crate::support::{Outcome, RUN, Scratch};
use crate::world::World;

/// Runs a command with its write steps failing from `step` on. Returns whether it had that many.
fn fail_from(step: usize, how: &str, scratch: &Scratch, line: &str) -> (Outcome, bool) {
    let passing = if step == 0 { String::new() } else { format!("{step}*off->") };
    let outcome = Outcome::of(
        scratch.command(line).env("FAILPOINTS", format!("write={passing}return({how})")),
    );
    let was_hit = outcome.code.is_none() || outcome.stderr.contains("no storage space");
    assert!(was_hit || outcome.code == Some(0), "{outcome:?}");
    (outcome, was_hit)
}

/// Two nights, whose corpora differ in one file and give different graphs.
struct Nights {
    scratch: Scratch,
    graphs: Vec<String>,
}

const NIGHTLY: &str = "run --kb kb --corpus corpus --keep-model --keep-runs 1";

impl Nights {
    fn new() -> Self {
        let mut nights = Self { scratch: World::new().scratch(), graphs: Vec::new() };
        for night in [0, 1] {
            nights.set_corpus(night);
            nights.scratch.ok(NIGHTLY);
            nights.graphs.push(nights.scratch.ok("export --format nquads"));
        }
        assert!(nights.graphs[0] != nights.graphs[1]);
        nights
    }

    fn set_corpus(&self, night: usize) {
        let sentence =
            ["[Bavedilo] founded [Kurimota].", "[Tomalesi] was born in [Ruvanipo]."][night];
        self.scratch.write("corpus/extra.jsonl", World::default().add(sentence).jsonl());
    }

    /// Which night's graph answers. It must be one of the two, whole.
    fn published(&self) -> usize {
        let graph = self.scratch.ok("export --format nquads");
        self.graphs.iter().position(|known| *known == graph).expect("a whole graph")
    }
}

fn every_step_of_a_run(how: &str) {
    let nights = Nights::new();
    for step in 0.. {
        let next = 1 - nights.published();
        nights.set_corpus(next);
        let (outcome, was_hit) = fail_from(step, how, &nights.scratch, NIGHTLY);
        let published = nights.published();
        if let Some(code) = outcome.code {
            assert_eq!(published == next, code == 0, "step {step}: {outcome:?}");
        }
        nights.scratch.ok(NIGHTLY);
        assert_eq!(nights.published(), next, "step {step}");
        if !was_hit {
            assert!(step > 20, "the failures were not injected");
            return;
        }
    }
}

#[test]
fn a_full_disk_at_any_step_leaves_a_whole_graph() {
    every_step_of_a_run("full");
}

#[test]
fn a_kill_at_any_step_leaves_a_whole_graph() {
    every_step_of_a_run("kill");
}

#[test]
fn a_rollback_happens_whole_or_not_at_all() {
    let nights = Nights::new();
    let step = (0..).find(|&step| {
        let (_, was_hit) = fail_from(step, "kill", &nights.scratch, "rollback");
        assert_eq!(nights.published(), usize::from(was_hit));
        assert_eq!(nights.scratch.try_run(NIGHTLY).expect(0).stderr.contains("rollback"), !was_hit);
        !was_hit
    });
    assert!(step > Some(2));
}

#[test]
fn a_failed_train_leaves_the_old_model() {
    let scratch = World::new().scratch();
    let train = "train --kb kb --corpus corpus --model model";
    scratch.ok(train);
    let model = || std::fs::read(scratch.path("model")).unwrap();
    let old = model();
    for step in 0.. {
        let (_, was_hit) = fail_from(step, "full", &scratch, &format!("{train} --seed 1"));
        assert_eq!(model() == old, was_hit);
        if !was_hit {
            return;
        }
    }
}

#[test]
fn the_graph_answers_all_through_a_run() {
    let nights = Nights::new();
    for night in [0, 1, 0] {
        nights.set_corpus(night);
        let mut run = nights
            .scratch
            .command(&format!("{RUN} -q --keep-model"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while run.try_wait().unwrap().is_none() {
            nights.published();
        }
        assert!(run.wait().unwrap().success());
        assert_eq!(nights.published(), night);
    }
}
