//! People: their names, metadata and access, and their erasure.

use std::sync::Arc;

use serde_json::Value;

use super::memory::Collection;
use super::write::Write;
use super::{Access, Caller, Error, MAX_SAMPLES, Name, Result, Sample, Service, SubjectId, encoding, names, now};
use crate::store::changes::Change;
use crate::store::events::{self, EventRow, Filter};
use crate::store::subjects::{self, SubjectRow};
use crate::store::{models, samples};

const MAX_METADATA_BYTES: usize = 65_536;

#[derive(Clone, Debug)]
pub struct Subject {
    pub id: SubjectId,
    pub name: Name,
    pub metadata: Value,
    pub access: Access,
    pub samples: usize,
    pub created: i64,
    pub locked_until: Option<i64>,
}

/// What is `None` is kept.
#[derive(Clone, Debug, Default)]
pub struct SubjectChange {
    pub name: Option<Name>,
    pub metadata: Option<Value>,
    pub disabled: Option<bool>,
    pub valid_from: Option<Option<i64>>,
    pub valid_until: Option<Option<i64>>,
    pub expires: Option<Option<i64>>,
    pub groups: Option<Vec<String>>,
}

/// All that is held on a person.
pub struct SubjectExport {
    pub subject: Subject,
    pub model: String,
    /// Each with its crop.
    pub samples: Vec<(Sample, Option<Vec<u8>>)>,
    pub trained_models: Vec<String>,
    pub audit: Vec<EventRow>,
}

impl Service {
    /// By name.
    pub async fn subjects(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        after: &str,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Subject>> {
        let collection = self.collection(caller, collection)?;
        let rows = subjects::page(
            &mut *self.store.read().await?,
            &collection.name,
            &names::composed(after),
            &names::composed(search),
            limit,
        )
        .await?;
        rows.into_iter().map(|row| self.subject_of(&collection, row)).collect()
    }

    /// In order.
    pub fn subject_names(&self, caller: &Caller) -> Result<Vec<Name>> {
        Ok(self.collection(caller, None)?.people.read().all().map(|(name, _)| name.clone()).collect())
    }

    pub async fn subject(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<Subject> {
        let collection = self.collection(caller, collection)?;
        let row = subjects::find(&mut *self.store.read().await?, &collection.name, name.as_str()).await?;
        self.subject_of(&collection, row.ok_or(Error::NotFound("subject"))?)
    }

    pub async fn create_subject(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        change: SubjectChange,
    ) -> Result<Subject> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        if collection.people.read().id(name).is_some() {
            return Err(Error::SubjectExists);
        }
        let id = SubjectId::new();
        let row = change.applied_to(new_row(id, &collection.name, name))?;
        if row.access.is_some() && !caller.is_admin() {
            return Err(Error::Forbidden("set a subject's access"));
        }
        subjects::insert(&mut write.db, vec![row.clone()]).await?;
        write.changed_subject(&collection.name, id);
        write.audit(Some(caller), "subject.create", Some(&collection.name), Some(id));
        write.commit().await?;
        self.subject_of(&collection, row)
    }

    pub async fn change_subject(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        change: SubjectChange,
    ) -> Result<Subject> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        let row =
            subjects::find(&mut write.db, &collection.name, name.as_str()).await?.ok_or(Error::NotFound("subject"))?;
        if change.name.as_ref().is_some_and(|new| new != name && collection.people.read().id(new).is_some()) {
            return Err(Error::SubjectExists);
        }
        let (id, row) = (SubjectId::stored(&row.id)?, change.applied_to(row)?);
        subjects::update(&mut write.db, row.clone()).await?;
        write.changed_subject(&collection.name, id);
        write.audit(Some(caller), "subject.change", Some(&collection.name), Some(id));
        write.commit().await?;
        self.subject_of(&collection, row)
    }

    /// Gives the samples of `from` to `into`, whose metadata and access hold from then on.
    pub async fn merge_subjects(self: &Arc<Self>, caller: &Caller, from: &Name, into: &Name) -> Result<()> {
        let (mut write, collection) = self.write_in(caller, None).await?;
        let find = |name| collection.people.read().id(name).ok_or(Error::NotFound("subject"));
        let (from, into) = (find(from)?, find(into)?);
        if [from, into].iter().map(|id| collection.people.read().gallery.samples_of(id)).sum::<usize>() > MAX_SAMPLES {
            return Err(Error::TooManySamples);
        }
        subjects::hand_over(&mut write.db, &from.to_string(), &into.to_string()).await?;
        write.erase_subject(Some(caller), &collection.name, from).await?;
        write.changed_subject(&collection.name, into);
        write.audit(Some(caller), "subject.merge", Some(&collection.name), Some(into));
        write.commit().await
    }

    pub async fn erase_subject(self: &Arc<Self>, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<()> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        let id = collection.people.read().id(name).ok_or(Error::NotFound("subject"))?;
        write.erase_subject(Some(caller), &collection.name, id).await?;
        write.commit().await
    }

    /// Empties the caller's collection, and returns how many subjects it had.
    pub async fn erase_everyone(self: &Arc<Self>, caller: &Caller) -> Result<usize> {
        let (mut write, collection) = self.write_in(caller, None).await?;
        let ids: Vec<_> = collection.people.read().all().map(|(_, id)| id).collect();
        for &id in &ids {
            write.erase_subject(Some(caller), &collection.name, id).await?;
        }
        write.commit().await.map(|()| ids.len())
    }

    pub async fn export_subject(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
    ) -> Result<SubjectExport> {
        let (subject, collection) =
            (self.subject(caller, collection, name).await?, self.collection(caller, collection)?);
        self.record(caller, &collection.name, "subject.export", "ok", Some(subject.id));
        self.flush_audit().await.ok();
        let (mut db, id, mut held) = (self.store.snapshot().await?, subject.id.to_string(), Vec::new());
        for row in samples::of_subject(&mut db, &id).await? {
            let crop = samples::crop(&mut db, &row.id).await?;
            held.push((Sample::stored(row, &collection.model)?, crop.map(|owned| owned.crop.png)));
        }
        let audit =
            events::page(&mut db, &Filter { subject: Some(id.clone()), ..Filter::default() }, i32::MAX as usize)
                .await?;
        Ok(SubjectExport {
            subject,
            model: collection.model.id().into(),
            samples: held,
            trained_models: models::holding(&mut db, &id).await?,
            audit,
        })
    }

    fn subject_of(&self, collection: &Collection, row: SubjectRow) -> Result<Subject> {
        let id = SubjectId::stored(&row.id)?;
        Ok(Subject {
            id,
            name: Name::stored(&row.name),
            metadata: encoding::from_json(&row.metadata)?,
            access: Access::stored(row.access.as_deref(), row.expires)?,
            samples: collection.people.read().gallery.samples_of(&id),
            created: row.created,
            locked_until: self.locked_until(&row.id),
        })
    }
}

impl Write {
    pub(super) async fn erase_subject(
        &mut self,
        caller: Option<&Caller>,
        collection: &str,
        id: SubjectId,
    ) -> Result<()> {
        subjects::erase(&mut self.db, &id.to_string()).await?;
        self.changed_subject(collection, id);
        self.changed(Change::Lockout(id.to_string()));
        self.audit(caller, "subject.erase", Some(collection), Some(id));
        self.erases();
        Ok(())
    }
}

impl SubjectChange {
    fn applied_to(self, row: SubjectRow) -> Result<SubjectRow> {
        let before = Access::stored(row.access.as_deref(), row.expires)?;
        let access = Access {
            disabled: self.disabled.unwrap_or(before.disabled),
            valid_from: self.valid_from.unwrap_or(before.valid_from),
            valid_until: self.valid_until.unwrap_or(before.valid_until),
            expires: self.expires.unwrap_or(before.expires),
            groups: names::groups(self.groups.as_ref().unwrap_or(&before.groups))?,
        };
        Error::unless(
            access.valid_from.zip(access.valid_until).is_none_or(|(from, until)| from < until),
            "valid_from must be before valid_until",
        )?;
        let metadata = self.metadata.map_or(row.metadata, |metadata| encoding::to_json(&metadata));
        Error::unless(metadata.len() <= MAX_METADATA_BYTES, "metadata must be at most 64 KiB")?;
        let access_changed = if access == before { row.access_changed } else { now().max(row.access_changed + 1) };
        let name = self.name.map_or(row.name, |name| name.as_str().into());
        Ok(SubjectRow { name, metadata, access: access.to_stored(), expires: access.expires, access_changed, ..row })
    }
}

pub(super) fn new_row(id: SubjectId, collection: &str, name: &Name) -> SubjectRow {
    let (id, collection, name, created) = (id.to_string(), collection.into(), name.as_str().into(), now());
    SubjectRow {
        id,
        collection,
        name,
        access: None,
        expires: None,
        created,
        access_changed: created,
        metadata: "{}".into(),
    }
}
