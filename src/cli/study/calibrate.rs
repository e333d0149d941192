//! Fits a model's calibration on labelled sites, and measures each site with a fit that left it out.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use engine::gallery::Policy;
use engine::gallery::trial::calibrate::{self, Attempts, Labels};
use engine::gallery::trial::{OpenSet, Role, Rotation, Shot};
use engine::model::{Calibration, Model};
use engine::progress::Progress;
use engine::report::Table;
use serde::Serialize;

use super::roster::Roster;
use super::title;
use crate::cli::files::{self, BUILT_IN};
use crate::cli::models::NetworkSource;
use crate::cli::output::{Bar, Format};

/// Fit the parameters behind a model's thresholds, on pictures of people whom it has not seen
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate calibrate --model site.model --site lobby/:3 --site yard/ --out calibrated.model
  eigengate calibrate --model sface --site lobby/ --strangers children/ --fit site_shift,site_spread")]
pub struct Args {
    /// sface, built-in or a model file
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// A folder per person, from one camera. Each person's first N pictures are enrolled [default N: 1]
    #[arg(long, value_name = "DIR[:N]", value_parser = parse_site)]
    site: Vec<(PathBuf, usize)>,
    /// The same, of pictures that are each one face, however tight
    #[arg(long, value_name = "DIR[:N]", value_parser = parse_site)]
    cropped_site: Vec<(PathBuf, usize)>,
    /// A group of people who look alike, whom the promise must also hold for
    #[arg(long, value_name = "DIR", num_args = 1..)]
    strangers: Vec<PathBuf>,
    /// Also try each site among one picture of each of these other people
    #[arg(long, value_name = "DIR")]
    crowd: Option<PathBuf>,
    /// The parameters to fit; the first should move every threshold
    #[arg(long, value_delimiter = ',', value_name = "NAMES", default_values = Calibration::FITTED)]
    fit: Vec<String>,
    /// Give a parameter a value before the fit
    #[arg(long, value_delimiter = ',', value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<(String, f32)>,
    /// Where to write the model, with the fit on all sites
    #[arg(long)]
    out: Option<PathBuf>,
    #[command(flatten)]
    source: NetworkSource,
    #[command(flatten)]
    format: Format,
}

struct Site {
    name: String,
    shots: Vec<Shot>,
    members: usize,
    attempts: Attempts,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    calibration: Calibration,
    left_out: Vec<LeftOut>,
}

/// A site, under the fit on all the others.
#[derive(Serialize)]
struct LeftOut {
    site: String,
    half_enrolled: OpenSet,
    one_enrolled: OpenSet,
}

pub fn run(args: Args) -> Result<()> {
    let model = args.starting_model()?;
    let sites = args.sites(&model)?;
    ensure!(sites.len() >= 2, "give at least two sites or groups, so that each can be left out in turn");
    let drawn = Attempts::record(&model, &calibrate::drawn_site(&model), Labels::Certain);
    let fit_without = |left_out: Option<usize>| {
        let kept = sites.iter().enumerate().filter(|&(number, _)| Some(number) != left_out);
        let attempts: Vec<_> = kept.map(|(_, site)| &site.attempts).chain([&drawn]).collect();
        model.calibrated(calibrate::fit(&model, &attempts, &args.fit))
    };
    let bar = Bar::new();
    bar.begin("Fitting", sites.len());
    let mut left_out = Vec::new();
    for (number, site) in sites.iter().enumerate() {
        left_out.push(site.measure(&fit_without(Some(number))));
        bar.advance();
    }
    let fitted = fit_without(None);
    drop(bar);
    if let Some(path) = &args.out {
        files::write(path, &fitted.to_bytes())?;
    }
    let summary = Summary { id: fitted.id().into(), calibration: *fitted.calibration(), left_out };
    args.format.print(&summary, |summary| summary.lines(&args.fit))
}

impl Args {
    fn starting_model(&self) -> Result<Model> {
        let model = self.source.load(&self.model)?;
        ensure!(
            model.recipe().unit_length && !model.recipe().takes_scans(),
            "only a model for photos with unit_length can be fitted"
        );
        if let Some(cause) = model.uncalibrated() {
            anyhow::bail!("this model cannot be calibrated, since {cause}");
        }
        let mut values = std::collections::BTreeMap::from(*model.calibration());
        if let Some(unknown) = self.fit.iter().find(|name| !values.contains_key(*name)) {
            anyhow::bail!(
                "there is no parameter {unknown}; there are {}",
                Vec::from_iter(values.keys().cloned()).join(", ")
            );
        }
        values.extend(self.set.iter().cloned());
        Ok(model.calibrated(values.try_into().map_err(|fault: String| anyhow!(fault))?))
    }

    fn sites(&self, model: &Model) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for (folders, cropped) in [(&self.site, false), (&self.cropped_site, true)] {
            for (folder, enrolled) in folders {
                let mut roster = Roster::split(folder, *enrolled)?;
                if let Some(crowd) = &self.crowd {
                    roster.add_crowd(crowd)?;
                }
                sites.push(Site::of(title(folder), &roster, model, cropped));
            }
        }
        for folder in &self.strangers {
            sites.push(Site::of(title(folder), &Roster::first_of_each(folder, 1)?, model, false));
        }
        Ok(sites)
    }
}

impl Site {
    fn of(name: String, roster: &Roster, model: &Model, cropped: bool) -> Self {
        roster.warn_of_training_pictures(model);
        let (mut shots, _) = roster.shots(model, cropped);
        let attempts = Attempts::record(model, &shots, Labels::MayRepeat);
        if !attempts.doubles.is_empty() {
            eprintln!(
                "{name}: {} pairs may be one person listed twice; the fit leaves them out",
                attempts.doubles.len()
            );
        }
        shots.retain(|shot| shot.role != Role::Crowd);
        Self { name, shots, members: roster.members(), attempts }
    }

    fn measure(&self, model: &Model) -> LeftOut {
        let trial =
            |gallery_size| OpenSet::run(model, &self.shots, Rotation { gallery_size, policy: Policy::default() });
        LeftOut { site: self.name.clone(), half_enrolled: trial((self.members / 2).max(1)), one_enrolled: trial(1) }
    }
}

impl Summary {
    fn lines(&self, fitted: &[String]) -> Vec<String> {
        let mut table = Table::new(["Left out of the fit", "FNMR", "FMR", "FPIR", "FNMR alone", "FMR alone"]);
        for LeftOut { site, half_enrolled: half, one_enrolled: one } in &self.left_out {
            let rates = [half.fnmr, half.fmr, half.fpir, one.fnmr, one.fmr];
            table
                .row(site, rates.map(|rate| rate.rate.map_or(String::new(), |share| format!("{:.2}%", 100.0 * share))));
        }
        let values = std::collections::BTreeMap::from(self.calibration);
        let mut lines: Vec<_> = fitted.iter().map(|name| format!("{name} = {}", values[name])).collect();
        lines.push(String::new());
        lines.extend(table.lines());
        lines
    }
}

fn parse_site(text: &str) -> Result<(PathBuf, usize), std::convert::Infallible> {
    let counted = text.rsplit_once(':').and_then(|(folder, count)| Some((folder.into(), count.parse().ok()?)));
    Ok(counted.filter(|&(_, count)| count > 0).unwrap_or((text.into(), 1)))
}

fn parse_setting(text: &str) -> Result<(String, f32), &'static str> {
    let setting = text.split_once('=').and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    setting.ok_or("give a name and a number, such as margin=20")
}
