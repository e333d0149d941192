//! Adds samples to subjects: all that one call brings, or none.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::memory::Collection;
use super::write::Write;
use super::{Caller, Error, MAX_SAMPLES, Name, Result, Service, SubjectId, Vector, encoding, names, now, subjects};
use crate::face::{Bounds, Strictness};
use crate::gallery::Objection;
use crate::imaging::Point;
use crate::model::{Choice, Crop, Embedding, Framing, Model};
use crate::store::samples::{self, SampleRow};
use crate::store::{self, keys};

pub struct Enrolment {
    pub subject: Name,
    pub pictures: Vec<Bytes>,
    pub vector: Option<Vector>,
    pub framing: Framing,
    /// A point on the face to take, in place of the dominant one.
    pub at: Option<Point>,
    /// Passes the quality gate and both guards.
    pub force: bool,
}

/// A sample, whether just added or sent before.
#[derive(Clone, Debug)]
pub struct Enrolled {
    pub id: String,
    pub bounds: Option<Bounds>,
    pub is_new: bool,
}

struct Fresh {
    digest: String,
    bounds: Option<Bounds>,
    embedding: Embedding,
    crop: Option<Crop>,
}

impl Service {
    pub async fn enroll(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        enrolment: Enrolment,
    ) -> Result<Vec<Enrolled>> {
        if !caller.is_admin() && (enrolment.force || enrolment.vector.is_some()) {
            return Err(Error::Forbidden("force an enrolment, or send coefficients"));
        }
        if caller.subject().is_some_and(|own| own != enrolment.subject) {
            return Err(Error::Forbidden("enroll another subject"));
        }
        let collection = self.collection(caller, collection)?;
        self.try_to_enroll(caller, &collection, &enrolment).await.inspect_err(|refusal| {
            let subject = collection.people.read().id(&enrolment.subject);
            self.record(caller, &collection.name, "enroll", refusal.code(), subject);
        })
    }

    /// With no guards. Returns how many samples were new.
    pub async fn enroll_batch(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        batch: Vec<(Name, Vector)>,
    ) -> Result<usize> {
        let (mut write, collection) = self.write_in(caller, collection).await?;
        let fresh = batch
            .into_iter()
            .map(|(name, vector)| Ok((name, Fresh::of_vector(&vector, &collection.model)?)))
            .collect::<Result<_>>()?;
        let added = add(&mut write, &collection, fresh).await?.iter().filter(|(_, sample)| sample.is_new).count();
        write.audit(Some(caller), "enroll.bulk", Some(&collection.name), None);
        write.commit().await.map(|()| added)
    }

    /// Says why a batch would refuse this vector.
    pub fn check_vector(&self, caller: &Caller, collection: Option<&str>, vector: &Vector) -> Result<()> {
        vector.checked(&self.collection(caller, collection)?.model).map(drop)
    }

    async fn try_to_enroll(
        self: &Arc<Self>,
        caller: &Caller,
        collection: &Collection,
        enrolment: &Enrolment,
    ) -> Result<Vec<Enrolled>> {
        let mut model = collection.model.clone();
        let (mut write, collection, fresh) = loop {
            let fresh = self.prepare(&model, enrolment).await?;
            let (write, collection) = self.write_in(caller, Some(&collection.name)).await?;
            if collection.model.id() == model.id() {
                break (write, collection, fresh);
            }
            model = collection.model.clone();
        };
        if let Some(token) = &caller.token
            && !keys::spend_token(&mut write.db, &token.hash).await?
        {
            return Err(Error::Unauthorised);
        }
        let embeddings: Vec<_> = fresh.iter().map(|sample| sample.embedding.clone()).collect();
        let added =
            add(&mut write, &collection, fresh.into_iter().map(|sample| (enrolment.subject.clone(), sample)).collect())
                .await?;
        let subject = added.first().ok_or(crate::imaging::DecodeError::Empty)?.0;
        let new = embeddings.into_iter().enumerate().filter(|&(index, _)| added[index].1.is_new).collect();
        if !enrolment.force {
            let (collection, may_know, count) = (collection.clone(), caller.is_admin(), added.len());
            tokio::task::spawn_blocking(move || {
                guard(&collection, subject, new, may_know).map_err(|(index, error)| error.in_picture(index, count))
            })
            .await??;
        }
        write.audit(Some(caller), "enroll", Some(&collection.name), Some(subject));
        write.commit().await?;
        Ok(added.into_iter().map(|(_, sample)| sample).collect())
    }

    async fn prepare(self: &Arc<Self>, model: &Arc<Model>, enrolment: &Enrolment) -> Result<Vec<Fresh>> {
        let Enrolment { pictures, vector, framing, at, force, .. } = enrolment;
        if let Some(vector) = vector {
            return Ok(vec![Fresh::of_vector(vector, model)?]);
        }
        let one = |(index, file): (usize, Bytes)| {
            let (service, model, count) = (self.clone(), model.clone(), pictures.len());
            let (framing, at, force) = (Framing { thorough: true, ..*framing }, *at, *force);
            self.workers.run(move || {
                service.sample_of(&model, &file, framing, at, force).map_err(|error| error.in_picture(index, count))
            })
        };
        let jobs: Vec<_> = pictures.iter().cloned().enumerate().map(one).collect();
        stream::iter(jobs).buffered(self.workers.count).try_collect().await
    }

    /// The vector comes from the crop, as it will for any later model.
    fn sample_of(&self, model: &Model, file: &[u8], framing: Framing, at: Option<Point>, force: bool) -> Result<Fresh> {
        let observation = self.observe(model, file, framing)?;
        let face = match (at, observation.dominant()) {
            (Some(point), _) => observation.at(point).ok_or(Error::NoFace)?,
            (None, Choice::One(face)) => face,
            (None, Choice::None) => return Err(Error::NoFace),
            (None, Choice::Rivalled(_)) => {
                return Err(Error::SeveralFaces(observation.faces().map(|face| face.bounds()).collect()));
            }
        };
        if let Some(flaw) = face.quality().flaw(Strictness::Enrolment).filter(|_| !force) {
            return Err(Error::LowQuality(flaw));
        }
        let (crop, bounds) = (face.crop(model), face.bounds());
        // Another face of a group photo is another sample.
        let which = observation.dominant().face().filter(|dominant| !dominant.is_same(&face)).map(|_| bounds.centre());
        let digest = digest(blake3::Hasher::new().update(file).update(format!("{which:?}").as_bytes()));
        Ok(Fresh { digest, bounds: Some(bounds), embedding: crop.embed(model)?, crop: Some(crop) })
    }
}

impl Fresh {
    fn of_vector(vector: &Vector, model: &Model) -> Result<Self> {
        let embedding = vector.checked(model)?;
        Ok(Self {
            digest: digest(blake3::Hasher::new().update(&encoding::to_blob(&embedding))),
            bounds: None,
            embedding,
            crop: None,
        })
    }
}

fn digest(hasher: &mut blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}

/// Each sample comes with its place in the request, which a refusal names.
fn guard(
    collection: &Collection,
    subject: SubjectId,
    samples: Vec<(usize, Embedding)>,
    may_know_names: bool,
) -> Result<(), (usize, Error)> {
    let policy = collection.policy();
    for (count, (index, sample)) in samples.iter().enumerate() {
        let (people, earlier) =
            (collection.people.read(), Vec::from_iter(samples[..count].iter().map(|(_, sample)| sample)));
        let refusal = match people.gallery.objection(&subject, sample, &earlier, &policy) {
            Some(Objection::Mismatch) => Error::FaceMismatch,
            Some(Objection::Duplicate(other)) => {
                Error::DuplicateFace(people.name(other).filter(|_| may_know_names).map(|name| name.as_str().into()))
            }
            None => continue,
        };
        return Err((*index, refusal));
    }
    Ok(())
}

/// Makes the subjects that do not exist yet, and skips the samples that do.
async fn add(
    write: &mut Write,
    collection: &Collection,
    fresh: Vec<(Name, Fresh)>,
) -> Result<Vec<(SubjectId, Enrolled)>> {
    let mut held = HashMap::<Name, (SubjectId, Vec<(String, String)>)>::new();
    let (mut new_subjects, mut rows, mut crops, mut outcomes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let keep_crops = collection.settings.read().keep_crops;
    for (name, Fresh { digest, bounds, embedding, crop }) in fresh {
        if !held.contains_key(&name) {
            let known = collection.people.read().id(&name);
            let (id, mut samples) = (known.unwrap_or_else(SubjectId::new), Vec::new());
            match known {
                Some(id) => samples = samples::digests(&mut write.db, &id.to_string()).await?,
                None => new_subjects.push(subjects::new_row(id, &collection.name, &name)),
            }
            write.changed_subject(&collection.name, id);
            held.insert(name.clone(), (id, samples));
        }
        let (subject, samples) = held.get_mut(&name).expect("it was just put there");
        let earlier = samples.iter().find(|(_, other)| *other == digest).map(|(id, _)| id.clone());
        let (is_new, id) = (earlier.is_none(), earlier.unwrap_or_else(names::new_id));
        if is_new {
            (samples.len() < MAX_SAMPLES).then_some(()).ok_or(Error::TooManySamples)?;
            samples.push((id.clone(), digest.clone()));
            crops.extend(crop.filter(|_| keep_crops).map(|crop| encoding::to_crop_row(&id, crop)));
            let (bounds, vector) = (
                bounds.map(|Bounds { x, y, width, height }| encoding::to_json(&[x, y, width, height])),
                encoding::to_blob(&embedding),
            );
            rows.push(SampleRow {
                id: id.clone(),
                subject: subject.to_string(),
                digest,
                bounds,
                created: now(),
                vector,
            });
        }
        outcomes.push((*subject, Enrolled { id, bounds, is_new }));
    }
    store::subjects::insert(&mut write.db, new_subjects).await?;
    samples::insert(&mut write.db, rows, crops).await?;
    Ok(outcomes)
}
