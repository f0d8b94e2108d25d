//! Samples the pairs that the KB does not relate.
//!
//! Related pairs are never sampled away, because they bring the hard negatives: each is a negative
//! for its own reverse and for every relation that it does not hold.

use crate::util::{Draw, Pair, hash};

/// Without a set rate, each pass takes this many unrelated pairs, or more for a large KB.
const UNRELATED_PER_PASS: f64 = 40_000.0;
const UNRELATED_PER_RELATED: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Negatives {
    /// The share of the unrelated pairs that each pass takes.
    rate: f64,
    seed: u64,
}

impl Negatives {
    pub fn new(rate: f64, seed: u64) -> Self {
        Self { rate, seed }
    }

    pub fn default_rate(related: usize, unrelated: usize) -> f64 {
        let wanted = UNRELATED_PER_PASS.max(UNRELATED_PER_RELATED * related as f64);
        (wanted / unrelated as f64).min(1.0)
    }

    /// How much a pair counts in a pass, if it is taken. An unrelated pair stands in for those that
    /// were left out, so the model learns the true odds. Each pass takes the next share of them.
    pub fn weight(self, pair: Pair, always: bool, epoch: usize) -> Option<f32> {
        if always {
            return Some(1.0);
        }
        let place = hash::unit(pair.draw(self.seed, Draw::Negative)) - epoch as f64 * self.rate;
        (place.rem_euclid(1.0) < self.rate).then_some(1.0 / self.rate as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::EntityId;

    #[test]
    fn the_weights_of_a_sample_add_up_to_all_unrelated_pairs() {
        let negatives = Negatives::new(0.1, 7);
        let pairs =
            (0..20_000).map(|n| Pair::new(EntityId::of("hub"), EntityId::of(&n.to_string())));
        for epoch in [0, 3, 12] {
            let weights: Vec<f32> =
                pairs.clone().filter_map(|pair| negatives.weight(pair, false, epoch)).collect();
            assert!((1850..2150).contains(&weights.len()), "{}", weights.len());
            assert!((weights.iter().sum::<f32>() - 20_000.0).abs() < 1500.0);
        }
        assert!(pairs.into_iter().all(|pair| negatives.weight(pair, true, 0) == Some(1.0)));
    }
}
