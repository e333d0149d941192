//! Runs training jobs, one at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;
use tokio::task::JoinHandle;

use super::collection_model::{CROPS_AT_ONCE, read_crops};
use super::validation::cross_validate;
use super::{Adopt, Error, Job, JobState, Result, Service, SettingsChange, Validation, chores, encoding};
use crate::model::training::{self, Portrait, TrainError};
use crate::model::{Crop, Model, Recipe};
use crate::progress::Progress;
use crate::store::samples::{self, OwnedCrop};
use crate::store::{collections, models};
use crate::subspace::FitError;

/// A model learns from the first this many crops.
const MOST_CROPS: usize = 10_000;
/// Reading, then a fit and its rehearsal for each of three folds and for the whole.
const STAGES: f32 = 9.0;
/// A new model is better when its equal error rate is at most this share of the present one's, and
/// the gap is at least this many same-person comparisons.
const BETTER: (f64, f64) = (0.8, 3.0);

/// The job that this process is running. Dropping it stops it.
pub struct Trainer {
    collection: String,
    job: String,
    gauge: Arc<Gauge>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Gauge {
    /// The stage's name, its steps, those done, and how many stages came before.
    place: Mutex<(String, usize, usize, usize)>,
    is_cancelled: AtomicBool,
}

impl Drop for Trainer {
    fn drop(&mut self) {
        self.gauge.is_cancelled.store(true, Ordering::Relaxed);
        self.task.abort();
    }
}

impl Progress for Gauge {
    fn begin(&self, stage: &str, steps: usize) {
        let mut place = self.place.lock();
        *place = (stage.into(), steps, 0, place.3 + usize::from(!place.0.is_empty()));
    }

    fn advance(&self) {
        self.place.lock().2 += 1;
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl Service {
    /// Stores the running job's progress and notices its cancellation, or takes up the next job.
    pub(super) async fn attend_training(self: &Arc<Self>, trainer: &mut Option<Trainer>) -> Result<()> {
        if let Some(running) = trainer.as_ref().filter(|running| !running.task.is_finished()) {
            let (stage, steps, done, before) = running.gauge.place.lock().clone();
            let progress = ((before as f32 + done as f32 / steps.max(1) as f32) / STAGES).min(0.99);
            if self
                .update_job(&running.collection, &running.job, |job| (job.stage, job.progress) = (stage, progress))
                .await?
            {
                return Ok(());
            }
        }
        *trainer = None;
        for (collection, job) in collections::trainings(&mut *self.store.read().await?).await? {
            let job: Job = encoding::from_json(&job)?;
            if job.state == JobState::Running {
                let (gauge, id) = (Arc::<Gauge>::default(), job.id.clone());
                let task = tokio::spawn(self.clone().run_job(collection.clone(), job, gauge.clone()));
                *trainer = Some(Trainer { collection, job: id, gauge, task });
                break;
            }
        }
        Ok(())
    }

    async fn run_job(self: Arc<Self>, collection: String, mut job: Job, gauge: Arc<Gauge>) {
        job.error = self.retrain(&collection, &mut job, gauge).await.err().map(|cause| cause.to_string());
        let state = if job.error.is_some() { JobState::Failed } else { JobState::Done };
        let ended = Job { state, stage: "Ended".into(), progress: 1.0, ..job.clone() };
        chores::report("ending a training job", self.update_job(&collection, &job.id, |job| *job = ended).await);
    }

    async fn retrain(self: &Arc<Self>, name: &str, job: &mut Job, gauge: Arc<Gauge>) -> Result<()> {
        let (collection, remembering) = (self.collection_named(name)?, self.remembering_erased(name).await?);
        if job.purge && remembering.iter().all(|id| id != collection.model.id()) {
            return self.purge_models(name).await;
        }
        let present = collection.model.clone();
        let named = Recipe::named(&job.recipe).filter(|recipe| recipe.name != present.recipe().name);
        let mut recipe = named.unwrap_or_else(|| present.recipe().clone());
        job.components.inspect(|&count| recipe.set_components(count));
        let crops = self.crops_of(name).await?;
        let mut subjects: Vec<_> = crops.iter().map(|(subject, _)| subject.clone()).collect();
        subjects.dedup();
        let (model, validation) =
            match tokio::task::spawn_blocking(move || learn(&present, recipe, &crops, &gauge)).await? {
                // With too few people left to learn from, the way to forget is the built-in model.
                Err(Learning::TooLittle(_)) if job.purge => (Model::built_in(), None),
                learned => learned.map_err(|cause| Error::invalid(cause.to_string()))?,
            };
        if !self.update_job(name, &job.id, |_| ()).await? {
            return Ok(());
        }
        let mut write = self.write().await?;
        write.keep_model(&model, Some(name), &subjects).await?;
        write.audit(None, "model.train", Some(name), None);
        write.commit().await?;
        (job.model, job.validation) = (Some(model.id().into()), validation);
        let is_fixed = collection.policy().threshold.is_some();
        if job.adopt == Adopt::Always
            || (job.adopt == Adopt::IfBetter && !is_fixed && validation.is_some_and(is_better))
        {
            self.settle_collection(None, name, Some(model), &SettingsChange::default()).await?;
            job.adopted = true;
        }
        if job.purge { self.purge_models(name).await } else { Ok(()) }
    }

    /// Each with its subject's id, and grouped by it.
    async fn crops_of(&self, collection: &str) -> Result<Vec<(String, Crop)>> {
        let (ids, mut crops) = (samples::with_crops(&mut *self.store.read().await?, collection).await?, Vec::new());
        for chunk in ids[..ids.len().min(MOST_CROPS)].chunks(CROPS_AT_ONCE) {
            for OwnedCrop { subject, crop } in read_crops(&mut *self.store.read().await?, chunk).await? {
                crops.push((subject, encoding::from_crop_row(crop)?));
            }
        }
        Ok(crops)
    }

    async fn remembering_erased(&self, collection: &str) -> Result<Vec<String>> {
        let all = models::all(&mut *self.store.read().await?).await?.into_iter();
        Ok(all
            .filter(|row| row.trained_on.as_deref() == Some(collection) && row.erased_subjects > 0)
            .map(|row| row.id)
            .collect())
    }

    async fn purge_models(self: &Arc<Self>, collection: &str) -> Result<()> {
        let mut write = self.write().await?;
        let (unused, used): (Vec<_>, Vec<_>) =
            self.remembering_erased(collection).await?.into_iter().partition(|id| self.users_of(id).is_empty());
        for id in unused {
            write.delete_model(None, &id, Some(collection)).await?;
        }
        write.commit().await?;
        used.is_empty().then_some(()).ok_or(Error::InUse(
            "a model that holds an erased person is still in use; give its collections another, then purge again",
        ))
    }
}

#[derive(Debug, thiserror::Error)]
enum Learning {
    #[error("the collection has too little to learn from: {0}")]
    TooLittle(FitError),
    #[error("{0}")]
    Failed(String),
}

fn learn(
    present: &Model,
    mut recipe: Recipe,
    crops: &[(String, Crop)],
    gauge: &Gauge,
) -> Result<(Arc<Model>, Option<Validation>), Learning> {
    recipe.resize_only &= crops.iter().all(|(_, crop)| crop.is_whole);
    gauge.begin("Reading crops", crops.len());
    let read = |(subject, crop): &(String, Crop)| {
        gauge.advance();
        Ok((Portrait::of_crop(subject, "", crop, present, &recipe)?, crop.embed(present)?.coefficients))
    };
    let read: Result<(Vec<_>, Vec<_>)> = crops.par_iter().map(read).collect();
    let (portraits, vectors) = read.map_err(|cause| Learning::Failed(cause.to_string()))?;
    let explain = |error| match error {
        TrainError::Fit(cause) => Learning::TooLittle(cause),
        error => Learning::Failed(error.to_string()),
    };
    let (portraits, scores) =
        cross_validate(&recipe, present.finder(), portraits, crops, &vectors, gauge).map_err(explain)?;
    let validation = scores.map(|[new, current]| Validation {
        current_eer: current.equal_error_rate(),
        new_eer: new.equal_error_rate(),
        genuine: new.genuine().len(),
    });
    Ok((Arc::new(training::train(&recipe, present.finder(), &portraits, gauge).map_err(explain)?.model), validation))
}

fn is_better(Validation { current_eer, new_eer, genuine }: Validation) -> bool {
    new_eer <= BETTER.0 * current_eer && (current_eer - new_eer) * genuine as f64 >= BETTER.1
}
