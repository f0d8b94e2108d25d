//! Shows progress as a bar on a terminal, and as plain log lines elsewhere.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

use super::terminal::tell;
use crate::util::Progress;

/// How often a log says that a step is still going.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub struct Reporter {
    quiet: bool,
    started: Instant,
    step: Mutex<Option<Step>>,
}

struct Step {
    /// Hidden when there is no terminal, where it only counts.
    bar: ProgressBar,
    logged: Instant,
}

impl Reporter {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, started: Instant::now(), step: Mutex::new(None) }
    }

    fn log(&self, message: &str) {
        tell(&format!("[{:7.2}s] {message}", self.started.elapsed().as_secs_f64()));
    }
}

impl Progress for Reporter {
    fn step(&self, name: &str, total: u64) {
        self.finish();
        if self.quiet {
            return;
        }
        let layout = if total > 0 {
            "{spinner} {msg:30} {bar:30} {percent:>3}% {elapsed}, {eta} left"
        } else {
            "{spinner} {msg:30} {elapsed}"
        };
        let style = ProgressStyle::with_template(layout).expect("the layouts are valid");
        let bar = ProgressBar::new(total).with_style(style).with_message(name.to_owned());
        // A bar would be torn by the lines of `--verbose`.
        if tracing::enabled!(Level::DEBUG) {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        if io::stderr().is_terminal() && !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        } else {
            self.log(name);
        }
        *self.step.lock().expect("no panic") = Some(Step { bar, logged: Instant::now() });
    }

    fn finish(&self) {
        if let Some(step) = self.step.lock().expect("no panic").take() {
            step.bar.finish_and_clear();
        }
    }

    fn warn(&self, message: &str) {
        self.tell(&format!("warning: {message}"));
    }

    fn note(&self, message: &str) {
        if !self.quiet {
            tell(message);
        }
    }

    fn tell(&self, message: &str) {
        let say = || tell(message);
        match &*self.step.lock().expect("no panic") {
            Some(step) => step.bar.suspend(say),
            None => say(),
        }
    }

    fn advance(&self, units: u64) {
        let Some(Step { bar, logged }) = &mut *self.step.lock().expect("no panic") else { return };
        bar.inc(units);
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            *logged = Instant::now();
            let percent = (bar.position() * 100).checked_div(bar.length().unwrap_or(0));
            self.log(&percent.map_or_else(
                || bar.message(),
                |percent| {
                    format!(
                        "{}: {percent}%, about {} left",
                        bar.message(),
                        HumanDuration(bar.eta())
                    )
                },
            ));
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Prints factmill's `tracing` events, for `--verbose`.
pub fn log_events() {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .with_timer(Uptime::default());
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("factmill", Level::DEBUG))
        .init();
}
