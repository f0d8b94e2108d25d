//! Matches the verdicts with today's KB and corpus.

use rustc_hash::FxHashSet;

use super::sources::Files;
use crate::dataset::align::{Bags, Targets};
use crate::evaluate::review::{
    Answer, EffectiveVerdicts, Entry, Log, Mirrors, Mismatch, Outcome, Status, Verdict,
};
use crate::graph::history::{Followed, Ledger, ReviewHistory, continues};
use crate::graph::publish::StoredRun;
use crate::ingest::corpus::PHRASE_PREFIX;
use crate::ingest::input::InCorpus;
use crate::ingest::kb::{Identities, Kb};
use crate::ingest::shard::partition_of;
use crate::model::prediction::{Fact, FactKey, fact_key};
use crate::pipeline::engine::Engine;
use crate::pipeline::error::Error;
use crate::util::toml_file::nearest;
use crate::util::{EntityId, Pair};

/// The published run, whose history the next one carries on.
#[derive(Clone, Copy)]
pub struct Predecessor<'a> {
    pub run: &'a StoredRun,
    pub ledger: &'a Ledger,
}

/// The verdicts of one KB, with today's ids.
#[derive(Default)]
pub struct Verdicts {
    pub log: Log,
    /// With no facts followed yet.
    pub history: ReviewHistory,
    /// The verdicts' entities that the corpus lacks.
    unmentioned: FxHashSet<EntityId>,
    /// The pairs of typed verdicts that share no sentence.
    apart: FxHashSet<Pair>,
    /// The facts that an earlier run published.
    published: FxHashSet<FactKey>,
}

/// What a verdict is held against.
struct Context<'a> {
    targets: &'a Targets,
    kb: &'a Kb,
    accepted: FxHashSet<FactKey>,
}

impl Verdicts {
    /// As they stand, where there is no corpus to match them with.
    pub fn unmatched(log: Log) -> Self {
        Self { log, ..Self::default() }
    }

    pub fn new(
        files: &Files,
        kb: &Kb,
        identities: &Identities,
        in_corpus: InCorpus,
        predecessor: Option<Predecessor>,
    ) -> Self {
        let history = history(files, kb, predecessor);
        let respell = |verdict: &Verdict| {
            let is_id = |text: &str| {
                verdict.item.is_drawn() || in_corpus(text) || kb.relation_id(text).is_some()
            };
            let [relation, subject, object] = verdict
                .item
                .triple()
                .map(|text| if is_id(text) { text.into() } else { files.iris.id_of(text) });
            let chosen = files
                .reading
                .kb
                .relations
                .name(&relation)
                .filter(|_| kb.relation_id(&relation).is_none());
            let relation = history.renames.today(chosen.unwrap_or(&relation));
            [relation, identities.resolve(&subject), identities.resolve(&object)].map(String::from)
        };
        let mut log = files.verdicts.clone();
        log.verdicts.retain(|verdict| !verdict.item.is_merge());
        let log = log.for_kb(&history.kb_scope).respelled(respell);
        let ids =
            log.verdicts.iter().flat_map(|verdict| [&verdict.item.subject, &verdict.item.object]);
        let unmentioned = ids
            .filter(|id| !in_corpus(id) && !id.starts_with(PHRASE_PREFIX))
            .map(|id| EntityId::of(id))
            .collect();
        let mut published = FxHashSet::default();
        if let Some(Predecessor { ledger, .. }) = predecessor
            && !log.verdicts.is_empty()
        {
            let today = |[relation, subject, object]: [&str; 3]| {
                fact_key([
                    history.renames.today(relation),
                    identities.resolve(subject),
                    identities.resolve(object),
                ])
            };
            published.extend(ledger.ever_published().map(today));
        }
        Self { log, history, unmentioned, apart: FxHashSet::default(), published }
    }

    /// Finds out which of the typed verdicts have a sentence.
    pub fn look_up_sentences(&mut self, engine: &dyn Engine) -> Result<(), Error> {
        let typed =
            self.log.verdicts.iter().map(|verdict| &verdict.item).filter(|item| !item.is_drawn());
        let mut pairs: Vec<Pair> =
            typed.map(|item| Pair::named(&item.subject, &item.object).0).collect();
        pairs.sort_unstable();
        for pairs in pairs.chunk_by(|&a, &b| partition_of(a) == partition_of(b)) {
            let bags = Bags::group(engine.load(partition_of(pairs[0]))?);
            self.apart.extend(pairs.iter().filter(|&&pair| bags.find(pair).is_none()));
        }
        Ok(())
    }

    /// Leaves out a "right" that matches nothing, which would publish a slip of the pen. A "wrong" that
    /// matches nothing does no harm. `found` are the model's facts, once there are any.
    pub fn effective(&self, targets: &Targets, kb: &Kb, found: &[Fact]) -> EffectiveVerdicts<'_> {
        let context = self.context(targets, kb, found);
        let counts = |verdict: &&Verdict| {
            verdict.answer != Answer::Right || self.mismatch(verdict, &context).is_none()
        };
        EffectiveVerdicts::of(self.log.verdicts.iter().filter(counts), Mirrors::of(targets))
    }

    /// What became of each reviewed fact, and the history for the next run.
    pub fn account(
        &self,
        targets: &Targets,
        kb: &Kb,
        found: &[Fact],
    ) -> (Vec<Entry>, ReviewHistory) {
        let context = self.context(targets, kb, found);
        let (mut entries, mut history) = (Vec::new(), self.history.clone());
        for (verdicts, is_foreign) in [(&self.log.verdicts, false), (&self.log.of_other_kbs, true)]
        {
            for consensus in EffectiveVerdicts::of(verdicts, Mirrors::of(targets)).all() {
                let (last, verdict) = (consensus.last(), consensus.status());
                let (outcome, detail) = if is_foreign {
                    (Outcome::OtherKb, last.item.kb.join(", "))
                } else if targets.is_in_kb(last.item.triple(), kb) {
                    (Outcome::NowInKb, String::new())
                } else if let Some(mismatch) = self.mismatch(last, &context) {
                    (Outcome::Unmatched, mismatch.to_string())
                } else {
                    (
                        Outcome::Applied,
                        if verdict == Status::Disputed {
                            consensus.positions()
                        } else {
                            String::new()
                        },
                    )
                };
                let triple = last.item.triple().map(String::from);
                if outcome == Outcome::Applied && verdict != Status::Unsure {
                    history.followed.push(Followed {
                        as_written: last.as_written.clone(),
                        triple: triple.clone(),
                    });
                }
                entries.push(Entry { line: last.line, verdict, triple, outcome, detail });
            }
        }
        (entries, history)
    }

    fn context<'a>(&self, targets: &'a Targets, kb: &'a Kb, found: &[Fact]) -> Context<'a> {
        let found = if self.log.verdicts.is_empty() { &[] } else { found };
        let accepted = found.iter().filter(|fact| fact.accepted || fact.conflict.is_some());
        Context { targets, kb, accepted: accepted.map(|fact| fact_key(fact.triple())).collect() }
    }

    fn mismatch(
        &self,
        verdict: &Verdict,
        Context { targets, kb, accepted }: &Context,
    ) -> Option<Mismatch> {
        let triple @ [relation, subject, object] = verdict.item.triple();
        let target = targets.place(relation).map(|place| &targets.all[usize::from(place)]);
        if target.is_none() && kb.relation_id(relation).is_none() {
            let names = targets.all.iter().map(|target| target.relation.as_str());
            return Some(Mismatch::UnknownRelation {
                nearest: nearest(relation, names).map(String::from),
            });
        }
        // A fact that a run once put forward stays right after its text is gone.
        let is_genuine = verdict.item.is_drawn() || self.published.contains(&fact_key(triple));
        if accepted.contains(&fact_key(triple))
            || targets.is_in_kb(triple, kb)
            || is_genuine && verdict.answer == Answer::Right
        {
            return None;
        }
        if let Some(id) =
            [subject, object].into_iter().find(|id| self.unmentioned.contains(&EntityId::of(id)))
        {
            return Some(Mismatch::Unmentioned(id.into()));
        }
        let reverse = [relation, object, subject];
        let is_reverse_known = kb.has_triple(reverse)
            || accepted.contains(&fact_key(reverse))
            || self.published.contains(&fact_key(reverse));
        if is_genuine {
            None
        } else if self.apart.contains(&Pair::named(subject, object).0) {
            Some(Mismatch::NoSentence)
        } else {
            (is_reverse_known && !target.is_some_and(|target| target.symmetric))
                .then_some(Mismatch::Swapped)
        }
    }
}

/// The earlier KB is read only if its files or its relations had other names.
fn history(files: &Files, kb: &Kb, predecessor: Option<Predecessor>) -> ReviewHistory {
    let mut history = ReviewHistory {
        kb_scope: files.kb_scope.clone(),
        relations: kb.relations().to_vec(),
        ..ReviewHistory::default()
    };
    let Some(Predecessor { run, ledger }) = predecessor else { return history };
    let earlier = ledger.reviews.clone().unwrap_or_default();
    history.renames = earlier.renames;
    let mut is_same_kb = earlier.kb_scope.names == history.kb_scope.names;
    if (!is_same_kb || earlier.relations != history.relations)
        && let Ok(earlier_kb) = run.kb()
    {
        history.renames.add_between(&earlier_kb, kb);
        is_same_kb |= continues(&earlier_kb, kb);
    }
    if is_same_kb {
        history.kb_scope.former_names = earlier.kb_scope.former_names;
        history.kb_scope.former_names.extend(earlier.kb_scope.names);
    }
    history
}
