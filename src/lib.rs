//! Face recognition for doors, kiosks and sign-in flows, built on eigenfaces.

#[cfg(feature = "server")]
pub mod cli;
pub mod evaluation;
pub mod face;
pub mod gallery;
#[cfg(feature = "server")]
pub mod http;
pub mod imaging;
pub mod model;
pub mod progress;
pub mod report;
#[cfg(feature = "server")]
pub mod service;
mod simd;
#[cfg(feature = "server")]
pub mod store;
pub mod subspace;
pub mod surface;
mod text;
