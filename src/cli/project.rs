use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;

use super::files::BUILT_IN;
use super::models::NetworkSource;
use super::output::Format;
use engine::imaging::{Detail, Picture};
use engine::model::features::FaceInput;
use engine::model::{Framing, Model};

/// Print the coefficients of each picture's dominant face
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate project --model classic.model --cropped --json a.pgm b.pgm")]
pub struct Args {
    #[arg(required = true)]
    pictures: Vec<PathBuf>,
    /// sface, built-in or a model file
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    #[command(flatten)]
    source: NetworkSource,
    /// Each picture is one face, however tight
    #[arg(long)]
    cropped: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Projected {
    file: String,
    coefficients: Vec<f32>,
}

pub fn run(args: Args) -> Result<()> {
    let model = args.source.load(&args.model)?;
    let project = |path: &PathBuf| {
        let file = path.display().to_string();
        Ok(Projected { coefficients: coefficients(&model, path, args.cropped).context(file.clone())?, file })
    };
    let all = args.pictures.par_iter().map(project).collect::<Result<Vec<_>>>()?;
    args.format.print(&all, |all| all.iter().map(|one| format!("{} {:?}", one.file, one.coefficients)).collect())
}

fn coefficients(model: &Model, path: &Path, cropped: bool) -> Result<Vec<f32>> {
    let file = std::fs::read(path)?;
    if cropped && model.recipe().resize_only {
        return Ok(model.embed(FaceInput::Whole(Picture::decode(&file, Detail::Full)?.grey())).coefficients);
    }
    let seen = model.observe(&file, Framing { cropped, thorough: true, ..Framing::default() })?;
    Ok(seen.dominant().face().context("no face found")?.embed(model).coefficients)
}
