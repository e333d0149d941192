use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::picture;
use crate::cli::files;
use crate::cli::output::Format;
use engine::imaging::decode_colour;
use engine::report::compression::Compression;
use engine::report::rounded;

/// The work grows with the cube of the shorter side. A 50-megapixel photo is within this.
const MAX_SHORTER_SIDE: usize = 6500;

/// Approximate a picture at a lower rank, by the SVD of each colour channel
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate compress photo.jpg --rank 20 --out rank-20.png
  eigengate compress photo.jpg --quality 0.995 --out small.png --report ranks.html")]
#[command(group = clap::ArgGroup::new("size").required(true))]
pub struct Args {
    picture: PathBuf,
    /// Keep this many singular values of each channel
    #[arg(long, value_name = "K", group = "size")]
    rank: Option<NonZeroUsize>,
    /// Keep the fewest that give this share of each channel's Frobenius norm, such as 0.99
    #[arg(long, value_name = "Q", group = "size")]
    quality: Option<f64>,
    /// Where to write the approximation, as an ordinary picture
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write an HTML report of singular values, quality and a sheet of ranks
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Summary {
    ranks: Vec<usize>,
    ratio: f64,
}

pub fn run(args: Args) -> Result<()> {
    let rank = args.rank.map(usize::from);
    let quality = args.quality.unwrap_or(1.0);
    ensure!(quality > 0.0 && quality <= 1.0, "--quality must be above 0 and at most 1, such as 0.99");
    args.out.as_deref().map(picture::format_of).transpose()?;
    let name = args.picture.display().to_string();
    let image = decode_colour(&picture::read(&args.picture)?).context(name.clone())?;
    let side = image.width().min(image.height()) as usize;
    ensure!(side <= MAX_SHORTER_SIDE, "{name} has a shorter side of {side} pixels; the limit is {MAX_SHORTER_SIDE}");
    ensure!(rank <= Some(side), "--rank can be at most {side}, the shorter side of {name}");
    let compression = Compression::new(image)?;
    let ranks = compression.channels().iter().map(|channel| rank.unwrap_or_else(|| channel.rank_for(quality)));
    let ranks: Vec<_> = ranks.collect();
    if let Some(out) = &args.out {
        picture::write(out, &compression.picture(&ranks))?;
    }
    if let Some(report) = &args.report {
        files::write(report, compression.page(&super::title(&args.picture), &ranks).html().as_bytes())?;
    }
    let summary = Summary { ratio: compression.ratio(&ranks), ranks };
    args.format
        .print(&summary, |Summary { ranks, ratio }| vec![format!("ranks {ranks:?}, ratio {}", rounded(*ratio, 4))])
}
