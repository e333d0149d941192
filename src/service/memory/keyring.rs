//! The keys that are valid now.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use arc_swap::ArcSwap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::service::clock::{Clock, Moment};
use crate::service::encoding;
use crate::service::error::{Error, Result};
use crate::store::keys::{KeyRow, RevokedKeyRow};

/// A key may send this long's worth of its rate at once.
const BURST: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Does everything
    Admin,
    /// Adds people and samples
    Enroll,
    /// Gets decisions, with no scores
    Device,
    /// Sees the doors, their pictures and their latest visits
    Viewer,
    /// Starts face checks for an app's users, sees whether they are enrolled, and erases them
    SignIn,
    /// Gives visitors a day's access, within its groups
    Reception,
    /// A CompreFace client that recognises, trains and untrains, with no scores
    Trainer,
}

/// What a key is for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub name: String,
    pub role: Role,
    /// A device lets in only members of these groups; with none, everybody. Reception puts visitors in them.
    pub groups: Vec<String>,
    /// A device follows this door's rule and works its relay.
    #[serde(default)]
    pub door: Option<String>,
    pub expires: Option<i64>,
    /// Requests a second.
    pub rate_limit: Option<u32>,
}

pub struct Key {
    pub id: String,
    pub collection: Option<String>,
    pub terms: Terms,
    pub created: i64,
    /// Of its secret. Comparing two takes constant time.
    hash: blake3::Hash,
    /// Handed on when the keys are read again.
    usage: Arc<Usage>,
}

/// All that is left of a key, for as long as the audit trail may name it.
#[derive(Clone)]
pub struct RevokedKey {
    pub id: String,
    pub collection: Option<String>,
    pub terms: Terms,
    pub revoked: i64,
}

#[derive(Default)]
struct Usage {
    last_used: AtomicI64,
    /// Requests that the key's rate has not yet paid for, and when they were counted.
    debt: Mutex<Option<(f64, Moment)>>,
}

pub struct Keyring {
    keys: ArcSwap<Indexes>,
    clock: Arc<Clock>,
}

#[derive(Default)]
struct Indexes {
    by_hash: HashMap<blake3::Hash, Arc<Key>>,
    by_id: HashMap<String, Arc<Key>>,
    revoked: HashMap<String, RevokedKey>,
}

impl Key {
    pub fn last_used(&self) -> Option<i64> {
        Some(self.usage.last_used.load(Ordering::Relaxed)).filter(|&time| time > 0)
    }
}

impl Keyring {
    pub fn new(clock: Arc<Clock>) -> Self {
        Self { keys: ArcSwap::default(), clock }
    }

    pub fn replace(&self, rows: Vec<KeyRow>, revoked: Vec<RevokedKeyRow>) -> Result<()> {
        let mut keys = Indexes::default();
        for RevokedKeyRow { id, collection, terms, revoked } in revoked {
            keys.revoked
                .insert(id.clone(), RevokedKey { id, collection, terms: encoding::from_json(&terms)?, revoked });
        }
        for row in rows {
            let hash = row.hash.parse().map_err(|_| Error::Internal("the database holds a damaged key".into()))?;
            let usage = self.by_id(&row.id).map(|earlier| earlier.usage.clone()).unwrap_or_default();
            usage.last_used.fetch_max(row.last_used.unwrap_or(0), Ordering::Relaxed);
            let terms = encoding::from_json(&row.terms)?;
            let key =
                Arc::new(Key { id: row.id, collection: row.collection, terms, created: row.created, hash, usage });
            keys.by_hash.insert(hash, key.clone());
            keys.by_id.insert(key.id.clone(), key);
        }
        self.keys.store(Arc::new(keys));
        Ok(())
    }

    pub fn by_hash(&self, hash: &blake3::Hash) -> Option<Arc<Key>> {
        self.keys.load().by_hash.get(hash).cloned()
    }

    pub fn by_id(&self, id: &str) -> Option<Arc<Key>> {
        self.keys.load().by_id.get(id).cloned()
    }

    /// In no order.
    pub fn all(&self) -> Vec<Arc<Key>> {
        self.keys.load().by_id.values().cloned().collect()
    }

    /// In no order.
    pub fn revoked(&self) -> Vec<RevokedKey> {
        self.keys.load().revoked.values().cloned().collect()
    }

    /// Of a revoked key too.
    pub fn name_of(&self, id: &str) -> Option<String> {
        let keys = self.keys.load();
        let terms = keys.by_id.get(id).map(|key| &key.terms).or_else(|| Some(&keys.revoked.get(id)?.terms));
        terms.map(|terms| terms.name.clone())
    }

    /// A key may be revoked, rotated or expire while its request is under way.
    pub fn check_valid(&self, key: &Key) -> Result<()> {
        let has_expired = key.terms.expires.is_some_and(|end| end <= self.clock.now());
        if has_expired || !self.keys.load().by_hash.contains_key(&key.hash) {
            return Err(Error::Unauthorised);
        }
        Ok(())
    }

    /// Counts a request against the key's rate.
    pub fn admit(&self, key: &Key) -> Result<()> {
        key.usage.last_used.fetch_max(self.clock.now(), Ordering::Relaxed);
        let Some(rate) = key.terms.rate_limit.map(f64::from) else { return Ok(()) };
        let now = self.clock.moment();
        let mut debt = key.usage.debt.lock();
        let unpaid = debt.map_or(0.0, |(requests, since)| (requests - rate * now.since(since).as_secs_f64()).max(0.0));
        if unpaid + 1.0 > rate * BURST.as_secs_f64() {
            return Err(Error::RateLimited);
        }
        *debt = Some((unpaid + 1.0, now));
        Ok(())
    }
}
