//! What comes before the fit for range scans: a mean face is learned, and each scan is redrawn on it.

use rayon::prelude::*;

use super::fit::{self, Fitted};
use super::{Portrait, TrainError};
use crate::face::Finder;
use crate::model::Recipe;
use crate::model::features::Sitter;
use crate::progress::Progress;
use crate::subspace::dot;
use crate::surface::{Atlas, Relief};

pub(super) fn fit(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[&Portrait],
    progress: &dyn Progress,
) -> Result<Fitted, TrainError> {
    progress.begin("Aligning scans", 1);
    let (atlas, heads) = Atlas::learn(&Vec::from_iter(portraits.iter().filter_map(|portrait| portrait.head())))?;
    let reliefs: Vec<_> = heads.par_iter().map(|head| atlas.relief(head)).collect();
    progress.advance();
    // A mirror image counts as another person, since a face's lopsidedness tells who it is.
    let both_ways = |n: usize| {
        let copies = [('+', reliefs[n].clone()), ('-', reliefs[n].mirrored())];
        copies.map(|(side, relief)| Portrait::of_relief(format!("{side}{}", portraits[n].person), relief))
    };
    let copies: Vec<_> = (0..heads.len()).filter(|&n| Atlas::trusts(&heads[n])).flat_map(both_ways).collect();
    let projector = fit::fit(recipe, finder, &Vec::from_iter(&copies), progress)?.projector;
    let measure = |relief: &Relief| {
        let joined = projector.joiner.join(recipe, Sitter::Relief(relief));
        (projector.finish(projector.projection.apply(&joined)), dot(&joined, &joined))
    };
    let (coefficients, residuals) = reliefs.par_iter().map(measure).unzip();
    Ok(Fitted { projector, atlas: Some(atlas), coefficients, residuals })
}
