//! How well a screen's predictions agree with the labels.

use serde::Serialize;

use super::ScreenOutput;
use crate::util::stats::{Interval, wilson_interval};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Scores {
    Classes {
        rows: usize,
        accuracy: f64,
        accuracy_interval: Interval,
        /// That of always naming the commonest class.
        baseline_accuracy: f64,
        macro_f1: f64,
        classes: Vec<ClassScores>,
    },
    Regression {
        rows: usize,
        mean_absolute_error: f64,
        /// That of always giving the median.
        baseline_error: f64,
        correlation: f64,
    },
}

#[derive(Serialize)]
pub struct ClassScores {
    pub class: String,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub rows: usize,
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Scores {
    pub(super) fn of(classes: &[String], truth: &[f32], predictions: &[ScreenOutput]) -> Self {
        if classes.is_empty() {
            return Self::of_regression(truth, predictions);
        }
        let (rows, mut counts) = (truth.len(), vec![[0; 3]; classes.len()]);
        for (&truth, predicted) in truth.iter().zip(predictions.iter().map(ScreenOutput::class)) {
            counts[predicted][0] += usize::from(predicted == truth as usize);
            counts[predicted][1] += 1;
            counts[truth as usize][2] += 1;
        }
        let of_class = |(class, &[right, said, rows]): (&String, &[usize; 3])| ClassScores {
            class: class.clone(),
            precision: share(right, said),
            recall: share(right, rows),
            f1: share(2 * right, said + rows),
            rows,
        };
        let classes: Vec<ClassScores> = classes.iter().zip(&counts).map(of_class).collect();
        let (right, present) = (
            counts.iter().map(|&[right, ..]| right).sum(),
            classes.iter().filter(|class| class.rows > 0),
        );
        Self::Classes {
            rows,
            accuracy: share(right, rows),
            accuracy_interval: wilson_interval(right as u64, rows as u64),
            baseline_accuracy: share(
                classes.iter().map(|class| class.rows).max().unwrap_or(0),
                rows,
            ),
            macro_f1: present.clone().map(|class| class.f1).sum::<f64>() / present.count() as f64,
            classes,
        }
    }

    fn of_regression(truth: &[f32], predictions: &[ScreenOutput]) -> Self {
        let mut both: Vec<[f64; 2]> = truth
            .iter()
            .zip(predictions)
            .map(|(&truth, output)| [truth.into(), output.0[0].into()])
            .collect();
        both.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mean =
            |of: &dyn Fn(&[f64; 2]) -> f64| both.iter().map(of).sum::<f64>() / both.len() as f64;
        let means = [mean(&|&[truth, _]| truth), mean(&|&[_, said]| said)];
        let covariance =
            |a: usize, b: usize| mean(&|row| (row[a] - means[a]) * (row[b] - means[b]));
        Self::Regression {
            rows: both.len(),
            mean_absolute_error: mean(&|&[truth, said]| (truth - said).abs()),
            baseline_error: mean(&|&[truth, _]| (truth - both[both.len() / 2][0]).abs()),
            correlation: covariance(0, 1)
                / (covariance(0, 0) * covariance(1, 1)).sqrt().max(f64::MIN_POSITIVE),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_worked_out_by_hand() {
        let said = [0.9, 0.8, 0.1, 0.7, 0.2].map(|chance| ScreenOutput(vec![chance, 1.0 - chance]));
        let Scores::Classes { accuracy, macro_f1, baseline_accuracy, .. } =
            Scores::of(&["a".into(), "b".into()], &[0.0, 0.0, 0.0, 0.0, 1.0], &said)
        else {
            panic!("classes")
        };
        assert_eq!(
            [accuracy, baseline_accuracy, macro_f1],
            [0.8, 0.8, (6.0 / 7.0 + 2.0 / 3.0) / 2.0]
        );
        let said = [1.0, 3.0, 2.0].map(|value| ScreenOutput(vec![value]));
        let Scores::Regression { mean_absolute_error, correlation, .. } =
            Scores::of(&[], &[1.0, 2.0, 3.0], &said)
        else {
            panic!("regression")
        };
        assert_eq!([mean_absolute_error, correlation], [2.0 / 3.0, 0.5]);
    }
}
