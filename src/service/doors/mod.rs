//! Turns a device's stream of decisions into one door event for each visit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::clock::{Clock, Moment};
use super::events::{Action, Entry, EventLog};
use super::memory::Caller;
use super::names::SubjectId;
use super::reason::Reason;

/// A visit ends when its subject has not been matched for this long.
const ABSENCE: Duration = Duration::from_secs(5);

pub struct Doors {
    events: Arc<EventLog>,
    clock: Arc<Clock>,
    /// The visits that are going on at each device key.
    visits: Mutex<HashMap<String, Vec<Visit>>>,
}

struct Visit {
    subject: SubjectId,
    last_seen: Moment,
    agreeing_frames: u32,
    is_announced: bool,
}

/// The decision on the dominant face of a frame, where it was fit to decide on.
pub struct Frame<'a> {
    pub collection: &'a str,
    pub matched: Option<SubjectId>,
    /// How many such frames in a row open the door.
    pub frames_needed: u32,
}

impl Doors {
    pub fn new(events: Arc<EventLog>, clock: Arc<Clock>) -> Self {
        Self { events, clock, visits: Mutex::default() }
    }

    /// A frame that matches nobody, or somebody else, breaks a run of agreeing ones.
    pub fn watch(&self, caller: &Caller, frame: Frame) {
        if !caller.is_device() {
            return;
        }
        let now = self.clock.moment();
        let key = &caller.key.id;
        let mut all = self.visits.lock();
        let visits = all.entry(key.clone()).or_default();
        visits.retain(|visit| now.since(visit.last_seen) <= ABSENCE);
        for other in visits.iter_mut().filter(|visit| Some(visit.subject) != frame.matched) {
            other.agreeing_frames = 0;
        }
        let Some(subject) = frame.matched else { return };
        let visit = visit_of(visits, subject, now);
        visit.last_seen = now;
        visit.agreeing_frames += 1;
        if visit.is_announced || visit.agreeing_frames < frame.frames_needed {
            return;
        }
        visit.is_announced = true;
        if !self.events.opened_elsewhere(key, &subject.to_string(), ABSENCE) {
            let entry = Entry::new(Action::Door).with_result(Reason::Match.as_str());
            self.events.open_door(entry.by(key).within(frame.collection).about(subject));
        }
    }
}

/// The subject's visit, which begins now if there is none.
fn visit_of(visits: &mut Vec<Visit>, subject: SubjectId, now: Moment) -> &mut Visit {
    let place = visits.iter().position(|visit| visit.subject == subject).unwrap_or(visits.len());
    if place == visits.len() {
        visits.push(Visit { subject, last_seen: now, agreeing_frames: 0, is_announced: false });
    }
    &mut visits[place]
}
