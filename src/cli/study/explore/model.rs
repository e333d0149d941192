//! What a model has learned, and how it sees some pictures.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde_json::json;

use super::{Args, Explored, figures, folder};
use crate::cli::files;
use crate::cli::study::reading::{PictureFace, read_all, short_name, thorough};
use crate::cli::study::title;
use engine::face::Search;
use engine::imaging::{Grey, Pyramid};
use engine::model::features::{self, FaceInput};
use engine::model::{Likeness, Model};
use engine::report::blocks::Blocks;
use engine::report::modes::{Choices, Modes};
use engine::report::survey::variance_table;
use engine::report::{self, Page};
use engine::subspace::columns;
use engine::subspace::survey::{Distance, Spectrum, Survey};

/// The most faces behind the modes of shape and texture.
const MODELLED_FACES: usize = 400;

/// One picture, through the model.
struct Projected {
    coefficients: Vec<f32>,
    distance: Distance,
    face: Grey,
    blocks: Option<Blocks>,
}

pub(super) fn explore(args: &Args) -> Result<Explored> {
    let model = load(&args.input)?;
    let modes = Modes::of_model(likeness(&model));
    let spectrum = spectrum(&model);
    let training = model.training();
    let choices = args.choices(modes.count())?;
    let headline = format!(
        "A {} model of {} components, from {} pictures of {} people. Variance is given as a share of {}.",
        model.recipe().name,
        model.dimensions(),
        training.pictures,
        training.people,
        if model.total_variance().is_some() {
            "the pictures'"
        } else {
            "these components' own, since they are rescaled"
        }
    );
    let mut page = Page::new(title(&args.input), &headline);
    page.components(&modes, &choices).spectrum("", &spectrum);
    let figures = json!({ "id": model.id(), "raw": figures::of_spectrum(&spectrum) });
    let lines = [vec![headline], variance_table(&spectrum).lines()].join(&String::new());
    let mut explored = Explored { page, figures, lines };
    match &args.pictures {
        Some(pictures) => add_pictures(&mut explored, args, &model, pictures, (&modes, &choices))?,
        None => _ = explored.page.blocks(&imagined(&model), "faces that the model makes from random coefficients"),
    }
    Ok(explored)
}

pub(super) fn load(name_or_file: &Path) -> Result<Arc<Model>> {
    let model = files::model(name_or_file)?;
    ensure!(model.likeness().is_some(), "this model is a pretrained network, and has no eigenfaces to explore");
    Ok(model)
}

fn likeness(model: &Model) -> &Likeness {
    model.likeness().expect("`load` refuses a model without one")
}

pub(super) fn distance(model: &Model, input: FaceInput, coefficients: &[f32]) -> Distance {
    Distance::new(model.residual(input), coefficients, &likeness(model).variances)
}

fn spectrum(model: &Model) -> Spectrum {
    let variances = &likeness(model).variances;
    let samples = model.training().pictures;
    // The model keeps variances of the population, and a spectrum those of the sample.
    let of_sample = |variance: f32| variance * samples as f32 / (samples as f32 - 1.0);
    let total = model.total_variance().unwrap_or_else(|| variances.iter().sum());
    Spectrum {
        total_variance: of_sample(total),
        variances: variances.iter().copied().map(of_sample).collect(),
        samples,
    }
}

fn add_pictures(
    explored: &mut Explored,
    args: &Args,
    model: &Model,
    pictures: &Path,
    (modes, choices): (&Modes, &Choices),
) -> Result<()> {
    let sources = folder::chosen_sources(args, pictures)?;
    let axes = args.scatter(model.dimensions())?;
    let stride = sources.len().div_ceil(MODELLED_FACES);
    let size = likeness(model).size;
    let (seen, _) = read_all(&sources, |n, path| {
        PictureFace::with(model, path, thorough(args.cropped || model.recipe().resize_only), |picture_face| {
            let input = picture_face.input(model);
            let coefficients = model.embed(input).coefficients;
            Projected {
                distance: distance(model, input, &coefficients),
                coefficients,
                face: Grey::from_levels(size.0, size.1, &features::pixels(input, size)),
                blocks: (n % stride == 0).then(|| blocks(model, short_name(path), input)).flatten(),
            }
        })
    });
    let (specimens, mut seen): (Vec<_>, Vec<_>) =
        sources.iter().zip(seen).filter_map(|(source, seen)| Some((folder::specimen(source), seen?))).unzip();
    ensure!(!seen.is_empty(), "the model can use none of the pictures; for tight crops, add --cropped");
    let faces: Vec<_> = seen.iter_mut().filter_map(|one| one.blocks.take()).collect();
    let survey = Survey {
        spectrum: spectrum(model),
        coefficients: columns(&Vec::from_iter(seen.iter().map(|one| &one.coefficients))),
        kept: model.dimensions(),
        distances: seen.iter().map(|one| one.distance).collect(),
    };
    let original = |n: usize| seen[n].face.clone().into_image().into();
    let Explored { page, figures, lines } = explored;
    page.rebuilds(modes, choices, &survey, &specimens, original)
        .scatter(&[("", &survey)], &specimens, axes)
        .outliers(("", &survey), &specimens)
        .outlier_pictures(&survey, &specimens, original)
        .blocks(&faces, "some of the pictures");
    figures["samples"] = figures::of_specimens(&specimens);
    figures["raw"] = figures::of_survey(&survey, &specimens, axes);
    *lines = figures::lines(&lines[0], &survey, &specimens);
    Ok(())
}

/// `None` unless it is a photo of a face.
fn blocks(model: &Model, name: String, input: FaceInput) -> Option<Blocks> {
    match input {
        FaceInput::Fitted(picture, shape) => Some(Blocks::of(name, picture, shape)),
        FaceInput::Whole(grey) => {
            let picture = Pyramid::new(grey.clone());
            Some(Blocks::of(name, &picture, &model.finder().find(&picture, Search::Cropped).pop()?.shape))
        }
        _ => None,
    }
}

/// Faces that the model itself makes; none if it is a model of something else.
fn imagined(model: &Model) -> Vec<Blocks> {
    let face = |seed: usize| {
        let mut rng = SmallRng::seed_from_u64(seed as u64);
        let draw = |variance: &f32| variance.sqrt() * rng.sample::<f32, _>(StandardNormal);
        let grey = report::model::face_at(likeness(model), &Vec::from_iter(likeness(model).variances.iter().map(draw)));
        blocks(model, String::new(), FaceInput::Whole(&grey.resized(2 * grey.width(), 2 * grey.height())))
    };
    let faces: Vec<_> =
        (0..MODELLED_FACES).into_par_iter().filter(|_| !model.recipe().takes_scans()).filter_map(face).collect();
    if faces.len() >= MODELLED_FACES / 2 { faces } else { Vec::new() }
}
