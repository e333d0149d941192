//! Identify and verify: the decisions that open doors. They read memory alone.

mod pictures;
pub mod probe;

use std::sync::Arc;

use engine::gallery::Outcome;
use engine::model::{Embedding, Framing};

pub use super::ladder::{Candidate, Decision};
pub use pictures::{DetectedFace, Pictures, ProjectedFace};
pub use probe::{Probe, Vector};

use super::clock::Clock;
use super::doors::{DoorAnswer, Entrance, Frame, Visits};
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry, EventLog};
use super::ladder::{Findings, Scores, outcome_of};
use super::lockouts::Lockouts;
use super::memory::{Caller, Claim, Collection, DoorTable, Keyring, People, Registry};
use super::metrics::Metrics;
use super::names::{Name, SubjectId};
use super::reason::Reason;
use super::work::Workers;
use probe::{Look, ProbeFace, Which};

pub struct Recognition {
    pub(super) collections: Arc<Registry>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) lockouts: Arc<Lockouts>,
    pub(super) doors: Arc<DoorTable>,
    pub(super) visits: Arc<Visits>,
    pub(super) events: Arc<EventLog>,
    pub(super) workers: Arc<Workers>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) clock: Arc<Clock>,
}

/// The decisions on a probe, and what became of the visit if a device sent it.
pub struct Answer<T> {
    pub decided: T,
    pub door: Option<DoorAnswer>,
}

/// Who is asking, and where.
struct Question {
    caller: Caller,
    collection: Arc<Collection>,
    /// Only a device's frames can open a door.
    entrance: Option<Entrance>,
}

impl Question {
    /// What the request leaves open comes from its door, or else from its collection.
    fn framed(&self, probe: Probe) -> Probe {
        let Probe::Picture(file, asked) = probe else { return probe };
        let of_door = self.entrance.as_ref().and_then(|entrance| entrance.terms().min_face);
        let min_face = asked.min_face.or(of_door.map(|pixels| pixels as f32));
        Probe::Picture(file, self.collection.framing(Framing { min_face, ..asked }))
    }
}

impl Recognition {
    /// One decision for each face, largest first.
    pub async fn identify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        probe: Probe,
        top: usize,
    ) -> Result<Answer<Vec<Decision>>> {
        Error::unless((1..=100).contains(&top), "top must be from 1 to 100")?;
        let question = self.question(caller, collection, &probe)?;
        let probe = question.framed(probe);
        let files = probe.files();
        let this = self.clone();
        let job = move || {
            let look = probe.look(&question.collection.model, Which::Every, &this.metrics)?;
            this.keyring.check_valid(&question.caller.key)?;
            if look.faces.is_empty() {
                this.metrics.count_decision(Action::Identify, Reason::NoFace);
            }
            let decided = look.faces.iter().map(|face| this.identify_face(&question, face, top)).collect();
            let embeddings = look.faces.iter().map(|face| face.embedding.clone()).collect();
            Ok(Answer { decided, door: this.show_to_door(&question, &look, embeddings, None) })
        };
        self.workers.run_on(caller, &files, job).await
    }

    pub async fn verify(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: Name,
        probe: Probe,
    ) -> Result<Answer<Decision>> {
        let question = self.question(caller, collection, &probe)?;
        let probe = question.framed(probe);
        let claim = Claim::new(&question.collection, &name);
        if claim.subject.is_none() && caller.is_admin() {
            return Err(Error::NotFound(Resource::Subject));
        }
        self.check_unlocked(&question, &claim)?;
        let files = probe.files();
        let this = self.clone();
        let claimed = claim.clone();
        let job = move || {
            let look = probe.look(&question.collection.model, Which::Dominant, &this.metrics)?;
            this.keyring.check_valid(&question.caller.key)?;
            // Requests that were already under way when the lock came get no answer either.
            this.check_unlocked(&question, &claimed)?;
            let decided = look
                .faces
                .first()
                .map_or_else(Decision::no_face, |face| this.verify_face(&question, claimed.subject, face));
            this.record(&question, Action::Verify, decided.reason, claimed.subject);
            Ok(Answer { door: this.show_claim_to_door(&question, &look, &claimed, decided.reason), decided })
        };
        let answer = self.workers.run_on(caller, &files, job).await?;
        // At a door that wants more than this frame, only its opening is a success.
        let is_enough = answer.door.as_ref().is_none_or(|door| door.has_opened);
        match answer.decided.reason {
            Reason::Match if is_enough => self.lockouts.count_success(&claim, caller),
            Reason::NoMatch => self.lockouts.count_failure(&claim, &caller.key.id).await,
            _ => {}
        }
        Ok(answer)
    }

    /// Searches everyone, and only then asks who may enter: a disabled person is not taken for a look-alike.
    fn identify_face(&self, question: &Question, face: &ProbeFace, top: usize) -> Decision {
        let policy = question.collection.policy();
        let people = question.collection.people();
        let found = self.metrics.time("match", || people.gallery().identify(&face.embedding, top, &policy));
        let nearest = found.candidates.first();
        let winner =
            nearest.filter(|_| found.outcome == Outcome::Match && face.flaw.is_none()).map(|first| first.subject);
        let reason =
            Findings { is_rivalled: false, ..self.findings(question, &people, face, found.outcome, winner) }.reason();
        self.record(question, Action::Identify, reason, winner);
        if face.is_dominant {
            question.collection.observe_probe(&people, &face.embedding);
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
        let matched = winner.filter(|_| reason == Reason::Match);
        decision(&question.caller, face, reason, matched.and_then(|id| people.name(id)), scores)
    }

    fn verify_face(&self, question: &Question, subject: Option<SubjectId>, face: &ProbeFace) -> Decision {
        let policy = question.collection.policy();
        let people = question.collection.people();
        question.collection.observe_probe(&people, &face.embedding);
        let compared = self.metrics.time("match", || people.gallery().verify(&subject?, &face.embedding, &policy));
        let outcome = outcome_of(compared.is_some_and(|compared| compared.is_match()));
        let reason = self.findings(question, &people, face, outcome, subject).reason();
        let scores = Scores {
            face: Some(face.score),
            mse: compared.map(|compared| compared.mse),
            threshold: compared.map(|compared| compared.threshold),
            candidates: Vec::new(),
        };
        let matched = subject.filter(|_| reason == Reason::Match);
        decision(&question.caller, face, reason, matched.and_then(|id| people.name(id)), scores)
    }

    fn show_to_door(
        &self,
        question: &Question,
        look: &Look,
        embeddings: Vec<Embedding>,
        claim: Option<SubjectId>,
    ) -> Option<DoorAnswer> {
        let (file, observation) = look.picture.as_ref()?;
        Some(self.visits.see(
            question.entrance.as_ref()?,
            &question.collection,
            Frame { file, observation, embeddings, claim },
        ))
    }

    fn show_claim_to_door(
        &self,
        question: &Question,
        look: &Look,
        claim: &Claim,
        reason: Reason,
    ) -> Option<DoorAnswer> {
        let entrance = question.entrance.as_ref()?;
        let refusal = DoorAnswer { reason: Some(reason), ..DoorAnswer::default() };
        match claim.subject {
            Some(subject) if entrance.terms().liveness_always => {
                let answer = self.show_to_door(question, look, Vec::new(), Some(subject))?;
                // Until the face has matched, a name that exists must answer like one that does not.
                let has_matched = answer.has_opened || answer.bar.is_some() || answer.reason == Some(Reason::NotLive);
                Some(if has_matched || reason == Reason::Match { answer } else { refusal })
            }
            Some(subject) if reason == Reason::Match => {
                Some(self.visits.verified(entrance, &question.collection, subject))
            }
            _ => Some(refusal),
        }
    }

    fn findings(
        &self,
        question: &Question,
        people: &People,
        face: &ProbeFace,
        outcome: Outcome,
        subject: Option<SubjectId>,
    ) -> Findings {
        let is_allowed = |id| match &question.entrance {
            Some(entrance) => self.visits.bar(entrance, people, id).is_none(),
            None => people.access(id).is_some_and(|access| access.bar(self.clock.now(), &[]).is_none()),
        };
        Findings {
            is_rivalled: face.is_rivalled,
            flaw: face.flaw,
            outcome,
            is_locked: subject.is_some_and(|id| self.lockouts.time_locked(&Claim::of(id), &question.caller).is_some()),
            is_allowed: subject.is_some_and(is_allowed),
        }
    }

    fn check_unlocked(&self, question: &Question, claim: &Claim) -> Result<()> {
        let Some(left) = self.lockouts.time_locked(claim, &question.caller) else { return Ok(()) };
        self.record(question, Action::Verify, Reason::Locked, claim.subject);
        Err(Error::Locked(left.as_secs_f64().ceil() as u64))
    }

    /// A door has one entry for a visit, and none for each of its frames.
    fn record(
        &self,
        Question { caller, collection, .. }: &Question,
        action: Action,
        reason: Reason,
        subject: Option<SubjectId>,
    ) {
        self.metrics.count_decision(action, reason);
        if action != Action::Identify || caller.key.terms.door.is_none() {
            let entry =
                Entry { door: caller.key.terms.door.as_deref(), ..Entry::new(action).with_result(reason.as_str()) };
            self.events.record(entry.by(&caller.key.id).within(&collection.name).about(subject));
        }
    }

    fn question(&self, caller: &Caller, name: Option<&str>, probe: &Probe) -> Result<Question> {
        if matches!(probe, Probe::Vector(_)) && !caller.is_admin() {
            return Err(Error::Forbidden("send coefficients"));
        }
        let door = caller.key.terms.door.as_deref().and_then(|name| self.doors.find(name));
        let collection =
            self.collections.for_caller(caller, name.or(door.as_ref().map(|door| door.collection.as_str())))?;
        let entrance =
            caller.is_device().then(|| Entrance::of_key(&caller.key, &collection.name, &self.doors)).transpose()?;
        Ok(Question { caller: caller.clone(), collection, entrance })
    }
}

fn decision(caller: &Caller, face: &ProbeFace, reason: Reason, subject: Option<Name>, scores: Scores) -> Decision {
    let scores = if caller.is_admin() { scores } else { Scores::default() };
    Decision { bounds: face.bounds, reason, subject, flaw: face.flaw, scores }
}
