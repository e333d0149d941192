//! Who is asking.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Error, Name, Result, Service, encoding, now};
use crate::store::keys::{self, KeyRow, TokenRow};

pub(super) const TOKEN_PREFIX: &str = "egt_";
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
}

/// What a key is for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub name: String,
    pub role: Role,
    /// A device lets in only members of these groups; with none, everybody.
    pub groups: Vec<String>,
    pub expires: Option<i64>,
    /// Requests a second.
    pub rate_limit: Option<u32>,
}

pub struct Key {
    pub id: String,
    pub collection: Option<String>,
    pub terms: Terms,
    pub created: i64,
    usage: Arc<Usage>,
}

#[derive(Default)]
struct Usage {
    last_used: AtomicI64,
    /// When the requests so far would have ended, had they come at the key's rate.
    booked_until: parking_lot::Mutex<Option<Instant>>,
}

#[derive(Clone)]
pub struct Caller {
    pub key: Arc<Key>,
    hash: blake3::Hash,
    /// An enrolment token acts for the key that made it, in one collection and for one subject.
    pub(super) token: Option<Arc<TokenRow>>,
}

impl Key {
    pub(super) fn stored(row: KeyRow, earlier: Option<&Self>) -> Result<Self> {
        let usage = earlier.map(|key| key.usage.clone()).unwrap_or_default();
        usage.last_used.fetch_max(row.last_used.unwrap_or(0), Ordering::Relaxed);
        Ok(Self {
            id: row.id,
            collection: row.collection,
            terms: encoding::from_json(&row.terms)?,
            created: row.created,
            usage,
        })
    }

    pub fn last_used(&self) -> Option<i64> {
        Some(self.usage.last_used.load(Ordering::Relaxed)).filter(|&time| time > 0)
    }

    fn admit(&self) -> Result<()> {
        self.usage.last_used.fetch_max(now(), Ordering::Relaxed);
        let Some(rate) = self.terms.rate_limit else { return Ok(()) };
        let (now, mut booked_until) = (Instant::now(), self.usage.booked_until.lock());
        let until = booked_until.unwrap_or(now).max(now) + Duration::from_secs(1) / rate;
        (until <= now + BURST).then(|| *booked_until = Some(until)).ok_or(Error::RateLimited)
    }
}

impl Caller {
    /// `None` for an enrolment token.
    pub fn role(&self) -> Option<Role> {
        self.token.is_none().then_some(self.key.terms.role)
    }

    pub fn is_admin(&self) -> bool {
        self.role() == Some(Role::Admin)
    }

    /// The only collection that it sees.
    pub fn collection(&self) -> Option<&str> {
        self.token.as_ref().map(|token| token.collection.as_str()).or(self.key.collection.as_deref())
    }

    /// The only subject that it can enroll.
    pub fn subject(&self) -> Option<Name> {
        self.token.as_ref().map(|token| Name::stored(&token.subject))
    }

    pub(super) fn sees(&self, collection: &str) -> bool {
        self.collection().is_none_or(|own| own == collection)
    }

    pub fn check_unbound(&self) -> Result<()> {
        self.collection().is_none().then_some(()).ok_or(Error::Forbidden("act outside its collection"))
    }
}

impl Service {
    /// Takes a key or an enrolment token, and counts the request against the key's rate.
    pub async fn authenticate(&self, secret: &str) -> Result<Caller> {
        let hash = blake3::hash(secret.as_bytes());
        let caller = match self.memory.keys.load().get(&hash) {
            Some(key) => Caller { key: key.clone(), hash, token: None },
            None if secret.starts_with(TOKEN_PREFIX) => self.bearer_of(hash).await?,
            None => return Err(Error::Unauthorised),
        };
        self.check_still_valid(&caller)?;
        caller.key.admit().map(|()| caller)
    }

    pub(super) fn check_still_valid(&self, caller: &Caller) -> Result<()> {
        let is_valid = self.memory.keys.load().contains_key(&caller.hash)
            && caller.key.terms.expires.is_none_or(|end| now() < end);
        is_valid.then_some(()).ok_or(Error::Unauthorised)
    }

    async fn bearer_of(&self, hash: blake3::Hash) -> Result<Caller> {
        let token =
            keys::token(&mut *self.store.read().await?, &hash.to_hex(), now()).await?.ok_or(Error::Unauthorised)?;
        let keys = self.memory.keys.load();
        let (&hash, key) = keys.iter().find(|(_, key)| key.id == token.issuer).ok_or(Error::Unauthorised)?;
        Ok(Caller { key: key.clone(), hash, token: Some(Arc::new(token)) })
    }
}
