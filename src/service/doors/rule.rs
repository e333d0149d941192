//! Who may pass where, and when.

use std::sync::{Arc, LazyLock};

use crate::service::clock::timestamp;
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Access, Door, DoorState, DoorTable, DoorTerms, Key, Period, Site};
use crate::service::reason::{Bar, Reason};
use crate::store::events::EventRow;

/// A door's advice comes from this many of its latest visits, if it has had at least `FEW_VISITS`.
pub const VISITS_JUDGED: usize = 40;
const FEW_VISITS: usize = 10;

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

/// What to do about a door that turns most people away for one reason.
pub fn advice_from_visits(visits: &[EventRow]) -> Option<String> {
    let remedies = [
        (Reason::NoMatch, "were not recognised: if they are members, use `sface` and enroll them at this camera"),
        (Reason::LowQuality, "were too dark, small or blurred: add light, or move the camera closer"),
        (Reason::NotLive, "were recognised and did not turn their head: put up a sign or a screen that asks for it"),
    ];
    remedies.into_iter().find_map(|(reason, remedy)| {
        let count = visits.iter().filter(|visit| visit.result == reason.as_str()).count();
        (visits.len() >= FEW_VISITS && 2 * count > visits.len())
            .then(|| format!("{count} of its last {} visitors {remedy}", visits.len()))
    })
}
