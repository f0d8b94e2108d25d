//! What each page shows.

use axum::http::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::Visit;
use super::neighbours::{Link, picture};
use super::search::plain;
use crate::evaluate::review::{Drawn, Mode, Status};
use crate::graph::history::{Change, ChangeKind};
use crate::model::prediction::Fact;
use crate::serve::Refusal;
use crate::util::{EntityId, readable};

const PER_PAGE: usize = 100;

fn not_found(cause: String) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, cause)
}

impl Visit<'_> {
    /// The part of a list that the parameter `name` asks for.
    fn paged<T>(&self, name: &str, all: &[T], show: impl Fn(&T) -> Value) -> Value {
        let pages = all.len().div_ceil(PER_PAGE).max(1);
        let page = self
            .parameters
            .get(name)
            .and_then(|number| number.parse().ok())
            .unwrap_or(1)
            .clamp(1, pages);
        let rows: Vec<Value> =
            all.iter().skip((page - 1) * PER_PAGE).take(PER_PAGE).map(show).collect();
        context!(name, page, pages, rows, total => all.len())
    }

    pub(super) fn shown(&self, fact: &Fact) -> Value {
        context!(fact => Serde(fact), verdict => Serde(self.effective.status(fact.triple())))
    }
}

pub(super) fn home(visit: &Visit) -> Result<Value, Refusal> {
    let report = &visit.catalogue.report;
    let relation = |name: &str| {
        let reported = report.relations.iter().find(|relation| relation.relation == name);
        let new = reported.and_then(|relation| relation.new_facts);
        let known = report.alignment.relations.iter().find(|relation| relation.relation == name);
        context!(
            name,
            known_facts => known.map_or(0, |relation| relation.facts),
            new_facts => new.map_or(0, |new_facts| new_facts.count),
            expected_precision => new.and_then(|new_facts| new_facts.expected_precision),
            f_beta => reported.filter(|relation| relation.learned).map(|relation| relation.metrics.f_beta),
        )
    };
    let names = report
        .relations
        .iter()
        .map(|relation| &relation.relation)
        .chain(report.skipped.iter().map(|skipped| &skipped.relation));
    Ok(context!(
        new_facts => Serde(report.new_facts),
        known_facts => report.alignment.kb_facts,
        opinions => Serde(&report.opinions),
        review => Serde(visit.effective.totals()),
        counts => counts(&visit.catalogue.changes),
        rolled_back_from => visit.catalogue.run.rolled_back_from(),
        is_first => visit.catalogue.run.manifest.previous.is_none(),
        relations => names.map(|name| relation(name)).collect::<Vec<_>>(),
    ))
}

pub(super) fn search(visit: &Visit) -> Result<Value, Refusal> {
    let typed = visit.parameter("q").unwrap_or_default();
    let wanted = plain(typed);
    let is_named = |name: &&String| {
        let names = plain(&visit.catalogue.labels.relation_with_id(name));
        !wanted.trim().is_empty() && names.contains(wanted.trim())
    };
    let relations =
        visit.catalogue.report.relations.iter().map(|relation| &relation.relation).filter(is_named);
    Ok(context!(
        found => visit.paged("page", &visit.catalogue.search_index().search(typed), |entry| Serde(entry).into()),
        relations => Serde(relations.collect::<Vec<_>>()),
    ))
}

pub(super) fn entity(visit: &Visit) -> Result<Value, Refusal> {
    let (mut id, kb) = (visit.parameter("id")?, &visit.catalogue.kb);
    if kb.name(EntityId::of(id)).is_none() && visit.catalogue.about(id).next().is_none() {
        id = visit.catalogue.search_index().with_id(id).map_or(id, |entry| &entry.id);
    }
    let (entity, mut about): (_, Vec<&Fact>) =
        (EntityId::of(id), visit.catalogue.about(id).collect());
    let mut known = Vec::new();
    for edge in kb.node(entity).edges {
        let (relation, is_object) =
            (&kb.relations()[edge.role.relation.index()], edge.role.is_object);
        known.push(Link {
            relation,
            other: kb.name(edge.other).unwrap_or_default(),
            is_object,
            is_new: false,
        });
    }
    let was_retracted = || {
        visit
            .catalogue
            .changes
            .iter()
            .any(|change| change.triple[1..].iter().any(|entity| entity == id))
    };
    let [held, received] = visit.catalogue.opinions_of(id);
    if known.is_empty()
        && about.is_empty()
        && held.is_empty()
        && received.is_empty()
        && !was_retracted()
    {
        return Err(not_found(format!("Neither the KB nor this run has a fact about {id}.")));
    }
    known.sort_by_key(|link| {
        (link.is_object, visit.catalogue.labels.relation_or_id(link.relation), link.other)
    });
    about.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let (new, unpublished): (Vec<&Fact>, Vec<&Fact>) =
        about.into_iter().partition(|fact| fact.accepted);
    let new_links = new.iter().map(|fact| {
        let is_object = EntityId::of(&fact.object) == entity;
        let other = if is_object { &fact.subject } else { &fact.object };
        Link { relation: &fact.relation, other, is_object, is_new: true }
    });
    Ok(context!(
            id,
            iri => visit.catalogue.run.iris.entity(id).into_string(),
            spokes => Serde(picture(new_links.chain(known.iter().cloned()))),
    held => visit.paged("held", &held, |opinion| Serde(opinion).into()),
    received => visit.paged("received", &received, |opinion| Serde(opinion).into()),
            known => visit.paged("known", &known, |link| Serde(link).into()),
            new => visit.paged("new", &new, |fact| visit.shown(fact)),
            unpublished => visit.paged("other", &unpublished, |fact| visit.shown(fact)),
        ))
}

pub(super) fn relation(visit: &Visit) -> Result<Value, Refusal> {
    let (name, report) = (visit.parameter("name")?, &visit.catalogue.report);
    let described = report.relations.iter().find(|relation| relation.relation == name);
    let aligned = report.alignment.relations.iter().find(|relation| relation.relation == name);
    let all = visit.catalogue.candidates.iter().filter(|fact| fact.relation == name);
    let (new, unpublished): (Vec<&Fact>, Vec<&Fact>) = all.partition(|fact| fact.accepted);
    if described.is_none() && aligned.is_none() {
        return Err(not_found(format!("This run has no relation {name}.")));
    }
    Ok(context!(
            name,
            iri => visit.catalogue.run.iris.relation(name).into_string(),
            row => Serde(described),
            aligned => Serde(aligned),
            weak => Serde(report.weak_relations.iter().find(|weak| weak.relations.iter().any(|relation| relation == name))),
    skipped => Serde(report.skipped.iter().find(|skipped| skipped.relation == name)),
            new => visit.paged("new", &new, |fact| visit.shown(fact)),
            unpublished => visit.paged("other", &unpublished, |fact| visit.shown(fact)),
        ))
}

pub(super) fn fact(visit: &Visit) -> Result<Value, Refusal> {
    let triple @ [relation, subject, object] =
        [visit.parameter("relation")?, visit.parameter("subject")?, visit.parameter("object")?];
    let Some(fact) = visit.catalogue.find(triple) else {
        let cause = if visit.catalogue.kb.has_triple(triple) {
            "is in the KB, so it is no new fact"
        } else {
            "is not among this run's facts; `factmill explain` tells why"
        };
        let [subject, object] = [subject, object].map(|id| visit.catalogue.entity_name(id));
        let relation = visit.catalogue.labels.relation_or_id(relation);
        return Err(not_found(format!("{relation}({subject}, {object}) {cause}.")));
    };
    let explanation = visit.catalogue.explain(fact).map(|explanation| {
let is_shown = |text: &str| fact.evidence.iter().chain(fact.doubts.iter().map(|doubting| &doubting.sentence)).any(|evidence| evidence.text == text);
let further = explanation.sentences.iter().map(|part| &part.sentence).filter(|sentence| !is_shown(&sentence.text));
        context!(
plain_words => explanation.in_plain_words(&visit.catalogue.labels.relation(relation).map_or_else(|| readable(relation), String::from), explanation.all_sentences),
all_sentences => explanation.all_sentences,
further => Serde(Vec::from_iter(further)),
            absence => Serde(&explanation.absence),
            extractors => Serde(&explanation.extractors),
            hints => Serde(&explanation.hints),
            all_hints => explanation.all_hints,
            findings => Serde(explanation.sentences.first().map(|best| &best.findings)),
        )
    });
    let is_disputed = visit.effective.status(triple) == Some(Status::Disputed);
    let question = visit.question(
        Drawn { fact, weight: None },
        if is_disputed { Mode::Disputed } else { Mode::Chosen },
    );
    Ok(
        context!(explanation, question, iri => visit.catalogue.run.iris.fact(triple).into_string(), ..visit.shown(fact)),
    )
}

pub(super) fn changes(visit: &Visit) -> Result<Value, Refusal> {
    let (run, changes) = (&visit.catalogue.run, &visit.catalogue.changes);
    let rounded = |change: &Change| {
        change
            .probabilities
            .each_ref()
            .map(|text| text.parse::<f64>().ok().map(|probability| format!("{probability:.2}")))
    };
    let visible: Vec<&Change> = changes
        .iter()
        .filter(|change| matches!(rounded(change), [before, after] if before != after))
        .collect();
    let show = |change: &&Change| {
        let fact = visit.catalogue.find(change.triple());
        context!(
            change => Serde(change),
            probabilities => Serde(rounded(change)),
            reason => change.reason.text(),
            evidence => Serde(fact.and_then(Fact::best_evidence)),
            is_listed => fact.is_some(),
        )
    };
    Ok(context!(
        counts => counts(changes),
        slight => changes.len() - visible.len(),
        changes => visit.paged("page", &visible, show),
        previous => run.manifest.previous,
        rolled_back_from => run.rolled_back_from(),
        since => Serde(&visit.catalogue.report.since_last_run),
        was_repeated => run.was_repeated(),
    ))
}

fn counts(changes: &[Change]) -> Value {
    let [added, retracted, rescored] = ChangeKind::counts(changes);
    context!(added, retracted, rescored)
}
