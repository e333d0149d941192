//! The tables and plots of one or more models, tried on the same pictures.

use super::axis::{Axis, rounded};
use super::plot::{Mark, Plot};
use super::table::percent;
use super::tile::{Strip, Tile};
use super::{Page, Table};
use crate::evaluation::{Operating, Rate, Scores};
use crate::gallery::Histogram;
use crate::gallery::trial::{ClosedSet, OpenSet};
use crate::imaging::Grey;

/// The false-match rates at which misses are quoted.
pub const QUOTED_FMRS: [f64; 3] = [1e-2, 1e-3, 1e-4];
const PLOTTED_RANKS: usize = 30;
const MISTAKES: usize = 9;
const BINS: usize = 50;

/// How one model did.
pub struct Evaluation {
    pub name: String,
    pub closed: ClosedSet,
    /// `None` for a distance that no door uses.
    pub open: Option<OpenSet>,
}

/// The headline rates, with a column for each model. `rank` is the n of rank-n.
pub fn summary(evaluations: &[Evaluation], rank: usize) -> Table {
    let mut table = Table::new(["Rate (95% interval)"].into_iter().chain(evaluations.iter().map(|one| &*one.name)));
    let mut row = |name: &str, cell: &dyn Fn(&Evaluation) -> String| table.row(name, evaluations.iter().map(cell));
    row("Rank-1", &|one| one.closed.ranks.within(1).to_string());
    if rank > 1 {
        row(&format!("Rank-{rank}"), &|one| one.closed.ranks.within(rank).to_string());
    }
    row("Equal error rate", &|one| percent(one.closed.scores.equal_error_rate()));
    for fmr in QUOTED_FMRS {
        let misses = |one: &Evaluation| at_fmr(&one.closed.scores, fmr).map(|point| percent(point.fnmr));
        if evaluations.iter().any(|one| misses(one).is_some()) {
            row(&format!("FNMR at {}% FMR", rounded(100.0 * fmr, 1)), &|one| misses(one).unwrap_or_default());
        }
    }
    let mut door =
        |name: &str, cell: fn(&OpenSet) -> String| row(name, &|one| one.open.as_ref().map(cell).unwrap_or_default());
    door("At a door: people enrolled", |open| format!("{} at a time", open.gallery_size));
    door("Enrolments refused", |open| open.refused.to_string());
    door("Verify turns away (FNMR)", |open| open.fnmr.to_string());
    door("Verify lets a stranger in (FMR)", |open| open.fmr.to_string());
    door("Identify misses (FNIR)", |open| open.fnir.to_string());
    door("Identify names a stranger (FPIR)", |open| open.fpir.to_string());
    door("Identify gives a wrong name", |open| open.wrong.to_string());
    table
}

/// `None` if there were too few comparisons to show a rate this low.
pub fn at_fmr(scores: &Scores, fmr: f64) -> Option<Operating> {
    (fmr * scores.impostor().len() as f64 >= 1.0).then(|| scores.at_fmr(fmr))
}

impl Evaluation {
    pub fn components(&self) -> Table {
        let mut table = Table::new(["Components", "Rank-1"]);
        self.closed.by_components.iter().for_each(|(count, rate)| table.row(count, [rate.to_string()]));
        table
    }

    pub fn sweep(&self, steps: usize) -> Table {
        let mut table = Table::new(["Threshold", "FMR", "FNMR"]);
        for Operating { threshold, fmr, fnmr } in self.closed.scores.sweep(steps) {
            table.row(rounded(threshold.into(), 4), [fmr, fnmr].map(percent));
        }
        table
    }

    fn threshold(&self) -> Option<f32> {
        self.open.as_ref()?.threshold
    }

    fn distances(&self) -> Plot {
        let scores = &self.closed.scores;
        let bin_width = scores.sweep(1).last().map_or(1.0, |most| most.threshold).max(1e-12) / BINS as f32;
        let count = |distances: &[f32]| {
            let mut counts = vec![0; BINS];
            let finite = distances.iter().filter(|mse| mse.is_finite());
            finite.for_each(|mse| counts[((mse / bin_width) as usize).min(BINS - 1)] += 1);
            counts
        };
        let [same_subject, different_subjects] = [scores.genuine(), scores.impostor()].map(count);
        super::gallery::plot(&Histogram { bin_width, same_subject, different_subjects }, self.threshold())
    }

    fn errors(&self) -> Plot {
        let sweep = self.closed.scores.sweep(200);
        let curve = |rate: fn(&Operating) -> f64| sweep.iter().map(move |point| (point.threshold.into(), rate(point)));
        Plot::new("Errors against the threshold", Axis::new("Threshold"), share("Error rate"))
            .with("FNMR", Mark::Line, curve(|point| point.fnmr))
            .with("FMR", Mark::Line, curve(|point| point.fmr))
            .ruled("threshold", self.threshold().map(f64::from))
    }
}

/// `picture` gives the name and the face of a shot, as a model saw it; both are counted from 0.
pub fn page(
    summary_line: &str,
    evaluations: &[Evaluation],
    rank: usize,
    picture: impl Fn(usize, usize) -> (String, Grey),
) -> Page {
    let mut page = Page::new("Evaluation", summary_line);
    page.table(summary(evaluations, rank));
    let note = "Everyone is enrolled, and each probe is compared with each person's nearest sample. \
                The DET curve ends where nobody is turned away.";
    let [components, ranks, roc, det] = curves(evaluations);
    page.section("Accuracy", note).plots([components, ranks]).plots([roc, det]);
    for (model, one) in evaluations.iter().filter(|one| one.open.is_some()).enumerate() {
        let note = "Each comparison gets a threshold of its own; the dashed line is their median.";
        page.section(format!("Distances: {}", one.name), note).plots([one.distances(), one.errors()]);
        let tile = |part: &str, shot: usize, mse: Option<f32>| {
            let (name, face) = picture(model, shot);
            let mse = mse.map_or(String::new(), |mse| format!("\nmse {}", rounded(mse.into(), 3)));
            Tile::grey(format!("{part}\n{name}{mse}"), face)
        };
        let strips = one.closed.mistakes.iter().take(MISTAKES).map(|mistake| {
            let wrong = tile("Wrong match", mistake.wrong, Some(mistake.wrong_mse));
            let right = tile("Right match", mistake.right, Some(mistake.right_mse));
            Strip::new("", [tile("Probe", mistake.probe, None), wrong, right])
        });
        let note =
            format!("Probes that were nearer to another person than to their own: {}.", one.closed.mistakes.len());
        page.section(format!("Worst mistakes: {}", one.name), note).sheet("Mistake", strips);
    }
    page
}

fn curves(evaluations: &[Evaluation]) -> [Plot; 4] {
    let plot = |title: &str, x: Axis, y: Axis, points: &dyn Fn(&ClosedSet) -> Vec<(f64, f64)>| {
        let add = |plot: Plot, one: &Evaluation| plot.with(&one.name, Mark::Line, points(&one.closed));
        evaluations.iter().fold(Plot::new(title, x, y), add)
    };
    let point = |count: usize, rate: Rate| (count as f64, rate.rate.unwrap_or(0.0));
    let fmr = || Axis::new("Strangers let in (FMR)").percent().log().including(1.0);
    let fnmr = Axis::new("Own people turned away (FNMR)").percent().log().including(0.01).including(1.0);
    [
        plot("Accuracy against components", Axis::new("Components").log().whole(), share("Rank-1"), &|set| {
            set.by_components.iter().map(|&(count, rate)| point(count, rate)).collect()
        }),
        plot("Rank-n", Axis::new("n").whole(), share("Right person among the n nearest").including(0.9), &|set| {
            (1..=set.subjects.min(PLOTTED_RANKS)).map(|rank| point(rank, set.ranks.within(rank))).collect()
        }),
        plot("ROC", fmr(), share("Own people let in").including(0.9), &|set| {
            set.scores.curve(150).iter().map(|at| (at.fmr, 1.0 - at.fnmr)).collect()
        }),
        plot("DET", fmr(), fnmr, &|set| set.scores.curve(150).iter().map(|at| (at.fmr, at.fnmr)).collect()),
    ]
}

fn share(label: &str) -> Axis {
    Axis::new(label).percent().including(1.0)
}
