//! Canonical forms: a surface redrawn so that straight distances are its distances along itself.
//! Bending leaves those alone, so every pose of one body has nearly the same form.

use nalgebra::DVector;

use super::{Geodesics, Mesh, MeshError, Point3, Samples};
use crate::subspace::{Matrix, mds};

pub const MAX_SAMPLES: usize = 2000;
const STEPS: usize = 200;
const QUANTILES: usize = 200;

#[derive(Clone, Debug)]
pub struct CanonicalForm {
    /// Farthest-point samples of the mesh, where they lie on it.
    pub before: Vec<Point3>,
    /// The same samples in the form: centred, and in the mesh's units.
    pub after: Vec<Point3>,
    /// Kruskal's stress after classical scaling, then after each step of SMACOF. It never rises.
    pub stress: Vec<f32>,
}

impl CanonicalForm {
    /// Of the mesh's largest connected piece, from at most `samples` points.
    pub fn of(mesh: &Mesh, samples: usize) -> Result<Self, MeshError> {
        if !(4..=MAX_SAMPLES).contains(&samples) {
            return Err(MeshError::SampleCount);
        }
        let Samples { vertices, distances } = Geodesics::new(mesh).farthest_samples(samples);
        let before = vertices.iter().map(|&vertex| mesh.vertices()[vertex]).collect();
        Self::of_distances(before, &distances)
    }

    pub(super) fn of_distances(before: Vec<Point3>, distances: &Matrix) -> Result<Self, MeshError> {
        let start = mds::classical(distances, 3).map_err(|error| MeshError::Damaged(error.to_string()))?;
        let (points, stress) = mds::smacof(distances, &start, STEPS);
        Ok(Self { before, after: points.as_slice().chunks_exact(3).map(Point3::from_slice).collect(), stress })
    }
}

/// How unlike two sets of points are, whatever their order, place, turn and mirroring. It compares the
/// quantiles of the distances within each, and gives the root mean square gap as a share of their size.
pub fn shape_distance(first: &[Point3], second: &[Point3]) -> f32 {
    let [first, second] = [first, second].map(|points| {
        let mut spans = spans(points);
        spans.sort_unstable_by(f32::total_cmp);
        DVector::from_fn(QUANTILES, |k, _| {
            spans.get((2 * k + 1) * spans.len() / (2 * QUANTILES)).map_or(0.0, |&span| span)
        })
    });
    first.metric_distance(&second) / (first.norm() * second.norm()).sqrt().max(f32::MIN_POSITIVE)
}

/// The straight distance between each two points: the second to the first, the third to both, and so on.
pub(super) fn spans(points: &[Point3]) -> Vec<f32> {
    points
        .iter()
        .enumerate()
        .flat_map(|(n, point)| points[..n].iter().map(move |other| (point - other).norm()))
        .collect()
}
