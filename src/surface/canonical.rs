//! Canonical forms: a surface redrawn so that straight distances are its distances along itself.
//! Bending leaves those alone, so every pose of one body has nearly the same form.

use nalgebra::{Matrix3, Matrix3xX, Vector3};

use super::{Geodesics, Mesh, MeshError, Point3, Samples};
use crate::subspace::{Matrix, mds};

pub const MAX_SAMPLES: usize = 2000;
const STEPS: usize = 200;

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
        Self::of_distances(vertices.iter().map(|&vertex| mesh.vertices()[vertex]).collect(), &distances)
    }

    pub(super) fn of_distances(before: Vec<Point3>, distances: &Matrix) -> Result<Self, MeshError> {
        let start = mds::classical(distances, 3).map_err(|error| MeshError::Damaged(error.to_string()))?;
        let (points, stress) = mds::smacof(distances, &start, STEPS);
        Ok(Self { before, after: points.as_slice().chunks_exact(3).map(Point3::from_slice).collect(), stress })
    }
}

/// How unlike two sets of points are, whatever their place, turn, mirroring and size: the root mean
/// square distance to the nearest point of the other set, as a share of their radius. Neither may be empty.
pub fn shape_distance(first: &[Point3], second: &[Point3]) -> f32 {
    let (first, second) = (on_principal_axes(first), on_principal_axes(second));
    let fitted = |flips: usize| {
        let mut turn = Matrix3::from_diagonal(&Vector3::from_fn(|axis, _| [1.0, -1.0][flips >> axis & 1]));
        let mut error = f32::MAX;
        for _ in 0..10 {
            let turned = turn * &first;
            let (there, back) = (nearest(&turned, &second), nearest(&second, &turned));
            error = ((&there - &turned).norm_squared() + (&back - &second).norm_squared())
                / (first.ncols() + second.ncols()) as f32;
            let svd = (there * turned.transpose() + &second * back.transpose()).svd(true, true);
            turn = svd.u.zip(svd.v_t).map_or(turn, |(u, v_t)| u * v_t * turn);
        }
        error.sqrt()
    };
    (0..8).map(fitted).fold(f32::MAX, f32::min)
}

/// Centred, with a root mean square radius of 1.
fn on_principal_axes(points: &[Point3]) -> Matrix3xX<f32> {
    let mut points = Matrix3xX::from_columns(&Vec::from_iter(points.iter().map(|point| point.coords)));
    let centre = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= centre);
    points *= (points.ncols() as f32).sqrt() / points.norm().max(f32::MIN_POSITIVE);
    (&points * points.transpose()).svd(true, false).u.unwrap_or_else(Matrix3::identity).transpose() * points
}

/// For each of `points`, the nearest of `among`.
fn nearest(points: &Matrix3xX<f32>, among: &Matrix3xX<f32>) -> Matrix3xX<f32> {
    let mut found = points.clone();
    for mut point in found.column_iter_mut() {
        let gaps = among.column_iter().map(|other| (other - &point).norm_squared().to_bits());
        let index = gaps.zip(0..).min().map_or(0, |(_, index)| index);
        point.copy_from(&among.column(index));
    }
    found
}
