//! From a picture, or from coefficients, to a sample that can be stored.

use engine::face::{Bounds, Strictness};
use engine::imaging::Point;
use engine::model::{Choice, Crop, Embedding, Framing, Model, PhotoCrop, ScanCrop, picture_digest};

use crate::service::encoding;
use crate::service::error::{Error, Result};
use crate::service::metrics::Metrics;
use crate::service::recognition::{Vector, probe};

pub struct NewSample {
    /// Its own, if it has waited for approval.
    pub id: Option<String>,
    /// Of what was sent, so that sending it again adds nothing.
    pub digest: String,
    pub bounds: Option<Bounds>,
    pub embedding: Embedding,
    pub crop: Option<Crop>,
    /// The enrolled sample that vouches for it, if it comes from a visit.
    pub learned_from: Option<String>,
}

impl NewSample {
    /// The vector comes from the crop, as it will for any later model.
    pub fn of_picture(
        model: &Model,
        file: &[u8],
        framing: Framing,
        at: Option<Point>,
        force: bool,
        metrics: &Metrics,
    ) -> Result<Self> {
        let observation = probe::observe(model, file, Framing { every_face: at.is_some(), ..framing }, metrics)?;
        let dominant = observation.dominant();
        let face = match (at, &dominant) {
            (Some(point), _) => observation.at(point).ok_or(Error::NoFace)?,
            (None, Choice::One(face)) => *face,
            (None, Choice::None) => return Err(Error::NoFace),
            (None, Choice::Rivalled(_)) => {
                return Err(Error::SeveralFaces(observation.faces().map(|face| face.bounds()).collect()));
            }
        };
        if let Some(flaw) = face.flaw(model, Strictness::Enrolment).filter(|_| !force) {
            return Err(Error::LowQuality(flaw));
        }
        let crop = face.crop(model);
        let bounds = face.bounds();
        // Another face of a group photo is another sample.
        let is_dominant = dominant.face().is_some_and(|dominant| dominant.is_same(&face));
        let digest = picture_digest(file, (!is_dominant).then(|| bounds.centre()));
        Ok(Self {
            id: None,
            digest,
            bounds: Some(bounds),
            embedding: crop.embed(model)?,
            crop: Some(crop),
            learned_from: None,
        })
    }

    /// Call it from a worker.
    pub fn of_crop(crop: Crop, model: &Model) -> Result<Self> {
        let embedding = crop.embed(model)?;
        let (Crop::Photo(PhotoCrop { png, .. }) | Crop::Scan(ScanCrop { png, .. })) = &crop;
        let digest = picture_digest(png, None);
        // The crop is all the picture that there is.
        let (width, height) = crop.grey().map(|grey| (grey.width() as f32, grey.height() as f32))?;
        let bounds = Some(Bounds { x: 0.0, y: 0.0, width, height });
        Ok(Self { id: None, digest, bounds, embedding, crop: Some(crop), learned_from: None })
    }

    pub fn of_vector(vector: &Vector, model: &Model) -> Result<Self> {
        let embedding = vector.checked(model)?;
        let digest = blake3::hash(&encoding::to_blob(&embedding)).to_hex()[..32].to_owned();
        Ok(Self { id: None, digest, bounds: None, embedding, crop: None, learned_from: None })
    }
}
