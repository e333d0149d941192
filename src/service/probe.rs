//! From what a request brings to faces that can be decided on.

use bytes::Bytes;

use super::{Error, Reason, Result, Service};
use crate::face::{Bounds, Flaw, Strictness};
use crate::model::{Choice, Embedding, Framing, Model, Observation, Sighting};
use crate::subspace::{dot, to_unit_length};

/// Of one picture, the largest this many are decided on.
const MOST_FACES: usize = 256;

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

/// A face that is ready to be decided on.
pub(super) struct Seen {
    pub bounds: Option<Bounds>,
    pub score: f32,
    pub embedding: Embedding,
    pub flaw: Option<Flaw>,
    pub is_dominant: bool,
    pub is_rivalled: bool,
}

impl Service {
    /// From a worker: decodes a file and finds its faces.
    pub(super) fn observe(&self, model: &Model, file: &[u8], framing: Framing) -> Result<Observation> {
        self.workers
            .with_room_for(file, || Ok(self.metrics.time("decode_and_find", || model.observe(file, framing))?))
    }

    /// Every face, or the dominant one alone.
    pub(super) fn faces_of(&self, model: &Model, observation: &Observation, every_face: bool) -> Vec<Seen> {
        let choice = observation.dominant();
        let is_dominant = |face: &Sighting| choice.face().is_some_and(|dominant| dominant.is_same(face));
        let seen = |face: Sighting| Seen {
            bounds: Some(face.bounds()),
            score: face.score(),
            embedding: self.metrics.time("project", || face.embed(model)),
            flaw: face.quality().flaw(Strictness::Probe),
            is_dominant: is_dominant(&face),
            is_rivalled: matches!(choice, Choice::Rivalled(_)),
        };
        observation.faces().filter(|face| every_face || is_dominant(face)).take(MOST_FACES).map(seen).collect()
    }

    pub(super) fn see(&self, model: &Model, probe: &Probe, every_face: bool) -> Result<Vec<Seen>> {
        match probe {
            Probe::Picture(file, framing) => {
                Ok(self.faces_of(model, &self.observe(model, file, *framing)?, every_face))
            }
            Probe::Vector(vector) => Ok(vec![Seen {
                bounds: None,
                score: 1.0,
                embedding: vector.checked(model)?,
                flaw: None,
                is_dominant: true,
                is_rivalled: false,
            }]),
        }
    }
}

impl Seen {
    /// Why this face cannot stand for its picture.
    pub fn objection(&self) -> Option<Reason> {
        self.is_rivalled.then_some(Reason::SeveralFaces).or(self.flaw.map(|_| Reason::LowQuality))
    }
}

impl Vector {
    /// A short vector would be near to everybody, so it is brought to the length that the model gives.
    pub(super) fn checked(&self, model: &Model) -> Result<Embedding> {
        let (mut coefficients, doubt) = (self.coefficients.clone(), self.doubt.unwrap_or(0.0));
        let (squared_length, is_unit) = (dot(&coefficients, &coefficients), model.recipe().unit_length);
        let fault = if self.model != model.id() {
            format!("the coefficients are of another model; this collection uses {}", model.id())
        } else if coefficients.len() != model.dimensions() {
            format!("this model has {} coefficients, not {}", model.dimensions(), coefficients.len())
        } else if !(if is_unit { 1e-20 } else { 0.0 }..1e24).contains(&squared_length) {
            "the coefficients must be finite numbers under 1e12, and not all zero".into()
        } else if !(0.0..=1.0).contains(&doubt) {
            "doubt must be from 0 to 1".into()
        } else {
            if is_unit && (squared_length - 1.0).abs() > 1e-5 {
                to_unit_length(&mut coefficients);
            }
            return Ok(Embedding { coefficients, doubt, turn: None });
        };
        Err(Error::BadVector(fault))
    }
}
