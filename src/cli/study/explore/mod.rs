//! `eigengate explore`, with a module for each kind of input.

mod against;
mod figures;
mod folder;
mod mesh;
mod model;
mod options;
mod table;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::cli::files;
use engine::model::{FileError, Model, sources};
use engine::report::Page;
pub use options::Args;

/// What exploring gives: a report, and its main figures for programs and for people.
struct Explored {
    page: Page,
    figures: Value,
    lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Pictures,
    Model,
    Table,
    Mesh,
}

pub fn run(args: Args) -> Result<()> {
    let input = Input::of(&args.input)?;
    args.check(input)?;
    let Explored { page, figures, lines } = match (input, &args.against) {
        (Input::Pictures, Some(reference)) => against::explore(&args, reference)?,
        (Input::Pictures, None) => folder::explore(&args)?,
        (Input::Model, _) => model::explore(&args)?,
        (Input::Table, _) => table::explore(&args)?,
        (Input::Mesh, _) => mesh::explore(&args)?,
    };
    let (report, folder) = if args.out.extension().is_some_and(|ending| ending == "html") {
        (args.out.clone(), args.out.with_extension(""))
    } else {
        (args.out.join("index.html"), args.out.clone())
    };
    files::write(&report, page.html().as_bytes())?;
    page.pictures().iter().try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))?;
    eprintln!("wrote {}", report.display());
    args.format.print(&figures, |_| lines)
}

impl Input {
    fn of(path: &Path) -> Result<Self> {
        if path == files::BUILT_IN {
            return Ok(Self::Model);
        }
        if path.is_dir() {
            return Ok(Self::Pictures);
        }
        let mut start = Vec::new();
        let opened = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
        opened.with_context(|| format!("cannot read {}", path.display()))?;
        let is_list = || sources::find(path).is_ok_and(|listed| listed.iter().take(100).any(|one| one.path.is_file()));
        Ok(match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if !matches!(Model::from_bytes(&start), Err(FileError::NotAModel)) => Self::Model,
            "model" => Self::Model,
            "off" | "ply" | "obj" => Self::Mesh,
            "csv" | "tsv" => Self::Table,
            _ if image::guess_format(&start).is_ok() => {
                bail!("{} is one picture; give a folder of them", path.display())
            }
            _ if is_list() => Self::Pictures,
            _ => Self::Table,
        })
    }
}

/// Refuses a file that is too large without reading it.
fn read_at_most(path: &Path, bytes: usize) -> Result<Vec<u8>> {
    let is_within = path.metadata().is_ok_and(|file| file.len() <= bytes as u64);
    ensure!(is_within, "{} is larger than {} MB", path.display(), bytes / 1_000_000);
    files::read(path)
}

/// The eigenproblem grows with the cube of the lesser count, and memory with their product.
fn check_size(samples: usize, features: usize, remedy: &str) -> Result<()> {
    ensure!(
        samples.min(features) <= 10_000 && samples * features <= 250_000_000,
        "{samples} samples of {features} values are too many: one of the two must be at most 10,000, \
         and their product at most 250 million; {remedy}"
    );
    Ok(())
}
