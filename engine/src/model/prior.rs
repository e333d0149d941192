//! How far apart a model puts strangers, which is where each of its thresholds starts.

use serde::{Deserialize, Serialize};

/// A model learns what strangers look like from its people. With fewer, they are all but invisible to it.
pub const LEAST_PEOPLE: usize = 20;
/// In fewer dimensions, strangers fall close together by chance far more often than a normal tail says.
pub const LEAST_COMPONENTS: usize = 16;

/// The mean and deviation of [`separation`] between different people.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f32,
    pub deviation: f32,
}

/// The spread of people who were left out of the fit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub spread: Spread,
    /// How many people it was measured on. 0 if there were too few to leave any out.
    pub unseen_people: usize,
}

/// Why no threshold can be set for a model that keeps the promised false-match rate.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Uncalibrated {
    #[error("it learned from {0} people, and it takes {LEAST_PEOPLE} to measure how often it would let a stranger in")]
    TooFewPeople(usize),
    #[error("it has {0} components, and it takes {LEAST_COMPONENTS} to keep strangers from matching by chance")]
    TooFewComponents(usize),
    #[error("its people have too few different pictures to leave some of them out, and measure it on those")]
    NotMeasured,
}

/// Puts an `mse` on a scale along which strangers spread about normally: Fisher's transform of
/// the cosine for unit vectors of `unit_dimensions`, and otherwise the logarithm.
pub fn separation(mse: f32, unit_dimensions: Option<usize>) -> f32 {
    match unit_dimensions {
        Some(count) => (mse * count as f32 / 2.0 - 1.0).clamp(-0.9999, 0.9999).atanh(),
        None => mse.max(1e-12).ln(),
    }
}

impl Prior {
    /// The spread to set thresholds by. A few people may have flattered the model, so their spread is
    /// taken at the edge of its error. That error vanishes into the allowance for an unknown site once they are many.
    pub fn cautious(&self) -> Spread {
        const MANY_PEOPLE: f32 = 100.0;
        let error = (1.0 / self.unseen_people.max(1) as f32 - 1.0 / MANY_PEOPLE).max(0.0).sqrt();
        let Spread { mean, deviation } = self.spread;
        Spread { mean: mean - error * deviation, deviation: deviation * (1.0 + error) }
    }
}
