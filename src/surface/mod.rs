//! Range scans and meshes: what `face` is to photos.

mod canonical;
mod formats;
mod geodesic;
mod mesh;

pub use canonical::{CanonicalForm, MAX_SAMPLES, shape_distance};
pub use formats::MAX_MESH_BYTES;
pub use geodesic::{Geodesics, Samples};
pub use mesh::{MAX_TRIANGLES, Mesh, MeshError, grid_triangles};

/// A place in space.
pub type Point3 = nalgebra::Point3<f32>;
