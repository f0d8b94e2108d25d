//! Makes an analysed document's sentences into pairs.

use std::ops::Range;

use super::analysed::{AnalysedDocument, AnalysedSentence};
use super::batch::{Batch, Span};
use super::sentence::{Mention, PHRASE_KIND, Sentence, Source};
use super::stage::{Argument, DocumentStage, StageOutput};
use crate::text::{Analysis, DATE_KIND, NUMBER_KIND};

// These limits keep the cost of a sentence in proportion to its length.
/// A mention is paired with this many of the mentions that follow it.
const MAX_MENTIONS_APART: usize = 40;
/// The code points from the start of one mention to the end of the other.
const MAX_PAIR_SPAN: usize = 4000;

impl Batch {
    pub fn add(&mut self, document: &AnalysedDocument, stages: &[Box<dyn DocumentStage>]) {
        let mut output = StageOutput::default();
        stages.iter().for_each(|stage| stage.read(document, &mut output));
        output.pairs.sort_by_key(|pair| pair.sentence);
        output.excerpts.into_iter().for_each(|excerpt| self.push_excerpt(excerpt));
        output.sections.into_iter().for_each(|section| self.push_section(section));
        self.left_out.stray_mentions += document.stray_mentions as u64;
        self.left_out.damaged_sentences += document.damaged_sentences as u64;

        let Some(first) = document.sentences.first() else { return };
        let source = first.source.map(|text| self.store(text));
        let mut phrase_pairs = output.pairs.iter().peekable();
        for (place, sentence) in document.sentences.iter().enumerate() {
            let has_phrases = phrase_pairs.peek().is_some_and(|pair| pair.sentence == place);
            if sentence.links.len() < 2 && !has_phrases {
                continue;
            }
            let mut pairing = Pairing::new(self, sentence, source, document.is_one_pair);
            pairing.pair_links();
            while let Some(pair) = phrase_pairs.next_if(|pair| pair.sentence == place) {
                pairing.pair_arguments(&pair.arguments);
            }
        }
    }
}

/// One sentence, stored once for all its pairs.
struct Pairing<'a> {
    batch: &'a mut Batch,
    sentence: &'a AnalysedSentence<'a>,
    text: Span,
    tags: Span,
    source: Source<Span>,
    links: Vec<Mention<Span>>,
    /// Its packed analysis, if it is short enough for its pairs to share that.
    analysis: Option<Span>,
    /// A row of pair TSV is not cut, since its tags would no longer line up.
    is_kept_whole: bool,
}

impl<'a> Pairing<'a> {
    fn new(
        batch: &'a mut Batch,
        sentence: &'a AnalysedSentence<'a>,
        source: Source<Span>,
        is_one_pair: bool,
    ) -> Self {
        Self {
            text: batch.store(sentence.text()),
            tags: batch.store(sentence.tags),
            source: Source { line: sentence.source.line, ..source },
            links: sentence.links.iter().map(|link| link.map(|text| batch.store(text))).collect(),
            analysis: sentence.is_short().then(|| batch.store_analysis(&sentence.analysis)),
            is_kept_whole: is_one_pair || sentence.is_short(),
            sentence,
            batch,
        }
    }

    fn pair_links(&mut self) {
        let links = &self.sentence.links;
        for (first, earlier) in links.iter().enumerate() {
            let following = links.len() - first - 1;
            self.batch.left_out.distant_pairs +=
                following.saturating_sub(MAX_MENTIONS_APART) as u64;
            for (second, later) in links.iter().enumerate().skip(first + 1).take(MAX_MENTIONS_APART)
            {
                if later.start < earlier.end || is_value(earlier) && is_value(later) {
                    continue;
                }
                let pair = [self.links[first], self.links[second]];
                let chance = self.sentence.link_chances[first] * self.sentence.link_chances[second];
                if let Some(analysis) = self.analysis {
                    let row = self.row(pair, 0..self.sentence.text().len(), self.sentence.offset);
                    self.batch.push(row, &self.sentence.analysis.tokens, analysis, chance);
                } else if self.is_too_distant(earlier.start as usize..later.end as usize) {
                    self.batch.left_out.distant_pairs += 1;
                } else {
                    self.analyse_alone(pair, chance);
                }
            }
        }
    }

    fn is_too_distant(&self, bytes: Range<usize>) -> bool {
        !self.is_kept_whole && self.sentence.code_points.code_points(bytes).len() > MAX_PAIR_SPAN
    }

    fn pair_arguments(&mut self, arguments: &[Argument; 2]) {
        let pair = arguments.each_ref().map(|argument| match argument {
            Argument::Link(place) => self.links[*place],
            Argument::Phrase { bytes, id } => Mention {
                start: bytes.start,
                end: bytes.end,
                entity: self.batch.store(id),
                kind: self.batch.store(PHRASE_KIND),
            },
        });
        // The tags line up with the links, and not with a phrase.
        self.tags = Span::default();
        let chance = |argument: &Argument| match argument {
            Argument::Link(place) => self.sentence.link_chances[*place],
            Argument::Phrase { .. } => 1.0,
        };
        self.analyse_alone(pair, arguments.iter().map(chance).product());
    }

    /// For a pair that the sentence's analysis does not serve: one in a long sentence, or with a phrase.
    fn analyse_alone(&mut self, pair: [Mention<Span>; 2], chance: f32) {
        let (kept, offset) = if self.is_kept_whole {
            (0..self.sentence.text().len(), self.sentence.offset)
        } else {
            self.sentence.kept_around(pair[0].start as usize..pair[1].end as usize)
        };
        let row = self.row(pair, kept.clone(), offset);
        let mentions = row.mentions.each_ref().map(Mention::bytes);
        let analysis = Analysis::around(&self.sentence.text()[kept], &mentions);
        let packed = self.batch.store_analysis(&analysis);
        self.batch.push(row, &analysis.tokens, packed, chance);
    }

    fn row(&self, pair: [Mention<Span>; 2], kept: Range<usize>, offset: u32) -> Sentence<Span> {
        Sentence {
            mentions: pair.map(|mention| mention.counted_from(kept.start)),
            text: self.text.part(kept),
            offset,
            tags: self.tags,
            source: self.source,
        }
    }
}

/// Two dates or numbers are no pair.
fn is_value(link: &Mention<&str>) -> bool {
    link.entity.starts_with('"') && [DATE_KIND, NUMBER_KIND].contains(&link.kind)
}
