//! The synchronous layers, by seeded property tests.

mod decisions;
mod finding;
mod formats;
mod jpeg;
mod model_file;
mod network;
mod rates;
mod search;
mod subspace;

use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn seeded(cases: u64) -> impl Iterator<Item = SmallRng> {
    (0..cases).map(SmallRng::seed_from_u64)
}

fn normal(rng: &mut SmallRng) -> f32 {
    rng.sample(rand_distr::StandardNormal)
}

/// A direction in the built-in model's space.
fn direction(rng: &mut SmallRng) -> Vec<f32> {
    mixed(&[(1.0, &Vec::from_iter((0..256).map(|_| normal(rng))))])
}

/// A weighted sum, at length 1.
fn mixed(parts: &[(f32, &[f32])]) -> Vec<f32> {
    let mut sum: Vec<f32> =
        (0..256).map(|index| parts.iter().map(|(weight, part)| weight * part[index]).sum()).collect();
    engine::subspace::to_unit_length(&mut sum);
    sum
}
