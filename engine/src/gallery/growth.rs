//! Which faces a subject should gain: of several pictures that come together, and of later visits.

use super::threshold::Comparison;
use super::{Candidate, Gallery, Policy};
use crate::model::Embedding;
use crate::subspace::mean_squared_error;

/// A subject keeps at most this many samples that were learned from visits.
pub const MOST_LEARNED: usize = 5;
/// A stranger is learned this many times more seldom than he is let in.
const LEARNING_CAUTION: f64 = 10.0;
/// Whatever has been learned, a stranger is let in at most this many times as often.
const LEARNED_LENIENCY: f64 = 10.0;

impl<K: Ord + Clone> Gallery<K> {
    /// The order in which to enroll pictures of a new subject, so that the odd one is refused and not the
    /// rest: those that agree with most others come first. `None` if two people have as many pictures each.
    pub fn most_typical_first(&self, subject: &K, samples: &[&Embedding], policy: &Policy) -> Option<Vec<usize>> {
        let agrees = |a: usize, b: usize| a == b || !self.is_unlike(subject, samples[a], samples[b], policy);
        let all = || 0..samples.len();
        let allies: Vec<Vec<usize>> = all().map(|a| all().filter(|&b| agrees(a, b)).collect()).collect();
        let mut order = Vec::from_iter(all());
        order.sort_by_key(|&sample| std::cmp::Reverse(allies[sample].len()));
        let Some(leaders) = order.first().map(|&first| &allies[first]) else { return Some(order) };
        let is_rival =
            |others: &Vec<usize>| others.len() == leaders.len() && !others.iter().any(|one| leaders.contains(one));
        (!allies.iter().any(is_rival)).then_some(order)
    }

    /// Which of a subject's enrolled samples a visit matches clearly enough to be learned. Learned samples
    /// must not be among them, so that no chain of small steps leads to another face.
    pub fn vouches_for(
        &self,
        subject: &K,
        enrolled: &[Embedding],
        visit: &Embedding,
        policy: &Policy,
    ) -> Option<usize> {
        if !self.fits(visit) || !enrolled.iter().all(|sample| self.fits(sample)) {
            return None;
        }
        let mse = |place: usize| mean_squared_error(&enrolled[place].coefficients, &visit.coefficients);
        let nearest = (0..enrolled.len()).min_by(|&a, &b| mse(a).total_cmp(&mse(b)))?;
        let risk = self.risk(subject, policy, self.subject_count()) / LEARNING_CAUTION;
        let comparison = Comparison { sample: &enrolled[nearest], probe: visit, owners: &[subject], risk };
        let threshold = self.rule.threshold(self.cohort(), &comparison).min(policy.threshold.unwrap_or(f32::MAX));
        (mse(nearest) <= threshold).then_some(nearest)
    }

    /// As [`Gallery::add`], for a visit that an enrolled sample vouches for.
    pub fn add_learned(&mut self, subject: K, sample: &Embedding) -> bool {
        self.add_row(subject, sample, true)
    }

    /// A learned sample counts only for a probe that comes fairly near an enrolled one too, and otherwise that
    /// one takes its place. Without this, a learned face that is half a stranger's would let the stranger in.
    pub(super) fn anchored(
        &self,
        nearest: Candidate<K>,
        probe: &Embedding,
        policy: &Policy,
        searched: usize,
    ) -> Candidate<K> {
        if !self.rows[nearest.row].is_learned {
            return nearest;
        }
        let rows = self.subjects[&nearest.subject].iter().copied();
        let Some((row, mse)) = self.nearest_among(rows.filter(|&row| !self.rows[row as usize].is_learned), probe)
        else {
            return Candidate { mse: f32::INFINITY, ..nearest };
        };
        let lenient = Policy { false_match_rate: policy.false_match_rate * LEARNED_LENIENCY, threshold: None };
        let is_near = mse <= self.threshold(row, probe, None, &lenient, searched);
        if is_near { nearest } else { Candidate { mse, row, ..nearest } }
    }

    /// Whether a face that matched nobody may well be this subject's. It must never stand in for a match.
    pub fn resembles(&self, subject: &K, probe: &Embedding) -> bool {
        /// Of strangers, one in twenty resembles somebody in a gallery, whatever its size.
        const STRANGERS: f64 = 0.05;
        let rate = STRANGERS * f64::from(self.rule.calibration.margin) / self.subject_count().max(1) as f64;
        let lenient = Policy { false_match_rate: rate, threshold: None };
        self.verify(subject, probe, &lenient).is_some_and(|compared| compared.is_match())
    }
}
