//! Turns a device's stream of decisions into one door event for each visit.

use std::collections::HashMap;

use super::audit::DOOR;
use super::{Caller, Result, Role, Service, SubjectId, now};
use crate::store::events::{self, EventRow, Filter};
use crate::store::{Db, Site};

/// A visit ends when its subject has not been matched for this long.
const ABSENCE_MS: i64 = 5000;

/// By key.
#[derive(Default)]
pub struct Visits(parking_lot::Mutex<HashMap<String, Vec<Visit>>>);

struct Visit {
    subject: SubjectId,
    last_seen: i64,
    agreeing_frames: u32,
    is_announced: bool,
}

impl Visits {
    /// Whether this frame is the one to announce. A frame that matches nobody, or somebody else,
    /// breaks a run of agreeing ones.
    fn frame(&self, key: &str, matched: Option<SubjectId>, frames_needed: u32, time: i64) -> bool {
        let mut all = self.0.lock();
        let visits = all.entry(key.into()).or_default();
        visits.retain(|visit| time - visit.last_seen <= ABSENCE_MS);
        visits.iter_mut().filter(|visit| Some(visit.subject) != matched).for_each(|visit| visit.agreeing_frames = 0);
        let Some(subject) = matched else { return false };
        let place = visits.iter().position(|visit| visit.subject == subject).unwrap_or_else(|| {
            visits.push(Visit { subject, last_seen: time, agreeing_frames: 0, is_announced: false });
            visits.len() - 1
        });
        let visit = &mut visits[place];
        visit.last_seen = time;
        visit.agreeing_frames += 1;
        visit.agreeing_frames >= frames_needed && !std::mem::replace(&mut visit.is_announced, true)
    }
}

impl Service {
    /// Takes the decision on the dominant face of a frame, where it was fit to decide on.
    pub(super) fn watch_door(&self, caller: &Caller, collection: &str, matched: Option<SubjectId>, frames_needed: u32) {
        if caller.role() == Some(Role::Device) && self.visits.frame(&caller.key.id, matched, frames_needed, now()) {
            self.record(caller, collection, DOOR, "match", matched);
            self.recorder.urgent.notify_one();
        }
    }

    /// Behind a load balancer, each replica sees part of a visit and would announce it.
    pub(super) async fn without_repeated_doors(
        &self,
        db: &mut Db,
        site: &Site,
        rows: &[EventRow],
    ) -> Result<Vec<EventRow>> {
        let mut kept = Vec::with_capacity(rows.len());
        for row in rows.iter().cloned() {
            if row.action == DOOR && self.store.is_shared() {
                let (key, subject, from) = (row.key.clone(), row.subject.clone(), Some(row.time - ABSENCE_MS));
                let same = Filter {
                    action: Some(DOOR.into()),
                    key,
                    subject,
                    from,
                    after: Some(site.last_event - 100_000),
                    ..Filter::default()
                };
                if !events::page(db, &same, 1).await?.is_empty() {
                    continue;
                }
            }
            kept.push(row);
        }
        Ok(kept)
    }
}
