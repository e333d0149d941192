//! Reads models and galleries from the database.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use engine::gallery::Gallery;
use engine::model::Model;
use tokio::task::coop::consume_budget;
use tokio::task::spawn_blocking;

use crate::service::encoding;
use crate::service::error::{Error, Resource, Result};
use crate::service::memory::{Access, Collection, People, Registry};
use crate::service::names::{Labels, Name, SubjectId};
use crate::store::collections::CollectionRow;
use crate::store::samples::{self, VectorRow};
use crate::store::subjects::{self, Among, SubjectBrief};
use crate::store::{Db, Row, Rows, models, staged};

/// A gallery is locked for this many subjects at a time, so that doors get their turn.
const SUBJECTS_AT_ONCE: usize = 200;

/// Shares one that is already in memory.
pub async fn load_model(db: &mut Db, registry: &Registry, id: &str) -> Result<Arc<Model>> {
    if let Some(collection) = registry.using_model(id).pop() {
        return Ok(collection.model.clone());
    }
    if Model::built_in_id() == id {
        return Ok(Model::built_in());
    }
    let file = models::file(db, id).await?.ok_or(Error::NotFound(Resource::Model))?;
    Ok(Arc::new(spawn_blocking(move || Model::from_bytes(&file)).await??))
}

/// Builds them, in the order of `rows`. `among` must take in all their subjects.
pub async fn collections(
    db: &mut Db,
    registry: &Registry,
    rows: &[CollectionRow],
    among: Among<'_>,
) -> Result<Vec<Collection>> {
    let mut models: Vec<Arc<Model>> = Vec::new();
    for row in rows {
        let model = match models.iter().find(|model| model.id() == row.model) {
            Some(shared) => shared.clone(),
            None => load_model(db, registry, &row.model).await?,
        };
        models.push(model);
    }
    let named = Vec::from_iter(rows.iter().zip(&models).map(|(row, model)| (row.name.clone(), model.clone())));
    let (mut roll, mut faces) = (Roll::new(&named), Faces::new(&named));
    if let (Among::Everyone, Some(scanner)) = (among, db.scanner()) {
        // A large site waits for this at every start, so both tables are read at once.
        let other = scanner.clone();
        let reading_roll =
            spawn_blocking(move || subjects::each_brief(&other, |brief| roll.add(&brief)).map(|()| roll));
        faces = spawn_blocking(move || samples::each_vector(&scanner, |row| faces.add(&row)).map(|()| faces)).await??;
        roll = reading_roll.await??;
    } else {
        each(subjects::briefs(db, among), |brief| roll.add(&brief)).await?;
        each(samples::vectors(db, among), |row| faces.add(&row)).await?;
    }
    let collection = |row: &CollectionRow| {
        let (mut people, (model, gallery)) = roll.0.remove(&row.name).zip(faces.0.remove(&row.name))?;
        *people.gallery_mut() = gallery;
        Some(Collection::new(row, model, people))
    };
    Ok(rows.iter().filter_map(collection).collect())
}

/// Each collection's subjects, without their samples. Rows of a collection that is being erased are passed over.
struct Roll(BTreeMap<String, People>);

impl Roll {
    fn new(collections: &[(String, Arc<Model>)]) -> Self {
        Self(collections.iter().map(|(name, model)| (name.clone(), People::new(model))).collect())
    }

    fn add(&mut self, brief: &SubjectBrief) -> Result<()> {
        self.0.get_mut(&brief.collection).map_or(Ok(()), |people| insert(people, brief))
    }
}

/// Likewise, each collection's samples.
struct Faces(BTreeMap<String, (Arc<Model>, Gallery<SubjectId>)>);

impl Faces {
    fn new(collections: &[(String, Arc<Model>)]) -> Self {
        Self(collections.iter().map(|(name, model)| (name.clone(), (model.clone(), Gallery::new(model)))).collect())
    }

    fn add(&mut self, row: &VectorRow) -> Result<()> {
        self.0.get_mut(&row.collection).map_or(Ok(()), |(model, gallery)| add_sample(gallery, row, model))
    }
}

/// A collection's people, with the vectors that are staged for this model. `db` must be a snapshot.
pub async fn staged_people(db: &mut Db, collection: &str, model: &Model) -> Result<People> {
    let mut people = People::new(model);
    each(subjects::briefs(db, Among::Collection(collection)), |brief| insert(&mut people, &brief)).await?;
    each(staged::vectors(db, collection, model.id()), |row| add_sample(people.gallery_mut(), &row, model)).await?;
    Ok(people)
}

/// Reads again the subjects that the change log names after entry `seen`.
pub async fn refresh(db: &mut Db, collection: Arc<Collection>, changed: Vec<SubjectId>, seen: i64) -> Result<()> {
    let among = Among::ChangedSince(&collection.name, seen);
    let mut present = HashMap::new();
    each(subjects::briefs(db, among), |brief: SubjectBrief| {
        present.insert(SubjectId::stored(&brief.id)?, (brief, Vec::new()));
        Ok(())
    })
    .await?;
    each(samples::vectors(db, among), |row: VectorRow| {
        if let Some((_, samples)) = present.get_mut(&SubjectId::stored(&row.subject)?) {
            samples.push(row);
        }
        Ok(())
    })
    .await?;
    let swap = move || {
        for some in changed.chunks(SUBJECTS_AT_ONCE) {
            let mut people = collection.people_mut();
            for &id in some {
                people.remove(id);
                let Some((brief, samples)) = present.get(&id) else { continue };
                insert(&mut people, brief)?;
                samples.iter().try_for_each(|row| add_sample(people.gallery_mut(), row, &collection.model))?;
            }
            parking_lot::RwLockWriteGuard::unlock_fair(people);
        }
        Ok(())
    };
    spawn_blocking(swap).await?
}

async fn each<T: Row>(mut rows: Rows<'_>, mut take: impl FnMut(T) -> Result<()>) -> Result<()> {
    while let Some(row) = rows.next().await? {
        take(row)?;
        consume_budget().await;
    }
    Ok(())
}

fn insert(people: &mut People, brief: &SubjectBrief) -> Result<()> {
    let id = SubjectId::stored(&brief.id)?;
    let labels = Labels { display_name: brief.display_name.clone(), external_id: brief.external_id.clone() };
    people.insert(id, Name::stored(&brief.name), labels, Access::stored(brief.access.as_deref(), brief.expires)?);
    Ok(())
}

fn add_sample(gallery: &mut Gallery<SubjectId>, row: &VectorRow, model: &Model) -> Result<()> {
    let (subject, sample) = (SubjectId::stored(&row.subject)?, encoding::from_blob(&row.vector, model)?);
    match row.learned_from {
        Some(_) => gallery.add_learned(subject, &sample),
        None => gallery.add(subject, &sample),
    };
    Ok(())
}
