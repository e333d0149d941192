//! Notices an unknown face that comes back. Such faces are held in memory only.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use engine::model::Embedding;
use parking_lot::Mutex;

use crate::service::clock::Moment;
use crate::service::memory::Collection;

/// To be back, somebody must have been away for this long.
const AWAY: Duration = Duration::from_mins(1);
const MEMORY: Duration = Duration::from_hours(24);
/// For each collection.
const MOST_STRANGERS: usize = 200;

/// By collection, the longest unseen first.
#[derive(Default)]
pub struct Strangers(Mutex<HashMap<String, VecDeque<Stranger>>>);

struct Stranger {
    model: String,
    face: Embedding,
    last_seen: Moment,
}

impl Strangers {
    /// Also remembers the face.
    pub fn has_come_back(&self, collection: &Collection, face: Embedding, now: Moment) -> bool {
        self.forget_old(now);
        let mut all = self.0.lock();
        let known = all.entry(collection.name.clone()).or_default();
        known.retain(|stranger| stranger.model == collection.model.id());
        let mse =
            |place: &usize| engine::subspace::mean_squared_error(&known[*place].face.coefficients, &face.coefficients);
        let nearest = (0..known.len()).min_by(|a, b| mse(a).total_cmp(&mse(b)));
        let mut policy = collection.policy();
        policy.false_match_rate /= known.len().max(1) as f64;
        let is_same =
            |&place: &usize| collection.people().gallery().compare(&known[place].face, &face, &policy).is_match();
        let earlier = nearest.filter(is_same).and_then(|place| known.remove(place));
        if known.len() == MOST_STRANGERS {
            known.pop_front();
        }
        known.push_back(Stranger { model: collection.model.id().into(), face, last_seen: now });
        earlier.is_some_and(|earlier| now.since(earlier.last_seen) >= AWAY)
    }

    pub fn forget_old(&self, now: Moment) {
        for known in self.0.lock().values_mut() {
            known.retain(|stranger| now.since(stranger.last_seen) < MEMORY);
        }
    }
}
