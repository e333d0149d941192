//! The subjects of one collection: their names, their access and their vectors.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use engine::gallery::Gallery;
use engine::model::Model;

use super::Access;
use super::directory::Directory;
use crate::service::names::{self, Labels, Name, SubjectId};

pub struct People {
    gallery: Gallery<SubjectId>,
    // Trees, since a hash table would stop every door while it grew.
    ids: BTreeMap<Name, SubjectId>,
    entries: BTreeMap<SubjectId, Entry>,
    directory: Directory,
    /// By [`names::group_key`].
    groups: BTreeMap<String, Group>,
}

struct Group {
    spelling: String,
    members: usize,
}

struct Entry {
    name: Name,
    /// `None` for the default, which nearly everyone has.
    access: Option<Box<Access>>,
    /// Likewise.
    labels: Option<Box<Labels>>,
    directory_block: u32,
}

impl People {
    pub fn new(model: &Model) -> Self {
        Self {
            gallery: Gallery::new(model),
            ids: BTreeMap::new(),
            entries: BTreeMap::new(),
            directory: Directory::default(),
            groups: BTreeMap::new(),
        }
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

    pub fn labels(&self, id: SubjectId) -> Labels {
        self.entries.get(&id).and_then(|entry| entry.labels.as_deref()).cloned().unwrap_or_default()
    }

    pub(super) fn directory(&self) -> &Directory {
        &self.directory
    }

    /// In the order of their names' bytes.
    pub fn all(&self) -> impl Iterator<Item = (&Name, SubjectId)> {
        self.ids.iter().map(|(name, &id)| (name, id))
    }

    pub fn access(&self, id: SubjectId) -> Option<&Access> {
        static DEFAULT: LazyLock<Access> = LazyLock::new(Access::default);
        self.entries.get(&id).map(|entry| entry.access.as_deref().unwrap_or(&DEFAULT))
    }

    /// Those that anybody is in.
    pub fn groups(&self) -> impl Iterator<Item = &String> {
        self.groups.values().map(|group| &group.spelling)
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.groups.contains_key(&names::group_key(name))
    }

    pub fn insert(&mut self, id: SubjectId, name: Name, labels: Labels, access: Access) {
        for spelling in &access.groups {
            let new = || Group { spelling: spelling.clone(), members: 0 };
            self.groups.entry(names::group_key(spelling)).or_insert_with(new).members += 1;
        }
        self.ids.insert(name.clone(), id);
        let entry = Entry {
            directory_block: self.directory.insert(id, &name, &labels),
            name,
            access: (access != Access::default()).then(|| Box::new(access)),
            labels: (labels != Labels::default()).then(|| Box::new(labels)),
        };
        self.entries.insert(id, entry);
    }

    pub fn gallery_mut(&mut self) -> &mut Gallery<SubjectId> {
        &mut self.gallery
    }

    pub fn remove(&mut self, id: SubjectId) {
        let Some(entry) = self.entries.remove(&id) else { return };
        for key in entry.access.iter().flat_map(|access| &access.groups).map(|name| names::group_key(name)) {
            if let Some(group) = self.groups.remove(&key).filter(|group| group.members > 1) {
                self.groups.insert(key, Group { members: group.members - 1, ..group });
            }
        }
        // Another subject may have been given its name already.
        if self.ids.get(&entry.name) == Some(&id) {
            self.ids.remove(&entry.name);
        }
        self.directory.remove(id, entry.directory_block);
        self.gallery.remove(&id);
    }
}
