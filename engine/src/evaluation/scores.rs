use rayon::prelude::*;
use serde::Serialize;

/// The distances of same-person and of different-person comparisons, sorted.
#[derive(Clone, Debug)]
pub struct Scores {
    genuine: Vec<f32>,
    impostor: Vec<f32>,
}

/// The error rates at one threshold, as shares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Operating {
    pub threshold: f32,
    pub fmr: f64,
    pub fnmr: f64,
}

impl Scores {
    /// `None` unless there are both kinds of comparison and none is NaN.
    pub fn new(mut genuine: Vec<f32>, mut impostor: Vec<f32>) -> Option<Self> {
        for distances in [&mut genuine, &mut impostor] {
            if distances.is_empty() || distances.iter().any(|distance| distance.is_nan()) {
                return None;
            }
            distances.par_sort_unstable_by(f32::total_cmp);
        }
        Some(Self { genuine, impostor })
    }

    pub fn genuine(&self) -> &[f32] {
        &self.genuine
    }

    pub fn impostor(&self) -> &[f32] {
        &self.impostor
    }

    pub fn at(&self, threshold: f32) -> Operating {
        let accepted =
            |sorted: &[f32]| sorted.partition_point(|&d| d <= threshold && d.is_finite()) as f64 / sorted.len() as f64;
        Operating { threshold, fmr: accepted(&self.impostor), fnmr: 1.0 - accepted(&self.genuine) }
    }

    /// The loosest threshold whose false-match rate is at most `fmr`.
    pub fn at_fmr(&self, fmr: f64) -> Operating {
        let allowed = (fmr * self.impostor.len() as f64) as usize;
        self.at(self.impostor.get(allowed).map_or(f32::MAX, |first_refused| first_refused.next_down()))
    }

    /// The least, over all thresholds, of the larger of the two rates.
    pub fn equal_error_rate(&self) -> f64 {
        let worse = |&threshold: &f32| {
            let point = self.at(threshold);
            point.fmr.max(point.fnmr)
        };
        self.genuine.iter().map(worse).fold(1.0, f64::min)
    }

    /// Points of the ROC curve, evenly spaced in the logarithm of the false-match rate.
    pub fn curve(&self, steps: usize) -> Vec<Operating> {
        let least = 1.5 / self.impostor.len() as f64;
        let mut points: Vec<_> =
            (0..=steps).map(|step| self.at_fmr(least.powf(1.0 - step as f64 / steps as f64))).collect();
        points.dedup();
        points
    }

    /// `steps` even steps from the least finite distance to the greatest.
    pub fn sweep(&self, steps: usize) -> Vec<Operating> {
        let finite = || self.genuine.iter().chain(&self.impostor).copied().filter(|d| d.is_finite());
        let (Some(least), Some(most)) = (finite().reduce(f32::min), finite().reduce(f32::max)) else {
            return Vec::new();
        };
        let threshold = |step: usize| most - (most - least) * (steps - step) as f32 / steps as f32;
        (0..=steps).map(|step| self.at(threshold(step))).collect()
    }
}

/// The place of the right subject among all, from 1. A tie counts against it.
pub fn rank_of(distances: &[f32], right: usize) -> usize {
    if distances[right].is_finite() { distances.iter().filter(|&&d| d <= distances[right]).count() } else { usize::MAX }
}
