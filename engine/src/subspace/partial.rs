//! A subspace that is fitted to the part of a sample that was seen.

use faer::{Side, linalg::solvers::Solve};
use nalgebra::DVector;
use serde::{Deserialize, Serialize};

use super::algebra::{gram, owned, product, view};
use super::{FitError, Keep, Matrix, Pca};

/// Probabilistic PCA: a sample is the mean, plus standard normal amounts of the axes, plus noise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partial {
    mean: DVector<f32>,
    /// One in each row, as long as the deviation along it.
    axes: Matrix,
    /// The deviation of a value whose weight is 1.
    noise: f32,
}

impl Partial {
    /// From whole samples, with at most `components` axes. `noise` must be above zero.
    pub fn fit(data: &Matrix, components: usize, noise: f32) -> Result<Self, FitError> {
        let pca = Pca::fit(data, &Keep::AtMost(components).into())?;
        let axes = pca.components().map_with_location(|_, k, value| value * pca.variances()[k].sqrt()).transpose();
        Ok(Self { mean: DVector::from_column_slice(pca.mean()), axes, noise })
    }

    pub fn mean(&self) -> &[f32] {
        self.mean.as_slice()
    }

    /// Whether a stored subspace is consistent, and for samples of this length.
    pub fn takes(&self, len: usize) -> bool {
        self.mean.len() == len
            && self.axes.ncols() == len
            && (1..=len).contains(&self.axes.nrows())
            && (1e-6..1e6).contains(&self.noise)
            && self.mean.iter().chain(&self.axes).all(|value| value.abs() < 1e6)
    }

    /// The likeliest sample of the subspace. A value counts by its weight, and not at all at 0;
    /// the less is seen, the nearer the answer is to the mean. All must be finite.
    pub fn nearest(&self, sample: &[f32], weights: &[f32]) -> Vec<f32> {
        assert!(sample.len() == self.mean.len() && weights.len() == sample.len());
        let seen: Vec<_> = (0..sample.len()).filter(|&i| weights[i] > 0.0).collect();
        let gain = |i: usize| weights[i].sqrt() / self.noise;
        let mut axes = self.axes.select_columns(&seen);
        axes.column_iter_mut().zip(&seen).for_each(|(mut column, &i)| column *= gain(i));
        let offsets = Matrix::from_iterator(seen.len(), 1, seen.iter().map(|&i| gain(i) * (sample[i] - self.mean[i])));
        let precision = gram(view(&axes)) + Matrix::identity(axes.nrows(), axes.nrows());
        let Ok(factors) = view(&precision).llt(Side::Lower) else { return self.mean().to_vec() };
        let amounts = owned(factors.solve(view(&product(view(&axes), view(&offsets)))).as_ref());
        (product(view(&self.axes).transpose(), view(&amounts)) + &self.mean).data.into()
    }
}
