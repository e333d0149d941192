//! What an operator should know and fix, measured on a bounded sample of the gallery.

use super::{Gallery, Policy};
use crate::evaluation::Rate;
use crate::subspace::mean_squared_error;

/// Subjects that are examined, each against all the others examined.
const EXAMINED: usize = 1000;
/// Comparisons of each kind behind the error rates.
const TRIALS: usize = 3000;
const LISTED: usize = 50;
/// A picture strays when it would not match its subject even at this false-match rate.
const STRAY_RATE: f64 = 0.1;
const BINS: usize = 40;

#[derive(Clone, Debug)]
pub struct Health<K> {
    pub examined: usize,
    /// Under the policy in force.
    pub current: Forecast,
    /// Under other false-match rates.
    pub alternatives: Vec<Forecast>,
    pub distances: Histogram,
    /// Closest first.
    pub look_alikes: Vec<LookAlike<K>>,
    pub needs: Vec<(K, Need)>,
}

/// Enrolled pictures, tried against each other. Pictures of one sitting are more alike than a
/// later probe will be, so `fnmr` is a floor.
#[derive(Clone, Debug)]
pub struct Forecast {
    pub false_match_rate: f64,
    /// The least, the median and the greatest.
    pub thresholds: Option<[f32; 3]>,
    pub fmr: Rate,
    pub fnmr: Rate,
}

/// Counts of `mse` in bins of equal width from zero.
#[derive(Clone, Debug)]
pub struct Histogram {
    pub bin_width: f32,
    pub same_subject: Vec<usize>,
    pub different_subjects: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct LookAlike<K> {
    pub subjects: [K; 2],
    pub mse: f32,
    pub threshold: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Need {
    #[error("every picture is dark, blurred or partly covered: enroll a clear one")]
    ClearerPicture,
    #[error("one picture is unlike the others: check that all are of this person")]
    StrayPicture,
}

/// A probe row, and the row of some subject that is nearest to it.
#[derive(Clone, Copy)]
struct Trial {
    probe: usize,
    sample: usize,
    mse: f32,
}

impl<K: Ord + Clone> Gallery<K> {
    /// A copy of the subjects that [`Gallery::health`] examines, so that it can run with no lock held.
    pub fn excerpt(&self) -> Self {
        let mut excerpt = Self::empty(self.rule);
        for (key, rows) in self.subjects.iter().take(EXAMINED) {
            for &row in rows {
                excerpt.add(key.clone(), &self.sample(row as usize));
            }
        }
        excerpt
    }

    /// Also forecasts what each of `other_rates` would do as the false-match rate.
    pub fn health(&self, policy: &Policy, other_rates: &[f64]) -> Health<K> {
        let subjects: Vec<_> = self.subjects.iter().take(EXAMINED).collect();
        let trial = |probe: u32, rows: &[u32]| {
            let others = rows.iter().copied().filter(|&row| row != probe);
            self.nearest_among(others, &self.sample(probe as usize)).map(|(sample, mse)| Trial {
                probe: probe as usize,
                sample,
                mse,
            })
        };
        let own: Vec<_> =
            subjects.iter().flat_map(|(_, rows)| rows.iter().filter_map(|&probe| trial(probe, rows))).collect();
        let genuine: Vec<_> = own.iter().copied().step_by(own.len().div_ceil(TRIALS).max(1)).collect();
        let pairs = (1..subjects.len()).flat_map(|gap| (0..subjects.len() - gap).map(move |n| (n, n + gap)));
        let impostor: Vec<_> = pairs.take(TRIALS).filter_map(|(a, b)| trial(subjects[a].1[0], subjects[b].1)).collect();
        let forecast = |policy: &Policy| self.forecast(&genuine, &impostor, policy);
        let calibrated = |false_match_rate| Policy { false_match_rate, threshold: None };
        let is_poor =
            |rows: &[u32]| rows.iter().all(|&row| self.rows[row as usize].doubt > self.rule.calibration.poor_doubt);
        let poor =
            subjects.iter().filter(|(_, rows)| is_poor(rows)).map(|&(key, _)| (key.clone(), Need::ClearerPicture));
        let strays = subjects.iter().filter(|(key, rows)| self.has_stray(key, rows));
        let strays = strays.map(|&(key, _)| (key.clone(), Need::StrayPicture));
        Health {
            examined: subjects.len(),
            current: forecast(policy),
            alternatives: other_rates.iter().map(|&rate| forecast(&calibrated(rate))).collect(),
            distances: histogram(&genuine, &impostor),
            look_alikes: self.look_alikes(policy),
            needs: strays.chain(poor).take(LISTED).collect(),
        }
    }

    /// Whether a subject's samples fall into groups that are unlike each other. Two pictures of one
    /// stranger are near each other, so each sample's nearest other would not show them.
    fn has_stray(&self, subject: &K, rows: &[u32]) -> bool {
        if !self.rule.is_calibrated {
            return false;
        }
        let samples: Vec<_> = rows.iter().map(|&row| self.sample(row as usize)).collect();
        let mse = |a: usize, b: usize| mean_squared_error(&samples[a].coefficients, &samples[b].coefficients);
        // Prim's tree: each sample that is still outside, with the nearest one that is inside.
        let mut outside: Vec<_> = (1..rows.len()).map(|probe| Trial { probe, sample: 0, mse: mse(0, probe) }).collect();
        let mut longest: Option<Trial> = None;
        while let Some(place) = (0..outside.len()).min_by(|&a, &b| outside[a].mse.total_cmp(&outside[b].mse)) {
            let joined = outside.swap_remove(place);
            for link in &mut outside {
                let to_joined = mse(joined.probe, link.probe);
                if to_joined < link.mse {
                    *link = Trial { probe: link.probe, sample: joined.probe, mse: to_joined };
                }
            }
            if longest.is_none_or(|longest| joined.mse > longest.mse) {
                longest = Some(joined);
            }
        }
        let lenient = Policy { false_match_rate: STRAY_RATE, threshold: None };
        longest.is_some_and(|link| {
            link.mse > self.threshold(rows[link.sample] as usize, &samples[link.probe], Some(subject), &lenient, 1)
        })
    }

    fn forecast(&self, genuine: &[Trial], impostor: &[Trial], policy: &Policy) -> Forecast {
        let mut thresholds: Vec<_> =
            genuine.iter().chain(impostor).map(|trial| self.threshold_of(trial, policy)).collect();
        let fnmr = genuine.iter().zip(&thresholds).map(|(trial, &threshold)| trial.mse > threshold).collect();
        let fmr = impostor
            .iter()
            .zip(&thresholds[genuine.len()..])
            .map(|(trial, &threshold)| trial.mse <= threshold)
            .collect();
        thresholds.retain(|threshold| threshold.is_finite());
        thresholds.sort_by(f32::total_cmp);
        let thresholds = thresholds.len().checked_sub(1).map(|last| [0, last / 2, last].map(|place| thresholds[place]));
        Forecast { false_match_rate: policy.false_match_rate, thresholds, fmr, fnmr }
    }

    /// Pairs that match each other, or nearly.
    fn look_alikes(&self, policy: &Policy) -> Vec<LookAlike<K>> {
        let nearest_other = |(key, &probe): (&K, &u32)| {
            let sample = self.sample(probe as usize);
            let other = self.nearest(&sample.coefficients, 2).into_iter().find(|other| other.subject != *key)?;
            let threshold = self.verify(&other.subject, &sample, policy)?.threshold;
            let mut subjects = [key.clone(), other.subject];
            subjects.sort();
            (other.mse <= 1.1 * threshold).then_some(LookAlike { subjects, mse: other.mse, threshold })
        };
        // Each search reads every sample, so a large gallery has only each subject's first and latest ones tried.
        let each = (2 * TRIALS / self.subjects.len().clamp(1, EXAMINED)).max(2);
        let probes = self.subjects.iter().take(EXAMINED).flat_map(|(key, rows)| {
            let latest = rows[1..].iter().rev().take(each - 1);
            rows[..1].iter().chain(latest).map(move |row| (key, row))
        });
        let mut pairs: Vec<_> = probes.filter_map(nearest_other).collect();
        pairs.sort_by(|a, b| a.mse.total_cmp(&b.mse));
        let mut seen = std::collections::BTreeSet::new();
        pairs.into_iter().filter(|pair| seen.insert(pair.subjects.clone())).take(LISTED).collect()
    }

    fn threshold_of(&self, trial: &Trial, policy: &Policy) -> f32 {
        self.threshold(trial.sample, &self.sample(trial.probe), Some(&self.rows[trial.probe].owner), policy, 1)
    }
}

fn histogram(genuine: &[Trial], impostor: &[Trial]) -> Histogram {
    let bin_width = genuine.iter().chain(impostor).map(|trial| trial.mse).fold(1e-12, f32::max) / BINS as f32;
    let count = |trials: &[Trial]| {
        let mut counts = vec![0; BINS];
        trials.iter().for_each(|trial| counts[((trial.mse / bin_width) as usize).min(BINS - 1)] += 1);
        counts
    };
    Histogram { bin_width, same_subject: count(genuine), different_subjects: count(impostor) }
}
