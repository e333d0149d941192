//! Decides on a visit: who it is, whether they may pass, and whether they have shown all that the door needs.

use std::time::Duration;

use engine::gallery::{Outcome, Policy};
use engine::model::Embedding;
use engine::visit::{Challenge, Life, Prompt, Proof};

use super::{ABSENCE, DoorAnswer, Visit, Visits, needs_life};
use crate::service::clock::Moment;
use crate::service::doors::Entrance;
use crate::service::events::{Action, Liveness, Method};
use crate::service::hint::Hint;
use crate::service::ladder::{Findings, outcome_of};
use crate::service::memory::{Claim, Collection, Needs, People};
use crate::service::names::SubjectId;
use crate::service::reason::{Bar, Reason};

/// The same frames are held against the gallery again this often, since it may have changed.
const RECOGNISE_EVERY: Duration = Duration::from_millis(500);
/// Each better frame gives a stranger another chance. Beyond this many, the n-th gets a share of the
/// promised rate that falls as 1/n², so that all of them together stay within it however long he stays.
const FREE_CHANCES: f64 = 3.0;

pub struct Recognition {
    /// Only for a match.
    pub subject: Option<SubjectId>,
    pub nearest: Option<SubjectId>,
    outcome: Outcome,
    /// Of the track, when this was decided.
    revision: usize,
    chances: u32,
    time: Moment,
}

pub fn method(entrance: &Entrance, is_claimed: bool) -> Method {
    match entrance.terms().needs {
        Needs::CardAndFace => Method::CardAndFace,
        Needs::Face if is_claimed => Method::Verify,
        Needs::Face => Method::Face,
    }
}

impl Visits {
    /// For a device's claim that one frame has verified, at a door that asks it for no sign of life.
    pub fn verified(&self, entrance: &Entrance, collection: &Collection, subject: SubjectId) -> DoorAnswer {
        if self.is_still_there(entrance, subject) {
            return opened_for(collection, subject);
        }
        self.refusal_for_card(entrance, collection, subject)
            .unwrap_or_else(|| self.open(entrance, collection, subject, method(entrance, true), Liveness::NotChecked))
    }

    /// Why a subject may not pass here now.
    pub fn bar(&self, entrance: &Entrance, people: &People, subject: SubjectId) -> Option<Bar> {
        people
            .access(subject)
            .map_or(Some(Bar::Disabled), |access| entrance.bar(access, self.clock.now(), &self.table.site()))
    }

    pub(super) fn judge(&self, entrance: &Entrance, visit: &mut Visit) {
        if visit.answer.has_opened {
            if let Some(subject) = visit.recognition.as_ref().and_then(|recognition| recognition.subject) {
                self.note_presence(entrance, subject);
            }
            return;
        }
        self.recognise(visit);
        let answer = self.answer(entrance, visit);
        if let Some(hint) = answer.hint.filter(|&hint| Some(hint) != visit.answer.hint) {
            self.outputs.announce_hint(entrance.entry(Action::Prompt), hint);
        }
        if answer.has_opened {
            visit.track.set_proof(Proof::None);
        }
        visit.answer = answer;
    }

    fn recognise(&self, visit: &mut Visit) {
        let revision = visit.track.revision();
        let earlier = visit.recognition.as_ref();
        let is_unchanged = earlier.is_some_and(|earlier| earlier.revision == revision);
        if is_unchanged && earlier.is_some_and(|earlier| self.clock.elapsed(earlier.time) < RECOGNISE_EVERY) {
            return;
        }
        let Some(face) = visit.track.embedding(visit.collection.model.recipe().unit_length) else { return };
        let chances = earlier.map_or(0, |earlier| earlier.chances) + u32::from(!is_unchanged);
        let mut policy = visit.collection.policy();
        policy.false_match_rate /= (f64::from(chances) / FREE_CHANCES).max(1.0).powi(2);
        let (outcome, nearest) = search(&visit.collection, &face, visit.claim, &policy);
        let subject = nearest.filter(|_| outcome == Outcome::Match);
        visit.recognition =
            Some(Recognition { subject, nearest, outcome, revision, chances, time: self.clock.moment() });
    }

    fn answer(&self, entrance: &Entrance, visit: &mut Visit) -> DoorAnswer {
        let flaw = visit.track.flaw;
        let Some(Recognition { subject, outcome, .. }) = visit.recognition else {
            return DoorAnswer {
                reason: flaw.map(|_| Reason::LowQuality),
                hint: flaw.map(Hint::from),
                ..DoorAnswer::default()
            };
        };
        let collection = visit.collection.clone();
        let bar = subject.and_then(|subject| self.bar(entrance, &collection.people(), subject));
        let is_locked =
            subject.is_some_and(|id| self.lockouts.time_locked(&Claim::of(id), Some(entrance.id())).is_some());
        let reason =
            Findings { is_rivalled: false, flaw: None, outcome, is_locked, is_allowed: bar.is_none() }.reason();
        let Some(subject) = subject.filter(|_| reason == Reason::Match) else {
            return DoorAnswer { reason: Some(reason), bar, ..DoorAnswer::default() };
        };
        // Its track was broken, and it is the same visit.
        if self.is_still_there(entrance, subject) {
            return opened_for(&collection, subject);
        }
        let method = method(entrance, visit.claim.is_some());
        let liveness =
            if needs_life(entrance, method) { self.life(entrance, visit, subject) } else { Ok(Liveness::NotChecked) };
        let liveness = match liveness {
            Ok(liveness) => liveness,
            Err(hint) => return DoorAnswer { reason: Some(Reason::NotLive), hint, ..DoorAnswer::default() },
        };
        if let Some(refusal) = self.refusal_for_card(entrance, &collection, subject) {
            return refusal;
        }
        self.hand_over_face(entrance, visit, Reason::Match, liveness != Liveness::NotChecked);
        self.open(entrance, &collection, subject, method, liveness)
    }

    /// How life was shown, or else what to ask for.
    fn life(&self, entrance: &Entrance, visit: &mut Visit, subject: SubjectId) -> Result<Liveness, Option<Hint>> {
        let challenge = || Proof::Moves(Challenge::new(&mut rand::rng()));
        if entrance.terms().prompts && !visit.has_challenge {
            visit.has_challenge = true;
            visit.track.set_proof(challenge());
            // Counted beforehand, so that walking away from an unlucky prompt gains nothing.
            self.lockouts.count_failure(&Claim::of(subject), entrance.id());
        }
        let collection = &visit.collection;
        match visit.track.life(&|a, b| collection.are_alike(a, b)) {
            Life::Relief => Ok(Liveness::Depth),
            Life::Turned => Ok(Liveness::Turn),
            Life::MadeMoves => Ok(Liveness::Prompts),
            Life::Carried => Err(None),
            Life::NotYet => Err(Some(Hint::TurnHead)),
            Life::Asked(prompt) => {
                visit.has_challenge = prompt != Prompt::Failed;
                Err(Some(prompt.into()))
            }
        }
    }

    /// `None` if the door needs no card, or has just been shown this subject's.
    fn refusal_for_card(&self, entrance: &Entrance, collection: &Collection, subject: SubjectId) -> Option<DoorAnswer> {
        let door = entrance.door.as_ref().filter(|door| door.terms.needs == Needs::CardAndFace)?;
        let holds =
            |hash: &String| collection.people().access(subject).is_some_and(|access| access.credentials.contains(hash));
        let bar = match self.table.presented(&door.name, self.clock.moment()) {
            Some(hash) if holds(&hash) => return None,
            Some(_) => {
                self.lockouts.count_failure(&Claim::of(subject), entrance.id());
                Bar::WrongCard
            }
            None => Bar::NoCard,
        };
        Some(DoorAnswer {
            reason: Some(Reason::NotAllowed),
            bar: Some(bar),
            hint: Some(Hint::ShowCard),
            ..DoorAnswer::default()
        })
    }

    /// Does nothing more for somebody whom it has just let in.
    fn open(
        &self,
        entrance: &Entrance,
        collection: &Collection,
        subject: SubjectId,
        method: Method,
        liveness: Liveness,
    ) -> DoorAnswer {
        let answer = opened_for(collection, subject);
        if !self.note_presence(entrance, subject) {
            let mut entry = entrance.entry(Action::Door).with_result(Reason::Match.as_str()).about(subject);
            entry.method = Some(method);
            entry.liveness = Some(liveness);
            if !self.outputs.events.opened_elsewhere(entry, ABSENCE) {
                self.outputs.announce_opening(entry, answer.subject.clone());
                self.outputs.relays.open_in_background(entrance.door.clone());
            }
            if let Some(door) = &entrance.door {
                self.table.spend_credential(&door.name);
            }
            // A photo must not clear the failures of claims.
            if method != Method::Face || liveness != Liveness::NotChecked {
                self.lockouts.count_success(&Claim::of(subject), entrance.id());
            }
        }
        answer
    }

    /// Whether the door has opened for a visit that is still going on. If so, that visit lasts longer.
    fn is_still_there(&self, entrance: &Entrance, subject: SubjectId) -> bool {
        let is_there =
            self.let_in.lock().get(&place(entrance, subject)).is_some_and(|&seen| self.clock.elapsed(seen) <= ABSENCE);
        if is_there {
            self.note_presence(entrance, subject);
        }
        is_there
    }

    /// Notes that somebody who was let in is at the door, and says whether that was known.
    fn note_presence(&self, entrance: &Entrance, subject: SubjectId) -> bool {
        let earlier = self.let_in.lock().insert(place(entrance, subject), self.clock.moment());
        earlier.is_some_and(|seen| self.clock.elapsed(seen) <= ABSENCE)
    }
}

fn opened_for(collection: &Collection, subject: SubjectId) -> DoorAnswer {
    DoorAnswer {
        has_opened: true,
        reason: Some(Reason::Match),
        subject: collection.people().name(subject),
        ..DoorAnswer::default()
    }
}

fn place(entrance: &Entrance, subject: SubjectId) -> (String, SubjectId) {
    (entrance.door.as_ref().map_or(entrance.id(), |door| &door.id).into(), subject)
}

/// With the subject that is claimed, or else the nearest.
fn search(
    collection: &Collection,
    face: &Embedding,
    claim: Option<SubjectId>,
    policy: &Policy,
) -> (Outcome, Option<SubjectId>) {
    let people = collection.people();
    match claim {
        Some(claim) => (
            outcome_of(people.gallery().verify(&claim, face, policy).is_some_and(|found| found.is_match())),
            Some(claim),
        ),
        None => {
            let found = people.gallery().identify(face, 1, policy);
            (found.outcome, found.candidates.first().map(|first| first.subject))
        }
    }
}
