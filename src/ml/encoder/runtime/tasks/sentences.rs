//! Reads a whole sentence with the frozen encoder.

use std::path::Path;

use rayon::prelude::*;

use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::loading::Loaded;
use crate::ml::encoder::runtime::store::Store;
use crate::ml::encoder::runtime::transformer::{Tokens, lengths_of};
use crate::ml::encoder::{Caching, Pretrained, Result, SentenceReader, Task};
use crate::util::Progress;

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
        Ok(Self {
            store: Store::temporary(format!("sentences{VERSION}-{}", model.cache_name()))?,
            model,
        })
    }

    fn tokens(&self, text: &str) -> Result<Tokens> {
        let start: String = text.chars().take(MAX_LETTERS).collect();
        let mut ids = self.model.tokenizer.encode_fast(start, true)?.get_ids().to_vec();
        // The last token closes the sentence.
        let last = ids.len().saturating_sub(1);
        ids.drain(last.min(MAX_TOKENS.min(self.model.transformer.window) - 1)..last);
        Ok(Tokens { ids, second: 0 })
    }

    /// The mean state of a lower layer and that of the last.
    fn encode(&self, batch: &[&Tokens]) -> Result<Vec<Vec<f32>>> {
        let (transformer, lengths) = (&self.model.transformer, lengths_of(batch));
        let (lower, depth) = (transformer.depth() * 2 / 3, transformer.depth());
        let below = transformer.through(0..lower, transformer.embeddings.of(batch)?, &lengths)?;
        let states = transformer.through(lower..depth, below.clone(), &lengths)?;
        Ok(rows_of(&lengths)
            .map(|rows| [states.mean(rows.clone()), below.mean(rows)].concat())
            .collect())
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
        let all = texts.par_iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        self.store.fill(
            &all,
            |text| (text.key(), text.len()),
            |batch| self.encode(batch),
            progress,
        )?;
        all.iter().map(|text| self.store.get(text.key())).collect()
    }
}
