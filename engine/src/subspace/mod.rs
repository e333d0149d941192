//! Linear subspaces and the fits that find them. Knows nothing of faces.
//!
//! Data is a [`Matrix`] with one sample in each column.

pub mod algebra;
mod difference;
mod fisher;
mod linear;
pub mod low_rank;
pub mod mds;
mod partial;
mod pca;
mod perceptron;
mod ridge;
mod robust;
pub mod survey;

pub use difference::difference_metric;
pub use fisher::{Fisher, FisherOptions};
pub use linear::{Linear, dot, mean_squared_error};
pub use partial::Partial;
pub use pca::{Keep, Pca, PcaOptions};
pub use perceptron::{Perceptron, TrainingCase};
pub use ridge::Ridge;
pub use robust::{MAX_ROBUST_SIDE, Robust};

pub type Matrix = nalgebra::DMatrix<f32>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    #[error("at least 2 different samples are needed")]
    TooFewSamples,
    #[error("the data holds a value that is not a finite number")]
    NotFinite,
    #[error("{asked} components were asked for, but {samples} samples of {features} values give at most {most}")]
    TooManyComponents { asked: usize, most: usize, samples: usize, features: usize },
    #[error("no components are left; keep at least one")]
    NoComponents,
    #[error("component {0} cannot be dropped, as there is no such component; they count from 1")]
    NoSuchComponent(usize),
    #[error("the explained variance must be above 0 and at most 1")]
    VarianceOutOfRange,
    #[error("robust PCA takes at most 2,000 pictures, or else blocks of at most 2,000 values; use a smaller size")]
    TooLargeForRobust,
    #[error("Fisher's discriminant needs two people or more, and one with two different pictures")]
    TooFewClasses,
}

/// Joins vectors of equal length as columns.
pub fn columns<V: AsRef<[f32]>>(vectors: &[V]) -> Matrix {
    let rows = vectors.first().map_or(0, |vector| vector.as_ref().len());
    let slices: Vec<_> = vectors.iter().map(AsRef::as_ref).collect();
    Matrix::from_vec(rows, vectors.len(), slices.concat())
}

/// One column of a matrix.
pub fn column(matrix: &Matrix, index: usize) -> &[f32] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

/// Scales to length 1, leaving a zero vector as it is.
pub fn to_unit_length(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
}
