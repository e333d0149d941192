//! Marks pictures as fitting or not, by limits that good examples alone have set.

use std::path::Path;

use anyhow::{Result, ensure};
use image::DynamicImage;

use super::{Args, Explored, Input, folder, model};
use crate::cli::output::{Bar, name_skipped};
use crate::cli::study::reading::{PictureFace, read_all, short_name, thorough, thumbnail};
use crate::cli::study::title;
use engine::model::Model;
use engine::model::features::FaceInput;
use engine::model::sources::{self, Source};
use engine::model::training::{self, Portrait};
use engine::report::inspection::Inspection;
use engine::subspace::survey::{self, Distance, FOLDS, Survey};
use engine::subspace::{Keep, Pca};

const LEAST_EXAMPLES: usize = 8;

pub(super) fn explore(args: &Args, reference: &Path) -> Result<Explored> {
    let new = folder::chosen_sources(args, &args.input)?;
    let heading = format!("{} against {}", title(&args.input), title(reference));
    if args.good.is_some() || Input::of(reference)? == Input::Model {
        let model = model::load(reference)?;
        let cropped = args.cropped || model.recipe().resize_only;
        let measure =
            |path: &Path| PictureFace::with(&model, path, thorough(cropped), |it| distance(&model, it.input(&model)));
        let good = match &args.good {
            Some(good) => good_for_model(&model, &sources::find(good)?, cropped)?,
            None => model.held_out().to_vec(),
        };
        ensure!(
            good.len() >= LEAST_EXAMPLES,
            "this model does not record how well good pictures fit it; add --good DIR, such as its training pictures"
        );
        return judge(&heading, good, &new, measure, |path| thumbnail(&model, path, cropped).into_image().into());
    }
    let good = sources::find(reference)?;
    let canvas = folder::canvas(args, &good)?;
    let (_, data) = folder::read(&good, canvas)?;
    check_count(data.ncols())?;
    let kept = Survey::fit(&data, false, args.components.map(usize::from))?.1.kept;
    let pca = Pca::fit(&data, &Keep::Count(kept).into())?;
    let measure = |path: &Path| Ok(Distance::of(&pca, &folder::levels(path, canvas)?));
    let show = |path: &Path| canvas.picture(&folder::levels(path, canvas).unwrap_or_else(|_| pca.mean().into()));
    judge(&heading, survey::held_out(&data, kept)?, &new, measure, show)
}

fn judge(
    heading: &str,
    good: Vec<Distance>,
    new: &[Source],
    measure: impl Fn(&Path) -> Result<Distance> + Sync,
    show: impl Fn(&Path) -> DynamicImage,
) -> Result<Explored> {
    let (distances, _) = read_all(new, |_, path| measure(path));
    let inspection = Inspection::new(good, new.iter().map(|source| source.path.display().to_string()).zip(distances));
    Ok(Explored {
        page: inspection.page(heading, |n| (short_name(&new[n].path), show(&new[n].path))),
        lines: [inspection.table().lines(), vec![inspection.headline()]].join(&String::new()),
        figures: serde_json::to_value(&inspection)?,
    })
}

/// A model rebuilds its own training pictures too well. So if these seem to be those, each is
/// measured by a model of the same recipe that was trained without it.
fn good_for_model(model: &Model, good: &[Source], cropped: bool) -> Result<Vec<Distance>> {
    let (mut portraits, skipped) = Portrait::load_all(good, model.recipe(), model.finder(), cropped, &Bar::new());
    name_skipped(&skipped);
    check_count(portraits.len())?;
    if portraits.len() != model.training().pictures {
        return Ok(portraits.iter().map(|portrait| distance(model, portrait.input())).collect());
    }
    let recipe = training::for_fewer(model.recipe());
    let mut distances = Vec::new();
    for fold in 0..FOLDS {
        let left_out = (portraits.len() + fold) / FOLDS;
        let (out, rest) = portraits.split_at(left_out);
        let without = training::train(&recipe, model.finder(), rest, &())?.model;
        distances.extend(out.iter().map(|portrait| distance(&without, portrait.input())));
        portraits.rotate_left(left_out);
    }
    Ok(distances)
}

fn distance(model: &Model, input: FaceInput) -> Distance {
    model::distance(model, input, &model.embed(input).coefficients)
}

fn check_count(examples: usize) -> Result<()> {
    ensure!(examples >= LEAST_EXAMPLES, "at least {LEAST_EXAMPLES} good examples are needed, and there are {examples}");
    Ok(())
}
