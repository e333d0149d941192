//! The subjects of one collection: their names, their access and their vectors.

use std::collections::BTreeMap;

use engine::gallery::Gallery;
use engine::model::{Embedding, Model};

use super::Access;
use crate::service::names::{Name, SubjectId};

pub struct People {
    gallery: Gallery<SubjectId>,
    // Trees, since a hash table would stop every door while it grew.
    ids: BTreeMap<Name, SubjectId>,
    entries: BTreeMap<SubjectId, Entry>,
}

struct Entry {
    name: Name,
    /// `None` for the default, which nearly everyone has.
    access: Option<Box<Access>>,
}

impl People {
    pub fn new(model: &Model) -> Self {
        Self { gallery: Gallery::new(model), ids: BTreeMap::new(), entries: BTreeMap::new() }
    }

    pub fn gallery(&self) -> &Gallery<SubjectId> {
        &self.gallery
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

    /// In the order of their names.
    pub fn all(&self) -> impl Iterator<Item = (&Name, SubjectId)> {
        self.ids.iter().map(|(name, &id)| (name, id))
    }

    pub fn allows(&self, id: SubjectId, now: i64, door_groups: &[String]) -> bool {
        let Some(entry) = self.entries.get(&id) else { return false };
        entry.access.as_deref().unwrap_or(&Access::default()).allows(now, door_groups)
    }

    pub fn insert(&mut self, id: SubjectId, name: Name, access: Access) {
        self.ids.insert(name.clone(), id);
        self.entries.insert(id, Entry { name, access: (access != Access::default()).then(|| Box::new(access)) });
    }

    pub fn add_sample(&mut self, id: SubjectId, sample: &Embedding) {
        self.gallery.add(id, sample);
    }

    pub fn remove(&mut self, id: SubjectId) {
        let Some(entry) = self.entries.remove(&id) else { return };
        // Another subject may have been given its name already.
        if self.ids.get(&entry.name) == Some(&id) {
            self.ids.remove(&entry.name);
        }
        self.gallery.remove(&id);
    }
}
