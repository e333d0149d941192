//! Gives events their ids, and holds them until the next write.
//!
//! A door event cannot wait for the database, yet ids must only grow. So each write leaves a gap
//! before the ids that it takes. A door event takes the next id in that gap, is published at once,
//! and is stored under the same id afterwards.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::{Notify, watch};

use super::Entry;
use crate::service::clock::{Clock, Moment};
use crate::store::events::EventRow;

/// A match that is older than this must open nothing.
pub const STALE_AFTER: Duration = Duration::from_secs(10);
/// Room for the door events that may come while one write is under way, or while a replica is cut off.
pub const GAP: i64 = 1000;
/// While nothing can be written, this many decisions are kept, and as many door events.
const MOST_WAITING: usize = 200_000;

pub struct EventLog {
    state: Mutex<State>,
    /// The id of the latest event, stored or not.
    last: watch::Sender<i64>,
    /// Asks for a write now.
    urgent: Notify,
    lost: Counter,
    clock: Arc<Clock>,
}

#[derive(Default)]
struct State {
    waiting: Waiting,
    /// Door events, by id, until well after they are stale.
    recent_doors: VecDeque<DoorEvent>,
    /// The highest id that is known to be in the database.
    last_stored: i64,
}

/// Rows that are not stored yet.
#[derive(Clone, Default)]
pub struct Waiting {
    /// These have their ids.
    pub doors: Vec<EventRow>,
    pub others: Vec<EventRow>,
}

#[derive(Clone)]
pub struct DoorEvent {
    pub row: EventRow,
    pub happened: Moment,
    /// Whether this process is the one to send it to webhooks.
    pub is_ours: bool,
}

/// What has been published beyond some id.
pub struct News {
    pub doors: Vec<DoorEvent>,
    /// Every other event up to this id can be read from the database.
    pub last_stored: i64,
    pub last: i64,
}

impl EventLog {
    pub fn new(clock: Arc<Clock>) -> Self {
        Self {
            state: Mutex::default(),
            last: watch::Sender::new(0),
            urgent: Notify::new(),
            lost: Counter::default(),
            clock,
        }
    }

    pub fn lost(&self) -> Counter {
        self.lost.clone()
    }

    /// For what changes nothing, such as a decision. It is stored with the next write.
    pub fn record(&self, entry: Entry) {
        let row = entry.into_row(self.clock.now());
        let mut state = self.state.lock();
        if state.waiting.others.len() < MOST_WAITING {
            state.waiting.others.push(row);
        } else {
            self.lost.inc();
        }
    }

    /// Publishes a door event now, whatever state the database is in.
    pub fn open_door(&self, entry: Entry) {
        let mut state = self.state.lock();
        let row = EventRow { seq: self.last() + 1, ..entry.into_row(self.clock.now()) };
        if state.waiting.doors.len() < MOST_WAITING {
            state.waiting.doors.push(row.clone());
        } else {
            self.lost.inc();
        }
        self.publish(&mut state, DoorEvent { row, happened: self.clock.moment(), is_ours: true });
        self.urgent.notify_one();
    }

    /// For what is of the moment, and is not worth storing.
    pub fn publish_only(&self, entry: Entry) {
        let mut state = self.state.lock();
        let row = EventRow { seq: self.last() + 1, ..entry.into_row(self.clock.now()) };
        self.publish(&mut state, DoorEvent { row, happened: self.clock.moment(), is_ours: true });
    }

    /// Whether another replica has just opened the same door for the same subject.
    pub fn opened_elsewhere(&self, entry: Entry, within: Duration) -> bool {
        let row = entry.into_row(0);
        let is_recent = |door: &DoorEvent| self.clock.elapsed(door.happened) <= within;
        self.state
            .lock()
            .recent_doors
            .iter()
            .any(|door| !door.is_ours && is_same_visit(&door.row, &row) && is_recent(door))
    }

    /// Takes in how far the database has got, with its latest door events, by id.
    pub fn catch_up(&self, last_stored: i64, doors: Vec<EventRow>, are_ours: bool) {
        let mut state = self.state.lock();
        for row in doors {
            if state.recent_doors.iter().any(|known| is_same_event(&known.row, &row)) {
                continue;
            }
            // One that was stored late may lie below ids that this process has sent already.
            let seq = row.seq.max(self.last() + 1);
            let happened = self.clock.to_moment(row.time).min(self.clock.moment());
            self.publish(&mut state, DoorEvent { row: EventRow { seq, ..row }, happened, is_ours: are_ours });
        }
        state.last_stored = state.last_stored.max(last_stored);
        self.raise_last(last_stored);
    }

    /// Goes on from at least this id.
    pub fn skip_to(&self, id: i64) {
        let _state = self.state.lock();
        self.raise_last(id);
    }

    /// The id after which a write numbers its rows. `last_in_database` must be read within that write.
    pub fn start_of_write(&self, last_in_database: i64) -> i64 {
        last_in_database.max(self.last()) + GAP
    }

    pub fn last(&self) -> i64 {
        *self.last.borrow()
    }

    /// Waits until there is any.
    pub async fn news_after(&self, id: i64) -> News {
        self.last.subscribe().wait_for(|&last| last > id).await.ok();
        let state = self.state.lock();
        let doors = state.recent_doors.iter().filter(|door| door.row.seq > id).cloned().collect();
        News { doors, last_stored: state.last_stored, last: self.last() }
    }

    pub fn has_waiting(&self) -> bool {
        let state = self.state.lock();
        !state.waiting.doors.is_empty() || !state.waiting.others.is_empty()
    }

    pub async fn write_is_urgent(&self) {
        self.urgent.notified().await;
    }

    pub fn take_waiting(&self) -> Waiting {
        std::mem::take(&mut self.state.lock().waiting)
    }

    /// After a write that failed.
    pub fn put_back(&self, older: Waiting) {
        let waiting = &mut self.state.lock().waiting;
        for (rows, older) in [(&mut waiting.doors, older.doors), (&mut waiting.others, older.others)] {
            rows.splice(..0, older);
            self.lost.inc_by(rows.len().saturating_sub(MOST_WAITING) as u64);
            rows.truncate(MOST_WAITING);
        }
    }

    fn publish(&self, state: &mut State, door: DoorEvent) {
        while state.recent_doors.front().is_some_and(|oldest| self.clock.elapsed(oldest.happened) > 3 * STALE_AFTER) {
            state.recent_doors.pop_front();
        }
        self.raise_last(door.row.seq);
        state.recent_doors.push_back(door);
    }

    /// The caller holds the state's lock, so that readers see the id and the events together.
    fn raise_last(&self, id: i64) {
        if id > self.last() {
            self.last.send_replace(id);
        }
    }
}

/// Whatever their ids.
pub fn is_same_event(first: &EventRow, second: &EventRow) -> bool {
    first.time == second.time && first.key == second.key && first.door == second.door && first.subject == second.subject
}

/// Whatever their times.
pub fn is_same_visit(first: &EventRow, second: &EventRow) -> bool {
    let is_same_place = first.door == second.door && (first.door.is_some() || first.key == second.key);
    is_same_place && first.subject.is_some() && first.subject == second.subject
}
