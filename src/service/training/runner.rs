//! Runs training jobs, one at a time.

use std::sync::Arc;

use engine::model::{Fingerprint, Input, Model, Recipe};
use tokio::task::JoinHandle;

use super::gauge::Gauge;
use super::learning::{self, Example, LearnError, Learned};
use super::{Adopt, Job, JobState, Training, store_job};
use crate::service::encoding::{self, StoredCrop};
use crate::service::error::{Error, Result, report};
use crate::service::events::{Action, Entry};
use crate::service::memory::Collection;
use crate::service::models::{self, Chosen, ModelSummary, Origin};
use crate::service::work::in_background;
use crate::store::{self, collections, samples};

/// A model learns from the first this many crops.
const MOST_CROPS: usize = 10_000;
const CROPS_AT_ONCE: usize = 128;

/// The job that this process is running. Dropping it stops it.
pub struct Running {
    collection: String,
    job: String,
    gauge: Arc<Gauge>,
    task: JoinHandle<()>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.gauge.cancel();
        self.task.abort();
    }
}

impl Training {
    /// Stores the running job's progress and notices its cancellation, or takes up the next job.
    pub async fn attend(self: &Arc<Self>, running: &mut Option<Running>) -> Result<()> {
        if let Some(Running { collection, job, gauge, .. }) =
            running.as_ref().filter(|running| !running.task.is_finished())
            && let Some((mut write, job)) = self.write_while_running(collection, job).await?
        {
            store_job(&mut write, collection, &Job { stage: gauge.stage(), progress: gauge.progress(), ..job }).await?;
            return write.commit().await;
        }
        *running = None;
        let rows = collections::trainings(&mut self.database.read().await?).await?;
        for row in rows {
            let job: Job = encoding::from_json(&row.job)?;
            if job.state == JobState::Running {
                let gauge = Arc::<Gauge>::default();
                let id = job.id.clone();
                let task = tokio::spawn(self.clone().run(row.collection.clone(), job, gauge.clone()));
                *running = Some(Running { collection: row.collection, job: id, gauge, task });
                break;
            }
        }
        Ok(())
    }

    async fn run(self: Arc<Self>, collection: String, mut job: Job, gauge: Arc<Gauge>) {
        job.error = self.work(&collection, &mut job, gauge).await.err().map(|cause| cause.to_string());
        let state = if job.error.is_some() { JobState::Failed } else { JobState::Done };
        let end = async {
            let Some((mut write, _)) = self.write_while_running(&collection, &job.id).await? else { return Ok(()) };
            store_job(&mut write, &collection, &Job { state, stage: "Ended".into(), progress: 1.0, ..job }).await?;
            write.commit().await
        };
        report("ending a training job", end.await);
    }

    async fn work(&self, name: &str, job: &mut Job, gauge: Arc<Gauge>) -> Result<()> {
        let collection = self.registry.get(name)?;
        if !job.purge {
            return self.train(&collection, job, gauge).await;
        }
        let remembering = self.models.remembering_erased(name).await?;
        if remembering.iter().any(|model| model.id == collection.model.id()) {
            self.train(&collection, job, gauge).await?;
        }
        self.delete_unused(remembering).await
    }

    async fn train(&self, collection: &Collection, job: &mut Job, gauge: Arc<Gauge>) -> Result<()> {
        let present = collection.model.clone();
        let recipe = recipe_of(job, &present);
        let known = store::models::subjects_of(&mut self.database.read().await?, present.id()).await?;
        let examples = self.examples_of(&collection.name).await?;
        let mut subjects: Vec<_> = examples.iter().map(|example| example.subject.clone()).collect();
        subjects.dedup();
        let learned = in_background(move || learning::learn(&present, &known, recipe, &examples, &*gauge)).await?;

        // A purge must go on, and must not shut every door. No ready-made model takes scans.
        let is_unusable = match &learned {
            Ok(learned) => learned.model.uncalibrated().is_some(),
            Err(cause) => matches!(cause, LearnError::TooLittle(_)),
        };
        if job.purge && is_unusable && !collection.model.recipe().takes_scans() {
            job.note = Some("too few people are left to learn a safe model from, so a ready-made one took over".into());
            return self.adopt(collection, job, self.models.for_new_collection().await?).await;
        }
        let Learned { model, validation } = learned.map_err(|cause| Error::invalid(cause.to_string()))?;
        let Some((mut write, _)) = self.write_while_running(&collection.name, &job.id).await? else { return Ok(()) };
        models::keep(&mut write, &model, Origin::Collection { name: &collection.name, subjects: &subjects }).await?;
        write.audit(Entry::new(Action::ModelTrain).within(&collection.name));
        write.commit().await?;
        job.model = Some(model.id().into());
        job.validation = validation;
        job.note = models::warning(&model);
        if job.adopt == Adopt::IfBetter && job.note.is_none() {
            job.note = why_not_better(collection, job).map(String::from);
        }
        if job.adopt == Adopt::Always || (job.adopt == Adopt::IfBetter && job.note.is_none()) {
            self.adopt(collection, job, Chosen::stored(Arc::new(model))).await?;
        }
        Ok(())
    }

    async fn adopt(&self, collection: &Collection, job: &mut Job, chosen: Chosen) -> Result<()> {
        job.model = Some(chosen.model.id().into());
        let before = job.model_before.as_deref().unwrap_or(collection.model.id());
        match self.collections.adopt(&collection.name, chosen, before).await {
            Ok(()) => job.adopted = true,
            Err(Error::Changed) => {
                job.note = Some("an admin chose another model while the job ran, and that one stays".into())
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Grouped by subject.
    async fn examples_of(&self, collection: &str) -> Result<Vec<Example>> {
        let ids = samples::with_crops(&mut self.database.read().await?, collection, MOST_CROPS).await?;
        let mut examples = Vec::new();
        for some in ids.chunks(CROPS_AT_ONCE) {
            let rows = samples::crops(&mut self.database.read().await?, some).await?;
            for row in rows {
                let crop = StoredCrop { place: row.place, png: row.png }.decode()?;
                examples.push(Example {
                    subject: row.subject,
                    crop,
                    fingerprint: Fingerprint::from_digest(&row.digest),
                });
            }
        }
        Ok(examples)
    }

    async fn delete_unused(&self, remembering: Vec<ModelSummary>) -> Result<()> {
        let mut write = self.database.write().await?;
        let mut is_one_in_use = false;
        for model in remembering {
            if self.registry.using_model(&model.id).is_empty() {
                models::remove(&mut write, &model).await?;
            } else {
                is_one_in_use = true;
            }
        }
        write.commit().await?;
        if is_one_in_use {
            return Err(Error::InUse(
                "a model that holds an erased person is still in use; purge its other collections too",
            ));
        }
        Ok(())
    }
}

/// A recipe with the present model's name is that model's own, whatever it holds.
fn recipe_of(job: &Job, present: &Model) -> Recipe {
    let named = Recipe::named(&job.recipe).filter(|recipe| recipe.name != present.recipe().name);
    let mut recipe = named.unwrap_or_else(|| present.recipe().clone());
    if matches!(recipe.input, Input::Network(_)) && present.likeness().is_none() {
        // Eigenfaces on top of a ready-made network are not that ready-made model.
        recipe.name = "network".into();
    }
    if let Some(count) = job.components {
        recipe.set_components(count);
    }
    recipe
}

fn why_not_better(collection: &Collection, job: &Job) -> Option<&'static str> {
    match job.validation {
        _ if collection.settings().threshold.is_some() => Some("the fixed threshold belongs to the present model"),
        None => Some(
            "too few people that the present model has not learned from have two pictures, so the two cannot be compared",
        ),
        Some(validation) if !learning::is_better(validation) => Some("it is not clearly better than the present model"),
        Some(_) => None,
    }
}
