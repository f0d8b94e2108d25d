//! A CRF that finds names and their types, as BIO tags.
//!
//! It is trained twice. The first one reads unlabelled text and each document, and the second is told
//! what the first took each word for there.

mod clusters;
mod error;
mod features;
mod labelled;
mod pretrained;
mod score;
mod tags;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ml::crf::Crf;
use crate::ml::encoder::Caching;
use crate::text::{Token, split_sentences, tokens_in};
use crate::util::hash;
use clusters::Clusters;
use features::{Features, Votes};
use labelled::Sentence;
use tags::Found;

pub use error::{MAX_KINDS, TaggerError};
pub use features::NameKnowledge;
pub use labelled::{Labelled, Span, Words};
pub use pretrained::NeuralTagger;
pub use score::TagScores;

/// The first tagger reads this much of the unlabelled text.
const BYTES_TO_VOTE_ON: usize = 12 << 20;
/// A longer one is a list or a table, and is tagged in pieces.
const MAX_SENTENCE_TOKENS: usize = 200;

#[derive(Serialize, Deserialize)]
pub enum Tagger {
    Trained(Box<Trained>),
    Pretrained(NeuralTagger),
}

#[derive(Serialize, Deserialize)]
pub struct Trained {
    kinds: Vec<String>,
    clusters: Clusters,
    votes: Votes,
    listed: Votes,
    first: Crf,
    second: Crf,
}

fn train<'a>(
    kinds: &[String],
    examples: impl Iterator<Item = (&'a Sentence, Features<'a>)>,
) -> Crf {
    let example = |(sentence, features): (&Sentence, Features)| {
        let names = sentence
            .names
            .iter()
            .filter_map(|span| Some((span.tokens.clone(), kinds.binary_search(&span.kind).ok()?)));
        (
            features.of(&sentence.tokens, &sentence.text),
            tags::of_names(names, sentence.tokens.len()),
        )
    };
    Crf::train(tags::count(kinds.len()), examples.map(example))
}

fn tag(crf: &Crf, sentences: &[Words], features: &Features) -> Vec<Vec<Found>> {
    let names = |&(tokens, text): &Words| {
        tags::to_names(
            tokens.chunks(MAX_SENTENCE_TOKENS).flat_map(|piece| crf.tag(&features.of(piece, text))),
        )
    };
    sentences.iter().map(names).collect()
}

fn documents(labelled: &Labelled) -> Vec<&[Sentence]> {
    // A file that marks no documents is taken in stretches.
    labelled
        .0
        .chunk_by(|a, b| a.document == b.document)
        .flat_map(|document| document.chunks(100))
        .collect()
}

fn words_of(sentences: &[Sentence]) -> Vec<Words<'_>> {
    sentences.iter().map(|sentence| (&sentence.tokens[..], sentence.text.as_str())).collect()
}

fn votes_of(sentences: &[Words], names: &[Vec<Found>]) -> Votes {
    let mut votes = Votes::default();
    sentences.iter().zip(names).for_each(|(sentence, names)| votes.add(sentence.0, names));
    votes
}

impl Trained {
    pub(super) fn train(
        labelled: &Labelled,
        texts: &[&str],
        knowledge: NameKnowledge,
    ) -> Result<Self, TaggerError> {
        let kinds: BTreeSet<&String> =
            labelled.0.iter().flat_map(|sentence| &sentence.names).map(|span| &span.kind).collect();
        let kinds: Vec<String> = kinds.into_iter().cloned().collect();
        if kinds.len() > MAX_KINDS {
            return Err(TaggerError::TooManyKinds(kinds.len()));
        }
        let all: Vec<&str> = texts
            .iter()
            .copied()
            .chain(labelled.0.iter().map(|sentence| sentence.text.as_str()))
            .collect();
        let (clusters, none, documents) =
            (Clusters::of(&all), Votes::default(), documents(labelled));
        let listed = Votes::of_classes(knowledge.gazetteer);
        let plain = || Features { knowledge, clusters: &clusters, votes: [&none, &none, &listed] };
        // The votes on a training document come from a tagger that has not seen it, as they will later.
        let train_without = |half: usize| {
            let others = documents
                .iter()
                .enumerate()
                .filter(|&(place, _)| place % 2 != half || documents.len() == 1);
            train(
                &kinds,
                others.flat_map(|(_, document)| *document).map(|sentence| (sentence, plain())),
            )
        };
        let mut taggers: Vec<Crf> = (0..3).into_par_iter().map(train_without).collect();
        let vote_within = |(place, document): (usize, &&[Sentence])| {
            votes_of(&words_of(document), &tag(&taggers[place % 2], &words_of(document), &plain()))
        };
        let within: Vec<Votes> = documents.par_iter().enumerate().map(vote_within).collect();
        let (first, mut room) = (taggers.remove(2), BYTES_TO_VOTE_ON);
        let fitting: Vec<&&str> = texts
            .iter()
            .take_while(|text| room.checked_sub(text.len()).inspect(|left| room = *left).is_some())
            .collect();
        let read = |&&text: &&&str| {
            let tokens: Vec<Vec<Token>> = split_sentences(text, &[])
                .into_iter()
                .map(|sentence| tokens_in(text, sentence).collect())
                .collect();
            let names = tag(
                &first,
                &tokens.iter().map(|sentence| (&sentence[..], text)).collect::<Vec<_>>(),
                &plain(),
            );
            (tokens, names)
        };
        let mut votes = Votes::default();
        for (tokens, names) in fitting.par_iter().map(read).collect::<Vec<_>>() {
            tokens.iter().zip(&names).for_each(|(tokens, names)| votes.add(tokens, names));
        }
        let informed =
            |within| Features { knowledge, clusters: &clusters, votes: [&votes, within, &listed] };
        let second = train(
            &kinds,
            documents.iter().zip(&within).flat_map(|(document, within)| {
                document.iter().map(move |sentence| (sentence, informed(within)))
            }),
        );
        Ok(Self { kinds, clusters, votes, listed, first, second })
    }

    fn tag(&self, sentences: &[Words], knowledge: NameKnowledge) -> Vec<Vec<Span>> {
        let (clusters, listed, none) = (&self.clusters, &self.listed, Votes::default());
        let within = votes_of(
            sentences,
            &tag(
                &self.first,
                sentences,
                &Features { knowledge, clusters, votes: [&none, &none, listed] },
            ),
        );
        let found = tag(
            &self.second,
            sentences,
            &Features { knowledge, clusters, votes: [&self.votes, &within, listed] },
        );
        let named = |(tokens, kind): Found| Span { tokens, kind: self.kinds[kind].clone() };
        found.into_iter().map(|names| names.into_iter().map(named).collect()).collect()
    }
}

impl Labelled {
    /// What `tag` makes of its sentences, which it is given a document at a time.
    pub fn tagged_by(&self, tag: impl Fn(&[Words]) -> Vec<Vec<Span>> + Sync) -> Vec<Vec<Span>> {
        documents(self).par_iter().flat_map(|document| tag(&words_of(document))).collect()
    }
}

impl Tagger {
    /// Loads a pretrained one, so that a fault shows before any text is read.
    pub fn open(&self) -> Result<(), TaggerError> {
        if let Self::Pretrained(tagger) = self {
            tagger.open()?;
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), TaggerError> {
        match self {
            Self::Pretrained(tagger) => {
                tagger.failure.get().cloned().map(TaggerError::Failed).map_or(Ok(()), Err)
            }
            Self::Trained(_) => Ok(()),
        }
    }

    pub fn cache(&self) -> Option<&dyn Caching> {
        match self {
            Self::Trained(_) => None,
            Self::Pretrained(tagger) => Some(tagger.open().ok()?),
        }
    }

    pub(super) fn tag(&self, sentences: &[Words], knowledge: NameKnowledge) -> Vec<Vec<Span>> {
        match self {
            Self::Trained(trained) => trained.tag(sentences, knowledge),
            Self::Pretrained(tagger) => tagger.tag(sentences),
        }
    }

    pub(super) fn digest(&self) -> u64 {
        match self {
            Self::Trained(trained) => trained.second.digest(),
            Self::Pretrained(tagger) => hash::text(&format!("{:?}", tagger.model)),
        }
    }
}
