//! A change to a collection's settings.

use crate::service::error::{Error, Result};
use crate::service::memory::{Collection, Settings};

/// What is `None` is kept.
#[derive(Clone, Debug, Default)]
pub struct SettingsChange {
    pub false_match_rate: Option<f64>,
    pub threshold: Option<Option<f32>>,
    pub keep_crops: Option<bool>,
    pub door_frames: Option<u32>,
    pub min_face: Option<Option<u32>>,
    pub learn: Option<bool>,
    pub precondition: Precondition,
}

/// What must hold of a collection for a change to go ahead.
#[derive(Clone, Debug, Default)]
pub enum Precondition {
    #[default]
    None,
    Exists,
    /// Its version is one of these.
    Version(Vec<String>),
    /// It has the model with this id.
    Model(String),
}

impl Precondition {
    pub fn check(&self, collection: Option<&Collection>) -> Result<()> {
        let holds = match (self, collection) {
            (Self::None, _) | (Self::Exists, Some(_)) => true,
            (Self::Version(versions), Some(one)) => versions.contains(&version(one.created, one.settings())),
            (Self::Model(id), Some(one)) => one.model.id() == id,
            (_, None) => false,
        };
        if holds { Ok(()) } else { Err(Error::Changed) }
    }
}

/// It differs between two collections of one name too.
pub fn version(created: i64, settings: Settings) -> String {
    format!("{created:x}-{}", settings.revision)
}

impl SettingsChange {
    pub fn applied_to(&self, before: Settings, has_new_model: bool) -> Result<Settings> {
        if has_new_model && before.threshold.is_some() && self.threshold.is_none() {
            return Err(Error::StaleThreshold);
        }
        let settings = Settings {
            false_match_rate: self.false_match_rate.unwrap_or(before.false_match_rate),
            threshold: self.threshold.unwrap_or(before.threshold),
            keep_crops: self.keep_crops.unwrap_or(before.keep_crops),
            door_frames: self.door_frames.unwrap_or(before.door_frames),
            min_face: self.min_face.unwrap_or(before.min_face),
            learn: self.learn.unwrap_or(before.learn),
            revision: before.revision + 1,
        };
        Error::unless(
            (1e-9..=0.1).contains(&settings.false_match_rate),
            "false_match_rate is a share from 0.000000001 to 0.1; 0.001 means 0.1%",
        )?;
        Error::unless(
            settings.threshold.is_none_or(|mse| (0.0..=f32::MAX).contains(&mse)),
            "threshold must be a finite mse of 0 or more, or null",
        )?;
        Error::unless((1..=100).contains(&settings.door_frames), "door_frames must be from 1 to 100")?;
        Error::unless(
            settings.min_face.is_none_or(|size| (16..=100_000).contains(&size)),
            "min_face must be from 16 to 100000",
        )?;
        Ok(settings)
    }
}
