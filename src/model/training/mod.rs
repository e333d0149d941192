//! Fits a model to labelled faces.

mod fit;
pub mod labelled;
mod outliers;
mod portrait;
mod scans;
mod types;

use std::sync::Arc;

use rayon::prelude::*;

pub use outliers::{Outlier, Suspicion};
pub use portrait::{Portrait, Skipped};
pub use scans::Aligned;

use super::features;
use super::{Body, Likeness, Model, Prior, Recipe, TrainingSummary, file, sources};
use crate::face::Finder;
use crate::progress::Progress;
use crate::subspace::survey::{Distance, FOLDS};
use crate::subspace::{FitError, Keep, Linear, Matrix, Ridge, columns, mean_squared_error};

/// One person in this many is left out of the rehearsal, to measure the prior on.
const LEFT_OUT: usize = 5;
/// Without Fisher's discriminant the distances depend little on the fit, so a small rehearsal will do.
const PLAIN_REHEARSAL: usize = 400;
const LIKENESS_SIZE: (usize, usize) = (56, 64);
const LIKENESS_COMPONENTS: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("the recipe is not valid: {0}")]
    Recipe(&'static str),
    #[error(transparent)]
    Fit(#[from] FitError),
    #[error("training was cancelled")]
    Cancelled,
}

pub struct Trained {
    pub model: Model,
    /// Most suspect first.
    pub outliers: Vec<Outlier>,
}

/// The portraits must have been made for this recipe. The model gets a copy of `finder`.
pub fn train(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[Portrait],
    progress: &dyn Progress,
) -> Result<Trained, TrainError> {
    recipe.check().map_err(TrainError::Recipe)?;
    if portraits.iter().any(|portrait| portrait.head().is_some() != recipe.takes_scans()) {
        return Err(TrainError::Recipe("photos and depth scans each need a recipe of their own"));
    }
    let all: Vec<_> = portraits.iter().collect();

    let labels = sources::labels(portraits.iter().map(|portrait| portrait.person.as_str()));
    let (fitted, atlas, prior) = if recipe.takes_scans() {
        let aligned = Aligned::learn(&all, progress)?;
        let (fitted, prior) = (aligned.fit(recipe, finder, progress)?, aligned.prior(recipe, finder, progress)?);
        (fitted, Some(Arc::new(aligned.atlas)), prior)
    } else {
        (fit::fit(recipe, finder, &all, progress)?, None, rehearse(recipe, finder, portraits, &labels, progress)?)
    };
    let prior = prior.unwrap_or_else(|| cautious(measure(recipe, &fitted.coefficients, &labels)));
    let is_small = portraits.len() <= PLAIN_REHEARSAL && atlas.is_none();
    let body = Body {
        recipe: recipe.clone(),
        finder: finder.clone(),
        likeness: likeness(recipe, portraits, &fitted.coefficients)?,
        projector: fitted.projector,
        atlas,
        held_out: if is_small && recipe.fisher.is_none() { held_out(recipe, finder, portraits) } else { Vec::new() },
        prior,
        training: TrainingSummary { people: labels.iter().max().map_or(0, |last| last + 1), pictures: portraits.len() },
    };
    let model = Model::from_bytes(&file::write(&body)).map_err(|_| FitError::NotFinite)?;
    Ok(Trained { model, outliers: outliers::find(&fitted.coefficients, &fitted.residuals, &labels) })
}

/// Fits without some people and measures on them. `None` if there are too few for that.
fn rehearse(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[Portrait],
    labels: &[usize],
    progress: &dyn Progress,
) -> Result<Option<Prior>, TrainError> {
    let (left_out, mut kept): (Vec<_>, Vec<_>) =
        (0..portraits.len()).partition(|&n| labels[n].is_multiple_of(LEFT_OUT));
    let recipe = for_fewer(recipe);
    if recipe.fisher.is_none() {
        kept = spread(&kept, PLAIN_REHEARSAL);
    }

    let fitted = match fit::fit(&recipe, finder, &kept.iter().map(|&n| &portraits[n]).collect::<Vec<_>>(), progress) {
        Err(TrainError::Fit(_)) => return Ok(None),
        fitted => fitted?,
    };
    let left_out = spread(&left_out, if recipe.fisher.is_none() { PLAIN_REHEARSAL / 4 } else { 1000 });
    let project = |&n: &usize| fitted.projector.embed(&recipe, None, portraits[n].sitter()).coefficients;
    let vectors: Vec<_> = left_out.par_iter().map(project).collect();
    let labels: Vec<_> = left_out.iter().map(|&n| labels[n]).collect();
    Ok(labels.iter().any(|&label| label >= 3 * LEFT_OUT).then(|| measure(&recipe, &vectors, &labels)))
}

/// Each portrait's distance from a fit that left it out. Empty if there are too few for that.
fn held_out(recipe: &Recipe, finder: &Finder, portraits: &[Portrait]) -> Vec<Distance> {
    let recipe = for_fewer(recipe);
    let of_fold = |fold: usize| {
        let (out, rest): (Vec<_>, Vec<_>) = (0..portraits.len()).partition(|n| n % FOLDS == fold);
        let fitted = fit::fit(&recipe, finder, &Vec::from_iter(rest.iter().map(|&n| &portraits[n])), &()).ok()?;
        let variances = columns(&fitted.coefficients).column_variance();
        let distance = |&n: &usize| {
            let (projector, sitter) = (&fitted.projector, portraits[n].sitter());
            Distance::new(
                projector.residual(&recipe, None, sitter),
                &projector.embed(&recipe, None, sitter).coefficients,
                variances.as_slice(),
            )
        };
        Some(Vec::from_iter(out.iter().map(distance)))
    };
    (0..FOLDS).map(of_fold).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
}

/// Part of the data may not give as many components as all of it does.
pub fn for_fewer(recipe: &Recipe) -> Recipe {
    let mut recipe = recipe.clone();
    if let Keep::Count(count) = recipe.pca.keep {
        recipe.pca.keep = Keep::AtMost(count);
    }
    recipe
}

/// At most `most`, evenly spaced.
fn spread(items: &[usize], most: usize) -> Vec<usize> {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1)).collect()
}

fn measure(recipe: &Recipe, vectors: &[Vec<f32>], labels: &[usize]) -> Prior {
    let chosen = spread(&Vec::from_iter(0..vectors.len()), 1000);
    let pairs = chosen.iter().flat_map(|&a| chosen.iter().filter(move |&&b| b < a).map(move |&b| (a, b)));
    let is_one_person = labels.iter().all(|&label| label == labels[0]);
    let separation = |(a, b): (usize, usize)| {
        Prior::separation(mean_squared_error(&vectors[a], &vectors[b]), recipe.unit_length.then_some(vectors[a].len()))
    };
    let separations = nalgebra::DVector::from_vec(
        pairs.filter(|&(a, b)| is_one_person || labels[a] != labels[b]).map(separation).collect(),
    )
    .cast::<f64>();
    Prior { mean: separations.mean() as f32, deviation: (separations.variance().sqrt() as f32).max(0.03) }
}

/// People that a model has seen lie further apart than strangers will.
fn cautious(prior: Prior) -> Prior {
    Prior { mean: prior.mean - prior.deviation, deviation: (1.5 * prior.deviation).max(0.3) }
}

fn likeness(recipe: &Recipe, portraits: &[Portrait], coefficients: &[Vec<f32>]) -> Result<Likeness, FitError> {
    let shrink = (recipe.size.0.max(recipe.size.1) as f32 / 96.0).max(1.0);
    let reduced = |side: usize| ((side as f32 / shrink) as usize).max(2);
    let size = if recipe.resize_only { (reduced(recipe.size.0), reduced(recipe.size.1)) } else { LIKENESS_SIZE };
    let chosen =
        spread(&Vec::from_iter(0..portraits.len()), if recipe.resize_only { 4 * LIKENESS_COMPONENTS } else { 10_000 });
    let pictures: Vec<_> = chosen.par_iter().map(|&n| features::pixels(portraits[n].sitter(), size)).collect();
    let all: Matrix = columns(coefficients);
    let leading = all.select_columns(&chosen).rows(0, all.nrows().min(LIKENESS_COMPONENTS)).into_owned();
    let mut ridge = Ridge::new(leading.nrows(), size.0 * size.1);
    ridge.add(leading, &columns(&pictures));
    let map: Linear = ridge.solve(1e-4)?;
    Ok(Likeness { size, map, variances: all.column_variance().data.into() })
}
