//! The three kinds of model, by what they look at.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::features::FaceInput;
use super::projector::Projector;
use super::{Body, Model, Recipe};
use crate::network::Network;
use crate::surface::Atlas;

/// What a recipe's blocks are taken from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Input {
    /// A photo's own pixels and landmarks.
    #[default]
    Photo,
    /// A photo, and what this network makes of it.
    Network(Arc<Network>),
    /// A range scan from a depth camera with this focal length, in pixels.
    Scan { focal_length: f32 },
}

/// What a trained model holds for its kind of [`Input`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum FrontEnd {
    Photo,
    Network {
        network: Arc<Network>,
        doubt: Box<DoubtEstimator>,
    },
    /// What faces at large look like, to align and complete a scan with.
    Scan(Arc<Atlas>),
}

/// A network draws faces that are unlike its training together, and gives no sign of it. So a model on
/// a network carries the eigenface chain of the built-in model, for that chain's doubt alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DoubtEstimator {
    recipe: Recipe,
    projector: Projector,
}

impl DoubtEstimator {
    pub fn doubt(&self, face: FaceInput) -> f32 {
        self.projector.project(&self.recipe, face).embedding.doubt
    }

    fn is_consistent(&self) -> bool {
        self.recipe.input == Input::Photo && self.recipe.check().is_ok() && self.projector.fits(&self.recipe)
    }
}

impl FrontEnd {
    pub fn on_network(network: Arc<Network>) -> Self {
        let Body { recipe, projector, .. } = &Model::built_in().body;
        Self::Network {
            network,
            doubt: Box::new(DoubtEstimator { recipe: recipe.clone(), projector: projector.clone() }),
        }
    }

    pub fn suits(&self, input: &Input) -> bool {
        match (self, input) {
            (Self::Photo, Input::Photo) => true,
            (Self::Network { doubt, .. }, Input::Network(_)) => doubt.is_consistent(),
            (Self::Scan(atlas), Input::Scan { .. }) => atlas.is_consistent(),
            _ => false,
        }
    }
}

/// A written recipe says only whether it is for scans, by having a `focal_length`. Its network comes apart.
pub(super) mod as_focal_length {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Input;

    pub fn serialize<S: Serializer>(input: &Input, out: S) -> Result<S::Ok, S::Error> {
        match input {
            Input::Scan { focal_length } => Some(focal_length).serialize(out),
            Input::Photo | Input::Network(_) => None::<f32>.serialize(out),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(text: D) -> Result<Input, D::Error> {
        Ok(Option::deserialize(text)?.map_or(Input::Photo, |focal_length| Input::Scan { focal_length }))
    }
}
