//! The two models that have names, and which of them a new collection gets.

use std::sync::Arc;

use engine::model::Model;

use super::{Models, Origin, Source, hub, keep};
use crate::service::config::{ModelName, Networks};
use crate::service::database::Write;
use crate::service::error::{Error, Resource, Result};
use crate::service::memory::{Caller, Collection};
use crate::store::models;

/// What the built-in model costs. `docs/accuracy.md` has the figures.
const COST: &str = "the built-in model turns away members in about half of the frames when they come back on another day, and `sface` in almost none";

/// A model for a collection. A ready-made one may not be stored yet.
#[derive(Clone)]
pub struct Chosen {
    pub model: Arc<Model>,
    name: Option<ModelName>,
}

impl Chosen {
    /// One that is in the database.
    pub fn stored(model: Arc<Model>) -> Self {
        Self { model, name: None }
    }

    fn built_in() -> Self {
        Self { model: Model::built_in(), name: Some(ModelName::BuiltIn) }
    }

    /// Stores a ready-made model. Any other must still be there.
    pub async fn keep(&self, write: &mut Write) -> Result<()> {
        match self.name {
            Some(ModelName::BuiltIn) => keep(write, &self.model, Origin::File).await,
            Some(ModelName::Sface) => keep(write, &self.model, Origin::Sface).await,
            None if models::exists(&mut write.db, self.model.id()).await? => Ok(()),
            None => Err(Error::NotFound(Resource::Model)),
        }
    }
}

impl Models {
    /// By name or by id. Asking for `sface` may download it.
    pub async fn choose(&self, caller: &Caller, name_or_id: &str) -> Result<Chosen> {
        match ModelName::parse(name_or_id) {
            Some(ModelName::Sface) => self.sface(&self.networks).await,
            Some(ModelName::BuiltIn) => Ok(Chosen::built_in()),
            None if name_or_id == Model::built_in_id() => Ok(Chosen::built_in()),
            None => Ok(Chosen::stored(self.get(caller, name_or_id).await?.0)),
        }
    }

    /// For the first collection of a site, which is the only one that may download unasked.
    pub async fn for_new_site(&self) -> Chosen {
        if self.preferred == Some(ModelName::BuiltIn) {
            return Chosen::built_in();
        }
        self.sface(&self.networks).await.unwrap_or_else(|cause| {
            tracing::warn!("starting on the built-in model. {cause}. {}", recommendation("default"));
            Chosen::built_in()
        })
    }

    pub async fn for_new_collection(&self) -> Result<Chosen> {
        if self.preferred == Some(ModelName::BuiltIn) {
            return Ok(Chosen::built_in());
        }
        match self.sface(&Networks { hub: None, ..self.networks.clone() }).await {
            Err(Error::NoNetwork(_)) => Ok(Chosen::built_in()),
            chosen => chosen,
        }
    }

    /// Whether a collection would do better on `sface`, and how to move it.
    pub fn recommendation(&self, collection: &Collection) -> Option<String> {
        let is_built_in = [Model::built_in_id(), super::EARLIER_BUILT_IN].contains(&collection.model.id());
        (is_built_in && self.preferred != Some(ModelName::BuiltIn)).then(|| recommendation(&collection.name))
    }

    /// From the database, or else from the folder or the hub.
    async fn sface(&self, networks: &Networks) -> Result<Chosen> {
        let stored = self.all().await?.into_iter().rfind(|model| model.source == Source::Sface);
        let model = match stored {
            Some(stored) => self.load(&stored.id).await?,
            None => {
                let _fetching = if networks.hub.is_some() { Some(self.fetching.lock().await) } else { None };
                Arc::new(hub::sface_from(networks).await?)
            }
        };
        Ok(Chosen { model, name: Some(ModelName::Sface) })
    }
}

fn recommendation(collection: &str) -> String {
    format!(
        "Move to `sface`: {COST}. Run `eigengate use-model sface --collection {collection}`, or choose Use SFace on the \
         console's Model page. It downloads 11 MB once, and nobody enrolls again"
    )
}
