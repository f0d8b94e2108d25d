//! Tags words with a token classifier.

use std::ops::Range;

use crate::ml::encoder::runtime::batches::in_batches;
use crate::ml::encoder::runtime::loading::Loaded;
use crate::ml::encoder::runtime::transformer::Tokens;
use crate::ml::encoder::{Pretrained, Result, Task, WordTagger};

pub struct Names(Loaded);

impl Names {
    pub fn open(model: &Pretrained) -> Result<Self> {
        Loaded::of(model, Task::Names).map(Self)
    }
}

impl WordTagger for Names {
    /// A word takes the tag of its first piece. A sentence that is longer than the window is read in parts.
    fn tag(&self, sentences: &[(&str, Vec<Range<usize>>)]) -> Result<Vec<Vec<&str>>> {
        let (Loaded { transformer, tokenizer, .. }, head) = (&self.0, self.0.head());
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
        let tag = |batch: &[Tokens]| {
            let logits = head.logits(&transformer.encode(&Vec::from_iter(batch))?);
            let tags = logits
                .rows()
                .map(|row| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0));
            let is_text = batch.iter().flat_map(|part| {
                (0..part.ids.len())
                    .map(|at| (start.len()..part.ids.len() - end.len()).contains(&at))
            });
            Ok(tags.zip(is_text).filter(|&(_, is_text)| is_text).map(|(tag, _)| tag).collect())
        };
        let tags = in_batches(&parts, |part| part.ids.len(), tag)?;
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
