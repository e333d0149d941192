//! Face recognition for doors, kiosks and sign-in flows, built on eigenfaces.

#[cfg(feature = "server")]
pub mod cli;
pub mod evaluation;
pub mod face;
pub mod gallery;
pub mod imaging;
pub mod model;
pub mod progress;
pub mod report;
mod simd;
pub mod subspace;
pub mod surface;
mod text;
