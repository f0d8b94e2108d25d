//! What reviews add to a training.

use rustc_hash::FxHashMap;

use crate::dataset::align::{Label, Targets};
use crate::util::Pair;

#[derive(Default)]
pub struct Feedback {
    /// The triples to learn from, each with whether it is right.
    pub verdicts: Vec<([String; 3], bool)>,
    /// Those that were drawn at random, and so can correct the probabilities.
    pub sample: Vec<([String; 3], bool)>,
    /// The same for the facts that were inferred, whose probabilities are corrected apart.
    pub inferred_sample: Vec<([String; 3], bool)>,
}

impl Feedback {
    /// Sorted.
    pub fn pairs(&self) -> Vec<Pair> {
        let all = self.verdicts.iter().chain(&self.sample).chain(&self.inferred_sample);
        let mut pairs: Vec<Pair> =
            all.map(|([_, one, other], _)| Pair::named(one, other).0).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The facts of learned relations that are marked right, or those that are marked wrong.
    pub(super) fn labels(&self, targets: &Targets, right: bool) -> FxHashMap<Pair, Vec<Label>> {
        let mut labels: FxHashMap<Pair, Vec<Label>> = FxHashMap::default();
        for ([relation, subject, object], _) in
            self.verdicts.iter().filter(|&&(_, is_right)| is_right == right)
        {
            let (pair, reversed) = Pair::named(subject, object);
            let all = targets
                .place(relation)
                .into_iter()
                .flat_map(|target| targets.equivalents(Label { target, reversed }));
            labels
                .entry(pair)
                .or_default()
                .extend(all.filter(|label| usize::from(label.target) < targets.learned));
        }
        labels
    }
}
