//! Links the names in a text, to the KB's entities or to new ones, and leaves those that it is unsure of.

use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::disambiguation::{Choice, Sense, choose};
use super::gazetteer::Gazetteer;
use super::names::{Kind, NameFinder};
use super::new_entities::{Census, Description, Link, MergeVerdicts, NewEntities, NewEntity};
use super::referents::{Referent, Referents};
use super::tagger::{Labelled, NameKnowledge, NeuralTagger, Span, Tagger, TaggerError, Trained};
use super::{CorpusSurvey, LinkSettings, WordStats, bytes_of};
use crate::ingest::corpus::{Document, DocumentTokens, Linking, MarkedMention, read_documents};
use crate::ingest::input::{InputFile, checked_id};
use crate::ingest::kb::{Identities, Kb};
use crate::util::hash::mix;
use crate::util::{NEW_PREFIX, Progress, Silent};

/// The chance that a name's words are a whole name, and of the kind of thing that it is linked to: for
/// several words, for one, for one that may be no name, and for a known one in lower case.
const SEVERAL_WORDS: f32 = 0.98;
const ONE_WORD: f32 = 0.96;
const DOUBTFUL_WORD: f32 = 0.8;
const LOWER_CASE: f32 = 0.9;
/// A page's own link may lead to a wider topic than its words name.
const HYPERLINK: f32 = 0.99;

#[derive(Serialize, Deserialize)]
pub struct Linker {
    gazetteer: Gazetteer,
    pub finder: NameFinder,
    pub new_entities: NewEntities,
    makes_entities: bool,
    digest: u64,
}

/// What linking takes over from a model, from earlier runs and from reviewers.
#[derive(Clone, Default)]
pub struct LinkHistory<'a> {
    /// As [`NameFinder::to_bytes`] gave it.
    pub finder: Option<&'a [u8]>,
    pub entities: &'a [NewEntity],
    pub verdicts: MergeVerdicts,
    /// Where a pretrained tagger keeps its work.
    pub workspace: Option<&'a Path>,
}

/// What a linker is made from.
pub struct LinkerInputs<'a> {
    pub survey: CorpusSurvey<'a>,
    pub kb: &'a Kb,
    pub identities: &'a Identities,
    pub settings: &'a LinkSettings,
    pub conll: Option<&'a InputFile>,
    pub history: LinkHistory<'a>,
}

impl Linker {
    pub fn new(inputs: LinkerInputs, progress: &dyn Progress) -> Result<Self, TaggerError> {
        let LinkerInputs { survey, kb, identities, settings, history, .. } = &inputs;
        progress.step("Preparing the linker", 0);
        let (words, mut gazetteer) = rayon::join(
            || WordStats::of(&survey.texts()),
            || Gazetteer::new(survey, kb, identities),
        );
        gazetteer.learn(&survey.linked(), &words);
        let finder = inputs.finder(&gazetteer, words)?;
        if let Some((cache, folder)) =
            finder.tagger.as_ref().and_then(Tagger::cache).zip(history.workspace)
        {
            cache.keep_in(folder)?;
        }
        let mut linker = Self {
            gazetteer,
            finder,
            new_entities: NewEntities::default(),
            makes_entities: settings.new_entities,
            digest: 0,
        };
        let census =
            if settings.new_entities { linker.census(survey, progress) } else { Census::default() };
        linker.new_entities = NewEntities::resolve(
            &census,
            history.entities,
            history.verdicts.clone(),
            &linker.gazetteer,
        );
        let parts =
            [linker.gazetteer.digest(), linker.finder.digest(), linker.new_entities.digest()];
        linker.digest = parts.into_iter().fold(settings.new_entities.into(), mix);
        linker.check()?;
        Ok(linker)
    }

    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    /// Fails if a pretrained tagger could not read some text.
    pub fn check(&self) -> Result<(), TaggerError> {
        self.finder.tagger.iter().try_for_each(Tagger::check)
    }

    pub fn tag(&self, labelled: &Labelled) -> Vec<Vec<Span>> {
        labelled.tagged_by(|sentences| self.finder.tag(sentences, &self.gazetteer))
    }

    /// Reads all unlinked text, and the sample of the pages that have links.
    fn census(&self, survey: &CorpusSurvey, progress: &dyn Progress) -> Census {
        let count = |census: &mut Census, document: &Document| {
            let tokens = DocumentTokens::of(document);
            let referents = Referents::of(document, &tokens, &self.finder, &self.gazetteer);
            census.add_document(&referents, &choose(&referents, &self.gazetteer, &self.finder));
        };
        let (sampled, unsampled) = survey.to_be_linked();
        progress.step("Finding names", sampled.len() as u64);
        let of_sample = sampled.par_iter().fold(Census::default, |mut census, document| {
            count(&mut census, document);
            progress.advance(1);
            census
        });
        let all = Mutex::new(of_sample.reduce(Census::default, Census::plus));
        unsampled.par_iter().for_each(|file| {
            let take = |mut document: Document, census: &mut Census| {
                if document.linking == Linking::None {
                    document.source.file.clone_from(&file.name);
                    document.split();
                    count(census, &document);
                }
            };
            let add = |_, census: Census| {
                let all = &mut *all.lock().expect("no panic");
                *all = std::mem::take(all).plus(census);
            };
            // A file that cannot be read says so when its sentences are read.
            let _ = read_documents(file, &Silent, take, add);
        });
        all.into_inner().expect("no panic")
    }

    /// Also gives the document's own links their kinds, and the document its subject.
    pub(super) fn link(&self, document: &mut Document, tokens: &DocumentTokens) {
        let referents = Referents::of(document, tokens, &self.finder, &self.gazetteer);
        let (mut mentions, mut subject) = (document.mentions.clone(), None);
        for (referent, choice) in
            referents.all.iter().zip(choose(&referents, &self.gazetteer, &self.finder))
        {
            let link = self.link_of(referent, choice, &referents);
            if referent.is_subject {
                subject = link.as_ref().map(|link| link.entity.clone());
            }
            // The choice among the KB's entities has weighed that doubt already.
            let is_doubtful = !matches!(choice, Choice::Named(_))
                && referent.names.iter().all(|&name| referents.names[name].is_doubtful);
            for (name, words) in referent
                .names
                .iter()
                .map(|&name| (&referents.names[name], referents.words_of(name)))
            {
                let kind = match &*name.tag {
                    "" if !name.is_proper => "",
                    tag if tag.is_empty() || Kind::named(tag) != referent.kind() => {
                        referent.kind().name()
                    }
                    tag => tag,
                };
                let of_words = match words.len() {
                    _ if !name.is_proper => LOWER_CASE,
                    1 if is_doubtful => DOUBTFUL_WORD,
                    1 => ONE_WORD,
                    _ => SEVERAL_WORDS,
                };
                match (name.link, &link) {
                    (Some(place), _) => {
                        (mentions[place].kind, mentions[place].chance) = (kind.into(), HYPERLINK)
                    }
                    (None, Some(link)) => mentions.push(MarkedMention {
                        chance: link.chance * of_words,
                        ..MarkedMention::new(bytes_of(words), &link.entity, kind)
                    }),
                    (None, None) => {}
                }
            }
        }
        document.subject = document.subject.take().or(subject);
        document.mentions = mentions;
        document.sort_mentions();
    }

    fn link_of(&self, referent: &Referent, choice: Choice, referents: &Referents) -> Option<Link> {
        let document = referents.document;
        let linked = referent
            .names
            .iter()
            .find_map(|&name| Some(&document.mentions[referents.names[name].link?].entity));
        if let Some(entity) = document.subject.as_ref().filter(|_| referent.is_subject).or(linked) {
            return Some(Link { entity: entity.clone(), chance: 1.0 });
        }
        let known = |Sense { entity, chance }| Link {
            entity: self.gazetteer.entities[entity as usize].id.clone(),
            chance,
        };
        let may_be_new = self.makes_entities && referents.may_be_new(referent);
        let description = match choice {
            Choice::Named(sense) => return Some(known(sense)),
            Choice::Ambiguous => return None,
            Choice::Proposal(_) | Choice::Unknown if !may_be_new => return None,
            _ => Description::of(referent, referents),
        };
        if let Choice::Variant(sense) = choice {
            let (link, name, verdicts) =
                (known(sense), description.full_id(), &self.new_entities.verdicts);
            if verdicts.confirmed(&name).is_none() && !verdicts.is_wrong(&name, &link.entity) {
                return Some(link);
            }
        }
        let link = self.new_entities.link(&description);
        (checked_id(&link.entity, "").is_ok()
            && (may_be_new || !link.entity.starts_with(NEW_PREFIX)))
        .then_some(link)
    }
}

impl LinkerInputs<'_> {
    /// A tagger that the settings name takes the place of the model's.
    fn finder(&self, gazetteer: &Gazetteer, words: WordStats) -> Result<NameFinder, TaggerError> {
        let Self { survey, settings, .. } = self;
        let mut finder = match self.history.finder {
            Some(bytes) => NameFinder::from_bytes(bytes)?.having_read(words),
            None => NameFinder::learn(survey.documents(), gazetteer, words),
        };
        let labelled = match self.conll {
            Some(file) => Some(Labelled::read(file)?),
            None => settings
                .tagger_from_links
                .then(|| Labelled::of_links(&survey.linked()))
                .transpose()?,
        };
        if let Some(labelled) = labelled {
            let knowledge = NameKnowledge { gazetteer, words: &finder.words };
            finder.tagger = Some(Tagger::Trained(
                Trained::train(&labelled, &survey.texts(), knowledge)?.into(),
            ));
        } else if let Some(model) = &settings.neural_tagger {
            finder.tagger = Some(Tagger::Pretrained(NeuralTagger::new(model.clone())));
        }
        finder.tagger.iter().try_for_each(Tagger::open)?;
        Ok(finder)
    }
}
