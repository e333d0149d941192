//! Fits a model to labelled faces.

mod fit;
pub mod labelled;
mod outliers;
mod portrait;
mod prior;
mod scans;
mod types;

use std::sync::Arc;

use rayon::prelude::*;

pub use outliers::{Outlier, Suspicion};
pub use portrait::{Portrait, Skipped};
pub use scans::Aligned;

use super::features;
use super::input::FrontEnd;
use super::{Body, Calibration, Input, Likeness, Model, Recipe, TrainingSummary, sources};
use crate::face::Finder;
use crate::progress::Progress;
use crate::subspace::survey::{Distance, FOLDS};
use crate::subspace::{FitError, Keep, Linear, Matrix, Ridge, columns};

/// Only a model of at most this many pictures records how well each fits.
const MOST_HELD_OUT: usize = 400;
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
    if recipe.needs_landmarks() && portraits.iter().any(|portrait| portrait.example().is_none()) {
        return Err(TrainError::Recipe("its blocks need landmarks, which a whole picture lacks"));
    }
    let all: Vec<_> = portraits.iter().collect();
    let labels = sources::labels(portraits.iter().map(|portrait| portrait.person.as_str()));
    let of_photos = |front_end| {
        let fitted = fit::fit(recipe, finder, &all, progress)?;
        Ok::<_, TrainError>((fitted, prior::of_photos(recipe, finder, &all, progress)?, front_end))
    };
    let (fitted, prior, front_end) = match &recipe.input {
        Input::Photo => of_photos(FrontEnd::Photo)?,
        Input::Network(network) => of_photos(FrontEnd::on_network(network.clone()))?,
        Input::Scan { .. } => {
            let aligned = Aligned::learn(&all, progress)?;
            let fitted = aligned.fit(recipe, finder, progress)?;
            (fitted, aligned.prior(recipe, finder, progress)?, FrontEnd::Scan(Arc::new(aligned.atlas)))
        }
    };
    let records_fit = portraits.len() <= MOST_HELD_OUT && !recipe.takes_scans() && recipe.fisher.is_none();
    let mut fingerprints: Vec<_> = portraits.iter().filter_map(|portrait| portrait.fingerprint).collect();
    fingerprints.sort();
    let body = Body {
        recipe: recipe.clone(),
        finder: finder.clone(),
        front_end,
        likeness: Some(likeness(recipe, portraits, &fitted.coefficients)?),
        projector: fitted.projector,
        held_out: if records_fit { held_out(recipe, finder, portraits) } else { Vec::new() },
        total_variance: recipe.is_plain_pca().then(|| fitted.residuals.iter().sum::<f32>() / portraits.len() as f32),
        prior,
        calibration: Calibration::FORMAT_1,
        training: TrainingSummary { people: labels.iter().max().map_or(0, |last| last + 1), pictures: portraits.len() },
        fingerprints,
    };
    if !body.is_consistent() {
        return Err(FitError::NotFinite.into());
    }
    Ok(Trained { model: Model::new(body), outliers: outliers::find(&fitted.coefficients, &fitted.residuals, &labels) })
}

/// From a face to its coefficients.
pub type Project = Box<dyn Fn(&Portrait) -> Vec<f32> + Sync>;

/// Fits a recipe to part of the data. It is much less work than [`train`], since it measures nothing.
pub fn projection(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[&Portrait],
    progress: &dyn Progress,
) -> Result<Project, TrainError> {
    let recipe = for_fewer(recipe);
    if portraits.iter().any(|portrait| portrait.head().is_some()) {
        let aligned = Aligned::learn(portraits, &())?;
        let project = aligned.projection(recipe, finder)?;
        let atlas = aligned.atlas;
        return Ok(Box::new(move |portrait| {
            portrait.head().map(|head| project(&atlas.relief(head))).unwrap_or_default()
        }));
    }
    let projector = fit::fit(&recipe, finder, portraits, progress)?.projector;
    Ok(Box::new(move |portrait| projector.coefficients(&recipe, portrait.input())))
}

/// Each portrait's distance from a fit that left it out. Empty if there are too few for that.
fn held_out(recipe: &Recipe, finder: &Finder, portraits: &[Portrait]) -> Vec<Distance> {
    let recipe = for_fewer(recipe);
    let of_fold = |fold: usize| {
        let (out, rest): (Vec<_>, Vec<_>) = (0..portraits.len()).partition(|n| n % FOLDS == fold);
        let fitted = fit::fit(&recipe, finder, &Vec::from_iter(rest.iter().map(|&n| &portraits[n])), &()).ok()?;
        let variances = columns(&fitted.coefficients).column_variance();
        let distance = |&n: &usize| {
            let projection = fitted.projector.project(&recipe, portraits[n].input());
            Distance::new(projection.residual, &projection.embedding.coefficients, variances.as_slice())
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
fn spread<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1)).collect()
}

fn likeness(recipe: &Recipe, portraits: &[Portrait], coefficients: &[Vec<f32>]) -> Result<Likeness, FitError> {
    let shrink = (recipe.size.0.max(recipe.size.1) as f32 / 96.0).max(1.0);
    let reduced = |side: usize| ((side as f32 / shrink) as usize).max(2);
    let size = if recipe.resize_only { (reduced(recipe.size.0), reduced(recipe.size.1)) } else { LIKENESS_SIZE };
    let chosen =
        spread(&Vec::from_iter(0..portraits.len()), if recipe.resize_only { 4 * LIKENESS_COMPONENTS } else { 10_000 });
    let pictures: Vec<_> = chosen.par_iter().map(|&n| features::pixels(portraits[n].input(), size)).collect();
    let all: Matrix = columns(coefficients);
    let leading = all.select_columns(&chosen).rows(0, all.nrows().min(LIKENESS_COMPONENTS)).into_owned();
    let mut ridge = Ridge::new(leading.nrows(), size.0 * size.1);
    ridge.add(leading, &columns(&pictures));
    let map: Linear = ridge.solve(1e-4)?;
    Ok(Likeness { size, map, variances: all.column_variance().data.into() })
}
