//! Writes samples, and the subjects that do not exist yet.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use engine::face::Bounds;

use super::new_sample::NewSample;
use crate::service::database::Write;
use crate::service::encoding::{self, StoredCrop};
use crate::service::error::{Error, MAX_SAMPLES, Result};
use crate::service::memory::{Caller, Collection, Role};
use crate::service::names::{self, Name, SubjectId};
use crate::service::subjects::new_row;
use crate::store::samples::{self, CropRow, DigestRow, SampleRow};
use crate::store::subjects::{self, SubjectRow};

/// A sample, whether just added or sent before.
#[derive(Clone, Debug)]
pub struct Stored {
    pub id: String,
    pub subject: SubjectId,
    pub bounds: Option<Bounds>,
    pub is_new: bool,
}

/// A subject that is being added to, with the samples that it has so far.
struct Owner {
    id: SubjectId,
    samples: Vec<DigestRow>,
}

/// Gives one result for each sample, and skips those that are there already.
pub async fn add(
    write: &mut Write,
    caller: &Caller,
    collection: &Collection,
    new: Vec<(Name, NewSample)>,
) -> Result<Vec<Stored>> {
    let mut ids = HashMap::new();
    let mut owners = HashMap::new();
    let mut new_subjects = Vec::new();
    let mut samples = Vec::new();
    for (name, sample) in new {
        let id = match ids.entry(name) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let owner = find_or_make(write, caller, collection, place.key(), &mut new_subjects).await?;
                let id = *place.insert(owner.id);
                owners.insert(id, owner);
                id
            }
        };
        samples.push((id, sample));
    }
    subjects::insert(&mut write.db, new_subjects).await?;
    insert(write, collection, owners, samples).await
}

/// The same, for one sample of a subject that the database has already.
pub async fn add_to(write: &mut Write, collection: &Collection, id: SubjectId, sample: NewSample) -> Result<Stored> {
    write.changed_subject(&collection.name, id);
    let owner = Owner { id, samples: samples::digests(&mut write.db, &id.to_string()).await? };
    Ok(insert(write, collection, HashMap::from([(id, owner)]), vec![(id, sample)]).await?.remove(0))
}

async fn insert(
    write: &mut Write,
    collection: &Collection,
    mut owners: HashMap<SubjectId, Owner>,
    new: Vec<(SubjectId, NewSample)>,
) -> Result<Vec<Stored>> {
    let keep_crops = collection.settings().keep_crops;
    let created = write.now();
    let mut rows = Vec::new();
    let mut crops = Vec::new();
    let mut stored = Vec::new();
    for (subject, sample) in new {
        let owner = owners.get_mut(&subject).expect("each sample's subject is among the owners");
        let NewSample { id, digest, bounds, embedding, crop, learned_from } = sample;
        if let Some(earlier) = owner.samples.iter().find(|earlier| earlier.digest == digest) {
            stored.push(Stored { id: earlier.id.clone(), subject: owner.id, bounds, is_new: false });
            continue;
        }
        if owner.samples.len() >= MAX_SAMPLES {
            return Err(Error::TooManySamples);
        }
        let id = id.unwrap_or_else(names::new_id);
        owner.samples.push(DigestRow { id: id.clone(), digest: digest.clone() });
        if let Some(StoredCrop { place, png }) = crop.filter(|_| keep_crops).map(StoredCrop::of) {
            crops.push(CropRow { sample: id.clone(), place, png });
        }
        rows.push(SampleRow {
            id: id.clone(),
            subject: owner.id.to_string(),
            digest,
            bounds: bounds.map(encoding::bounds_to_json),
            created,
            learned_from,
            vector: encoding::to_blob(&embedding),
        });
        stored.push(Stored { id, subject: owner.id, bounds, is_new: true });
    }
    samples::insert(&mut write.db, rows, crops).await?;
    Ok(stored)
}

async fn find_or_make(
    write: &mut Write,
    caller: &Caller,
    collection: &Collection,
    name: &Name,
    new_subjects: &mut Vec<SubjectRow>,
) -> Result<Owner> {
    let known = collection.people().id(name);
    let id = known.unwrap_or_else(SubjectId::new);
    write.changed_subject(&collection.name, id);
    if known.is_none() {
        new_subjects.push(new_row(id, &collection.name, name, caller, write.now()));
        return Ok(Owner { id, samples: Vec::new() });
    }
    if caller.key.terms.role == Role::Admin {
        subjects::disown(&mut write.db, &id.to_string()).await?;
    }
    Ok(Owner { id, samples: samples::digests(&mut write.db, &id.to_string()).await? })
}
