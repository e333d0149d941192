//! Identify and verify: the decisions that open doors. They read memory alone.

mod ladder;
mod pictures;
pub mod probe;

use std::sync::Arc;

use engine::gallery::Outcome;

pub use ladder::{Candidate, Decision};
pub use pictures::{DetectedFace, Pictures, ProjectedFace};
pub use probe::{Probe, Vector};

use super::clock::Clock;
use super::doors::{Doors, Frame};
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry, EventLog};
use super::lockouts::Lockouts;
use super::memory::{Caller, Claim, Collection, Keyring, People, Registry};
use super::metrics::Metrics;
use super::names::{Name, SubjectId};
use super::reason::Reason;
use super::work::Workers;
use ladder::{Findings, Scores, outcome_of};
use probe::{ProbeFace, Which};

pub struct Recognition {
    pub(super) collections: Arc<Registry>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) lockouts: Arc<Lockouts>,
    pub(super) doors: Doors,
    pub(super) events: Arc<EventLog>,
    pub(super) workers: Arc<Workers>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) clock: Arc<Clock>,
}

impl Recognition {
    /// One decision for each face, largest first.
    pub async fn identify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        probe: Probe,
        top: usize,
    ) -> Result<Vec<Decision>> {
        Error::unless((1..=100).contains(&top), "top must be from 1 to 100")?;
        let collection = self.collection_for(caller, collection, &probe)?;
        let files = probe.files();
        let this = self.clone();
        let asker = caller.clone();
        let job = move || {
            let faces = probe.faces(&collection.model, Which::Every, &this.metrics)?;
            this.keyring.check_valid(&asker.key)?;
            if faces.is_empty() {
                this.metrics.count_decision(Action::Identify, Reason::NoFace);
            }
            Ok(faces.iter().map(|face| this.identify_face(&asker, &collection, face, top)).collect())
        };
        self.workers.run_on(caller, &files, job).await
    }

    pub async fn verify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: Name,
        probe: Probe,
    ) -> Result<Decision> {
        let collection = self.collection_for(caller, collection, &probe)?;
        let claim = Claim::new(&collection, &name);
        if claim.subject.is_none() && caller.is_admin() {
            return Err(Error::NotFound(Resource::Subject));
        }
        self.check_unlocked(caller, &collection, &claim)?;
        let files = probe.files();
        let this = self.clone();
        let asker = caller.clone();
        let claimed = claim.clone();
        let job = move || {
            let face = probe.faces(&collection.model, Which::Dominant, &this.metrics)?.pop();
            this.keyring.check_valid(&asker.key)?;
            // Requests that were already under way when the lock came get no answer either.
            this.check_unlocked(&asker, &collection, &claimed)?;
            let decision = match face {
                Some(face) => this.verify_face(&asker, &collection, claimed.subject, &face),
                None => Decision::no_face(),
            };
            this.record(&asker, &collection, Action::Verify, decision.reason, claimed.subject);
            Ok(decision)
        };
        let decision = self.workers.run_on(caller, &files, job).await?;
        match decision.reason {
            Reason::Match => self.lockouts.count_success(&claim, caller),
            Reason::NoMatch => self.lockouts.count_failure(&claim, caller).await,
            _ => {}
        }
        Ok(decision)
    }

    /// Searches everyone, and only then asks who may enter: a disabled person is not taken for a look-alike.
    fn identify_face(&self, caller: &Caller, collection: &Collection, face: &ProbeFace, top: usize) -> Decision {
        let policy = collection.policy();
        let people = collection.people();
        let found = self.metrics.time("match", || people.gallery().identify(&face.embedding, top, &policy));
        let nearest = found.candidates.first();
        let winner =
            nearest.filter(|_| found.outcome == Outcome::Match && face.flaw.is_none()).map(|first| first.subject);
        let findings = Findings { is_rivalled: false, ..self.findings(caller, &people, face, found.outcome, winner) };
        let reason = findings.reason();
        let matched = winner.filter(|_| reason == Reason::Match);
        self.record(caller, collection, Action::Identify, reason, winner);
        if face.is_dominant {
            collection.observe_probe(&people, &face.embedding);
        }
        if face.is_dominant && !face.is_rivalled && face.flaw.is_none() {
            let frames_needed = collection.settings().door_frames;
            self.doors.watch(caller, Frame { collection: &collection.name, matched, frames_needed });
        }
        let named = found
            .candidates
            .iter()
            .filter_map(|one| Some(Candidate { subject: people.name(one.subject)?, mse: one.mse }));
        let scores = Scores {
            face: Some(face.score),
            mse: nearest.map(|first| first.mse),
            threshold: found.threshold,
            candidates: named.collect(),
        };
        decision(caller, face, reason, matched.and_then(|id| people.name(id)), scores)
    }

    fn verify_face(
        &self,
        caller: &Caller,
        collection: &Collection,
        subject: Option<SubjectId>,
        face: &ProbeFace,
    ) -> Decision {
        let policy = collection.policy();
        let people = collection.people();
        collection.observe_probe(&people, &face.embedding);
        let compared = self.metrics.time("match", || people.gallery().verify(&subject?, &face.embedding, &policy));
        let outcome = outcome_of(compared.is_some_and(|compared| compared.is_match()));
        let reason = self.findings(caller, &people, face, outcome, subject).reason();
        let matched = subject.filter(|_| reason == Reason::Match);
        if matches!(reason, Reason::Match | Reason::NoMatch) {
            self.doors.watch(caller, Frame { collection: &collection.name, matched, frames_needed: 1 });
        }
        let scores = Scores {
            face: Some(face.score),
            mse: compared.map(|compared| compared.mse),
            threshold: compared.map(|compared| compared.threshold),
            candidates: Vec::new(),
        };
        decision(caller, face, reason, matched.and_then(|id| people.name(id)), scores)
    }

    fn findings(
        &self,
        caller: &Caller,
        people: &People,
        face: &ProbeFace,
        outcome: Outcome,
        subject: Option<SubjectId>,
    ) -> Findings {
        Findings {
            is_rivalled: face.is_rivalled,
            flaw: face.flaw,
            outcome,
            is_locked: subject.is_some_and(|id| self.lockouts.time_locked(&Claim::of(id), caller).is_some()),
            is_allowed: subject.is_some_and(|id| people.allows(id, self.clock.now(), &caller.key.terms.groups)),
        }
    }

    fn check_unlocked(&self, caller: &Caller, collection: &Collection, claim: &Claim) -> Result<()> {
        let Some(left) = self.lockouts.time_locked(claim, caller) else { return Ok(()) };
        self.record(caller, collection, Action::Verify, Reason::Locked, claim.subject);
        Err(Error::Locked(left.as_secs_f64().ceil() as u64))
    }

    fn record(
        &self,
        caller: &Caller,
        collection: &Collection,
        action: Action,
        reason: Reason,
        subject: Option<SubjectId>,
    ) {
        self.metrics.count_decision(action, reason);
        let entry = Entry::new(action).with_result(reason.as_str());
        self.events.record(entry.by(&caller.key.id).within(&collection.name).about(subject));
    }

    fn collection_for(&self, caller: &Caller, name: Option<&str>, probe: &Probe) -> Result<Arc<Collection>> {
        if matches!(probe, Probe::Vector(_)) && !caller.is_admin() {
            return Err(Error::Forbidden("send coefficients"));
        }
        self.collections.for_caller(caller, name)
    }
}

fn decision(caller: &Caller, face: &ProbeFace, reason: Reason, subject: Option<Name>, scores: Scores) -> Decision {
    let scores = if caller.is_admin() { scores } else { Scores::default() };
    Decision { bounds: face.bounds, reason, subject, flaw: face.flaw, scores }
}
