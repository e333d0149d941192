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
    clarity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strictness {
    Enrolment,
    Probe,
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
    #[error("the face is covered or unclear: show all of it, in even light")]
    Unclear,
}

impl Quality {
    /// `shrink` is the file's pixels to one of the picture's.
    pub fn of(picture: &Pyramid, face: &Face, shrink: f32) -> Self {
        let pose = face.shape.pose();
        let patch = VIEW.cut(picture, &pose);
        let [yaw, pitch] = face.shape.turn();
        let (size, sharpness, exposure) = (pose.scaling() * shrink, sharpness(&patch), patch.mean() / 255.0);
        let rising = |value: f32, half: f32| 1.0 / (1.0 + (half / value.max(1e-6)).powi(2));
        let frontal = (-(yaw / 55.0).powi(2) - (pitch / 45.0).powi(2)).exp();
        let lit = rising(exposure, 0.08) * rising(1.0 - exposure, 0.06);
        let score = rising(size, 24.0) * rising(sharpness, 0.2) * lit * frontal * rising(face.odds, 6.0);
        let roll = pose.isometry.rotation.angle().to_degrees();
        Self { size, sharpness, exposure, yaw, pitch, roll, score, clarity: face.odds }
    }

    /// The first thing to change.
    pub fn flaw(&self, strictness: Strictness) -> Option<Flaw> {
        let limit = |enrolment: f32, probe: f32| if strictness == Strictness::Enrolment { enrolment } else { probe };
        let checks = [
            (self.size < limit(48.0, 32.0), Flaw::TooSmall),
            (self.exposure < limit(0.12, 0.06), Flaw::TooDark),
            (self.exposure > limit(0.94, 0.97), Flaw::TooBright),
            (self.yaw.abs() > limit(42.0, 55.0) || self.pitch.abs() > limit(35.0, 45.0), Flaw::Turned),
            (self.sharpness < limit(0.36, 0.28), Flaw::Blurred),
            (self.clarity < limit(6.0, 3.0), Flaw::Unclear),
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
