//! Identify and verify: the decisions that open doors.

use std::sync::Arc;

use super::lockout::Claim;
use super::memory::{Collection, People};
use super::probe::Seen;
use super::{Caller, Error, Name, Probe, Result, Service, SubjectId, now};
use crate::face::{Bounds, Flaw};
use crate::gallery::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Match,
    NoMatch,
    /// Another subject is nearly as close.
    Ambiguous,
    LowQuality,
    NoFace,
    /// The face matches, but the subject is disabled, outside its dates, or in none of the door's groups.
    NotAllowed,
    Locked,
    SeveralFaces,
}

/// Only an admin's has scores and candidates, since they let an impostor climb toward a match.
#[derive(Clone, Debug)]
pub struct Decision {
    pub bounds: Option<Bounds>,
    /// How surely it is a face.
    pub score: Option<f32>,
    pub reason: Reason,
    /// Only for a match.
    pub subject: Option<Name>,
    /// What to change, for `low_quality`.
    pub flaw: Option<Flaw>,
    /// The nearest candidate's.
    pub mse: Option<f32>,
    pub threshold: Option<f32>,
    /// Each with its `mse`, nearest first.
    pub candidates: Vec<(Name, f32)>,
}

impl Service {
    /// One decision for each face, largest first.
    pub async fn identify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        probe: Probe,
        top: usize,
    ) -> Result<Vec<Decision>> {
        Error::unless((1..=100).contains(&top), "top must be from 1 to 100")?;
        let (service, caller, collection) = (self.clone(), caller.clone(), self.door_of(caller, collection, &probe)?);
        let job = move || {
            let faces = service.see(&collection.model, &probe, true)?;
            service.check_still_valid(&caller)?;
            if faces.is_empty() {
                service.metrics.count_decision("identify", Reason::NoFace.as_str());
            }
            Ok(faces.iter().map(|face| service.identify_face(&caller, &collection, face, top)).collect())
        };
        self.workers.run(job).await
    }

    pub async fn verify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: Name,
        probe: Probe,
    ) -> Result<Decision> {
        let collection = self.door_of(caller, collection, &probe)?;
        let claim = Claim::new(&collection, &name);
        if claim.subject.is_none() && caller.is_admin() {
            return Err(Error::NotFound("subject"));
        }
        let check_unlocked = || {
            self.check_unlocked(&claim)
                .inspect_err(|_| self.note(caller, &collection, "verify", Reason::Locked, claim.subject))
        };
        check_unlocked()?;
        let (service, gallery, subject) = (self.clone(), collection.clone(), claim.subject);
        let job = move || {
            let face = service.see(&gallery.model, &probe, false)?.pop();
            let compare = |face: &Seen| {
                let (policy, people) = (gallery.policy(), gallery.people.read());
                gallery.drift.lock().observe(&people.gallery, &face.embedding);
                service.metrics.time("match", || people.gallery.verify(&subject?, &face.embedding, &policy))
            };
            Ok((face.as_ref().and_then(compare), face))
        };
        let (verification, face) = self.workers.run(job).await?;
        self.check_still_valid(caller)?;
        // Requests that were already under way when the lock came get no answer either.
        check_unlocked()?;
        let reason = face.as_ref().map_or(Some(Reason::NoFace), Seen::objection).unwrap_or_else(|| match subject {
            Some(id) if verification.is_some_and(|found| found.is_match()) => {
                admission(caller, &collection.people.read(), id)
            }
            _ => Reason::NoMatch,
        });
        self.note(caller, &collection, "verify", reason, subject);
        if matches!(reason, Reason::Match | Reason::NoMatch) {
            self.watch_door(caller, &collection.name, subject.filter(|_| reason == Reason::Match), 1);
            self.count_verification(claim, reason == Reason::Match).await;
        }
        let scores = verification.filter(|_| caller.is_admin());
        Ok(Decision {
            bounds: face.as_ref().and_then(|face| face.bounds),
            score: face.as_ref().map(|face| face.score).filter(|_| caller.is_admin()),
            mse: scores.map(|found| found.mse),
            reason,
            subject: (reason == Reason::Match).then_some(name),
            flaw: face.and_then(|face| face.flaw),
            threshold: scores.map(|found| found.threshold),
            candidates: Vec::new(),
        })
    }

    pub(super) fn note(
        &self,
        caller: &Caller,
        collection: &Collection,
        action: &str,
        reason: Reason,
        subject: Option<SubjectId>,
    ) {
        self.metrics.count_decision(action, reason.as_str());
        self.record(caller, &collection.name, action, reason.as_str(), subject);
    }

    fn door_of(&self, caller: &Caller, collection: Option<&str>, probe: &Probe) -> Result<Arc<Collection>> {
        if matches!(probe, Probe::Vector(_)) && !caller.is_admin() {
            return Err(Error::Forbidden("send coefficients"));
        }
        self.check_ready()?;
        self.collection(caller, collection)
    }

    /// Searches everyone, and only then asks who may enter: a disabled person is not taken for a look-alike.
    fn identify_face(&self, caller: &Caller, collection: &Collection, face: &Seen, top: usize) -> Decision {
        let (policy, people) = (collection.policy(), collection.people.read());
        let found = self.metrics.time("match", || people.gallery.identify(&face.embedding, top, &policy));
        let winner = found
            .candidates
            .first()
            .map(|first| first.subject)
            .filter(|_| found.outcome == Outcome::Match && face.flaw.is_none());
        let reason = match winner {
            Some(id) if self.locked_until(&id.to_string()).is_some() => Reason::Locked,
            Some(id) => admission(caller, &people, id),
            None if face.flaw.is_some() => Reason::LowQuality,
            None if found.outcome == Outcome::Ambiguous => Reason::Ambiguous,
            None => Reason::NoMatch,
        };
        let matched = winner.filter(|_| reason == Reason::Match);
        self.note(caller, collection, "identify", reason, winner);
        if face.is_dominant {
            collection.drift.lock().observe(&people.gallery, &face.embedding);
        }
        if face.is_dominant && face.objection().is_none() {
            self.watch_door(caller, &collection.name, matched, collection.settings.read().door_frames);
        }
        let shown = found.candidates.iter().filter(|_| caller.is_admin());
        Decision {
            bounds: face.bounds,
            score: caller.is_admin().then_some(face.score),
            mse: shown.clone().next().map(|first| first.mse),
            reason,
            subject: matched.and_then(|id| people.name(id)),
            flaw: face.flaw,
            threshold: found.threshold.filter(|_| caller.is_admin()),
            candidates: shown.filter_map(|candidate| Some((people.name(candidate.subject)?, candidate.mse))).collect(),
        }
    }
}

fn admission(caller: &Caller, people: &People, id: SubjectId) -> Reason {
    if people.allows(id, now(), &caller.key.terms.groups) { Reason::Match } else { Reason::NotAllowed }
}

impl Decision {
    pub(super) fn no_face() -> Self {
        Self {
            bounds: None,
            score: None,
            reason: Reason::NoFace,
            subject: None,
            flaw: None,
            mse: None,
            threshold: None,
            candidates: Vec::new(),
        }
    }
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::NoMatch => "no_match",
            Self::Ambiguous => "ambiguous",
            Self::LowQuality => "low_quality",
            Self::NoFace => "no_face",
            Self::NotAllowed => "not_allowed",
            Self::Locked => "locked",
            Self::SeveralFaces => "several_faces",
        }
    }
}
