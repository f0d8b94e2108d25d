//! Tags words with a token classifier.

use std::ops::Range;
use std::path::Path;

use crate::ml::encoder::runtime::batches::rows_of;
use crate::ml::encoder::runtime::loading::Loaded;
use crate::ml::encoder::runtime::store::Store;
use crate::ml::encoder::runtime::transformer::{Tokens, lengths_of};
use crate::ml::encoder::{Caching, Pretrained, Result, Task, WordTagger};
use crate::util::Silent;

/// Goes up with any change to what is computed.
const VERSION: u32 = 1;

pub struct Names {
    model: Loaded,
    store: Store,
}

impl Names {
    pub fn open(model: &Pretrained) -> Result<Self> {
        let model = Loaded::of(model, Task::Names)?;
        Ok(Self {
            store: Store::temporary(format!("names{VERSION}-{}", model.cache_name()))?,
            model,
        })
    }

    /// For each token, the place of its likeliest label.
    fn labels(&self, batch: &[&Tokens]) -> Result<Vec<Vec<f32>>> {
        let logits = self.model.head().logits(&self.model.transformer.encode(batch)?);
        let likeliest = |row: usize| {
            let logits = logits.row(row);
            (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap_or(0) as f32
        };
        Ok(rows_of(&lengths_of(batch)).map(|rows| rows.map(likeliest).collect()).collect())
    }
}

impl Caching for Names {
    fn keep_in(&self, folder: &Path) -> Result<()> {
        self.store.keep_in(folder)
    }

    fn sweep(&self) -> Result<()> {
        self.store.sweep()
    }
}

impl WordTagger for Names {
    /// A word takes the tag of its first piece. A sentence that is longer than the window is read in parts.
    fn tag(&self, sentences: &[(&str, Vec<Range<usize>>)]) -> Result<Vec<Vec<&str>>> {
        let (Loaded { transformer, tokenizer, .. }, head) = (&self.model, self.model.head());
        let frame = tokenizer.encode_fast("", true)?;
        let (start, end) = frame.get_ids().split_at(frame.len().min(1));
        let encodings = sentences
            .iter()
            .map(|&(text, _)| Ok(tokenizer.encode(text, false)?))
            .collect::<Result<Vec<_>>>()?;
        let parts = encodings
            .iter()
            .flat_map(|encoding| encoding.get_ids().chunks(transformer.window - frame.len()));
        let parts: Vec<Tokens> =
            parts.map(|ids| Tokens { ids: [start, ids, end].concat(), second: 0 }).collect();
        self.store.fill(
            &parts,
            |part| (part.key(), part.len()),
            |batch| self.labels(batch),
            &Silent,
        )?;
        let mut tags = Vec::new();
        for part in &parts {
            let labels = self.store.get(part.key())?;
            tags.extend(
                labels[start.len()..labels.len() - end.len()].iter().map(|&label| label as usize),
            );
        }
        let mut rest = &tags[..];
        let of_words =
            |(encoding, (_, words)): (&tokenizers::Encoding, &(&str, Vec<Range<usize>>))| {
                let tags = rest.split_off(..encoding.len()).unwrap_or_default();
                let piece = |word: &Range<usize>| {
                    encoding.get_offsets().partition_point(|&(_, end)| end <= word.start)
                };
                words
                    .iter()
                    .map(|word| tags.get(piece(word)).map_or("O", |&tag| head.labels[tag].as_str()))
                    .collect()
            };
        Ok(encodings.iter().zip(sentences).map(of_words).collect())
    }
}
