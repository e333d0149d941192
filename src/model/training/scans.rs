//! What comes before the fit for range scans: a mean face is learned, and each scan is redrawn on it.

use rayon::prelude::*;

use super::fit::{self, Fitted};
use super::{Portrait, TrainError};
use crate::face::Finder;
use crate::model::features::Sitter;
use crate::model::{Recipe, sources};
use crate::progress::Progress;
use crate::subspace::dot;
use crate::surface::{Atlas, Relief};

/// Training scans, aligned once for any number of recipes.
pub struct Aligned {
    pub atlas: Atlas,
    /// Of every portrait.
    reliefs: Vec<Relief>,
    /// Those that can be trusted, and their mirror images.
    copies: Vec<Portrait>,
}

impl Aligned {
    /// Portraits that are not of scans are passed over.
    pub fn learn(portraits: &[&Portrait], progress: &dyn Progress) -> Result<Self, TrainError> {
        progress.begin("Aligning scans", 1);
        let named = portraits.iter().filter_map(|portrait| Some((portrait.person.as_str(), portrait.head()?)));
        let (people, heads): (Vec<_>, Vec<_>) = named.unzip();
        let ((atlas, heads), labels) = (Atlas::learn(&heads)?, sources::labels(people));
        let reliefs: Vec<_> = heads.par_iter().map(|head| atlas.relief(head)).collect();
        // A mirror image counts as another person, since a face's lopsidedness tells who it is.
        let both_ways = |n: usize| {
            let copies = [(2 * labels[n], reliefs[n].clone()), (2 * labels[n] + 1, reliefs[n].mirrored())];
            copies.map(|(label, relief)| Portrait::of_relief(label.to_string(), relief))
        };
        let copies = (0..heads.len()).filter(|&n| Atlas::trusts(&heads[n])).flat_map(both_ways).collect();
        progress.advance();
        Ok(Self { atlas, reliefs, copies })
    }

    /// Fits a recipe for scans, and gives the function from a face to its coefficients.
    pub fn rehearse(
        &self,
        recipe: Recipe,
        finder: &Finder,
    ) -> Result<impl Fn(&Relief) -> Vec<f32> + Sync + use<>, TrainError> {
        recipe.check().map_err(TrainError::Recipe)?;
        let projector = fit::fit(&recipe, finder, &Vec::from_iter(&self.copies), &())?.projector;
        Ok(move |relief: &Relief| projector.embed(&recipe, None, Sitter::Relief(relief)).coefficients)
    }
}

pub(super) fn fit(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[&Portrait],
    progress: &dyn Progress,
) -> Result<Fitted, TrainError> {
    let Aligned { atlas, reliefs, copies } = Aligned::learn(portraits, progress)?;
    let projector = fit::fit(recipe, finder, &Vec::from_iter(&copies), progress)?.projector;
    let measure = |relief: &Relief| {
        let joined = projector.joiner.join(recipe, Sitter::Relief(relief));
        (projector.finish(projector.projection.apply(&joined)), dot(&joined, &joined))
    };
    let (coefficients, residuals) = reliefs.par_iter().map(measure).unzip();
    Ok(Fitted { projector, atlas: Some(atlas), coefficients, residuals })
}
