//! Makes, rotates and revokes keys and enrolment tokens. Only their hashes are stored.

use std::sync::Arc;

use super::caller::TOKEN_PREFIX;
use super::write::Write;
use super::{Caller, Config, Error, Key, Name, Result, Role, Service, Terms, encoding, names, now};
use crate::store::changes::{self, Change};
use crate::store::keys::{self, KeyRow, TokenRow};
use crate::store::{self, Db, Store, events};

pub const MIN_KEY_LENGTH: usize = 16;
/// The id of the admin key that is set up on the host.
const FIRST_KEY: &str = "admin";
const KEY_PREFIX: &str = "egk_";
/// Twice what a camera sends.
const DEVICE_RATE: u32 = 60;

impl Service {
    /// Oldest first.
    pub fn keys(&self, caller: &Caller) -> Vec<Arc<Key>> {
        let is_seen = |key: &&Arc<Key>| caller.collection().is_none_or(|own| key.collection.as_deref() == Some(own));
        let mut keys: Vec<_> = self.memory.keys.load().values().filter(is_seen).cloned().collect();
        keys.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        keys
    }

    pub fn key(&self, caller: &Caller, id: &str) -> Result<Arc<Key>> {
        self.keys(caller).into_iter().find(|key| key.id == id).ok_or(Error::NotFound("key"))
    }

    /// Returns the key and its secret. It reaches no further, and lasts no longer, than the caller's.
    pub async fn create_key(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        terms: Terms,
    ) -> Result<(Key, String)> {
        let terms = Terms {
            name: names::label(&terms.name, "a key's name")?,
            groups: names::groups(&terms.groups)?,
            expires: terms.expires.or(caller.key.terms.expires),
            rate_limit: terms.rate_limit.or((terms.role == Role::Device).then_some(DEVICE_RATE)),
            ..terms
        };
        Error::unless(
            terms.groups.is_empty() || terms.role == Role::Device,
            "only a device key can be limited to groups",
        )?;
        Error::unless(terms.rate_limit != Some(0), "rate_limit must be at least 1")?;
        check_not_longer(caller, &terms)?;
        if collection.is_some_and(|name| !caller.sees(name)) {
            caller.check_unbound()?;
        }
        let mut write = self.write_as(caller).await?;
        let collection = collection.or(caller.collection()).map(|name| self.collection_named(name)).transpose()?;
        let row = key_row(names::new_id(), collection.map(|collection| collection.name.clone()), &terms);
        write.audit(Some(caller), "key.create", row.collection.as_deref(), None);
        issue(write, row).await
    }

    /// Gives a key a new secret. The old one stops working at once.
    pub async fn rotate_key(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<(Key, String)> {
        let mut write = self.write_as(caller).await?;
        let key = self.changeable_key(caller, id)?;
        check_not_longer(caller, &key.terms)?;
        write.audit(Some(caller), "key.rotate", key.collection.as_deref(), None);
        let row = keys::find(&mut write.db, id).await?.ok_or(Error::NotFound("key"))?;
        issue(write, row).await
    }

    pub async fn revoke_key(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<()> {
        let mut write = self.write_as(caller).await?;
        let key = self.changeable_key(caller, id)?;
        keys::revoke(&mut write.db, id).await?;
        write.changed(Change::Keys);
        write.audit(Some(caller), "key.revoke", key.collection.as_deref(), None);
        write.commit().await
    }

    /// Returns the token and when it expires.
    pub async fn create_token(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        subject: &Name,
        seconds: u32,
    ) -> Result<(String, i64)> {
        Error::unless((1..=86_400).contains(&seconds), "a token lasts from 1 to 86400 seconds")?;
        let (mut write, collection) = self.write_in(caller, collection).await?;
        let (secret, expires) = (new_secret(TOKEN_PREFIX), now() + 1000 * i64::from(seconds));
        let (issuer, name) = (caller.key.id.clone(), collection.name.clone());
        keys::insert_token(
            &mut write.db,
            TokenRow { hash: hash(&secret), issuer, collection: name, subject: subject.as_str().into(), expires },
        )
        .await?;
        write.audit(Some(caller), "token.create", Some(&collection.name), collection.people.read().id(subject));
        write.commit().await.map(|()| (secret, expires))
    }

    /// A supplied key replaces the stored one. Otherwise the first replica to get here makes one.
    pub(super) async fn ensure_first_key(&self, write: &mut Write) -> Result<()> {
        let stored = keys::find(&mut write.db, FIRST_KEY).await?.map(|row| row.hash);
        let secret = match &self.config.admin_key {
            Some(supplied) if stored != Some(hash(supplied)) => supplied.clone(),
            None if stored.is_none() => announce_new_key(&self.config)?,
            _ => return Ok(()),
        };
        write.changed(Change::Keys);
        set_first_key(&mut write.db, &secret).await
    }

    fn changeable_key(&self, caller: &Caller, id: &str) -> Result<Arc<Key>> {
        let key = self.key(caller, id)?;
        (id != FIRST_KEY)
            .then_some(key)
            .ok_or(Error::InUse("the first admin key is replaced on the host, with `eigengate keys reset-admin`"))
    }
}

/// Works on the database itself, whether or not a service is running on it.
pub async fn replace_first_key(config: &Config) -> Result<()> {
    let store = Store::open_existing(config.location()).await?;
    let (mut db, mut site) = store.write().await?;
    set_first_key(&mut db, &announce_new_key(config)?).await?;
    changes::append(&mut db, &mut site, vec![Change::Keys]).await?;
    events::append(&mut db, &mut site, vec![super::audit::row(None, None, "key.reset", "ok", None)]).await?;
    store.commit(db, &site).await?;
    store.close().await;
    Ok(())
}

pub(super) fn is_acceptable(secret: &str) -> bool {
    secret.len() >= MIN_KEY_LENGTH
        && secret.trim() == secret
        && secret.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

fn announce_new_key(config: &Config) -> store::Result<String> {
    let secret = new_secret(KEY_PREFIX);
    config.folder.write_admin_key(&secret)?;
    tracing::info!(file = %config.folder.admin_key().display(), "made an admin key");
    Ok(secret)
}

async fn set_first_key(db: &mut Db, secret: &str) -> Result<()> {
    let terms = Terms {
        name: "first admin key".into(),
        role: Role::Admin,
        groups: Vec::new(),
        expires: None,
        rate_limit: None,
    };
    Ok(keys::put(db, KeyRow { hash: hash(secret), ..key_row(FIRST_KEY.into(), None, &terms) }).await?)
}

async fn issue(mut write: Write, row: KeyRow) -> Result<(Key, String)> {
    let secret = new_secret(KEY_PREFIX);
    keys::put(&mut write.db, KeyRow { hash: hash(&secret), ..row.clone() }).await?;
    write.changed(Change::Keys);
    write.commit().await?;
    Ok((Key::stored(row, None)?, secret))
}

fn check_not_longer(caller: &Caller, terms: &Terms) -> Result<()> {
    let end = |terms: &Terms| terms.expires.unwrap_or(i64::MAX);
    (end(terms) <= end(&caller.key.terms)).then_some(()).ok_or(Error::Forbidden("hand out a key that outlasts it"))
}

fn key_row(id: String, collection: Option<String>, terms: &Terms) -> KeyRow {
    KeyRow { id, hash: String::new(), collection, terms: encoding::to_json(terms), created: now(), last_used: None }
}

fn new_secret(prefix: &str) -> String {
    format!("{prefix}{}", base64_simd::URL_SAFE_NO_PAD.encode_to_string(rand::random::<[u8; 32]>()))
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}
