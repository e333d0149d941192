//! Decides whether fitted landmarks lie on a face.

use serde::{Deserialize, Serialize};

use super::landmarks::{self, Fit};
use super::{View, window};
use crate::imaging::{Pyramid, Similarity};
use crate::subspace::{Linear, Perceptron, dot, to_unit_length};

const VIEW: View = View { width: 24, height: 24, unit: 28.0, middle: 0.0 };
pub const PIXELS: usize = VIEW.width * VIEW.height;
pub const FEATURES: usize = landmarks::FEATURES + window::FEATURES + 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confirmer {
    /// Orthonormal eigenfaces of [`pixels`], taken about zero.
    pub face_space: Linear,
    pub network: Perceptron,
}

impl Confirmer {
    pub fn is_consistent(&self) -> bool {
        self.face_space.takes(PIXELS) && self.network.maps(FEATURES, 1)
    }

    /// The log odds of a well-fitted face, from its [`features`].
    pub fn score(&self, features: &[f32]) -> f32 {
        self.network.apply(features)[0]
    }
}

/// The texture at the landmarks and over the whole face, the distance from face space, and how
/// far the fit was from settling.
pub fn features(face_space: &Linear, picture: &Pyramid, fit: &Fit) -> Vec<f32> {
    let pose = fit.shape.pose();
    let coefficients = face_space.apply(&pixels(picture, &pose));
    let distance = (1.0 - dot(&coefficients, &coefficients)).clamp(0.0, 1.0).sqrt();
    let summary = [0.5 * distance, (5.0 * fit.last_move).min(0.5)];
    [&fit.features[..], &window::features(picture, &pose), &summary].concat()
}

/// The middle of the face, with zero mean and unit length.
pub fn pixels(picture: &Pyramid, pose: &Similarity) -> Vec<f32> {
    let mut levels = VIEW.cut(picture, pose).levels;
    let mean = levels.iter().sum::<f32>() / PIXELS as f32;
    levels.iter_mut().for_each(|level| *level -= mean);
    to_unit_length(&mut levels);
    levels
}
