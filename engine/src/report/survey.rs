//! The parts of a report that any principal components have: a spectrum, a scatter and outliers.

use std::collections::BTreeMap;

use super::axis::{Axis, rounded};
use super::plot::{Mark, Plot, numbered};
use super::table::percent;
use super::{Page, Table};
use crate::evaluation::ladder;
use crate::subspace::Pca;
use crate::subspace::survey::{Distance, Spectrum, Survey};

/// Outliers that are listed of each kind.
pub const OUTLIERS: usize = 10;
/// Features whose weights are listed.
const LISTED_FEATURES: usize = 200;

/// What a sample is called.
#[derive(Clone)]
pub struct Specimen {
    pub name: String,
    /// Empty if it has none.
    pub label: String,
}

/// A survey under its name: "raw" or "standardised", or empty if it stands alone.
pub type Named<'a> = (&'a str, &'a Survey);

/// A way to rank outliers, and what to call it.
pub(super) type Measure = (&'static str, fn(&Distance) -> f32);
pub(super) const MEASURES: [Measure; 2] =
    [("Farthest from the subspace", |distance| distance.from), ("Farthest within it", |distance| distance.within)];

/// Singular values and explained variance, at growing steps.
pub fn variance_table(spectrum: &Spectrum) -> Table {
    let rows: Vec<_> = spectrum.singular_values().zip(spectrum.shares()).zip(spectrum.explained()).collect();
    let mut table = Table::new(["Component", "Singular value", "Explained", "Cumulative"]);
    for number in if rows.len() <= 20 { (1..=rows.len()).collect() } else { ladder(rows.len()) } {
        let ((singular, share), explained) = rows[number - 1];
        table.row(number, [rounded(singular, 5), percent(share), percent(explained)]);
    }
    table
}

pub fn outlier_table(survey: &Survey, specimens: &[Specimen]) -> Table {
    let mut table = Table::new(["", MEASURES[0].0, "Distance", MEASURES[1].0, "Deviations"]);
    let ranked = MEASURES.map(|(_, by)| survey.ranked(by));
    for place in 0..specimens.len().min(OUTLIERS) {
        let cells = |(order, (_, by)): (&Vec<usize>, Measure)| {
            [specimens[order[place]].name.clone(), rounded(by(&survey.distances[order[place]]).into(), 4)]
        };
        table.row(place + 1, ranked.iter().zip(MEASURES).flat_map(cells));
    }
    table
}

impl Page {
    pub fn spectrum(&mut self, name: &str, spectrum: &Spectrum) -> &mut Self {
        let component = || Axis::new("Component").whole();
        let singular = |title: &str, x: Axis, y: Axis| {
            Plot::new(titled(title, name), x, y).with("", Mark::Line, numbered(spectrum.singular_values()))
        };
        let share = Axis::new("Share of the variance").percent().including(0.0).including(1.0);
        let plots = [
            singular("Singular values", component(), Axis::new("Singular value").including(0.0)),
            singular("Singular values, log-log", component().log(), Axis::new("Singular value").log()),
            Plot::new(titled("Explained variance", name), component(), share)
                .with("Cumulative", Mark::Line, numbered(spectrum.explained()))
                .with("Each component", Mark::Line, numbered(spectrum.shares())),
        ];
        let note = "How much of the variation each component carries.";
        self.section(titled("Spectrum", name), note).plots(plots).table(variance_table(spectrum))
    }

    /// `axes` count from 0. A survey that lacks one of them is left out.
    pub fn scatter(&mut self, surveys: &[Named], specimens: &[Specimen], axes: [usize; 2]) -> &mut Self {
        let plot = |&(name, survey): &Named| {
            let axis = |k: usize| {
                Some(Axis::new(format!("Component {} ({})", k + 1, percent(survey.spectrum.shares().nth(k)?))))
            };
            let at = |n: usize| axes.map(|k| f64::from(survey.coefficients[(k, n)])).into();
            Some(by_label(Plot::new(titled("Scatter", name), axis(axes[0])?, axis(axes[1])?), specimens, at))
        };
        let plots: Vec<_> = surveys.iter().filter_map(plot).collect();
        if plots.is_empty() {
            return self;
        }
        let note = "Each sample on two components, coloured by its label. Standardising gives every feature the \
                    same variance first, so that large units do not decide the result.";
        self.section("Scatter", note).plots(plots)
    }

    pub fn outliers(&mut self, (name, survey): Named, specimens: &[Specimen]) -> &mut Self {
        let note = format!(
            "The subspace is that of the first {} components. A sample far from it is of another kind; \
             one far within it is an extreme of the usual kind.",
            survey.kept
        );
        let plot = by_label(distance_plot(titled("Outliers", name)), specimens, |n| place(survey.distances[n]));
        self.section(titled("Outliers", name), note).plots([plot]).table(outlier_table(survey, specimens))
    }

    /// The weight of each named feature in the first components.
    pub fn loadings(&mut self, name: &str, pca: &Pca, features: &[String]) -> &mut Self {
        let shown = 0..pca.variances().len().min(6);
        let mut table =
            Table::new(["Feature".into()].into_iter().chain(shown.clone().map(|k| format!("Component {}", k + 1))));
        for (row, feature) in features.iter().enumerate().take(LISTED_FEATURES) {
            table.row(feature, shown.clone().map(|k| format!("{:+.3}", pca.components()[(row, k)])));
        }
        self.section(titled("Components", name), "The weight of each feature in the first components.").table(table)
    }
}

pub(super) fn distance_plot(title: String) -> Plot {
    let [x, y] = ["Distance within the subspace, in deviations", "Distance from the subspace"].map(Axis::new);
    Plot::new(title, x.including(0.0), y.including(0.0))
}

pub(super) fn place(distance: Distance) -> (f64, f64) {
    (distance.within.into(), distance.from.into())
}

fn by_label(plot: Plot, specimens: &[Specimen], at: impl Fn(usize) -> (f64, f64)) -> Plot {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    specimens.iter().enumerate().for_each(|(n, specimen)| groups.entry(&specimen.label).or_default().push(at(n)));
    if groups.len() == specimens.len() {
        return plot.with("", Mark::Dots, groups.into_values().flatten());
    }
    groups.into_iter().fold(plot, |plot, (label, points)| plot.with(label, Mark::Dots, points))
}

fn titled(title: &str, name: &str) -> String {
    if name.is_empty() { title.into() } else { format!("{title}, {name}") }
}
