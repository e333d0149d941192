//! From what a request brings to faces that can be decided on.

use bytes::Bytes;
use engine::face::{Bounds, Flaw, Strictness};
use engine::model::{Choice, Detection, Embedding, Framing, Model, Observation};
use engine::subspace::{dot, to_unit_length};

use crate::service::error::{Error, Result};
use crate::service::metrics::Metrics;

/// Of one picture, the largest this many are decided on.
const MOST_FACES: usize = 256;

/// What a caller presents, to be recognised.
pub enum Probe {
    Picture(Bytes, Framing),
    Vector(Vector),
}

/// As `project` gave it.
#[derive(Clone, Debug)]
pub struct Vector {
    pub model: String,
    pub coefficients: Vec<f32>,
    pub doubt: Option<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    Every,
    Dominant,
}

/// A face that is ready to be decided on.
pub struct ProbeFace {
    pub bounds: Option<Bounds>,
    pub score: f32,
    pub embedding: Embedding,
    pub flaw: Option<Flaw>,
    pub is_dominant: bool,
    /// Whether the picture's dominant face has a rival, so that no face can stand for the picture.
    pub is_rivalled: bool,
}

/// What a probe shows.
pub struct Look {
    /// Largest first.
    pub faces: Vec<ProbeFace>,
    /// The file, and all that was found in it. `None` for coefficients.
    pub picture: Option<(Bytes, Observation)>,
}

impl Probe {
    /// The file to decode, if it has one.
    pub fn files(&self) -> Vec<Bytes> {
        match self {
            Self::Picture(file, _) => vec![file.clone()],
            Self::Vector(_) => Vec::new(),
        }
    }

    /// Call it from a worker.
    pub fn look(&self, model: &Model, which: Which, metrics: &Metrics) -> Result<Look> {
        match self {
            Self::Picture(file, framing) => {
                let observation = observe(model, file, *framing, metrics)?;
                Ok(Look {
                    faces: faces_of(model, &observation, which, metrics),
                    picture: Some((file.clone(), observation)),
                })
            }
            Self::Vector(vector) => Ok(Look { picture: None, faces: vec![vector.checked(model)?.into()] }),
        }
    }
}

impl From<Embedding> for ProbeFace {
    /// For coefficients, which come with no picture.
    fn from(embedding: Embedding) -> Self {
        Self { bounds: None, score: 1.0, embedding, flaw: None, is_dominant: true, is_rivalled: false }
    }
}

/// Decodes a file and finds its faces.
pub fn observe(model: &Model, file: &[u8], framing: Framing, metrics: &Metrics) -> Result<Observation> {
    Ok(metrics.time("decode_and_find", || model.observe(file, framing))?)
}

pub fn faces_of(model: &Model, observation: &Observation, which: Which, metrics: &Metrics) -> Vec<ProbeFace> {
    let choice = observation.dominant();
    let is_dominant = |face: &Detection| choice.face().is_some_and(|dominant| dominant.is_same(face));
    let prepare = |face: Detection| ProbeFace {
        bounds: Some(face.bounds()),
        score: face.score(),
        embedding: metrics.time("project", || face.embed(model)),
        flaw: face.flaw(model, Strictness::Probe),
        is_dominant: is_dominant(&face),
        is_rivalled: matches!(choice, Choice::Rivalled(_)),
    };
    observation
        .faces()
        .filter(|face| which == Which::Every || is_dominant(face))
        .take(MOST_FACES)
        .map(prepare)
        .collect()
}

impl Vector {
    /// A short vector would be near to everybody, so it is brought to the length that the model gives.
    pub fn checked(&self, model: &Model) -> Result<Embedding> {
        let refuse = |fault: String| Err(Error::BadVector(fault));
        if self.model != model.id() {
            return refuse(format!("the coefficients are of another model; this collection uses {}", model.id()));
        }
        if self.coefficients.len() != model.dimensions() {
            return refuse(format!(
                "this model has {} coefficients, not {}",
                model.dimensions(),
                self.coefficients.len()
            ));
        }
        let is_unit = model.recipe().unit_length;
        let squared_length = dot(&self.coefficients, &self.coefficients);
        let shortest = if is_unit { 1e-20 } else { 0.0 };
        if !(shortest..1e24).contains(&squared_length) {
            return refuse("the coefficients must be finite numbers under 1e12, and not all zero".into());
        }
        let doubt = self.doubt.unwrap_or(0.0);
        if !(0.0..=1.0).contains(&doubt) {
            return refuse("doubt must be from 0 to 1".into());
        }
        let mut coefficients = self.coefficients.clone();
        if is_unit && (squared_length - 1.0).abs() > 1e-5 {
            to_unit_length(&mut coefficients);
        }
        Ok(Embedding { doubt, ..coefficients.into() })
    }
}
