//! Sorts people into types of face, by k-means on the sphere.

use crate::model::projector::Types;
use crate::subspace::algebra::{product, view};
use crate::subspace::{Linear, Matrix};

/// A type's share of a face grows by e for each step of this size in their cosine.
const TEMPERATURE: f32 = 0.1;
/// A type of fewer people would be those people themselves.
const PEOPLE_PER_TYPE: usize = 10;
const ROUNDS: usize = 10;

/// `people` holds one unit vector a person. `None` if they are too few for two types.
pub(super) fn learn(people: &Matrix, most: usize) -> Option<Types> {
    let count = most.min(people.ncols() / PEOPLE_PER_TYPE);
    if count < 2 {
        return None;
    }
    let mut means = people.columns(0, count).into_owned();
    for _ in 0..ROUNDS {
        let cosines = product(view(&directions(&means)).transpose(), view(people));
        let mut sizes = vec![0.0f32; count];
        means.fill(0.0);
        for (person, cosines) in people.column_iter().zip(cosines.column_iter()) {
            means.column_mut(cosines.imax()).axpy(1.0, &person, 1.0);
            sizes[cosines.imax()] += 1.0;
        }
        // The extra member at the origin shrinks the mean of a small type.
        means.column_iter_mut().zip(sizes).for_each(|(mut mean, size)| mean /= size + 1.0);
    }
    Some(Types {
        likeness: Linear::centred(&(directions(&means) / TEMPERATURE), &vec![0.0; people.nrows()]),
        common: Linear::centred(&means.transpose(), &vec![0.0; count]),
    })
}

fn directions(means: &Matrix) -> Matrix {
    let mut directions = means.clone();
    directions.column_iter_mut().for_each(|mut mean| mean /= mean.norm().max(1e-9));
    directions
}
