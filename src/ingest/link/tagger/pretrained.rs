//! A pretrained token classifier in the place of the CRF.

use serde::{Deserialize, Serialize};

use super::{Span, Words};
use crate::ingest::link::bytes_of;
use crate::ml::encoder::{EncoderError, Pretrained, WordTagger};
use crate::text::Token;

#[derive(Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct NeuralTagger {
    pub model: Pretrained,
    #[serde(skip)]
    tagger: Box<dyn WordTagger>,
}

#[derive(Deserialize)]
struct Stored {
    model: Pretrained,
}

impl TryFrom<Stored> for NeuralTagger {
    type Error = EncoderError;

    fn try_from(stored: Stored) -> Result<Self, EncoderError> {
        Self::open(stored.model)
    }
}

impl NeuralTagger {
    pub fn open(model: Pretrained) -> Result<Self, EncoderError> {
        Ok(Self { tagger: model.word_tagger()?, model })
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
        let tags =
            self.tagger.tag(&borrowed).expect("the model's shapes were checked when it was opened");
        let names = |tags: Vec<&str>| {
            tags.into_iter()
                .enumerate()
                .fold(Vec::new(), |names, (at, tag)| Span::extended(names, at..at + 1, tag))
        };
        tags.into_iter().map(names).collect()
    }
}
