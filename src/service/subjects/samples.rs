//! The enrolled samples of subjects.

use engine::face::Bounds;
use engine::model::{Embedding, Model};

use super::Subjects;
use crate::service::encoding;
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::Caller;
use crate::service::names::{Name, SubjectId};
use crate::store::Db;
use crate::store::samples::{self, NamedSample, SampleRow};

const NO_SUCH_SAMPLE: Error = Error::NotFound(Resource::Sample);

#[derive(Clone, Debug)]
pub struct Sample {
    pub id: String,
    /// In the picture that was sent. `None` for a sample that came as coefficients.
    pub bounds: Option<Bounds>,
    pub created: i64,
    /// Whether it came from a visit, and not from an enrolment.
    pub is_learned: bool,
    pub embedding: Embedding,
}

impl Sample {
    pub fn stored(row: SampleRow, model: &Model) -> Result<Self> {
        let bounds = encoding::bounds_from_json(row.bounds.as_deref())?;
        Ok(Self {
            id: row.id,
            bounds,
            created: row.created,
            is_learned: row.learned_from.is_some(),
            embedding: encoding::from_blob(&row.vector, model)?,
        })
    }
}

impl Subjects {
    /// Oldest first.
    pub async fn samples(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<Vec<Sample>> {
        let collection = self.collections.for_caller(caller, collection)?;
        let id = collection.subject_id(name)?;
        let rows = samples::of_subject(&mut self.database.read().await?, &id.to_string()).await?;
        rows.into_iter().map(|row| Sample::stored(row, &collection.model)).collect()
    }

    /// Some of the caller's collection, by name.
    pub async fn all_samples(&self, caller: &Caller, skip: usize, limit: usize) -> Result<Vec<NamedSample>> {
        let collection = self.collections.for_caller(caller, None)?;
        Ok(samples::page(&mut self.database.read().await?, &collection.name, skip, limit).await?)
    }

    /// The subject that a sample of the caller's collection is of.
    pub async fn sample_owner(&self, caller: &Caller, id: &str) -> Result<Name> {
        let collection = self.collections.for_caller(caller, None)?;
        let owner = samples::owner(&mut self.database.read().await?, id).await?.ok_or(NO_SUCH_SAMPLE)?;
        collection.people().name(SubjectId::stored(&owner)?).ok_or(NO_SUCH_SAMPLE)
    }

    /// A PNG file.
    pub async fn crop(&self, caller: &Caller, collection: Option<&str>, name: &Name, id: &str) -> Result<Vec<u8>> {
        let subject = self.collections.for_caller(caller, collection)?.subject_id(name)?;
        let mut db = self.database.read().await?;
        check_owner(&mut db, subject, id).await?;
        Ok(samples::crop(&mut db, id).await?.ok_or(Error::NotFound(Resource::Crop))?.png)
    }

    pub async fn erase_samples(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        name: &Name,
        ids: &[String],
    ) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        for id in ids {
            let subject = collection.subject_id(name)?;
            check_owner(&mut write.db, subject, id).await?;
            samples::erase(&mut write.db, id).await?;
            write.changed_subject(&collection.name, subject);
            write.audit(Entry::new(Action::SampleErase).within(&collection.name).about(subject));
            write.erases();
        }
        write.commit().await
    }
}

async fn check_owner(db: &mut Db, subject: SubjectId, sample: &str) -> Result<()> {
    if samples::owner(db, sample).await? == Some(subject.to_string()) { Ok(()) } else { Err(NO_SUCH_SAMPLE) }
}
