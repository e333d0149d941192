//! The order in which a face is refused. Identify, verify and compare all climb this one ladder.

use engine::face::{Bounds, Flaw};
use engine::gallery::Outcome;

use crate::service::names::Name;
use crate::service::reason::Reason;

/// What is known of one face.
pub struct Findings {
    /// Whether the face had to stand for its picture, and another rivals it.
    pub is_rivalled: bool,
    pub flaw: Option<Flaw>,
    pub outcome: Outcome,
    /// Of the subject that it matches. These count only then, so that nobody else learns of them.
    pub is_locked: bool,
    pub is_allowed: bool,
}

impl Findings {
    pub fn reason(&self) -> Reason {
        match self.outcome {
            _ if self.is_rivalled => Reason::SeveralFaces,
            _ if self.flaw.is_some() => Reason::LowQuality,
            Outcome::NoMatch => Reason::NoMatch,
            Outcome::Ambiguous => Reason::Ambiguous,
            Outcome::Match if self.is_locked => Reason::Locked,
            Outcome::Match if !self.is_allowed => Reason::NotAllowed,
            Outcome::Match => Reason::Match,
        }
    }
}

pub fn outcome_of(is_match: bool) -> Outcome {
    if is_match { Outcome::Match } else { Outcome::NoMatch }
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub bounds: Option<Bounds>,
    pub reason: Reason,
    /// Only for a match.
    pub subject: Option<Name>,
    /// What to change, for `low_quality`.
    pub flaw: Option<Flaw>,
    /// Only an admin's has these, since they let an impostor climb toward a match.
    pub scores: Scores,
}

#[derive(Clone, Debug, Default)]
pub struct Scores {
    /// How surely it is a face.
    pub face: Option<f32>,
    /// The nearest candidate's.
    pub mse: Option<f32>,
    /// −∞ under a model that cannot be calibrated, which JSON gives as null.
    pub threshold: Option<f32>,
    /// Nearest first.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub subject: Name,
    pub mse: f32,
}

impl Decision {
    pub fn no_face() -> Self {
        Self { bounds: None, reason: Reason::NoFace, subject: None, flaw: None, scores: Scores::default() }
    }
}
