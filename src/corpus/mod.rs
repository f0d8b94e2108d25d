//! Reads linked text into sentences that each mark two mentions.

mod batch;
mod linked_jsonl;
mod pair_tsv;
mod sentence;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use batch::Batch;
pub use sentence::{Mention, Sentence, Source};

use crate::base::{EntityId, Progress};
use crate::input::{self, Block, FileSummary, InputError, InputFile, Reader, Rows};

/// The lines at the top of a file that vote on its format.
const LINES_TO_SNIFF: usize = 20;

pub struct Corpus {
    pub batches: Vec<Batch>,
    pub files: Vec<FileSummary>,
}

impl Corpus {
    pub fn read(files: &[InputFile], progress: &dyn Progress) -> Result<Self, InputError> {
        progress.step("Reading the corpus", files.iter().map(|file| file.bytes).sum());
        let (batches, files) = input::read_all(&CorpusReader, files, progress)?;
        Ok(Self { batches, files })
    }

    /// The entities that share a sentence with another.
    pub fn entities(&self) -> FxHashSet<EntityId> {
        let add = |mut entities: FxHashSet<_>, batch: &Batch| {
            entities.extend(batch.keys().iter().flat_map(|key| key.pair.entities()));
            entities
        };
        let sets: Vec<_> = self.batches.par_iter().fold(FxHashSet::default, add).collect();
        sets.into_iter().flatten().collect()
    }
}

struct CorpusReader;

enum Format {
    PairTsv,
    LinkedJsonLines,
}

impl Reader for CorpusReader {
    type Layout = Format;
    type Output = Batch;

    fn layout(&self, head: &Block) -> Result<Format, String> {
        let (mut objects, mut tables) = (0, 0);
        for line in head.lines().take(LINES_TO_SNIFF) {
            if line.bytes.trim_ascii_start().starts_with(b"{") {
                objects += 1;
            } else if line.bytes.contains(&b'\t') {
                tables += 1;
            }
        }
        match (objects, tables) {
            (0, 0) => Err(format!(
                "line {} starts neither pair TSV (7 or 12 columns with tabs between them) nor \
                 linked JSON Lines (one JSON object a line)",
                head.lines().next().map_or(1, |line| line.number)
            )),
            _ if objects > tables => Ok(Format::LinkedJsonLines),
            _ => Ok(Format::PairTsv),
        }
    }

    fn parse(&self, file: &InputFile, format: &Format, block: &Block, rows: &mut Rows) -> Batch {
        let mut batch = Batch::new(file.name.clone(), block.bytes().len());
        match format {
            Format::PairTsv => pair_tsv::parse(block, &mut batch, rows),
            Format::LinkedJsonLines => linked_jsonl::parse(block, &mut batch, rows),
        }
        batch
    }
}
