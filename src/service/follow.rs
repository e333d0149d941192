//! Applies the change log to memory: after a local write, and after another replica's.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use futures_util::TryStreamExt;
use tokio::sync::watch;

use super::memory::{Collection, People};
use super::{Access, Error, Key, Name, Result, Service, SubjectId, encoding};
use crate::store::changes::{self, Change};
use crate::store::collections::{self, CollectionRow};
use crate::store::subjects::{self, Among, Brief};
use crate::store::{self, Db, keys, lockouts, samples};

#[derive(Default)]
pub struct Follower {
    /// The last entry applied. `None` until the first load.
    applied: tokio::sync::Mutex<Option<i64>>,
    /// When memory was last known to equal the database.
    confirmed: parking_lot::Mutex<Option<Instant>>,
    pub last_event: watch::Sender<i64>,
}

impl Service {
    /// A replica that has long been cut off may not know that somebody was removed.
    pub fn check_ready(&self) -> Result<()> {
        let is_recent =
            |confirmed: Instant| !self.store.is_shared() || confirmed.elapsed() <= self.config.offline_grace;
        self.follower.confirmed.lock().is_some_and(is_recent).then_some(()).ok_or(Error::Offline)
    }

    /// Catches up, unless entry `known_last` is already applied.
    pub(super) async fn follow(&self, known_last: Option<i64>) -> Result<()> {
        let mut applied = self.follower.applied.lock().await;
        if known_last.is_some() && *applied == known_last {
            return Ok(());
        }
        let (began, mut db) = (Instant::now(), self.store.snapshot().await?);
        let site = store::site(&mut db).await?;
        match *applied {
            Some(seen) if seen == site.last_change => {}
            Some(seen) => match changes::since(&mut db, &site, seen).await? {
                Some(changes) => self.apply(&mut db, changes, seen).await?,
                None => self.reload(&mut db).await?,
            },
            None => self.reload(&mut db).await?,
        }
        *applied = Some(site.last_change);
        *self.follower.confirmed.lock() = Some(began);
        self.follower.last_event.send_if_modified(|last| std::mem::replace(last, site.last_event) != site.last_event);
        Ok(())
    }

    async fn reload(&self, db: &mut Db) -> Result<()> {
        self.load_keys(db).await?;
        *self.memory.lockouts.lock() = lockouts::all(db).await?.into_iter().map(|row| (row.id, row.state)).collect();
        let rows = collections::all(db).await?;
        self.memory.collections.write().retain(|name, _| rows.iter().any(|row| row.name == *name));
        for row in rows {
            self.load_collection(db, row).await?;
        }
        Ok(())
    }

    /// Each entry only says what to read again, so applying one twice does no harm.
    async fn apply(&self, db: &mut Db, changes: Vec<Change>, seen: i64) -> Result<()> {
        let mut subjects = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            match change {
                Change::Collection(name) => match collections::find(db, &name).await? {
                    Some(row) => self.load_collection(db, row).await?,
                    None => drop(self.memory.collections.write().remove(&name)),
                },
                Change::Settings(name) => {
                    if let (Some(row), Ok(collection)) =
                        (collections::find(db, &name).await?, self.collection_named(&name))
                    {
                        *collection.settings.write() = encoding::from_json(&row.settings)?;
                    }
                }
                Change::Subject { collection, id } => {
                    subjects.entry(collection).or_default().push(SubjectId::stored(&id)?)
                }
                Change::Lockout(id) => match lockouts::find(db, &id).await? {
                    Some(state) => drop(self.memory.lockouts.lock().insert(id, state)),
                    None => drop(self.memory.lockouts.lock().remove(&id)),
                },
                Change::Keys => self.load_keys(db).await?,
            }
        }
        for (name, changed) in subjects {
            if let Ok(collection) = self.collection_named(&name) {
                refresh(db, collection, changed, Among::ChangedSince(seen)).await?;
            }
        }
        Ok(())
    }

    /// The old gallery serves until the new one is whole.
    async fn load_collection(&self, db: &mut Db, row: CollectionRow) -> Result<()> {
        let model = self.load_model(db, &row.model).await?;
        let mut people = People::new(&model);
        let mut briefs = subjects::briefs(db, &row.name, Among::Everyone);
        while let Some(brief) = briefs.try_next().await? {
            let (id, name, access) = entry(brief)?;
            people.insert(id, name, access);
            tokio::task::coop::consume_budget().await;
        }
        drop(briefs);
        let mut vectors = samples::vectors(db, &row.name, Among::Everyone);
        while let Some((subject, blob)) = vectors.try_next().await? {
            people.gallery.add(SubjectId::stored(&subject)?, &encoding::from_blob(&blob, &model)?);
            tokio::task::coop::consume_budget().await;
        }
        let settings = parking_lot::RwLock::new(encoding::from_json(&row.settings)?);
        let collection = Collection {
            name: row.name.clone(),
            created: row.created,
            model,
            settings,
            people: people.into(),
            drift: Default::default(),
        };
        let _replaced = self.memory.collections.write().insert(row.name.clone(), Arc::new(collection));
        Ok(())
    }

    async fn load_keys(&self, db: &mut Db) -> Result<()> {
        let known: HashMap<_, _> = self.memory.keys.load().values().map(|key| (key.id.clone(), key.clone())).collect();
        let load = |row: keys::KeyRow| {
            let hash = row.hash.parse().map_err(|_| Error::Internal("the database holds a damaged key".into()))?;
            let earlier = known.get(&row.id);
            Ok((hash, Arc::new(Key::stored(row, earlier.map(Arc::as_ref))?)))
        };
        self.memory.keys.store(Arc::new(keys::all(db).await?.into_iter().map(load).collect::<Result<_>>()?));
        Ok(())
    }
}

/// Reads first, so that the gallery is locked only for the swap.
async fn refresh(db: &mut Db, collection: Arc<Collection>, changed: Vec<SubjectId>, among: Among) -> Result<()> {
    let briefs: Vec<_> = subjects::briefs(db, &collection.name, among).try_collect().await?;
    let vectors: Vec<_> = samples::vectors(db, &collection.name, among).try_collect().await?;
    let swap = move || {
        let entries = briefs.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        let sample = |(subject, blob): (String, Vec<u8>)| {
            Ok((SubjectId::stored(&subject)?, encoding::from_blob(&blob, &collection.model)?))
        };
        let samples = vectors.into_iter().map(sample).collect::<Result<Vec<_>>>()?;
        let mut people = collection.people.write();
        changed.into_iter().for_each(|id| people.remove(id));
        entries.into_iter().for_each(|(id, name, access)| people.insert(id, name, access));
        samples.iter().for_each(|(id, embedding)| people.gallery.add(*id, embedding));
        Ok(())
    };
    tokio::task::spawn_blocking(swap).await?
}

fn entry((id, name, access, expires): Brief) -> Result<(SubjectId, Name, Access)> {
    Ok((SubjectId::stored(&id)?, Name::stored(&name), Access::stored(access.as_deref(), expires)?))
}
