//! All that a decision needs, so that none waits for the database.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arc_swap::ArcSwap;
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};

use super::{Access, Caller, Error, Key, Name, Result, Service, SubjectId};
use crate::gallery::{Drift, Gallery, Policy};
use crate::model::Model;
use crate::store::lockouts::Lockout;

pub const DEFAULT_COLLECTION: &str = "default";

#[derive(Default)]
pub struct Memory {
    pub collections: RwLock<BTreeMap<String, Arc<Collection>>>,
    /// By the hash of the secret, whose equality takes constant time.
    pub keys: ArcSwap<HashMap<blake3::Hash, Arc<Key>>>,
    pub lockouts: Mutex<HashMap<String, Lockout>>,
}

/// A new model makes a new `Collection`, so the vectors in one always fit its model.
pub struct Collection {
    pub name: String,
    pub created: i64,
    pub model: Arc<Model>,
    pub settings: RwLock<Settings>,
    pub people: RwLock<People>,
    pub drift: Mutex<Drift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub false_match_rate: f64,
    pub threshold: Option<f32>,
    pub keep_crops: bool,
    /// Agreeing frames that identify needs for a door event.
    pub door_frames: u32,
}

pub struct People {
    pub gallery: Gallery<SubjectId>,
    // Trees, since a hash table would stop every door while it grew.
    ids: BTreeMap<Name, SubjectId>,
    entries: BTreeMap<SubjectId, Entry>,
}

struct Entry {
    name: Name,
    /// `None` for the default, which nearly everyone has.
    access: Option<Box<Access>>,
}

impl Default for Settings {
    fn default() -> Self {
        let Policy { false_match_rate, threshold } = Policy::default();
        Self { false_match_rate, threshold, keep_crops: true, door_frames: 3 }
    }
}

impl Collection {
    pub fn policy(&self) -> Policy {
        let Settings { false_match_rate, threshold, .. } = *self.settings.read();
        Policy { false_match_rate, threshold }
    }
}

impl People {
    pub fn new(model: &Model) -> Self {
        Self { gallery: Gallery::new(model), ids: BTreeMap::new(), entries: BTreeMap::new() }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn id(&self, name: &Name) -> Option<SubjectId> {
        self.ids.get(name).copied()
    }

    pub fn name(&self, id: SubjectId) -> Option<Name> {
        self.entries.get(&id).map(|entry| entry.name.clone())
    }

    pub fn all(&self) -> impl Iterator<Item = (&Name, SubjectId)> {
        self.ids.iter().map(|(name, &id)| (name, id))
    }

    pub fn allows(&self, id: SubjectId, now: i64, door_groups: &[String]) -> bool {
        self.entries
            .get(&id)
            .is_some_and(|entry| entry.access.as_deref().unwrap_or(&Access::default()).allows(now, door_groups))
    }

    pub fn insert(&mut self, id: SubjectId, name: Name, access: Access) {
        self.ids.insert(name.clone(), id);
        self.entries.insert(id, Entry { name, access: (access != Access::default()).then(|| Box::new(access)) });
    }

    pub fn remove(&mut self, id: SubjectId) {
        if let Some(entry) = self.entries.remove(&id) {
            self.ids.remove(&entry.name);
            self.gallery.remove(&id);
        }
    }
}

impl Service {
    /// The one named, or the caller's own, or the default. To a bound key, no other exists.
    pub(super) fn collection(&self, caller: &Caller, name: Option<&str>) -> Result<Arc<Collection>> {
        let name = name.or(caller.collection()).unwrap_or(DEFAULT_COLLECTION);
        self.collection_named(name).ok().filter(|_| caller.sees(name)).ok_or(Error::NotFound("collection"))
    }

    pub(super) fn collection_named(&self, name: &str) -> Result<Arc<Collection>> {
        self.memory.collections.read().get(name).cloned().ok_or(Error::NotFound("collection"))
    }
}
