use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::face::training::Example;
use crate::face::{Finder, Shape};
use crate::imaging::{DecodeError, Detail, Grey, Picture, Pyramid};
use crate::model::features::FaceInput;
use crate::model::sources::Source;
use crate::model::{Choice, Crop, Fingerprint, Framing, Input, Model, Observation, Recipe};
use crate::progress::Progress;
use crate::surface::{Head, Relief, Scan, Template};

/// The widest that a face is held during training.
const FACE_WIDTH: f32 = 128.0;

/// A labelled face, held no larger than training needs.
pub struct Portrait {
    pub person: String,
    /// Where it came from, for messages.
    pub origin: String,
    /// Of its file, so that the model can tell when it is tested on what it learned from.
    pub fingerprint: Option<Fingerprint>,
    face: Held,
}

enum Held {
    Whole(Grey),
    /// With a network's output, once that has been asked for.
    Fitted(Box<Example>, OnceLock<Vec<f32>>),
    Scan(Head),
    Relief(Relief),
}

/// A picture that could not be used, and why.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Skipped {
    pub file: PathBuf,
    pub reason: String,
}

impl Portrait {
    /// For a recipe that only resizes.
    pub fn whole(person: &str, origin: &str, grey: &Grey, recipe: &Recipe) -> Self {
        Self::new(person, origin, Held::Whole(grey.resized(recipe.size.0, recipe.size.1)))
    }

    fn new(person: &str, origin: &str, face: Held) -> Self {
        Self { person: person.into(), origin: origin.into(), fingerprint: None, face }
    }

    /// A person's face in a picture, with its landmarks. `origin` names the picture in messages.
    pub fn fitted(person: &str, origin: &str, picture: &Pyramid, shape: &Shape) -> Self {
        let example = Example { picture: picture.clone(), shape: shape.clone() };
        let width = shape.pose().scaling();
        let is_roomy = picture.base().shorter_side() as f32 > 2.0 * width.min(FACE_WIDTH) + 64.0
            && picture.base().shorter_side() as f32 > 1.9 * width;
        let example = if is_roomy { example.framed(width.min(FACE_WIDTH), 0.0) } else { example };
        Self::new(person, origin, Held::Fitted(Box::new(example), OnceLock::new()))
    }

    pub fn of_head(person: &str, origin: &str, head: Head) -> Self {
        Self::new(person, origin, Held::Scan(head))
    }

    pub(super) fn of_relief(person: String, relief: Relief) -> Self {
        Self::new(&person, "", Held::Relief(relief))
    }

    /// From what is kept of an enrolled picture, with the face as `model` fits it.
    pub fn of_crop(
        person: &str,
        origin: &str,
        crop: &Crop,
        model: &Model,
        recipe: &Recipe,
    ) -> Result<Self, DecodeError> {
        if recipe.takes_scans() {
            return Ok(Self::of_head(person, origin, crop.as_scan()?.head(Template::plain())?));
        }
        let photo = crop.as_photo()?;
        if photo.is_whole && recipe.resize_only {
            return Ok(Self::whole(person, origin, &crop.grey()?, recipe));
        }
        let (picture, face) = photo.fitted(model)?;
        Ok(Self::fitted(person, origin, &picture, &face.shape))
    }

    /// Reads every source. With `cropped` and a recipe that only resizes, no readable picture is refused.
    pub fn load_all(
        sources: &[Source],
        recipe: &Recipe,
        finder: &Finder,
        cropped: bool,
        progress: &dyn Progress,
    ) -> (Vec<Self>, Vec<Skipped>) {
        progress.begin("Reading pictures", sources.len());
        sources.par_iter().partition_map(|source| {
            let loaded = std::fs::read(&source.path).map_err(Box::from).and_then(|file| {
                let portrait = Self::load(source, &file, recipe, finder, cropped)?;
                Ok::<_, Box<dyn std::error::Error>>(Self { fingerprint: Some(Fingerprint::of(&file)), ..portrait })
            });
            progress.advance();
            loaded.map_or_else(
                |reason| rayon::iter::Either::Right(Skipped { file: source.path.clone(), reason: reason.to_string() }),
                rayon::iter::Either::Left,
            )
        })
    }

    pub fn input(&self) -> FaceInput<'_> {
        match &self.face {
            Held::Whole(grey) => FaceInput::Whole(grey),
            Held::Fitted(example, output) => FaceInput::Cached(&example.picture, &example.shape, output),
            Held::Scan(head) => FaceInput::Scan(head),
            Held::Relief(relief) => FaceInput::Relief(relief),
        }
    }

    pub(super) fn example(&self) -> Option<&Example> {
        if let Held::Fitted(example, _) = &self.face { Some(example) } else { None }
    }

    pub(super) fn head(&self) -> Option<&Head> {
        if let Held::Scan(head) = &self.face { Some(head) } else { None }
    }

    fn load(
        source: &Source,
        file: &[u8],
        recipe: &Recipe,
        finder: &Finder,
        cropped: bool,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let origin = source.path.to_string_lossy();
        if let Input::Scan { focal_length } = recipe.input {
            let heads = Template::plain().find(&Arc::new(Scan::decode(file, focal_length, None)?));
            return Ok(Self::of_head(&source.person, &origin, heads.into_iter().next().ok_or("no face found")?));
        }
        if cropped && recipe.resize_only {
            return Ok(Self::whole(&source.person, &origin, Picture::decode(file, Detail::Full)?.grey(), recipe));
        }
        let seen = Observation::new(finder, file, Framing { cropped, thorough: true, ..Framing::default() })?;
        match seen.dominant() {
            Choice::One(face) => Ok(Self::fitted(&source.person, &origin, &seen.picture().pixels, face.shape())),
            Choice::Rivalled(_) => Err("several faces, and none stands out".into()),
            Choice::None => Err("no face found".into()),
        }
    }
}
