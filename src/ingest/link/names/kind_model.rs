//! Learns the kinds of names without labels, after Collins and Singer (1999).
//!
//! The cues settle some names. Those vote on the kind of each of the KB's types and roles, and the KB's
//! other names of that class follow. Naive Bayes then learns the spellings and contexts of them all.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::cues::is_about_person;
use super::kind::{Kind, KindScores};
use super::shape::{key_of, unqualified};
use super::spans::SentenceNames;
use crate::ingest::corpus::{Document, DocumentTokens};
use crate::ingest::link::WordStats;
use crate::ingest::link::gazetteer::{Entity, Gazetteer};
use crate::text::{Token, tokens};
use crate::util::hash::{self, mix};
use crate::util::packing::sorted;

/// The lead in log-odds from which the cues settle a name.
const SETTLED: f32 = 2.2;
/// A class has a kind if this share of at least so many votes agree.
const CLASS_SHARE: f32 = 0.7;
const CLASS_VOTES: u32 = 3;
/// No more of the KB's names are learned from.
const MAX_KB_NAMES: usize = 200_000;
/// A feature's kinds are drawn towards the usual ones as if by so many further examples.
const PRIOR_EXAMPLES: f32 = 1.0;
/// The features overlap, so each counts for less than naive Bayes would have it.
const SPELLING_WEIGHT: f32 = 0.6;
const CONTEXT_WEIGHT: f32 = 0.35;
const ALL_CONTEXTS_WEIGHT: f32 = 0.6;

type Counts = [u32; 4];

#[derive(Default, Serialize, Deserialize)]
pub struct KindModel {
    #[serde(serialize_with = "sorted")]
    weights: FxHashMap<u64, KindScores>,
    /// By the hash of the class.
    #[serde(serialize_with = "sorted")]
    classes: FxHashMap<u64, Kind>,
}

/// A name in the text, or in the KB.
struct Sighting {
    key: u64,
    spelling: [u64; 4],
    context: [u64; 4],
    spelling_cues: KindScores,
    context_cues: KindScores,
    /// The hash of the class of the KB's entity with that name.
    class: Option<u64>,
    /// Whether it is a person's surname or first name in its document.
    is_short_form: bool,
}

fn spelling_features(name: &[Token], text: &str) -> [u64; 4] {
    let (first, last, is_single) = (name[0], name[name.len() - 1], u64::from(name.len() == 1));
    let ending = last
        .text(text)
        .chars()
        .rev()
        .take(3)
        .fold(is_single, |key, letter| mix(key, letter.into()));
    // A lone word shares the feature of a first word, since it may be a first name.
    [mix(1, key_of(name)), mix(2, first.word), mix(3 + is_single, last.word), mix(5, ending)]
}

fn context_features(sentence: &[Token], span: &Range<usize>) -> [u64; 4] {
    let word = |at: usize| sentence.get(at).map_or(0, |token| token.word);
    let (before, after) = (word(span.start.wrapping_sub(1)), word(span.end));
    [
        mix(6, before),
        mix(mix(7, before), word(span.start.wrapping_sub(2))),
        mix(8, after),
        mix(mix(9, after), word(span.end + 1)),
    ]
}

impl Sighting {
    fn of(sentence: &SentenceNames, span: Range<usize>, class: Option<u64>) -> Self {
        let name = &sentence.tokens[span.clone()];
        Self {
            key: key_of(name),
            spelling: spelling_features(name, sentence.text),
            context: context_features(sentence.tokens, &span),
            spelling_cues: sentence.spelling_cues(span.clone()),
            context_cues: sentence.context_cues(span),
            class,
            is_short_form: false,
        }
    }

    fn in_document(document: &Document, gazetteer: &Gazetteer, words: &WordStats) -> Vec<Self> {
        let (tokens, text) = (DocumentTokens::of(document), &*document.text);
        let (mut all, mut of_people) = (Vec::new(), FxHashSet::default());
        let title = document.title();
        let title_tokens = Vec::from_iter(crate::text::tokens(unqualified(&title).0));
        let person = is_about_person(&title_tokens, &title, &tokens).then(|| key_of(&title_tokens));
        for (_, tokens) in tokens.sentences() {
            let sentence = SentenceNames { tokens, text, words };
            for span in sentence.find().into_iter().filter(|_| !sentence.is_headline()) {
                let name = &tokens[span.clone()];
                let class = gazetteer.name(name, text).and_then(|known| gazetteer.class_of(known));
                let mut sighting = Self::of(&sentence, span, class.map(hash::text));
                if person == Some(sighting.key) {
                    sighting.context_cues.add(Kind::Person, SETTLED);
                }
                let mut cues = sighting.spelling_cues;
                cues += sighting.context_cues;
                if name.len() > 1 && cues.lead(Kind::Person) >= SETTLED {
                    of_people.extend([name[0].word, name[name.len() - 1].word]);
                }
                sighting.is_short_form = name.len() == 1 && of_people.contains(&name[0].word);
                all.push(sighting);
            }
        }
        all
    }

    fn in_kb(gazetteer: &Gazetteer, words: &WordStats) -> Vec<Self> {
        let of_entity = |entity: &Entity| {
            let text = unqualified(&entity.label).0;
            let tokens: Vec<Token> = tokens(text).collect();
            let is_name = !entity.class.is_empty() && text.starts_with(char::is_uppercase);
            is_name.then(|| {
                Self::of(
                    &SentenceNames { tokens: &tokens, text, words },
                    0..tokens.len(),
                    Some(hash::text(&entity.class)),
                )
            })
        };
        gazetteer.entities.par_iter().take(MAX_KB_NAMES).filter_map(of_entity).collect()
    }
}

/// All that is seen of one name.
#[derive(Default)]
struct NameEvidence {
    spelling: [u64; 4],
    spelling_cues: KindScores,
    context_cues: KindScores,
    sightings: u32,
    class: Option<u64>,
}

impl NameEvidence {
    fn cues(&self) -> KindScores {
        let mut cues = self.context_cues.times(1.0 / (self.sightings.max(1) as f32).sqrt());
        cues += self.spelling_cues;
        cues
    }

    fn settled(&self) -> Option<Kind> {
        let cues = self.cues();
        Some(cues.best()).filter(|&kind| cues.lead(kind) >= SETTLED)
    }
}

impl KindModel {
    /// The documents must be split.
    pub fn learn(documents: &[&Document], gazetteer: &Gazetteer, words: &WordStats) -> Self {
        let in_text: Vec<Sighting> = documents
            .par_iter()
            .flat_map_iter(|document| Sighting::in_document(document, gazetteer, words))
            .collect();
        let in_kb = Sighting::in_kb(gazetteer, words);
        let mut names: FxHashMap<u64, NameEvidence> = FxHashMap::default();
        for (place, sighting) in
            in_text.iter().chain(&in_kb).enumerate().filter(|(_, sighting)| !sighting.is_short_form)
        {
            let evidence = names.entry(sighting.key).or_default();
            (evidence.spelling, evidence.spelling_cues) =
                (sighting.spelling, sighting.spelling_cues);
            evidence.class = evidence.class.or(sighting.class);
            evidence.context_cues += sighting.context_cues;
            evidence.sightings += u32::from(place < in_text.len());
        }
        let classes = kinds_of_classes(names.values());
        let kind_of = |evidence: &NameEvidence| {
            let of_class = evidence.class.and_then(|class| classes.get(&class).copied());
            evidence.settled().or(of_class)
        };

        let mut weights = FxHashMap::default();
        let spellings =
            names.values().filter_map(|evidence| Some((evidence.spelling, kind_of(evidence)?)));
        weigh(spellings, SPELLING_WEIGHT, &mut weights);
        let context = |sighting: &Sighting| {
            let kind =
                if sighting.is_short_form { Kind::Person } else { kind_of(&names[&sighting.key])? };
            Some((sighting.context, kind))
        };
        weigh(in_text.iter().filter_map(context), CONTEXT_WEIGHT, &mut weights);
        // A name mostly has one kind, so all its contexts speak for each of its mentions.
        let mut in_all_contexts: FxHashMap<u64, KindScores> = FxHashMap::default();
        for sighting in in_text
            .iter()
            .filter(|sighting| !sighting.is_short_form && names[&sighting.key].sightings > 1)
        {
            let sum = in_all_contexts.entry(sighting.key).or_default();
            *sum += sighting.context_cues;
            sighting
                .context
                .iter()
                .filter_map(|feature| weights.get(feature))
                .for_each(|weight| *sum += *weight);
        }
        for (key, sum) in in_all_contexts {
            let NameEvidence { sightings, spelling: [whole_name, ..], .. } = names[&key];
            *weights.entry(whole_name).or_default() += sum
                .times(ALL_CONTEXTS_WEIGHT * (sightings as f32).sqrt().min(3.0) / sightings as f32);
        }
        Self { weights, classes }
    }

    /// The cues, and what was learned.
    pub(super) fn scores(&self, sentence: &SentenceNames, span: Range<usize>) -> KindScores {
        let Sighting { spelling, context, spelling_cues: mut scores, context_cues, .. } =
            Sighting::of(sentence, span, None);
        scores += context_cues;
        for weights in
            spelling.iter().chain(&context).filter_map(|feature| self.weights.get(feature))
        {
            scores += *weights;
        }
        scores
    }

    /// That of one of the KB's types or roles.
    pub fn kind_of_class(&self, class: &str) -> Option<Kind> {
        self.classes.get(&hash::text(class)).copied()
    }
}

fn kinds_of_classes<'a>(names: impl Iterator<Item = &'a NameEvidence>) -> FxHashMap<u64, Kind> {
    let mut votes: FxHashMap<u64, Counts> = FxHashMap::default();
    for (class, kind) in names.filter_map(|evidence| evidence.class.zip(evidence.settled())) {
        votes.entry(class).or_default()[kind as usize] += 1;
    }
    let winner = |(class, votes): (u64, Counts)| {
        let all: u32 = votes.iter().sum();
        let has_won = |&kind: &Kind| {
            all >= CLASS_VOTES && votes[kind as usize] as f32 >= CLASS_SHARE * all as f32
        };
        Some((class, Kind::ALL.into_iter().find(has_won)?))
    };
    votes.into_iter().filter_map(winner).collect()
}

/// A feature's weight is the log of how much likelier it makes each kind.
fn weigh(
    examples: impl Iterator<Item = ([u64; 4], Kind)>,
    factor: f32,
    weights: &mut FxHashMap<u64, KindScores>,
) {
    let (mut counts, mut all) = (FxHashMap::<u64, Counts>::default(), [1; 4]);
    for (features, kind) in examples {
        all[kind as usize] += 1;
        features
            .into_iter()
            .for_each(|feature| counts.entry(feature).or_default()[kind as usize] += 1);
    }
    let usual = all.map(|count: u32| count as f32 / all.iter().sum::<u32>() as f32);
    for (feature, counts) in counts {
        let total = counts.iter().sum::<u32>() as f32 + PRIOR_EXAMPLES;
        let weight = |kind: usize| {
            factor
                * libm::logf((counts[kind] as f32 / usual[kind] + PRIOR_EXAMPLES) / total).max(-3.0)
        };
        weights.insert(feature, KindScores(std::array::from_fn(weight)));
    }
}
