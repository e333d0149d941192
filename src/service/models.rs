//! The models in the database. One that is in use is stored there, so a new binary changes no answer.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::write::Write;
use super::{Caller, Error, Result, Service, encoding, now};
use crate::model::{BUILT_IN, Model};
use crate::store::Db;
use crate::store::models::{self, ModelRow};

/// What a listing says of a model without loading it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFacts {
    pub recipe: String,
    pub components: usize,
    pub people: usize,
    pub pictures: usize,
}

#[derive(Clone, Debug)]
pub struct ModelSummary {
    pub id: String,
    pub facts: ModelFacts,
    pub is_built_in: bool,
    pub trained_on: Option<String>,
    pub erased_subjects: i64,
    pub used_by: Vec<String>,
    pub created: i64,
}

impl Service {
    /// A bound key sees the built-in model, its collection's, and those trained on its collection.
    pub async fn models(&self, caller: &Caller) -> Result<Vec<ModelSummary>> {
        let (mut rows, built_in) = (models::all(&mut *self.store.read().await?).await?, Model::built_in());
        if rows.iter().all(|row| row.id != built_in.id()) {
            rows.push(row_of(&built_in, None));
        }
        let summary = |row: ModelRow| {
            let used_by = self.users_of(&row.id).into_iter().filter(|name| caller.sees(name)).collect();
            let (facts, is_built_in) = (encoding::from_json(&row.summary)?, row.id == built_in.id());
            let trained_on = row.trained_on.filter(|name| caller.sees(name));
            Ok(ModelSummary {
                id: row.id,
                facts,
                is_built_in,
                trained_on,
                erased_subjects: row.erased_subjects,
                used_by,
                created: row.created,
            })
        };
        let mut all = rows.into_iter().map(summary).collect::<Result<Vec<_>>>()?;
        all.retain(|model| {
            caller.collection().is_none()
                || model.is_built_in
                || model.trained_on.is_some()
                || !model.used_by.is_empty()
        });
        Ok(all)
    }

    pub async fn model_summary(&self, caller: &Caller, id: &str) -> Result<ModelSummary> {
        self.models(caller).await?.into_iter().find(|model| model.id == id).ok_or(Error::NotFound("model"))
    }

    pub async fn model(&self, caller: &Caller, id: &str) -> Result<Arc<Model>> {
        self.model_summary(caller, id).await?;
        self.load_model(&mut *self.store.read().await?, id).await
    }

    /// Returns its id. The same file again adds nothing.
    pub async fn add_model(self: &Arc<Self>, caller: &Caller, file: Bytes) -> Result<String> {
        caller.check_unbound()?;
        let model = self.workers.run(move || Ok(Model::from_bytes(&file)?)).await?;
        let mut write = self.write_as(caller).await?;
        write.keep_model(&model, None, &[]).await?;
        write.audit(Some(caller), "model.add", None, None);
        write.commit().await.map(|()| model.id().to_owned())
    }

    pub async fn delete_model(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<()> {
        let model = self.model_summary(caller, id).await?;
        if model.trained_on.is_none() {
            caller.check_unbound()?;
        }
        let mut write = self.write_as(caller).await?;
        if model.is_built_in || !self.users_of(id).is_empty() {
            return Err(Error::InUse(
                "the model is built in, or a collection uses it; give that collection another first",
            ));
        }
        write.delete_model(Some(caller), id, model.trained_on.as_deref()).await?;
        write.commit().await
    }

    /// Shares one that is already in memory.
    pub(super) async fn load_model(&self, db: &mut Db, id: &str) -> Result<Arc<Model>> {
        let in_use = self
            .memory
            .collections
            .read()
            .values()
            .map(|collection| collection.model.clone())
            .find(|model| model.id() == id);
        if let Some(model) = in_use.or_else(|| Some(Model::built_in()).filter(|model| model.id() == id)) {
            return Ok(model);
        }
        let file = models::file(db, id).await?.ok_or(Error::NotFound("model"))?;
        Ok(Arc::new(tokio::task::spawn_blocking(move || Model::from_bytes(&file)).await??))
    }

    pub(super) fn users_of(&self, id: &str) -> Vec<String> {
        self.memory
            .collections
            .read()
            .values()
            .filter(|collection| collection.model.id() == id)
            .map(|collection| collection.name.clone())
            .collect()
    }
}

impl Write {
    pub(super) async fn keep_model(
        &mut self,
        model: &Model,
        trained_on: Option<&str>,
        learned_from: &[String],
    ) -> Result<()> {
        if !models::exists(&mut self.db, model.id()).await? {
            let file = if model.id() == Model::built_in().id() { BUILT_IN.to_vec() } else { model.to_bytes() };
            models::insert(&mut self.db, row_of(model, trained_on), file, learned_from).await?;
        }
        Ok(())
    }

    /// Any other model must still be stored.
    pub(super) async fn keep_if_built_in(&mut self, model: &Model) -> Result<()> {
        match model.id() == Model::built_in().id() {
            true => self.keep_model(model, None, &[]).await,
            false => models::exists(&mut self.db, model.id()).await?.then_some(()).ok_or(Error::NotFound("model")),
        }
    }

    pub(super) async fn delete_model(
        &mut self,
        caller: Option<&Caller>,
        id: &str,
        trained_on: Option<&str>,
    ) -> Result<()> {
        models::delete(&mut self.db, id).await?;
        self.audit(caller, "model.delete", trained_on, None);
        self.erases();
        Ok(())
    }
}

fn row_of(model: &Model, trained_on: Option<&str>) -> ModelRow {
    let counts = model.training();
    let facts = ModelFacts {
        recipe: model.recipe().name.clone(),
        components: model.dimensions(),
        people: counts.people,
        pictures: counts.pictures,
    };
    ModelRow {
        id: model.id().into(),
        summary: encoding::to_json(&facts),
        trained_on: trained_on.map(Into::into),
        created: now(),
        erased_subjects: 0,
    }
}
