//! The admin key that is set up on the host.

use super::secret::{KEY_PREFIX, Secret};
use super::{Keys, new_row};
use crate::service::config::Config;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry, GAP};
use crate::service::memory::{Role, Terms};
use crate::store::changes::{self, Change};
use crate::store::events::{self, EventRow};
use crate::store::keys::{self, KeyRow};
use crate::store::{Db, Store};

pub const ID: &str = "admin";
const LEAST_LENGTH: usize = 16;

pub fn check_supplied(secret: &str) -> Result<()> {
    let is_printable = secret.trim() == secret && secret.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    Error::unless(
        secret.len() >= LEAST_LENGTH && is_printable,
        &format!("the admin key must be at least {LEAST_LENGTH} characters of printable ASCII"),
    )
}

impl Keys {
    /// A supplied key replaces the stored one. Otherwise the first replica to get here makes one.
    pub async fn ensure_first_key(&self, config: &Config) -> Result<()> {
        let is_in_place = || match &config.admin_key {
            Some(supplied) => self.keyring.by_hash(&blake3::hash(supplied.as_bytes())).is_some_and(|key| key.id == ID),
            None => self.keyring.by_id(ID).is_some(),
        };
        if is_in_place() {
            return Ok(());
        }
        let mut write = self.database.write().await?;
        if is_in_place() {
            return Ok(());
        }
        let secret = match &config.admin_key {
            Some(supplied) => Secret(supplied.clone()),
            None => announce_new_key(config)?,
        };
        store_key(&mut write.db, &secret, config).await?;
        write.changed(Change::Keys);
        write.commit().await
    }
}

/// Works on the database itself, whether or not a service is running on it.
pub async fn replace_first_key(config: &Config) -> Result<()> {
    let store = Store::open_existing(config.location()).await?;
    let (mut db, mut site) = store.write().await?;
    store_key(&mut db, &announce_new_key(config)?, config).await?;
    changes::append(&mut db, &mut site, vec![Change::Keys]).await?;
    site.last_event += GAP + 1;
    let event = EventRow { seq: site.last_event, ..Entry::new(Action::KeyReset).into_row(config.clock.now()) };
    events::insert(&mut db, vec![event]).await?;
    store.commit(db, &site).await?;
    store.close().await;
    Ok(())
}

fn announce_new_key(config: &Config) -> Result<Secret> {
    let secret = Secret::new(KEY_PREFIX);
    config.folder.write_admin_key(&secret.0)?;
    tracing::info!(file = %config.folder.admin_key().display(), "made an admin key");
    Ok(secret)
}

async fn store_key(db: &mut Db, secret: &Secret, config: &Config) -> Result<()> {
    let terms = Terms {
        name: "first admin key".into(),
        role: Role::Admin,
        groups: Vec::new(),
        door: None,
        expires: None,
        rate_limit: None,
    };
    Ok(keys::put(db, KeyRow { hash: secret.hash(), ..new_row(ID.into(), None, &terms, config.clock.now()) }).await?)
}
