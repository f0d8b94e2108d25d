//! Shares one run's workers among the queries, and holds each query to its limits.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use bytesize::ByteSize;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit, mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::messages::{Reply, Request, SparqlQuery};
use super::process::Process;
use crate::serve::Options;
use crate::serve::options::Limits;

/// A query that takes longer is a heavy one. Those may have half of the workers.
const LIGHT: Duration = Duration::from_millis(100);
const CHECK_EVERY: Duration = Duration::from_millis(10);
const MIN_WORKERS: u64 = 2;
const MAX_WORKERS: u64 = 4;

pub struct Pool {
    program: PathBuf,
    run: PathBuf,
    limits: Limits,
    idle: Mutex<mpsc::UnboundedReceiver<Process>>,
    back: mpsc::UnboundedSender<Process>,
    heavy_places: Semaphore,
}

enum Outcome {
    Answered(Reply),
    /// It turned out heavy while other heavy queries had all their places.
    MustWait,
    Abandoned,
}

impl Pool {
    pub async fn start(options: &Options, run: PathBuf) -> io::Result<Arc<Self>> {
        let (first, limits) = (Process::start(&options.program, &run).await?, options.limits);
        // Two runs are loaded while one takes over from the other.
        let fitting = limits.memory / (2 * first.idle_bytes.max(1));
        let workers = limits.workers.unwrap_or(fitting.clamp(MIN_WORKERS, MAX_WORKERS));
        let (back, idle) = mpsc::unbounded_channel();
        let _ = back.send(first);
        let heavy_places = Semaphore::new(workers as usize / 2);
        let pool = Arc::new(Self {
            program: options.program.clone(),
            run,
            limits,
            idle: Mutex::new(idle),
            back,
            heavy_places,
        });
        (1..workers).for_each(|_| pool.add_worker());
        Ok(pool)
    }

    /// Keeps trying for as long as the pool is in use.
    fn add_worker(&self) {
        let (program, run, back) = (self.program.clone(), self.run.clone(), self.back.clone());
        tokio::spawn(async move {
            while !back.is_closed() {
                match Process::start(&program, &run).await {
                    Ok(worker) => return drop(back.send(worker)),
                    Err(_) => sleep(Duration::from_secs(5)).await,
                }
            }
        });
    }

    /// The work is a task of its own, so that it tidies up even if the client hangs up.
    pub(super) async fn ask(self: &Arc<Self>, question: SparqlQuery) -> Reply {
        let (pool, (client, reply)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move {
            let (deadline, mut place) = (Instant::now() + pool.limits.time, None);
            let reply = loop {
                match pool.attempt(&question, deadline, &mut place, &client).await {
                    Outcome::Answered(reply) => break reply,
                    Outcome::Abandoned => return,
                    Outcome::MustWait => {
                        match timeout_at(deadline, pool.heavy_places.acquire()).await {
                            Ok(found) => place = found.ok(),
                            Err(_) => break pool.too_busy(),
                        }
                    }
                }
            };
            let _ = client.send(reply);
        });
        reply.await.unwrap_or_else(|_| crashed())
    }

    async fn attempt<'a>(
        &'a self,
        question: &SparqlQuery,
        deadline: Instant,
        place: &mut Option<SemaphorePermit<'a>>,
        client: &oneshot::Sender<Reply>,
    ) -> Outcome {
        let Ok(Some(mut worker)) =
            timeout_at(deadline, async { self.idle.lock().await.recv().await }).await
        else {
            return Outcome::Answered(self.too_busy());
        };
        if client.is_closed() {
            self.release(worker, true);
            return Outcome::Abandoned;
        }
        let request =
            Request::Ask { question: question.clone(), max_bytes: self.limits.result_bytes };
        if worker.send(&request).await.is_err() {
            self.release(worker, false);
            return Box::pin(self.attempt(question, deadline, place, client)).await;
        }
        let (started, mut is_checked) = (Instant::now(), false);
        let outcome = loop {
            if let Ok(reply) = timeout(CHECK_EVERY, worker.reply()).await {
                let is_fit = reply.is_some() && !(is_checked && self.is_bloated(&worker));
                self.release(worker, is_fit);
                return Outcome::Answered(reply.unwrap_or_else(crashed));
            }
            is_checked = true;
            if client.is_closed() {
                break Outcome::Abandoned;
            } else if let Some(refusal) = self.overrun(&worker, deadline) {
                break Outcome::Answered(refusal);
            } else if place.is_none() && started.elapsed() > LIGHT {
                *place = self.heavy_places.try_acquire().ok();
                if place.is_none() {
                    break Outcome::MustWait;
                }
            }
        };
        let is_fit = !self.is_bloated(&worker) && worker.cancel().await;
        self.release(worker, is_fit);
        outcome
    }

    /// What one query left behind must not count against the next.
    fn is_bloated(&self, worker: &Process) -> bool {
        worker.extra_bytes() > self.limits.query_memory / 4
    }

    fn release(&self, worker: Process, is_fit: bool) {
        if is_fit { drop(self.back.send(worker)) } else { self.add_worker() }
    }

    fn overrun(&self, worker: &Process, deadline: Instant) -> Option<Reply> {
        let Limits { time, query_memory, .. } = self.limits;
        if Instant::now() >= deadline {
            let cause =
                format!("the query was stopped at the time limit of {} s", time.as_secs_f64());
            return Some(Reply::text(StatusCode::SERVICE_UNAVAILABLE, cause));
        }
        let cause =
            || format!("the query was stopped at the memory limit of {}", ByteSize(query_memory));
        (worker.extra_bytes() > query_memory)
            .then(|| Reply::text(StatusCode::INTERNAL_SERVER_ERROR, cause()))
    }

    fn too_busy(&self) -> Reply {
        let seconds = self.limits.time.as_secs_f64();
        Reply::text(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("other queries kept this one waiting past the time limit of {seconds} s"),
        )
    }
}

fn crashed() -> Reply {
    Reply::text(StatusCode::INTERNAL_SERVER_ERROR, "the query was more than its process could take")
}
