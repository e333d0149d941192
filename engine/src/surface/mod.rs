//! Range scans and meshes: what `face` is to photos.
//!
//! Scans are in millimetres, with x to the right, y down and z away from the camera. *Head
//! coordinates* have the same axes for a head that faces the camera, about an upright axis through it,
//! level with the nose. A *pose* maps them to the camera's.

mod atlas;
mod blocks;
mod canonical;
mod clean;
pub mod drawn;
mod finder;
mod formats;
mod geodesic;
mod gmds;
mod grid;
mod mesh;
mod relief;
mod scan;
mod template;
mod unroll;

pub use atlas::Atlas;
pub use blocks::Measure;
pub use canonical::{CanonicalForm, MAX_SAMPLES, shape_distance};
pub use finder::Head;
pub use formats::MAX_MESH_BYTES;
pub use geodesic::{Geodesics, Samples};
pub use gmds::{Host, Placement};
pub use mesh::{MAX_TRIANGLES, Mesh, MeshError, grid_triangles};
pub use relief::{Intrinsic, Relief};
pub use scan::{FOCAL_LENGTHS, Lens, MAX_SCAN_PIXELS, Scan};
pub use template::Template;

/// A place in space.
pub type Point3 = nalgebra::Point3<f32>;
/// A shift and a turn.
pub type Pose = nalgebra::IsometryMatrix3<f32>;
