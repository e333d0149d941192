//! Derives a collection's vectors again from its crops, for another model.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Error, Result, Service, encoding};
use crate::model::Model;
use crate::store::Db;
use crate::store::samples::{self, OwnedCrop};

pub(super) const CROPS_AT_ONCE: usize = 128;

/// Vectors by sample id.
#[derive(Default)]
pub struct Derived(HashMap<String, Vec<u8>>);

impl Derived {
    /// Does the bulk of the work, and holds up no writer.
    pub async fn prepare(&mut self, service: &Service, collection: &str, model: &Arc<Model>) -> Result<()> {
        let ids = derivable(&mut *service.store.read().await?, collection).await?;
        for chunk in ids.chunks(CROPS_AT_ONCE) {
            let crops = read_crops(&mut *service.store.read().await?, chunk).await?;
            self.derive(crops, model).await?;
        }
        Ok(())
    }

    /// Within a write. Also derives what was enrolled meanwhile.
    pub async fn store(mut self, db: &mut Db, collection: &str, model: &Arc<Model>) -> Result<()> {
        let ids = derivable(db, collection).await?;
        let missing: Vec<_> = ids.iter().filter(|&id| !self.0.contains_key(id)).cloned().collect();
        self.derive(read_crops(db, &missing).await?, model).await?;
        for id in ids {
            samples::set_vector(db, &id, self.0.remove(&id).ok_or(Error::NotFound("crop"))?).await?;
        }
        Ok(())
    }

    async fn derive(&mut self, crops: Vec<OwnedCrop>, model: &Arc<Model>) -> Result<()> {
        let model = model.clone();
        let vector = move |OwnedCrop { crop, .. }| {
            Ok((crop.sample.clone(), encoding::to_blob(&encoding::from_crop_row(crop)?.embed(&model)?)))
        };
        self.0.extend(
            tokio::task::spawn_blocking(|| crops.into_par_iter().map(vector).collect::<Result<Vec<_>>>()).await??,
        );
        Ok(())
    }
}

/// Leaves out those that have been erased.
pub(super) async fn read_crops(db: &mut Db, ids: &[String]) -> Result<Vec<OwnedCrop>> {
    let mut crops = Vec::new();
    for id in ids {
        crops.extend(samples::crop(db, id).await?);
    }
    Ok(crops)
}

async fn derivable(db: &mut Db, collection: &str) -> Result<Vec<String>> {
    match samples::stranded(db, collection).await? {
        0 => Ok(samples::with_crops(db, collection).await?),
        subjects => Err(Error::Stranded(subjects)),
    }
}
