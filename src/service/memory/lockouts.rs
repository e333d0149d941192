//! Counts failed verifications, and says who is locked out where.
//!
//! An attempt counts here at once and is stored afterwards, so that a full disk or a lost database
//! gives nobody more tries.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Collection;
use crate::service::clock::{Clock, Moment};
use crate::service::names::{Name, SubjectId};
use crate::store::lockouts::LockoutRow;

/// Failures at one key are one attempt while they come at most this far apart,
const PRESENCE_GAP: Duration = Duration::from_secs(3);
/// and for at most this long.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(10);
/// An attempt this near to one that is already counted is the same one, read back from the database.
const SAME_ATTEMPT: Duration = Duration::from_secs(1);
const FIRST_LOCK: Duration = Duration::from_secs(30);
const LONGEST_LOCK: Duration = Duration::from_hours(1);
/// Failures are forgotten after a quiet day.
pub const LOCKOUT_MEMORY: Duration = Duration::from_hours(24);
/// Names that nobody has are counted only while fewer than this many claims are held.
const MOST_CLAIMS: usize = 200_000;

/// What a verification claims. A name that nobody has locks like any other.
#[derive(Clone)]
pub struct Claim {
    pub subject: Option<SubjectId>,
    pub id: String,
}

pub struct LockoutTable {
    claims: Mutex<HashMap<String, ClaimState>>,
    /// Failed attempts in a row that lock; 0 turns lockout off.
    limit: i64,
    clock: Arc<Clock>,
}

#[derive(Default)]
struct ClaimState {
    stored: Counts,
    /// What this process has seen since, oldest first.
    unsaved: Vec<Attempt>,
    /// By key: the failures that are going on now.
    presences: HashMap<String, Presence>,
}

#[derive(Clone)]
struct Attempt {
    key: String,
    time: Moment,
    has_succeeded: bool,
}

#[derive(Clone, Copy)]
struct Presence {
    first: Moment,
    last: Moment,
}

/// The count of each key. That of [`EVERYWHERE`] holds at every key.
#[derive(Clone, Default)]
struct Counts(BTreeMap<String, Count>);

const EVERYWHERE: &str = "";

#[derive(Clone, Copy)]
struct Count {
    /// Since the last success or lock.
    failures: i64,
    /// Since the last success.
    locks: i64,
    last_failure: Moment,
    locked_until: Moment,
}

impl Claim {
    pub fn new(collection: &Collection, name: &Name) -> Self {
        if let Some(subject) = collection.people().id(name) {
            return Self::of(subject);
        }
        // Short, so that it cannot confirm a guess at the name.
        let hash = blake3::hash(format!("{}/{}", collection.name, name.as_str()).as_bytes());
        Self { subject: None, id: hash.to_hex()[..6].to_owned() }
    }

    pub fn of(subject: SubjectId) -> Self {
        Self { subject: Some(subject), id: subject.to_string() }
    }
}

impl LockoutTable {
    pub fn new(limit: u32, clock: Arc<Clock>) -> Self {
        Self { claims: Mutex::default(), limit: limit.into(), clock }
    }

    /// How much longer the claim is locked at this key, or at any key if none is given.
    pub fn time_locked(&self, claim: &Claim, key: Option<&str>) -> Option<Duration> {
        let counts = self.claims.lock().get(&claim.id).filter(|_| self.limit > 0)?.current(self.limit);
        let left = counts.locked_until(key)?.since(self.clock.moment());
        (!left.is_zero()).then_some(left)
    }

    /// Says whether there is now something to store.
    pub fn count_failure(&self, claim: &Claim, key: &str) -> bool {
        let now = self.clock.moment();
        let mut claims = self.claims.lock();
        if self.limit == 0 || (claim.subject.is_none() && claims.len() >= MOST_CLAIMS) {
            return false;
        }
        let state = claims.entry(claim.id.clone()).or_default();
        if let Some(presence) = state.presences.get_mut(key)
            && now.since(presence.last) <= PRESENCE_GAP
            && now.since(presence.first) < LONGEST_ATTEMPT
        {
            presence.last = now;
            return false;
        }
        state.presences.insert(key.into(), Presence { first: now, last: now });
        state.unsaved.push(Attempt { key: key.into(), time: now, has_succeeded: false });
        true
    }

    pub fn count_success(&self, claim: &Claim, key: &str) {
        let mut claims = self.claims.lock();
        let Some(state) = claims.get_mut(&claim.id) else { return };
        state.presences.remove(key);
        let counts = state.current(self.limit).0;
        if counts.contains_key(key) || counts.contains_key(EVERYWHERE) {
            state.unsaved.push(Attempt { key: key.into(), time: self.clock.moment(), has_succeeded: true });
        }
    }

    /// Clears the failures at every key.
    pub fn count_success_everywhere(&self, claim: &Claim) {
        if let Some(state) = self.claims.lock().get_mut(&claim.id) {
            state.presences.clear();
            state.unsaved.push(Attempt { key: EVERYWHERE.into(), time: self.clock.moment(), has_succeeded: true });
        }
    }

    pub fn forget_unsaved(&self, claim: &Claim) {
        if let Some(state) = self.claims.lock().get_mut(&claim.id) {
            state.unsaved.clear();
            state.presences.clear();
        }
    }

    pub fn has_unsaved(&self) -> bool {
        self.claims.lock().values().any(|state| !state.unsaved.is_empty())
    }

    /// The claims with attempts that are not stored yet.
    pub fn unsaved(&self) -> Vec<Unsaved> {
        let claims = self.claims.lock();
        let waiting = claims.iter().filter(|(_, state)| !state.unsaved.is_empty());
        let unsaved = |(claim, state): (&String, &ClaimState)| Unsaved {
            claim: claim.clone(),
            attempts: state.unsaved.len(),
            rows: state.current(self.limit).0.iter().map(|(key, count)| self.to_row(claim, key, count)).collect(),
        };
        waiting.map(unsaved).collect()
    }

    pub fn mark_saved(&self, claim: &str, attempts: usize) {
        if let Some(state) = self.claims.lock().get_mut(claim) {
            state.unsaved.drain(..attempts.min(state.unsaved.len()));
        }
    }

    /// Takes what the database holds on one claim, or on all if none is given.
    pub fn load(&self, claim: Option<&str>, rows: Vec<LockoutRow>) {
        let mut claims = self.claims.lock();
        match claim {
            Some(claim) => claims.get_mut(claim).into_iter().for_each(|state| state.stored.0.clear()),
            None => claims.values_mut().for_each(|state| state.stored.0.clear()),
        }
        for row in rows {
            let (claim, key) = row.id.split_once('/').unwrap_or((&row.id, EVERYWHERE));
            // The time of day may have been set back since, which must not lengthen a lock.
            let last_failure = self.clock.to_moment(row.last_failure).min(self.clock.moment());
            let length = Duration::from_millis((row.locked_until - row.last_failure).max(0) as u64);
            let count =
                Count { failures: row.failures, locks: row.locks, last_failure, locked_until: last_failure + length };
            claims.entry(claim.into()).or_default().stored.0.insert(key.into(), count);
        }
    }

    pub fn forget_quiet(&self) {
        self.claims.lock().retain(|_, state| {
            state.stored.0.retain(|_, count| self.clock.elapsed(count.last_failure) < LOCKOUT_MEMORY);
            !state.stored.0.is_empty() || !state.unsaved.is_empty()
        });
    }

    fn to_row(&self, claim: &str, key: &str, count: &Count) -> LockoutRow {
        let last_failure = self.clock.to_wall(count.last_failure);
        LockoutRow {
            id: if key == EVERYWHERE { claim.into() } else { format!("{claim}/{key}") },
            failures: count.failures,
            locks: count.locks,
            last_failure,
            locked_until: last_failure + count.locked_until.since(count.last_failure).as_millis() as i64,
        }
    }
}

/// What to store for one claim, and how many of its attempts that covers.
pub struct Unsaved {
    pub claim: String,
    pub attempts: usize,
    pub rows: Vec<LockoutRow>,
}

impl ClaimState {
    fn current(&self, limit: i64) -> Counts {
        let mut counts = self.stored.clone();
        for attempt in &self.unsaved {
            counts.apply(attempt, limit);
        }
        counts
    }
}

impl Counts {
    fn apply(&mut self, attempt: &Attempt, limit: i64) {
        if attempt.has_succeeded {
            let is_cleared = |key: &str| key == attempt.key || key == EVERYWHERE || attempt.key == EVERYWHERE;
            self.0.retain(|key, _| !is_cleared(key));
            return;
        }
        let time = attempt.time;
        if self.0.get(&attempt.key).is_some_and(|count| time.since(count.last_failure) < SAME_ATTEMPT) {
            return;
        }
        let own = self.count_at(&attempt.key, time);
        own.failures += 1;
        if own.failures >= limit {
            own.lock();
        } else if self.0.values().map(|count| count.failures).sum::<i64>() >= limit {
            // No one key has failed that often, so these come from several.
            self.0.values_mut().for_each(|count| count.failures = 0);
            self.count_at(EVERYWHERE, time).lock();
        }
    }

    /// A key's count, with its last failure at this time.
    fn count_at(&mut self, key: &str, time: Moment) -> &mut Count {
        let fresh = Count { failures: 0, locks: 0, last_failure: time, locked_until: time };
        let count = self.0.entry(key.into()).or_insert(fresh);
        count.last_failure = time;
        count
    }

    /// A key's own lock holds there alone, unless two keys are locked at once.
    fn locked_until(&self, key: Option<&str>) -> Option<Moment> {
        let mut ends: Vec<_> = self.0.values().map(|count| count.locked_until).collect();
        ends.sort();
        let Some(key) = key else { return ends.pop() };
        let at = |key: &str| self.0.get(key).map(|count| count.locked_until);
        let while_two_are_locked = ends.iter().rev().nth(1).copied();
        at(key).max(at(EVERYWHERE)).max(while_two_are_locked)
    }
}

impl Count {
    /// Each lock is twice as long as the last.
    fn lock(&mut self) {
        self.locked_until = self.last_failure + (FIRST_LOCK * (1 << self.locks.clamp(0, 7))).min(LONGEST_LOCK);
        self.locks += 1;
        self.failures = 0;
    }
}
