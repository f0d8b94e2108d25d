//! Judges a model, or a list of predictions, against a truth that the user brings.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::dataset::align::Bags;
use crate::evaluate::{
    Gold, Listed, Measuring, Middles, Scope, Trial, read_gold, read_predictions,
};
use crate::ingest::input::InputFile;
use crate::ingest::kb::{ColumnOrder, TableReader};
use crate::ingest::shard::PARTITIONS;
use crate::model::Model;
use crate::model::prediction::{Fact, MIN_RANKED, Selection};
use crate::pipeline::error::Error;
use crate::pipeline::job::Job;
use crate::pipeline::stages::last_stage::LastStage;
use crate::pipeline::stages::scoring::Scoring;
use crate::util::{EntityId, Pair};

const NAMES_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub enum Predictor<'a> {
    Model(&'a Model),
    File(&'a InputFile),
}

/// With gold files, the job's KB is what was known before. Without, it is the truth.
pub struct TestSet<'a> {
    pub job: Job<'a>,
    pub gold: &'a [InputFile],
    pub columns: Option<ColumnOrder>,
    /// Whether the job has a corpus. Only its pairs are judged then.
    pub has_text: bool,
}

impl TestSet<'_> {
    pub fn judge(&self, predictor: Predictor, measuring: Measuring) -> Result<Trial, Error> {
        let (mut middles, mut warnings) = (Middles::default(), Vec::new());
        for partition in 0..PARTITIONS {
            middles.add(&Bags::group(self.job.engine.load(partition)?));
        }
        let pairs: FxHashSet<Pair> = middles.pairs().into_iter().collect();
        let mut entities: FxHashSet<EntityId> =
            pairs.iter().flat_map(|pair| pair.entities()).collect();
        let mut predictions = match predictor {
            Predictor::Model(model) => {
                warnings.extend(about_overlap(model, &pairs));
                self.predict(model)?
            }
            Predictor::File(file) => {
                self.with_table(&entities, |table| read_predictions(file, table))?
            }
        };
        entities.extend(
            predictions
                .iter()
                .flat_map(|fact| [&fact.subject, &fact.object].map(|id| EntityId::of(id))),
        );
        let (mut listed, is_labelled) = self.truth(&entities)?;
        let relations: BTreeSet<String> =
            listed.iter().map(|fact| fact.triple[0].clone()).collect();
        if !self.gold.is_empty() {
            predictions.retain(|fact| !self.job.inputs.whole_kb().has_triple(fact.triple()));
            predictions.iter_mut().for_each(|fact| fact.kb_coverage = 1.0);
            self.leave_out(&mut listed, "are in the KB already", &mut warnings, |fact| {
                self.job.inputs.whole_kb().has_triple(fact.triple())
            })?;
        }
        if self.has_text {
            let cause = "have no pair in common with the corpus";
            self.leave_out(&mut listed, cause, &mut warnings, |fact| {
                !pairs.contains(&fact.pair())
            })?;
        }
        let example = listed[0].clone();
        let (scope, judged) = match (is_labelled, self.has_text) {
            (true, _) => {
                (Scope::Pairs(FxHashSet::default()), "Only the triples that it labels are judged.")
            }
            (false, true) => (
                Scope::Pairs(pairs),
                "Every pair of the corpus is judged, in both orders, and a fact that it lacks counts as an error.",
            ),
            (false, false) => (Scope::AllPairs, "A prediction that it lacks counts as an error."),
        };
        let gold = Gold::new(relations, listed, scope);
        warnings.extend(self.check_fit(predictor, &predictions, &gold, &example)?);
        let method = format!("Against {}. {judged}", self.name());
        let trial =
            Trial::new(predictions, &gold, self.has_text.then_some(&middles), measuring, method);
        Ok(Trial { warnings, ..trial })
    }

    fn name(&self) -> String {
        match self.gold {
            [] => "the KB".into(),
            [only] => only.path.display().to_string(),
            _ => "the gold".into(),
        }
    }

    /// Probabilities are rounded as `extract` prints them, so that its file gets the same scores.
    fn predict(&self, model: &Model) -> Result<Vec<Fact>, Error> {
        let candidates =
            Selection::Candidates { min_probability: Some(MIN_RANKED), has_evidence: false };
        let selection = if self.gold.is_empty() { Selection::Blind } else { candidates };
        let last_stage = LastStage { verdicts: None, ..self.job.last_stage(model, selection) };
        let mut facts = self
            .job
            .score(&Scoring::new(model, &self.job.inputs.kb, selection), &last_stage)?
            .facts;
        facts.retain(|fact| selection.returns(fact));
        facts.iter_mut().for_each(|fact| fact.probability = (fact.probability * 1e6).round() / 1e6);
        Ok(facts)
    }

    /// The entities show what the columns of a table without a header hold.
    fn with_table<T>(
        &self,
        entities: &FxHashSet<EntityId>,
        read: impl FnOnce(&TableReader) -> T,
    ) -> T {
        read(&TableReader {
            relation: None,
            order: self.columns,
            in_corpus: &|id| entities.contains(&EntityId::of(id)),
        })
    }

    /// Also tells whether every gold file labels its rows.
    fn truth(&self, entities: &FxHashSet<EntityId>) -> Result<(Vec<Listed>, bool), Error> {
        let (mut listed, mut is_labelled) = (Vec::new(), !self.gold.is_empty());
        if self.gold.is_empty() {
            listed.extend(self.job.inputs.whole_kb().sorted_facts().into_iter().map(Listed::fact));
        }
        for file in self.gold {
            let (rows, has_labels) = self.with_table(entities, |table| read_gold(file, table))?;
            listed.extend(rows);
            is_labelled &= has_labels;
        }
        if !listed.iter().any(|fact| fact.is_fact) {
            return Err(Error::Unmeasurable(format!("{} lists no true fact", self.name())));
        }
        Ok((listed, is_labelled))
    }

    fn leave_out(
        &self,
        listed: &mut Vec<Listed>,
        cause: &str,
        warnings: &mut Vec<String>,
        is_left_out: impl Fn(&Listed) -> bool,
    ) -> Result<(), Error> {
        let (before, example) = (listed.len(), spell(listed[0].triple()));
        listed.retain(|fact| !is_left_out(fact));
        let (left_out, name) = (before - listed.len(), self.name());
        if listed.is_empty() {
            return Err(Error::Unmeasurable(format!(
                "nothing can be measured: all {before} facts of {name}, such as {example}, {cause}"
            )));
        } else if left_out > 0 {
            warnings.push(format!(
                "{left_out} of the {before} facts of {name} {cause}, and are left out"
            ));
        }
        Ok(())
    }

    /// Finds the signs that the two sides do not speak of the same things.
    fn check_fit(
        &self,
        predictor: Predictor,
        predictions: &[Fact],
        gold: &Gold,
        example: &Listed,
    ) -> Result<Vec<String>, Error> {
        let (name, example) = (self.name(), spell(example.triple()));
        let relations: BTreeSet<&str> = match predictor {
            Predictor::Model(model) => {
                model.targets.all.iter().map(|target| target.relation.as_str()).collect()
            }
            Predictor::File(file) => {
                let pair = |fact: &Fact| Pair::named(&fact.subject, &fact.object).0;
                if !predictions.iter().any(|fact| gold.has_pair(pair(fact))) {
                    let predicted =
                        predictions.first().map_or("none".into(), |fact| spell(fact.triple()));
                    return Err(Error::Unmeasurable(format!(
                        "{name} shares no pair with the predictions in {}: it has facts such as {example}, and they have {predicted}. Are the ids spelled alike, and are both about the same text?",
                        file.path.display()
                    )));
                }
                predictions.iter().map(|fact| fact.relation.as_str()).collect()
            }
        };
        let (shared, foreign): (Vec<&str>, Vec<&str>) =
            relations.into_iter().partition(|relation| gold.has_relation(relation));
        let more = if foreign.len() > NAMES_SHOWN { " and more" } else { "" };
        let foreign_names =
            format!("{}{more}", foreign[..foreign.len().min(NAMES_SHOWN)].join(", "));
        if shared.is_empty() {
            return Err(Error::Unmeasurable(format!(
                "{name} shares no relation with the predictions: it has facts such as {example}, and they are of {foreign_names}"
            )));
        }
        let mut warnings = Vec::new();
        if !foreign.is_empty() {
            warnings.push(format!(
                "{name} has no fact of {foreign_names}, so those predictions are not judged"
            ));
        }
        let accepted = || predictions.iter().filter(|fact| fact.accepted).map(Fact::triple);
        let is_fact = |triple: &[&str; 3]| gold.truth_of(*triple) == Some(true);
        let reversed = accepted().map(|[relation, subject, object]| [relation, object, subject]);
        let right = accepted().filter(is_fact).count();
        if reversed.filter(is_fact).count() > 2 * right {
            warnings.push(format!("the predictions fit {name} far better with subject and object exchanged; check the order of its columns"));
        } else if right == 0 && self.gold.is_empty() && matches!(predictor, Predictor::File(_)) {
            warnings.push("the KB has none of the predictions. `extract` and `run` leave out the facts of their own KB, so give the held-out facts as --gold".into());
        }
        Ok(warnings)
    }
}

fn spell([relation, subject, object]: [&str; 3]) -> String {
    format!("{relation}({subject}, {object})")
}

fn about_overlap(model: &Model, pairs: &FxHashSet<Pair>) -> Option<String> {
    let seen = pairs.iter().filter(|&&pair| model.fold_for(pair).is_some()).count();
    (seen > 0).then(|| format!(
        "the test set overlaps the training pairs: the model was trained on {seen} of its {} pairs. Each is scored by the fold that held it out, but the thresholds have seen it, so the scores may be too high",
        pairs.len()
    ))
}
