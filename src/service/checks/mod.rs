//! Face sign-in. A back end starts a check, a browser follows its prompts, and the back end reads the result.

mod progress;
mod session;
mod signing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use progress::Step;

use super::clock::{Clock, millis};
use super::database::Database;
use super::enrolment::Enrolments;
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry};
use super::keys::Secret;
use super::lockouts::Lockouts;
use super::memory::{Caller, Claim, DoorTable, Keyring, Registry};
use super::names::{self, Name};
use super::replay::SeenFrames;
use super::work::Workers;
use crate::store::checks::{self, CheckRow};
use crate::store::keys::TokenRow;
use session::Session;

const TOKEN_PREFIX: &str = "egc_";
/// A result can be read for this long after its check has expired.
const RESULT_LIFE: Duration = Duration::from_mins(10);
/// The result of a check that has passed.
const PASSED: &str = "ok";

pub struct Checks {
    pub(super) database: Arc<Database>,
    pub(super) collections: Arc<Registry>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) site: Arc<DoorTable>,
    pub(super) enrolments: Arc<Enrolments>,
    pub(super) lockouts: Arc<Lockouts>,
    pub(super) workers: Arc<Workers>,
    pub(super) clock: Arc<Clock>,
    pub(super) running: Running,
}

/// What this process knows of the checks that are sending it frames.
#[derive(Default)]
pub struct Running {
    /// By the check's id.
    sessions: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Session>>>>,
    seen_frames: Mutex<SeenFrames>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Enroll,
    Verify,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Open,
    Passed,
    Failed,
    Expired,
}

pub struct NewCheck {
    pub subject: Name,
    pub purpose: Purpose,
    pub nonce: Option<String>,
    pub seconds: u32,
}

pub struct Check {
    pub id: String,
    pub subject: String,
    pub purpose: Purpose,
    pub nonce: Option<String>,
    pub expires: i64,
    pub state: CheckState,
    /// Why it failed.
    pub reason: Option<String>,
    /// A JWT, once it has passed.
    pub proof: Option<String>,
}

/// A browser with a check's token.
pub struct Bearer {
    /// It is charged to the key that started the check, and has none of that key's rights.
    pub caller: Caller,
    row: CheckRow,
}

impl Purpose {
    fn as_str(self) -> &'static str {
        match self {
            Self::Enroll => "enroll",
            Self::Verify => "verify",
        }
    }

    fn of(row: &CheckRow) -> Self {
        if row.purpose == Self::Enroll.as_str() { Self::Enroll } else { Self::Verify }
    }
}

impl Checks {
    /// With the token for the browser.
    pub async fn start(&self, caller: &Caller, collection: Option<&str>, new: NewCheck) -> Result<(Check, String)> {
        let longest = if new.purpose == Purpose::Enroll { 604_800 } else { 600 };
        Error::unless(
            (1..=longest).contains(&new.seconds),
            "a check lasts at most 600 seconds, or a week if it enrolls",
        )?;
        Error::unless(
            new.nonce.as_ref().is_none_or(|nonce| nonce.len() <= 256 && !nonce.contains('\0')),
            "a nonce is at most 256 bytes",
        )?;
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let id = collection.people().id(&new.subject);
        match new.purpose {
            Purpose::Enroll if id.is_some() && !caller.is_admin() => return Err(Error::SubjectExists),
            Purpose::Enroll => {}
            Purpose::Verify => self.check_unlocked(&Claim::new(&collection, &new.subject), caller)?,
        }
        let secret = Secret::new(TOKEN_PREFIX);
        let row = CheckRow {
            id: names::new_id(),
            hash: secret.hash(),
            issuer: caller.key.id.clone(),
            collection: collection.name.clone(),
            subject: new.subject.as_str().into(),
            purpose: new.purpose.as_str().into(),
            nonce: new.nonce,
            expires: write.now() + 1000 * i64::from(new.seconds),
            begun: None,
            ended: None,
            result: None,
        };
        checks::insert(&mut write.db, row.clone()).await?;
        write.audit(Entry::new(Action::CheckStart).within(&collection.name).about(id));
        write.commit().await?;
        Ok((self.describe(row)?, secret.0))
    }

    /// Only the key that started it, or an admin, can read it.
    pub async fn get(&self, caller: &Caller, id: &str) -> Result<Check> {
        let is_theirs =
            |row: &CheckRow| caller.sees(&row.collection) && (caller.is_admin() || row.issuer == caller.key.id);
        let row = checks::find(&mut self.database.read().await?, id).await?.filter(is_theirs);
        self.describe(row.ok_or(Error::NotFound(Resource::Check))?)
    }

    /// A check that has ended takes no more frames.
    pub async fn authenticate(&self, secret: &str) -> Result<Bearer> {
        self.database.check_current()?;
        let hash = blake3::hash(secret.as_bytes()).to_hex();
        let row = checks::by_hash(&mut self.database.read().await?, &hash).await?;
        let row = row.filter(|row| row.ended.is_none() && row.expires > self.clock.now()).ok_or(Error::Unauthorised)?;
        let key = self.keyring.by_id(&row.issuer).ok_or(Error::Unauthorised)?;
        self.keyring.check_valid(&key)?;
        let CheckRow { hash, issuer, collection, subject, expires, .. } = row.clone();
        let token = TokenRow { hash, issuer, collection, subject, expires };
        Ok(Bearer { caller: Caller { key, token: Some(Arc::new(token)) }, row })
    }

    /// The key that signs proofs, as a JSON Web Key Set.
    pub fn public_keys(&self) -> Result<serde_json::Value> {
        signing::key_set(&self.site.site())
    }

    pub async fn tidy(&self) -> Result<()> {
        let now = self.clock.moment();
        self.running
            .sessions
            .lock()
            .retain(|_, session| !session.try_lock().is_ok_and(|session| session.is_abandoned(now)));
        let mut write = self.database.write().await?;
        checks::forget_expired_before(&mut write.db, self.clock.settled_now() - millis(RESULT_LIFE)).await?;
        write.commit().await
    }

    fn check_unlocked(&self, claim: &Claim, caller: &Caller) -> Result<()> {
        self.lockouts.time_locked(claim, caller).map_or(Ok(()), |left| Err(Error::Locked(left.as_secs() + 1)))
    }

    fn describe(&self, row: CheckRow) -> Result<Check> {
        let state = match row.result.as_deref() {
            Some(PASSED) => CheckState::Passed,
            Some(_) => CheckState::Failed,
            None if row.expires <= self.clock.now() => CheckState::Expired,
            None => CheckState::Open,
        };
        Ok(Check {
            proof: if state == CheckState::Passed { Some(signing::proof(&self.site.site(), &row)?) } else { None },
            purpose: Purpose::of(&row),
            id: row.id,
            subject: row.subject,
            nonce: row.nonce,
            expires: row.expires,
            state,
            reason: row.result.filter(|_| state == CheckState::Failed),
        })
    }
}
