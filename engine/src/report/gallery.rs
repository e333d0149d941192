//! How far apart a gallery's faces lie.

use super::axis::Axis;
use super::plot::{Mark, Plot};
use crate::gallery::Histogram;

/// Both distributions as SVG. Each is in shares of its own total, since strangers far outnumber the rest.
pub fn distances(histogram: &Histogram, threshold: Option<f32>) -> String {
    plot(histogram, threshold).to_svg()
}

pub(super) fn plot(histogram: &Histogram, threshold: Option<f32>) -> Plot {
    let steps = |counts: &[usize]| {
        let total = counts.iter().sum::<usize>() as f64;
        let width = f64::from(histogram.bin_width);
        let top =
            |(bin, &count): (usize, &usize)| [bin, bin + 1].map(|edge| (edge as f64 * width, count as f64 / total));
        Vec::from_iter(counts.iter().enumerate().flat_map(top))
    };
    Plot::new("Distances", Axis::new("Mean squared error"), Axis::new("Share of comparisons").percent().including(0.0))
        .with("Same person", Mark::Area, steps(&histogram.same_subject))
        .with("Different people", Mark::Area, steps(&histogram.different_subjects))
        .ruled("threshold", threshold.map(f64::from))
}
