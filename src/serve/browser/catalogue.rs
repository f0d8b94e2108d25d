//! One run, indexed for its pages.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::renderer::Renderer;
use super::search::SearchIndex;
use super::verdict_cache::VerdictCache;
use crate::dataset::align::{Bags, Label};

use crate::graph::history::{BagStates, Change};
use crate::graph::publish::{PublishError, RunUnderReview, StoredRun};
use crate::graph::report::Report;
use crate::ingest::kb::{Kb, Labels, entity_name};
use crate::model::Model;
use crate::model::calibration::ProbabilityKind;
use crate::model::prediction::{BagScores, Explanation, Fact, Scorer};
use crate::opinions::Opinion;
use crate::pipeline::ModelFile;
use crate::util::{EntityId, Pair};

/// The places of the things that each entity is in.
type Index = FxHashMap<EntityId, Vec<u32>>;

fn index<'a, Ids: IntoIterator<Item = &'a String>>(all: impl Iterator<Item = Ids>) -> Index {
    let mut index = Index::default();
    for (ids, place) in all.zip(0..) {
        ids.into_iter().for_each(|id| index.entry(EntityId::of(id)).or_default().push(place));
    }
    index
}

fn among<'a, T>(
    all: &'a [T],
    index: &'a Index,
    entity: &str,
) -> impl Iterator<Item = &'a T> + Clone + use<'a, T> {
    index.get(&EntityId::of(entity)).into_iter().flatten().map(|&place| &all[place as usize])
}

pub struct Catalogue {
    pub run: StoredRun,
    pub(super) report: Report,
    pub(super) under_review: RunUnderReview,
    pub(super) verdicts: VerdictCache,
    pub(super) kb: Arc<Kb>,
    /// With the entities of the candidates and the opinions.
    pub(super) labels: Arc<Labels>,
    pub(super) renderer: Renderer,
    /// The published facts by relation and from the surest down, and then the other candidates.
    pub(super) candidates: Vec<Fact>,
    pub(super) merges: Vec<Fact>,
    pub(super) changes: Vec<Change>,
    by_entity: Index,
    pub(super) opinions: Vec<Opinion>,
    by_holder: Index,
    by_target: Index,
    // These are made when a page first needs them.
    search_index: OnceLock<SearchIndex>,
    explainer: OnceLock<Option<Explainer>>,
}

struct Explainer {
    model: Model,
    bags: Bags,
    states: BagStates,
    /// The KB that the run scored with, if merged facts were set apart from it.
    kb: Option<Kb>,
}

impl Catalogue {
    pub fn load(run: StoredRun) -> Result<Self, PublishError> {
        let (report, candidates, opinions) = (run.report()?, run.candidates()?, run.opinions()?);
        let merges = run.merges()?;
        let (kb, mut labels) = run.labels(candidates.iter().chain(&merges))?;
        opinions.iter().for_each(|opinion| opinion.add_labels(&kb, &mut labels));
        let report = report.labelled(&kb);
        let (kb, labels) = (Arc::new(kb), Arc::new(labels));
        Ok(Self {
            under_review: RunUnderReview::new(&run, &report)?,
            verdicts: VerdictCache::default(),
            renderer: Renderer::new(kb.clone(), labels.clone()),
            kb,
            labels,
            // After a rollback they are another run's, which may have been pruned.
            changes: run
                .changes()
                .or_else(|error| run.rolled_back_from().map(|_| Vec::new()).ok_or(error))?,
            run,
            report,
            by_entity: index(candidates.iter().map(|fact| [&fact.subject, &fact.object])),
            by_holder: index(opinions.iter().map(|opinion| &opinion.holder)),
            by_target: index(opinions.iter().map(|opinion| [&opinion.target])),
            candidates,
            merges,
            opinions,
            search_index: OnceLock::new(),
            explainer: OnceLock::new(),
        })
    }

    pub(super) fn about(&self, entity: &str) -> impl Iterator<Item = &Fact> + Clone {
        among(&self.candidates, &self.by_entity, entity)
    }

    /// Those that it holds, and those that are about it.
    pub(super) fn opinions_of(&self, entity: &str) -> [Vec<&Opinion>; 2] {
        [&self.by_holder, &self.by_target]
            .map(|index| among(&self.opinions, index, entity).collect())
    }

    pub(super) fn find(&self, [relation, subject, object]: [&str; 3]) -> Option<&Fact> {
        let wanted = Pair::named(subject, object);
        self.about(subject).find(|fact| {
            fact.relation == relation && Pair::named(&fact.subject, &fact.object) == wanted
        })
    }

    pub(super) fn search_index(&self) -> &SearchIndex {
        self.search_index
            .get_or_init(|| SearchIndex::of(&self.kb, &self.candidates, &self.opinions))
    }

    pub(super) fn entity_name(&self, id: &str) -> String {
        self.labels.entity(id).map_or_else(|| entity_name(&self.kb, id, None), String::from)
    }

    pub(super) fn has_relation(&self, name: &str) -> bool {
        self.kb.relation_id(name).is_some()
            || self.report.relations.iter().any(|relation| relation.relation == name)
    }

    /// None if it is inferred, if the run has no sentence for it, or its files are gone.
    pub(super) fn explain(&self, fact: &Fact) -> Option<Explanation> {
        if fact.inferred {
            return None;
        }
        let load = || {
            Some(Explainer {
                model: ModelFile::load(&self.run.model_path()).ok()?,
                bags: self.run.sentences().ok()?,
                states: self.run.bag_states().ok()?,
                kb: self.kb.without(self.run.ledger().ok()?.ever_published()).map(|(rest, _)| rest),
            })
        };
        let Explainer { model, bags, states, kb } = self.explainer.get_or_init(load).as_ref()?;
        let (pair, reversed) = Pair::named(&fact.subject, &fact.object);
        let label = Label { target: model.targets.place(&fact.relation)?, reversed };
        let scorer = Scorer::new(model, kb.as_ref().unwrap_or(&self.kb));
        let explain = |scores: BagScores| scores.explain(label, ProbabilityKind::GivenUnlisted);
        let explanation = scorer.score_one(bags.find(pair)?, explain).ok()?;
        // The run has kept only the first few sentences of a large bag.
        Some(Explanation { all_sentences: states.sentences(pair)?, ..explanation })
    }
}
