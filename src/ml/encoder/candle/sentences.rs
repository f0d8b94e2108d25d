//! Reads a whole sentence with the frozen encoder.

use std::path::Path;

use candle_core::Tensor;

use super::bert::{Tokens, rows_of};
use super::files::Loaded;
use super::store::Store;
use crate::ml::encoder::{Caching, Pretrained, Result, SentenceReader, Task};
use crate::util::{Progress, hash};

/// Goes up with any change to what is computed.
const VERSION: u32 = 1;
const MAX_TOKENS: usize = 128;
const MAX_LETTERS: usize = 16 * MAX_TOKENS;

pub struct Sentences {
    model: Loaded,
    store: Store,
}

impl Sentences {
    pub fn open(model: &Pretrained) -> Result<Self> {
        let model = Loaded::of(model, Task::Pairs)?;
        Ok(Self { store: Store::temporary(format!("sentences{VERSION}-{}", model.digest))?, model })
    }

    fn tokens(&self, text: &str) -> Result<Tokens> {
        let start: String = text.chars().take(MAX_LETTERS).collect();
        let mut ids = self.model.tokenizer.encode_fast(start, true)?.get_ids().to_vec();
        // The last token closes the sentence.
        let last = ids.len().saturating_sub(1);
        ids.drain(last.min(MAX_TOKENS.min(self.model.bert.window) - 1)..last);
        Ok(Tokens { ids, second: 0 })
    }

    /// The mean state of a lower layer and that of the last.
    fn encode(&self, batch: &[&Tokens]) -> Result<Vec<Vec<f32>>> {
        let (bert, lengths) =
            (&self.model.bert, Vec::from_iter(batch.iter().map(|text| text.ids.len())));
        let (lower, upper) = bert.layers.split_at(bert.layers.len() * 2 / 3);
        let below = bert.through(lower, bert.embed(batch)?, &lengths)?;
        let states = Tensor::cat(&[bert.through(upper, below.clone(), &lengths)?, below], 1)?;
        rows_of(&lengths)
            .map(|rows| Ok(states.narrow(0, rows.start, rows.len())?.mean(0)?.to_vec1()?))
            .collect()
    }
}

impl Caching for Sentences {
    fn keep_in(&self, folder: &Path) -> Result<()> {
        self.store.keep_in(folder)
    }

    fn sweep(&self) -> Result<()> {
        self.store.sweep()
    }
}

impl SentenceReader for Sentences {
    fn read(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<Vec<f32>>> {
        let all = texts.iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        let key = |text: &Tokens| text.ids.iter().map(|&id| id.into()).fold(0, hash::mix);
        self.store.fill(
            &all,
            |text| (key(text), text.ids.len()),
            |batch| self.encode(batch),
            progress,
        )?;
        all.iter().map(|text| self.store.get(key(text))).collect()
    }
}
