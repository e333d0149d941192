//! Measures how far apart a recipe puts people whom its fit has not seen.

use rayon::prelude::*;

use super::{Portrait, TrainError, projection, spread};
use crate::face::Finder;
use crate::model::{LEAST_PEOPLE, Prior, Recipe, Spread, separation, sources};
use crate::progress::Progress;
use crate::subspace::mean_squared_error;

/// One person in this many is left out at a time.
pub const FOLDS: usize = 5;
/// Folds are tried until this many people have been left out.
const ENOUGH_PEOPLE: usize = 100;
/// Without Fisher's discriminant the distances depend little on the fit, so a small one will do.
const PLAIN_FIT_PICTURES: usize = 400;
const MOST_COMPARED_PICTURES: usize = 1000;

/// The coefficients of people who were left out of a fit, each with the person's number.
pub type Unseen = Vec<(usize, Vec<f32>)>;

/// Gives the stages of a fit that leaves people out a name of their own.
struct Fold<'a> {
    number: usize,
    of: &'a dyn Progress,
}

impl Progress for Fold<'_> {
    fn begin(&self, _: &str, steps: usize) {
        self.of.begin(&format!("Calibrating, round {}", self.number), steps);
    }

    fn advance(&self) {
        self.of.advance();
    }

    fn is_cancelled(&self) -> bool {
        self.of.is_cancelled()
    }
}

pub fn of_photos(
    recipe: &Recipe,
    finder: &Finder,
    portraits: &[&Portrait],
    progress: &dyn Progress,
) -> Result<Prior, TrainError> {
    let labels = sources::labels(portraits.iter().map(|portrait| portrait.person.as_str()));
    let people = labels.iter().max().map_or(0, |last| last + 1);
    measure(recipe, people, |fold| {
        let (left_out, kept): (Vec<_>, Vec<_>) = (0..portraits.len()).partition(|&n| labels[n] % FOLDS == fold);
        let (most_kept, most_compared) = match recipe.fisher {
            Some(_) => (kept.len(), MOST_COMPARED_PICTURES),
            None => (PLAIN_FIT_PICTURES, PLAIN_FIT_PICTURES / 4),
        };
        let kept: Vec<_> = spread(&kept, most_kept).into_iter().map(|n| portraits[n]).collect();
        let project = projection(recipe, finder, &kept, &Fold { number: fold + 1, of: progress })?;
        Ok(spread(&left_out, most_compared).par_iter().map(|&n| (labels[n], project(portraits[n]))).collect())
    })
}

/// `without` fits the recipe without the people of one fold, and projects those.
pub fn measure(
    recipe: &Recipe,
    people: usize,
    without: impl Fn(usize) -> Result<Unseen, TrainError>,
) -> Result<Prior, TrainError> {
    const UNMEASURED: Prior = Prior { spread: Spread { mean: 0.0, deviation: 1.0 }, unseen_people: 0 };
    if people < LEAST_PEOPLE {
        return Ok(UNMEASURED);
    }
    let mut separations = Vec::new();
    let mut unseen_people = 0;
    for fold in 0..FOLDS {
        let unseen = match without(fold) {
            Err(TrainError::Fit(_)) => return Ok(UNMEASURED),
            unseen => unseen?,
        };
        for (count, (person, vector)) in unseen.iter().enumerate() {
            for (_, other) in unseen[..count].iter().filter(|(other, _)| other != person) {
                let unit_dimensions = recipe.unit_length.then_some(vector.len());
                separations.push(f64::from(separation(mean_squared_error(vector, other), unit_dimensions)));
            }
        }
        unseen_people += (people - fold).div_ceil(FOLDS);
        if unseen_people >= ENOUGH_PEOPLE {
            break;
        }
    }
    if separations.is_empty() {
        return Ok(UNMEASURED);
    }
    let separations = nalgebra::DVector::from_vec(separations);
    let deviation = (separations.variance().sqrt() as f32).max(0.03);
    Ok(Prior { spread: Spread { mean: separations.mean() as f32, deviation }, unseen_people })
}
