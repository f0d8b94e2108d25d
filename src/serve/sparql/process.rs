//! The server's end of one worker.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use axum::http::StatusCode;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;

use super::messages::{Reply, Request, frame};

/// A query that has not stopped this long after it was cancelled cannot be stopped that way.
const GRACE: Duration = Duration::from_millis(50);

/// Dropping it kills the process.
pub struct Process {
    child: Child,
    requests: ChildStdin,
    replies: mpsc::Receiver<Reply>,
    /// Its memory with the graphs loaded and no query running.
    pub idle_bytes: u64,
}

impl Process {
    /// Returns when the run is loaded.
    pub async fn start(program: &Path, run: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(["worker", "query"]).arg(run).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.expect("both were asked for");
        let (sender, replies) = mpsc::channel(1);
        tokio::spawn(forward(BufReader::new(output), sender));
        let mut process = Self { child, requests, replies, idle_bytes: 0 };
        let ready = process.reply().await.ok_or(io::ErrorKind::UnexpectedEof)?;
        if ready.status != StatusCode::OK {
            return Err(io::Error::other(String::from_utf8_lossy(ready.body.trim_ascii_end())));
        }
        process.idle_bytes = process.bytes();
        Ok(process)
    }

    pub async fn send(&mut self, request: &Request) -> io::Result<()> {
        self.requests.write_all(&frame(request)).await
    }

    /// None if it has died. Waiting for this can be given up without losing anything.
    pub async fn reply(&mut self) -> Option<Reply> {
        self.replies.recv().await
    }

    /// Whether the query stopped, so that it can take another.
    pub async fn cancel(&mut self) -> bool {
        self.send(&Request::Cancel).await.is_ok()
            && matches!(tokio::time::timeout(GRACE, self.reply()).await, Ok(Some(_)))
    }

    pub fn extra_bytes(&self) -> u64 {
        self.bytes().saturating_sub(self.idle_bytes)
    }

    fn bytes(&self) -> u64 {
        let Some(pid) = self.child.id().map(Pid::from_u32) else { return 0 };
        let (mut system, memory) =
            (System::new(), ProcessRefreshKind::nothing().without_tasks().with_memory());
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        system.process(pid).map_or(0, sysinfo::Process::memory)
    }
}

async fn forward(mut output: BufReader<ChildStdout>, replies: mpsc::Sender<Reply>) -> Option<()> {
    loop {
        let mut bytes = vec![0; output.read_u64_le().await.ok()? as usize];
        output.read_exact(&mut bytes).await.ok()?;
        replies.send(postcard::from_bytes(&bytes).ok()?).await.ok()?;
    }
}
