//! Face recognition for doors, kiosks and sign-in flows, built on eigenfaces.
//!
//! With `default-features = false` this is a synchronous library, with no server and no database.
//! The example trains a model on drawn faces, enrolls two people and identifies one. For real use,
//! start with [`model::Model::built_in`], which needs no training.
//!
//! ```
//! use eigengate::face::drawn;
//! use eigengate::gallery::{Gallery, Outcome, Policy};
//! use eigengate::model::training::{self, Portrait};
//! use eigengate::model::{Framing, Model, Recipe};
//!
//! let built_in = Model::built_in();
//! let see = |person, shot| built_in.observe(&drawn::portrait(person, shot).to_png(), Framing::default());
//!
//! let mut portraits = Vec::new();
//! for shot in 0..90 {
//!     let (person, seen) = (100 + shot / 3, see(100 + shot / 3, shot)?);
//!     let face = seen.dominant().face().ok_or("no face")?;
//!     portraits.push(Portrait::fitted(&person.to_string(), "drawn", &seen.picture().pixels, face.shape()));
//! }
//! let recipe = Recipe::named("door").ok_or("no such recipe")?;
//! let model = training::train(&recipe, built_in.finder(), &portraits, &())?.model;
//!
//! let embed = |person, shot| -> Result<_, Box<dyn std::error::Error>> {
//!     Ok(see(person, shot)?.dominant().face().ok_or("no face")?.embed(&model))
//! };
//! let mut gallery = Gallery::new(&model);
//! gallery.add("ada", &embed(1, 1)?);
//! gallery.add("ben", &embed(2, 1)?);
//!
//! let answer = gallery.identify(&embed(1, 2)?, 1, &Policy::default());
//! assert_eq!((answer.outcome, answer.candidates[0].subject), (Outcome::Match, "ada"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
