//! People: their names, metadata and access, their samples, and their erasure.

mod change;
mod erasure;
mod export;
mod listing;
mod many;
mod samples;
pub mod staff_list;

use std::sync::Arc;

use serde_json::value::RawValue;

pub use change::{SubjectChange, new_row};
pub use export::{ExportedSample, SubjectExport};
pub use listing::{Listing, State};
pub use many::ChangeToMany;
pub use samples::Sample;

use super::clock::{Clock, millis};
use super::database::{Database, Write};
use super::encoding;
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry, EventLog};
use super::memory::{Access, Caller, Claim, Collection, DoorTable, LockoutTable, Origin, Registry};
use super::names::{Labels, Name, SubjectId};
use crate::store::subjects::{self, SubjectRow};

pub struct Subjects {
    pub(super) database: Arc<Database>,
    pub(super) collections: Arc<Registry>,
    pub(super) lockouts: Arc<LockoutTable>,
    pub(super) events: Arc<EventLog>,
    pub(super) site: Arc<DoorTable>,
    pub(super) clock: Arc<Clock>,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub id: SubjectId,
    pub name: Name,
    pub labels: Labels,
    pub metadata: Box<RawValue>,
    pub access: Access,
    pub samples: usize,
    pub created: i64,
    /// The end of its latest lock, at whichever door.
    pub locked_until: Option<i64>,
}

impl Subject {
    pub fn is_visitor(&self) -> bool {
        self.access.origin == Origin::Visitor
    }
}

impl Subjects {
    /// Whether it has a sample.
    pub fn is_enrolled(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<bool> {
        let collection = self.collections.for_caller(caller, collection)?;
        let people = collection.people();
        Ok(people.id(name).is_some_and(|id| people.gallery().samples_of(&id) > 0))
    }

    pub async fn get(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<Subject> {
        let collection = self.collections.for_caller(caller, collection)?;
        let row = subjects::find(&mut self.database.read().await?, &collection.name, name.as_str()).await?;
        self.subject_of(&collection, row.ok_or(Error::NotFound(Resource::Subject))?)
    }

    pub async fn create(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        change: SubjectChange,
    ) -> Result<Subject> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        if collection.people().id(name).is_some() {
            return Err(Error::SubjectExists);
        }
        let id = SubjectId::new();
        let row = change.applied_to(
            new_row(id, &collection.name, name, caller, write.now()),
            write.now(),
            &self.site.site(),
        )?;
        if (row.access.is_some() || row.external_id.is_some()) && !caller.is_admin() {
            return Err(Error::Forbidden("set a subject's access or external id"));
        }
        check_external_id(&mut write, &row).await?;
        subjects::insert(&mut write.db, vec![row.clone()]).await?;
        write.changed_subject(&collection.name, id);
        write.audit(Entry::new(Action::SubjectCreate).within(&collection.name).about(id));
        write.commit().await?;
        self.subject_of(&collection, row)
    }

    pub async fn change(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        change: SubjectChange,
    ) -> Result<Subject> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let row = subjects::find(&mut write.db, &collection.name, name.as_str()).await?;
        let row = row.ok_or(Error::NotFound(Resource::Subject))?;
        if change.name.as_ref().is_some_and(|new| new != name && collection.people().id(new).is_some()) {
            return Err(Error::SubjectExists);
        }
        let id = SubjectId::stored(&row.id)?;
        let row = SubjectRow { made_by: None, ..change.applied_to(row, write.now(), &self.site.site())? };
        check_external_id(&mut write, &row).await?;
        subjects::update(&mut write.db, row.clone()).await?;
        write.changed_subject(&collection.name, id);
        write.audit(Entry::new(Action::SubjectChange).within(&collection.name).about(id));
        write.commit().await?;
        self.subject_of(&collection, row)
    }

    pub(super) fn subject_of(&self, collection: &Collection, row: SubjectRow) -> Result<Subject> {
        let id = SubjectId::stored(&row.id)?;
        Ok(Subject {
            id,
            name: Name::stored(&row.name),
            labels: Labels { display_name: row.display_name, external_id: row.external_id },
            metadata: encoding::from_json(&row.metadata)?,
            access: Access::stored(row.access.as_deref(), row.expires)?,
            samples: collection.people().gallery().samples_of(&id),
            created: row.created,
            locked_until: self.lockouts.time_locked(&Claim::of(id), None).map(|left| self.clock.now() + millis(left)),
        })
    }
}

async fn check_external_id(write: &mut Write, row: &SubjectRow) -> Result<()> {
    let Some(external_id) = &row.external_id else { return Ok(()) };
    match subjects::with_external_id(&mut write.db, &row.collection, external_id).await? {
        Some(holder) if holder != row.id => Err(Error::InUse("somebody else has this external id")),
        _ => Ok(()),
    }
}
