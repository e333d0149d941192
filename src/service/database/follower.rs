//! Applies the change log to memory: after a local write, and after another replica's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use engine::model::Model;
use parking_lot::Mutex;

use super::loading;
use crate::service::clock::{Clock, Moment, millis};
use crate::service::error::Result;
use crate::service::events::{EventLog, STALE_AFTER};
use crate::service::memory::{Collection, Memory, People, Settings};
use crate::service::names::SubjectId;
use crate::store::changes::{self, Change};
use crate::store::collections::{self, CollectionRow};
use crate::store::subjects::Among;
use crate::store::{self, Db, Site, Store, doors, events, keys, lockouts, webhooks};

pub struct Follower {
    store: Arc<Store>,
    memory: Memory,
    events: Arc<EventLog>,
    clock: Arc<Clock>,
    /// The site's row as it was when it was last applied. `None` until the first load.
    applied: tokio::sync::Mutex<Option<Site>>,
    /// When memory was last known to equal the database.
    confirmed: Mutex<Moment>,
    prepared: Mutex<Option<Prepared>>,
}

/// A collection's gallery under its next model, built beforehand.
pub struct Prepared {
    pub collection: String,
    pub model: Arc<Model>,
    pub people: People,
    /// It holds at least the changes up to this entry of the log.
    pub as_of: i64,
}

impl Follower {
    pub fn new(store: Arc<Store>, memory: Memory, events: Arc<EventLog>, clock: Arc<Clock>) -> Self {
        let confirmed = Mutex::new(clock.moment());
        Self { store, memory, events, clock, applied: Default::default(), confirmed, prepared: Mutex::default() }
    }

    /// How long ago memory was last known to equal the database.
    pub fn age(&self) -> Duration {
        self.clock.elapsed(*self.confirmed.lock())
    }

    pub fn is_busy(&self) -> bool {
        self.applied.try_lock().is_err()
    }

    pub fn offer(&self, prepared: Option<Prepared>) {
        *self.prepared.lock() = prepared;
    }

    /// Does nothing if entry `known_last` is the last one applied.
    pub async fn catch_up(&self, known_last: Option<i64>) -> Result<()> {
        let mut applied = self.applied.lock().await;
        let seen = applied.as_ref().map(|site| site.last_change);
        if known_last.is_some() && seen == known_last {
            return Ok(());
        }
        let began = self.clock.moment();
        let mut db = self.store.snapshot().await?;
        let site = store::site(&mut db).await?;
        if seen != Some(site.last_change) {
            match seen {
                Some(seen) => match changes::since(&mut db, &site, seen).await? {
                    Some(changes) => self.apply(&mut db, &site, changes, seen).await?,
                    None => self.reload(&mut db).await?,
                },
                None => self.reload(&mut db).await?,
            }
        }
        if applied.as_ref().is_none_or(|before| before.last_event != site.last_event) {
            // Door events come from other replicas, or from this site's last process.
            let doors = if self.store.is_shared() || applied.is_none() {
                events::doors_since(&mut db, self.clock.now() - millis(STALE_AFTER)).await?
            } else {
                Vec::new()
            };
            self.events.catch_up(site.last_event, doors, !self.store.is_shared());
        }
        // A first load may take longer than the grace time, and what follows it is quick.
        *self.confirmed.lock() = if applied.is_none() { self.clock.moment() } else { began };
        *applied = Some(site);
        Ok(())
    }

    async fn reload(&self, db: &mut Db) -> Result<()> {
        self.memory.keys.replace(keys::all(db).await?, keys::revoked(db).await?)?;
        self.memory.lockouts.load(None, lockouts::all(db).await?);
        self.memory.webhooks.replace(webhooks::all(db).await?)?;
        self.load_doors(db).await?;
        let rows = collections::all(db).await?;
        let loaded = loading::collections(db, &self.memory.collections, &rows, Among::Everyone).await?;
        self.memory.collections.replace_all(loaded);
        Ok(())
    }

    /// Each entry only says what to read again, so applying one twice does no harm.
    async fn apply(&self, db: &mut Db, site: &Site, changes: BTreeSet<Change>, seen: i64) -> Result<()> {
        let registry = &self.memory.collections;
        // A revocation must not wait for a gallery.
        if changes.contains(&Change::Keys) {
            self.memory.keys.replace(keys::all(db).await?, keys::revoked(db).await?)?;
        }
        if changes.contains(&Change::Doors) {
            self.load_doors(db).await?;
        }
        for change in &changes {
            match change {
                Change::Collection(name) => match collections::find(db, name).await? {
                    Some(row) => registry.insert(self.load_collection(db, site, row).await?),
                    None => registry.remove(name),
                },
                Change::Settings(name) => {
                    if let Some((row, collection)) = collections::find(db, name).await?.zip(registry.find(name)) {
                        collection.set_settings(Settings::stored(&row));
                    }
                }
                Change::Lockout(claim) => self.memory.lockouts.load(Some(claim), lockouts::of_claim(db, claim).await?),
                Change::Webhooks => self.memory.webhooks.replace(webhooks::all(db).await?)?,
                Change::Credential { door, hash, time } => {
                    self.memory.doors.present(door, hash.clone(), self.clock.to_moment(*time))
                }
                Change::Keys | Change::Doors | Change::Subject { .. } => {}
            }
        }
        for (name, changed) in changed_subjects(&changes)? {
            if let Some(collection) = registry.find(name) {
                loading::refresh(db, collection, changed, seen).await?;
            }
        }
        Ok(())
    }

    async fn load_doors(&self, db: &mut Db) -> Result<()> {
        self.memory.doors.replace(doors::all(db).await?, doors::settings(db).await?)
    }

    /// Builds it beside the one that is serving, or brings up to date the one that was prepared.
    async fn load_collection(&self, db: &mut Db, site: &Site, row: CollectionRow) -> Result<Arc<Collection>> {
        let is_for_it = |prepared: &mut Prepared| prepared.collection == row.name && prepared.model.id() == row.model;
        let prepared = self.prepared.lock().take_if(is_for_it);
        if let Some(prepared) = prepared
            && let Some(changes) = changes::since(db, site, prepared.as_of).await?
        {
            let collection = Arc::new(Collection::new(&row, prepared.model, prepared.people));
            let changed = changed_subjects(&changes)?.remove(row.name.as_str()).unwrap_or_default();
            loading::refresh(db, collection.clone(), changed, prepared.as_of).await?;
            return Ok(collection);
        }
        let rows = [row];
        let mut loaded =
            loading::collections(db, &self.memory.collections, &rows, Among::Collection(&rows[0].name)).await?;
        Ok(Arc::new(loaded.remove(0)))
    }
}

/// The subjects that these changes name, under the name of their collection.
fn changed_subjects(changes: &BTreeSet<Change>) -> Result<BTreeMap<&str, Vec<SubjectId>>> {
    let mut subjects = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        if let Change::Subject { collection, id } = change {
            subjects.entry(collection.as_str()).or_default().push(SubjectId::stored(id)?);
        }
    }
    Ok(subjects)
}
