//! The threshold for one comparison: a cautious prior, moved by what the cohort shows.
//! `docs/calibration.md` has the same rule as equations.

use statrs::function::erf::erfc_inv;

use super::cohort::{Cohort, Neighbours};
use crate::model::{Calibration, Embedding, Model, Spread, separation};
use crate::subspace::mean_squared_error;

/// The threshold of a model that cannot be calibrated. No `mse` is within it.
pub const MATCHES_NOBODY: f32 = f32::NEG_INFINITY;

/// What a threshold needs to know of a model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub dimensions: usize,
    /// Whether vectors have length 1, so that likeness is a cosine.
    pub is_unit: bool,
    pub is_calibrated: bool,
    pub calibration: Calibration,
    pub strangers: Spread,
}

pub(super) struct Comparison<'a, K> {
    pub sample: &'a Embedding,
    pub probe: &'a Embedding,
    /// The subjects that the two faces are known to be of.
    pub owners: &'a [&'a K],
    /// The chance of a false match to aim at.
    pub risk: f64,
}

/// All that the threshold of two unit vectors depends on, besides the model.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// How far the risk lies into a normal tail.
    deviations: f32,
    /// The geometric mean of the two faces' doubts.
    doubt: f32,
    /// In degrees; 0 where it is not known.
    turn_difference: f32,
    light_difference: f32,
    neighbours: Option<Neighbours>,
}

impl Rule {
    pub fn of(model: &Model) -> Self {
        Self {
            dimensions: model.dimensions(),
            is_unit: model.recipe().unit_length,
            is_calibrated: model.uncalibrated().is_none(),
            calibration: *model.calibration(),
            strangers: model.prior().cautious(),
        }
    }

    /// The greatest `mse` that matches.
    pub fn threshold<K: Ord>(&self, cohort: &Cohort<K>, comparison: &Comparison<K>) -> f32 {
        if !self.is_calibrated {
            return MATCHES_NOBODY;
        }
        if !self.is_unit {
            return self.plain_threshold(cohort, comparison);
        }
        let cosine = self.needed_cosine(&self.evidence(cohort, comparison));
        2.0 * (1.0 - cosine) / self.dimensions as f32
    }

    pub fn evidence<K: Ord>(&self, cohort: &Cohort<K>, comparison: &Comparison<K>) -> Evidence {
        let Comparison { sample, probe, owners, risk } = comparison;
        Evidence {
            deviations: deviations(*risk),
            doubt: (sample.doubt * probe.doubt).sqrt(),
            turn_difference: sample.turn.zip(probe.turn).map_or(0.0, |(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])),
            light_difference: sample.light.zip(probe.light).map_or(0.0, |(a, b)| a.difference(&b)),
            neighbours: cohort.neighbours(owners, &sample.coefficients, &probe.coefficients, &self.calibration),
        }
    }

    pub fn needed_cosine(&self, evidence: &Evidence) -> f32 {
        let calibration = &self.calibration;
        let turn = (evidence.turn_difference / calibration.turn_degrees).powi(2);
        let light = (evidence.light_difference / calibration.light_scale).powi(4);
        // They do not add up: what is left of two strangers' likeness is in their faces.
        let relief = relief(calibration.turn_relief, turn).min(relief(calibration.light_relief, light));
        let doubt = (evidence.doubt - calibration.ordinary_doubt).max(0.0);
        let deviations = relief * evidence.deviations;
        let shift = relief * calibration.site_shift + calibration.doubt_shift * doubt - self.strangers.mean;
        let prior = (shift + deviations * self.strangers.deviation.hypot(calibration.site_spread)).tanh();
        let Some(neighbours) = &evidence.neighbours else { return prior };
        let spread = self.strangers.deviation.hypot(calibration.local_spread) + calibration.doubt_spread * doubt;
        self.blend(prior, self.local_cosine(neighbours, spread, deviations), neighbours, doubt)
    }

    /// The cosine that a stranger like this probe would reach, were the neighbours the whole story.
    fn local_cosine(&self, neighbours: &Neighbours, expected_spread: f32, deviations: f32) -> f32 {
        let Neighbours { mean_similarity, sample, probe, squared_residuals, .. } = *neighbours;
        let count = neighbours.count as f32;
        let weight = self.calibration.prior_weight;
        let variance = (expected_spread.powi(2) * weight + squared_residuals) / (weight + 2.0 * count - 2.0);
        let own_part = |affinity: f32| (1.0 - 2.0 * affinity + mean_similarity).max(0.0);
        let by_chance = (deviations * (variance * (1.0 + 1.0 / count)).sqrt()).tanh();
        sample + probe - mean_similarity + (own_part(sample) * own_part(probe)).sqrt() * by_chance
    }

    /// Neighbours may tighten freely. They ease only as far as they share a camera, the sample shares it,
    /// and the faces have no flaw in common that the neighbours may lack.
    fn blend(&self, prior: f32, local: f32, neighbours: &Neighbours, doubt: f32) -> f32 {
        let calibration = &self.calibration;
        let count = neighbours.count as f32;
        let similarity = neighbours.mean_similarity;
        if local > prior {
            return (prior + (local - prior) * count / (count + 1.0)).min(prior.max(MOST_LOCAL_COSINE));
        }
        if similarity <= calibration.camera_similarity {
            return prior;
        }
        let share_a_camera = ramp(similarity - calibration.camera_similarity, calibration.camera_similarity_range);
        let sample_belongs = ramp(neighbours.sample / similarity - calibration.belonging, calibration.belonging);
        let both_are_clear = ramp(2.0 * calibration.clear_doubt - doubt, calibration.clear_doubt);
        let trust = both_are_clear * share_a_camera * sample_belongs * (count - 2.0) / (count + 2.0);
        let local = local.max(neighbours.rival + calibration.lead).min(prior);
        let most_easing = calibration.most_easing.min(calibration.easing_per_similarity * similarity);
        (prior + trust * (local - prior)).max(prior - most_easing)
    }

    /// For vectors of any length, on the logarithm of the `mse`. The cohort only tightens it.
    fn plain_threshold<K: Ord>(&self, cohort: &Cohort<K>, comparison: &Comparison<K>) -> f32 {
        let Calibration { lone_caution, enough_neighbours, .. } = self.calibration;
        let deviations = deviations(comparison.risk);
        let apart = |n: usize| separation(mean_squared_error(&cohort.means[n], &comparison.sample.coefficients), None);
        let others = nalgebra::DVector::from_vec(cohort.others(comparison.owners).map(apart).collect());
        let count = others.len() as f32;
        let caution = lone_caution * enough_neighbours / (count + enough_neighbours);
        let prior = self.strangers.mean - self.strangers.deviation * (deviations + caution);
        if count < enough_neighbours {
            return prior.exp();
        }
        prior.min(others.mean() - deviations * others.variance().sqrt()).exp()
    }
}

/// The neighbours' estimate is a sum, and can pass 1, where not even the enrolled picture would match.
const MOST_LOCAL_COSINE: f32 = 0.999;

/// How many standard deviations leave this share of a normal distribution beyond them.
fn deviations(risk: f64) -> f32 {
    (std::f64::consts::SQRT_2 * erfc_inv(2.0 * risk.clamp(1e-300, 0.5))) as f32
}

/// 1 for no difference, and `most` less for a difference well above 1.
fn relief(most: f32, difference: f32) -> f32 {
    1.0 - most * (1.0 - (-difference).exp())
}

/// 0 up to zero, and 1 from `length` on.
fn ramp(value: f32, length: f32) -> f32 {
    (value / length).clamp(0.0, 1.0)
}
