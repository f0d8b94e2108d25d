//! Links the names in a text, and leaves those that it is unsure of.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::anchor_statistics::WINDOW;
use super::gazetteer::{Case, Gazetteer, Match};
use super::names::{capitalised_runs, looks_personal, stands_alone};
use super::tagger::{Labelled, NameKnowledge, NeuralTagger, Span, Tagger, TaggerError, Trained};
use super::{CorpusSurvey, LinkSettings, WordStats, bytes_of};
use crate::ingest::corpus::{Document, DocumentTokens, MarkedMention};
use crate::ingest::input::{InputFile, checked_id};
use crate::ingest::kb::{Identities, Kb};
use crate::text::english::names::is_title;
use crate::text::{Shape, Token};
use crate::util::hash::mix;
use crate::util::{EntityId, NEW_PREFIX};

/// A name is a mention if it is a link in this share of the linked documents that have it.
const MIN_LINK_SHARE: f32 = 0.15;
/// The likeliest entity must have this share of the weight of all.
const MIN_CERTAINTY: f32 = 0.7;
/// The weight of an entity that is not known, for a name that is vouched for and for one that is not.
const UNKNOWN: [f32; 2] = [0.05, 0.35];
/// A sense gains by this factor for each word and each entity around it that goes with it, up to three of each.
const WORD_GAIN: f32 = 2.2;
const ENTITY_GAIN: f32 = 2.5;

#[derive(Serialize, Deserialize)]
pub struct Linker {
    knowledge: NameKnowledge,
    tagger: Option<Tagger>,
    makes_entities: bool,
    digest: u64,
}

struct Candidate<'a> {
    tokens: Range<usize>,
    found: Match<'a>,
    /// It may well be something else: an ordinary word, or a part of another name.
    is_doubtful: bool,
}

impl Linker {
    pub fn new(
        mut survey: CorpusSurvey,
        kb: &Kb,
        identities: &Identities,
        settings: &LinkSettings,
        conll: Option<&InputFile>,
    ) -> Result<Self, TaggerError> {
        let (words, mut gazetteer) = rayon::join(
            || WordStats::of(&survey.texts()),
            || Gazetteer::new(&survey, kb, identities),
        );
        let mut texts = Vec::new();
        if conll.is_some() || settings.tagger_from_links {
            texts.extend(survey.texts().into_iter().map(String::from));
        }
        let sampled = survey.digest();
        let mut linked = survey.take_linked();
        linked.par_iter_mut().for_each(Document::split);
        gazetteer.learn(&linked, &words);
        let digest = mix(mix(gazetteer.digest(), sampled), settings.new_entities.into());
        let knowledge = NameKnowledge { gazetteer, words };
        let labelled = match conll {
            Some(file) => Some(Labelled::read(file)?),
            None => settings.tagger_from_links.then(|| Labelled::of_links(&linked)).transpose()?,
        };
        let tagger = match (labelled, settings.neural_tagger.clone()) {
            (Some(labelled), _) => {
                Some(Tagger::Trained(Trained::train(&labelled, &texts, &knowledge)?.into()))
            }
            (None, model) => model.map(NeuralTagger::open).transpose()?.map(Tagger::Pretrained),
        };
        let digest = mix(digest, tagger.as_ref().map_or(0, Tagger::digest));
        Ok(Self { knowledge, tagger, makes_entities: settings.new_entities, digest })
    }

    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    /// None without a tagger.
    pub fn tag(&self, labelled: &Labelled) -> Option<Vec<Vec<Span>>> {
        Some(self.tagger.as_ref()?.tag_labelled(labelled, &self.knowledge))
    }

    pub(super) fn link(&self, document: &mut Document, tokens: &DocumentTokens) {
        let (text, entities) = (&document.text, &self.knowledge.gazetteer.entities);
        let names: Vec<Span> = self
            .tagger
            .as_ref()
            .map(|tagger| tagger.tag_document(text, tokens, &self.knowledge))
            .unwrap_or_default();
        let candidates = self.candidates(text, tokens, &names);
        let subject = document.subject.as_deref().map(EntityId::of);
        let sure: FxHashSet<u32> = candidates
            .iter()
            .filter_map(|candidate| self.choose(candidate, tokens, subject, &FxHashSet::default()))
            .collect();
        let name_at = |at: usize| {
            names
                .get(names.partition_point(|span| span.tokens.end <= at))
                .filter(|span| span.tokens.contains(&at))
        };
        let mut mentions = Vec::new();
        for candidate in &candidates {
            if let Some(entity) = self.choose(candidate, tokens, subject, &sure) {
                let kind = name_at(candidate.tokens.start).map_or("", |span| &span.kind);
                mentions.push(MarkedMention::new(
                    bytes_of(&tokens.all[candidate.tokens.clone()]),
                    &entities[entity as usize].id,
                    kind,
                ));
            }
        }
        // A name that the gazetteer has and cannot settle is a known entity, and no new one.
        let is_known = |name: &Span| {
            let next = candidates.get(
                candidates.partition_point(|candidate| candidate.tokens.end <= name.tokens.start),
            );
            next.is_some_and(|candidate| candidate.tokens.start < name.tokens.end)
        };
        for name in names.iter().filter(|span| self.makes_entities && !is_known(span)) {
            let bytes = bytes_of(&tokens.all[name.tokens.clone()]);
            let id = format!(
                "{NEW_PREFIX}{}",
                text[bytes.clone()].split_whitespace().collect::<Vec<_>>().join("_")
            );
            // One word is too little to tell a person from others of that name.
            let is_distinct = name.tokens.len() > 1 || ["LOC", "ORG"].contains(&name.kind.as_str());
            mentions.extend(
                (is_distinct && checked_id(&id, "").is_ok())
                    .then(|| MarkedMention::new(bytes, &id, &name.kind)),
            );
        }
        document.mentions = mentions;
        document.sort_mentions();
    }

    fn candidates(
        &self,
        text: &str,
        tokens: &DocumentTokens,
        names: &[Span],
    ) -> Vec<Candidate<'_>> {
        let NameKnowledge { gazetteer, words } = &self.knowledge;
        let (mut candidates, mut found, mut surnames) =
            (Vec::new(), Vec::new(), FxHashSet::default());
        let cuts_a_name = |at: usize| {
            names
                .get(names.partition_point(|span| span.tokens.end <= at))
                .is_some_and(|span| span.tokens.start < at)
        };
        for (first, sentence) in tokens.sentences() {
            for run in capitalised_runs(sentence, text) {
                let skipped = sentence[run.clone()]
                    .iter()
                    .take_while(|&&token| {
                        is_title(token) || run.start == 0 && words.is_common(token)
                    })
                    .count();
                let name = &sentence[run.start + skipped..run.end];
                if looks_personal(name, text) {
                    surnames.extend([name[0].word, name[name.len() - 1].word]);
                }
            }
            let mut start = 0;
            while start < sentence.len() {
                gazetteer.matches(sentence, start, text, words, &mut found);
                let fits = |name_match: &Match| {
                    let is_whole = name_match.case == Case::Lower
                        && !is_hyphenated(sentence, start..start + name_match.length)
                        || name_match.case != Case::Lower
                            && stands_alone(sentence, start..start + name_match.length, |token| {
                                words.is_common(token)
                            });
                    is_whole
                        && is_mention(name_match)
                        && !cuts_a_name(first + start)
                        && !cuts_a_name(first + start + name_match.length)
                };
                let Some(found) = found.drain(..).find(fits) else {
                    start += 1;
                    continue;
                };
                let (word, end) = (sentence[start], start + found.length);
                let is_single = found.length == 1 && found.case == Case::Capitalised;
                let is_doubtful =
                    is_single && found.name.documents[1] == 0 && words.is_common(word);
                if !(is_single && surnames.contains(&word.word)) {
                    candidates.push(Candidate {
                        tokens: first + start..first + end,
                        found,
                        is_doubtful,
                    });
                }
                start = end;
            }
        }
        candidates
    }

    /// `others` are the document's entities that needed no others to be sure.
    fn choose(
        &self,
        candidate: &Candidate,
        tokens: &DocumentTokens,
        subject: Option<EntityId>,
        others: &FxHashSet<u32>,
    ) -> Option<u32> {
        let (Candidate { tokens: span, found, is_doubtful }, entities) =
            (candidate, &self.knowledge.gazetteer.entities);
        let is_attested = found.name.is_attested && !is_doubtful;
        if let [(only, _)] = found.name.senses[..]
            && is_attested
        {
            return Some(only);
        }
        let around = tokens.all[span.start.saturating_sub(WINDOW)..span.start]
            .iter()
            .chain(tokens.all[span.end..].iter().take(WINDOW));
        let (mut best, mut total) =
            ((0, 0.0), if *is_doubtful { 8.0 } else { 1.0 } * UNKNOWN[usize::from(!is_attested)]);
        for &(place, weight) in &found.name.senses {
            let entity = &entities[place as usize];
            let words = around
                .clone()
                .filter(|token| entity.words.binary_search(&token.stem).is_ok())
                .take(3)
                .count();
            let neighbours = if entity.neighbours.len() < others.len() {
                entity
                    .neighbours
                    .iter()
                    .filter(|neighbour| others.contains(neighbour))
                    .take(3)
                    .count()
            } else {
                others
                    .iter()
                    .filter(|other| entity.neighbours.binary_search(other).is_ok())
                    .take(3)
                    .count()
            };
            let is_subject = subject.is_some_and(|subject| subject == EntityId::of(&entity.id));
            let gains = (0..words).map(|_| WORD_GAIN).chain(
                (0..neighbours
                    + 4 * usize::from(is_subject)
                    + usize::from(others.contains(&place)))
                    .map(|_| ENTITY_GAIN),
            );
            let weight = weight * gains.product::<f32>();
            total += weight;
            best = if weight > best.1 { (place, weight) } else { best };
        }
        let (entity, weight) = best;
        (weight >= MIN_CERTAINTY * total).then_some(entity)
    }
}

/// The KB's own names start from a higher share, since its facts need them whether people link them or not.
fn is_mention(found: &Match) -> bool {
    let [seen, linked] = found.name.documents.map(|count| count as f32);
    let usual = match (found.case, found.length) {
        (Case::Lower, 1) if !found.name.is_in_kb => 0.1,
        _ => 0.5,
    };
    found.name.is_in_kb && found.case != Case::Lower
        || (linked + usual) / (seen + 1.0) >= MIN_LINK_SHARE
}

fn is_hyphenated(sentence: &[Token], span: Range<usize>) -> bool {
    let before = span.start.checked_sub(2).map(|start| &sentence[start..=span.start]);
    before.is_some_and(|before| {
        before[1].is("-") && before[0].shape != Shape::Mark && before[0].end + 1 == before[2].start
    })
}
