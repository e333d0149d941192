use std::collections::HashMap;

use super::Point3;

pub const MAX_TRIANGLES: usize = 500_000;
/// Squared lengths must stay within single precision.
const MAX_COORDINATE: f32 = 1e12;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    #[error("this is not a mesh; give an OFF, PLY or OBJ file")]
    NotAMesh,
    #[error("the mesh is damaged or cut short ({0})")]
    Damaged(String),
    #[error("the mesh has no triangles; a cloud of points must be meshed first")]
    NoTriangles,
    #[error("the mesh is larger than 100 MB or 500,000 triangles; simplify it")]
    TooLarge,
    #[error("a canonical form takes 4 to 2,000 samples")]
    SampleCount,
    #[error("to place samples on a mesh, it must be in one piece of at most 3,000 vertices")]
    NoHost,
}

/// At least one triangle. Every vertex is finite, in a place of its own, and in some triangle.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Vec<Point3>,
    triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// Joins vertices that coincide, as exporters split them along seams, and drops unused ones.
    /// The rest keep their order.
    pub fn new(vertices: Vec<Point3>, mut triangles: Vec<[usize; 3]>) -> Result<Self, MeshError> {
        if triangles.len() > MAX_TRIANGLES {
            return Err(MeshError::TooLarge);
        }
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index >= vertices.len()) {
            return Err(MeshError::Damaged(format!("a face names vertex {index}, but there are {}", vertices.len())));
        }
        triangles.retain(|&[a, b, c]| [(a, b), (b, c), (c, a)].iter().all(|&(i, j)| vertices[i] != vertices[j]));
        let mut is_used = vec![false; vertices.len()];
        triangles.as_flattened().iter().for_each(|&index| is_used[index] = true);
        let mut kept = Vec::new();
        let mut places = HashMap::new();
        let mut renumbered = vec![0; vertices.len()];
        for (index, vertex) in vertices.iter().enumerate().filter(|&(index, _)| is_used[index]) {
            if !vertex.iter().all(|value| value.abs() < MAX_COORDINATE) {
                return Err(MeshError::Damaged(format!("vertex {index} is not a number below 1e12")));
            }
            // Adding zero makes the two zeros one.
            renumbered[index] = *places.entry(vertex.map(|value| (value + 0.0).to_bits())).or_insert_with(|| {
                kept.push(*vertex);
                kept.len() - 1
            });
        }
        triangles.as_flattened_mut().iter_mut().for_each(|index| *index = renumbered[*index]);
        if triangles.is_empty() { Err(MeshError::NoTriangles) } else { Ok(Self { vertices: kept, triangles }) }
    }

    pub fn vertices(&self) -> &[Point3] {
        &self.vertices
    }

    pub fn triangles(&self) -> &[[usize; 3]] {
        &self.triangles
    }
}

/// Two triangles for each cell of a grid whose vertices go row by row.
pub fn grid_triangles(width: usize, height: usize) -> Vec<[usize; 3]> {
    let corners = (1..height).flat_map(|y| (1..width).map(move |x| (y - 1) * width + x - 1));
    corners.flat_map(|at| [[at, at + 1, at + width], [at + 1, at + width + 1, at + width]]).collect()
}
