//! Galleries and their settings.

mod deletion;
mod health;
mod model_change;
mod settings;

use std::sync::Arc;

pub use health::CollectionReport;
pub use settings::{Precondition, SettingsChange};

use super::database::{Database, Write};
use super::error::{Error, Result};
use super::events::{Action, Entry};
use super::memory::{Caller, Collection, DEFAULT_COLLECTION, Registry, Settings};
use super::models::{Chosen, Models};
use super::names;
use super::work::Workers;
use crate::store::changes::Change;
use crate::store::collections::{self, CollectionRow};
use crate::store::samples;

pub struct Collections {
    pub(super) database: Arc<Database>,
    pub(super) registry: Arc<Registry>,
    pub(super) models: Arc<Models>,
    pub(super) workers: Arc<Workers>,
}

#[derive(Clone, Debug)]
pub struct CollectionSummary {
    pub name: String,
    pub model: String,
    pub settings: Settings,
    pub subjects: usize,
    pub samples: usize,
    pub created: i64,
    /// Changes whenever the settings or the model do.
    pub version: String,
    /// Why it lets nobody in, if that is so.
    pub warning: Option<String>,
}

pub struct Saved {
    pub summary: CollectionSummary,
    pub is_new: bool,
}

impl Collections {
    pub fn list(&self, caller: &Caller) -> Vec<CollectionSummary> {
        self.registry.all().iter().filter(|collection| caller.sees(&collection.name)).map(|one| summary(one)).collect()
    }

    pub fn get(&self, caller: &Caller, name: Option<&str>) -> Result<CollectionSummary> {
        Ok(summary(&*self.registry.for_caller(caller, name)?))
    }

    /// Makes the collection or changes it. `model` is a name or an id.
    pub async fn put(&self, caller: &Caller, name: &str, model: Option<&str>, change: SettingsChange) -> Result<Saved> {
        names::check_plain(name, "a collection's name")?;
        if !caller.sees(name) {
            caller.check_unbound()?;
        }
        change.precondition.check(self.registry.find(name).as_deref())?;
        let model = match model {
            Some(name_or_id) => Some(self.models.choose(caller, name_or_id).await?),
            None => None,
        };
        let is_new = self.apply(Some(caller), name, model, &change).await?;
        Ok(Saved { summary: summary(&*self.registry.get(name)?), is_new })
    }

    /// For a training job: the model takes over only if the collection still has the one that it had.
    pub async fn adopt(&self, name: &str, model: Chosen, in_place_of: &str) -> Result<()> {
        let change =
            SettingsChange { precondition: Precondition::Model(in_place_of.into()), ..SettingsChange::default() };
        self.apply(None, name, Some(model), &change).await.map(drop)
    }

    pub async fn ensure_default(&self) -> Result<()> {
        if self.registry.find(DEFAULT_COLLECTION).is_some() {
            return Ok(());
        }
        let chosen = self.models.for_new_site().await;
        let mut write = self.database.write().await?;
        // Another replica may have been quicker.
        if self.registry.find(DEFAULT_COLLECTION).is_some() {
            return Ok(());
        }
        store_row(&mut write, DEFAULT_COLLECTION, &chosen, Settings::default()).await?;
        write.changed(Change::Collection(DEFAULT_COLLECTION.into()));
        write.commit().await
    }

    /// Says whether the collection is new. Whatever takes long is done before the write, and done
    /// again if the write finds that the collection has changed meanwhile.
    async fn apply(
        &self,
        caller: Option<&Caller>,
        name: &str,
        model: Option<Chosen>,
        change: &SettingsChange,
    ) -> Result<bool> {
        loop {
            let before = self.registry.find(name);
            change.precondition.check(before.as_deref())?;
            let chosen = match (&model, &before) {
                (Some(chosen), _) => chosen.clone(),
                (None, Some(before)) => Chosen::stored(before.model.clone()),
                (None, None) => self.models.for_new_collection().await?,
            };
            let mut gallery = None;
            if let Some(before) = before.as_ref().filter(|before| before.model.id() != chosen.model.id()) {
                change.applied_to(before.settings(), true)?;
                gallery = Some(model_change::prepare(&self.database, name, &chosen).await?);
            }

            let mut write = match caller {
                Some(caller) => self.database.write_as(caller).await?,
                None => self.database.write().await?,
            };
            let present = self.registry.find(name);
            if present.as_ref().map(Arc::as_ptr) != before.as_ref().map(Arc::as_ptr) {
                continue;
            }
            change.precondition.check(present.as_deref())?;
            let Some(present) = present else {
                create(write, name, &chosen, change).await?;
                return Ok(true);
            };
            let settings = change.applied_to(present.settings(), gallery.is_some())?;
            match gallery {
                Some(gallery) => {
                    chosen.keep(&mut write).await?;
                    model_change::finish(&mut write, name, &chosen.model).await?;
                    write.with_gallery(gallery);
                    write.changed(Change::Collection(name.into()));
                }
                None => write.changed(Change::Settings(name.into())),
            }
            if present.settings().keep_crops && !settings.keep_crops {
                samples::erase_crops(&mut write.db, name).await?;
                write.erases();
            }
            store_row(&mut write, name, &chosen, settings).await?;
            write.audit(Entry::new(Action::CollectionChange).within(name));
            write.commit().await?;
            return Ok(false);
        }
    }
}

async fn create(mut write: Write, name: &str, chosen: &Chosen, change: &SettingsChange) -> Result<()> {
    if collections::being_deleted(&mut write.db).await?.iter().any(|hidden| hidden == name) {
        return Err(Error::InUse("a collection of this name is still being erased; try again shortly"));
    }
    store_row(&mut write, name, chosen, change.applied_to(Settings::default(), false)?).await?;
    write.changed(Change::Collection(name.into()));
    write.audit(Entry::new(Action::CollectionCreate).within(name));
    write.commit().await
}

async fn store_row(write: &mut Write, name: &str, chosen: &Chosen, settings: Settings) -> Result<()> {
    chosen.keep(write).await?;
    if settings.keep_crops {
        samples::allow_crops(&mut write.db, name).await?;
    }
    let row = CollectionRow {
        name: name.into(),
        model: chosen.model.id().into(),
        created: write.now(),
        false_match_rate: settings.false_match_rate,
        threshold: settings.threshold.map(f64::from),
        keep_crops: settings.keep_crops,
        door_frames: settings.door_frames.into(),
        min_face: settings.min_face.map(i64::from),
        learn: settings.learn,
        revision: settings.revision,
    };
    Ok(collections::put(&mut write.db, row).await?)
}

fn summary(collection: &Collection) -> CollectionSummary {
    let settings = collection.settings();
    let people = collection.people();
    CollectionSummary {
        name: collection.name.clone(),
        model: collection.model.id().into(),
        settings,
        subjects: people.count(),
        samples: people.gallery().sample_count(),
        created: collection.created,
        version: settings::version(collection.created, settings),
        warning: super::models::warning(&collection.model).filter(|_| settings.threshold.is_none()),
    }
}
