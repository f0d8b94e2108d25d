//! DeBERTa's disentangled attention (He et al. 2021), in which a score also depends on the two tokens' distance.

use candle_core::Result;

use super::matrix::{Affine, ExactDense, Matrix};

/// The most tokens that DeBERTa is given at once.
pub const WINDOW: usize = 256;
/// The column of the distance 0. Vector code reads a little past the distances that it needs.
pub const CENTRE: usize = WINDOW + 20;

/// One layer's view of the distances. Each has a row for each channel, and a column for each distance.
pub struct RelativePositions {
    /// They are multiplied with the tokens' queries.
    pub keys: Matrix,
    /// They are multiplied with the tokens' keys.
    pub queries: Matrix,
}

impl RelativePositions {
    pub fn new(distances: &Matrix, query: &Affine, key: &Affine) -> Result<Self> {
        let project = |affine: &Affine| {
            let projected = ExactDense::new(affine)?.apply(distances);
            let channels = (0..projected.width)
                .flat_map(|channel| projected.rows().map(move |row| row[channel]));
            Ok::<_, candle_core::Error>(Matrix {
                values: channels.collect(),
                width: distances.height(),
            })
        };
        Ok(Self { keys: project(key)?, queries: project(query)? })
    }
}

/// Spreads the embeddings of the buckets out to one for each distance. Near distances have a bucket
/// each, and the others share theirs on a logarithmic scale that ends at `longest`.
pub fn by_distance(buckets: &Matrix, longest: usize) -> Matrix {
    let span = (buckets.height() / 2) as isize;
    let near = (span / 2) as f32;
    let row = |distance: isize| {
        let mut bucket = distance.abs() as f32;
        if bucket > near {
            let share = libm::logf(bucket / near) / libm::logf((longest - 1) as f32 / near);
            bucket = (share * (near - 1.0)).ceil() + near;
        }
        buckets.row((span + distance.signum() * bucket as isize).clamp(0, 2 * span - 1) as usize)
    };
    let distances = -(CENTRE as isize)..=CENTRE as isize;
    Matrix { values: distances.flat_map(row).copied().collect(), width: buckets.width }
}
