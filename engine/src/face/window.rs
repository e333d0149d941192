//! Scores a proposed window and corrects its place, size and roll.

use serde::{Deserialize, Serialize};

use super::View;
use crate::imaging::{Channels, DESCRIPTOR_LEN, Point, Pyramid, Similarity, normalise};
use crate::subspace::Perceptron;

const VIEW: View = View { width: 34, height: 34, unit: 27.0, middle: 0.03 };
pub const FEATURES: usize = 4 * DESCRIPTOR_LEN;
pub const OUTPUTS: usize = 5;
/// Brings a typical correction to about 1.
const GAIN: f32 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refiner(pub Perceptron);

impl Refiner {
    /// The log odds of a face at this pose, and a better pose.
    pub fn refine(&self, picture: &Pyramid, pose: &Similarity) -> (f32, Similarity) {
        let outputs = self.0.apply(&features(picture, pose));
        let [x, y, growth, turn] = [1, 2, 3, 4].map(|k| (outputs[k] / GAIN).clamp(-0.8, 0.8));
        (outputs[0], pose * Similarity::new([x, y].into(), turn, growth.exp()))
    }
}

/// One descriptor for each quarter of the face.
pub fn features(picture: &Pyramid, pose: &Similarity) -> Vec<f32> {
    let channels = Channels::new(&VIEW.cut(picture, pose)).pooled(1.6, 1);
    let mut features = Vec::with_capacity(FEATURES);
    for (x, y) in [(9.0, 9.0), (25.0, 9.0), (9.0, 25.0), (25.0, 25.0)] {
        let mut descriptor = channels.describe(Point::new(x, y), 4.0);
        normalise(&mut descriptor);
        features.extend_from_slice(descriptor.as_flattened());
    }
    features
}

/// The outputs that would take `pose` to `truth`.
pub fn correction(pose: &Similarity, truth: &Similarity) -> Vec<f32> {
    let step = pose.inverse() * truth;
    let shift = step.isometry.translation;
    [shift.x, shift.y, step.scaling().ln(), step.isometry.rotation.angle()].map(|value| value * GAIN).into()
}
