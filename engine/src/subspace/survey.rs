//! Where samples lie in a subspace, how far from it, and how far is too far.

use nalgebra::DVector;
use rayon::prelude::*;
use serde::Serialize;

use super::{FitError, Keep, Matrix, Pca, PcaOptions, column, dot};

/// Components that are fitted unless more are asked for.
const FITTED: usize = 200;
/// By default the subspace explains this share of the variance, within the bounds of [`Survey::fit`].
const EXPLAINED: f64 = 0.9;
const MOST_KEPT: usize = 50;
/// A limit lies this many deviations above the mean of the good examples.
const DEVIATIONS: f32 = 3.5;
/// Good examples are measured in this many turns, each by a fit on the others.
pub const FOLDS: usize = 5;

/// Samples, placed among principal components.
pub struct Survey {
    pub spectrum: Spectrum,
    /// One sample in each column.
    pub coefficients: Matrix,
    /// How many leading components make the subspace that distances refer to.
    pub kept: usize,
    pub distances: Vec<Distance>,
}

pub struct Spectrum {
    pub variances: Vec<f32>,
    pub total_variance: f32,
    pub samples: usize,
}

#[derive(Clone, Copy, Debug, Serialize, serde::Deserialize)]
pub struct Distance {
    /// The root mean square of what the subspace cannot rebuild.
    pub from: f32,
    /// From the mean: the root mean square of the coefficients, each in its own deviations.
    pub within: f32,
}

impl Survey {
    /// Unless `kept` is given, the subspace has at most half the dimensions that the data has, so
    /// that something is left outside it.
    pub fn fit(data: &Matrix, standardise: bool, kept: Option<usize>) -> Result<(Pca, Self), FitError> {
        let (features, samples) = data.shape();
        let keep = Keep::AtMost(FITTED.max(kept.unwrap_or(0)));
        let pca = Pca::fit(data, &PcaOptions { standardise, ..keep.into() })?;
        let spectrum = Spectrum { variances: pca.variances().into(), total_variance: pca.total_variance(), samples };
        let most = spectrum.variances.len();
        let enough = spectrum.explained().take_while(|&share| share < EXPLAINED).count() + 1;
        let kept = kept.unwrap_or(enough.min(MOST_KEPT).min(most / 2).max(1));
        if kept > most {
            return Err(FitError::TooManyComponents { asked: kept, most, samples, features });
        }
        let coefficients = pca.project_all(data);
        let distance = |n: usize| {
            let (inside, outside) = column(&coefficients, n).split_at(kept);
            let squares = pca.residual(column(data, n)) + dot(outside, outside) / features as f32;
            Distance::new(squares, inside, pca.variances())
        };
        let distances = (0..samples).into_par_iter().map(distance).collect();
        Ok((pca, Self { spectrum, coefficients, kept, distances }))
    }

    /// The samples, farthest first.
    pub fn ranked(&self, by: fn(&Distance) -> f32) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.distances.len());
        order.sort_by(|&a, &b| by(&self.distances[b]).total_cmp(&by(&self.distances[a])));
        order
    }
}

impl Spectrum {
    /// Of the centred data.
    pub fn singular_values(&self) -> impl Iterator<Item = f64> {
        self.variances.iter().map(|&variance| (f64::from(variance) * (self.samples as f64 - 1.0)).sqrt())
    }

    /// Each component's share of the variance.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.variances.iter().map(|&variance| f64::from(variance) / f64::from(self.total_variance))
    }

    /// The share of the first component, of the first two, and so on.
    pub fn explained(&self) -> impl Iterator<Item = f64> {
        self.shares().scan(0.0, |sum, share| {
            *sum += share;
            Some(*sum)
        })
    }
}

impl Distance {
    /// `residual` is a mean square.
    pub fn new(residual: f32, coefficients: &[f32], variances: &[f32]) -> Self {
        let squares: f32 =
            coefficients.iter().zip(variances).map(|(value, variance)| value * value / variance.max(1e-30)).sum();
        Self { from: residual.sqrt(), within: (squares / coefficients.len() as f32).sqrt() }
    }

    pub fn of(pca: &Pca, sample: &[f32]) -> Self {
        Self::new(pca.residual(sample), &pca.project(sample), pca.variances())
    }

    /// The farthest that a good sample may lie. The examples must not have been in the fit that
    /// measured them, since a subspace rebuilds its own samples too well. There must be some.
    pub fn limit(good: &[Self]) -> Self {
        let limit = |part: fn(&Self) -> f32| {
            let values = DVector::from_vec(good.iter().map(part).collect());
            let count = values.len() as f32;
            // Few examples know their own spread poorly.
            values.mean() + DEVIATIONS * (1.0 + 4.0 / count) * values.variance().sqrt()
        };
        Self { from: limit(|one| one.from), within: limit(|one| one.within) }
    }

    /// The greater of the two distances, as a share of its limit. Above 1, a sample does not fit.
    pub fn against(self, limit: Self) -> f32 {
        (self.from / limit.from.max(1e-9)).max(self.within / limit.within.max(1e-9))
    }
}

/// Each sample's distance from a subspace of at most `kept` components that was fitted without it.
pub fn held_out(data: &Matrix, kept: usize) -> Result<Vec<Distance>, FitError> {
    let mut distances = Vec::new();
    for fold in 0..FOLDS {
        let (out, rest): (Vec<_>, Vec<_>) = (0..data.ncols()).partition(|n| n % FOLDS == fold);
        let pca = Pca::fit(&data.select_columns(&rest), &Keep::AtMost(kept).into())?;
        distances.extend(out.iter().map(|&n| Distance::of(&pca, column(data, n))));
    }
    Ok(distances)
}
