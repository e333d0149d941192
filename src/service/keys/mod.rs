//! Checks, makes, rotates and revokes keys and enrolment tokens. Only their hashes are stored.

mod first;
mod secret;
mod tokens;

use std::sync::Arc;

pub use first::{check_supplied, replace_first_key};
pub use secret::Secret;

use super::database::{Database, Write};
use super::encoding;
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry};
use super::memory::{Caller, Door, DoorTable, Key, Keyring, Registry, RevokedKey, Role, Terms};
use super::{clock::Clock, names};
use crate::store::changes::Change;
use crate::store::keys::{self, KeyRow};
use secret::{KEY_PREFIX, TOKEN_PREFIX};

/// Twice what a camera sends.
const DEVICE_RATE: u32 = 60;

pub struct Keys {
    pub(super) database: Arc<Database>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) collections: Arc<Registry>,
    pub(super) doors: Arc<DoorTable>,
    pub(super) clock: Arc<Clock>,
}

/// A key with its secret, which is shown this once.
pub struct IssuedKey {
    pub key: Arc<Key>,
    pub secret: String,
}

impl Keys {
    /// Takes a key or an enrolment token, and counts the request against the key's rate.
    pub async fn authenticate(&self, secret: &str) -> Result<Caller> {
        // Memory that is out of date may hold keys that were revoked.
        self.database.check_current()?;
        let hash = blake3::hash(secret.as_bytes());
        let caller = match self.keyring.by_hash(&hash) {
            Some(key) => Caller { key, token: None },
            None if secret.starts_with(TOKEN_PREFIX) => self.bearer_of(hash).await?,
            None => return Err(Error::Unauthorised),
        };
        self.keyring.check_valid(&caller.key)?;
        self.keyring.admit(&caller.key)?;
        Ok(caller)
    }

    /// For a request that lasts: its key may have ended since it began.
    pub fn check_still_valid(&self, caller: &Caller) -> Result<()> {
        self.database.check_current()?;
        self.keyring.check_valid(&caller.key)
    }

    /// Oldest first.
    pub fn list(&self, caller: &Caller) -> Vec<Arc<Key>> {
        let mut keys = self.keyring.all();
        keys.retain(|key| caller.sees_key(key));
        keys.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        keys
    }

    /// The latest first.
    pub fn revoked(&self, caller: &Caller) -> Vec<RevokedKey> {
        let mut keys = self.keyring.revoked();
        keys.retain(|key| caller.collection().is_none_or(|own| key.collection.as_deref() == Some(own)));
        keys.sort_by_key(|key| -key.revoked);
        keys
    }

    pub fn get(&self, caller: &Caller, id: &str) -> Result<Arc<Key>> {
        self.keyring.by_id(id).filter(|key| caller.sees_key(key)).ok_or(Error::NotFound(Resource::Key))
    }

    /// It reaches no further, and lasts no longer, than the caller's.
    pub async fn create(&self, caller: &Caller, collection: Option<&str>, terms: Terms) -> Result<IssuedKey> {
        let terms = Terms {
            name: names::label(&terms.name, "a key's name")?,
            groups: names::groups(&terms.groups)?,
            expires: terms.expires.or(caller.key.terms.expires),
            rate_limit: terms.rate_limit.or((terms.role == Role::Device).then_some(DEVICE_RATE)),
            ..terms
        };
        Error::unless(
            terms.groups.is_empty() || matches!(terms.role, Role::Device | Role::Reception),
            "only a device key or a reception key can be limited to groups",
        )?;
        Error::unless(
            terms.role != Role::Reception || !terms.groups.is_empty(),
            "a reception key needs the groups that it may put visitors in",
        )?;
        Error::unless(
            terms.expires.is_none_or(|end| end > self.clock.now()),
            "the key would have expired already; check the year",
        )?;
        Error::unless(terms.rate_limit != Some(0), "rate_limit must be at least 1")?;
        check_not_longer(caller, &terms)?;
        let door = terms.door.as_deref().map(|name| self.door_for(caller, terms.role, collection, name)).transpose()?;
        let collection = door.as_ref().map(|door| door.collection.as_str()).or(collection).or(caller.collection());
        Error::unless(
            terms.role != Role::SignIn || collection.is_some(),
            "a sign-in key needs a collection, which holds its users",
        )?;
        Error::unless(
            terms.role != Role::Trainer || collection.is_some(),
            "a trainer key needs a collection, whose people it may erase",
        )?;
        if collection.is_some_and(|name| !caller.sees(name)) {
            caller.check_unbound()?;
        }
        let write = self.database.write_as(caller).await?;
        if let Some(name) = collection {
            self.collections.get(name)?;
        }
        let row = new_row(names::new_id(), collection, &terms, write.now());
        self.issue(write, Action::KeyCreate, row).await
    }

    /// Its secret stays as it is.
    pub async fn set_door(&self, caller: &Caller, id: &str, door: Option<String>) -> Result<Arc<Key>> {
        let mut write = self.database.write_as(caller).await?;
        let key = self.changeable(caller, id)?;
        if let Some(name) = &door {
            self.door_for(caller, key.terms.role, key.collection.as_deref(), name)?;
        }
        keys::set_terms(&mut write.db, id, &encoding::to_json(&Terms { door, ..key.terms.clone() })).await?;
        write.changed(Change::Keys);
        write.audit(Entry { collection: key.collection.as_deref(), detail: Some(id), ..Entry::new(Action::KeyChange) });
        write.commit().await?;
        self.get(caller, id)
    }

    /// Gives a key a new secret. The old one stops working at once.
    pub async fn rotate(&self, caller: &Caller, id: &str) -> Result<IssuedKey> {
        let mut write = self.database.write_as(caller).await?;
        check_not_longer(caller, &self.changeable(caller, id)?.terms)?;
        let row = keys::find(&mut write.db, id).await?.ok_or(Error::NotFound(Resource::Key))?;
        self.issue(write, Action::KeyRotate, row).await
    }

    pub async fn revoke(&self, caller: &Caller, id: &str) -> Result<()> {
        let mut write = self.database.write_as(caller).await?;
        let key = self.changeable(caller, id)?;
        keys::revoke(&mut write.db, id, self.clock.now()).await?;
        write.changed(Change::Keys);
        write.audit(Entry { collection: key.collection.as_deref(), detail: Some(id), ..Entry::new(Action::KeyRevoke) });
        write.commit().await
    }

    /// Stores when each key was last used, and forgets the tokens that have run out.
    pub async fn tidy(&self) -> Result<()> {
        let mut write = self.database.write().await?;
        for key in self.keyring.all() {
            keys::mark_used(&mut write.db, &key.id, key.last_used().unwrap_or(0)).await?;
        }
        keys::expire_tokens(&mut write.db, self.clock.settled_now()).await?;
        write.commit().await
    }

    async fn issue(&self, mut write: Write, action: Action, row: KeyRow) -> Result<IssuedKey> {
        let secret = Secret::new(KEY_PREFIX);
        let id = row.id.clone();
        write.audit(Entry { collection: row.collection.as_deref(), detail: Some(&id), ..Entry::new(action) });
        keys::put(&mut write.db, KeyRow { hash: secret.hash(), ..row }).await?;
        write.changed(Change::Keys);
        write.commit().await?;
        let key = self.keyring.by_id(&id).ok_or(Error::NotFound(Resource::Key))?;
        Ok(IssuedKey { key, secret: secret.0 })
    }

    fn door_for(&self, caller: &Caller, role: Role, collection: Option<&str>, name: &str) -> Result<Arc<Door>> {
        Error::unless(role == Role::Device, "only a device key can name a door")?;
        let door = self
            .doors
            .find(name)
            .filter(|door| caller.sees(&door.collection))
            .ok_or(Error::NotFound(Resource::Door))?;
        Error::unless(
            collection.is_none_or(|own| own == door.collection),
            "the door is of another collection than the key",
        )?;
        Ok(door)
    }

    fn changeable(&self, caller: &Caller, id: &str) -> Result<Arc<Key>> {
        let key = self.get(caller, id)?;
        if id == first::ID {
            return Err(Error::InUse("the first admin key is replaced on the host, with `eigengate keys reset-admin`"));
        }
        Ok(key)
    }
}

fn check_not_longer(caller: &Caller, terms: &Terms) -> Result<()> {
    let end = |terms: &Terms| terms.expires.unwrap_or(i64::MAX);
    if end(terms) > end(&caller.key.terms) {
        return Err(Error::Forbidden("hand out a key that outlasts it"));
    }
    Ok(())
}

/// With no hash yet.
fn new_row(id: String, collection: Option<&str>, terms: &Terms, created: i64) -> KeyRow {
    let collection = collection.map(Into::into);
    KeyRow { id, hash: String::new(), collection, terms: encoding::to_json(terms), created, last_used: None }
}
