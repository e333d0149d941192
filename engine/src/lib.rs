//! The synchronous layers of eigengate: pictures, faces, models and galleries.
//!
//! This crate is an inner part of `eigengate`, and its names change from one release to the next.
//! It is apart so that tests can optimise the mathematics without optimising the server.

pub mod evaluation;
pub mod face;
pub mod gallery;
pub mod imaging;
pub mod model;
pub mod network;
pub mod progress;
pub mod report;
mod simd;
pub mod subspace;
pub mod surface;
pub mod text;
pub mod visit;
