//! Draws samples again, with replacement.

use fastrand::Rng;
use rayon::prelude::*;

use super::TAIL;
use crate::util::hash::mix;

pub const REPLICATES: usize = 1000;

/// The low and the high end of a 95% interval.
pub type Interval = [f64; 2];

/// Gives `measure` each replicate, as the number of times that it drew each unit.
pub fn replicates<T: Send>(units: usize, seed: u64, measure: impl Fn(&[u8]) -> T + Sync) -> Vec<T> {
    let draw = |times: &mut Vec<u8>, replicate: usize| {
        times.clear();
        times.resize(units, 0);
        let mut random = Rng::with_seed(mix(seed, replicate as u64));
        for _ in 0..units {
            times[random.u32(..units as u32) as usize] += 1;
        }
        measure(times)
    };
    (0..REPLICATES).into_par_iter().map_init(Vec::new, draw).collect()
}

pub fn percentile_interval(values: impl Iterator<Item = f64>) -> Option<Interval> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let (last, outside) = (values.len().checked_sub(1)?, (TAIL * values.len() as f64) as usize);
    Some([values[outside], values[last - outside]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_holds_the_truth_nineteen_times_in_twenty() {
        const SIZE: usize = 100;
        let holds = |&seed: &u64| {
            let mut random = Rng::with_seed(seed);
            let sample: Vec<f64> = (0..SIZE).map(|_| random.f64()).collect();
            let means = replicates(SIZE, seed, |times| {
                let drawn =
                    times.iter().zip(&sample).map(|(&times, value)| f64::from(times) * value);
                drawn.sum::<f64>() / SIZE as f64
            });
            let [low, high] = percentile_interval(means.into_iter()).unwrap();
            (low..=high).contains(&0.5)
        };
        let held = (0..400).filter(holds).count();
        assert!((366..=392).contains(&held), "{held} of 400");
    }
}
