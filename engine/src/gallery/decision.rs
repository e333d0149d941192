//! Verify, identify, and whether a new sample should be enrolled.

use super::threshold::{Comparison, Evidence, MATCHES_NOBODY};
use super::{Gallery, index};
use crate::model::Embedding;
use crate::subspace::mean_squared_error;

/// What a gallery promises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    /// The most often that verify may let a stranger in.
    pub false_match_rate: f64,
    /// One `mse` for everybody, in place of calibration.
    pub threshold: Option<f32>,
}

impl Default for Policy {
    fn default() -> Self {
        Self { false_match_rate: 0.001, threshold: None }
    }
}

/// The answer to "is this that subject?"
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verification {
    /// The mean squared error to the subject's nearest sample.
    pub mse: f32,
    /// The greatest `mse` that matches. It is −∞ under a model that cannot be calibrated.
    pub threshold: f32,
}

impl Verification {
    /// Whether the `mse` is within the threshold.
    pub fn is_match(&self) -> bool {
        self.mse <= self.threshold
    }
}

/// A subject who is near a probe.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate<K> {
    /// The key that it was added under.
    pub subject: K,
    /// To the subject's nearest sample.
    pub mse: f32,
    pub(super) row: usize,
}

/// What a search decided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first candidate is the one.
    Match,
    /// Nobody is near enough.
    NoMatch,
    /// A second subject is nearly as close as the first.
    Ambiguous,
}

/// The answer to "who is this?"
#[derive(Clone, Debug, PartialEq)]
pub struct Identification<K> {
    /// Whether the first candidate is the one.
    pub outcome: Outcome,
    /// The first candidate's. `None` in an empty gallery.
    pub threshold: Option<f32>,
    /// Nearest first.
    pub candidates: Vec<Candidate<K>>,
}

/// Why a sample should not be enrolled under a subject.
#[derive(Clone, Debug, PartialEq)]
pub enum Objection<K> {
    /// It is unlike the subject's other samples.
    Mismatch,
    /// It matches this other subject.
    Duplicate(K),
}

impl<K: Ord + Clone> Gallery<K> {
    /// `None` if the subject has no sample.
    pub fn verify(&self, subject: &K, probe: &Embedding, policy: &Policy) -> Option<Verification> {
        if !self.fits(probe) {
            return None;
        }
        let probe = rounded(probe);
        let nearest = self.anchored(self.nearest_of(subject, &probe)?, &probe, policy, 1);
        Some(Verification { mse: nearest.mse, threshold: self.threshold(nearest.row, &probe, None, policy, 1) })
    }

    /// Two faces, neither enrolled.
    pub fn compare(&self, first: &Embedding, second: &Embedding, policy: &Policy) -> Verification {
        if !self.fits(first) || !self.fits(second) {
            return Verification { mse: f32::INFINITY, threshold: MATCHES_NOBODY };
        }
        let risk = policy.false_match_rate / f64::from(self.rule.calibration.margin);
        let one_way =
            |sample, probe| self.rule.threshold(self.cohort(), &Comparison { sample, probe, owners: &[], risk });
        let threshold = policy.threshold.unwrap_or_else(|| one_way(first, second).min(one_way(second, first)));
        Verification { mse: mean_squared_error(&first.coefficients, &second.coefficients), threshold }
    }

    /// Whether two frames of one track may be of one person. At most 1 in 100 strangers would pass,
    /// so it must never stand in for a match.
    pub fn are_alike(&self, first: &Embedding, second: &Embedding, policy: &Policy) -> bool {
        let lenient = Policy { false_match_rate: 0.01 * f64::from(self.rule.calibration.margin), threshold: None };
        self.compare(first, second, if self.rule.is_calibrated { &lenient } else { policy }).is_match()
    }

    /// Lists the `top` nearest subjects, and at least one.
    pub fn identify(&self, probe: &Embedding, top: usize, policy: &Policy) -> Identification<K> {
        if !self.fits(probe) {
            return Identification { outcome: Outcome::NoMatch, threshold: None, candidates: Vec::new() };
        }
        let probe = rounded(probe);
        let nearest = self.nearest(&probe.coefficients, top.min(self.subject_count()).max(2));
        let anchored = |candidate| self.anchored(candidate, &probe, policy, self.subject_count());
        let mut candidates = Vec::from_iter(nearest.into_iter().map(anchored));
        candidates.sort_by(|a, b| self.order(a, b));
        let threshold =
            candidates.first().map(|first| self.threshold(first.row, &probe, None, policy, self.subject_count()));
        let outcome = match &candidates[..] {
            [first, ..] if !threshold.is_some_and(|threshold| first.mse <= threshold) => Outcome::NoMatch,
            [first, second, ..] if second.mse <= self.ambiguity() * first.mse => Outcome::Ambiguous,
            [_, ..] => Outcome::Match,
            [] => Outcome::NoMatch,
        };
        candidates.truncate(top.max(1));
        Identification { outcome, threshold, candidates }
    }

    /// `companions` are samples of the subject that are being enrolled along with this one.
    pub fn objection(
        &self,
        subject: &K,
        sample: &Embedding,
        companions: &[&Embedding],
        policy: &Policy,
    ) -> Option<Objection<K>> {
        if !self.fits(sample) || !companions.iter().all(|companion| self.fits(companion)) {
            return Some(Objection::Mismatch);
        }
        let calibration = &self.rule.calibration;
        let sample = rounded(sample);
        let enrolled = self.nearest_of(subject, &sample).map(|nearest| self.sample(nearest.row));
        let mse_to = |own: &Embedding| mean_squared_error(&own.coefficients, &sample.coefficients);
        let own = enrolled
            .iter()
            .chain(companions.iter().copied())
            .map(|own| (own, mse_to(own)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        if own.is_some_and(|(own, _)| self.is_unlike(subject, own, &sample, policy)) {
            return Some(Objection::Mismatch);
        }
        // Look-alikes that were both let in may go on adding pictures that are nearest to themselves.
        let nearest = self.nearest(&sample.coefficients, 1).pop().filter(|nearest| nearest.subject != *subject)?;
        let threshold = self.threshold(
            nearest.row,
            &sample,
            Some(subject),
            policy,
            calibration.duplicate_caution as usize * self.subject_count().max(10),
        );
        (nearest.mse <= threshold).then_some(Objection::Duplicate(nearest.subject))
    }

    /// Whether two faces are too unlike to be of one subject. A model that cannot be calibrated cannot say.
    pub(super) fn is_unlike(&self, subject: &K, own: &Embedding, sample: &Embedding, policy: &Policy) -> bool {
        let risk = self.rule.calibration.mismatch_risk.into();
        let comparison = Comparison { sample: own, probe: sample, owners: &[subject], risk };
        let limit = self.rule.threshold(self.cohort(), &comparison).max(policy.threshold.unwrap_or(0.0));
        self.rule.is_calibrated && mean_squared_error(&own.coefficients, &sample.coefficients) > limit
    }

    /// For a search among `searched` subjects. `prober` is the probe's own subject, where it is known.
    pub(super) fn threshold(
        &self,
        row: usize,
        probe: &Embedding,
        prober: Option<&K>,
        policy: &Policy,
        searched: usize,
    ) -> f32 {
        policy.threshold.unwrap_or_else(|| {
            let owner = &self.rows[row].owner;
            let owners = &[owner, prober.unwrap_or(owner)];
            let risk = self.risk(owner, policy, searched);
            self.rule.threshold(self.cohort(), &Comparison { sample: &self.sample(row), probe, owners, risk })
        })
    }

    /// What that threshold would depend on, at the default policy.
    pub(super) fn evidence(&self, row: usize, probe: &Embedding, searched: usize) -> Evidence {
        let owner = &self.rows[row].owner;
        let risk = self.risk(owner, &Policy::default(), searched);
        self.rule.evidence(self.cohort(), &Comparison { sample: &self.sample(row), probe, owners: &[owner], risk })
    }

    /// The chance of a false match that one comparison may have.
    pub(super) fn risk(&self, subject: &K, policy: &Policy, searched: usize) -> f64 {
        let calibration = &self.rule.calibration;
        let subjects = (searched as f64 / f64::from(calibration.identify_allowance)).max(1.0);
        let samples = (self.samples_of(subject) as f64).powf(calibration.sample_power.into());
        policy.false_match_rate / f64::from(calibration.margin) / (subjects * samples)
    }

    /// Ties go to the lesser key, and within a subject to the more doubtful sample.
    pub(super) fn nearest(&self, probe: &[f32], count: usize) -> Vec<Candidate<K>> {
        let mut best: Vec<Candidate<K>> = Vec::with_capacity(count + 1);
        self.index.scan(probe, |row, mse| {
            let found = Candidate { subject: self.rows[row].owner.clone(), mse, row };
            let place = best.partition_point(|other| self.order(other, &found).is_le());
            if best[..place].iter().all(|other| other.subject != found.subject) {
                best.retain(|other| other.subject != found.subject);
                best.insert(place, found);
                best.truncate(count);
            }
            best.get(count - 1).map_or(f32::INFINITY, |last| last.mse)
        });
        best
    }

    pub(super) fn nearest_among(&self, rows: impl Iterator<Item = u32>, probe: &Embedding) -> Option<(usize, f32)> {
        let measured = |row: u32| {
            let row = row as usize;
            Candidate { subject: self.rows[row].owner.clone(), mse: self.index.mse(row, &probe.coefficients), row }
        };
        rows.map(measured).min_by(|a, b| self.order(a, b)).map(|nearest| (nearest.row, nearest.mse))
    }

    pub(super) fn nearest_of(&self, subject: &K, probe: &Embedding) -> Option<Candidate<K>> {
        let (row, mse) = self.nearest_among(self.subjects.get(subject)?.iter().copied(), probe)?;
        Some(Candidate { subject: subject.clone(), mse, row })
    }

    fn order(&self, a: &Candidate<K>, b: &Candidate<K>) -> std::cmp::Ordering {
        let by_doubt = || self.rows[b.row].doubt.total_cmp(&self.rows[a.row].doubt);
        a.mse.total_cmp(&b.mse).then_with(|| a.subject.cmp(&b.subject)).then_with(by_doubt)
    }

    /// With plain distances only an exact tie is ambiguous, so that the answer can be checked by hand.
    fn ambiguity(&self) -> f32 {
        if self.rule.is_unit { self.rule.calibration.ambiguity } else { 1.0 }
    }
}

fn rounded(embedding: &Embedding) -> Embedding {
    Embedding { coefficients: index::rounded(&embedding.coefficients), ..*embedding }
}
