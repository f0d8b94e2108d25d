//! Describes a run as RDF quads.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};

use oxigraph::io::{RdfFormat, RdfSerializer, WriterQuadSerializer};
use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{
    GraphNameRef, Literal, LiteralRef, NamedNode, NamedNodeRef, QuadRef, TermRef,
};

use super::RunContents;
use super::iris::as_iri;
use super::vocabulary::{fm, prov, schema, skos};
use crate::ingest::kb::{ALIAS, NAME, RELATION_LABEL, TYPE};
use crate::ingest::link::{Kind, NewEntity};
use crate::model::prediction::{Evidence, Fact, Premise};
use crate::text::{Period, is_pronoun};
use crate::util::{literal_parts, readable};

/// The graphs of a run. Each is stored apart, so that a query loads only those it can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graph {
    Facts,
    Kb,
    Evidence,
    Opinions,
    /// Which run first found each fact, and when. No other graph depends on the clock or on earlier runs.
    Runs,
}

impl Graph {
    pub const ALL: [Self; 5] = [Self::Facts, Self::Kb, Self::Evidence, Self::Opinions, Self::Runs];

    pub fn name(self) -> GraphNameRef<'static> {
        match self {
            Self::Facts => GraphNameRef::DefaultGraph,
            Self::Kb => fm::KB_GRAPH.into(),
            Self::Evidence => fm::EVIDENCE_GRAPH.into(),
            Self::Opinions => fm::OPINIONS_GRAPH.into(),
            Self::Runs => fm::RUNS_GRAPH.into(),
        }
    }

    pub(super) fn file_name(self) -> &'static str {
        match self {
            Self::Facts => "facts.nq.gz",
            Self::Kb => "kb.nq.gz",
            Self::Evidence => "evidence.nq.gz",
            Self::Opinions => "opinions.nq.gz",
            Self::Runs => "runs.nq.gz",
        }
    }

    pub(super) fn write(self, run: &RunContents, id: &str, out: impl Write) -> io::Result<()> {
        let serializer = RdfSerializer::from_format(RdfFormat::NQuads).for_writer(out);
        let mut quads = Quads { serializer, graph: self.name(), run, activity: run.iris.run(id) };
        match self {
            Self::Facts => run.facts.iter().try_for_each(|fact| quads.triple(fact.triple())),
            Self::Kb => quads.kb(),
            Self::Evidence => quads.provenance(),
            Self::Opinions => run.opinions.iter().try_for_each(|opinion| quads.opinion(opinion)),
            Self::Runs => quads.history(),
        }?;
        quads.serializer.finish()?.flush()
    }
}

pub(super) struct Quads<'a, W: Write> {
    serializer: WriterQuadSerializer<W>,
    graph: GraphNameRef<'static>,
    pub run: &'a RunContents<'a>,
    pub activity: NamedNode,
}

impl<W: Write> Quads<'_, W> {
    pub fn add<'t>(
        &mut self,
        subject: &'t NamedNode,
        predicate: NamedNodeRef<'t>,
        object: impl Into<TermRef<'t>>,
    ) -> io::Result<()> {
        self.serializer.serialize_quad(QuadRef::new(subject, predicate, object, self.graph))
    }

    pub fn add_text(
        &mut self,
        subject: &NamedNode,
        predicate: NamedNodeRef,
        text: &str,
    ) -> io::Result<()> {
        if text.is_empty() {
            Ok(())
        } else {
            self.add(subject, predicate, LiteralRef::new_simple_literal(text))
        }
    }

    fn triple(&mut self, [relation, subject, object]: [&str; 3]) -> io::Result<()> {
        let iris = self.run.iris;
        self.add(&iris.entity(subject), iris.relation(relation).as_ref(), &iris.object(object))
    }

    fn kb(&mut self) -> io::Result<()> {
        let RunContents { kb, iris, .. } = self.run;
        kb.sorted_facts().into_iter().try_for_each(|fact| self.triple(fact))?;
        kb.descriptions().into_iter().try_for_each(|[relation, subject, object]| match relation {
            TYPE => self.add(&iris.entity(subject), rdf::TYPE, &iris.entity(object)),
            NAME | ALIAS => self.add_text(&iris.entity(subject), rdfs::LABEL, object),
            RELATION_LABEL => self.add_text(&iris.relation(subject), rdfs::LABEL, object),
            _ => Ok(()),
        })
    }

    fn history(&mut self) -> io::Result<()> {
        let RunContents { iris, ledger, .. } = self.run;
        for (run, ended) in &ledger.runs {
            self.add(
                &iris.run(run),
                prov::ENDED_AT_TIME,
                &Literal::new_typed_literal(ended, xsd::DATE_TIME),
            )?;
        }
        ledger.facts.iter().try_for_each(|entry| {
            self.add(&iris.fact(entry.triple()), fm::FIRST_FOUND_BY, &iris.run(&entry.first_run))
        })
    }

    fn provenance(&mut self) -> io::Result<()> {
        let (run, activity) = (self.run, self.activity.clone());
        self.add(&activity, rdf::TYPE, prov::ACTIVITY)?;
        self.add(&activity, fm::SEED, &Literal::from(run.report.settings.seed))?;
        self.add_text(&activity, fm::VERSION, &run.report.factmill_version)?;
        let mut labels = BTreeMap::new();
        for fact in run.facts {
            self.statement(fact, &activity)?;
            if let Some(best) = fact.best_evidence() {
                for (entity, span) in [(&fact.subject, best.subject), (&fact.object, best.object)] {
                    if literal_parts(entity).is_none() {
                        let name = Some(best.slice(span)).filter(|name| !is_pronoun(name));
                        labels
                            .entry(entity)
                            .or_insert_with(|| name.unwrap_or_else(|| readable(entity)));
                    }
                }
            }
        }
        let premises = run.facts.iter().flat_map(|fact| &fact.premises);
        for triple in
            BTreeSet::from_iter(premises.filter(|premise| premise.in_kb).map(Premise::triple))
        {
            self.reified(triple, fm::KNOWN_FACT)?;
        }
        let of_opinions: HashSet<&String> = run
            .opinions
            .iter()
            .flat_map(|opinion| opinion.holder.iter().chain([&opinion.target]))
            .collect();
        for entity in run.new_entities {
            if labels.remove(&entity.id).is_some() || of_opinions.contains(&entity.id) {
                self.new_entity(entity)?;
            }
        }
        labels.into_iter().try_for_each(|(entity, label)| {
            self.add_text(&run.iris.entity(entity), rdfs::LABEL, &label)
        })
    }

    fn new_entity(
        &mut self,
        NewEntity { id, label, kind, aliases, .. }: &NewEntity,
    ) -> io::Result<()> {
        let node = self.run.iris.entity(id);
        let class = match kind {
            Kind::Person => schema::PERSON,
            Kind::Place => schema::PLACE,
            Kind::Organisation => schema::ORGANIZATION,
            Kind::Other => schema::THING,
        };
        self.add(&node, rdf::TYPE, class)?;
        self.add_text(&node, rdfs::LABEL, label)?;
        aliases.iter().try_for_each(|alias| self.add_text(&node, skos::ALT_LABEL, alias))
    }

    /// Describes a triple, and returns its node.
    fn reified(&mut self, triple: [&str; 3], class: NamedNodeRef) -> io::Result<NamedNode> {
        let ([relation, subject, object], iris) = (triple, self.run.iris);
        let node = iris.fact(triple);
        self.add(&node, rdf::TYPE, class)?;
        self.add(&node, rdf::SUBJECT, &iris.entity(subject))?;
        self.add(&node, rdf::PREDICATE, &iris.relation(relation))?;
        self.add(&node, rdf::OBJECT, &iris.object(object))?;
        Ok(node)
    }

    fn period(
        &mut self,
        node: &NamedNode,
        Period { start, end, ended, cues }: &Period,
    ) -> io::Result<()> {
        for (predicate, date) in [(fm::START, start), (fm::END, end)] {
            if let Some(date) = date {
                let datatype =
                    [xsd::G_YEAR, xsd::G_YEAR_MONTH, xsd::DATE][date.matches('-').count().min(2)];
                self.add(node, predicate, &Literal::new_typed_literal(date, datatype))?;
            }
        }
        if *ended {
            self.add(node, fm::ENDED, &Literal::from(true))?;
        }
        cues.iter().try_for_each(|cue| self.add_text(node, fm::TIME_CUE, cue))
    }

    fn statement(&mut self, fact: &Fact, activity: &NamedNode) -> io::Result<()> {
        let node = self.reified(fact.triple(), rdf::STATEMENT)?;
        self.add(
            &node,
            fm::PROBABILITY,
            &Literal::new_typed_literal(fact.probability_text(), xsd::DECIMAL),
        )?;
        self.add(&node, prov::WAS_GENERATED_BY, activity)?;
        self.add_text(&node, fm::VERDICT, if fact.reviewed { "right" } else { "" })?;
        self.add_text(&node, fm::BASIS, fact.basis())?;
        fact.period.iter().try_for_each(|period| self.period(&node, period))?;
        for premise in &fact.premises {
            self.add(&node, prov::WAS_DERIVED_FROM, &self.run.iris.fact(premise.triple()))?;
        }
        self.add_text(
            &node,
            fm::BEST_SENTENCE,
            &fact.best_evidence().map(|best| best.text).unwrap_or_default(),
        )?;
        for (evidence, rank) in fact.evidence.iter().zip(1..) {
            let sentence = NamedNode::new_unchecked(format!("{}-{rank}", node.as_str()));
            self.add(&node, prov::WAS_DERIVED_FROM, &sentence)?;
            self.add(&sentence, rdf::TYPE, fm::EVIDENCE)?;
            self.evidence(&sentence, evidence, rank)?;
        }
        for (doubting, rank) in fact.doubts.iter().zip(1..) {
            let sentence = NamedNode::new_unchecked(format!("{}-doubt-{rank}", node.as_str()));
            self.add(&node, fm::DOUBTED_BY, &sentence)?;
            self.add(&sentence, rdf::TYPE, fm::DOUBTING_EVIDENCE)?;
            self.add_text(&sentence, fm::DOUBT, doubting.doubt.name())?;
            self.add_text(&sentence, fm::CUE, &doubting.cue)?;
            self.add_text(&sentence, fm::SAID_BY, doubting.speaker.as_deref().unwrap_or_default())?;
            self.evidence(&sentence, &doubting.sentence, rank)?;
        }
        Ok(())
    }

    pub fn evidence(&mut self, node: &NamedNode, evidence: &Evidence, rank: u32) -> io::Result<()> {
        let Evidence { text, offset, subject, object, source, found_by } = evidence;
        found_by.iter().try_for_each(|name| self.add_text(node, fm::FOUND_BY, name))?;
        for (predicate, number) in [
            (fm::RANK, rank),
            (fm::OFFSET, *offset),
            (fm::SUBJECT_START, subject[0]),
            (fm::SUBJECT_END, subject[1]),
            (fm::OBJECT_START, object[0]),
            (fm::OBJECT_END, object[1]),
        ] {
            self.add(node, predicate, &Literal::from(number))?;
        }
        self.add(node, fm::LINE, &Literal::from(source.line))?;
        for (predicate, text) in [
            (fm::TEXT, text),
            (fm::FILE, &source.file),
            (fm::DOCUMENT, &source.document),
            (fm::URL, &source.url),
            (fm::TITLE, &source.title),
            (fm::DATE, &source.date),
        ] {
            self.add_text(node, predicate, text)?;
        }
        as_iri(&source.url).map_or(Ok(()), |page| self.add(node, prov::HAD_PRIMARY_SOURCE, &page))
    }
}
