//! What comes before the fit for range scans: a mean face is learned, and each scan is redrawn on it.

use std::collections::HashSet;

use rayon::prelude::*;

use super::fit::{self, Fitted};
use super::prior::{self, FOLDS};
use super::{Portrait, TrainError, projection};
use crate::face::Finder;
use crate::model::features::FaceInput;
use crate::model::{Prior, Recipe, sources};
use crate::progress::Progress;
use crate::subspace::dot;
use crate::surface::{Atlas, Relief};

/// Training scans, aligned once for any number of recipes.
pub struct Aligned {
    pub atlas: Atlas,
    /// Of every portrait.
    reliefs: Vec<Relief>,
    /// Those that can be trusted: the person, then the face and its mirror image.
    copies: Vec<(usize, [Portrait; 2])>,
}

impl Aligned {
    /// Portraits that are not of scans are passed over.
    pub fn learn(portraits: &[&Portrait], progress: &dyn Progress) -> Result<Self, TrainError> {
        progress.begin("Aligning scans", 1);
        let named = portraits.iter().filter_map(|portrait| Some((portrait.person.as_str(), portrait.head()?)));
        let (people, heads): (Vec<_>, Vec<_>) = named.unzip();
        let (atlas, heads) = Atlas::learn(&heads)?;
        let labels = sources::labels(people);
        let reliefs: Vec<_> = heads.par_iter().map(|head| atlas.relief(head)).collect();
        // A mirror image counts as another person, since a face's lopsidedness tells who it is.
        let both_ways = |n: usize| {
            let copies = [(2 * labels[n], reliefs[n].clone()), (2 * labels[n] + 1, reliefs[n].mirrored())];
            (labels[n], copies.map(|(label, relief)| Portrait::of_relief(label.to_string(), relief)))
        };
        let copies = (0..heads.len()).filter(|&n| Atlas::trusts(&heads[n])).map(both_ways).collect();
        progress.advance();
        Ok(Self { atlas, reliefs, copies })
    }

    /// Fits a recipe for scans, and gives the function from a face to its coefficients.
    pub fn projection(
        &self,
        recipe: Recipe,
        finder: &Finder,
    ) -> Result<impl Fn(&Relief) -> Vec<f32> + Sync + use<>, TrainError> {
        recipe.check().map_err(TrainError::Recipe)?;
        let projector = fit::fit(&recipe, finder, &self.copies_of(|_| true), &())?.projector;
        Ok(move |relief: &Relief| projector.coefficients(&recipe, FaceInput::Relief(relief)))
    }

    /// With coefficients for every portrait, trusted or not.
    pub(super) fn fit(&self, recipe: &Recipe, finder: &Finder, progress: &dyn Progress) -> Result<Fitted, TrainError> {
        let projector = fit::fit(recipe, finder, &self.copies_of(|_| true), progress)?.projector;
        let project = |relief: &Relief| {
            let joined = projector.joiner.join(recipe, FaceInput::Relief(relief));
            (projector.finish(projector.projection.apply(&joined)), dot(&joined, &joined))
        };
        let (coefficients, residuals) = self.reliefs.par_iter().map(project).unzip();
        Ok(Fitted { projector, coefficients, residuals })
    }

    pub(super) fn prior(&self, recipe: &Recipe, finder: &Finder, progress: &dyn Progress) -> Result<Prior, TrainError> {
        let people = HashSet::<_>::from_iter(self.copies.iter().map(|(person, _)| person)).len();
        prior::measure(recipe, people, |fold| {
            let project = projection(recipe, finder, &self.copies_of(|person| person % FOLDS != fold), progress)?;
            let left_out = self.copies.par_iter().filter(|(person, _)| person % FOLDS == fold);
            Ok(left_out.map(|(person, [own, _])| (*person, project(own))).collect())
        })
    }

    fn copies_of(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<&Portrait> {
        self.copies.iter().filter(|(person, _)| is_wanted(*person)).flat_map(|(_, both)| both).collect()
    }
}
