//! How well the KB covers a pair, as a share of how well it covers its favourite pairs.

use serde::{Deserialize, Serialize};

use super::counts::{Counts, MANY_MENTIONS, Occurrence};
use super::signals::{SIGNALS, Signals, TOPICS, Topic};
use crate::dataset::align::{Label, Targets};
use crate::extractors::Reason;
use crate::ingest::kb::Kb;
use crate::util::stats::logistic;

#[derive(Serialize, Deserialize)]
pub struct Attention {
    pub(super) counts: Counts,
    /// The log-odds of the propensity where all signals are at their means.
    pub(super) intercept: f64,
    pub(super) means: [f64; SIGNALS],
    pub(super) weights: [f64; SIGNALS],
    /// The propensity of the best-covered pairs, on the scale of the above.
    pub(super) highest: f64,
    /// What prominence adds to the log-odds of a usual listed fact.
    pub(super) usual_prominence: f64,
    /// The mean obscurity of pairs with an entity that the KB barely knows. It stands in for those that it does not know.
    pub(super) obscurity_of_unknown: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct PairAttention {
    pub(super) share: f64,
    /// How much higher that would be if its entities were as prominent as those of a usual listed fact.
    pub(super) obscurity: f64,
}

impl PairAttention {
    pub const FULL: Self = Self { share: 1.0, obscurity: 0.0 };

    /// Takes that in each order of the pair. A symmetric relation's two orders are one fact.
    pub fn for_fact(orders: [Self; 2], label: Label, targets: &Targets) -> Self {
        if !targets.of(label).symmetric {
            return orders[usize::from(label.reversed)];
        }
        let [one, other] = orders;
        Self {
            share: one.share.midpoint(other.share),
            obscurity: one.obscurity.midpoint(other.obscurity),
        }
    }
}

impl Default for PairAttention {
    fn default() -> Self {
        Self::FULL
    }
}

impl Attention {
    /// With the pair's first entity as the subject, and with its second.
    pub(super) fn to(
        &self,
        occurrence: &Occurrence,
        kb: &Kb,
        is_counted: bool,
    ) -> [PairAttention; 2] {
        let signals = Signals::of(occurrence, kb, &self.counts, is_counted);
        [false, true].map(|reversed| self.by(&signals, reversed))
    }

    pub(super) fn by(&self, signals: &Signals, reversed: bool) -> PairAttention {
        let values = &signals.values(reversed);
        let share = |effect: f64| (logistic(self.intercept + effect) / self.highest).min(1.0);
        let all = self.effect(values, |_| true);
        let prominence = self.effect(values, Topic::is_prominence);
        // An entity without facts has no prominence to go by. Whether it is known and how its
        // document is covered say the same then, and the fit cannot tell the three apart.
        let obscurity = if signals.other_facts.contains(&0) {
            self.obscurity_of_unknown
        } else {
            (share(all - prominence + self.usual_prominence) - share(all)).max(0.0)
        };
        PairAttention { share: share(all), obscurity }
    }

    /// What the signals of some topics add to the log-odds.
    pub(super) fn effect(&self, values: &[f64; SIGNALS], is_wanted: impl Fn(Topic) -> bool) -> f64 {
        let wanted = (0..SIGNALS).filter(|&signal| is_wanted(TOPICS[signal]));
        wanted.map(|signal| self.weights[signal] * (values[signal] - self.means[signal])).sum()
    }

    /// What raises and lowers a fact's propensity, in words and in log-odds, the strongest first.
    pub fn reasons(
        &self,
        occurrence: &Occurrence,
        names: [&str; 2],
        label: Label,
        kb: &Kb,
        is_counted: bool,
    ) -> Vec<Reason> {
        let signals = Signals::of(occurrence, kb, &self.counts, is_counted);
        let values = signals.values(label.reversed);
        let [subject, object] = label.arrange(names);
        let facts = match label.arrange(signals.other_facts) {
            [0, 0] => format!("the KB has no other fact about {subject} or {object}"),
            [0, _] => format!("the KB has no other fact about {subject}"),
            [_, 0] => format!("the KB has no other fact about {object}"),
            [first, second] => {
                format!(
                    "the KB's other facts number {first} for {subject} and {second} for {object}"
                )
            }
        };
        let mentions = match signals.rarer_mentions {
            1 => "the corpus mentions one of the two only once".into(),
            few @ ..=MANY_MENTIONS => {
                format!("the corpus mentions the rarer of the two {few} times")
            }
            _ => "the corpus mentions both often".into(),
        };
        let how_many = |share: f64| if share < 0.0 { "few" } else { "many" };
        let of_entities = format!(
            "the KB has {} of the other facts that the text states about the two",
            how_many(signals.shares.entities.iter().sum())
        );
        let of_document = format!(
            "the KB has {} of the other facts that its document states",
            how_many(signals.shares.document)
        );
        let of_file = format!(
            "the KB has {} of the other facts that its file states",
            how_many(signals.shares.file)
        );
        let texts: [(&[Topic], String); 5] = [
            (&[Topic::Known, Topic::Degree], facts),
            (&[Topic::Mentions], mentions),
            (&[Topic::EntityShare], of_entities),
            (&[Topic::DocumentShare], of_document),
            (&[Topic::FileShare], of_file),
        ];
        Reason::merged(texts.into_iter().map(|(topics, text)| Reason {
            text,
            weight: self.effect(&values, |topic| topics.contains(&topic)) as f32,
        }))
    }
}
