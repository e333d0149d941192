//! Locks a subject after failed verifications. Memory counts first, so that a full disk or a lost
//! database gives nobody more tries.

use std::sync::Arc;
use std::time::Duration;

use super::memory::Collection;
use super::{Caller, Error, Name, Result, Service, SubjectId, chores, now};
use crate::store::changes::Change;
use crate::store::lockouts::{self, Lockout};

/// A video stream's frames count as one failure in each window.
const WINDOW_MS: i64 = 2000;
const FIRST_LOCK_MS: i64 = 30_000;
const LONGEST_LOCK_MS: i64 = 3_600_000;
/// Failures are forgotten after a quiet day.
pub const MEMORY_MS: i64 = 86_400_000;
/// Names that nobody has are counted only while fewer than this many counts are held.
const MOST_COUNTS: usize = 200_000;
/// How long an answer waits for its count to reach the disk.
const PATIENCE: Duration = Duration::from_millis(250);

/// What a verification claims. A name that nobody has locks like any other.
#[derive(Clone)]
pub struct Claim {
    pub subject: Option<SubjectId>,
    id: String,
}

impl Claim {
    pub fn new(collection: &Collection, name: &Name) -> Self {
        let subject = collection.people.read().id(name);
        // Short, so that it cannot confirm a guess at the name.
        let of_name =
            || blake3::hash(format!("{}/{}", collection.name, name.as_str()).as_bytes()).to_hex()[..6].to_owned();
        Self { subject, id: subject.map_or_else(of_name, |id| id.to_string()) }
    }
}

impl Service {
    pub(super) fn locked_until(&self, id: &str) -> Option<i64> {
        let until = self.memory.lockouts.lock().get(id).map(|state| state.locked_until);
        until.filter(|&until| self.config.lockout_after > 0 && until > now())
    }

    pub(super) fn check_unlocked(&self, claim: &Claim) -> Result<()> {
        self.locked_until(&claim.id)
            .map_or(Ok(()), |until| Err(Error::Locked(((until - now()).max(1) as u64).div_ceil(1000))))
    }

    pub(super) async fn count_verification(self: &Arc<Self>, claim: Claim, succeeded: bool) {
        let (time, limit) = (now(), self.config.lockout_after);
        let counted = {
            let mut all = self.memory.lockouts.lock();
            if succeeded {
                all.remove(&claim.id).map(|_| None)
            } else if limit == 0 || (claim.subject.is_none() && all.len() >= MOST_COUNTS) {
                None
            } else {
                let state = all.entry(claim.id.clone()).or_default();
                failed(*state, time, limit).inspect(|next| *state = *next).map(Some)
            }
        };
        let Some(counted) = counted else { return };
        let service = self.clone();
        let store = async move {
            let mut write = service.write().await?;
            // Other replicas count too.
            let shared = lockouts::find(&mut write.db, &claim.id).await?.unwrap_or_default();
            let state = counted.map(|here: Lockout| here.max(failed(shared, time, limit).unwrap_or(shared)));
            lockouts::set(&mut write.db, &claim.id, state).await?;
            write.changed(Change::Lockout(claim.id));
            write.commit().await
        };
        tokio::time::timeout(PATIENCE, tokio::spawn(async { chores::report("storing a lockout", store.await) }))
            .await
            .ok();
    }

    pub async fn unlock(self: &Arc<Self>, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<()> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        let id = collection.people.read().id(name).ok_or(Error::NotFound("subject"))?;
        lockouts::set(&mut write.db, &id.to_string(), None).await?;
        write.changed(Change::Lockout(id.to_string()));
        write.audit(Some(caller), "subject.unlock", Some(&collection.name), Some(id));
        write.commit().await
    }
}

/// The state after a failure, if it counts.
fn failed(state: Lockout, time: i64, limit: u32) -> Option<Lockout> {
    if time < state.last_failure + WINDOW_MS || time < state.locked_until {
        return None;
    }
    let counted = Lockout { failures: state.failures + 1, last_failure: time, ..state };
    let locked_until = time + (FIRST_LOCK_MS << state.locks.min(7)).min(LONGEST_LOCK_MS);
    Some(if counted.failures < limit.into() {
        counted
    } else {
        Lockout { locked_until, locks: state.locks + 1, failures: 0, ..counted }
    })
}
