//! Derives a collection's vectors again from its crops, for another model.
//!
//! The new vectors are staged in short writes while the old model serves. One more short write
//! then makes them count, and a chore moves them to their samples afterwards.

use std::sync::Arc;

use engine::model::Model;
use rayon::prelude::*;

use super::Collections;
use crate::service::database::{self, Database, Prepared, Write};
use crate::service::encoding::{self, StoredCrop};
use crate::service::error::{Error, Result};
use crate::service::models::Chosen;
use crate::service::names::SubjectId;
use crate::service::work::in_background;
use crate::store::samples::{self, OwnedCrop};
use crate::store::staged::{self, StagedRow};
use crate::store::{self, Db};

const CROPS_AT_ONCE: usize = 256;

/// Stages a vector for every sample, and builds the new gallery. It holds up no writer for long.
pub async fn prepare(database: &Arc<Database>, collection: &str, chosen: &Chosen) -> Result<Prepared> {
    let model = &chosen.model;
    loop {
        let mut db = database.read().await?;
        db.be_patient().await?;
        let as_of = store::site(&mut db).await?.last_change;
        let missing = underived(&mut db, collection, model).await?;
        drop(db);
        for (step, some) in missing.chunks(CROPS_AT_ONCE).enumerate() {
            let crops = samples::crops(&mut database.read().await?, some).await?;
            let rows = derive(crops, collection, model).await?;
            let mut write = database.write().await?;
            chosen.keep(&mut write).await?;
            stage(&mut write, rows).await?;
            write.commit().await?;
            tracing::info!(
                done = step * CROPS_AT_ONCE + some.len(),
                of = missing.len(),
                "deriving samples for a new model"
            );
        }
        // After a long round, many may have been enrolled meanwhile.
        if missing.len() <= CROPS_AT_ONCE {
            let people = database::staged_people(&mut database.store().snapshot().await?, collection, model).await?;
            return Ok(Prepared { collection: collection.into(), model: model.clone(), people, as_of });
        }
    }
}

/// Within the write that changes the model: stages the few that were enrolled since [`prepare`].
pub async fn finish(write: &mut Write, collection: &str, model: &Arc<Model>) -> Result<()> {
    let missing = underived(&mut write.db, collection, model).await?;
    let crops = samples::crops(&mut write.db, &missing).await?;
    // The gallery that was prepared lacks them, whatever the reason.
    for crop in &crops {
        write.changed_subject(collection, SubjectId::stored(&crop.subject)?);
    }
    let rows = derive(crops, collection, model).await?;
    stage(write, rows).await
}

impl Collections {
    /// Moves the vectors of models that have taken over to their samples.
    pub async fn settle_vectors(&self) -> Result<()> {
        while staged::has_unsettled(&mut self.database.read().await?).await? {
            let mut write = self.database.write().await?;
            staged::settle_some(&mut write.db).await?;
            write.commit().await?;
        }
        Ok(())
    }
}

async fn underived(db: &mut Db, collection: &str, model: &Model) -> Result<Vec<String>> {
    match samples::stranded(db, collection).await? {
        0 => Ok(staged::missing(db, collection, model.id()).await?),
        subjects => Err(Error::Stranded(subjects)),
    }
}

async fn derive(crops: Vec<OwnedCrop>, collection: &str, model: &Arc<Model>) -> Result<Vec<StagedRow>> {
    let model = model.clone();
    let collection = collection.to_owned();
    let row = move |crop: OwnedCrop| {
        let embedding = StoredCrop { place: crop.place, png: crop.png }.decode()?.embed(&model)?;
        let vector = encoding::to_blob(&embedding);
        Ok(StagedRow { sample: crop.sample, model: model.id().into(), collection: collection.clone(), vector })
    };
    in_background(move || crops.into_par_iter().map(row).collect()).await?
}

async fn stage(write: &mut Write, rows: Vec<StagedRow>) -> Result<()> {
    for row in rows {
        staged::insert(&mut write.db, row).await?;
    }
    Ok(())
}
