//! Verify, identify, and whether a new sample should be enrolled.

use super::calibration::Comparison;
use super::{Gallery, index};
use crate::model::Embedding;
use crate::subspace::mean_squared_error;

/// The promise is an upper bound for unknown sites, so thresholds aim this many times lower.
const MARGIN: f64 = 10.0;
/// Identify may name a stranger this many times as often as verify may let one in.
const IDENTIFY_ALLOWANCE: f64 = 10.0;
/// A runner-up within this factor of the winner's `mse` makes the answer ambiguous.
const AMBIGUITY: f32 = 1.25;
/// A new picture must be nearer to its subject than all but this share of strangers at a hard site are.
const MISMATCH_RISK: f64 = 0.1;
/// A double is refused only on this much surer a match than identify needs. One that gets through is
/// safe, since it makes answers ambiguous, and an honest person who is refused cannot enroll at all.
const DUPLICATE_CAUTION: usize = 30;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verification {
    pub mse: f32,
    pub threshold: f32,
}

impl Verification {
    pub fn is_match(&self) -> bool {
        self.mse <= self.threshold
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate<K> {
    pub subject: K,
    /// To the subject's nearest sample.
    pub mse: f32,
    row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first candidate is the one.
    Match,
    NoMatch,
    Ambiguous,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identification<K> {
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
        let probe = rounded(probe);
        let nearest = self.nearest_of(subject, &probe)?;
        Some(Verification { mse: nearest.mse, threshold: self.threshold(nearest.row, &probe, None, policy, 1) })
    }

    /// Two faces, neither enrolled.
    pub fn compare(&self, first: &Embedding, second: &Embedding, policy: &Policy) -> Verification {
        let one_way = |sample, probe| {
            let comparison = Comparison { sample, probe, owners: &[], risk: policy.false_match_rate / MARGIN };
            self.calibration.threshold(self.cohort(), &comparison)
        };
        let threshold = policy.threshold.unwrap_or_else(|| one_way(first, second).min(one_way(second, first)));
        Verification { mse: mean_squared_error(&first.coefficients, &second.coefficients), threshold }
    }

    /// Lists the `top` nearest subjects, and at least one.
    pub fn identify(&self, probe: &Embedding, top: usize, policy: &Policy) -> Identification<K> {
        let probe = rounded(probe);
        let mut candidates = self.nearest(&probe.coefficients, top.max(2));
        let threshold =
            candidates.first().map(|first| self.threshold(first.row, &probe, None, policy, self.subject_count()));
        let outcome = match &candidates[..] {
            [first, ..] if Some(first.mse) > threshold => Outcome::NoMatch,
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
        let sample = rounded(sample);
        let enrolled = self.nearest_of(subject, &sample).map(|nearest| self.sample(nearest.row));
        let mse_to = |own: &Embedding| mean_squared_error(&own.coefficients, &sample.coefficients);
        let own = enrolled
            .iter()
            .chain(companions.iter().copied())
            .map(|own| (own, mse_to(own)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((own, mse)) = own {
            let comparison = Comparison { sample: own, probe: &sample, owners: &[subject], risk: MISMATCH_RISK };
            let limit = self.calibration.threshold(self.cohort(), &comparison).max(policy.threshold.unwrap_or(0.0));
            if mse > limit {
                return Some(Objection::Mismatch);
            }
        }
        // Look-alikes that were both let in may go on adding pictures that are nearest to themselves.
        let nearest = self.nearest(&sample.coefficients, 1).pop().filter(|nearest| nearest.subject != *subject)?;
        let threshold = self.threshold(
            nearest.row,
            &sample,
            Some(subject),
            policy,
            DUPLICATE_CAUTION * self.subject_count().max(10),
        );
        (nearest.mse <= threshold).then_some(Objection::Duplicate(nearest.subject))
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
            // A subject's samples are so alike that each adds much less than a whole chance.
            let chances = (searched as f64 / IDENTIFY_ALLOWANCE).max(1.0) * (self.samples_of(owner) as f64).powf(0.1);
            let (owners, risk) = (&[owner, prober.unwrap_or(owner)], policy.false_match_rate / MARGIN / chances);
            self.calibration.threshold(self.cohort(), &Comparison { sample: &self.sample(row), probe, owners, risk })
        })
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

    fn nearest_of(&self, subject: &K, probe: &Embedding) -> Option<Candidate<K>> {
        let (row, mse) = self.nearest_among(self.subjects.get(subject)?.iter().copied(), probe)?;
        Some(Candidate { subject: subject.clone(), mse, row })
    }

    fn order(&self, a: &Candidate<K>, b: &Candidate<K>) -> std::cmp::Ordering {
        let by_doubt = || self.rows[b.row].doubt.total_cmp(&self.rows[a.row].doubt);
        a.mse.total_cmp(&b.mse).then_with(|| a.subject.cmp(&b.subject)).then_with(by_doubt)
    }

    /// With plain distances only an exact tie is ambiguous, so that the answer can be checked by hand.
    fn ambiguity(&self) -> f32 {
        if self.calibration.is_unit { AMBIGUITY } else { 1.0 }
    }
}

fn rounded(embedding: &Embedding) -> Embedding {
    Embedding { coefficients: index::rounded(&embedding.coefficients), ..*embedding }
}
