//! Finds faces, fits their landmarks and judges their quality. Knows nothing of who they are.
//!
//! A *pose* maps face coordinates, in which a face is one unit wide and upright about the origin,
//! to the picture.

mod confirm;
pub mod drawn;
mod ferns;
mod finder;
mod landmarks;
mod light;
mod quality;
mod relief;
mod shape;
pub mod training;
mod window;

pub use finder::{Face, Finder, FinderV1, LEAST_FACE, Search};
pub use light::Light;
pub use quality::{Flaw, Limits, Quality, Strictness};
pub use shape::{Bounds, INNER, LANDMARKS, Shape, View, landmark_name, mean_depth, mirror_of, procrustes};
