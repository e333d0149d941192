//! The models in the database. One that is in use is stored there, so a new binary changes no answer.

mod hub;
mod ready_made;

use std::sync::Arc;

use bytes::Bytes;
use engine::model::Model;
use serde::{Deserialize, Serialize};

pub use hub::sface_from;
pub use ready_made::Chosen;

use super::config::{ModelName, Networks};
use super::database::{self, Database, Write};
use super::encoding;
use super::error::{Error, Resource, Result};
use super::events::{Action, Entry};
use super::memory::{Caller, Registry};
use super::work::Workers;
use crate::store::models::{self, ModelListing, ModelRow};

/// The id of the model that was built into 0.1.0.
const EARLIER_BUILT_IN: &str = "cc561a7274ca0a0c1e15f45b1456d8bf";

pub struct Models {
    pub(super) database: Arc<Database>,
    pub(super) collections: Arc<Registry>,
    pub(super) workers: Arc<Workers>,
    pub(super) networks: Networks,
    /// The model of new collections, if the operator has named one.
    pub(super) preferred: Option<ModelName>,
    /// Held while SFace is fetched, so that a double click downloads it once.
    pub(super) fetching: tokio::sync::Mutex<()>,
}

/// What a listing says of a model without loading it. It is stored as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFacts {
    pub recipe: String,
    pub components: usize,
    pub people: usize,
    pub pictures: usize,
    /// Whether the service made it from the makers' file.
    #[serde(default)]
    pub is_sface: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ModelSource)]
pub enum Source {
    BuiltIn,
    /// Built into an earlier release.
    EarlierBuiltIn,
    Sface,
    /// On a collection's crops.
    Trained,
    Uploaded,
}

#[derive(Clone, Debug)]
pub struct ModelSummary {
    pub id: String,
    pub facts: ModelFacts,
    pub source: Source,
    pub trained_on: Option<String>,
    pub erased_subjects: i64,
    pub used_by: Vec<String>,
    pub created: i64,
}

/// Where a model that is about to be stored came from.
pub enum Origin<'a> {
    File,
    Sface,
    Collection { name: &'a str, subjects: &'a [String] },
}

impl Models {
    /// A bound key sees the ready-made models, its collection's, and those trained on its collection.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<ModelSummary>> {
        let mut all = self.all().await?;
        for model in &mut all {
            model.used_by.retain(|name| caller.sees(name));
            model.trained_on = model.trained_on.clone().filter(|name| caller.sees(name));
        }
        all.retain(|model| {
            let is_ready_made = matches!(model.source, Source::BuiltIn | Source::Sface);
            caller.collection().is_none() || is_ready_made || model.trained_on.is_some() || !model.used_by.is_empty()
        });
        Ok(all)
    }

    /// Oldest first. The built-in model is among them, stored or not.
    pub async fn all(&self) -> Result<Vec<ModelSummary>> {
        let stored = models::all(&mut self.database.read().await?).await?;
        let mut all = stored.into_iter().map(|listing| self.summary_of(listing)).collect::<Result<Vec<_>>>()?;
        if all.iter().all(|model| model.source != Source::BuiltIn) {
            let model = Model::built_in();
            all.push(ModelSummary {
                id: model.id().into(),
                facts: facts_of(&model),
                source: Source::BuiltIn,
                trained_on: None,
                erased_subjects: 0,
                used_by: Vec::new(),
                created: all.first().map_or(0, |oldest| oldest.created),
            });
        }
        Ok(all)
    }

    pub async fn summary(&self, caller: &Caller, id: &str) -> Result<ModelSummary> {
        self.list(caller).await?.into_iter().find(|model| model.id == id).ok_or(Error::NotFound(Resource::Model))
    }

    pub async fn get(&self, caller: &Caller, id: &str) -> Result<(Arc<Model>, ModelSummary)> {
        let summary = self.summary(caller, id).await?;
        Ok((self.load(id).await?, summary))
    }

    /// The same file again adds nothing.
    pub async fn add(&self, caller: &Caller, file: Bytes) -> Result<Model> {
        caller.check_unbound()?;
        let model = self.workers.run(caller, move || Ok(Model::from_bytes(&file)?)).await?;
        let mut write = self.database.write_as(caller).await?;
        keep(&mut write, &model, Origin::File).await?;
        write.audit(Entry::new(Action::ModelAdd));
        write.commit().await?;
        Ok(model)
    }

    pub async fn delete(&self, caller: &Caller, id: &str) -> Result<()> {
        let model = self.summary(caller, id).await?;
        if model.trained_on.is_none() {
            caller.check_unbound()?;
        }
        let mut write = self.database.write_as(caller).await?;
        if model.source == Source::BuiltIn || !self.collections.using_model(id).is_empty() {
            return Err(Error::InUse(
                "the model is built in, or a collection uses it; give that collection another first",
            ));
        }
        remove(&mut write, &model).await?;
        write.commit().await
    }

    /// The models that learned from erased people, and that a purge of this collection deals with: its
    /// own, the one that it uses, and those whose collection is gone.
    pub async fn remembering_erased(&self, collection: &str) -> Result<Vec<ModelSummary>> {
        let mut all = self.all().await?;
        all.retain(|model| {
            let is_orphan = model.trained_on.is_none() && model.used_by.is_empty();
            let is_its_own = model.trained_on.as_deref() == Some(collection);
            model.erased_subjects > 0
                && (is_its_own || is_orphan || model.used_by.iter().any(|name| name == collection))
        });
        Ok(all)
    }

    async fn load(&self, id: &str) -> Result<Arc<Model>> {
        database::load_model(&mut self.database.read().await?, &self.collections, id).await
    }

    fn summary_of(&self, listing: ModelListing) -> Result<ModelSummary> {
        let facts: ModelFacts = encoding::from_json(&listing.summary)?;
        let source = match listing.id.as_str() {
            id if id == Model::built_in_id() => Source::BuiltIn,
            EARLIER_BUILT_IN => Source::EarlierBuiltIn,
            _ if facts.is_sface => Source::Sface,
            _ if listing.subjects > 0 => Source::Trained,
            _ => Source::Uploaded,
        };
        Ok(ModelSummary {
            used_by: self.collections.using_model(&listing.id).iter().map(|user| user.name.clone()).collect(),
            id: listing.id,
            facts,
            source,
            trained_on: listing.trained_on,
            erased_subjects: listing.erased_subjects,
            created: listing.created,
        })
    }
}

/// Stores a model, unless it is there.
pub async fn keep(write: &mut Write, model: &Model, origin: Origin<'_>) -> Result<()> {
    if models::exists(&mut write.db, model.id()).await? {
        return Ok(());
    }
    let facts = ModelFacts { is_sface: matches!(origin, Origin::Sface), ..facts_of(model) };
    let (trained_on, subjects) = match origin {
        Origin::Collection { name, subjects } => (Some(name.into()), subjects),
        Origin::File | Origin::Sface => (None, &[][..]),
    };
    let summary = encoding::to_json(&facts);
    let row = ModelRow { id: model.id().into(), summary, trained_on, created: write.now(), file: model.to_bytes() };
    Ok(models::insert(&mut write.db, row, subjects).await?)
}

pub async fn remove(write: &mut Write, model: &ModelSummary) -> Result<()> {
    models::delete(&mut write.db, &model.id).await?;
    write.audit(Entry { collection: model.trained_on.as_deref(), ..Entry::new(Action::ModelDelete) });
    write.erases();
    Ok(())
}

/// What to tell an admin about a model that cannot be calibrated.
pub fn warning(model: &Model) -> Option<String> {
    let cause = model.uncalibrated()?;
    Some(format!("model {} matches nobody unless a threshold is fixed, since {cause}", model.id()))
}

fn facts_of(model: &Model) -> ModelFacts {
    ModelFacts {
        recipe: model.recipe().name.clone(),
        components: model.dimensions(),
        people: model.training().people,
        pictures: model.training().pictures,
        is_sface: false,
    }
}
