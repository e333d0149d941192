//! New pictures, judged against a limit that good examples have set.

use image::DynamicImage;
use serde::Serialize;

use super::axis::rounded;
use super::plot::Mark;
use super::survey::{distance_plot, place};
use super::tile::{Strip, Tile};
use super::{Page, Table};
use crate::subspace::survey::Distance;

/// Pictures that are shown of each verdict.
const SHOWN: usize = 30;

#[derive(Serialize)]
pub struct Inspection {
    pub limit: Distance,
    pub pictures: Vec<Verdict>,
    #[serde(skip)]
    good: Vec<Distance>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub file: String,
    pub fits: bool,
    /// `None` for a picture that could not be measured, which does not fit.
    pub distance: Option<Distance>,
}

impl Inspection {
    /// See [`Distance::limit`] for what `good` must be.
    pub fn new(good: Vec<Distance>, pictures: impl IntoIterator<Item = (String, Option<Distance>)>) -> Self {
        let limit = Distance::limit(&good);
        let judge = |(file, distance): (String, Option<Distance>)| Verdict {
            file,
            fits: distance.is_some_and(|distance| distance.against(limit) <= 1.0),
            distance,
        };
        Self { limit, pictures: pictures.into_iter().map(judge).collect(), good }
    }

    pub fn headline(&self) -> String {
        let fitting = self.pictures.iter().filter(|verdict| verdict.fits).count();
        let [from, within] = figures(self.limit);
        format!(
            "{fitting} of {} pictures fit. {} good examples set the limits: {from} from the subspace, and {within} within it.",
            self.pictures.len(),
            self.good.len()
        )
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new(["Picture", "Verdict", "From the subspace", "Within it"]);
        for Verdict { file, fits, distance } in &self.pictures {
            table.row(
                file,
                [verdict_name(*fits).to_lowercase()].into_iter().chain(distance.iter().copied().flat_map(figures)),
            );
        }
        table
    }

    /// `picture` gives the short name and the picture behind a verdict.
    pub fn page(&self, title: &str, picture: impl Fn(usize) -> (String, DynamicImage)) -> Page {
        let measured =
            self.pictures.iter().enumerate().filter_map(|(n, verdict)| Some((n, verdict.fits, verdict.distance?)));
        let mut measured: Vec<_> = measured.collect();
        measured.sort_by(|a, b| b.2.against(self.limit).total_cmp(&a.2.against(self.limit)));
        let judged = |fits: bool| measured.iter().filter(move |one| one.1 == fits);
        let (x, y) = place(self.limit);
        let plot = distance_plot("Fit".into())
            .with("Good examples", Mark::Dots, self.good.iter().copied().map(place))
            .with(verdict_name(false), Mark::Dots, judged(false).map(|one| place(one.2)))
            .with(verdict_name(true), Mark::Dots, judged(true).map(|one| place(one.2)))
            .with("Limit", Mark::Line, [(0.0, y), (x, y), (x, 0.0)]);
        let tile = |&(n, _, distance): &(usize, bool, Distance)| {
            let (name, image) = picture(n);
            Tile::new(format!("{name}\n{:.2} × limit", distance.against(self.limit)), image)
        };
        let strips = [false, true].map(|fits| Strip::new(verdict_name(fits), judged(fits).take(SHOWN).map(tile)));
        let mut page = Page::new(title, self.headline());
        page.plots([plot]).section("Verdicts", "Farthest first.").sheet("Verdicts", strips).table(self.table());
        page
    }
}

fn verdict_name(fits: bool) -> &'static str {
    if fits { "Fits" } else { "Does not fit" }
}

fn figures(distance: Distance) -> [String; 2] {
    [distance.from, distance.within].map(|value| rounded(value.into(), 4))
}
