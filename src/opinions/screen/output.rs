//! What a screen says of one text.

/// Each class's probability, or a regression's one value.
pub struct ScreenOutput(pub Vec<f32>);

impl ScreenOutput {
    pub fn class(&self) -> usize {
        (0..self.0.len()).rev().max_by(|&a, &b| self.0[a].total_cmp(&self.0[b])).unwrap_or(0)
    }

    /// Takes a weighted sum for each output.
    pub fn of(mut sums: Vec<f32>) -> Self {
        if sums.len() > 1 {
            let most = sums.iter().copied().fold(f32::MIN, f32::max);
            sums.iter_mut().for_each(|sum| *sum = crate::ml::linear::exp(*sum - most));
            let total: f32 = sums.iter().sum();
            sums.iter_mut().for_each(|sum| *sum /= total);
        }
        Self(sums)
    }
}
