//! Joins the names that their shape or a tagger shows with those that the gazetteer has.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, KindScores};
use super::kind_model::KindModel;
use super::shape::key_of;
use super::spans::SentenceNames;
use crate::ingest::corpus::{Document, DocumentTokens, Linking};
use crate::ingest::link::WordStats;
use crate::ingest::link::gazetteer::{self, Case, Gazetteer};
use crate::ingest::link::tagger::{NameKnowledge, Span, Tagger, TaggerError, Words};
use crate::text::english::name_words::looks_like_demonym;
use crate::text::{Shape, Token, is_plural};
use crate::util::hash::{self, mix};
use crate::util::packing::{pack, unpack};

/// The kinds are learned from this much text.
const BYTES_TO_LEARN_FROM: usize = 4 << 20;
/// The log-odds that a tagger's or a link's own type counts for.
const STATED_KIND: f32 = 8.0;

/// All that finding names has learned. A model keeps it, so that it reads new text as it read the old.
#[derive(Serialize, Deserialize)]
pub struct NameFinder {
    pub words: WordStats,
    pub kinds: KindModel,
    /// Without one, names are told by their shape.
    pub tagger: Option<Tagger>,
}

pub struct Name<'g> {
    /// Among the document's tokens.
    pub tokens: Range<usize>,
    pub known: Option<&'g gazetteer::Name>,
    /// Its place among the links that the document came with.
    pub link: Option<usize>,
    /// False for a known name in lower case, such as a profession.
    pub is_proper: bool,
    /// Whether it is enough to make an entity of.
    pub may_be_new: bool,
    /// Whether its capital may be the sentence's, or it is a common word.
    pub is_doubtful: bool,
    pub scores: KindScores,
    /// A tagger's own word for its kind. Empty without one.
    pub tag: String,
    pub title: Option<Token>,
    pub follows_relative: bool,
    /// Whether the words beside it are those of a place.
    pub is_placed: bool,
    /// That of a person's birth, or of a work.
    pub year: Option<u16>,
}

impl NameFinder {
    /// The documents must be split.
    pub fn learn<'a>(
        documents: impl Iterator<Item = &'a Document>,
        gazetteer: &Gazetteer,
        words: WordStats,
    ) -> Self {
        let mut bytes = 0;
        let has_room = |document: &&Document| {
            let has_room = bytes < BYTES_TO_LEARN_FROM;
            bytes += document.text.len();
            has_room
        };
        let kinds =
            KindModel::learn(&Vec::from_iter(documents.take_while(has_room)), gazetteer, &words);
        Self { words, kinds, tagger: None }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TaggerError> {
        unpack(bytes).map_err(|_| TaggerError::Damaged)
    }

    /// With the words of a further corpus.
    pub fn having_read(self, words: WordStats) -> Self {
        Self { words: self.words.plus(words), ..self }
    }

    pub fn digest(&self) -> u64 {
        let of_kinds = hash::bytes(&postcard::to_stdvec(&self.kinds).expect("it is plain data"));
        mix(mix(of_kinds, self.words.digest()), self.tagger.as_ref().map_or(0, Tagger::digest))
    }

    /// The names of each sentence with their types, as a tagger gives them.
    pub fn tag(&self, sentences: &[Words], gazetteer: &Gazetteer) -> Vec<Vec<Span>> {
        if let Some(tagger) = &self.tagger {
            return tagger.tag(sentences, NameKnowledge { gazetteer, words: &self.words });
        }
        let mut of_people = FxHashSet::default();
        let by_shape = |&(tokens, text): &Words| {
            let sentence = SentenceNames { tokens, text, words: &self.words };
            let typed = |span: Range<usize>| {
                let mut kind = self.kinds.scores(&sentence, span.clone()).best();
                if span.len() == 1 && of_people.contains(&tokens[span.start].word) {
                    kind = Kind::Person;
                } else if span.len() > 1 && kind == Kind::Person {
                    of_people.extend([tokens[span.start].word, tokens[span.end - 1].word]);
                }
                Span { tokens: span, kind: kind.name().into() }
            };
            sentence.find().into_iter().map(typed).collect()
        };
        sentences.iter().map(by_shape).collect()
    }

    /// In the order of the text. `title` is a name wherever it stands.
    pub fn find<'g>(
        &self,
        document: &Document,
        tokens: &DocumentTokens,
        title: &[Token],
        gazetteer: &'g Gazetteer,
    ) -> Vec<Name<'g>> {
        let text = &*document.text;
        // A page's own links have done most of a tagger's work.
        let mut tagged = (self.tagger.is_some() && document.linking == Linking::None).then(|| {
            self.tag(
                &Vec::from_iter(tokens.sentences().map(|(_, sentence)| (sentence, text))),
                gazetteer,
            )
            .into_iter()
        });
        let mut links =
            document.mentions.iter().map(|link| tokens.within(&link.bytes)).enumerate().peekable();
        let mut names = Vec::new();
        for (first, tokens) in tokens.sentences() {
            let sentence = SentenceNames { tokens, text, words: &self.words };
            let spans = match tagged.as_mut().and_then(Iterator::next) {
                Some(tagged) => sentence.cleaned(&tagged),
                None => sentence
                    .find()
                    .into_iter()
                    .map(|tokens| Span { tokens, kind: String::new() })
                    .collect(),
            };
            let mut found = Found { finder: self, sentence, spans: &spans, names: Vec::new() };
            while let Some((place, link)) =
                links.next_if(|(_, link)| link.start < first + tokens.len())
            {
                if first <= link.start && link.end <= first + tokens.len() && !link.is_empty() {
                    found.add_link(link.start - first..link.end - first, place);
                }
            }
            found.add_title(title, gazetteer);
            found.add_known(gazetteer, document.linking);
            found.add_unknown();
            found.names.sort_unstable_by_key(|name| name.tokens.start);
            names.extend(found.names.into_iter().map(|name| Name {
                tokens: first + name.tokens.start..first + name.tokens.end,
                ..name
            }));
        }
        names
    }
}

/// The names of one sentence so far. Each is added only where there is none yet.
struct Found<'a, 'g> {
    finder: &'a NameFinder,
    sentence: SentenceNames<'a>,
    spans: &'a [Span],
    names: Vec<Name<'g>>,
}

impl<'g> Found<'_, 'g> {
    fn add(&mut self, span: Range<usize>, is_proper: bool) -> Option<&mut Name<'g>> {
        if self
            .names
            .iter()
            .any(|name| name.tokens.start < span.end && span.start < name.tokens.end)
        {
            return None;
        }
        let sentence = &self.sentence;
        let tagged = self
            .spans
            .iter()
            .find(|tagged| tagged.tokens.contains(&(span.end - 1)) && !tagged.kind.is_empty());
        let tag = tagged.map_or(String::new(), |tagged| tagged.kind.clone());
        let mut scores = KindScores::default();
        if is_proper {
            scores = self.finder.kinds.scores(sentence, span.clone());
        }
        if !tag.is_empty() {
            scores += KindScores::of(Kind::named(&tag), STATED_KIND);
        }
        let may_be_word = sentence.is_common(span.start) || sentence.is_unproven(span.start);
        self.names.push(Name {
            known: None,
            link: None,
            is_proper,
            may_be_new: false,
            is_doubtful: is_proper && span.len() == 1 && tag.is_empty() && may_be_word,
            scores,
            tag,
            title: sentence.title_before(span.start).map(|at| sentence.tokens[at]),
            follows_relative: sentence.follows_relative(span.start),
            is_placed: is_proper && sentence.context_cues(span.clone()).lead(Kind::Place) > 0.0,
            year: if is_proper { sentence.year_of(span.clone()) } else { None },
            tokens: span,
        });
        self.names.last_mut()
    }

    fn add_link(&mut self, span: Range<usize>, place: usize) {
        let last = self.sentence.tokens[span.end - 1];
        let is_proper = self.spans.iter().any(|name| name.tokens.end == span.end)
            || last.shape == Shape::Capital && span.len() > 1;
        if let Some(name) = self.add(span, is_proper) {
            name.link = Some(place);
        }
    }

    /// "Duke Ellington" has no title on the page of that name.
    fn add_title(&mut self, title: &[Token], gazetteer: &'g Gazetteer) {
        let (tokens, text) = (self.sentence.tokens, self.sentence.text);
        if title.len() < 2 {
            return;
        }
        for (start, words) in tokens.windows(title.len()).enumerate() {
            let end = start + title.len();
            let is_cut = |name: &Span| {
                [start, end].iter().any(|&at| name.tokens.start < at && at < name.tokens.end)
            };
            if words[0].word == title[0].word
                && words[0].shape == Shape::Capital
                && words[title.len() - 1].shape == Shape::Capital
                && key_of(words) == key_of(title)
                && !self.spans.iter().any(is_cut)
                && !self.sentence.is_headline()
                && let Some(name) = self.add(start..end, true)
            {
                (name.known, name.may_be_new) = (gazetteer.name(words, text), true);
            }
        }
    }

    fn add_known(&mut self, gazetteer: &'g Gazetteer, linking: Linking) {
        for (start, found) in self.sentence.known(gazetteer, self.spans) {
            // A page's author has linked the ordinary words that matter.
            if linking == Linking::Hyperlinks && found.case == Case::Lower && !found.name.is_in_kb {
                continue;
            }
            let span = start..start + found.length;
            let is_name =
                self.spans.iter().any(|name| name.tokens == span && self.is_distinctive(name));
            if let Some(name) = self.add(span, found.case != Case::Lower) {
                (name.known, name.may_be_new) = (Some(found.name), is_name && name.is_proper);
            }
        }
    }

    fn add_unknown(&mut self) {
        for span in self.spans {
            let may_be_new = self.is_distinctive(span);
            if let Some(name) = self.add(span.tokens.clone(), true) {
                name.may_be_new = may_be_new;
            }
        }
    }

    /// Unlike the words of a headline, "the Company" and "Norwegian".
    fn is_distinctive(&self, Span { tokens: span, kind }: &Span) -> bool {
        let sentence = &self.sentence;
        let is_described =
            sentence.is(span.start.wrapping_sub(1), &["the", "a", "an", "its", "our", "this"]);
        let is_generic = is_described && sentence.is_common(span.start) && kind.is_empty();
        let is_demonym = looks_like_demonym(sentence.tokens[span.start], sentence.text)
            && self.finder.kinds.scores(sentence, span.clone()).best() == Kind::Other;
        // A word that opens a sentence and has no capital elsewhere must at least look like its subject.
        let word = sentence.tokens[span.start];
        let is_subject = !is_plural(word.text(sentence.text))
            && sentence
                .tokens
                .get(span.end)
                .is_some_and(|next| next.is_verb(sentence.text) || next.is_any(&["'", "("]));
        let is_unproven = kind.is_empty() && sentence.is_unproven(span.start) && !is_subject;
        (!kind.is_empty() || !sentence.is_headline())
            && !(span.len() == 1 && (is_generic || is_demonym || is_unproven))
    }
}
