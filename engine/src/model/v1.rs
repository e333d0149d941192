//! The body of a model file of format 1. Never change it: such files must open for ever.

use std::sync::Arc;

use serde::Deserialize;

use super::input::FrontEnd;
use super::projector::Projector;
use super::{Body, Calibration, Likeness, Prior, Recipe, Spread, TrainingSummary};
use crate::face::FinderV1;
use crate::subspace::survey::Distance;
use crate::surface::Atlas;

#[derive(Deserialize)]
pub struct BodyV1 {
    recipe: Recipe,
    finder: FinderV1,
    projector: Projector,
    prior: Spread,
    training: TrainingSummary,
    likeness: Likeness,
    atlas: Option<Arc<Atlas>>,
    held_out: Vec<Distance>,
}

impl From<BodyV1> for Body {
    fn from(old: BodyV1) -> Self {
        // Format 1 left every fifth person out to measure the prior on. With scans, it did so five times over.
        let people = old.training.people;
        let unseen_people = if old.atlas.is_some() { people } else { people.div_ceil(5) };
        Self {
            prior: Prior { spread: old.prior, unseen_people },
            recipe: old.recipe,
            finder: old.finder.into(),
            front_end: old.atlas.map_or(FrontEnd::Photo, FrontEnd::Scan),
            projector: old.projector,
            calibration: Calibration::FORMAT_1,
            training: old.training,
            fingerprints: Vec::new(),
            likeness: Some(old.likeness),
            held_out: old.held_out,
            total_variance: None,
        }
    }
}
