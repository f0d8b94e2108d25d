//! What the server and its workers say to each other, each as a length and a value.

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::formats::Wanted;

#[derive(Clone, Serialize, Deserialize)]
pub struct SparqlQuery {
    pub text: String,
    pub default_graphs: Vec<String>,
    pub named_graphs: Vec<String>,
    pub wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Ask { question: SparqlQuery, max_bytes: u64 },
    Cancel,
}

/// A worker sends one when it has loaded its run, and one for each question.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub status: u16,
    pub content_type: String,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(status: StatusCode, text: impl ToString) -> Self {
        let body = (text.to_string() + "\n").into_bytes();
        Self { status: status.as_u16(), content_type: "text/plain; charset=utf-8".into(), body }
    }
}

pub fn frame(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(value, vec![0; 8]).expect("messages are plain data");
    let length = (bytes.len() - 8) as u64;
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    bytes
}
