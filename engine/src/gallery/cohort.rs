//! The enrolled people that a comparison is judged against.
//!
//! Faces seen by one camera share a direction, and so look alike. The cohort measures how much a
//! sample and a probe owe to that, among the subjects nearest to the sample.

use crate::model::Calibration;
use crate::subspace::dot;

const SEEDS: usize = 4;
const ROUNDS: usize = 3;

/// The mean vector of each of some subjects.
pub(super) struct Cohort<K> {
    pub keys: Vec<K>,
    pub means: Vec<Vec<f32>>,
    squares: Vec<f32>,
    sum: Vec<f32>,
    /// Of each mean with `sum`.
    with_sum: Vec<f32>,
}

/// What a group of other subjects says of a stranger's likeness to a sample. A likeness is a dot product.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub count: usize,
    /// The mean likeness between two of them.
    pub mean_similarity: f32,
    /// The mean likeness to them of the sample, and of the probe.
    pub sample: f32,
    pub probe: f32,
    /// The probe's greatest cosine with any other subject, in the group or not.
    pub rival: f32,
    /// Over their cosines with the sample and with the probe, once what all share is taken out.
    pub squared_residuals: f32,
}

/// Some of the cohort, by place.
struct Group {
    members: Vec<usize>,
    /// Of everyone in the cohort: the mean likeness to the members other than itself.
    affinities: Vec<f32>,
    mean_similarity: f32,
}

impl<K: Ord> Cohort<K> {
    /// `keys` must be sorted.
    pub fn new(keys: Vec<K>, means: Vec<Vec<f32>>) -> Self {
        let sum = total(means.iter());
        let (squares, with_sum) = means.iter().map(|mean| (dot(mean, mean), dot(mean, &sum))).unzip();
        Self { keys, means, squares, sum, with_sum }
    }

    /// The mean likeness of a vector to the cohort.
    pub fn affinity(&self, vector: &[f32]) -> f32 {
        if self.means.is_empty() { 0.0 } else { dot(vector, &self.sum) / self.means.len() as f32 }
    }

    /// The mean likeness between two of its subjects.
    pub fn mean_similarity(&self) -> Option<f32> {
        (self.means.len() > 1)
            .then(|| self.group((0..self.means.len()).collect(), self.with_sum.clone()).mean_similarity)
    }

    /// The places of everyone but `left_out`.
    pub fn others(&self, left_out: &[&K]) -> impl Iterator<Item = usize> + use<K> {
        let places: Vec<_> = left_out.iter().filter_map(|key| self.keys.binary_search(key).ok()).collect();
        (0..self.means.len()).filter(move |place| !places.contains(place))
    }

    /// The sample's own cluster if it is in one, and otherwise everyone. `None` for fewer than two.
    pub fn neighbours(
        &self,
        left_out: &[&K],
        sample: &[f32],
        probe: &[f32],
        calibration: &Calibration,
    ) -> Option<Neighbours> {
        let to_sample = self.likenesses(sample);
        let to_probe = self.likenesses(probe);
        let mut others: Vec<_> = self
            .others(left_out)
            .filter(|&n| to_sample[n] < calibration.double_similarity * self.squares[n].sqrt())
            .collect();
        if others.len() < 2 {
            return None;
        }
        let everyone = self.all_but_few(others.clone());
        others.sort_unstable_by(|&a, &b| to_sample[b].total_cmp(&to_sample[a]));
        let is_distinct = |cluster: &Group| {
            cluster.mean_similarity
                > (calibration.cluster_contrast * everyone.mean_similarity).max(calibration.cluster_similarity)
        };
        let group = self.cluster(&others, calibration).filter(is_distinct).unwrap_or(everyone);
        let Group { members, affinities, mean_similarity } = group;
        let residuals = |likenesses: Vec<f32>| {
            let mean = likenesses.iter().sum::<f32>() / members.len() as f32;
            let residual = |(&n, likeness): (&usize, &f32)| {
                let lengths =
                    (1.0 - 2.0 * mean + mean_similarity) * (self.squares[n] - 2.0 * affinities[n] + mean_similarity);
                (likeness - mean - affinities[n] + mean_similarity).powi(2) / lengths.max(0.01)
            };
            (mean, members.iter().zip(&likenesses).map(residual).sum::<f32>())
        };
        let (sample, of_sample) = residuals(members.iter().map(|&n| to_sample[n]).collect());
        let (probe, of_probe) = residuals(members.iter().map(|&n| to_probe[n]).collect());
        let rival = others.iter().map(|&n| to_probe[n] / self.squares[n].sqrt()).fold(-1.0, f32::max);
        Some(Neighbours {
            count: members.len(),
            mean_similarity,
            sample,
            probe,
            rival,
            squared_residuals: of_sample + of_probe,
        })
    }

    /// Mean shift, from the nearest few of `candidates`.
    fn cluster(&self, candidates: &[usize], calibration: &Calibration) -> Option<Group> {
        let mut group = self.gather(candidates.iter().copied().take(SEEDS).collect());
        for _ in 0..ROUNDS {
            let members: Vec<_> = candidates
                .iter()
                .copied()
                .filter(|&n| group.affinities[n] > calibration.belonging * group.mean_similarity)
                .collect();
            if members.len() < 2 || group.mean_similarity < calibration.least_cluster_similarity {
                return None;
            }
            if members == group.members {
                break;
            }
            group = self.gather(members);
        }
        Some(group)
    }

    fn gather(&self, members: Vec<usize>) -> Group {
        let with_sum = self.likenesses(&total(members.iter().map(|&n| &self.means[n])));
        self.group(members, with_sum)
    }

    /// As `gather`, from the sum that is already known. `members` must be sorted.
    fn all_but_few(&self, members: Vec<usize>) -> Group {
        let absent = (0..self.means.len()).filter(|place| members.binary_search(place).is_err());
        let absent = total(absent.map(|place| &self.means[place]));
        let mut with_sum = self.with_sum.clone();
        if !absent.is_empty() {
            with_sum.iter_mut().zip(self.likenesses(&absent)).for_each(|(sum, part)| *sum -= part);
        }
        self.group(members, with_sum)
    }

    fn group(&self, members: Vec<usize>, with_sum: Vec<f32>) -> Group {
        let count = members.len() as f32;
        let mut affinities: Vec<_> = with_sum.iter().map(|sum| sum / count).collect();
        for &n in &members {
            affinities[n] = (with_sum[n] - self.squares[n]) / (count - 1.0);
        }
        Group { mean_similarity: members.iter().map(|&n| affinities[n]).sum::<f32>() / count, members, affinities }
    }

    fn likenesses(&self, vector: &[f32]) -> Vec<f32> {
        self.means.iter().map(|mean| dot(mean, vector)).collect()
    }
}

pub(super) fn total<V: AsRef<[f32]>>(vectors: impl Iterator<Item = V>) -> Vec<f32> {
    let mut sum = Vec::new();
    for vector in vectors {
        sum.resize(vector.as_ref().len(), 0.0);
        sum.iter_mut().zip(vector.as_ref()).for_each(|(sum, value)| *sum += value);
    }
    sum
}
