use crate::store;
use engine::face::{Bounds, Flaw};
use engine::imaging::DecodeError;
use engine::model::FileError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A subject holds at most this many samples.
pub const MAX_SAMPLES: usize = 64;

/// What a request may name that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Resource {
    #[error("collection")]
    Collection,
    #[error("subject")]
    Subject,
    #[error("sample")]
    Sample,
    #[error("crop")]
    Crop,
    #[error("key")]
    Key,
    #[error("model")]
    Model,
    #[error("component")]
    Component,
    #[error("training job")]
    Job,
    #[error("webhook")]
    Webhook,
    #[error("door")]
    Door,
    #[error("check")]
    Check,
    #[error("visit")]
    Visit,
}

/// Each message says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("send a valid key, as `Authorization: Bearer KEY`")]
    Unauthorised,
    #[error("this key may not {0}")]
    Forbidden(&'static str),
    #[error("there is no such {0}")]
    NotFound(Resource),

    #[error(transparent)]
    Picture(#[from] DecodeError),
    #[error(transparent)]
    ModelFile(#[from] FileError),
    #[error("{0}")]
    BadVector(String),
    #[error("no face was found: face the camera, come closer, and add light")]
    NoFace,
    #[error("there are several faces and none stands out: point at one with at=X,Y, or send a picture of one person")]
    SeveralFaces(Vec<Bounds>),
    #[error(transparent)]
    LowQuality(Flaw),
    #[error("this face is unlike the subject's other samples; if it is the same person, an admin can pass force=true")]
    FaceMismatch,
    #[error("these pictures seem to show different people, and none is in the majority; enroll the right ones alone")]
    PicturesDisagree,
    /// With the other subject's name, if the caller may know it.
    #[error("this face already matches another subject; if it is a different person, an admin can pass force=true")]
    DuplicateFace(Option<String>),
    #[error("a subject holds at most {} samples; delete one first", MAX_SAMPLES)]
    TooManySamples,
    /// Of one picture among several, counted from 0.
    #[error("picture {}: {}", .0 + 1, .1)]
    InPicture(usize, Box<Error>),

    #[error("a subject with this name exists")]
    SubjectExists,
    #[error(
        "{0} subjects have samples with no crop, which another model could not use; enroll them again from pictures first"
    )]
    Stranded(i64),
    #[error("the fixed threshold belongs to the present model; clear it with null, or state it again")]
    StaleThreshold,
    #[error("{0}")]
    InUse(&'static str),
    #[error("it has changed or gone since it was read; load it again, and make the change once more")]
    Changed,
    #[error("SFace cannot be had: {0}")]
    NoNetwork(String),
    #[error("the relay failed: {0}")]
    Relay(String),
    #[error("there is no picture: the camera is down, or another replica reads it")]
    NoFrame,

    /// With the seconds to wait.
    #[error("the subject is locked after failed verifications; try again in {0} s")]
    Locked(u64),
    #[error("this key is over its rate limit; slow down")]
    RateLimited,
    #[error("this key has had too many enrolments refused; try again in {0} s")]
    TooManyRefusals(u64),
    #[error("the service is busy; try again shortly")]
    Overloaded,
    #[error("the database cannot be reached; try again shortly")]
    Offline,
    #[error("the database is damaged, so nothing can be stored; restore a backup")]
    Damaged,
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub fn unless(holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Self::invalid(message)) }
    }

    /// Stable, for programs and the audit trail.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid_request",
            Self::Unauthorised => "unauthorized",
            Self::Forbidden(_) => "forbidden",
            Self::NotFound(_) => "not_found",
            Self::Picture(DecodeError::Empty) => "no_picture",
            Self::Picture(DecodeError::NotAPicture) => "not_a_picture",
            Self::Picture(DecodeError::Unsupported(_)) => "unsupported_format",
            Self::Picture(DecodeError::Damaged(_)) => "damaged_picture",
            Self::Picture(DecodeError::TooManyBytes | DecodeError::TooManyPixels | DecodeError::TooThin) => {
                "picture_too_large"
            }
            Self::Picture(DecodeError::WrongKind(_)) => "wrong_kind_of_picture",
            Self::ModelFile(_) => "bad_model",
            Self::BadVector(_) => "bad_coefficients",
            Self::NoFace => "no_face",
            Self::SeveralFaces(_) => "several_faces",
            Self::LowQuality(_) => "low_quality",
            Self::FaceMismatch => "face_mismatch",
            Self::PicturesDisagree => "pictures_disagree",
            Self::DuplicateFace(_) => "duplicate_face",
            Self::TooManySamples => "too_many_samples",
            Self::InPicture(_, cause) => cause.code(),
            Self::SubjectExists => "subject_exists",
            Self::Stranded(_) => "samples_without_crops",
            Self::StaleThreshold => "stale_threshold",
            Self::InUse(_) => "in_use",
            Self::Locked(_) => "locked",
            Self::Relay(_) => "relay_failed",
            Self::NoFrame => "no_frame",
            Self::Changed => "precondition_failed",
            Self::NoNetwork(_) => "model_unavailable",
            Self::RateLimited | Self::TooManyRefusals(_) => "rate_limited",
            Self::Overloaded => "overloaded",
            Self::Offline | Self::Damaged | Self::Store(store::Error::Unreachable(_)) => "database_unavailable",
            Self::Store(store::Error::Full) => "disk_full",
            Self::Store(_) | Self::Internal(_) => "internal_error",
        }
    }

    /// Says which picture, when there are several.
    pub fn in_picture(self, index: usize, count: usize) -> Self {
        if count > 1 { Self::InPicture(index, Box::new(self)) } else { self }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Internal("a task panicked".into())
    }
}

/// Logs a failure that nobody is waiting to hear of.
pub fn report<T>(doing: &str, outcome: Result<T>) {
    if let Err(cause) = outcome {
        tracing::warn!(%cause, "{doing} failed");
    }
}
