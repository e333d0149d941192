//! Jobs that learn a model from a collection's own crops. A job is a row in the database, so any
//! replica can show or cancel it, and it starts again if the process that ran it dies.

mod gauge;
mod job;
mod learning;
mod runner;

use std::sync::Arc;

use engine::model::Recipe;

pub use job::{Adopt, Job, JobState, Validation};

use super::collections::Collections;
use super::database::{Database, Write};
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry};
use super::memory::{Caller, Registry};
use super::models::Models;
use super::{encoding, names};
use crate::store::collections::{self as stored, TrainingRow};
use crate::store::{Db, samples};

pub struct Training {
    pub(super) database: Arc<Database>,
    pub(super) registry: Arc<Registry>,
    pub(super) collections: Arc<Collections>,
    pub(super) models: Arc<Models>,
}

pub enum Request {
    Train {
        /// By default, the present model's.
        recipe: Option<String>,
        components: Option<usize>,
        adopt: Adopt,
    },
    /// Deletes the models that learned from erased people, and replaces the one in use if it is among them.
    Purge,
}

impl Training {
    pub async fn latest(&self, caller: &Caller, collection: &str) -> Result<Job> {
        self.registry.for_caller(caller, Some(collection))?;
        stored_job(&mut self.database.read().await?, collection).await?.ok_or(Error::NotFound(Resource::Job))
    }

    pub async fn start(&self, caller: &Caller, collection: &str, request: Request) -> Result<Job> {
        let (mut write, collection) = self.database.write_in(caller, Some(collection)).await?;
        let purge = matches!(request, Request::Purge);
        let (recipe, components, adopt) = match request {
            Request::Train { recipe, components, adopt } => (recipe, components, adopt),
            Request::Purge => (None, None, Adopt::Always),
        };
        if recipe.as_deref().is_some_and(|name| Recipe::named(name).is_none()) {
            return Err(Error::invalid(format!("recipe must be one of {}", Recipe::NAMES.join(", "))));
        }
        Error::unless(components.is_none_or(|count| (1..=4096).contains(&count)), "components must be from 1 to 4096")?;
        if stored_job(&mut write.db, &collection.name).await?.is_some_and(|job| job.state == JobState::Running) {
            return Err(Error::InUse("this collection is already training; wait, or cancel that job"));
        }
        let will_change_model =
            if purge { self.remembers_erased(&collection.name).await? } else { adopt == Adopt::Always };
        if will_change_model {
            if collection.settings().threshold.is_some() {
                return Err(Error::StaleThreshold);
            }
            if let stranded @ 1.. = samples::stranded(&mut write.db, &collection.name).await? {
                return Err(Error::Stranded(stranded));
            }
        }
        let job = Job {
            id: names::new_id(),
            state: JobState::Running,
            recipe: recipe.unwrap_or_else(|| collection.model.recipe().name.clone()),
            components,
            adopt,
            purge,
            model_before: Some(collection.model.id().into()),
            stage: "Waiting".into(),
            progress: 0.0,
            validation: None,
            model: None,
            adopted: false,
            note: None,
            error: None,
        };
        store_job(&mut write, &collection.name, &job).await?;
        write.audit(Entry::new(Action::TrainingStart).within(&collection.name));
        write.commit().await?;
        Ok(job)
    }

    /// A job that has ended stays as it is.
    pub async fn cancel(&self, caller: &Caller, collection: &str) -> Result<Job> {
        let (mut write, _) = self.database.write_in(caller, Some(collection)).await?;
        let mut job = stored_job(&mut write.db, collection).await?.ok_or(Error::NotFound(Resource::Job))?;
        if job.state == JobState::Running {
            job.state = JobState::Cancelled;
            store_job(&mut write, collection, &job).await?;
        }
        write.audit(Entry::new(Action::TrainingCancel).within(collection));
        write.commit().await?;
        Ok(job)
    }

    /// Whether the model that a collection uses learned from people who were erased since.
    async fn remembers_erased(&self, collection: &str) -> Result<bool> {
        let remembering = self.models.remembering_erased(collection).await?;
        Ok(remembering.iter().any(|model| model.used_by.iter().any(|user| user == collection)))
    }

    /// A write in which this job is known to be running, or `None` if it has ended or was cancelled.
    async fn write_while_running(&self, collection: &str, id: &str) -> Result<Option<(Write, Job)>> {
        let mut write = self.database.write().await?;
        let job = stored_job(&mut write.db, collection).await?;
        Ok(job.filter(|job| job.id == id && job.state == JobState::Running).map(|job| (write, job)))
    }
}

async fn stored_job(db: &mut Db, collection: &str) -> Result<Option<Job>> {
    stored::training(db, collection).await?.as_deref().map(encoding::from_json).transpose()
}

async fn store_job(write: &mut Write, collection: &str, job: &Job) -> Result<()> {
    let row = TrainingRow { collection: collection.into(), job: encoding::to_json(job) };
    Ok(stored::put_training(&mut write.db, row).await?)
}
