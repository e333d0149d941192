mod gmds;
mod methods;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::reading::{short_name, thumbnail};
use super::roster::Roster;
use crate::cli::files::{self, BUILT_IN};
use crate::cli::models::NetworkSource;
use crate::cli::output::Format;
use engine::gallery::Policy;
use engine::gallery::trial::{ClosedSet, OpenSet, Role, Rotation};
use engine::model::Model;
use engine::model::training::Skipped;
use engine::report::evaluation::{self, Evaluation, QUOTED_FMRS};

const NO_COMPARISON: &str =
    "nothing could be compared: faces of two people or more are needed; for tight crops, add --cropped";

/// Measure how well models recognise the people in labelled pictures
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate evaluate people/ --enroll 3 --report evaluation.html
  eigengate evaluate orl/ --enroll 5 --model orl.model --cropped
  eigengate evaluate --gallery neutral/ --probes smiling/ --model classic.model --cropped
  eigengate evaluate people/ --model built-in --model sface --json")]
pub struct Args {
    /// A folder per person, or a file that lists pictures, to split into gallery and probes
    #[arg(required_unless_present = "gallery", conflicts_with_all = ["gallery", "probes"])]
    pictures: Option<PathBuf>,
    /// How many of each person's pictures to enroll; the rest are probes
    #[arg(long, default_value = "1", value_name = "N", conflicts_with = "gallery")]
    enroll: NonZeroUsize,
    /// The pictures to enroll
    #[arg(long, requires = "probes")]
    gallery: Option<PathBuf>,
    /// The pictures to recognise; people who are not in the gallery are strangers
    #[arg(long, requires = "gallery")]
    probes: Option<PathBuf>,
    /// sface, built-in or a model file; give several to compare them
    #[arg(long, default_value = BUILT_IN)]
    model: Vec<PathBuf>,
    /// Each picture is one face, however tight
    #[arg(long)]
    cropped: bool,
    /// The n of rank-n
    #[arg(long, default_value = "5", value_name = "N")]
    rank: NonZeroUsize,
    /// People enrolled at a time in the door trial [default: half]
    #[arg(long, value_name = "N")]
    gallery_size: Option<NonZeroUsize>,
    /// Also enroll one uncropped picture of each of these other people
    #[arg(long, value_name = "DIR")]
    crowd: Option<PathBuf>,
    /// The door's promise, as a share
    #[arg(long, default_value_t = Policy::default().false_match_rate, value_name = "RATE")]
    false_match_rate: f64,
    /// One mse for everybody, in place of the door's calibration
    #[arg(long, value_name = "MSE", conflicts_with = "false_match_rate")]
    threshold: Option<f32>,
    /// Also compare range scans by generalised MDS, which is slow
    #[arg(long)]
    gmds: bool,
    /// Also try each surface block and method, alone and fused, learning them from these other scans
    #[arg(long, value_name = "DIR")]
    methods: Option<PathBuf>,
    /// Also print rank-1 by the number of components, and the errors at each threshold
    #[arg(long)]
    details: bool,
    /// Write an HTML report with plots and the worst mistakes
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    source: NetworkSource,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let models = args.model.iter().map(|path| args.source.load(path)).collect::<Result<Vec<_>>>()?;
    let roster = args.roster()?;
    let rotation = args.rotation(roster.members())?;
    let rank = args.rank.get();
    let first_for_scans = models.iter().position(|model| model.recipe().takes_scans());
    if args.gmds {
        ensure!(first_for_scans.is_some(), "--gmds compares range scans, so it needs a --model of the depth recipe");
        gmds::check_size(&roster)?;
    }
    ensure!(args.methods.is_none() || first_for_scans.is_some(), "--methods needs a --model of the depth recipe");
    let mut evaluations = Vec::new();
    let mut figures = Vec::new();
    let mut methods = Vec::new();
    for (number, (path, model)) in args.model.iter().zip(&models).enumerate() {
        roster.warn_of_training_pictures(model);
        let (shots, skipped) = roster.shots(model, args.cropped);
        let name = args.name(path);
        let open = Some(OpenSet::run(model, &shots, rotation));
        let mut results =
            vec![Evaluation { name, closed: ClosedSet::run(model, &shots).context(NO_COMPARISON)?, open }];
        if args.gmds && Some(number) == first_for_scans {
            let closed = gmds::run(model, &roster, &shots, args.cropped).context(NO_COMPARISON)?;
            results.push(Evaluation { name: "GMDS".into(), closed, open: None });
        }
        figures.extend(results.iter().map(|one| figures_of(one, model, rank, &skipped)));
        evaluations.extend(results);
        if let Some(training) = args.methods.as_ref().filter(|_| Some(number) == first_for_scans) {
            methods = methods::run(training, model, &roster, &shots, rotation, args.gmds)?;
            figures.extend(methods.iter().map(|one| figures_of(one, model, rank, &skipped)));
        }
    }
    let summary = evaluation::summary(&evaluations, rank);
    let tried = args.methods.as_ref().map(|_| methods::table(&methods));
    evaluations.extend(methods.into_iter().map(|one| Evaluation { open: None, ..one }));
    let people = roster.members();
    let [samples, probes, crowd] = [Role::Sample, Role::Probe, Role::Crowd].map(|role| roster.count(role));
    let among = if crowd > 0 { format!(" in a crowd of {crowd}") } else { String::new() };
    let headline = format!("{samples} pictures of {people} people enrolled{among}, and {probes} probes.");
    if let Some(file) = &args.report {
        let picture = |model: usize, shot: usize| {
            let path = &roster.sources[shot].path;
            (short_name(path), thumbnail(&models[model], path, roster.is_cropped(shot, args.cropped)))
        };
        files::write(file, evaluation::page(&headline, &evaluations, rank, picture).html().as_bytes())?;
    }
    let result = json!({ "people": people, "samples": samples, "probes": probes, "crowd": crowd, "models": figures });
    args.format.print(&result, |_| {
        let mut paragraphs = vec![vec![headline], summary.lines()];
        paragraphs.extend(tried.map(|table| table.lines()));
        for one in evaluations.iter().filter(|one| args.details && one.open.is_some()) {
            paragraphs.extend([[vec![one.name.clone()], one.components().lines()].concat(), one.sweep(15).lines()]);
        }
        paragraphs.join(&String::new())
    })
}

impl Args {
    fn roster(&self) -> Result<Roster> {
        let mut roster = match (&self.pictures, self.gallery.as_ref().zip(self.probes.as_ref())) {
            (Some(pictures), _) => Roster::split(pictures, self.enroll.get())?,
            (None, both) => both.context("give --gallery and --probes").and_then(|(a, b)| Roster::of(a, b))?,
        };
        if let Some(crowd) = &self.crowd {
            roster.add_crowd(crowd)?;
        }
        roster.check_size()?;
        Ok(roster)
    }

    fn rotation(&self, people: usize) -> Result<Rotation> {
        let Self { false_match_rate, threshold, .. } = *self;
        let gallery_size = self.gallery_size.map_or((people / 2).max(1), usize::from);
        ensure!(gallery_size <= people, "--gallery-size is {gallery_size}, but there are only {people} people");
        ensure!((1e-9..=0.5).contains(&false_match_rate), "--false-match-rate must be from 1e-9 to 0.5, such as 0.001");
        ensure!(threshold.is_none_or(|mse| mse >= 0.0 && mse.is_finite()), "--threshold must be an mse of 0 or more");
        Ok(Rotation { gallery_size, policy: Policy { false_match_rate, threshold } })
    }

    /// The file's stem, unless two models share it.
    fn name(&self, model: &Path) -> String {
        let is_shared = self.model.iter().any(|other| other != model && other.file_stem() == model.file_stem());
        model.file_stem().filter(|_| !is_shared).unwrap_or(model.as_os_str()).display().to_string()
    }
}

fn figures_of(
    Evaluation { name, closed, open }: &Evaluation,
    model: &Model,
    rank: usize,
    skipped: &[Skipped],
) -> Value {
    let ClosedSet { ranks, scores, by_components, .. } = closed;
    let at_count = |(components, rank_1): &(_, _)| json!({ "components": components, "rank_1": rank_1 });
    let unusable = |one: &Skipped| json!({ "file": one.file.to_string_lossy(), "reason": one.reason });
    json!({
        "model": name,
        "id": model.id(),
        "rank_1": ranks.within(1),
        "rank": rank,
        "rank_n": ranks.within(rank),
        "by_components": Value::from_iter(by_components.iter().map(at_count)),
        "equal_error_rate": scores.equal_error_rate(),
        "at_fmr": Vec::from_iter(QUOTED_FMRS.iter().filter_map(|&fmr| evaluation::at_fmr(scores, fmr))),
        "sweep": scores.sweep(100),
        "open_set": open,
        "unusable": Value::from_iter(skipped.iter().map(unusable)),
    })
}
