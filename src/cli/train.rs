use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;

use super::files;
use super::output::{Bar, Format, name_skipped, printable};
use crate::whole_numbers;
use engine::face::{self, Finder};
use engine::imaging::{Detail, Picture};
use engine::model::sources::{self, Source};
use engine::model::training::{self, Portrait, Skipped, labelled};
use engine::model::{Input, MAX_SIDE, Model, Recipe};
use engine::network::{InputRange, Network};
use engine::subspace::Keep;

/// Learn a model from pictures
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate train people/ --recipe door --out site.model
  eigengate train people/ --recipe fisher --network face.onnx --out site.model
  eigengate train scans/ --recipe depth --focal-length 365 --out depth.model
  eigengate train orl/ --recipe textbook --cropped --first 5 --components 40 --out orl.model
  eigengate train crops/ --recipe textbook --cropped --size 25x25 --components 10 --out classic.model")]
pub struct Args {
    /// A folder per person, a flat folder, or a file that lists pictures, as `path` or `path;label`
    pictures: PathBuf,
    /// Where to write the model
    #[arg(long)]
    out: PathBuf,
    /// Learn from only each person's first N pictures; `evaluate --enroll N` then tests on the rest
    #[arg(long, value_name = "N")]
    first: Option<NonZeroUsize>,
    /// textbook, fisher, door, depth, or a JSON file with a recipe
    #[arg(long, default_value = "door")]
    recipe: String,
    /// An ONNX face network, whose output takes the place of the recipe's features
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// The values that the network takes for black and white, such as -1,1
    #[arg(long, value_name = "BLACK,WHITE", default_value = "0,255", allow_hyphen_values = true, requires = "network", value_parser = parse_range)]
    network_range: InputRange,
    /// How many coefficients the model gives
    #[arg(long)]
    components: Option<usize>,
    /// Keep the components that explain this share of the variance, such as 0.95
    #[arg(long, conflicts_with = "components")]
    variance: Option<f32>,
    /// Of pixel blocks [default: 56x64; with --cropped, the first picture's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(usize, usize)>,
    /// Each picture is one face, however tight; recipes of pixels then only resize
    #[arg(long)]
    cropped: bool,
    /// Z-score each feature before the PCA
    #[arg(long)]
    standardise: bool,
    /// Give every component the same variance
    #[arg(long)]
    whiten: bool,
    /// Components to leave out, counted from 1; the first few are mostly lighting
    #[arg(long, value_delimiter = ',', value_name = "1,2,3")]
    drop: Vec<usize>,
    /// Train again without the pictures that are far from the rest
    #[arg(long)]
    drop_outliers: bool,
    /// Take gross errors, such as spikes and patches, out of the training data by robust PCA
    #[arg(long)]
    robust: bool,
    /// Of the depth camera, in pixels [default: the recipe's; 365 for depth]
    #[arg(long, value_name = "PIXELS")]
    focal_length: Option<f32>,
    /// A table of landmarks, to train a new face finder as well
    #[arg(long, value_name = "CSV", requires = "scenes")]
    landmarks: Option<PathBuf>,
    /// Pictures without a face, for the new finder
    #[arg(long, value_name = "DIR", requires = "landmarks")]
    scenes: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    components: usize,
    people: usize,
    pictures: usize,
    skipped: Vec<Skipped>,
    outliers: Vec<Skipped>,
    /// Why it matches nobody unless a threshold is fixed.
    warning: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let sources = args.sources()?;
    let bar = Bar::new();
    let recipe = args.recipe(&sources)?;
    let finder = args.finder(&sources, &bar)?;
    let (mut portraits, skipped) = Portrait::load_all(&sources, &recipe, &finder, args.cropped, &bar);
    name_skipped(&skipped);
    let mut trained = training::train(&recipe, &finder, &portraits, &bar)?;
    let named = |outlier: &training::Outlier| Skipped {
        file: portraits[outlier.index].origin.clone().into(),
        reason: outlier.suspicion.to_string(),
    };
    let outliers: Vec<_> = trained.outliers.iter().map(named).collect();
    for Skipped { file, reason } in &outliers {
        eprintln!("{}", printable(&format!("outlier {}: {reason}", file.display())));
    }
    if args.drop_outliers && !outliers.is_empty() {
        portraits.retain(|portrait| outliers.iter().all(|outlier| outlier.file != Path::new(&portrait.origin)));
        trained = training::train(&recipe, &finder, &portraits, &bar)?;
    }
    drop(bar);
    let model = &trained.model;
    let counts = model.training();
    files::write(&args.out, &model.to_bytes())?;
    let summary = Summary {
        id: model.id().into(),
        components: model.dimensions(),
        people: counts.people,
        pictures: counts.pictures,
        skipped,
        outliers,
        warning: crate::service::models::warning(model),
    };
    if let Some(warning) = &summary.warning {
        eprintln!("warning: {warning}");
    }
    args.format.print(&summary, |Summary { id, components, people, pictures, .. }| {
        vec![format!(
            "{}: model {id}, {components} components from {pictures} pictures of {people} people",
            args.out.display()
        )]
    })
}

impl Args {
    fn sources(&self) -> Result<Vec<Source>> {
        let all = sources::find(&self.pictures)?;
        let most = self.first.map_or(usize::MAX, usize::from);
        Ok(all
            .iter()
            .zip(sources::turns(&all))
            .filter(|(_, turn)| *turn < most)
            .map(|(source, _)| source.clone())
            .collect())
    }

    fn recipe(&self, sources: &[Source]) -> Result<Recipe> {
        let mut recipe = Recipe::named(&self.recipe).map_or_else(|| read_recipe(Path::new(&self.recipe)), Ok)?;
        if let Some(path) = &self.network {
            ensure!(!recipe.takes_scans(), "a network takes photos, and this recipe is for range scans");
            let network = Network::from_onnx(files::read(path)?, self.network_range)
                .with_context(|| path.display().to_string())?;
            recipe = recipe.on_network(network.into());
        }
        recipe.resize_only = self.cropped && !recipe.needs_landmarks() && !recipe.takes_scans();
        if let Some(focal_length) = self.focal_length {
            recipe.input = Input::Scan { focal_length };
        }
        recipe.robust |= self.robust;
        let first_size = || {
            sources
                .iter()
                .find_map(|source| Some(Picture::decode(&std::fs::read(&source.path).ok()?, Detail::Full).ok()?.size))
        };
        let natural = || first_size().filter(|&(width, height)| width.max(height) <= MAX_SIDE / 2);
        recipe.size = self.size.or_else(|| recipe.resize_only.then(natural)?).unwrap_or(recipe.size);
        if let Some(count) = self.components {
            recipe.set_components(count);
        }
        if let Some(share) = self.variance {
            recipe.pca.keep = Keep::Variance(share);
        }
        recipe.pca.standardise |= self.standardise;
        recipe.pca.drop.extend(&self.drop);
        if self.whiten {
            recipe.pca.whiten = 1.0;
        }
        recipe.check().map_err(|fault| anyhow!("the recipe is not valid: {fault}"))?;
        Ok(recipe)
    }

    fn finder(&self, sources: &[Source], bar: &Bar) -> Result<Finder> {
        let (Some(table), Some(scenes)) = (&self.landmarks, &self.scenes) else {
            return Ok(Model::built_in().finder().clone());
        };
        let faces = labelled::examples(table, sources)?;
        ensure!(!faces.is_empty(), "{} has a row for none of the pictures", table.display());
        Ok(face::training::train(&faces, &labelled::scenes(&sources::find(scenes)?)?, bar)?)
    }
}

fn read_recipe(path: &Path) -> Result<Recipe> {
    ensure!(path.is_file(), "the recipe must be one of {}, or a JSON file", Recipe::NAMES.join(", "));
    let text = files::read_text(path)?;
    let recipe = serde_json::from_str(&text).or_else(|fault| whole_numbers::from_json(&text).ok_or(fault));
    recipe.with_context(|| path.display().to_string())
}

fn parse_range(text: &str) -> Result<InputRange, &'static str> {
    let range = || {
        let (black, white) = text.split_once(',')?;
        Some(InputRange { black: black.trim().parse().ok()?, white: white.trim().parse().ok()? })
    };
    range().ok_or("give two numbers, such as 0,1")
}

pub fn parse_size(text: &str) -> Result<(usize, usize), &'static str> {
    let sides = || {
        let (width, height) = text.split_once(['x', 'X', '×'])?;
        Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
    };
    sides().ok_or("give a width and a height, such as 25x25")
}
