//! Who may pass where, and when.

use std::sync::{Arc, LazyLock};

use crate::service::clock::timestamp;
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Access, Door, DoorState, DoorTable, DoorTerms, Key, Period, Site};
use crate::service::reason::Bar;

/// Where frames come from: a door's camera, or a device key, which may name a door.
#[derive(Clone)]
pub struct Entrance {
    pub door: Option<Arc<Door>>,
    pub key: Option<Arc<Key>>,
    pub collection: String,
}

impl Entrance {
    pub fn of_camera(door: Arc<Door>) -> Self {
        Self { collection: door.collection.clone(), door: Some(door), key: None }
    }

    /// A key whose door is gone opens nothing, since the default rule may be looser than that door's was.
    pub fn of_key(key: &Arc<Key>, collection: &str, table: &DoorTable) -> Result<Self> {
        let door = match &key.terms.door {
            Some(name) => Some(
                table.find(name).filter(|door| door.collection == collection).ok_or(Error::NotFound(Resource::Door))?,
            ),
            None => None,
        };
        Ok(Self { door, key: Some(key.clone()), collection: collection.into() })
    }

    /// What its tracks and its lockouts are kept under.
    pub fn id(&self) -> &str {
        self.key.as_ref().map(|key| &key.id).or(self.door.as_ref().map(|door| &door.id)).map_or("", String::as_str)
    }

    pub fn terms(&self) -> &DoorTerms {
        static DEFAULT: LazyLock<DoorTerms> = LazyLock::new(DoorTerms::default);
        self.door.as_ref().map_or(&DEFAULT, |door| &door.terms)
    }

    pub fn entry(&self, action: Action) -> Entry<'_> {
        Entry {
            key: self.key.as_ref().map(|key| key.id.as_str()),
            door: self.door.as_ref().map(|door| door.name.as_str()),
            ..Entry::new(action).within(&self.collection)
        }
    }

    /// Why a subject may not pass now, whatever card is shown.
    pub fn bar(&self, access: &Access, now: i64, site: &Site) -> Option<Bar> {
        let DoorTerms { groups, schedule, state, .. } = self.terms();
        if *state == DoorState::LockedDown {
            return Some(Bar::LockedDown);
        }
        let of_key = self.key.as_ref().map_or(&[][..], |key| &key.terms.groups);
        if let Some(bar) = access.bar(now, of_key) {
            return Some(bar);
        }
        if (groups.is_empty() && schedule.is_empty()) || access.is_in_any(groups) {
            return None;
        }
        let is_theirs = |period: &&Period| period.groups.is_empty() || access.is_in_any(&period.groups);
        let local = site.zone().to_datetime(timestamp(now));
        let theirs: Vec<_> = schedule.iter().filter(is_theirs).collect();
        if theirs.iter().any(|period| period.covers(local, &site.settings.holidays)) {
            None
        } else if theirs.is_empty() {
            Some(Bar::Group)
        } else {
            Some(Bar::Schedule)
        }
    }
}
