//! The threshold for one comparison: a cautious prior, moved by what the cohort shows.
//! `docs/accuracy.md` says how the constants were chosen.

use statrs::function::erf::erfc_inv;

use super::cohort::{Cohort, Neighbours};
use crate::model::{Embedding, Model, Prior};
use crate::subspace::mean_squared_error;

/// At an unknown site, strangers are this much more alike than in training, and spread this much more.
const SITE_SHIFT: f32 = 0.2;
const SITE_SPREAD: f32 = 0.089;
/// The same spread, once the neighbours have shown the site's shift.
const LOCAL_SPREAD: f32 = 0.08;
/// What shared doubt adds to the shift, and to the local spread.
const DOUBT_SHIFT: f32 = 0.7;
const DOUBT_SPREAD: f32 = 0.02;
/// Strangers are most alike when their heads are turned alike. Their likeness falls by up to this
/// share, over about this many degrees.
const TURN_RELIEF: f32 = 0.21;
const TURN_DEGREES: f32 = 25.0;
/// The expected spread counts for this many measured residuals.
const PRIOR_WEIGHT: f32 = 18.0;
/// The most that neighbours can lower the cosine that a match needs, outright and against their kinship.
const MOST_EASING: (f32, f32) = (0.12, 1.6);
/// A match that needs such easing must beat the probe's likeness to anyone else by this much.
const LEAD: f32 = 0.09;

/// What a threshold needs to know of a model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calibration {
    pub dimensions: usize,
    pub is_unit: bool,
    prior: Prior,
}

pub(super) struct Comparison<'a, K> {
    pub sample: &'a Embedding,
    pub probe: &'a Embedding,
    /// The subjects that the two faces are known to be of.
    pub owners: &'a [&'a K],
    /// The chance of a false match to aim at.
    pub risk: f64,
}

impl Calibration {
    pub fn of(model: &Model) -> Self {
        Self { dimensions: model.dimensions(), is_unit: model.recipe().unit_length, prior: model.prior() }
    }

    pub fn threshold<K: Ord>(&self, cohort: &Cohort<K>, comparison: &Comparison<K>) -> f32 {
        let Comparison { sample, probe, owners, risk } = comparison;
        let deviations = (std::f64::consts::SQRT_2 * erfc_inv(2.0 * risk)) as f32;
        if !self.is_unit {
            return self.plain(cohort, comparison, deviations);
        }
        let (doubt, relief) = ((sample.doubt * probe.doubt).sqrt(), relief(sample, probe));
        let (shift, deviations) = (relief * SITE_SHIFT + DOUBT_SHIFT * doubt - self.prior.mean, relief * deviations);
        let prior = (shift + deviations * self.prior.deviation.hypot(SITE_SPREAD)).tanh();
        let spread = self.prior.deviation.hypot(LOCAL_SPREAD) + DOUBT_SPREAD * doubt;
        let neighbours = cohort.neighbours(owners, &sample.coefficients, &probe.coefficients);
        let cosine = neighbours
            .map_or(prior, |neighbours| blend(prior, local(&neighbours, spread, deviations), &neighbours, doubt));
        2.0 * (1.0 - cosine.min(0.999)) / self.dimensions as f32
    }

    /// For vectors of any length, on the logarithm of the `mse`. The cohort only tightens it.
    fn plain<K: Ord>(&self, cohort: &Cohort<K>, comparison: &Comparison<K>, deviations: f32) -> f32 {
        let separation =
            |n: usize| Prior::separation(mean_squared_error(&cohort.means[n], &comparison.sample.coefficients), None);
        let others = nalgebra::DVector::from_vec(cohort.others(comparison.owners).map(separation).collect());
        let count = others.len() as f32;
        let prior = self.prior.mean - self.prior.deviation * (deviations + 8.0 / (count + 4.0));
        let measured = || others.mean() - deviations * others.variance().sqrt();
        (if count < 4.0 { prior } else { prior.min(measured()) }).exp()
    }
}

/// 1 for faces that are turned alike, or may be, and less otherwise.
fn relief(sample: &Embedding, probe: &Embedding) -> f32 {
    let degrees = sample.turn.zip(probe.turn).map_or(0.0, |(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]));
    1.0 - TURN_RELIEF * (1.0 - (-(degrees / TURN_DEGREES).powi(2)).exp())
}

/// The cosine that a stranger like this probe would reach, were the neighbours the whole story.
fn local(neighbours: &Neighbours, expected_spread: f32, deviations: f32) -> f32 {
    let Neighbours { kinship, sample, probe, squared_residuals, .. } = *neighbours;
    let count = neighbours.count as f32;
    let variance = (expected_spread.powi(2) * PRIOR_WEIGHT + squared_residuals) / (PRIOR_WEIGHT + 2.0 * count - 2.0);
    let own = |affinity: f32| (1.0 - 2.0 * affinity + kinship).max(0.0);
    sample + probe - kinship
        + (own(sample) * own(probe)).sqrt() * (deviations * (variance * (1.0 + 1.0 / count)).sqrt()).tanh()
}

/// Neighbours may tighten freely. They ease only as far as they share a camera, the sample shares it,
/// and the faces have no flaw in common that the neighbours may lack.
fn blend(prior: f32, local: f32, neighbours: &Neighbours, doubt: f32) -> f32 {
    let (count, kinship) = (neighbours.count as f32, neighbours.kinship);
    if local > prior {
        return prior + (local - prior) * count / (count + 1.0);
    }
    if kinship <= 0.015 {
        return prior;
    }
    let share_a_camera = ((kinship - 0.015) / 0.04).min(1.0);
    let sample_belongs = ((neighbours.sample / kinship - 0.4) * 2.5).clamp(0.0, 1.0);
    let both_are_clear = (2.0 - 5.0 * doubt).clamp(0.0, 1.0);
    let trust = both_are_clear * share_a_camera * sample_belongs * (count - 2.0) / (count + 2.0);
    let local = local.max(neighbours.rival + LEAD).min(prior);
    (prior + trust * (local - prior)).max(prior - MOST_EASING.0.min(MOST_EASING.1 * kinship))
}
