//! Recipes, features, training and the model file. Training and serving share one chain:
//! picture → face → features → coefficients.

pub mod classic_search;
mod crop;
pub mod features;
mod file;
mod observation;
mod projector;
mod recipe;
mod scanned;
pub mod sources;
pub mod training;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

pub use crop::Crop;
pub use file::FileError;
pub use observation::{Choice, Framing, Observation, Sighting};
pub use recipe::{Block, Feature, MAX_SIDE, Recipe};

use crate::face::Finder;
use crate::imaging::DecodeError;
use crate::subspace::Linear;
use crate::subspace::survey::Distance;
use crate::surface::{Atlas, Scan};
use features::Sitter;
use projector::Projector;

/// The file of the model that is compiled in.
pub static BUILT_IN: &[u8] = include_bytes!("built-in.model");

/// Immutable, and named by its checksum. It holds all that its vectors depend on.
#[derive(Debug)]
pub struct Model {
    id: String,
    body: Body,
}

#[derive(Debug, Serialize, Deserialize)]
struct Body {
    recipe: Recipe,
    finder: Finder,
    projector: Projector,
    prior: Prior,
    training: TrainingSummary,
    likeness: Likeness,
    /// Of a model for range scans.
    atlas: Option<Arc<Atlas>>,
    held_out: Vec<Distance>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TrainingSummary {
    pub people: usize,
    pub pictures: usize,
}

/// How far apart different people lie, measured on people left out of the fit: the mean and
/// deviation of [`Prior::separation`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub mean: f32,
    pub deviation: f32,
}

impl Prior {
    /// Puts an `mse` on a scale along which strangers spread about normally: Fisher's transform of
    /// the cosine for unit vectors of `unit_dimensions`, and otherwise the logarithm.
    pub fn separation(mse: f32, unit_dimensions: Option<usize>) -> f32 {
        match unit_dimensions {
            Some(count) => (mse * count as f32 / 2.0 - 1.0).clamp(-0.9999, 0.9999).atanh(),
            None => mse.max(1e-12).ln(),
        }
    }
}

/// The picture that best goes with a vector, for showing what a model has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Likeness {
    pub size: (usize, usize),
    /// From the leading coefficients to grey levels.
    pub map: Linear,
    /// Of every coefficient, over the training pictures.
    pub variances: Vec<f32>,
}

/// What the gallery keeps of a face.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    pub coefficients: Vec<f32>,
    /// From 0 to 1: how much was hidden or poor. Such faces drift toward each other, so a decision
    /// on them must be stricter.
    pub doubt: f32,
    /// The head's yaw and pitch in degrees, where landmarks show them.
    pub turn: Option<[f32; 2]>,
}

impl From<Vec<f32>> for Embedding {
    /// For coefficients of a clear face, with nothing else known.
    fn from(coefficients: Vec<f32>) -> Self {
        Self { coefficients, doubt: 0.0, turn: None }
    }
}

impl Model {
    pub fn built_in() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> =
            LazyLock::new(|| Arc::new(Model::from_bytes(BUILT_IN).expect("a test loads the built-in model")));
        MODEL.clone()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        file::read(bytes).map(|(id, body)| Self { id, body })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        file::write(&self.body)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn recipe(&self) -> &Recipe {
        &self.body.recipe
    }

    pub fn finder(&self) -> &Finder {
        &self.body.finder
    }

    pub fn prior(&self) -> Prior {
        self.body.prior
    }

    pub fn training(&self) -> TrainingSummary {
        self.body.training
    }

    pub fn likeness(&self) -> &Likeness {
        &self.body.likeness
    }

    /// How far each training picture lay from a fit that left it out. Only a small model without
    /// Fisher's discriminant records that.
    pub fn held_out(&self) -> &[Distance] {
        &self.body.held_out
    }

    /// The number of coefficients.
    pub fn dimensions(&self) -> usize {
        self.body.projector.dimensions()
    }

    /// Decodes a file and finds its faces.
    pub fn observe(&self, file: &[u8], framing: Framing) -> Result<Observation, DecodeError> {
        let Some((atlas, focal_length)) = self.body.atlas.as_ref().zip(self.recipe().focal_length) else {
            return Observation::new(self.finder(), file, framing);
        };
        Ok(Observation::of_scan(
            atlas,
            Scan::decode(file, framing.focal_length.unwrap_or(focal_length), None)?,
            framing,
        ))
    }

    /// What a model for range scans knows of faces at large.
    pub fn atlas(&self) -> Option<&Atlas> {
        self.body.atlas.as_deref()
    }

    /// The face must be of the kind that this model observes: from a photo, or from a scan.
    pub fn embed(&self, sitter: Sitter) -> Embedding {
        self.body.projector.embed(self.recipe(), self.atlas(), sitter)
    }

    /// The mean squared distance of a face's features from the model's subspace.
    pub fn residual(&self, sitter: Sitter) -> f32 {
        self.body.projector.residual(self.recipe(), self.atlas(), sitter)
    }
}

impl Body {
    fn is_consistent(&self) -> bool {
        let Likeness { size, map, variances } = &self.likeness;
        self.recipe.check().is_ok()
            && self.finder.is_consistent()
            && self.projector.fits(&self.recipe)
            && self.atlas.is_some() == self.recipe.takes_scans()
            && self.atlas.as_deref().is_none_or(Atlas::is_consistent)
            && self.prior.mean.abs() < 100.0
            && (1e-6..100.0).contains(&self.prior.deviation)
            && variances.len() == self.projector.dimensions()
            && map.takes(map.inputs().min(variances.len()))
            && size.0.checked_mul(size.1) == Some(map.outputs())
    }
}
