//! Applies the change log to memory: after a local write, and after another replica's.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use parking_lot::RwLock;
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
        let look = async {
            let mut db = self.store.snapshot().await?;
            store::site(&mut db).await.map(|site| (db, site))
        };
        let (began, patience) = (Instant::now(), Duration::from_secs(if self.store.is_shared() { 5 } else { 60 }));
        let (mut db, site) = tokio::time::timeout(patience, look).await.map_err(|_| Error::Offline)??;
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
        let loaded = self.load(db, rows, Among::Everyone).await?;
        let _replaced = std::mem::replace(&mut *self.memory.collections.write(), loaded);
        Ok(())
    }

    /// Each entry only says what to read again, so applying one twice does no harm.
    async fn apply(&self, db: &mut Db, changes: Vec<Change>, seen: i64) -> Result<()> {
        let mut subjects = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            match change {
                Change::Collection(name) => match collections::find(db, &name).await? {
                    Some(row) => {
                        let mut loaded = self.load(db, vec![row], Among::Collection(&name)).await?;
                        let _replaced = loaded
                            .pop_first()
                            .and_then(|(name, new)| self.memory.collections.write().insert(name, new));
                    }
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
                refresh(db, collection, changed, Among::ChangedSince(&name, seen)).await?;
            }
        }
        Ok(())
    }

    /// Builds galleries beside those that are serving. `among` must be the subjects of `rows`.
    async fn load(
        &self,
        db: &mut Db,
        rows: Vec<CollectionRow>,
        among: Among<'_>,
    ) -> Result<BTreeMap<String, Arc<Collection>>> {
        let mut loading = Vec::<Collection>::new();
        for CollectionRow { name, model, settings, created } in rows {
            let model = match loading.iter().find(|other| other.model.id() == model) {
                Some(other) => other.model.clone(),
                None => self.load_model(db, &model).await?,
            };
            let (settings, people) = (RwLock::new(encoding::from_json(&settings)?), People::new(&model).into());
            loading.push(Collection { name, created, model, settings, people, drift: Default::default() });
        }
        let places: HashMap<_, _> =
            loading.iter().enumerate().map(|(place, collection)| (collection.name.clone(), place)).collect();
        let stray = || Error::Internal("the database holds a row that belongs to nothing".into());
        let (mut homes, mut briefs) = (HashMap::new(), subjects::briefs(db, among));
        while let Some(brief) = briefs.try_next().await? {
            let (place, (id, name, access)) = (*places.get(&brief.1).ok_or_else(stray)?, entry(brief)?);
            loading[place].people.get_mut().insert(id, name, access);
            homes.insert(id, place);
            tokio::task::coop::consume_budget().await;
        }
        drop(briefs);
        let mut vectors = samples::vectors(db, among);
        while let Some((subject, blob)) = vectors.try_next().await? {
            let id = SubjectId::stored(&subject)?;
            let Collection { people, model, .. } = &mut loading[*homes.get(&id).ok_or_else(stray)?];
            people.get_mut().gallery.add(id, &encoding::from_blob(&blob, model)?);
            tokio::task::coop::consume_budget().await;
        }
        Ok(loading.into_iter().map(|collection| (collection.name.clone(), Arc::new(collection))).collect())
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
async fn refresh(db: &mut Db, collection: Arc<Collection>, changed: Vec<SubjectId>, among: Among<'_>) -> Result<()> {
    let briefs: Vec<_> = subjects::briefs(db, among).try_collect().await?;
    let vectors: Vec<_> = samples::vectors(db, among).try_collect().await?;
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

fn entry((id, _, name, access, expires): Brief) -> Result<(SubjectId, Name, Access)> {
    Ok((SubjectId::stored(&id)?, Name::stored(&name), Access::stored(access.as_deref(), expires)?))
}
