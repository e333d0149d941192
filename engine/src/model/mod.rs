//! Recipes, features, training and the model file. Training and serving share one chain:
//! picture → face → features → coefficients.

mod calibration;
pub mod classic_search;
mod crop;
mod detection;
pub mod features;
mod file;
mod input;
mod observation;
mod prior;
mod projector;
mod recipe;
mod scanned;
pub mod sface;
pub mod sources;
pub mod training;
mod v1;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

pub use calibration::{Calibration, Parameter};
pub use crop::{Crop, PhotoCrop, ScanCrop};
pub use detection::Detection;
pub use file::FileError;
pub use input::Input;
pub use observation::{Choice, Framing, NEAR_WIDTH, Observation};
pub use prior::{LEAST_COMPONENTS, LEAST_PEOPLE, Prior, Spread, Uncalibrated, separation};
pub use recipe::{Block, Feature, MAX_SIDE, Recipe};

use crate::face::{Finder, Light};
use crate::imaging::{DecodeError, Point};
use crate::subspace::Linear;
use crate::subspace::survey::Distance;
use crate::surface::Scan;
use features::FaceInput;
use input::FrontEnd;
use projector::Projector;

/// The file of the model that is compiled in.
pub static BUILT_IN: &[u8] = include_bytes!("built-in.model");

/// Immutable, and named by its checksum. It holds all that its vectors depend on.
#[derive(Debug)]
pub struct Model {
    id: String,
    body: Body,
    /// The file itself, if it has an earlier format. Written again, it would get another id.
    earlier_file: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Body {
    recipe: Recipe,
    finder: Finder,
    front_end: FrontEnd,
    projector: Projector,
    prior: Prior,
    calibration: Calibration,
    training: TrainingSummary,
    /// Of the files that it was trained on, in order of value.
    fingerprints: Vec<Fingerprint>,
    /// A model that was not trained here has no pictures to show.
    likeness: Option<Likeness>,
    held_out: Vec<Distance>,
    /// Of the training pictures, if the coefficients are plain principal components of them.
    total_variance: Option<f32>,
}

/// Enough of a file's hash to know the file again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint([u8; 6]);

impl Fingerprint {
    pub fn of(file: &[u8]) -> Self {
        Self::from_digest(&picture_digest(file, None)).unwrap_or(Self([0; 6]))
    }

    /// From what [`picture_digest`] gave.
    pub fn from_digest(digest: &str) -> Option<Self> {
        let [_, _, bytes @ ..] = u64::from_str_radix(digest.get(..12)?, 16).ok()?.to_be_bytes();
        Some(Self(bytes))
    }
}

/// Names one face of a file. `centre` is that of the face, unless it is the dominant one.
pub fn picture_digest(file: &[u8], centre: Option<Point>) -> String {
    let hash = blake3::Hasher::new().update(file).update(format!("{centre:?}").as_bytes()).finalize();
    hash.to_hex()[..32].to_owned()
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TrainingSummary {
    pub people: usize,
    pub pictures: usize,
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
    /// How the face is lit, where it is in a photo.
    pub light: Option<Light>,
}

/// A face, through a model.
pub struct Projection {
    pub embedding: Embedding,
    /// The mean squared distance of the face's features from the model's subspace.
    pub residual: f32,
}

impl From<Vec<f32>> for Embedding {
    /// For coefficients of a clear face, with nothing else known.
    fn from(coefficients: Vec<f32>) -> Self {
        Self { coefficients, doubt: 0.0, turn: None, light: None }
    }
}

impl Model {
    pub fn built_in() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> =
            LazyLock::new(|| Arc::new(Model::from_bytes(BUILT_IN).expect("a test loads the built-in model")));
        MODEL.clone()
    }

    /// The id of [`Model::built_in`], without the time and memory that loading it takes.
    pub fn built_in_id() -> &'static str {
        static ID: LazyLock<String> = LazyLock::new(|| file::id_in_header(BUILT_IN));
        &ID
    }

    /// Opens a model file of this release, or of any earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let file::Contents { id, format, body } = file::read(bytes)?;
        Ok(Self { id, body, earlier_file: (format < file::FORMAT).then(|| bytes.to_vec()) })
    }

    /// The model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.earlier_file.clone().unwrap_or_else(|| file::write(&self.body))
    }

    fn new(body: Body) -> Self {
        Self { id: file::id_of(&body), body, earlier_file: None }
    }

    /// Another model, which gives the same coefficients and sets other thresholds.
    pub fn calibrated(&self, calibration: Calibration) -> Self {
        Self::new(Body { calibration, ..self.body.clone() })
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

    pub fn calibration(&self) -> &Calibration {
        &self.body.calibration
    }

    /// Says why, if it can match nobody without a fixed threshold.
    pub fn uncalibrated(&self) -> Option<Uncalibrated> {
        let people = self.training().people;
        let was_trained = self.body.likeness.is_some();
        if was_trained && people < LEAST_PEOPLE {
            Some(Uncalibrated::TooFewPeople(people))
        } else if self.dimensions() < LEAST_COMPONENTS {
            Some(Uncalibrated::TooFewComponents(self.dimensions()))
        } else if self.prior().unseen_people == 0 {
            Some(Uncalibrated::NotMeasured)
        } else {
            None
        }
    }

    /// Files of format 1 do not record that.
    pub fn was_trained_on(&self, file: Fingerprint) -> bool {
        self.body.fingerprints.binary_search(&file).is_ok()
    }

    pub fn training(&self) -> TrainingSummary {
        self.body.training
    }

    pub fn likeness(&self) -> Option<&Likeness> {
        self.body.likeness.as_ref()
    }

    /// How far each training picture lay from a fit that left it out. Only a small model without
    /// Fisher's discriminant records that.
    pub fn held_out(&self) -> &[Distance] {
        &self.body.held_out
    }

    /// Of the training pictures. Only a model whose coefficients are plain principal components records that.
    pub fn total_variance(&self) -> Option<f32> {
        self.body.total_variance
    }

    /// The number of coefficients.
    pub fn dimensions(&self) -> usize {
        self.body.projector.dimensions()
    }

    /// Decodes a file and finds its faces.
    pub fn observe(&self, file: &[u8], framing: Framing) -> Result<Observation, DecodeError> {
        match (&self.body.front_end, &self.recipe().input) {
            (FrontEnd::Scan(atlas), Input::Scan { focal_length }) => {
                let scan = Scan::decode(file, framing.focal_length.unwrap_or(*focal_length), None)?;
                Ok(Observation::of_scan(atlas, scan, framing))
            }
            _ => Observation::new(self.finder(), file, framing),
        }
    }

    /// The face must be of the kind that this model observes: from a photo, or from a scan.
    pub fn embed(&self, face: FaceInput) -> Embedding {
        self.project(face).embedding
    }

    /// The mean squared distance of a face's features from the model's subspace.
    pub fn residual(&self, face: FaceInput) -> f32 {
        self.project(face).residual
    }

    /// Both of those, for the work of one.
    pub fn project(&self, face: FaceInput) -> Projection {
        let Body { recipe, projector, .. } = &self.body;
        match (&self.body.front_end, face) {
            (FrontEnd::Scan(atlas), FaceInput::Scan(head)) => {
                let mut projection = projector.project(recipe, FaceInput::Relief(&atlas.relief(head)));
                projection.embedding.doubt = scanned::doubt(head);
                projection
            }
            (FrontEnd::Network { doubt, .. }, _) => {
                let mut projection = projector.project(recipe, face);
                projection.embedding.doubt = projection.embedding.doubt.max(doubt.doubt(face));
                projection
            }
            _ => projector.project(recipe, face),
        }
    }
}

impl Body {
    fn is_consistent(&self) -> bool {
        let fits = |Likeness { size, map, variances }: &Likeness| {
            variances.len() == self.projector.dimensions()
                && map.takes(map.inputs().min(variances.len()))
                && size.0.checked_mul(size.1) == Some(map.outputs())
        };
        self.recipe.check().is_ok()
            && self.finder.is_consistent()
            && self.front_end.suits(&self.recipe.input)
            && self.projector.fits(&self.recipe)
            && self.prior.spread.mean.abs() < 100.0
            && (1e-6..100.0).contains(&self.prior.spread.deviation)
            && self.likeness.as_ref().is_none_or(fits)
    }
}
