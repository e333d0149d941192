use std::collections::BTreeMap;

use nalgebra::DVector;

use super::algebra::{eigen, fix_signs, gram, product, view};
use super::{FitError, Matrix};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct FisherOptions {
    /// The most directions to keep; c classes give at most c − 1.
    pub directions: usize,
    /// Added to the within-class scatter, relative to its mean variance.
    pub shrinkage: f32,
}

/// Fisher's discriminant: the directions along which classes differ most, against the spread within them.
#[derive(Clone, Debug)]
pub struct Fisher {
    /// As columns, best first. Along each, the regularised within-class variance is 1.
    pub directions: Matrix,
    /// The variance of the class means along each direction.
    pub separations: Vec<f32>,
}

impl Fisher {
    /// `labels` has one entry for each column. A class of n samples weighs as √n of them would, so
    /// that a few large classes do not decide the fit. The columns of `nuisance`, if any, are changes
    /// to ignore: their outer products join the within-class covariance.
    pub fn fit(data: &Matrix, labels: &[usize], nuisance: &Matrix, options: &FisherOptions) -> Result<Self, FitError> {
        assert_eq!(data.ncols(), labels.len());
        let mut classes = BTreeMap::<usize, Vec<usize>>::new();
        labels.iter().enumerate().for_each(|(n, &label)| classes.entry(label).or_default().push(n));
        let mut deviations = data.clone();
        let mut means = Matrix::zeros(data.nrows(), classes.len());
        let mut freedom = 0.0;
        for (members, mut mean) in classes.values().zip(means.column_iter_mut()) {
            mean.copy_from(&data.select_columns(members).column_mean());
            let weight = (members.len() as f32).powf(-0.5);
            freedom += weight * (members.len() - 1) as f32;
            for &n in members {
                deviations.set_column(n, &((data.column(n) - &mean) * weight.sqrt()));
            }
        }
        let within = gram(view(&deviations)).cast::<f64>() / f64::from(freedom);
        if classes.len() < 2 || !within.trace().is_normal() {
            return Err(FitError::TooFewClasses);
        }
        let ridge = f64::from(options.shrinkage).max(1e-6) * within.trace() / within.nrows() as f64;
        let (variances, mut whitening) = eigen(&(within + gram(view(nuisance)).cast::<f64>()))?;
        for (mut axis, variance) in whitening.column_iter_mut().zip(variances) {
            axis /= (variance.max(0.0) + ridge).sqrt();
        }
        let centre: DVector<f32> = means.column_mean();
        means.column_iter_mut().for_each(|mut mean| mean -= &centre);
        let whitened = product(view(&whitening).transpose(), view(&means.cast::<f64>()));
        let (spreads, rotation) = eigen(&gram(view(&whitened)))?;
        let count = options.directions.min(classes.len() - 1).min(data.nrows());
        if count == 0 {
            return Err(FitError::NoComponents);
        }
        let mut directions = product(view(&whitening), view(&rotation).subcols(0, count)).cast();
        fix_signs(&mut directions);
        let separations = spreads[..count].iter().map(|sum| (sum.max(0.0) / classes.len() as f64) as f32);
        Ok(Self { directions, separations: separations.collect() })
    }
}
