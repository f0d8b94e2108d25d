//! Reads from a fact's sentences when it held.

use super::evidence::EVIDENCE_PER_FACT;
use super::{BagScores, Basis};
use crate::dataset::align::Label;
use crate::ingest::kb::relation_name;
use crate::text::Period;
use crate::text::english::time::is_lasting;
use crate::util::literal_parts;

impl BagScores<'_> {
    /// A former mayor of Tarn is still born there, so a relation with such a name has no period.
    fn may_end(&self, label: Label) -> bool {
        let name = relation_name(self.scorer.kb, &self.model.targets.of(label).relation);
        self.bag.names().iter().all(|id| literal_parts(id).is_none()) && !is_lasting(&name)
    }

    pub(super) fn period(&self, label: Label, basis: Basis) -> Option<Period> {
        let sentences = self.clear_sentences(label, basis).into_iter().take(EVIDENCE_PER_FACT);
        let periods =
            sentences.filter_map(|sentence| Period::of(self.bag.passage(sentence.index).words()));
        periods.reduce(Period::beside).filter(|_| self.may_end(label))
    }
}
