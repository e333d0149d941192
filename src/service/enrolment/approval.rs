//! Who may add a face to a subject, and the pictures that wait for an admin because their sender may not.
//!
//! No test of likeness can stop a morph of a member and a stranger, so this is decided by authority.

use std::time::Duration;

use super::new_sample::NewSample;
use super::{Enrolled, Enrolments, Stored, storing};
use crate::service::clock::millis;
use crate::service::database::Write;
use crate::service::encoding::{self, StoredCrop};
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Caller, Collection, Role};
use crate::service::names::{self, Name, SubjectId};
use crate::store::pending::{self, PendingRow};
use crate::store::subjects::SubjectRow;
use crate::store::{Db, samples};

/// For this long, the key that made a subject may go on adding to it.
const JUST_MADE: Duration = Duration::from_mins(15);
/// Of one subject: as many as one request can bring.
const MOST_PENDING: usize = 32;
const NO_SUCH_SAMPLE: Error = Error::NotFound(Resource::Sample);

/// A picture that waits.
pub struct Pending {
    pub id: String,
    pub subject: Name,
    /// The id and the name of the key that offered it.
    pub key: String,
    pub key_name: Option<String>,
    pub created: i64,
}

/// An admin may, and so may a token that an admin made, since that names the subject. A trainer's
/// subjects are its own until an admin changes them.
pub fn may_add_to(caller: &Caller, subject: &SubjectRow, now: i64) -> bool {
    let has_made_it = subject.made_by.as_ref() == Some(&caller.key.id);
    match caller.key.terms.role {
        Role::Admin => true,
        Role::Trainer => has_made_it,
        _ => has_made_it && (0..=millis(JUST_MADE)).contains(&(now - subject.created)),
    }
}

/// Sets the samples aside. It compares them with nobody, so the answer tells the sender nothing of any face.
pub async fn hold(write: &mut Write, caller: &Caller, subject: &SubjectRow, new: Vec<NewSample>) -> Result<Enrolled> {
    let id = SubjectId::stored(&subject.id)?;
    let enrolled = samples::digests(&mut write.db, &subject.id).await?;
    let mut waiting = pending::of_subject(&mut write.db, &subject.id).await?;
    let waiting_before = waiting.len();
    let mut outcome = Enrolled { samples: Vec::new(), is_pending: false };
    for NewSample { digest, bounds, crop, .. } in new {
        let stored = |sample: &str| Stored { id: sample.into(), subject: id, bounds, is_new: false };
        if let Some(earlier) = enrolled.iter().find(|earlier| earlier.digest == digest) {
            outcome.samples.push(stored(&earlier.id));
            continue;
        }
        outcome.is_pending = true;
        if let Some(earlier) = waiting.iter().find(|earlier| earlier.digest == digest) {
            outcome.samples.push(stored(&earlier.id));
            continue;
        }
        let StoredCrop { place, png } = StoredCrop::of(crop.ok_or(Error::Forbidden("send coefficients"))?);
        let row = PendingRow {
            id: names::new_id(),
            subject: subject.id.clone(),
            key: caller.key.id.clone(),
            digest,
            bounds: bounds.map(encoding::bounds_to_json),
            created: write.now(),
            place,
            png,
        };
        outcome.samples.push(stored(&row.id));
        waiting.push(row);
    }
    if waiting.len() > MOST_PENDING {
        return Err(Error::InUse(
            "32 pictures of this subject wait already; an admin must approve or reject those first",
        ));
    }
    pending::insert(&mut write.db, waiting.split_off(waiting_before)).await?;
    Ok(outcome)
}

impl Enrolments {
    /// Oldest first, after the one with this id.
    pub async fn pending(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Pending>> {
        let collection = self.collections.for_caller(caller, collection)?;
        let rows = pending::page(&mut self.database.read().await?, &collection.name, after, limit).await?;
        let mut all = Vec::new();
        for row in rows {
            let Some(subject) = collection.people().name(SubjectId::stored(&row.subject)?) else { continue };
            let key_name = self.keyring.name_of(&row.key);
            all.push(Pending { id: row.id, subject, key: row.key, key_name, created: row.created });
        }
        Ok(all)
    }

    /// A PNG file.
    pub async fn pending_crop(&self, caller: &Caller, collection: Option<&str>, id: &str) -> Result<Vec<u8>> {
        let collection = self.collections.for_caller(caller, collection)?;
        Ok(find(&mut self.database.read().await?, &collection, id).await?.0.png)
    }

    /// Makes it a sample, under the same id. The admin's word stands in for the guards.
    pub async fn approve(&self, caller: &Caller, collection: Option<&str>, id: &str) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let (row, name) = find(&mut write.db, &collection, id).await?;
        let crop = StoredCrop { place: row.place, png: row.png }.decode()?;
        let model = collection.model.clone();
        let (embedding, crop) = tokio::task::spawn_blocking(move || (crop.embed(&model), crop)).await?;
        let bounds = encoding::bounds_from_json(row.bounds.as_deref())?;
        let sample = NewSample {
            id: Some(row.id),
            digest: row.digest,
            bounds,
            embedding: embedding?,
            crop: Some(crop),
            learned_from: None,
        };
        pending::remove(&mut write.db, id).await?;
        let stored = storing::add(&mut write, caller, &collection, vec![(name, sample)]).await?;
        if !collection.settings().keep_crops {
            write.erases();
        }
        write.audit(Entry::new(Action::SampleApprove).within(&collection.name).about(stored[0].subject));
        write.commit().await
    }

    pub async fn reject(&self, caller: &Caller, collection: Option<&str>, id: &str) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let (row, _) = find(&mut write.db, &collection, id).await?;
        pending::erase(&mut write.db, id).await?;
        write.audit(Entry::new(Action::SampleReject).within(&collection.name).about(SubjectId::stored(&row.subject)?));
        write.erases();
        write.commit().await
    }
}

/// With its subject's name, if it is in this collection.
async fn find(db: &mut Db, collection: &Collection, id: &str) -> Result<(PendingRow, Name)> {
    let row = pending::find(db, id).await?.ok_or(NO_SUCH_SAMPLE)?;
    let name = collection.people().name(SubjectId::stored(&row.subject)?).ok_or(NO_SUCH_SAMPLE)?;
    Ok((row, name))
}
