//! The enrolled samples of subjects.

use std::sync::Arc;

use super::memory::Collection;
use super::{Caller, Error, Name, Result, Service, SubjectId, encoding};
use crate::face::Bounds;
use crate::model::{Embedding, Model};
use crate::store::Db;
use crate::store::samples::{self, SampleRow};

pub const MAX_SAMPLES: usize = 64;

#[derive(Clone, Debug)]
pub struct Sample {
    pub id: String,
    /// In the picture that was sent. `None` for a sample that came as coefficients.
    pub bounds: Option<Bounds>,
    pub created: i64,
    pub embedding: Embedding,
}

impl Sample {
    pub(super) fn stored(row: SampleRow, model: &Model) -> Result<Self> {
        let bounds = row
            .bounds
            .as_deref()
            .map(encoding::from_json::<[f32; 4]>)
            .transpose()?
            .map(|[x, y, width, height]| Bounds { x, y, width, height });
        Ok(Self { id: row.id, bounds, created: row.created, embedding: encoding::from_blob(&row.vector, model)? })
    }
}

impl Service {
    /// Oldest first.
    pub async fn samples(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<Vec<Sample>> {
        let collection = self.collection(caller, collection)?;
        let id = collection.people.read().id(name).ok_or(Error::NotFound("subject"))?;
        let rows = samples::of_subject(&mut *self.store.read().await?, &id.to_string()).await?;
        rows.into_iter().map(|row| Sample::stored(row, &collection.model)).collect()
    }

    /// Some ids from the caller's collection, each with its subject's name, and how many there are in all.
    pub async fn all_samples(
        &self,
        caller: &Caller,
        skip: usize,
        limit: usize,
    ) -> Result<(Vec<(String, String)>, usize)> {
        let collection = self.collection(caller, None)?;
        let page = samples::page(&mut *self.store.read().await?, &collection.name, skip, limit).await?;
        Ok((page, collection.people.read().gallery.sample_count()))
    }

    /// The subject that a sample of the caller's collection is of.
    pub async fn sample_owner(&self, caller: &Caller, id: &str) -> Result<Name> {
        let collection = self.collection(caller, None)?;
        let row = samples::find(&mut *self.store.read().await?, id).await?.ok_or(Error::NotFound("sample"))?;
        collection.people.read().name(SubjectId::stored(&row.subject)?).ok_or(Error::NotFound("sample"))
    }

    /// A PNG file.
    pub async fn crop(&self, caller: &Caller, collection: Option<&str>, name: &Name, id: &str) -> Result<Vec<u8>> {
        let (collection, mut db) = (self.collection(caller, collection)?, self.store.read().await?);
        check_owner(&mut db, &collection, name, id).await?;
        Ok(samples::crop(&mut db, id).await?.ok_or(Error::NotFound("crop"))?.crop.png)
    }

    pub async fn erase_samples(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        ids: &[String],
    ) -> Result<()> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        for id in ids {
            let subject = check_owner(&mut write.db, &collection, name, id).await?;
            samples::erase(&mut write.db, id).await?;
            write.changed_subject(&collection.name, subject);
            write.audit(Some(caller), "sample.erase", Some(&collection.name), Some(subject));
            write.erases();
        }
        write.commit().await
    }
}

async fn check_owner(db: &mut Db, collection: &Collection, name: &Name, sample: &str) -> Result<SubjectId> {
    let subject = collection.people.read().id(name).ok_or(Error::NotFound("subject"))?;
    let row = samples::find(db, sample).await?.filter(|row| row.subject == subject.to_string());
    row.map(|_| subject).ok_or(Error::NotFound("sample"))
}
