//! The collections that are being served.

use std::collections::BTreeMap;
use std::sync::Arc;

use engine::gallery::{Drift, Policy};
use engine::model::{Embedding, Framing, Model};
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::{Caller, People, Search};
use crate::service::error::{Error, Resource, Result};
use crate::service::names::{Name, SubjectId};
use crate::store::collections::CollectionRow;

pub const DEFAULT_COLLECTION: &str = "default";

/// A new model makes a new `Collection`, so the vectors in one always fit its model.
pub struct Collection {
    pub name: String,
    pub created: i64,
    pub model: Arc<Model>,
    settings: RwLock<Settings>,
    people: RwLock<People>,
    drift: Mutex<Drift>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub false_match_rate: f64,
    pub threshold: Option<f32>,
    pub keep_crops: bool,
    /// Agreeing frames that identify needs for a door event.
    pub door_frames: u32,
    /// The smallest face to look for, in pixels, where a request or a door does not say.
    pub min_face: Option<u32>,
    /// Whether live visits that clearly match add samples.
    pub learn: bool,
    /// Counts the changes to these, and to the model.
    pub revision: i64,
}

#[derive(Default)]
pub struct Registry(RwLock<BTreeMap<String, Arc<Collection>>>);

impl Default for Settings {
    fn default() -> Self {
        let Policy { false_match_rate, threshold } = Policy::default();
        Self {
            false_match_rate,
            threshold,
            keep_crops: true,
            door_frames: 3,
            min_face: None,
            learn: false,
            revision: 0,
        }
    }
}

impl Settings {
    pub fn stored(row: &CollectionRow) -> Self {
        Self {
            false_match_rate: row.false_match_rate,
            threshold: row.threshold.map(|mse| mse as f32),
            keep_crops: row.keep_crops,
            door_frames: row.door_frames as u32,
            min_face: row.min_face.map(|pixels| pixels as u32),
            learn: row.learn,
            revision: row.revision,
        }
    }
}

impl Collection {
    pub fn new(row: &CollectionRow, model: Arc<Model>, people: People) -> Self {
        Self {
            name: row.name.clone(),
            created: row.created,
            model,
            settings: RwLock::new(Settings::stored(row)),
            people: RwLock::new(people),
            drift: Mutex::default(),
        }
    }

    pub fn settings(&self) -> Settings {
        *self.settings.read()
    }

    pub fn set_settings(&self, settings: Settings) {
        *self.settings.write() = settings;
    }

    pub fn policy(&self) -> Policy {
        let Settings { false_match_rate, threshold, .. } = self.settings();
        Policy { false_match_rate, threshold }
    }

    /// A request's framing, with this collection's settings for what it leaves open.
    pub fn framing(&self, asked: Framing) -> Framing {
        Framing { min_face: asked.min_face.or(self.settings().min_face.map(|pixels| pixels as f32)), ..asked }
    }

    /// Reads the whole directory, and lets doors in between its blocks.
    pub fn search(&self, mut search: Search, is_wanted: impl Fn(&People, SubjectId) -> bool) -> Vec<(Name, SubjectId)> {
        for block in 0.. {
            let people = self.people();
            if !people.directory().search(block, &mut search, |id| is_wanted(&people, id)) {
                break;
            }
        }
        search.found().collect()
    }

    /// Doors may wait behind this, so hold it briefly.
    pub fn people(&self) -> RwLockReadGuard<'_, People> {
        self.people.read()
    }

    pub fn people_mut(&self) -> RwLockWriteGuard<'_, People> {
        self.people.write()
    }

    pub fn subject_id(&self, name: &Name) -> Result<SubjectId> {
        self.people().id(name).ok_or(Error::NotFound(Resource::Subject))
    }

    /// Whether two frames of one track may be of one person.
    pub fn are_alike(&self, first: &Embedding, second: &Embedding) -> bool {
        self.people().gallery().are_alike(first, second, &self.policy())
    }

    pub fn drift(&self) -> Drift {
        *self.drift.lock()
    }

    pub fn observe_probe(&self, people: &People, probe: &Embedding) {
        self.drift.lock().observe(people.gallery(), probe);
    }
}

impl Drop for Collection {
    /// Freeing a million people takes a good part of a second, and the last holder may be a door's request.
    fn drop(&mut self) {
        const MANY: usize = 10_000;
        if self.people.get_mut().count() > MANY {
            let people = std::mem::replace(self.people.get_mut(), People::new(&self.model));
            std::thread::spawn(move || drop(people));
        }
    }
}

impl Registry {
    /// The one named, or the caller's own, or the default. To a bound key, no other exists.
    pub fn for_caller(&self, caller: &Caller, name: Option<&str>) -> Result<Arc<Collection>> {
        let name = name.or(caller.collection()).unwrap_or(DEFAULT_COLLECTION);
        self.find(name).filter(|_| caller.sees(name)).ok_or(Error::NotFound(Resource::Collection))
    }

    pub fn get(&self, name: &str) -> Result<Arc<Collection>> {
        self.find(name).ok_or(Error::NotFound(Resource::Collection))
    }

    pub fn find(&self, name: &str) -> Option<Arc<Collection>> {
        self.0.read().get(name).cloned()
    }

    /// In the order of their names.
    pub fn all(&self) -> Vec<Arc<Collection>> {
        self.0.read().values().cloned().collect()
    }

    pub fn using_model(&self, id: &str) -> Vec<Arc<Collection>> {
        self.0.read().values().filter(|collection| collection.model.id() == id).cloned().collect()
    }

    pub fn insert(&self, collection: Arc<Collection>) {
        self.0.write().insert(collection.name.clone(), collection);
    }

    pub fn remove(&self, name: &str) {
        self.0.write().remove(name);
    }

    pub fn replace_all(&self, collections: Vec<Collection>) {
        let by_name = collections.into_iter().map(|collection| (collection.name.clone(), Arc::new(collection)));
        *self.0.write() = by_name.collect();
    }
}
