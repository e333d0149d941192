//! Robust PCA: principal component pursuit, by inexact augmented Lagrange multipliers.

use nalgebra::DMatrix;

use super::algebra::{eigen, gram, product, view};
use super::{FitError, Matrix};

/// Every step takes the eigenvectors of a matrix with the data's shorter side.
pub const MAX_ROBUST_SIDE: usize = 2000;
const STEPS: usize = 50;
/// The two parts must add up to the data within this share of its norm.
const TOLERANCE: f64 = 1e-4;
/// An error is gross beyond this many times the median error: three deviations of normal noise.
const GROSS: f32 = 4.5;

/// Data as the sum of a matrix of low rank and one that is mostly zeros.
#[derive(Clone, Debug)]
pub struct Robust {
    pub low_rank: Matrix,
    pub sparse: Matrix,
}

impl Robust {
    pub fn split(data: &Matrix) -> Result<Self, FitError> {
        if data.nrows().min(data.ncols()) > MAX_ROBUST_SIDE {
            return Err(FitError::TooLargeForRobust);
        }
        if data.nrows() > data.ncols() {
            let Self { low_rank, sparse } = Self::split(&data.transpose())?;
            return Ok(Self { low_rank: low_rank.transpose(), sparse: sparse.transpose() });
        }
        let wide = data.map(f64::from);
        match wide.norm() {
            0.0 => Ok(Self { low_rank: data.clone(), sparse: data.clone() }),
            norm if norm.is_finite() => pursue(&wide),
            _ => Err(FitError::NotFinite),
        }
    }

    /// The data less its gross errors. Ordinary noise stays, as a discriminant must learn of it.
    pub fn repaired(data: &Matrix) -> Result<Matrix, FitError> {
        let Self { low_rank, sparse } = Self::split(data)?;
        // Where the sparse part is zero the error is unknown, so noisy data is judged by the rest.
        let mut errors: Vec<f32> = sparse.iter().map(|error| error.abs()).filter(|&error| error > 0.0).collect();
        let middle = errors.len() / 2;
        let is_noisy = 3 * errors.len() > data.len();
        let limit = if is_noisy { GROSS * *errors.select_nth_unstable_by(middle, f32::total_cmp).1 } else { 0.0 };
        Ok(data.zip_zip_map(
            &low_rank,
            &sparse,
            |value, fitted, error| if error.abs() > limit { fitted } else { value },
        ))
    }
}

/// For data with no more rows than columns.
fn pursue(data: &DMatrix<f64>) -> Result<Robust, FitError> {
    let sparsity = (data.ncols() as f64).sqrt().recip();
    let largest = eigen(&gram(view(data)))?.0[0].sqrt();
    let mut multipliers = data / largest.max(data.amax() / sparsity);
    let mut penalty = 1.25 / largest;
    let mut low_rank = data * 0.0;
    let mut sparse = data * 0.0;
    for _ in 0..STEPS {
        let target = data + &multipliers / penalty;
        let cut = sparsity / penalty;
        sparse = target.zip_map(&low_rank, |target, fitted| target - fitted - (target - fitted).clamp(-cut, cut));
        low_rank = shrink_singular_values(&(target - &sparse), penalty.recip())?;
        let gap = data - &low_rank - &sparse;
        if gap.norm() < TOLERANCE * data.norm() {
            break;
        }
        multipliers += gap * penalty;
        penalty *= 1.5;
    }
    Ok(Robust { low_rank: low_rank.cast(), sparse: sparse.cast() })
}

fn shrink_singular_values(matrix: &DMatrix<f64>, by: f64) -> Result<DMatrix<f64>, FitError> {
    let (squares, axes) = eigen(&gram(view(matrix)))?;
    let axes = view(&axes).subcols(0, squares.partition_point(|&square| square > by * by));
    let mut along = product(axes.transpose(), view(matrix));
    along.row_iter_mut().zip(squares).for_each(|(mut row, square)| row *= 1.0 - by / square.sqrt());
    Ok(product(axes, view(&along)))
}
