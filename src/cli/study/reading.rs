//! Reads many pictures, and takes from each the face that a model would.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::cli::files;
use crate::cli::output::{Bar, name_skipped};
use engine::imaging::{Detail, Grey, Picture};
use engine::model::features::FaceInput;
use engine::model::sources::Source;
use engine::model::training::Skipped;
use engine::model::{Choice, Detection, Framing, Model};
use engine::progress::Progress;

/// The side at which a face is shown in a report.
const THUMBNAIL: u32 = 160;

pub enum PictureFace<'a> {
    /// A cropped picture, for a model that only resizes.
    Whole(&'a Grey),
    Found {
        face: Detection<'a>,
        is_rivalled: bool,
    },
}

impl PictureFace<'_> {
    pub fn with<T>(model: &Model, path: &Path, framing: Framing, take: impl FnOnce(PictureFace) -> T) -> Result<T> {
        let file = files::picture(path)?;
        if framing.cropped && model.recipe().resize_only {
            return Ok(take(PictureFace::Whole(Picture::decode(&file, Detail::Full)?.grey())));
        }
        let seen = model.observe(&file, framing)?;
        let choice = seen.dominant();
        let face = choice.face().context("no face found")?;
        Ok(take(PictureFace::Found { face, is_rivalled: matches!(choice, Choice::Rivalled(_)) }))
    }

    pub fn input(&self, model: &Model) -> FaceInput<'_> {
        match self {
            Self::Whole(grey) => FaceInput::Whole(grey),
            Self::Found { face, .. } => face.input(model),
        }
    }
}

/// Looks as hard as enrolment does.
pub fn thorough(cropped: bool) -> Framing {
    Framing { cropped, thorough: true, ..Framing::default() }
}

/// The face as a report shows it; plain grey if the file can no longer be read.
pub fn thumbnail(model: &Model, path: &Path, cropped: bool) -> Grey {
    let face = PictureFace::with(model, path, thorough(cropped), |picture_face| match picture_face {
        PictureFace::Whole(grey) => Some(grey.clone()),
        PictureFace::Found { face, .. } => face.crop(model).grey().ok(),
    });
    let face = face.ok().flatten().unwrap_or_else(|| Grey::new(1, 1, vec![128]));
    let image = image::DynamicImage::from(face.into_image());
    image.resize(THUMBNAIL, THUMBNAIL, image::imageops::FilterType::Triangle).into_luma8().into()
}

/// One result for each source, in order. Those that failed are `None`, and are named on standard error.
pub fn read_all<T: Send>(
    sources: &[Source],
    read: impl Fn(usize, &Path) -> Result<T> + Sync,
) -> (Vec<Option<T>>, Vec<Skipped>) {
    let bar = Bar::new();
    bar.begin("Reading pictures", sources.len());
    let attempt = |(index, source): (usize, &Source)| {
        let result = read(index, &source.path);
        bar.advance();
        match result {
            Ok(value) => (Some(value), None),
            Err(error) => (None, Some(Skipped { file: source.path.clone(), reason: format!("{error:#}") })),
        }
    };
    let (values, skipped): (Vec<_>, Vec<_>) = sources.par_iter().enumerate().map(attempt).unzip();
    drop(bar);
    let skipped: Vec<_> = skipped.into_iter().flatten().collect();
    name_skipped(&skipped);
    (values, skipped)
}

/// The file with its folder, which is enough to know it by.
pub fn short_name(path: &Path) -> String {
    path.iter().skip(path.iter().count().saturating_sub(2)).collect::<std::path::PathBuf>().display().to_string()
}
