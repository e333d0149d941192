//! Doors: their settings here, and in the other files their cameras, visits, rules and relays.

mod camera;
mod change;
mod home_assistant;
mod mqtt;
mod outputs;
mod relay;
mod returning;
mod rule;
mod site;
mod visits;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use camera::Cameras;
pub use change::{DoorChange, without_passwords};
pub use mqtt::Mqtt;
pub use outputs::Outputs;
pub use relay::Relays;
pub use rule::Entrance;
pub use site::{SiteChange, SiteReport};
pub use visits::{DoorAnswer, Frame, VisitFace, Visits};

use super::database::{Database, Write};
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry, Method};
use super::memory::{Caller, Door, DoorState, DoorTable, DoorTerms, Registry};
use super::{encoding, failures, names};
use crate::store::changes::Change;
use crate::store::doors::{self, DoorRow};
use crate::store::events::{self, EventRow, Filter};

const MOST_DOORS: usize = 4096;
/// Of a door's latest events, this many are shown with it.
const LATEST_SHOWN: usize = 5;

pub struct Doors {
    pub(super) database: Arc<Database>,
    pub(super) table: Arc<DoorTable>,
    pub(super) collections: Arc<Registry>,
    pub(super) outputs: Arc<Outputs>,
    pub(super) cameras: Arc<Cameras>,
}

pub struct DoorReport {
    pub door: Arc<Door>,
    /// Newest first.
    pub latest: Vec<EventRow>,
    /// `None` without a camera, or until it has been tried.
    pub is_camera_up: Option<bool>,
    /// Each says what to do.
    pub warnings: Vec<String>,
}

impl Doors {
    /// In the order of their names.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<DoorReport>> {
        let site = self.table.site();
        let mut reports = Vec::new();
        for door in site.doors.values().filter(|door| caller.sees(&door.collection)) {
            reports.push(self.report(door.clone()).await?);
        }
        Ok(reports)
    }

    pub async fn get(&self, caller: &Caller, name: &str) -> Result<DoorReport> {
        self.report(self.find(caller, name)?).await
    }

    /// Says whether the door is new.
    pub async fn put(&self, caller: &Caller, name: &str, change: DoorChange) -> Result<bool> {
        names::check_plain(name, "a door's name")?;
        let write = self.database.write_as(caller).await?;
        let before = self.table.find(name);
        if before.as_ref().is_some_and(|door| !caller.sees(&door.collection)) {
            return Err(Error::InUse("another collection has a door of this name"));
        }
        Error::unless(before.is_some() || self.table.site().doors.len() < MOST_DOORS, "a site has at most 4096 doors")?;
        let collection = change.collection.as_deref().or(before.as_ref().map(|door| door.collection.as_str()));
        let collection = self.collections.for_caller(caller, collection)?.name.clone();
        let door = match before.as_deref() {
            Some(door) => Door { collection, terms: change.applied_to(&door.terms)?, ..door.clone() },
            None => {
                let terms = change.applied_to(&DoorTerms::default())?;
                Door { id: names::new_id(), name: name.into(), collection, terms, created: write.now() }
            }
        };
        // The broker is the whole site's, and its topics may be any door's.
        let topics = |terms: &DoorTerms| terms.relay.clone().filter(|relay| relay.topic.is_some());
        if topics(&door.terms).is_some() && topics(&door.terms) != before.as_ref().and_then(|door| topics(&door.terms))
        {
            caller.check_unbound()?;
        }
        store(write, &door, if before.is_some() { Action::DoorChange } else { Action::DoorCreate }).await?;
        Ok(before.is_none())
    }

    pub async fn delete(&self, caller: &Caller, name: &str) -> Result<()> {
        let mut write = self.database.write_as(caller).await?;
        let door = self.find(caller, name)?;
        if door.terms.state == DoorState::HeldOpen {
            return Err(Error::InUse("the door is held open; lock it first"));
        }
        doors::delete(&mut write.db, &door.id).await?;
        write.changed(Change::Doors);
        write.audit(Entry::new(Action::DoorDelete).at(&door));
        write.commit().await
    }

    /// Opens it once, and waits for the relay. That is also how a relay is tested.
    pub async fn unlock(&self, caller: &Caller, name: &str) -> Result<()> {
        let door = self.find(caller, name)?;
        if door.terms.state == DoorState::LockedDown {
            return Err(Error::InUse("the door is locked down; end that first"));
        }
        self.outputs.announce_opening(Entry::opening(Method::Admin).by(&caller.key.id).at(&door), None);
        self.outputs.relays.open(door).await.map_err(Error::Relay)
    }

    pub async fn set_state(&self, caller: &Caller, name: &str, state: DoorState) -> Result<()> {
        let write = self.database.write_as(caller).await?;
        let before = self.find(caller, name)?;
        let can_lock = before.terms.relay.as_ref().is_some_and(|relay| relay.lock.is_some());
        Error::unless(
            can_lock || state != DoorState::HeldOpen,
            "only a door whose relay has a second call, to lock again, can be held open",
        )?;
        let door = Arc::new(Door { terms: DoorTerms { state, ..before.terms.clone() }, ..(*before).clone() });
        let action = match state {
            DoorState::Normal => Action::DoorResume,
            DoorState::HeldOpen => Action::DoorHoldOpen,
            DoorState::LockedDown => Action::DoorLockDown,
        };
        store(write, &door, action).await?;
        match state {
            DoorState::HeldOpen => self.unlock(caller, name).await,
            _ => self.outputs.relays.lock(&door).await.map_err(Error::Relay),
        }
    }

    /// From a card reader or a keypad. It counts at every replica, since another may be watching the door.
    pub async fn present(&self, caller: &Caller, name: &str, number: &str) -> Result<()> {
        let door = self.find(caller, name)?;
        if !caller.is_admin() && caller.key.terms.door.as_deref() != Some(name) {
            return Err(Error::Forbidden("present a card at a door that it does not name"));
        }
        let hash = self.table.site().hash_credential(number)?;
        self.table.present(&door.name, hash.clone(), self.outputs.clock.moment());
        if self.database.store().is_shared() {
            let time = self.outputs.clock.now();
            let database = self.database.clone();
            tokio::spawn(async move {
                let mut write = database.write().await?;
                write.changed(Change::Credential { door: door.name.clone(), hash, time });
                write.commit().await
            });
        }
        Ok(())
    }

    /// The latest frame as a PNG file, upright, with the part that is not watched too.
    pub async fn picture(&self, caller: &Caller, name: &str) -> Result<Vec<u8>> {
        self.cameras.picture(caller, &*self.find(caller, name)?).await
    }

    /// The groups that anybody in a collection has, as they were first spelled.
    pub fn groups(&self, caller: &Caller, collection: Option<&str>) -> Result<Vec<String>> {
        Ok(self.collections.for_caller(caller, collection)?.people().groups().cloned().collect())
    }

    fn find(&self, caller: &Caller, name: &str) -> Result<Arc<Door>> {
        self.table.find(name).filter(|door| caller.sees(&door.collection)).ok_or(Error::NotFound(Resource::Door))
    }

    /// It reads the audit trail, which also has what other replicas saw.
    async fn report(&self, door: Arc<Door>) -> Result<DoorReport> {
        let mut db = self.database.read().await?;
        let of = |action: Action| Filter {
            door: Some(door.name.clone()),
            action: Some(action.as_str().into()),
            from: Some(door.created),
            newest_first: true,
            ..Filter::default()
        };
        let mut latest = events::page(&mut db, &of(Action::Door), failures::VISITS_JUDGED).await?;
        let camera = events::page(&mut db, &of(Action::Camera), 1).await?.pop().filter(|_| door.terms.camera.is_some());
        let relay = events::page(&mut db, &of(Action::Relay), 1).await?.pop();
        let mut warnings = Vec::from_iter(failures::advice_for_door(&latest));
        warnings.extend(camera.as_ref().and_then(|row| Some(format!("its camera is down: {}", row.detail.as_ref()?))));
        warnings.extend(relay.and_then(|row| Some(format!("its relay failed: {}", row.detail?))));
        let collection = self.collections.get(&door.collection)?;
        for group in BTreeSet::from_iter(door.terms.named_groups()) {
            if !collection.people().has_group(group) {
                warnings.push(format!("nobody is in the group {group}"));
            }
        }
        latest.truncate(LATEST_SHOWN);
        Ok(DoorReport { latest, is_camera_up: camera.map(|row| row.detail.is_none()), warnings, door })
    }
}

async fn store(mut write: Write, door: &Door, action: Action) -> Result<()> {
    let Door { id, name, collection, terms, created } = door.clone();
    doors::put(&mut write.db, DoorRow { id, name, collection, terms: encoding::to_json(&terms), created }).await?;
    write.changed(Change::Doors);
    write.audit(Entry::new(action).at(door));
    write.commit().await
}
