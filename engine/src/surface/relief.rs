//! A whole, aligned face, and its surface as a mesh.

use std::sync::LazyLock;

use super::grid::{self, CELLS, FACE, HEIGHT, WIDTH};
use super::{Geodesics, Host, Mesh, Point3, grid_triangles};
use crate::imaging::Grey;
use crate::subspace::Matrix;

/// Generalised MDS places this many samples, of a surface smoothed over this many millimetres.
const SAMPLES: usize = 50;
const SMOOTHING: f32 = 4.0;
const COLUMNS: usize = WIDTH / 2;

/// Every second cell each way is a vertex. These are the triangles among them that lie on the face.
static TRIANGLES: LazyLock<Vec<[usize; 3]>> = LazyLock::new(|| {
    let is_on_face = |&vertex: &usize| FACE.binary_search(&cell_of(vertex)).is_ok();
    grid_triangles(COLUMNS, HEIGHT / 2).into_iter().filter(|corners| corners.iter().all(is_on_face)).collect()
});

/// Each holds a value for every cell of the grid.
#[derive(Clone, Debug)]
pub struct Relief {
    pub(super) radii: Vec<f32>,
    /// Outward from the mean face.
    pub(super) offsets: Vec<f32>,
    /// Whether the scan showed it; the rest is inferred.
    pub(super) is_seen: Vec<bool>,
}

/// A face as distances along its surface, which an expression changes less than it does the shape.
pub struct Intrinsic {
    host: Host,
    /// Vertices of the host, spread over the part of the face that was seen.
    samples: Vec<usize>,
}

impl Relief {
    pub fn mirrored(&self) -> Self {
        fn flip<T: Copy>(values: &[T]) -> Vec<T> {
            (0..CELLS).map(|cell| values[grid::mirror_of(cell)]).collect()
        }
        Self { radii: flip(&self.radii), offsets: flip(&self.offsets), is_seen: flip(&self.is_seen) }
    }

    /// The unrolled face as if lit from the front, for people to look at.
    pub fn shaded(&self) -> Grey {
        Grey::from_fn(WIDTH, HEIGHT, |x, y| (-230.0 * grid::normal(&self.radii, y * WIDTH + x).z) as u8)
    }

    /// Takes about a tenth of a second.
    pub fn intrinsic(&self) -> Intrinsic {
        let mesh = Mesh::new(self.vertices(SMOOTHING), TRIANGLES.clone()).expect("the grid is a mesh");
        // Samples keep away from the rim, as the other face may be smaller.
        let is_usable = |&vertex: &usize| {
            let cell = nearest_cell(&mesh.vertices()[vertex]);
            self.is_seen[cell] && grid::is_within(cell, 66.0, [-85.0, 72.0])
        };
        let usable: Vec<_> = (0..mesh.vertices().len()).filter(is_usable).collect();
        let host = Host::new(mesh).expect("the grid is small and in one piece");
        Intrinsic { samples: host.farthest_among(&usable, SAMPLES), host }
    }

    /// The points at these angles, in degrees, and heights, on the surface smoothed so far.
    pub(super) fn points(&self, places: &[(f32, f32)], smoothing: f32) -> Vec<Point3> {
        let vertices = self.vertices(smoothing);
        places.iter().map(|&place| vertices[vertex_at(place)]).collect()
    }

    /// Between the same points, along the surface.
    pub(super) fn geodesics(&self, places: &[(f32, f32)], smoothing: f32) -> Matrix {
        let vertices = self.vertices(smoothing);
        let chosen = Vec::from_iter(places.iter().copied().map(vertex_at));
        Geodesics::over(&vertices, &TRIANGLES).among(&chosen)
    }

    fn vertices(&self, smoothing: f32) -> Vec<Point3> {
        let radii = grid::blurred(&self.radii, FACE.iter().copied(), smoothing);
        (0..CELLS / 4).map(cell_of).map(|cell| grid::point(grid::place(cell), radii[cell])).collect()
    }
}

impl Intrinsic {
    /// The root mean square error in distance, in millimetres, that is left when the samples of each
    /// face are placed on the other as well as they can be.
    pub fn stress(&self, other: &Self) -> f32 {
        let one_way = |guest: &Self, host: &Host| {
            let starts: Vec<_> = guest.samples.iter().map(|&n| guest.host.mesh().vertices()[n]).collect();
            host.place(&starts, &guest.host.distances().select_rows(&guest.samples).select_columns(&guest.samples))
        };
        one_way(self, &other.host).stress.midpoint(one_way(other, &self.host).stress)
    }
}

fn cell_of(vertex: usize) -> usize {
    2 * (vertex / COLUMNS * WIDTH + vertex % COLUMNS)
}

fn nearest_cell(point: &Point3) -> usize {
    let at = grid::locate(point);
    at.y.round() as usize * WIDTH + at.x.round() as usize
}

fn vertex_at((degrees, y): (f32, f32)) -> usize {
    let at = grid::locate(&grid::point((degrees.to_radians(), y), 1.0)) / 2.0;
    at.y.round() as usize * COLUMNS + at.x.round() as usize
}
