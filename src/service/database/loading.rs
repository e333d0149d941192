//! Reads models and galleries from the database.

use std::collections::HashMap;
use std::sync::Arc;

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
use crate::store::{Db, models, staged};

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
    let mut people: Vec<_> = models.iter().map(|model| People::new(model)).collect();
    let places: HashMap<_, _> = rows.iter().enumerate().map(|(place, row)| (row.name.as_str(), place)).collect();
    let mut homes = HashMap::new();
    let mut briefs = subjects::briefs(db, among);
    while let Some(brief) = briefs.next::<SubjectBrief>().await? {
        // The others are of a collection that is being erased.
        if let Some(&place) = places.get(brief.collection.as_str()) {
            let id = insert(&mut people[place], &brief)?;
            homes.insert(id, place);
        }
        consume_budget().await;
    }
    drop(briefs);
    let mut vectors = samples::vectors(db, among);
    while let Some(row) = vectors.next::<VectorRow>().await? {
        let id = SubjectId::stored(&row.subject)?;
        if let Some(&place) = homes.get(&id) {
            people[place].add_sample(
                id,
                &encoding::from_blob(&row.vector, &models[place])?,
                row.learned_from.is_some(),
            );
        }
        consume_budget().await;
    }
    let parts = rows.iter().zip(models).zip(people);
    Ok(parts.map(|((row, model), people)| Collection::new(row, model, people)).collect())
}

/// A collection's people, with the vectors that are staged for this model. `db` must be a snapshot.
pub async fn staged_people(db: &mut Db, collection: &str, model: &Model) -> Result<People> {
    let mut people = People::new(model);
    let mut briefs = subjects::briefs(db, Among::Collection(collection));
    while let Some(brief) = briefs.next().await? {
        insert(&mut people, &brief)?;
        consume_budget().await;
    }
    drop(briefs);
    let mut vectors = staged::vectors(db, collection, model.id());
    while let Some(row) = vectors.next::<VectorRow>().await? {
        people.add_sample(
            SubjectId::stored(&row.subject)?,
            &encoding::from_blob(&row.vector, model)?,
            row.learned_from.is_some(),
        );
        consume_budget().await;
    }
    Ok(people)
}

/// Reads again the subjects that the change log names after entry `seen`.
pub async fn refresh(db: &mut Db, collection: Arc<Collection>, changed: Vec<SubjectId>, seen: i64) -> Result<()> {
    let among = Among::ChangedSince(&collection.name, seen);
    let mut present = HashMap::new();
    let mut briefs = subjects::briefs(db, among);
    while let Some(brief) = briefs.next::<SubjectBrief>().await? {
        present.insert(SubjectId::stored(&brief.id)?, (brief, Vec::new()));
        consume_budget().await;
    }
    drop(briefs);
    let mut vectors = samples::vectors(db, among);
    while let Some(row) = vectors.next::<VectorRow>().await? {
        if let Some((_, samples)) = present.get_mut(&SubjectId::stored(&row.subject)?) {
            samples.push((encoding::from_blob(&row.vector, &collection.model)?, row.learned_from.is_some()));
        }
        consume_budget().await;
    }
    let swap = move || {
        for some in changed.chunks(SUBJECTS_AT_ONCE) {
            let mut people = collection.people_mut();
            for &id in some {
                people.remove(id);
                let Some((brief, samples)) = present.get(&id) else { continue };
                insert(&mut people, brief)?;
                samples.iter().for_each(|(sample, is_learned)| people.add_sample(id, sample, *is_learned));
            }
            parking_lot::RwLockWriteGuard::unlock_fair(people);
        }
        Ok(())
    };
    spawn_blocking(swap).await?
}

fn insert(people: &mut People, brief: &SubjectBrief) -> Result<SubjectId> {
    let id = SubjectId::stored(&brief.id)?;
    let labels = Labels { display_name: brief.display_name.clone(), external_id: brief.external_id.clone() };
    people.insert(id, Name::stored(&brief.name), labels, Access::stored(brief.access.as_deref(), brief.expires)?);
    Ok(id)
}
