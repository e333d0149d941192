//! Any pictures, resized and nothing more.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::imageops::FilterType;
use rayon::prelude::*;
use serde_json::json;

use super::{Args, Explored, check_size, figures};
use crate::cli::files;
use crate::cli::study::reading::{read_all, short_name};
use crate::cli::study::title;
use engine::imaging::{Detail, Picture, decode_colour};
use engine::model::sources::{self, Source};
use engine::report::modes::Modes;
use engine::report::survey::Specimen;
use engine::report::{Canvas, Page};
use engine::subspace::survey::Survey;
use engine::subspace::{Keep, Matrix, Pca, column, columns};

/// The longest side by default, and the same from `MANY` pictures on, when it sets the cost of the fit.
const SIDE: usize = 128;
const SIDE_OF_MANY: usize = 48;
const MANY: usize = 2000;
const MAX_GROUPS: usize = 200;
const GROUP_COMPONENTS: usize = 9;

pub(super) fn explore(args: &Args) -> Result<Explored> {
    let sources = chosen_sources(args, &args.input)?;
    let canvas = canvas(args, &sources)?;
    let (specimens, data) = read(&sources, canvas)?;
    let groups = args.by_folder.then(|| groups(&specimens, &data, canvas)).transpose()?;
    let (pca, raw) = Survey::fit(&data, false, args.components.map(usize::from))?;
    let (_, standard) = Survey::fit(&data, true, None)?;
    let modes = Modes::of(&pca, canvas);
    let choices = args.choices(modes.count())?;
    let axes = args.scatter(modes.count())?;
    let (width, height) = canvas.size;
    let tone = if canvas.is_colour { "colour" } else { "grey" };
    let headline = format!("{} pictures at {width}×{height}, in {tone}.", specimens.len());
    let original = |n: usize| canvas.picture(column(&data, n));
    let mut page = Page::new(title(&args.input), &headline);
    if let Some(groups) = &groups {
        page.groups(groups);
    }
    page.components(&modes, &choices)
        .rebuilds(&modes, &choices, &raw, &specimens, original)
        .spectrum("", &raw.spectrum)
        .scatter(&[("raw", &raw), ("standardised", &standard)], &specimens, axes)
        .outliers(("", &raw), &specimens)
        .outlier_pictures(&raw, &specimens, original);
    let figures = json!({
        "size": canvas.size,
        "samples": figures::of_specimens(&specimens),
        "raw": figures::of_survey(&raw, &specimens, axes),
        "standardised": figures::of_survey(&standard, &specimens, axes),
    });
    Ok(Explored { page, figures, lines: figures::lines(&headline, &raw, &specimens) })
}

/// The pictures that `--only` keeps.
pub(super) fn chosen_sources(args: &Args, pictures: &Path) -> Result<Vec<Source>> {
    let all = sources::find(pictures)?;
    Ok(args.chosen(all.iter().map(|source| source.person.as_str()))?.iter().map(|&n| all[n].clone()).collect())
}

pub(super) fn specimen(source: &Source) -> Specimen {
    Specimen { name: short_name(&source.path), label: source.person.clone() }
}

pub(super) fn canvas(args: &Args, sources: &[Source]) -> Result<Canvas> {
    let own_size =
        |source: &Source| Some(Picture::decode(&files::picture(&source.path).ok()?, Detail::ShorterSide(0)).ok()?.size);
    let most = if sources.len() < MANY { SIDE } else { SIDE_OF_MANY };
    let fitted = |(width, height): (usize, usize)| {
        [width, height].map(|side| (side * most / width.max(height).max(most)).max(2)).into()
    };
    let size = args.size.or_else(|| sources.iter().find_map(own_size).map(fitted));
    let canvas =
        Canvas { size: size.context("none of the files is a picture that can be read")?, is_colour: args.color };
    check_size(sources.len(), canvas.values(), "give a smaller --size")?;
    Ok(canvas)
}

/// The pictures that can be read, one in each column.
pub(super) fn read(sources: &[Source], canvas: Canvas) -> Result<(Vec<Specimen>, Matrix)> {
    let (all, _) = read_all(sources, |_, path| levels(path, canvas));
    let (specimens, vectors): (Vec<_>, Vec<_>) =
        sources.iter().zip(all).filter_map(|(source, levels)| Some((specimen(source), levels?))).unzip();
    Ok((specimens, columns(&vectors)))
}

pub(super) fn levels(path: &Path, Canvas { size: (width, height), is_colour }: Canvas) -> Result<Vec<f32>> {
    let file = files::picture(path)?;
    if !is_colour {
        let picture = Picture::decode(&file, Detail::ShorterSide(2 * width.max(height)))?;
        return Ok(picture.grey().resized(width, height).pixels().iter().map(|&level| level.into()).collect());
    }
    let mut image = decode_colour(&file)?;
    let width = width as u32;
    let height = height as u32;
    // Averaging blocks first is many times quicker than one wide filter.
    if image.width() > 8 * width && image.height() > 8 * height {
        image = image.thumbnail_exact(4 * width, 4 * height);
    }
    let over_white =
        |&[r, g, b, alpha]: &[u8; 4]| [r, g, b].map(|level| 255.0 - f32::from(255 - level) * f32::from(alpha) / 255.0);
    let resized = image.resize_exact(width, height, FilterType::Triangle).into_rgba8();
    Ok(resized.as_chunks().0.iter().flat_map(over_white).collect())
}

/// Each folder that has two different pictures or more.
fn groups(specimens: &[Specimen], data: &Matrix, canvas: Canvas) -> Result<Vec<(String, Modes)>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    specimens.iter().enumerate().for_each(|(n, specimen)| members.entry(&specimen.label).or_default().push(n));
    let count = members.len();
    members.retain(|_, members| members.len() > 1);
    ensure!(members.len() <= MAX_GROUPS, "--by-folder shows at most {MAX_GROUPS} folders; choose some with --only");
    let fit = |(label, members): (&String, Vec<usize>)| {
        let pca = Pca::fit(&data.select_columns(&members), &Keep::AtMost(GROUP_COMPONENTS).into()).ok()?;
        Some((format!("{label} ({} pictures)", members.len()), Modes::of(&pca, canvas)))
    };
    let groups: Vec<_> = members.into_par_iter().filter_map(fit).collect();
    ensure!(!groups.is_empty(), "--by-folder needs folders that each hold two different pictures or more");
    if groups.len() < count {
        eprintln!("{} folders have no row, since they lack two different pictures", count - groups.len());
    }
    Ok(groups)
}
