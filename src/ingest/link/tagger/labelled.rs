//! Sentences whose names are marked: from a CoNLL file, or from a corpus's links.

use std::ops::Range;

use super::TaggerError;
use crate::ingest::corpus::{Document, DocumentTokens};
use crate::ingest::input::{Block, InputError, InputFile, read_whole};
use crate::ingest::link::names::looks_personal;
use crate::ingest::link::{bytes_of, coreference};
use crate::text::{Shape, Token, WordClass, tokens_in};

pub type Words<'a> = (&'a [Token], &'a str);

/// Training takes time in proportion.
const MAX_SENTENCES_FROM_LINKS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub tokens: Range<usize>,
    pub kind: String,
}

impl Span {
    /// Some names with the next word's tag, in BIO, IOB1 or BIOES.
    pub(super) fn extended(mut names: Vec<Self>, tokens: Range<usize>, tag: &str) -> Vec<Self> {
        match (tag.split_once('-'), names.last_mut()) {
            (Some(("I" | "E" | "L", kind)), Some(last))
                if last.tokens.end == tokens.start && last.kind == kind =>
            {
                last.tokens.end = tokens.end
            }
            (Some((_, kind)), _) if !tokens.is_empty() => {
                names.push(Self { tokens, kind: kind.into() })
            }
            _ => {}
        }
        names
    }
}

pub struct Sentence {
    pub text: String,
    pub tokens: Vec<Token>,
    pub names: Vec<Span>,
    /// The number of its document.
    pub document: usize,
}

pub struct Labelled(pub Vec<Sentence>);

impl Sentence {
    /// Its words are cut into factmill's own tokens.
    fn of_words(words: &[(&str, &str)], document: usize) -> Self {
        let mut sentence =
            Self { text: String::new(), tokens: Vec::new(), names: Vec::new(), document };
        for &(word, tag) in words {
            let (start, first) = (sentence.text.len(), sentence.tokens.len());
            sentence.text.extend([word, " "]);
            sentence.tokens.extend(tokens_in(&sentence.text, start..sentence.text.len()));
            sentence.names = Span::extended(sentence.names, first..sentence.tokens.len(), tag);
        }
        sentence
    }
}

impl Labelled {
    /// A word and then its tag on each line, in BIO, IOB1 or BIOES. Columns between the two are passed over.
    pub fn read(file: &InputFile) -> Result<Self, TaggerError> {
        let (block, mut sentences, mut words) =
            (Block::new(1, read_whole(file)?), Vec::new(), Vec::new());
        let (mut document, mut last_line) = (0, 0);
        for line in block.lines() {
            let fault = |cause: String| InputError::Broken {
                path: file.path.clone(),
                line: line.number,
                cause,
            };
            let text = line.text().map_err(fault)?;
            let (word, tag) = text
                .split_whitespace()
                .next()
                .zip(text.split_whitespace().skip(1).last())
                .unwrap_or((text, ""));
            let starts_document = word.starts_with("-DOCSTART-");
            if (line.number > last_line + 1 || starts_document) && !words.is_empty() {
                sentences.push(Sentence::of_words(&std::mem::take(&mut words), document));
            }
            (last_line, document) = (line.number, document + usize::from(starts_document));
            match tag.as_bytes() {
                _ if starts_document => {}
                [b'O'] | [b'B' | b'I' | b'E' | b'S' | b'L' | b'U', b'-', _, ..] => {
                    words.push((word, tag))
                }
                _ if text.starts_with("# ") => {}
                _ => {
                    return Err(fault(
                        "expected a word and then a tag such as O, B-PER or I-PER".into(),
                    )
                    .into());
                }
            }
        }
        sentences.push(Sentence::of_words(&words, document));
        sentences.retain(|sentence| !sentence.tokens.is_empty());
        if sentences.iter().all(|sentence| sentence.names.is_empty()) {
            return Err(TaggerError::NoNames(file.path.display().to_string()));
        }
        Ok(Self(sentences))
    }

    /// Takes the sentences in which every name is marked, once the links are carried on. A link without
    /// a type is a person's or just a name.
    pub fn of_links(documents: &[&Document]) -> Result<Self, TaggerError> {
        let mut sentences = Vec::new();
        for (number, document) in documents.iter().enumerate() {
            if sentences.len() >= MAX_SENTENCES_FROM_LINKS {
                break;
            }
            let (mut document, tokens) = ((*document).clone(), DocumentTokens::of(document));
            coreference::carry_links(&mut document, &tokens);
            let owners = tokens.owners(&document.mentions);
            for (first, all) in tokens.sentences().filter(|&(_, sentence)| sentence.len() > 3) {
                let is_name = |token: &Token| {
                    token.shape == Shape::Capital && token.class() == WordClass::Open
                };
                let (owners, mut names, mut start) =
                    (&owners[first..first + all.len()], Vec::new(), 0);
                for same in owners.chunk_by(|a, b| a == b) {
                    let (span, name) = (start..start + same.len(), &all[start..start + same.len()]);
                    if let Some(mention) = same[0].map(|owner| &document.mentions[owner as usize])
                        && name.iter().skip(usize::from(start == 0 && same.len() > 1)).any(is_name)
                    {
                        let guess =
                            if looks_personal(name, &document.text) { "PER" } else { "NAME" };
                        names.push(Span {
                            tokens: span,
                            kind: if mention.kind.is_empty() { guess } else { &mention.kind }
                                .into(),
                        });
                    }
                    start += same.len();
                }
                if all
                    .iter()
                    .zip(owners)
                    .skip(1)
                    .all(|(token, owner)| owner.is_some() || !is_name(token))
                    && !names.is_empty()
                {
                    let (bytes, origin) = (bytes_of(all), all[0].start);
                    let tokens = all
                        .iter()
                        .map(|token| Token {
                            start: token.start - origin,
                            end: token.end - origin,
                            ..*token
                        })
                        .collect();
                    sentences.push(Sentence {
                        text: document.text[bytes].into(),
                        tokens,
                        names,
                        document: number,
                    });
                }
            }
        }
        if sentences.is_empty() {
            Err(TaggerError::NoNames("the corpus".into()))
        } else {
            Ok(Self(sentences))
        }
    }
}
