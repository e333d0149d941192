//! The best approximations of a matrix at each rank, from its singular value decomposition.

use faer::MatRef;
use nalgebra::DMatrix;

use super::algebra::{eigen, gram, product, view};
use super::{FitError, Matrix};

/// Eigenvalues below this share of the first are rounding error.
const FLOOR: f64 = 2e-15;

/// Only the shorter side's singular vectors are found, as eigenvectors of the smaller Gram matrix.
/// That is several times quicker than a full decomposition, and in double precision it still
/// resolves singular values down to 10⁻⁷ of the first.
pub struct LowRank {
    matrix: Matrix,
    vectors: Matrix,
    /// The squared singular values, largest first.
    energies: Vec<f64>,
}

impl LowRank {
    /// The matrix must not be empty.
    pub fn new(matrix: Matrix) -> Result<Self, FitError> {
        let squares: DMatrix<f64> = gram(lying(view(&matrix.map(f64::from))));
        let (values, vectors) = eigen(&squares)?;
        let energies = values.iter().map(|&value| if value > FLOOR * values[0] { value } else { 0.0 }).collect();
        Ok(Self { matrix, vectors: vectors.cast(), energies })
    }

    pub fn singular_values(&self) -> impl Iterator<Item = f64> {
        self.energies.iter().map(|energy| energy.sqrt())
    }

    /// The Frobenius norm at this rank, over the matrix's own.
    pub fn quality(&self, rank: usize) -> f64 {
        let total: f64 = self.energies.iter().sum();
        if total > 0.0 { (self.energies[..rank].iter().sum::<f64>() / total).sqrt() } else { 1.0 }
    }

    /// The smallest rank of at least this quality, and at least 1.
    pub fn rank_for(&self, quality: f64) -> usize {
        // Summing what is dropped, smallest first, stays exact as the quality nears 1.
        let mut spare = (1.0 - quality * quality) * self.energies.iter().sum::<f64>();
        let dropped = self.energies[1..].iter().rev().take_while(|&energy| {
            spare -= energy;
            spare >= 0.0
        });
        self.energies.len() - dropped.count()
    }

    /// `rank` is at most the shorter side.
    pub fn approximation(&self, rank: usize) -> Matrix {
        let kept = view(&self.vectors).subcols(0, rank);
        let matrix = view(&self.matrix);
        let weights = product(kept.transpose(), lying(matrix));
        if matrix.nrows() <= matrix.ncols() {
            product(kept, view(&weights))
        } else {
            product(view(&weights).transpose(), kept.transpose())
        }
    }
}

/// With no more rows than columns.
fn lying<T>(matrix: MatRef<'_, T>) -> MatRef<'_, T> {
    if matrix.nrows() <= matrix.ncols() { matrix } else { matrix.transpose() }
}
