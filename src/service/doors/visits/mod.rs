//! Turns frames into visits, and writes one entry for each: when the door opens, or else when the person leaves.

mod judging;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use engine::model::{Crop, Embedding, Observation};
use engine::visit::{Continuity, FrameFace, Proof, Track};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::returning::Strangers;
use super::{Entrance, Outputs};
use crate::service::clock::{Clock, Moment};
use crate::service::events::{Action, Liveness, Method};
use crate::service::hint::Hint;
use crate::service::memory::{Collection, Door, DoorTable, LockoutTable};
use crate::service::names::{Name, SubjectId};
use crate::service::reason::{Bar, Reason};
use crate::service::replay::SeenFrames;

/// A track ends when its face has not been seen for this long.
const TRACK_LIFE: Duration = Duration::from_secs(2);
/// A door opens for one person again only after this long without them.
const ABSENCE: Duration = Duration::from_secs(5);
/// An entrance that has had no frame for this long is forgotten.
const IDLE_LIFE: Duration = Duration::from_hours(24);
/// At one entrance.
const MOST_TRACKS: usize = 8;

pub struct Visits {
    table: Arc<DoorTable>,
    lockouts: Arc<LockoutTable>,
    outputs: Arc<Outputs>,
    clock: Arc<Clock>,
    /// By the entrance's id.
    watches: Mutex<HashMap<String, Arc<Mutex<Watch>>>>,
    /// When each door last saw the people that it has let in. A key that names no door counts as one.
    let_in: Mutex<HashMap<(String, SubjectId), Moment>>,
    strangers: Strangers,
    /// A door never waits for it: what finds no room is dropped.
    faces: mpsc::Sender<VisitFace>,
}

/// The best look at a visit, for a door that keeps it or a collection that learns.
pub struct VisitFace {
    pub door: Option<Arc<Door>>,
    pub collection: String,
    pub crop: Crop,
    pub reason: Reason,
    pub nearest: Option<SubjectId>,
    /// Whether it is that subject's face, or may well be.
    pub resembles: bool,
    /// Whether it opened the door, having shown that it is a live one.
    pub is_live: bool,
}

pub struct Frame<'a> {
    pub file: &'a [u8],
    pub observation: &'a Observation,
    /// Of its faces in order, as far as they are known already.
    pub embeddings: Vec<Embedding>,
    /// Whom the device says that it shows.
    pub claim: Option<SubjectId>,
}

/// What to tell whoever stands at a door.
#[derive(Clone, Debug, Default)]
pub struct DoorAnswer {
    /// Whether the door has opened for this visit.
    pub has_opened: bool,
    /// `None` until there is enough to decide on.
    pub reason: Option<Reason>,
    pub bar: Option<Bar>,
    /// Once the door has opened.
    pub subject: Option<Name>,
    pub hint: Option<Hint>,
}

/// What is going on at one entrance.
struct Watch {
    entrance: Entrance,
    visits: Vec<Visit>,
    seen_frames: SeenFrames,
    last_frame: Moment,
}

struct Visit {
    track: Track,
    /// As it was when the track began. A new model makes a new one, and so a new visit.
    collection: Arc<Collection>,
    claim: Option<SubjectId>,
    last_seen: Moment,
    frames: u32,
    recognition: Option<judging::Recognition>,
    has_challenge: bool,
    answer: DoorAnswer,
}

impl Visits {
    pub fn new(
        table: Arc<DoorTable>,
        lockouts: Arc<LockoutTable>,
        outputs: Arc<Outputs>,
        faces: mpsc::Sender<VisitFace>,
        clock: Arc<Clock>,
    ) -> Self {
        Self {
            table,
            lockouts,
            outputs,
            clock,
            watches: Mutex::default(),
            let_in: Mutex::default(),
            strangers: Strangers::default(),
            faces,
        }
    }

    /// Call it from a worker. It answers for a visit that has opened the door, or else for the largest face.
    pub fn see(&self, entrance: &Entrance, collection: &Arc<Collection>, frame: Frame) -> DoorAnswer {
        let watch = self.watch_at(entrance);
        let mut watch = watch.lock();
        let now = self.clock.moment();
        watch.entrance = entrance.clone();
        watch.last_frame = now;
        self.end_visits(&mut watch, |visit| !Arc::ptr_eq(&visit.collection, collection) || visit.claim != frame.claim);
        let is_fresh = frame.observation.faces().len() > 0 && watch.seen_frames.add(frame.file);
        let mut unseen = std::mem::take(&mut watch.visits);
        let mut embeddings = frame.embeddings.into_iter();
        for detection in frame.observation.faces().take(MOST_TRACKS) {
            let mut face = FrameFace::new(detection, &collection.model, embeddings.next());
            face.is_fresh = is_fresh;
            if !frame.observation.is_in_front(&detection) {
                continue;
            }
            let begin = || Visit::new(entrance, collection, frame.claim, &face, now);
            let mut visit = take_nearest(&mut unseen, &face).unwrap_or_else(begin);
            self.follow(entrance, &mut visit, &face);
            self.judge(entrance, &mut visit);
            watch.visits.push(visit);
        }
        let opened = watch.visits.iter().find(|visit| visit.answer.has_opened);
        let answer = opened.or(watch.visits.first()).map(|visit| visit.answer.clone()).unwrap_or_default();
        for (place, mut visit) in unseen.into_iter().enumerate() {
            visit.track.miss();
            if place < MOST_TRACKS { watch.visits.push(visit) } else { self.end(entrance, &visit) }
        }
        answer
    }

    /// Ends the visits of those who have left.
    pub fn tidy(&self) {
        let watches: Vec<_> = self.watches.lock().values().cloned().collect();
        for watch in watches {
            // One that is busy with a frame ends its own.
            if let Some(mut watch) = watch.try_lock() {
                self.end_visits(&mut watch, |_| false);
            }
        }
        self.watches
            .lock()
            .retain(|_, watch| watch.try_lock().is_none_or(|watch| self.clock.elapsed(watch.last_frame) < IDLE_LIFE));
        self.strangers.forget_old(self.clock.moment());
        self.let_in.lock().retain(|_, last_seen| self.clock.elapsed(*last_seen) <= ABSENCE);
    }

    fn watch_at(&self, entrance: &Entrance) -> Arc<Mutex<Watch>> {
        let new = || Watch {
            entrance: entrance.clone(),
            visits: Vec::new(),
            seen_frames: SeenFrames::default(),
            last_frame: self.clock.moment(),
        };
        self.watches.lock().entry(entrance.id().into()).or_insert_with(|| Arc::new(Mutex::new(new()))).clone()
    }

    fn follow(&self, entrance: &Entrance, visit: &mut Visit, face: &FrameFace) {
        let collection = visit.collection.clone();
        let alike = |a: &Embedding, b: &Embedding| collection.are_alike(a, b);
        if visit.track.see(face, &alike) == Continuity::ChangedHands {
            self.end(entrance, visit);
            visit.track.start_again(first_proof(entrance, visit.claim));
            visit.frames = 0;
            visit.recognition = None;
            visit.has_challenge = false;
            visit.answer = DoorAnswer::default();
            visit.track.see(face, &alike);
        }
        visit.last_seen = self.clock.moment();
        visit.frames += 1;
    }

    fn end_visits(&self, watch: &mut Watch, is_outdated: impl Fn(&Visit) -> bool) {
        let has_ended = |visit: &mut Visit| self.clock.elapsed(visit.last_seen) > TRACK_LIFE || is_outdated(visit);
        for visit in watch.visits.extract_if(.., has_ended) {
            self.end(&watch.entrance, &visit);
        }
    }

    fn hand_over_face(&self, entrance: &Entrance, visit: &Visit, reason: Reason, is_live: bool) {
        let Some(crop) = visit.track.crop.clone() else { return };
        let face = VisitFace {
            door: entrance.door.clone(),
            collection: entrance.collection.clone(),
            crop,
            reason,
            nearest: visit.recognition.as_ref().and_then(|recognition| recognition.nearest),
            resembles: visit.resembled().is_some(),
            is_live,
        };
        self.faces.try_send(face).ok();
    }

    /// Writes the entry of a visit that opened nothing. A glimpse of a face leaves none.
    fn end(&self, entrance: &Entrance, visit: &Visit) {
        let is_glimpse = visit.frames < visit.collection.settings().door_frames;
        let Some(reason) = visit.answer.reason.filter(|_| !visit.answer.has_opened && !is_glimpse) else { return };
        let subject = visit.recognition.as_ref().and_then(|recognition| recognition.subject);
        let mut entry = entrance.entry(Action::Door).with_result(reason.as_str()).about(subject);
        entry.method = Some(judging::method(entrance, visit.claim.is_some()));
        entry.liveness = Some(Liveness::NotShown);
        entry.detail = visit.answer.bar.map(Bar::as_str);
        entry.resembles = visit.resembled().filter(|_| subject.is_none());
        self.hand_over_face(entrance, visit, reason, false);
        self.outputs.announce_notice(entry, subject.and_then(|id| visit.collection.people().name(id)));
        if reason == Reason::NoMatch
            && let Some(face) = visit.track.embedding(visit.collection.model.recipe().unit_length)
            && self.strangers.has_come_back(&visit.collection, face, self.clock.moment())
        {
            self.outputs.announce_notice(entrance.entry(Action::Alert).with_result("unknown_face_returned"), None);
        }
    }
}

impl Visit {
    /// Whom it matches, or may well be.
    fn resembled(&self) -> Option<SubjectId> {
        let recognition = self.recognition.as_ref()?;
        let face = self.track.embedding(self.collection.model.recipe().unit_length)?;
        let is_near = |nearest: &SubjectId| self.collection.people().gallery().resembles(nearest, &face);
        recognition.subject.or_else(|| recognition.nearest.filter(is_near))
    }

    fn new(
        entrance: &Entrance,
        collection: &Arc<Collection>,
        claim: Option<SubjectId>,
        face: &FrameFace,
        now: Moment,
    ) -> Self {
        let frames_needed = collection.settings().door_frames as usize;
        let mut track = Track::new(face.detection.square_bounds(), frames_needed, first_proof(entrance, claim));
        track.wants_crop = entrance.terms().keep_visits_days > 0 || collection.settings().learn;
        Self {
            track,
            collection: collection.clone(),
            claim,
            last_seen: now,
            frames: 0,
            recognition: None,
            has_challenge: false,
            answer: DoorAnswer::default(),
        }
    }
}

/// A turn counts from the first frame, so that the walk up to the door may be enough. Moves are asked for later.
fn first_proof(entrance: &Entrance, claim: Option<SubjectId>) -> Proof {
    let method = judging::method(entrance, claim.is_some());
    if needs_life(entrance, method) && !entrance.terms().prompts { Proof::Turn } else { Proof::None }
}

fn needs_life(entrance: &Entrance, method: Method) -> bool {
    let terms = entrance.terms();
    terms.liveness_always || (terms.liveness && method == Method::Face)
}

fn take_nearest(visits: &mut Vec<Visit>, face: &FrameFace) -> Option<Visit> {
    let bounds = face.detection.square_bounds();
    let near = visits.iter().enumerate().filter_map(|(place, visit)| Some((place, visit.track.distance(bounds)?)));
    let (place, _) = near.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(visits.remove(place))
}
