use std::borrow::Cow;

use faer::traits::RealField;
use nalgebra::{DMatrix, DVector, Scalar};
use rayon::prelude::*;

use super::algebra::{fix_signs, gram, leading_eigen, orthonormal, product, view};
use super::{FitError, Matrix, column, dot};

/// How many components to keep.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    /// Exactly this many; more than the data gives is an error.
    Count(usize),
    /// This many, or all that the data gives.
    AtMost(usize),
    /// The fewest that explain this share of the variance.
    Variance(f32),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PcaOptions {
    pub keep: Keep,
    /// Divides each feature by its standard deviation first.
    #[serde(default)]
    pub standardise: bool,
    /// Divides each coefficient by its standard deviation to this power: 1 whitens fully.
    #[serde(default)]
    pub whiten: f32,
    /// Components to take out of those kept, counting from 1.
    #[serde(default)]
    pub drop: Vec<usize>,
}

impl From<Keep> for PcaOptions {
    fn from(keep: Keep) -> Self {
        Self { keep, standardise: false, whiten: 0.0, drop: Vec::new() }
    }
}

/// Principal components: orthonormal, by falling variance, each with its largest entry positive.
#[derive(Clone, Debug)]
pub struct Pca {
    mean: Vec<f32>,
    /// What each centred feature is divided by.
    scale: Vec<f32>,
    components: Matrix,
    variances: Vec<f32>,
    total_variance: f32,
    /// What each coefficient is multiplied by.
    gains: Vec<f32>,
}

/// Below this many multiplications the fit is in double precision, which tables of mixed units need.
const SMALL_JOB: usize = 300_000_000;

impl Pca {
    /// Works through the smaller of the covariance and Gram matrices. Variances divide by n − 1;
    /// standardising divides by the population's deviation, as scikit-learn does.
    pub fn fit(data: &Matrix, options: &PcaOptions) -> Result<Self, FitError> {
        let (features, samples) = data.shape();
        if samples < 2 || features == 0 {
            return Err(FitError::TooFewSamples);
        }
        let (mean, scale, squares) = moments(data, options.standardise)?;
        let data = centred(data, &mean, &scale);
        let most = features.min(samples - 1);
        let too_many = |asked, most| FitError::TooManyComponents { asked, most, samples, features };
        let wanted = match options.keep {
            Keep::Count(0) | Keep::AtMost(0) => return Err(FitError::NoComponents),
            Keep::Count(count) if count > most => return Err(too_many(count, most)),
            Keep::Count(count) | Keep::AtMost(count) => count.min(most),
            Keep::Variance(share) if share > 0.0 && share <= 1.0 => most,
            Keep::Variance(_) => return Err(FitError::VarianceOutOfRange),
        };
        let (sums, axes) = if features * samples * most <= SMALL_JOB {
            let (sums, axes) = principal_axes(&data.map(f64::from), wanted, 1e-12)?;
            (sums, axes.cast())
        } else {
            principal_axes(&*data, wanted, 1e-7)?
        };
        let count = match options.keep {
            _ if sums.is_empty() => return Err(FitError::TooFewSamples),
            Keep::Count(count) if count > sums.len() => return Err(too_many(count, sums.len())),
            Keep::Variance(share) => explaining(&sums, f64::from(share) * squares),
            _ => sums.len(),
        };
        if let Some(&number) = options.drop.iter().find(|number| !(1..=count).contains(number)) {
            return Err(FitError::NoSuchComponent(number));
        }
        let kept: Vec<_> = (0..count).filter(|k| !options.drop.contains(&(k + 1))).collect();
        if kept.is_empty() {
            return Err(FitError::NoComponents);
        }
        let mut components = axes.select_columns(&kept);
        fix_signs(&mut components);
        let variance = |sum: f64| (sum / (samples - 1) as f64) as f32;
        let variances: Vec<_> = kept.iter().map(|&k| variance(sums[k])).collect();
        let gains = variances.iter().map(|v| v.powf(-0.5 * options.whiten)).collect();
        Ok(Self { mean, scale, components, variances, total_variance: variance(squares), gains })
    }

    pub fn mean(&self) -> &[f32] {
        &self.mean
    }

    /// One in each column.
    pub fn components(&self) -> &Matrix {
        &self.components
    }

    pub fn variances(&self) -> &[f32] {
        &self.variances
    }

    /// Of the data, kept or not.
    pub fn total_variance(&self) -> f32 {
        self.total_variance
    }

    /// The columns whose products with a sample, less the mean, are its coefficients.
    pub fn projection(&self) -> Matrix {
        self.components.map_with_location(|i, k, value| value * self.gains[k] / self.scale[i])
    }

    pub fn project(&self, sample: &[f32]) -> Vec<f32> {
        let centred = self.centred(sample);
        let along = |(k, gain)| gain * dot(column(&self.components, k), &centred);
        self.gains.iter().enumerate().map(along).collect()
    }

    /// The coefficients of every column.
    pub fn project_all(&self, data: &Matrix) -> Matrix {
        let projection = self.projection();
        let offset = DVector::from_vec(self.project(&vec![0.0; self.mean.len()]));
        let mut coefficients = product(view(&projection).transpose(), view(data));
        coefficients.column_iter_mut().for_each(|mut column| column += &offset);
        coefficients
    }

    /// Coefficients left off the end count as zero.
    pub fn reconstruct(&self, coefficients: &[f32]) -> Vec<f32> {
        let mut sum = DVector::zeros(self.mean.len());
        for (k, (coefficient, gain)) in coefficients.iter().zip(&self.gains).enumerate() {
            sum.axpy(coefficient / gain, &self.components.column(k), 1.0);
        }
        sum.iter().zip(&self.scale).zip(&self.mean).map(|((x, scale), mean)| x * scale + mean).collect()
    }

    /// The mean squared distance from the subspace, in standardised units if those were asked for.
    pub fn residual(&self, sample: &[f32]) -> f32 {
        let rebuilt = self.centred(&self.reconstruct(&self.project(sample)));
        super::mean_squared_error(&self.centred(sample), &rebuilt)
    }

    fn centred(&self, sample: &[f32]) -> Vec<f32> {
        assert_eq!(sample.len(), self.mean.len());
        sample.iter().zip(&self.mean).zip(&self.scale).map(|((x, mean), scale)| (x - mean) / scale).collect()
    }
}

/// The mean, the scale, and the sum of squares once those are taken out.
fn moments(data: &Matrix, standardise: bool) -> Result<(Vec<f32>, Vec<f32>, f64), FitError> {
    let (features, samples) = data.shape();
    // Sums are taken about the first sample, so that a constant feature has no variance at all.
    let first = column(data, 0).to_vec();
    let mut sums = vec![0.0; features];
    let mut squares = vec![0.0; features];
    for sample in data.as_slice().chunks_exact(features) {
        for ((sum, square), (x, first)) in sums.iter_mut().zip(&mut squares).zip(sample.iter().zip(&first)) {
            let offset = f64::from(x - first);
            *sum += offset;
            *square += offset * offset;
        }
    }
    let n = samples as f64;
    let mean: Vec<_> = sums.iter().zip(&first).map(|(sum, &x)| (f64::from(x) + sum / n) as f32).collect();
    let spreads: Vec<f64> = squares.iter().zip(&sums).map(|(square, sum)| square - sum * sum / n).collect();
    let deviation = |&spread: &f64| if standardise && spread > 0.0 { (spread / n).sqrt() as f32 } else { 1.0 };
    let scale: Vec<_> = spreads.iter().map(deviation).collect();
    let total: f64 = spreads.iter().zip(&scale).map(|(spread, &s)| spread / f64::from(s).powi(2)).sum();
    if !(total as f32).is_finite() {
        return Err(FitError::NotFinite);
    }
    Ok((mean, scale, total))
}

/// Large data that is centred already is not copied.
fn centred<'a>(data: &'a Matrix, mean: &[f32], scale: &[f32]) -> Cow<'a, Matrix> {
    let first = column(data, 0);
    if scale.iter().all(|&scale| scale == 1.0) && dot(mean, mean) < 1e-10 * dot(first, first) {
        return Cow::Borrowed(data);
    }
    let mut data = data.clone();
    data.as_mut_slice().par_chunks_exact_mut(mean.len()).for_each(|sample| {
        for (x, (mean, scale)) in sample.iter_mut().zip(mean.iter().zip(scale)) {
            *x = (*x - mean) / scale;
        }
    });
    Cow::Owned(data)
}

/// Up to `wanted` axes of centred data, with the sum of squares along each. Those under `floor`
/// times the first are rounding error, and are left out.
fn principal_axes<T>(data: &DMatrix<T>, wanted: usize, floor: f64) -> Result<(Vec<f64>, DMatrix<T>), FitError>
where
    T: Scalar + RealField + Copy + Into<f64>,
{
    let through_gram = data.ncols() < data.nrows();
    let rows = if through_gram { view(data).transpose() } else { view(data) };
    let (values, vectors) = leading_eigen(&gram(rows), wanted)?;
    let least = values[0].into() * floor;
    let sums: Vec<f64> = values.iter().take(wanted).map(|&sum| sum.into()).take_while(|&sum| sum > least).collect();
    let vectors = vectors.columns(0, sums.len()).into_owned();
    let axes = if through_gram { orthonormal(&product(view(data), view(&vectors))) } else { vectors };
    Ok((sums, axes))
}

fn explaining(sums: &[f64], target: f64) -> usize {
    let mut explained = 0.0;
    let enough = sums.iter().position(|sum| {
        explained += sum;
        explained >= target
    });
    enough.map_or(sums.len(), |index| index + 1)
}
