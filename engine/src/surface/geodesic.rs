//! Distances along a surface, by fast marching.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Mesh, Point3};
use crate::subspace::Matrix;

/// Past an obtuse corner the front reaches vertices out of order, so each may be settled again.
const MOST_VISITS: u8 = 4;

/// A mesh, made ready for many distance queries.
pub struct Geodesics<'a> {
    vertices: &'a [Point3],
    /// For each vertex, the edges that face it.
    facing: Vec<Vec<[usize; 2]>>,
}

/// Vertices spread evenly over a surface.
pub struct Samples {
    pub vertices: Vec<usize>,
    /// Along the surface, between each two; symmetric.
    pub distances: Matrix,
}

impl<'a> Geodesics<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        Self::over(mesh.vertices(), mesh.triangles())
    }

    /// Keeps the caller's numbering. Every index must be that of a vertex.
    pub(super) fn over(vertices: &'a [Point3], triangles: &[[usize; 3]]) -> Self {
        let mut facing = vec![Vec::with_capacity(6); vertices.len()];
        for &[a, b, c] in triangles {
            [(a, [b, c]), (b, [c, a]), (c, [a, b])].into_iter().for_each(|(vertex, edge)| facing[vertex].push(edge));
        }
        Self { vertices, facing }
    }

    /// To every vertex; infinite where there is no path.
    pub fn from(&self, source: usize) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.vertices.len()];
        let mut visits = vec![0; self.vertices.len()];
        distances[source] = 0.0;
        // Numbers that are not negative sort as their bits do.
        let mut front = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((bits, here))) = front.pop() {
            if bits != distances[here].to_bits() {
                continue;
            }
            visits[here] += 1;
            for (next, other) in self.facing[here].iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
                if distances[next] <= distances[here] && visits[next] > 0 && distances[next] <= distances[other] {
                    continue;
                }
                let known = |vertex: usize| (self.vertices[vertex], distances[vertex]);
                let across = (visits[other] > 0).then(|| unfold(known(here), known(other), self.vertices[next]));
                let along = || distances[here] + (self.vertices[next] - self.vertices[here]).norm();
                let distance = across.flatten().unwrap_or_else(along);
                if distance < 0.9999 * distances[next] && visits[next] < MOST_VISITS {
                    distances[next] = distance;
                    front.push(Reverse((distance.to_bits(), next)));
                }
            }
        }
        distances
    }

    /// Between each two of some vertices; symmetric.
    pub fn among(&self, vertices: &[usize]) -> Matrix {
        let fields: Vec<_> = vertices.iter().map(|&vertex| self.from(vertex)).collect();
        Matrix::from_fn(vertices.len(), vertices.len(), |i, j| fields[i][vertices[j]].midpoint(fields[j][vertices[i]]))
    }

    /// Up to `count` vertices of the largest connected piece, each the farthest from those before it.
    pub fn farthest_samples(&self, count: usize) -> Samples {
        let mut nearest = self.from(self.in_largest_piece());
        let mut vertices = Vec::new();
        let mut fields = Vec::new();
        while vertices.len() < count {
            let reached = (0..nearest.len()).filter(|&n| nearest[n].is_finite() && nearest[n] > 0.0);
            let Some(farthest) = reached.max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])) else { break };
            let field = self.from(farthest);
            // The vertex that the search began at is no sample.
            let keep = |old: f32, new: f32| if vertices.is_empty() { new } else { old.min(new) };
            nearest.iter_mut().zip(&field).for_each(|(old, &new)| *old = keep(*old, new));
            vertices.push(farthest);
            fields.push(Vec::from_iter(vertices.iter().map(|&vertex| field[vertex])));
        }
        let distances = Matrix::from_fn(vertices.len(), vertices.len(), |i, j| fields[i.max(j)][i.min(j)]);
        Samples { vertices, distances }
    }

    fn in_largest_piece(&self) -> usize {
        let mut is_seen = vec![false; self.vertices.len()];
        let flood = |&start: &usize| {
            let mut size = 0;
            let mut waiting = vec![start];
            while let Some(vertex) = waiting.pop() {
                if !is_seen[vertex] {
                    is_seen[vertex] = true;
                    size += 1;
                    waiting.extend(self.facing[vertex].as_flattened());
                }
            }
            size
        };
        (0..self.vertices.len()).max_by_key(flood).unwrap_or(0)
    }
}

/// Lays the triangle flat, places the source by its distances from two corners, and measures to
/// the third. This is exact on a plane. `None` if the straight path misses the edge between the two.
fn unfold((a, to_a): (Point3, f32), (b, to_b): (Point3, f32), c: Point3) -> Option<f32> {
    let edge = b - a;
    let side = c - a;
    let length = edge.norm();
    let x = side.dot(&edge) / length;
    let source_x = ((to_a - to_b) * (to_a + to_b) / length + length) / 2.0;
    let y = (side.norm_squared() - x * x).sqrt();
    let source_y = ((to_a - source_x) * (to_a + source_x)).sqrt();
    let crossing = source_x + (x - source_x) * source_y / (source_y + y);
    (0.0..=length).contains(&crossing).then(|| ((x - source_x).powi(2) + (y + source_y).powi(2)).sqrt())
}
