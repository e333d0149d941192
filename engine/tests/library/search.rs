use engine::gallery::{Gallery, Policy};
use engine::model::{Embedding, Model};
use engine::subspace::mean_squared_error;
use rand::RngExt;

use crate::{direction, mixed, seeded};

/// The most that a value, and so a root mean square, can lose by being held in 16 bits.
const LEVEL: f32 = 0.3 / 32_000.0;

/// Crowds are tight enough that many rows differ by less than their coarse codes can show.
#[test]
fn the_scan_finds_exactly_the_nearest_subjects_after_any_additions_and_removals() {
    for (case, mut rng) in seeded(8).enumerate() {
        let centre = direction(&mut rng);
        let spread = [0.01, 0.1, 1.0, 10.0][case % 4];
        let count = [300, 9000][case / 4];
        let near = |rng: &mut _| Embedding::from(mixed(&[(1.0, &centre), (spread, &direction(rng))]));
        let mut gallery = Gallery::new(&Model::built_in());
        let mut held = Vec::new();
        for _ in 0..count {
            let subject = rng.random_range(0..count / 2);
            let sample = near(&mut rng);
            gallery.add(subject, &sample);
            held.push((subject, sample));
            if rng.random_bool(0.1) {
                let gone = rng.random_range(0..count / 2);
                gallery.remove(&gone);
                held.retain(|(subject, _)| *subject != gone);
            }
        }
        assert_eq!(gallery.sample_count(), held.len());
        for probe in [near(&mut rng), near(&mut rng), held[7].1.clone()] {
            let mut by_hand: Vec<_> = held
                .iter()
                .map(|(subject, sample)| (mean_squared_error(&sample.coefficients, &probe.coefficients), *subject))
                .collect();
            by_hand.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut seen = std::collections::HashSet::new();
            by_hand.retain(|(_, subject)| seen.insert(*subject));
            let mut verified: Vec<_> = by_hand[..60]
                .iter()
                .map(|&(_, subject)| (gallery.verify(&subject, &probe, &Policy::default()).unwrap().mse, subject))
                .collect();
            verified.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let found = gallery.identify(&probe, 20, &Policy::default()).candidates;
            assert_eq!(
                Vec::from_iter(found.iter().map(|candidate| (candidate.mse, candidate.subject))),
                verified[..20]
            );
            assert!(found.iter().zip(&by_hand).all(|(found, (mse, _))| (found.mse.sqrt() - mse.sqrt()).abs() <= LEVEL));
        }
    }
}
