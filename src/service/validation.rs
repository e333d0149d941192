//! Measures a recipe beside a model that exists, on people whom the recipe's fit has not seen.

use rayon::prelude::*;

use crate::evaluation::Scores;
use crate::face::Finder;
use crate::model::training::{self, Portrait, TrainError};
use crate::model::{Crop, Recipe, sources};
use crate::progress::Progress;
use crate::subspace::mean_squared_error;

const FOLDS: usize = 3;
/// Of each fold; all their pairs are compared.
const MOST_HELD_OUT: usize = 600;

/// The scores of the recipe, then those of `present`, which holds a vector for each crop. `None`
/// if there are too few people. The portraits are handed back.
pub fn cross_validate(
    recipe: &Recipe,
    finder: &Finder,
    portraits: Vec<Portrait>,
    crops: &[(String, Crop)],
    present: &[Vec<f32>],
    progress: &dyn Progress,
) -> Result<(Vec<Portrait>, Option<[Scores; 2]>), TrainError> {
    let labels = sources::labels(crops.iter().map(|(subject, _)| subject.as_str()));
    let mut numbered: Vec<_> = portraits.into_iter().enumerate().collect();
    let (mut distances, mut is_whole) = ([[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]], true);
    for fold in 0..FOLDS {
        let (held_out, kept): (Vec<_>, Vec<_>) = numbered.into_iter().partition(|&(n, _)| labels[n] % FOLDS == fold);
        let (places, kept): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        let tried: Vec<_> = held_out.iter().take(MOST_HELD_OUT).map(|&(n, _)| n).collect();
        match training::train(recipe, finder, &kept, progress) {
            Ok(trained) => {
                let new: Vec<_> = tried
                    .par_iter()
                    .filter_map(|&n| Some((n, crops[n].1.embed(&trained.model).ok()?.coefficients)))
                    .collect();
                for (count, (a, of_a)) in new.iter().enumerate() {
                    for (b, of_b) in &new[..count] {
                        let kind = usize::from(labels[*a] != labels[*b]);
                        // Folds may differ in their number of coefficients.
                        distances[0][kind].push(mean_squared_error(of_a, of_b) * of_a.len() as f32);
                        distances[1][kind].push(mean_squared_error(&present[*a], &present[*b]));
                    }
                }
            }
            Err(TrainError::Fit(_)) => is_whole = false,
            Err(error) => return Err(error),
        }
        numbered = places.into_iter().zip(kept).chain(held_out).collect();
        numbered.sort_by_key(|&(n, _)| n);
    }
    let [new, current] = distances.map(|[genuine, impostor]| Scores::new(genuine, impostor).filter(|_| is_whole));
    Ok((numbered.into_iter().map(|(_, portrait)| portrait).collect(), new.zip(current).map(<[_; 2]>::from)))
}
