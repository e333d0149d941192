//! Face recognition for doors, kiosks and sign-in flows, built on eigenfaces.
//!
//! With `default-features = false` this is a synchronous library, with no server and no database.
//!
//! ```
//! # use eigengate::{Faces, face::drawn, model::Model};
//! # let ada = drawn::portrait(1, 1).to_png();
//! # let visitor = drawn::portrait(1, 2).to_png();
//! let mut faces = Faces::new(Model::built_in());
//! faces.enroll("ada", &ada)?;
//! assert_eq!(faces.identify(&visitor)?, Some("ada"));
//! # Ok::<(), eigengate::Error>(())
//! ```
//!
//! [`model::sface`] knows people much better on another day. For every face of a picture, for scores,
//! or for a model of your own, use the parts beneath [`Faces`]. This trains a model on drawn faces,
//! enrolls two people and identifies one:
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

#![warn(missing_docs)]

#[cfg(feature = "server")]
mod cli;
mod faces;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod service;
#[cfg(feature = "server")]
mod sheet;
#[cfg(feature = "server")]
mod store;
#[cfg(feature = "server")]
mod tls;
#[cfg(feature = "server")]
mod whole_numbers;

#[cfg(feature = "server")]
#[doc(hidden)]
pub use cli::run;
pub use faces::{Error, Faces};

/// What is known of a face before it is recognised.
pub mod face {
    pub use engine::face::{Bounds, Flaw, Quality, Strictness};

    /// Faces of nobody, drawn by code, for examples and tests.
    pub mod drawn {
        pub use engine::face::drawn::portrait;
    }
}

/// Enrolled vectors in memory, and the decisions made on them.
pub mod gallery {
    pub use engine::gallery::{Candidate, Gallery, Identification, Objection, Outcome, Policy, Verification};
}

/// From a picture to coefficients.
pub mod model {
    pub use engine::imaging::DecodeError;
    pub use engine::model::{Choice, Detection, Embedding, FileError, Framing, Model, Observation, Recipe};

    /// The ready-made model on the SFace network. Get its file from the makers' repository on Hugging Face.
    pub mod sface {
        pub use engine::model::sface::{FILE, NotSface, REPOSITORY, model};
    }

    /// Learns a model from pictures.
    pub mod training {
        pub use engine::model::training::{Portrait, TrainError, Trained, train};
    }
}
