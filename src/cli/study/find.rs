use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::picture;
use crate::cli::files;
use crate::cli::output::Format;
use engine::face::{Bounds, LEAST_FACE};
use engine::imaging::{Detail, Grey, Picture, Pyramid, decode_colour};
use engine::model::classic_search::FaceSpace;
use engine::model::{Framing, Model};
use engine::report::{Table, marks, rounded};

const MAX_SCALES: usize = 200;
const MAX_PLACES: usize = 50_000_000;
const MAX_BLUR: f32 = 50.0;
const MAX_COUNT: usize = 1000;

/// List the faces in a picture, and mark them or cut them out
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate find group.jpg --mark marked.png --crop faces/

The classic search needs a model of found and aligned faces, so train it without --cropped:
  eigengate train people/ --recipe textbook --size 25x25 --components 10 --out window.model
  eigengate find group.jpg --model window.model --count 3")]
pub struct Args {
    picture: PathBuf,
    /// Keep the best N [default: all; with --model, 1]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// Write a copy of the picture with a box around each face
    #[arg(long, value_name = "FILE")]
    mark: Option<PathBuf>,
    /// Write each face to this folder as NAME-1.png, NAME-2.png and so on
    #[arg(long, value_name = "DIR")]
    crop: Option<PathBuf>,
    /// The smallest face to look for, in pixels [default: 32; with --model, a sixth of the shorter side]
    #[arg(long, value_name = "PIXELS", conflicts_with = "scales")]
    min_face: Option<f32>,
    /// Search by distance from this model's face space; it must be of a pixel recipe
    #[arg(long, value_name = "FILE", help_heading = "Classic search")]
    model: Option<PathBuf>,
    /// Sizes to try, as multiples of the model's window [default: from --min-face up, by 10%]
    #[arg(long, value_name = "FROM:TO:STEP", value_parser = parse_scales, requires = "model", help_heading = "Classic search")]
    scales: Option<Scales>,
    /// Blur the picture first, by a Gaussian of this many pixels
    #[arg(long, value_name = "SIGMA", requires = "model", help_heading = "Classic search")]
    blur: Option<f32>,
    /// Use the bare distance, with no guard against flat walls and hard edges
    #[arg(long, requires = "model", help_heading = "Classic search")]
    plain: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone)]
struct Scales(Vec<f32>);

pub fn run(args: Args) -> Result<()> {
    ensure!(args.min_face.is_none_or(|least| least >= LEAST_FACE), "--min-face must be at least {LEAST_FACE}");
    args.mark.as_deref().map(picture::format_of).transpose()?;
    let file = picture::read(&args.picture)?;
    let (measure, faces) = match &args.model {
        Some(model) => ("distance", args.classic(model, &file)?),
        None => ("score", args.built_in(&file)?),
    };
    if args.mark.is_some() || args.crop.is_some() {
        args.draw(&file, &Vec::from_iter(faces.iter().map(|face| face.0)))?;
    }
    let whole = |bounds: &Bounds| [bounds.x, bounds.y, bounds.width, bounds.height].map(|value| value as u32);
    let face = |(bounds, value): &(Bounds, f32)| {
        let [x, y, width, height] = whole(bounds);
        json!({ "box": { "x": x, "y": y, "width": width, "height": height }, measure: value })
    };
    args.format.print(&json!({ "faces": Value::from_iter(faces.iter().map(face)) }), |_| {
        let mut table = Table::new(["face", "x", "y", "width", "height", measure]);
        for (number, (bounds, value)) in (1..).zip(&faces) {
            table.row(number, whole(bounds).iter().map(u32::to_string).chain([rounded((*value).into(), 4)]));
        }
        if faces.is_empty() { vec!["no face found".into()] } else { table.lines() }
    })
}

impl Args {
    /// Surest first.
    fn built_in(&self, file: &[u8]) -> Result<Vec<(Bounds, f32)>> {
        let seen = Model::built_in()
            .observe(file, Framing { min_face: self.min_face, every_face: true, ..Framing::default() });
        let seen = seen.with_context(|| self.picture.display().to_string())?;
        let mut faces: Vec<_> = seen.faces().map(|face| (face.bounds(), face.score())).collect();
        faces.sort_by(|a, b| b.1.total_cmp(&a.1));
        faces.truncate(self.count.map_or(usize::MAX, usize::from));
        Ok(faces)
    }

    fn classic(&self, path: &Path, file: &[u8]) -> Result<Vec<(Bounds, f32)>> {
        let model = files::model(path)?;
        let count = self.count.map_or(1, usize::from);
        ensure!(
            !model.recipe().needs_landmarks() && !model.recipe().takes_scans(),
            "the classic search needs a model of pixels, such as textbook, and {} is {}; leave out --model to use the built-in finder",
            path.display(),
            model.recipe().name
        );
        ensure!(self.blur.is_none_or(|sigma| (0.0..=MAX_BLUR).contains(&sigma)), "--blur must be from 0 to {MAX_BLUR}");
        ensure!(count <= MAX_COUNT, "with --model, --count can be at most {MAX_COUNT}");
        let space = FaceSpace::of(&model, self.plain)?;
        let picture = Picture::decode(file, Detail::Full).with_context(|| self.picture.display().to_string())?;
        let scales = self.scales(&space, picture.grey())?;
        let blurred = self.blur.filter(|&sigma| sigma >= 0.1).map(|sigma| Pyramid::new(picture.grey().blurred(sigma)));
        let finds = space.search(blurred.as_ref().unwrap_or(&picture.pixels), &scales, count);
        Ok(finds.iter().map(|find| (find.bounds.clipped(picture.size).in_file_of(&picture), find.distance)).collect())
    }

    fn scales(&self, space: &FaceSpace, picture: &Grey) -> Result<Vec<f32>> {
        let (width, height) = space.window();
        let largest = (picture.width() as f32 / width).min(picture.height() as f32 / height);
        let least = self.min_face.unwrap_or((picture.shorter_side() as f32 / 6.0).max(LEAST_FACE)) / width;
        let usual = || (0..).map(|step| largest / 1.1f32.powi(step)).take_while(|&scale| scale >= least).collect();
        let scales = self.scales.clone().map_or_else(usual, |scales| scales.0);
        let places = scales.iter().map(|&scale| space.places(picture, scale)).fold(0, usize::saturating_add);
        ensure!(
            places > 0 || self.scales.is_none(),
            "the {width:.0}×{height:.0} window fits the picture only at scales up to {largest:.2}"
        );
        ensure!(places <= MAX_PLACES, "that is more than 50 million windows; start --scales or --min-face higher");
        Ok(scales)
    }

    fn draw(&self, file: &[u8], boxes: &[Bounds]) -> Result<()> {
        let image = decode_colour(file)?;
        if let Some(folder) = &self.crop {
            let stem = self.picture.file_stem().unwrap_or_default().display();
            for (number, at) in (1..).zip(boxes) {
                let face = image.crop_imm(at.x as u32, at.y as u32, at.width as u32, at.height as u32);
                picture::write(&folder.join(format!("{stem}-{number}.png")), &face)?;
            }
        }
        let Some(path) = &self.mark else { return Ok(()) };
        let mut marked = image.into_rgb8();
        marks::mark(&mut marked, boxes.iter().copied());
        picture::write(path, &marked.into())
    }
}

fn parse_scales(text: &str) -> Result<Scales, String> {
    let numbers: Result<Vec<f32>, _> = text.split(':').map(|number| number.trim().parse()).collect();
    let Ok(&[from, to, step]) = numbers.as_deref() else { return Err("give three numbers, such as 1:4:0.25".into()) };
    if !(from > 0.0 && from <= to && step > 0.0 && (to + step).is_finite()) {
        return Err("FROM and STEP must be above 0, and TO at least FROM".into());
    }
    match ((to - from) / step + 1e-3) as usize {
        steps @ ..MAX_SCALES => Ok(Scales((0..=steps).map(|n| from + n as f32 * step).collect())),
        _ => Err(format!("that is more than {MAX_SCALES} scales; take a larger STEP")),
    }
}
