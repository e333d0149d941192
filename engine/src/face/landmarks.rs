//! Fits landmarks by a cascade of ridge regressions on the descriptors at their current places.

use serde::{Deserialize, Serialize};

use super::{INNER, LANDMARKS, Shape, View};
use crate::imaging::{Channels, DESCRIPTOR_LEN, Pyramid, Similarity, normalise};
use crate::subspace::Linear;

/// Each step sees the face larger, so that its cells are finer.
pub const VIEWS: [View; 3] = [
    View { width: 48, height: 48, unit: 30.0, middle: 0.1 },
    View { width: 64, height: 66, unit: 46.0, middle: 0.1 },
    View { width: 80, height: 86, unit: 66.0, middle: 0.1 },
];
const CELL: f32 = 4.0;
/// The descriptors, then the points themselves.
pub const FEATURES: usize = INNER.len() * DESCRIPTOR_LEN + 2 * LANDMARKS;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Landmarker {
    pub steps: Vec<Linear>,
}

pub struct Fit {
    pub shape: Shape,
    /// What the last step saw.
    pub features: Vec<f32>,
    /// How far the last step moved the points, as a share of the outer-eye distance.
    pub last_move: f32,
}

impl Landmarker {
    pub fn is_consistent(&self) -> bool {
        self.steps.len() == VIEWS.len()
            && self.steps.iter().all(|step| step.takes(FEATURES) && step.outputs() == 2 * LANDMARKS)
    }

    pub fn fit(&self, picture: &Pyramid, start: &Similarity) -> Fit {
        let mut fit = Fit { shape: Shape::mean().mapped(start), features: Vec::new(), last_move: 0.0 };
        for (step, view) in self.steps.iter().zip(&VIEWS) {
            let features = features(picture, &fit.shape, view);
            let pose = fit.shape.pose();
            let mut shape = fit.shape.clone();
            for (point, &[x, y]) in shape.0.iter_mut().zip(step.apply(&features).as_chunks().0) {
                *point += pose * nalgebra::Vector2::new(x.clamp(-0.5, 0.5), y.clamp(-0.5, 0.5));
            }
            fit = Fit { last_move: fit.shape.error(&shape), shape, features };
        }
        fit
    }
}

pub fn features(picture: &Pyramid, shape: &Shape, view: &View) -> Vec<f32> {
    let pose = shape.pose();
    let channels = Channels::new(&view.cut(picture, &pose)).pooled(0.4 * CELL, 1);
    let to_view = view.to_picture(&pose).inverse();
    let mut features = Vec::with_capacity(FEATURES);
    for index in INNER {
        let mut descriptor = channels.describe(to_view * shape.0[index], CELL);
        normalise(&mut descriptor);
        features.extend_from_slice(descriptor.as_flattened());
    }
    let bends = moves(&Shape::mean().mapped(&pose), shape);
    features.extend(bends.iter().map(|bend| (0.25 + 2.0 * bend).clamp(0.0, 0.5)));
    features
}

/// The outputs that would take `shape` to `truth`.
pub fn moves(shape: &Shape, truth: &Shape) -> Vec<f32> {
    let to_face = shape.pose().inverse();
    shape.0.iter().zip(truth.0).flat_map(|(from, to)| <[f32; 2]>::from(to_face * (to - from))).collect()
}
