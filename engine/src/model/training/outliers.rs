//! Flags training pictures that are far from the rest.

use crate::subspace::mean_squared_error;

/// In robust deviations above the median.
const FAR: f32 = 4.0;
/// A mislabelled picture is nearer to more than this share of the other people than to its own.
const NEARER_SHARE: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Suspicion {
    #[error("far from this person's other pictures: an unusual pose or light, or somebody else")]
    Mislabelled,
    #[error("unlike all the other pictures; it may not be a face")]
    Unusual,
}

#[derive(Clone, Copy, Debug)]
pub struct Outlier {
    /// Among the portraits.
    pub index: usize,
    pub suspicion: Suspicion,
    pub deviations: f32,
}

/// `residuals` are distances from the mean face, whether within the subspace or not.
pub(super) fn find(vectors: &[Vec<f32>], residuals: &[f32], labels: &[usize]) -> Vec<Outlier> {
    let mut members = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().enumerate().for_each(|(n, &label)| members[label].push(n));
    let distance_to = |n: usize, person: usize| {
        let others = members[person].iter().filter(|&&other| other != n).take(32);
        others.map(|&other| mean_squared_error(&vectors[n], &vectors[other]).sqrt()).fold(f32::MAX, f32::min)
    };
    // Of two pictures that disagree, nothing says which is wrong.
    let from_own = |n: usize| (members[labels[n]].len() >= 3).then(|| (n, distance_to(n, labels[n])));
    // An odd pose is far from a person's other pictures too, and yet nearer to them than to nearly anybody else's.
    let is_like_a_stranger = |stray: &Outlier| {
        let own = distance_to(stray.index, labels[stray.index]);
        let others = (0..members.len()).filter(|&person| person != labels[stray.index]);
        let nearer = others.filter(|&person| distance_to(stray.index, person) < own).count();
        nearer as f32 > NEARER_SHARE * (members.len() - 1) as f32
    };
    let mut outliers = far(residuals.iter().map(|residual| residual.sqrt()).enumerate().collect(), Suspicion::Unusual);
    let mut strays = far((0..vectors.len()).filter_map(from_own).collect(), Suspicion::Mislabelled);
    strays.retain(is_like_a_stranger);
    outliers.extend(
        strays.into_iter().filter(|stray| outliers.iter().all(|other| other.index != stray.index)).collect::<Vec<_>>(),
    );
    outliers.sort_by(|a, b| b.deviations.total_cmp(&a.deviations));
    outliers
}

fn far(distances: Vec<(usize, f32)>, suspicion: Suspicion) -> Vec<Outlier> {
    if distances.len() < 8 {
        return Vec::new();
    }
    let median = |mut values: Vec<f32>| {
        let middle = values.len() / 2;
        *values.select_nth_unstable_by(middle, f32::total_cmp).1
    };
    let centre = median(distances.iter().map(|&(_, distance)| distance).collect());
    let deviation =
        (1.4826 * median(distances.iter().map(|(_, distance)| (distance - centre).abs()).collect())).max(0.05 * centre);
    let outlier =
        |(index, distance): (usize, f32)| Outlier { index, suspicion, deviations: (distance - centre) / deviation };
    distances.into_iter().map(outlier).filter(|outlier| outlier.deviations > FAR).collect()
}
