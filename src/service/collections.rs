//! Galleries and their settings.

use std::sync::Arc;

use super::collection_model::Derived;
use super::memory::{Collection, DEFAULT_COLLECTION};
use super::write::Write;
use super::{Caller, Error, Name, Result, Service, Settings, encoding, names, now};
use crate::gallery::{Health, LookAlike};
use crate::model::Model;
use crate::store::changes::Change;
use crate::store::collections::{self, CollectionRow};
use crate::store::samples;

#[derive(Clone, Debug)]
pub struct CollectionSummary {
    pub name: String,
    pub model: String,
    pub settings: Settings,
    pub subjects: usize,
    pub samples: usize,
    pub created: i64,
}

/// What is `None` is kept.
#[derive(Clone, Debug, Default)]
pub struct SettingsChange {
    pub model: Option<String>,
    pub false_match_rate: Option<f64>,
    pub threshold: Option<Option<f32>>,
    pub keep_crops: Option<bool>,
    pub door_frames: Option<u32>,
}

pub struct CollectionReport {
    pub summary: CollectionSummary,
    pub health: Health<Name>,
    /// Since this process loaded the collection.
    pub probes: u64,
    pub warnings: Vec<String>,
}

impl Collection {
    fn summary(&self) -> CollectionSummary {
        let (settings, people) = (*self.settings.read(), self.people.read());
        let (name, model) = (self.name.clone(), self.model.id().into());
        CollectionSummary {
            name,
            model,
            settings,
            subjects: people.count(),
            samples: people.gallery.sample_count(),
            created: self.created,
        }
    }
}

impl Service {
    pub fn collections(&self, caller: &Caller) -> Vec<CollectionSummary> {
        self.memory
            .collections
            .read()
            .values()
            .filter(|collection| caller.sees(&collection.name))
            .map(|collection| collection.summary())
            .collect()
    }

    pub fn collection_summary(&self, caller: &Caller, name: Option<&str>) -> Result<CollectionSummary> {
        Ok(self.collection(caller, name)?.summary())
    }

    /// Makes the collection or changes it, and says whether it is new.
    pub async fn put_collection(
        self: &Arc<Self>,
        caller: &Caller,
        name: &str,
        change: SettingsChange,
    ) -> Result<(CollectionSummary, bool)> {
        names::check_collection_name(name)?;
        if !caller.sees(name) {
            caller.check_unbound()?;
        }
        let model = match &change.model {
            Some(id) => Some(self.model(caller, id).await?),
            None => None,
        };
        let is_new = self.settle_collection(Some(caller), name, model, &change).await?;
        Ok((self.collection_named(name)?.summary(), is_new))
    }

    pub async fn delete_collection(self: &Arc<Self>, caller: &Caller, name: &str) -> Result<()> {
        let (mut write, _) = self.write_in(caller, Some(name)).await?;
        if name == DEFAULT_COLLECTION {
            return Err(Error::InUse("the default collection always exists; delete its subjects instead"));
        }
        collections::delete(&mut write.db, name).await?;
        write.changed(Change::Collection(name.into()));
        write.changed(Change::Keys);
        write.audit(Some(caller), "collection.delete", Some(name), None);
        write.erases();
        write.commit().await
    }

    pub async fn health(
        self: &Arc<Self>,
        caller: &Caller,
        name: &str,
        other_rates: &'static [f64],
    ) -> Result<CollectionReport> {
        let collection = self.collection(caller, Some(name))?;
        let remembering = self
            .models(caller)
            .await?
            .into_iter()
            .filter(|model| model.trained_on.as_deref() == Some(name) && model.erased_subjects > 0);
        let mut warnings: Vec<_> = remembering
            .map(|model| format!("model {} learned from people who were erased since: purge it", model.id))
            .collect();
        let job = move || {
            let (drift, policy) = (*collection.drift.lock(), collection.policy());
            let excerpt = collection.people.read().gallery.excerpt();
            let Health { examined, current, alternatives, distances, look_alikes, needs } =
                excerpt.health(&policy, other_rates);
            warnings.extend(drift.warning(&excerpt).map(String::from));
            if current.fmr.low > policy.false_match_rate {
                warnings.push("enrolled subjects match each other more often than false_match_rate allows: see the look-alikes, and clear any fixed threshold".into());
            }
            let name = |id| collection.people.read().name(id);
            let pair = |LookAlike { subjects: [a, b], mse, threshold }| {
                Some(LookAlike { subjects: [name(a)?, name(b)?], mse, threshold })
            };
            let look_alikes = look_alikes.into_iter().filter_map(pair).collect();
            let needs = needs.into_iter().filter_map(|(id, need)| Some((name(id)?, need))).collect();
            let health = Health { examined, current, alternatives, distances, look_alikes, needs };
            Ok(CollectionReport { summary: collection.summary(), health, probes: drift.probes, warnings })
        };
        self.workers.run(job).await
    }

    pub(super) async fn ensure_default_collection(&self, write: &mut Write) -> Result<()> {
        if self.collection_named(DEFAULT_COLLECTION).is_ok() {
            return Ok(());
        }
        write.put_collection(DEFAULT_COLLECTION, &Model::built_in(), Settings::default(), true).await
    }

    /// A new model derives every sample again while the old one serves, and then takes over in one write.
    pub(super) async fn settle_collection(
        self: &Arc<Self>,
        caller: Option<&Caller>,
        name: &str,
        model: Option<Arc<Model>>,
        change: &SettingsChange,
    ) -> Result<bool> {
        let other_model = |present: &Collection| model.clone().filter(|model| model.id() != present.model.id());
        let mut derived = Derived::default();
        if let Ok(present) = self.collection_named(name)
            && let Some(model) = other_model(&present)
        {
            change.applied_to(*present.settings.read(), true)?;
            derived.prepare(self, name, &model).await?;
        }
        let mut write = self.write().await?;
        caller.map(|caller| self.check_still_valid(caller)).transpose()?;
        let present = self.collection_named(name).ok();
        if present.is_none() && caller.is_none() {
            return Err(Error::NotFound("collection"));
        }
        let (before, new_model) = present
            .as_ref()
            .map_or((Settings::default(), None), |present| (*present.settings.read(), other_model(present)));
        let settings = change.applied_to(before, new_model.is_some())?;
        if let Some(model) = &new_model {
            derived.store(&mut write.db, name, model).await?;
        }
        if before.keep_crops && !settings.keep_crops {
            samples::erase_crops(&mut write.db, name).await?;
            write.erases();
        } else if settings.keep_crops {
            samples::allow_crops(&mut write.db, name).await?;
        }
        let model = model.or(present.as_ref().map(|present| present.model.clone())).unwrap_or_else(Model::built_in);
        write.put_collection(name, &model, settings, present.is_none() || new_model.is_some()).await?;
        write.audit(
            caller,
            if present.is_some() { "collection.change" } else { "collection.create" },
            Some(name),
            None,
        );
        write.commit().await.map(|()| present.is_none())
    }
}

impl Write {
    async fn put_collection(
        &mut self,
        name: &str,
        model: &Model,
        settings: Settings,
        needs_loading: bool,
    ) -> Result<()> {
        self.keep_if_built_in(model).await?;
        let row = CollectionRow {
            name: name.into(),
            model: model.id().into(),
            settings: encoding::to_json(&settings),
            created: now(),
        };
        collections::put(&mut self.db, row).await?;
        self.changed(if needs_loading { Change::Collection(name.into()) } else { Change::Settings(name.into()) });
        Ok(())
    }
}

impl SettingsChange {
    fn applied_to(&self, before: Settings, is_new_model: bool) -> Result<Settings> {
        if is_new_model && before.threshold.is_some() && self.threshold.is_none() {
            return Err(Error::StaleThreshold);
        }
        let settings = Settings {
            false_match_rate: self.false_match_rate.unwrap_or(before.false_match_rate),
            threshold: self.threshold.unwrap_or(before.threshold),
            keep_crops: self.keep_crops.unwrap_or(before.keep_crops),
            door_frames: self.door_frames.unwrap_or(before.door_frames),
        };
        Error::unless(
            (1e-9..=0.1).contains(&settings.false_match_rate),
            "false_match_rate is a share from 0.000000001 to 0.1; 0.001 means 0.1%",
        )?;
        Error::unless(
            settings.threshold.is_none_or(|mse| (0.0..=f32::MAX).contains(&mse)),
            "threshold must be a finite mse of 0 or more, or null",
        )?;
        Error::unless((1..=100).contains(&settings.door_frames), "door_frames must be from 1 to 100").map(|()| settings)
    }
}
