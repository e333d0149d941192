//! Generalised multidimensional scaling: samples of one surface are placed on another so that the
//! distances among them change as little as possible. What is left says how far the two surfaces are
//! from being bendings of each other, and the samples may cover any part of theirs.

use nalgebra::{DVector, Matrix3, Vector2, Vector3};

use super::{Geodesics, Mesh, MeshError, Point3};
use crate::subspace::Matrix;

const MAX_VERTICES: usize = 3000;
const SWEEPS: usize = 30;
/// The search stops when a sweep takes less than this share off the stress.
const SETTLED: f32 = 0.01;

/// A surface to place samples on, with the distance between each two of its vertices.
pub struct Host {
    mesh: Mesh,
    distances: Matrix,
    /// The triangles at each vertex.
    fans: Vec<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Placement {
    /// For each sample, a triangle of the host and barycentric coordinates in it.
    pub places: Vec<(usize, Vector3<f32>)>,
    /// The root mean square error in distance, in the host's units.
    pub stress: f32,
}

impl Host {
    pub fn new(mesh: Mesh) -> Result<Self, MeshError> {
        let count = mesh.vertices().len();
        let distances = (count <= MAX_VERTICES).then(|| Geodesics::new(&mesh).among(&Vec::from_iter(0..count)));
        let distances = distances.filter(|all| all.sum().is_finite()).ok_or(MeshError::NoHost)?;
        let mut fans = vec![Vec::new(); count];
        mesh.triangles().as_flattened().iter().enumerate().for_each(|(n, &vertex)| fans[vertex].push(n / 3));
        Ok(Self { mesh, distances, fans })
    }

    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub fn distances(&self) -> &Matrix {
        &self.distances
    }

    /// Up to `count` of `vertices`, each the farthest from those before it.
    pub fn farthest_among(&self, vertices: &[usize], count: usize) -> Vec<usize> {
        let mut nearest = DVector::repeat(vertices.len(), f32::MAX);
        let next = |_| {
            let chosen = vertices[nearest.imax()];
            nearest
                .iter_mut()
                .zip(vertices)
                .for_each(|(gap, &vertex)| *gap = gap.min(self.distances[(vertex, chosen)]));
            chosen
        };
        (0..count.min(vertices.len())).map(next).collect()
    }

    /// `wanted` holds the distances among the samples. Each sets out from the vertex nearest its start
    /// and moves downhill, one at a time, so the starts must be roughly right.
    pub fn place(&self, starts: &[Point3], wanted: &Matrix) -> Placement {
        assert_eq!(wanted.shape(), (starts.len(), starts.len()));
        let mut places: Vec<_> = starts.iter().map(|start| self.nearest(start)).collect();
        // The distance from each sample, in its row, to each vertex.
        let mut fields = Matrix::zeros(starts.len(), self.fans.len());
        places.iter().enumerate().for_each(|(n, place)| fields.set_row(n, &self.field(place).transpose()));
        let mut stress = f32::INFINITY;
        for _ in 0..SWEEPS {
            for (n, place) in places.iter_mut().enumerate() {
                let nearest_corner = self.mesh.triangles()[place.0][place.1.imax()];
                let options = self.fans[nearest_corner].iter().map(|&triangle| {
                    let errors = self.error_form(triangle, n, &fields, wanted);
                    let shares = least_in_triangle(&errors);
                    (shares.dot(&(errors * shares)), (triangle, shares))
                });
                *place = options.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(*place, |best| best.1);
                fields.set_row(n, &self.field(place).transpose());
            }
            let squares = places.iter().enumerate().map(|(n, (triangle, shares))| {
                shares.dot(&(self.error_form(*triangle, n, &fields, wanted) * shares)).max(0.0)
            });
            let before = stress;
            stress = (squares.sum::<f32>() / (wanted.len() - starts.len()).max(1) as f32).sqrt();
            if stress >= (1.0 - SETTLED) * before {
                break;
            }
        }
        Placement { places, stress }
    }

    fn nearest(&self, point: &Point3) -> (usize, Vector3<f32>) {
        let gaps = self.mesh.vertices().iter().map(|vertex| (vertex - point).norm_squared());
        let vertex = DVector::from_iterator(self.fans.len(), gaps).imin();
        let triangle = self.fans[vertex][0];
        (triangle, self.mesh.triangles()[triangle].map(|corner| f32::from(corner == vertex)).into())
    }

    /// The distance from a place to every vertex, interpolated from its triangle's corners.
    fn field(&self, (triangle, shares): &(usize, Vector3<f32>)) -> DVector<f32> {
        self.distances.select_columns(&self.mesh.triangles()[*triangle]) * shares
    }

    /// Sample `n`'s squared errors, as a quadratic form of its barycentric coordinates in a triangle.
    fn error_form(&self, triangle: usize, n: usize, fields: &Matrix, wanted: &Matrix) -> Matrix3<f32> {
        let corners = self.mesh.triangles()[triangle];
        let errors = |other: usize| Vector3::from(corners.map(|corner| fields[(other, corner)] - wanted[(other, n)]));
        (0..wanted.ncols()).filter(|&other| other != n).map(errors).map(|errors| errors * errors.transpose()).sum()
    }
}

/// The barycentric coordinates at which a positive quadratic form is least: inside, or on an edge.
fn least_in_triangle(form: &Matrix3<f32>) -> Vector3<f32> {
    let corners = [Vector3::x(), Vector3::y(), Vector3::z()];
    let sides = nalgebra::Matrix3x2::from_columns(&[corners[1] - corners[0], corners[2] - corners[0]]);
    let pull: Vector2<f32> = sides.transpose() * form * corners[0];
    let inside = (sides.transpose() * form * sides).cholesky().map(|factors| corners[0] - sides * factors.solve(&pull));
    let on_edge = |n: usize| {
        let (start, side): (Vector3<f32>, Vector3<f32>) = (corners[n], corners[(n + 1) % 3] - corners[n]);
        start + side * (-side.dot(&(form * start)) / side.dot(&(form * side)).max(1e-20)).clamp(0.0, 1.0)
    };
    let value = |shares: &Vector3<f32>| shares.dot(&(form * shares));
    let on_edges = || (0..3).map(on_edge).min_by(|a, b| value(a).total_cmp(&value(b)));
    inside.filter(|shares| shares.min() >= 0.0).or_else(on_edges).unwrap_or(corners[0])
}
