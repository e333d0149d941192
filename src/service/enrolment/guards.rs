//! Refuses a picture of the wrong person, or of someone who is enrolled already.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use engine::gallery::Objection;
use engine::model::Embedding;
use parking_lot::Mutex;

use super::Stored;
use crate::service::clock::{Clock, Moment};
use crate::service::error::{Error, Result};
use crate::service::memory::{Caller, Collection, Role};

/// A key may have this many enrolments refused by the guards at once, and then one in each interval.
const MOST_REFUSALS: u32 = 10;
const REFUSAL_INTERVAL: Duration = Duration::from_mins(1);

/// `embeddings` are those of `samples`, which are all of one subject.
///
/// Each new picture is held against what was enrolled before this request or, if nothing was,
/// against the first. Were they to vouch for each other, a fade could lead from one face to any other.
pub fn check(collection: &Collection, caller: &Caller, samples: &[Stored], embeddings: &[Embedding]) -> Result<()> {
    let policy = collection.policy();
    for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| sample.is_new) {
        let people = collection.people();
        let has_enrolled = people.gallery().samples_of(&sample.subject) > 0;
        let first: &[&Embedding] = if has_enrolled || index == 0 { &[] } else { &[&embeddings[0]] };
        let refusal = match people.gallery().objection(&sample.subject, &embeddings[index], first, &policy) {
            None => continue,
            Some(Objection::Mismatch) => Error::FaceMismatch,
            Some(Objection::Duplicate(other)) => {
                Error::DuplicateFace(people.name(other).filter(|_| caller.is_admin()).map(|name| name.as_str().into()))
            }
        };
        return Err(refusal.in_picture(index, samples.len()));
    }
    Ok(())
}

/// Each refusal tells whether a face is like somebody's, so a key that is no admin's gets only so many.
pub struct Refusals {
    /// By key: when its refusals so far will have been paid off. Its tokens count with it.
    paid_off: Mutex<HashMap<String, Moment>>,
    clock: Arc<Clock>,
}

impl Refusals {
    pub fn new(clock: Arc<Clock>) -> Self {
        Self { paid_off: Mutex::default(), clock }
    }

    pub fn check(&self, caller: &Caller) -> Result<()> {
        let paid_off = self.paid_off.lock().get(&caller.key.id).copied().filter(|_| !caller.is_admin());
        let debt = paid_off.map_or(Duration::ZERO, |time| time.since(self.clock.moment()));
        match debt.saturating_sub(REFUSAL_INTERVAL * (MOST_REFUSALS - 1)) {
            Duration::ZERO => Ok(()),
            wait => Err(Error::TooManyRefusals(wait.as_secs() + 1)),
        }
    }

    pub fn count(&self, caller: &Caller) {
        // The users of a sign-in key learn nothing from a refusal, and must not be able to stop each other's enrolments.
        if caller.is_admin() || caller.role() == Some(Role::SignIn) {
            return;
        }
        let now = self.clock.moment();
        let mut all = self.paid_off.lock();
        let paid_off = all.entry(caller.key.id.clone()).or_insert(now);
        *paid_off = now.max(*paid_off) + REFUSAL_INTERVAL;
    }
}
