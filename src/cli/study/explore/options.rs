use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Input;
use crate::cli::output::Format;
use crate::cli::study::spreadsheet;
use crate::cli::train::parse_size;
use engine::evaluation::ladder;
use engine::model::MAX_SIDE;
use engine::report::modes::Choices;

/// The most numbers in a list of components.
const MAX_LISTED: usize = 64;

/// Report on the principal components of a model, pictures or a table, or on a mesh's canonical form
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate explore strips/ --color --by-folder --out strips-report/
  eigengate explore wine.csv --label cultivar --only 0,1 --out wine-report/
  eigengate explore site.model --pictures people/ --rebuild 3,4 --out model-report/
  eigengate explore new-parts/ --against good-parts/ --out verdicts/
  eigengate explore cat.off --out cat-report/")]
pub struct Args {
    /// A model file or `built-in`, a folder or list of any pictures, a CSV file, or an OFF, PLY or OBJ mesh
    pub(super) input: PathBuf,
    /// A folder for index.html and its pictures, or a name that ends in .html
    #[arg(long, default_value = "report")]
    pub(super) out: PathBuf,
    /// The size of the subspace that outliers are measured from [default: 90% of the variance]
    #[arg(long, value_name = "K")]
    pub(super) components: Option<NonZeroUsize>,
    /// The two components of the scatter, counted from 1 [default: 1,2]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    scatter: Vec<NonZeroUsize>,
    /// Use only the samples with these labels; a picture's label is its folder
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    only: Vec<String>,
    #[command(flatten)]
    pub(super) format: Format,
    /// Resize every picture to this [default: the first one's shape, at most 128 a side]
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Pictures")]
    pub(super) size: Option<(usize, usize)>,
    /// Keep three colour channels
    #[arg(long, alias = "colour", help_heading = "Pictures")]
    pub(super) color: bool,
    /// Add a row for each folder, with its own PCA
    #[arg(long, help_heading = "Pictures")]
    pub(super) by_folder: bool,
    /// Rebuild pictures from this many leading components [default: 1,2,3,5,10,…]
    #[arg(long, value_delimiter = ',', value_name = "K,K", help_heading = "Pictures")]
    first: Vec<NonZeroUsize>,
    /// Also rebuild them from these components alone
    #[arg(long, value_delimiter = ',', value_name = "3,4", help_heading = "Pictures")]
    rebuild: Vec<NonZeroUsize>,
    /// Walk along these components [default: 1,2,3,4]
    #[arg(long, value_delimiter = ',', value_name = "1,2", help_heading = "Pictures")]
    walk: Vec<NonZeroUsize>,
    /// Mark each picture as fitting or not: a folder of good examples, or a model trained on them
    #[arg(long, value_name = "DIR|MODEL", conflicts_with_all = ["by_folder", "first", "rebuild", "walk", "scatter"], help_heading = "Pictures")]
    pub(super) against: Option<PathBuf>,
    /// Good examples for --against MODEL, where the model records none; its training pictures will do
    #[arg(long, value_name = "DIR", requires = "against", conflicts_with_all = ["size", "color", "components"], help_heading = "Models")]
    pub(super) good: Option<PathBuf>,
    /// Pictures to show through the model
    #[arg(long, value_name = "DIR", help_heading = "Models")]
    pub(super) pictures: Option<PathBuf>,
    /// Each picture is one face, however tight
    #[arg(long, help_heading = "Models")]
    pub(super) cropped: bool,
    /// Farthest-point samples of a mesh [default: 1000]
    #[arg(long, value_name = "N", help_heading = "Meshes")]
    pub(super) samples: Option<usize>,
    #[command(flatten)]
    pub(super) table: spreadsheet::Options,
}

impl Args {
    /// An option that would do nothing is an error, so that nobody trusts it.
    pub(super) fn check(&self, input: Input) -> Result<()> {
        let [pictures, model, table, mesh] =
            [Input::Pictures, Input::Model, Input::Table, Input::Mesh].map(|kind| kind == input);
        let shown = pictures || self.pictures.is_some();
        let rules = [
            (
                self.size.is_some() || self.color || self.by_folder,
                pictures,
                "--size, --color and --by-folder are for a folder of pictures",
            ),
            (self.against.is_some(), pictures, "--against is for a folder of pictures"),
            (self.components.is_some(), pictures || table, "--components is for pictures or a table"),
            (self.pictures.is_some(), model, "--pictures is for a model"),
            (self.samples.is_some(), mesh, "--samples is for a mesh"),
            (self.table != Default::default(), table, "--label, --ignore, --heading and --decimal are for a table"),
            (!self.walk.is_empty(), pictures || model, "--walk is for pictures or a model"),
            (
                self.first.len() + self.rebuild.len() > 0,
                shown,
                "--first and --rebuild are for pictures, or a model with --pictures",
            ),
            (
                self.scatter.len() + self.only.len() > 0,
                shown || table,
                "--scatter and --only are for pictures, a table, or a model with --pictures",
            ),
        ];
        if let Some((.., fault)) = rules.iter().find(|(is_given, applies, _)| *is_given && !applies) {
            bail!(*fault);
        }
        ensure!(matches!(self.scatter.len(), 0 | 2), "--scatter takes two components, such as 3,4");
        ensure!(
            self.first.len().max(self.walk.len()) <= MAX_LISTED,
            "--first and --walk take at most {MAX_LISTED} numbers"
        );
        let is_valid = |(width, height)| [width, height].iter().all(|side| (2..=MAX_SIDE).contains(side));
        ensure!(self.size.is_none_or(is_valid), "--size must be 2 to {MAX_SIDE} pixels each way");
        Ok(())
    }

    /// Among `count` components, from 0.
    pub(super) fn scatter(&self, count: usize) -> Result<[usize; 2]> {
        Ok(indices("--scatter", &self.scatter, count)?.try_into().unwrap_or([0, 1]))
    }

    /// Among `count` components.
    pub(super) fn choices(&self, count: usize) -> Result<Choices> {
        let or = |given: Vec<usize>, usual| if given.is_empty() { usual } else { given };
        let counts = indices("--first", &self.first, count)?.iter().map(|last| last + 1).collect();
        let chosen = BTreeSet::from_iter(indices("--rebuild", &self.rebuild, count)?);
        let usual_counts = ladder(count).into_iter().filter(|&rung| rung == count || ![3, 30].contains(&rung));
        Ok(Choices {
            walks: or(indices("--walk", &self.walk, count)?, (0..4).collect()),
            counts: or(counts, usual_counts.collect()),
            chosen: chosen.into_iter().collect(),
        })
    }

    /// The places of the labels that `--only` keeps.
    pub(super) fn chosen<'a>(&self, labels: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<usize>> {
        let known = BTreeSet::from_iter(labels.clone());
        let only = Vec::from_iter(self.only.iter().map(|label| label.trim()));
        if let Some(missing) = only.iter().find(|label| !known.contains(*label)) {
            bail!(
                "--only: no sample has the label {missing:?}; labels include {:?}",
                Vec::from_iter(known.iter().take(20))
            );
        }
        Ok(labels.enumerate().filter(|(_, label)| only.is_empty() || only.contains(label)).map(|(n, _)| n).collect())
    }
}

fn indices(option: &str, numbers: &[NonZeroUsize], count: usize) -> Result<Vec<usize>> {
    ensure!(numbers.iter().all(|number| number.get() <= count), "{option}: there are only {count} components to show");
    Ok(numbers.iter().map(|number| number.get() - 1).collect())
}
