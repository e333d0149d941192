//! Whether a face is good enough to decide on, and what to change if it is not.

use super::{Face, View};
use crate::imaging::{Patch, Pyramid};

const VIEW: View = View { width: 48, height: 48, unit: 64.0, middle: 0.0 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// The face's width in the file's pixels.
    pub size: f32,
    /// Fine detail against coarse: near 1 when crisp, and toward 0 when blurred.
    pub sharpness: f32,
    /// The face's mean grey level, from 0 to 1.
    pub exposure: f32,
    /// Degrees toward the picture's right.
    pub yaw: f32,
    /// Degrees downward.
    pub pitch: f32,
    /// Degrees clockwise.
    pub roll: f32,
    /// From 0 to 1; lower scores go with more errors.
    pub score: f32,
    /// The log odds of a well-fitted face.
    pub clarity: f32,
    is_masked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strictness {
    Enrolment,
    Probe,
}

/// What a [`Quality`] must stay within.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub least_size: f32,
    pub least_exposure: f32,
    pub most_exposure: f32,
    pub most_yaw: f32,
    pub most_pitch: f32,
    pub least_sharpness: f32,
    pub least_odds: f32,
}

impl Limits {
    /// These are the same for every model, since a sample must also serve the next one.
    pub const ENROLMENT: Self = Self {
        least_size: 48.0,
        least_exposure: 0.12,
        most_exposure: 0.94,
        most_yaw: 42.0,
        most_pitch: 35.0,
        least_sharpness: 0.36,
        least_odds: 6.0,
    };
    /// A model's calibration has its own values for most of these.
    pub const PROBE: Self = Self { least_size: 32.0, most_exposure: 0.97, ..Self::ENROLMENT };
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("the face is too small: move closer")]
    TooSmall,
    #[error("the face is too dark: add light from the front")]
    TooDark,
    #[error("the face is too bright: lower the exposure")]
    TooBright,
    #[error("the face is blurred: hold still and focus")]
    Blurred,
    #[error("the head is turned too far: look at the camera")]
    Turned,
    #[error("the nose and mouth are covered: take off the mask or scarf")]
    Masked,
    #[error("the face is covered or unclear: show all of it, in even light")]
    Unclear,
}

impl Quality {
    /// `shrink` is the file's pixels to one of the picture's.
    pub fn of(picture: &Pyramid, face: &Face, shrink: f32) -> Self {
        let pose = face.shape.pose();
        let patch = VIEW.cut(picture, &pose);
        let [yaw, pitch] = face.shape.turn();
        let size = pose.scaling() * shrink;
        let sharpness = sharpness(&patch);
        let exposure = patch.mean() / 255.0;
        let rising = |value: f32, half: f32| 1.0 / (1.0 + (half / value.max(1e-6)).powi(2));
        let frontal = (-(yaw / 55.0).powi(2) - (pitch / 45.0).powi(2)).exp();
        let lit = rising(exposure, 0.08) * rising(1.0 - exposure, 0.06);
        let score = rising(size, 24.0) * rising(sharpness, 0.2) * lit * frontal * rising(face.odds, 6.0);
        let roll = pose.isometry.rotation.angle().to_degrees();
        Self { size, sharpness, exposure, yaw, pitch, roll, score, clarity: face.odds, is_masked: face.is_masked }
    }

    /// The first thing to change.
    pub fn flaw(&self, limits: &Limits) -> Option<Flaw> {
        let checks = [
            (self.size < limits.least_size, Flaw::TooSmall),
            (self.exposure < limits.least_exposure, Flaw::TooDark),
            (self.exposure > limits.most_exposure, Flaw::TooBright),
            (self.is_masked, Flaw::Masked),
            (self.yaw.abs() > limits.most_yaw || self.pitch.abs() > limits.most_pitch, Flaw::Turned),
            (self.sharpness < limits.least_sharpness, Flaw::Blurred),
            (self.clarity < limits.least_odds, Flaw::Unclear),
        ];
        checks.iter().find(|(fails, _)| *fails).map(|&(_, flaw)| flaw)
    }
}

/// Curvature over one pixel against curvature over three. Rows and columns are judged apart and
/// the worse counts, which catches motion blur.
fn sharpness(patch: &Patch) -> f32 {
    let curvature = |step: usize, reach: usize| -> f32 {
        let rows = (3..patch.height - 3).map(|y| y * patch.width);
        let along = |start: usize| {
            let at = |index: usize| &patch.levels[index..][..patch.width - 6];
            let triples = at(start + 3 - step * reach).iter().zip(at(start + 3)).zip(at(start + 3 + step * reach));
            triples.map(|((before, here), after)| (before + after - 2.0 * here).abs()).sum::<f32>()
        };
        rows.map(along).sum()
    };
    [1, patch.width].map(|step| 2.0 * curvature(step, 1) / (curvature(step, 3) + 1.0)).into_iter().fold(1.0, f32::min)
}
