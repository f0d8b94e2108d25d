//! The last stage, where verdicts and conflicts decide on a model's facts. Every command that gives or
//! judges facts goes through it.

use std::collections::HashSet;

use super::inferred::{accepted_keys, add_inferred, hold_to_stated, keeps_premises};
use super::scoring::Scored;
use crate::dataset::align::{Label, Labeller};
use crate::evaluate::review::{EffectiveVerdicts, Status};
use crate::graph::history::LastNight;
use crate::ingest::kb::Kb;
use crate::model::Model;
use crate::model::prediction::{
    Conflict, Fact, Premise, Selection, kb_objection, spell_alike, withhold_rivals,
};
use crate::opinions::Opinion;
use crate::pipeline::input::verdicts::Verdicts;
use crate::util::Pair;

pub struct LastStage<'a> {
    pub model: &'a Model,
    pub selection: Selection,
    /// With any facts that earlier runs published.
    pub kb: &'a Kb,
    /// Whether the bags were scored without those.
    pub has_merged_facts: bool,
    /// None in an evaluation, since they are no merit of the model.
    pub verdicts: Option<&'a Verdicts>,
    /// With one, facts near their threshold keep its status.
    pub last_night: Option<&'a LastNight<'a>>,
}

impl<'a> LastStage<'a> {
    /// Without verdicts or a history.
    pub fn new(model: &'a Model, kb: &'a Kb, selection: Selection) -> Self {
        Self { model, selection, kb, has_merged_facts: false, verdicts: None, last_night: None }
    }

    pub fn settle_facts(&self, facts: Vec<Fact>) -> Vec<Fact> {
        self.settle(Scored { facts, ..Scored::default() }).facts
    }

    /// Takes all partitions at once, since a fact's rivals may lie in any. The facts come back in
    /// the order of [`Fact::sort`].
    pub fn settle(&self, scored: Scored) -> Scored {
        let Self { model, kb, .. } = *self;
        let Scored { mut facts, mut opinions, mut states, .. } = scored;
        facts.retain(|fact| {
            !fact.inferred
                || scored
                    .doubted
                    .binary_search(&Pair::named(&fact.subject, &fact.object).0)
                    .is_err()
        });
        let no_verdicts = Verdicts::default();
        let verdicts = self.verdicts.unwrap_or(&no_verdicts).effective(&model.targets, kb, &facts);
        let is_run = matches!(self.selection, Selection::NewFacts);
        if is_run {
            states.add_inferred(&facts, kb);
        }
        hold_to_stated(&mut facts, model.beta, is_run, kb);
        if self.has_merged_facts && !matches!(self.selection, Selection::Blind) {
            hold_to_whole_kb(&mut facts, model, kb);
        }
        if is_run {
            facts.extend(self.confirmed_and_not_found(&facts, &verdicts));
        }

        let of_facts = facts.iter_mut().flat_map(|fact| {
            let of_premises = fact
                .premises
                .iter_mut()
                .flat_map(|premise| [&mut premise.subject, &mut premise.object]);
            [&mut fact.subject, &mut fact.object].into_iter().chain(of_premises)
        });
        let of_opinions = opinions
            .iter_mut()
            .flat_map(|opinion| opinion.holder.iter_mut().chain([&mut opinion.target]));
        spell_alike(of_facts.chain(of_opinions).collect(), kb);

        let is_refuted = |triple: [&str; 3]| {
            matches!(verdicts.status(triple), Some(Status::Wrong | Status::Disputed))
        };
        // One that was marked wrong while it was published as a fact stays out.
        opinions.retain(|opinion| {
            !is_refuted([opinion.relation(), &opinion.holder_id(), &opinion.target])
        });
        Opinion::sort(&mut opinions);
        verdicts.apply(&mut facts);
        if let Some(last_night) = self.last_night {
            last_night.keep_statuses(&mut facts, &states);
        }
        // The stated facts are settled first, since they are the premises.
        let inferred: Vec<Fact> = facts.extract_if(.., |fact| fact.inferred).collect();
        let settle_rivals = |facts: &mut Vec<Fact>| {
            Fact::sort(facts);
            withhold_rivals(facts, &model.targets, kb);
        };
        settle_rivals(&mut facts);
        if !inferred.is_empty() {
            let is_listed = |premise: &Premise| {
                model.targets.is_in_kb(premise.triple(), kb) && !is_refuted(premise.triple())
            };
            add_inferred(&mut facts, inferred, is_listed);
            settle_rivals(&mut facts);
            // An inferred fact that is marked right may have outranked a premise.
            let accepted = accepted_keys(&facts);
            facts.retain_mut(|fact| keeps_premises(fact, &accepted));
        }
        Scored { facts, opinions, states, ..scored }
    }

    /// A run gets back the facts that are marked right and that the model no longer finds.
    fn confirmed_and_not_found(&self, facts: &[Fact], verdicts: &EffectiveVerdicts) -> Vec<Fact> {
        let Self { model, kb, .. } = *self;
        let mut confirmed = verdicts.right_facts();
        if confirmed.is_empty() {
            return confirmed;
        }
        let key = |fact: &Fact| (fact.relation.clone(), Pair::named(&fact.subject, &fact.object));
        let mut found: HashSet<_> = facts.iter().map(key).collect();

        confirmed.retain(|fact| {
            !model.reserves(&fact.relation)
                && !model.targets.is_in_kb(fact.triple(), kb)
                && found.insert(key(fact))
        });
        confirmed
    }
}

/// The bags were scored without the merged facts. Those are not new, and they rule out what any
/// fact of the KB would.
fn hold_to_whole_kb(facts: &mut Vec<Fact>, model: &Model, kb: &Kb) {
    let (labeller, mut known) = (Labeller::new(kb, &model.targets), Vec::new());
    facts.retain_mut(|fact| {
        let Some(target) = model.targets.place(&fact.relation) else { return true };
        let (pair, reversed) = Pair::named(&fact.subject, &fact.object);
        let label = Label { target, reversed };
        labeller.label(pair, &mut known);
        if known.contains(&label) {
            return false;
        }
        let names = label.arrange([fact.subject.as_str(), &fact.object]);
        match kb_objection(model, kb, &known, label, names)
            .filter(|objection| objection.holds_in(fact.period.as_ref()))
        {
            Some(_) if fact.inferred => false,
            Some(objection) if fact.accepted => {
                fact.accepted = false;
                fact.conflict = Some(Conflict { objection, by_text: fact.probability });
                true
            }
            Some(_) => fact.conflict.is_some(),
            None => true,
        }
    });
}
