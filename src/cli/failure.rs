//! Why a command failed, and the exit code for it.

use std::io;
use std::process::ExitCode;

use super::terminal::tell;
use crate::evaluate::review::LogError;
use crate::graph::publish::PublishError;
use crate::graph::query::QueryError;
use crate::ingest::input::InputError;
use crate::opinions::screen::ScreenError;
use crate::pipeline::{self, ModelError};
use crate::serve::ServeError;
use crate::util::versioned::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),

    #[error("{0}")]
    Other(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),

    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Screen(#[from] ScreenError),
    #[error(transparent)]
    Publish(#[from] PublishError),
    #[error(transparent)]
    Verdicts(#[from] LogError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Query(#[from] QueryError),
}

impl Failure {
    pub fn report(self) -> ExitCode {
        match &self {
            Self::Output(error) | Self::Query(QueryError::Output(error))
                if error.kind() == io::ErrorKind::BrokenPipe =>
            {
                ExitCode::SUCCESS
            }
            _ => {
                tell(&format!("error: {self}"));
                ExitCode::from(
                    if matches!(
                        self,
                        Self::Usage(_)
                            | Self::Pipeline(
                                pipeline::Error::Usage(_) | pipeline::Error::Settings(_)
                            )
                    ) {
                        2
                    } else {
                        1
                    },
                )
            }
        }
    }
}
