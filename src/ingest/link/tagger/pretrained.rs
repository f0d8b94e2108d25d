//! A pretrained token classifier in the place of the CRF.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Span, Words};
use crate::ingest::link::bytes_of;
use crate::ml::encoder::{EncoderError, Pretrained, WordTagger};
use crate::text::Token;

#[derive(Serialize, Deserialize)]
pub struct NeuralTagger {
    pub model: Pretrained,
    #[serde(skip)]
    loaded: OnceLock<Box<dyn WordTagger>>,
    /// The first, which ends the job once the file is read.
    #[serde(skip)]
    pub(super) failure: OnceLock<String>,
}

impl NeuralTagger {
    pub fn new(model: Pretrained) -> Self {
        Self { model, loaded: OnceLock::new(), failure: OnceLock::new() }
    }

    pub(super) fn open(&self) -> Result<&dyn WordTagger, EncoderError> {
        if let Some(tagger) = self.loaded.get() {
            return Ok(&**tagger);
        }
        let tagger = self.model.word_tagger()?;
        Ok(&**self.loaded.get_or_init(|| tagger))
    }

    pub(super) fn tag(&self, sentences: &[Words]) -> Vec<Vec<Span>> {
        let alone = |&(tokens, text): &Words<'_>| {
            let origin = tokens.first().map_or(0, |token| token.start);
            let word =
                |token: &Token| (token.start - origin) as usize..(token.end - origin) as usize;
            (
                if tokens.is_empty() { String::new() } else { text[bytes_of(tokens)].into() },
                tokens.iter().map(word).collect::<Vec<_>>(),
            )
        };
        let sentences: Vec<_> = sentences.iter().map(alone).collect();
        let borrowed: Vec<_> =
            sentences.iter().map(|(text, words)| (text.as_str(), words.clone())).collect();
        let tags = self.open().and_then(|tagger| tagger.tag(&borrowed)).unwrap_or_else(|error| {
            self.failure.get_or_init(|| error.to_string());
            vec![Vec::new(); sentences.len()]
        });
        let names = |tags: Vec<&str>| {
            tags.into_iter()
                .enumerate()
                .fold(Vec::new(), |names, (at, tag)| Span::extended(names, at..at + 1, tag))
        };
        tags.into_iter().map(names).collect()
    }
}
