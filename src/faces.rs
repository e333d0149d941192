//! The shortest way from pictures to names.

use std::sync::Arc;

use engine::face::{Flaw, Strictness};
use engine::gallery::{Gallery, Objection, Outcome, Policy};
use engine::imaging::DecodeError;
use engine::model::{Choice, Embedding, Framing, Model};

/// People in memory, behind the service's default quality gate, guards and thresholds.
/// Each picture is a file's bytes, and stands for its dominant face.
pub struct Faces {
    model: Arc<Model>,
    gallery: Gallery<String>,
}

/// Why a picture was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file cannot be read as a picture.
    #[error(transparent)]
    Picture(#[from] DecodeError),
    /// It shows no face.
    #[error("no face was found")]
    NoFace,
    /// It shows several, and none stands out.
    #[error("there are several faces, and none stands out")]
    SeveralFaces,
    /// The face is too poor to judge.
    #[error(transparent)]
    LowQuality(Flaw),
    /// The face is unlike those that are enrolled under the name.
    #[error("this face is unlike the person's other pictures")]
    FaceMismatch,
    /// The face is enrolled under this other name.
    #[error("this face is already enrolled as {0}")]
    DuplicateFace(String),
}

impl Faces {
    /// With nobody enrolled.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        Self { gallery: Gallery::new(&model), model }
    }

    /// Adds a picture of a person, who may have several.
    pub fn enroll(&mut self, name: &str, picture: &[u8]) -> Result<(), Error> {
        let name = name.to_owned();
        let sample = self.embed(picture, Strictness::Enrolment)?;
        match self.gallery.objection(&name, &sample, &[], &Policy::default()) {
            Some(Objection::Mismatch) => Err(Error::FaceMismatch),
            Some(Objection::Duplicate(other)) => Err(Error::DuplicateFace(other)),
            None => {
                self.gallery.add(name, &sample);
                Ok(())
            }
        }
    }

    /// Forgets a person.
    pub fn remove(&mut self, name: &str) {
        self.gallery.remove(&name.to_owned());
    }

    /// Who this is. `None` for a stranger, or when two people are about as near.
    pub fn identify(&self, picture: &[u8]) -> Result<Option<&str>, Error> {
        let found = self.gallery.identify(&self.embed(picture, Strictness::Probe)?, 1, &Policy::default());
        let winner = found.candidates.first().filter(|_| found.outcome == Outcome::Match);
        Ok(winner.and_then(|winner| self.gallery.key(&winner.subject)).map(String::as_str))
    }

    /// Whether this is that person. False for a name that nobody has.
    pub fn verify(&self, name: &str, picture: &[u8]) -> Result<bool, Error> {
        let compared =
            self.gallery.verify(&name.to_owned(), &self.embed(picture, Strictness::Probe)?, &Policy::default());
        Ok(compared.is_some_and(|compared| compared.is_match()))
    }

    fn embed(&self, picture: &[u8], strictness: Strictness) -> Result<Embedding, Error> {
        let framing = Framing { thorough: strictness == Strictness::Enrolment, ..Framing::default() };
        let observation = self.model.observe(picture, framing)?;
        let face = match observation.dominant() {
            Choice::One(face) => face,
            Choice::None => return Err(Error::NoFace),
            Choice::Rivalled(_) => return Err(Error::SeveralFaces),
        };
        match face.flaw(&self.model, strictness) {
            Some(flaw) => Err(Error::LowQuality(flaw)),
            None => Ok(face.embed(&self.model)),
        }
    }
}
