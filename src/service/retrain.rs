//! Jobs that learn a model from a collection's own crops. A job is a row in the database, so any
//! replica can show or cancel it, and it starts again if the process that ran it dies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Caller, Error, Result, Service, encoding, names};
use crate::model::Recipe;
use crate::store::{Db, collections, samples};

/// When the new model takes over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Adopt {
    /// When it makes clearly fewer errors in the cross-validation, and no threshold is fixed.
    #[default]
    IfBetter,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    Done,
    Failed,
    Cancelled,
}

/// Equal error rates on people whom the new recipe was not trained on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Validation {
    pub current_eer: f64,
    pub new_eer: f64,
    /// Same-person comparisons.
    pub genuine: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Job {
    pub id: String,
    pub state: JobState,
    pub recipe: String,
    pub components: Option<usize>,
    pub adopt: Adopt,
    /// Whether models that learned from erased people are deleted afterwards.
    pub purge: bool,
    pub stage: String,
    /// From 0 to 1.
    pub progress: f32,
    /// Null when there are too few people with two pictures.
    pub validation: Option<Validation>,
    /// The new model's id.
    pub model: Option<String>,
    pub adopted: bool,
    pub error: Option<String>,
}

impl Service {
    pub async fn training(&self, caller: &Caller, collection: &str) -> Result<Job> {
        self.collection(caller, Some(collection))?;
        stored_job(&mut *self.store.read().await?, collection).await?.ok_or(Error::NotFound("training job"))
    }

    /// With no recipe, the present model's. To `purge` is to adopt the new model in any case.
    pub async fn start_training(
        self: &Arc<Self>,
        caller: &Caller,
        collection: &str,
        recipe: Option<String>,
        components: Option<usize>,
        adopt: Adopt,
        purge: bool,
    ) -> Result<Job> {
        let (mut write, collection) = self.write_in(caller, Some(collection)).await?;
        if recipe.as_deref().is_some_and(|name| Recipe::named(name).is_none()) {
            return Err(Error::invalid(format!("recipe must be one of {}", Recipe::NAMES.join(", "))));
        }
        Error::unless(components.is_none_or(|count| (1..=4096).contains(&count)), "components must be from 1 to 4096")?;
        if stored_job(&mut write.db, &collection.name).await?.is_some_and(|job| job.state == JobState::Running) {
            return Err(Error::InUse("this collection is already training; wait, or cancel that job"));
        }
        if adopt == Adopt::Always {
            collection.settings.read().threshold.map_or(Ok(()), |_| Err(Error::StaleThreshold))?;
            let stranded = samples::stranded(&mut write.db, &collection.name).await?;
            (stranded == 0).then_some(()).ok_or(Error::Stranded(stranded))?;
        }
        let recipe = recipe.unwrap_or_else(|| collection.model.recipe().name.clone());
        let (id, state, stage) = (names::new_id(), JobState::Running, "Waiting".into());
        let job = Job {
            id,
            state,
            recipe,
            components,
            adopt,
            purge,
            stage,
            progress: 0.0,
            validation: None,
            model: None,
            adopted: false,
            error: None,
        };
        collections::put_training(&mut write.db, &collection.name, encoding::to_json(&job)).await?;
        write.audit(Some(caller), "training.start", Some(&collection.name), None);
        write.commit().await.map(|()| job)
    }

    /// A job that has ended stays as it is.
    pub async fn cancel_training(self: &Arc<Self>, caller: &Caller, collection: &str) -> Result<Job> {
        let job = self.training(caller, collection).await?;
        self.update_job(collection, &job.id, |job| job.state = JobState::Cancelled).await?;
        self.record(caller, collection, "training.cancel", "ok", None);
        self.training(caller, collection).await
    }

    /// False, with nothing changed, if the job is no longer running.
    pub(super) async fn update_job(
        self: &Arc<Self>,
        collection: &str,
        id: &str,
        change: impl FnOnce(&mut Job),
    ) -> Result<bool> {
        let mut write = self.write().await?;
        let running =
            stored_job(&mut write.db, collection).await?.filter(|job| job.id == id && job.state == JobState::Running);
        let Some(mut job) = running else { return Ok(false) };
        change(&mut job);
        collections::put_training(&mut write.db, collection, encoding::to_json(&job)).await?;
        write.commit().await.map(|()| true)
    }
}

async fn stored_job(db: &mut Db, collection: &str) -> Result<Option<Job>> {
    collections::training(db, collection).await?.as_deref().map(encoding::from_json).transpose()
}
