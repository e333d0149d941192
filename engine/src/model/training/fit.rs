//! Eigenfaces in two levels: each part of each block alone, then all joined.

use nalgebra::DVector;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use super::{Portrait, TrainError, types};
use crate::face::Finder;
use crate::face::training::Example;
use crate::model::features::{FaceInput, Features, layout};
use crate::model::projector::{Joiner, Part, Projector};
use crate::model::{Feature, Recipe, sources};
use crate::progress::Progress;
use crate::subspace::algebra::{eigen, gram, product, view};
use crate::subspace::{
    Fisher, FisherOptions, FitError, Keep, Linear, Matrix, Pca, PcaOptions, Ridge, Robust, column, columns,
    difference_metric, dot, to_unit_length,
};

const PART_SHRINKAGE: f32 = 0.3;
/// Each alteration is tried on at most this many faces.
const ALTERED: usize = 2500;

type Alteration = fn(&Example, &mut SmallRng) -> Example;

/// With the weight of each against the natural variation within a person. More costs accuracy.
const ALTERATIONS: [(Alteration, f32); 11] = [
    (Example::turned, 0.1),
    (Example::relit, 0.2),
    (Example::cropped, 0.02),
    (Example::exposed, 0.02),
    (Example::soft, 0.02),
    (|face, rng| face.framed(rng.random_range(30.0..60.0), 0.0), 0.02),
    (|face, rng| face.sharpened(rng.random_range(0.5..2.5)).equalised(), 0.005),
    (|face, rng| face.masked(rng.random_range(40.0..230.0)), 0.02),
    (|face, rng| face.spectacled(rng.random_range(0.05..0.4), rng.random_range(0.1..0.3)), 0.02),
    (|face, rng| face.spectacled(rng.random_range(0.8..1.0), rng.random_range(0.1..0.3)), 0.02),
    (|face, _| face.mirrored(), 0.5),
];

pub(super) struct Fitted {
    pub projector: Projector,

    /// Of each portrait.
    pub coefficients: Vec<Vec<f32>>,
    /// Each portrait's squared distance from the mean.
    pub residuals: Vec<f32>,
}

/// The joined features of altered copies, and which portrait each is of.
struct Altered {
    joined: Matrix,
    originals: Vec<usize>,
    weights: Vec<f32>,
}

pub(super) fn fit(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[&Portrait],
    progress: &dyn Progress,
) -> Result<Fitted, TrainError> {
    if portraits.len() < 2 {
        return Err(FitError::TooFewSamples.into());
    }
    progress.begin("Fitting", 5);
    let step = || {
        progress.advance();
        if progress.is_cancelled() { Err(TrainError::Cancelled) } else { Ok(()) }
    };
    let labels = sources::labels(portraits.iter().map(|portrait| portrait.person.as_str()));
    let (mut mean, mut data) = centred_features(recipe, portraits);
    if recipe.robust {
        repair(recipe, &mut data, &mut mean)?;
    }
    step()?;
    let joiner = Joiner { mean, parts: parts(recipe, &data, &labels)? };
    if joiner.parts.iter().any(|part| part.reducer.is_some() || part.gain != 1.0) {
        data = from_columns(joiner.joined_len(), data.ncols(), |n| joiner.join_centred(column(&data, n)));
    }
    step()?;
    let altered = recipe.alterations.then(|| alter(recipe, finder, portraits, &joiner));
    step()?;
    let pca = Pca::fit(&data, &recipe.pca)?;
    step()?;
    let mut projection = pca.projection();
    if let Some(options) = &recipe.fisher {
        projection = discriminant(projection, &data, &labels, altered.as_ref(), options)?;
    }
    if let Some(components) = recipe.differences {
        let metric = difference_metric(&product(view(&projection).transpose(), view(&data)), &labels, components)?;
        projection = product(view(&projection), view(&metric));
    }
    if recipe.evenness > 0.0 {
        projection = evened(&projection, &data, recipe.evenness)?;
    }
    let projected = product(view(&projection).transpose(), view(&data));
    let mut projector = Projector {
        doubt: altered.map(|altered| doubt(&altered, &data, &projection, &projected)).transpose()?,
        joiner,
        orthonormaliser: orthonormaliser(&projection)?,
        projection: Linear::centred(&projection, &vec![0.0; data.nrows()]),
        unit_length: recipe.unit_length,
        types: None,
    };
    let finished = |projector: &Projector| {
        Vec::from_par_iter((0..data.ncols()).into_par_iter().map(|n| projector.finish(column(&projected, n).to_vec())))
    };
    projector.types = types::learn(&person_directions(&finished(&projector), &labels), recipe.types);
    step()?;
    let residuals = (0..data.ncols()).into_par_iter().map(|n| dot(column(&data, n), column(&data, n))).collect();
    Ok(Fitted { coefficients: finished(&projector), projector, residuals })
}

fn from_columns(rows: usize, count: usize, column: impl Fn(usize) -> Vec<f32> + Sync) -> Matrix {
    let mut values = vec![0.0; rows * count];
    values.par_chunks_exact_mut(rows).enumerate().for_each(|(n, out)| out.copy_from_slice(&column(n)));
    Matrix::from_vec(rows, count, values)
}

/// The mean of what was seen, and every portrait's features less that mean.
fn centred_features(recipe: &Recipe, portraits: &[&Portrait]) -> (Vec<f32>, Matrix) {
    let len = recipe.blocks.iter().map(|block| layout(block.feature, recipe)).map(|(parts, len)| parts * len).sum();
    let mut values = vec![0.0; len * portraits.len()];
    let extract = |(out, portrait): (&mut [f32], &&Portrait)| {
        let features = Features::of(recipe, portrait.input());
        out.copy_from_slice(&features.values);
        features.missing
    };
    let missing: Vec<_> = values.par_chunks_exact_mut(len).zip(portraits).map(extract).collect();
    let mut sums = vec![0.0; len];
    let mut counts = vec![portraits.len() as f64; len];
    for (sample, missing) in values.chunks_exact(len).zip(&missing) {
        sums.iter_mut().zip(sample).for_each(|(sum, &value)| *sum += f64::from(value));
        missing.iter().for_each(|&(index, share)| counts[index as usize] -= f64::from(share));
    }
    let mean: Vec<f32> = sums.iter().zip(counts).map(|(sum, count)| (sum / count.max(1e-3)) as f32).collect();
    values
        .par_chunks_exact_mut(len)
        .zip(missing)
        .for_each(|(sample, missing)| Features::centre(recipe, sample, &missing, &mean));
    (mean, Matrix::from_vec(len, portraits.len(), values))
}

/// Takes the gross errors out of each part of each block, and out of the mean that they had pulled.
fn repair(recipe: &Recipe, data: &mut Matrix, mean: &mut [f32]) -> Result<(), FitError> {
    let mut start = 0;
    for block in &recipe.blocks {
        let (count, len) = layout(block.feature, recipe);
        for _ in 0..count {
            let mut part = Robust::repaired(&data.rows(start, len).into_owned())?;
            // Descriptors are rescaled after their mean is taken off, so it cannot be moved now.
            if !matches!(block.feature, Feature::Descriptors(_)) {
                let shift = part.column_mean();
                part.column_iter_mut().for_each(|mut sample| sample -= &shift);
                mean[start..].iter_mut().zip(&shift).for_each(|(mean, shift)| *mean += shift);
            }
            data.rows_mut(start, len).copy_from(&part);
            start += len;
        }
    }
    Ok(())
}

/// Whitens the projected data in part, along its own principal axes.
fn evened(projection: &Matrix, data: &Matrix, whiten: f32) -> Result<Matrix, FitError> {
    let options = PcaOptions { whiten, ..Keep::AtMost(projection.ncols()).into() };
    let axes = Pca::fit(&product(view(projection).transpose(), view(data)), &options)?.projection();
    Ok(product(view(projection), view(&axes)))
}

fn parts(recipe: &Recipe, data: &Matrix, labels: &[usize]) -> Result<Vec<Part>, FitError> {
    let mut parts = Vec::new();
    let mut start = 0;
    for block in &recipe.blocks {
        let (count, len) = layout(block.feature, recipe);
        let rows = |part: usize| data.rows(start + part * len, len);
        let reduce = |part: usize| {
            block
                .reduce
                .map(|values| reducer(&rows(part).into_owned(), labels, values, recipe.fisher.is_some()))
                .transpose()
        };
        let reducers: Vec<Option<Matrix>> = (0..count).into_par_iter().map(reduce).collect::<Result<_, _>>()?;
        let squares = |(part, reducer): (usize, &Option<Matrix>)| match reducer {
            Some(reducer) => {
                product(view(reducer).transpose(), view(data).subrows(start + part * len, len)).norm_squared()
            }
            None => rows(part).norm_squared(),
        };
        let deviation = || (reducers.iter().enumerate().map(squares).sum::<f32>() / data.ncols() as f32).sqrt();
        let gain = if recipe.blocks.len() == 1 { 1.0 } else { block.weight / deviation().max(1e-9) };
        parts.extend(reducers.iter().map(|reducer| Part {
            len,
            gain,
            reducer: reducer.as_ref().map(|map| Linear::centred(map, &vec![0.0; len])),
        }));
        start += count * len;
    }
    Ok(parts)
}

/// The directions of one part that tell people apart or, without labels to go by, that vary most.
fn reducer(part: &Matrix, labels: &[usize], values: usize, discriminate: bool) -> Result<Matrix, FitError> {
    let keep = if discriminate { 8 * values } else { values };
    let axes = match Pca::fit(part, &Keep::AtMost(keep).into()) {
        // A part that lies outside every picture is constant.
        Err(FitError::TooFewSamples) => return Ok(Matrix::zeros(part.nrows(), 1)),
        pca => pca?.projection(),
    };
    let options = FisherOptions { directions: values, shrinkage: PART_SHRINKAGE };
    if discriminate { discriminant(axes, part, labels, None, &options) } else { Ok(axes) }
}

/// Fisher's directions within the span of `axes`. Axes beyond half the degrees of freedom within
/// people are left out: the scatter along them would be too poorly known.
fn discriminant(
    axes: Matrix,
    data: &Matrix,
    labels: &[usize],
    altered: Option<&Altered>,
    options: &FisherOptions,
) -> Result<Matrix, FitError> {
    let people = labels.iter().max().map_or(0, |last| last + 1);
    let axes = view(&axes).subcols(0, axes.ncols().min(((labels.len() - people) / 2).max(people)));
    let projected = product(axes.transpose(), view(data));
    let mut nuisance = Matrix::zeros(projected.nrows(), 0);
    if let Some(altered) = altered {
        nuisance = product(axes.transpose(), view(&altered.joined)) - projected.select_columns(&altered.originals);
        nuisance.column_iter_mut().zip(&altered.weights).for_each(|(mut change, weight)| change *= weight.sqrt());
    }
    Ok(product(axes, view(&Fisher::fit(&projected, labels, &nuisance, options)?.directions)))
}

fn alter(recipe: &Recipe, finder: &Finder, portraits: &[&Portrait], joiner: &Joiner) -> Altered {
    let stride = portraits.len().div_ceil(ALTERED);
    let copies = |(kind, &(alteration, weight)): (usize, &(Alteration, f32))| {
        let chosen =
            (kind % stride..portraits.len()).step_by(stride).filter_map(|n| Some((n, portraits[n].example()?)));
        chosen.map(move |(n, example)| (n, example, alteration, weight * stride as f32 / portraits.len() as f32))
    };
    let jobs: Vec<_> = ALTERATIONS.iter().enumerate().flat_map(copies).collect();
    let joined = from_columns(joiner.joined_len(), jobs.len(), |job| {
        let (_, example, alteration, _) = jobs[job];
        let copy = alteration(
            &example.framed(example.shape.pose().scaling().min(128.0), 0.0),
            &mut SmallRng::seed_from_u64(job as u64),
        );
        let face = finder.fit(&copy.picture, &copy.shape.pose());
        joiner.join(recipe, FaceInput::Fitted(&copy.picture, &face.shape))
    });
    Altered {
        joined,
        originals: jobs.iter().map(|job| job.0).collect(),
        weights: jobs.iter().map(|job| job.3).collect(),
    }
}

/// Predicts, from a face's features, how far some alteration has turned its vector.
fn doubt(altered: &Altered, data: &Matrix, projection: &Matrix, projected: &Matrix) -> Result<Linear, FitError> {
    let moved = product(view(projection).transpose(), view(&altered.joined));
    let cosine = |job: usize| moved.column(job).normalize().dot(&projected.column(altered.originals[job]).normalize());
    let mut ridge = Ridge::new(data.nrows(), 1);
    ridge.add(data.clone(), &Matrix::zeros(1, data.ncols()));
    ridge.add(altered.joined.clone(), &Matrix::from_fn(1, moved.ncols(), |_, job| (1.0 - cosine(job)).max(0.0)));
    ridge.solve(0.3)
}

fn orthonormaliser(projection: &Matrix) -> Result<Linear, FitError> {
    let (sums, mut axes) = eigen(&gram(view(projection).transpose()).cast::<f64>())?;
    axes.column_iter_mut().zip(&sums).for_each(|(mut axis, sum)| axis /= sum.max(1e-9 * sums[0]).sqrt());
    Ok(Linear::centred(&axes.cast(), &vec![0.0; sums.len()]))
}

fn person_directions(vectors: &[Vec<f32>], labels: &[usize]) -> Matrix {
    let mut sums = vec![DVector::zeros(vectors[0].len()); labels.iter().max().map_or(0, |last| last + 1)];
    vectors.iter().zip(labels).for_each(|(vector, &label)| sums[label] += DVector::from_column_slice(vector));
    sums.iter_mut().for_each(|sum| to_unit_length(sum.as_mut_slice()));
    columns(&sums.iter().map(DVector::as_slice).collect::<Vec<_>>())
}
