//! Follows the published run. A request takes one snapshot, and is answered from that alone.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::browser::Catalogue;
use super::sparql::Pool;
use super::{Event, Options, ServeError};
use crate::graph::publish::StoredRun;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Requests wait this long for a new run to load. After that, the old one answers until it has.
const WAIT_FOR_LOADING: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_secs(30);

pub struct Snapshot {
    pub catalogue: Catalogue,
    pub pool: Arc<Pool>,
}

pub struct Current {
    options: Arc<Options>,
    state: watch::Sender<State>,
    look_now: Notify,
}

#[derive(Clone)]
struct State {
    snapshot: Arc<Snapshot>,
    /// Of the run that was tried last, whether it loaded or not.
    stamp: Option<(PathBuf, SystemTime)>,
    loading_since: Option<Instant>,
}

impl Snapshot {
    async fn load(options: &Options) -> Result<Arc<Self>, ServeError> {
        let run = StoredRun::current(&options.output)?;
        let (number, pool) = (run.manifest.number, Pool::start(options, run.folder().into()));
        let (catalogue, pool) =
            tokio::join!(tokio::task::spawn_blocking(|| Catalogue::load(run)), pool);
        let catalogue = catalogue.map_err(std::io::Error::from)??;
        let snapshot = Self { catalogue, pool: pool.map_err(ServeError::Worker)? };
        (options.tell)(Event::Serving { run: number });
        Ok(Arc::new(snapshot))
    }
}

impl Current {
    pub async fn follow(options: Arc<Options>) -> Result<Arc<Self>, ServeError> {
        let stamp = StoredRun::stamp(&options.output);
        let state = State { snapshot: Snapshot::load(&options).await?, stamp, loading_since: None };
        let current =
            Arc::new(Self { options, state: watch::Sender::new(state), look_now: Notify::new() });
        tokio::spawn(current.clone().keep_up());
        Ok(current)
    }

    async fn keep_up(self: Arc<Self>) {
        let mut retry_at = None;
        loop {
            let _ = timeout(LOOK_EVERY, self.look_now.notified()).await;
            let stamp = StoredRun::stamp(&self.options.output);
            if stamp == self.state.borrow().stamp && retry_at.is_none_or(|at| Instant::now() < at) {
                continue;
            }
            self.state.send_modify(|state| state.loading_since = Some(Instant::now()));
            let loaded = Snapshot::load(&self.options).await;
            retry_at = (loaded.is_err() && stamp.is_some()).then(|| Instant::now() + RETRY_AFTER);
            let snapshot = loaded.unwrap_or_else(|cause| {
                let snapshot = self.state.borrow().snapshot.clone();
                (self.options.tell)(Event::Kept {
                    run: snapshot.catalogue.run.manifest.number,
                    cause,
                });
                snapshot
            });
            self.state.send_replace(State { snapshot, stamp, loading_since: None });
        }
    }

    pub async fn snapshot(&self) -> Arc<Snapshot> {
        let (stamp, mut states) = (StoredRun::stamp(&self.options.output), self.state.subscribe());
        let State { stamp: loaded, loading_since, .. } = states.borrow().clone();
        if stamp != loaded {
            self.look_now.notify_one();
            let until = loading_since.unwrap_or_else(Instant::now) + WAIT_FOR_LOADING;
            let _ = timeout_at(until, states.wait_for(|state| state.stamp == stamp)).await;
        }
        self.state.borrow().snapshot.clone()
    }
}
