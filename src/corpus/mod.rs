//! Reads linked text into sentences that each mark two mentions.

mod batch;
mod linked_jsonl;
mod pair_tsv;
mod phrases;
mod sentence;

pub use batch::{Batch, LeftOut, SentenceKey};
pub use phrases::{Argument, PHRASE_KIND, PHRASE_PREFIX, PhraseFinder};
pub use sentence::{Mention, Sentence, Source};

use crate::base::Progress;
use crate::input::{self, Block, FileSummary, InputError, InputFile, Reader, Rows};

/// The lines at the top of a file that vote on its format.
const LINES_TO_SNIFF: usize = 20;

/// Hands a file's sentences to `sink` a batch at a time, from several threads.
pub fn read(
    file: &InputFile,
    phrases: Option<&dyn PhraseFinder>,
    progress: &dyn Progress,
    sink: impl Fn(Batch) + Sync,
) -> Result<FileSummary, InputError> {
    input::read(&CorpusReader { phrases }, file, progress, sink)
}

struct CorpusReader<'a> {
    phrases: Option<&'a dyn PhraseFinder>,
}

enum Format {
    PairTsv,
    LinkedJsonLines,
}

impl Reader for CorpusReader<'_> {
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

    fn parse(&self, format: &Format, block: &Block, rows: &mut Rows) -> Batch {
        let mut batch = Batch::default();
        match format {
            Format::PairTsv => pair_tsv::parse(block, self.phrases, &mut batch, rows),
            Format::LinkedJsonLines => linked_jsonl::parse(block, self.phrases, &mut batch, rows),
        }
        batch
    }
}
