//! One face of an observation.

use super::features::FaceInput;
use super::observation::{Observation, Source};
use super::{Crop, Embedding, Model, scanned};
use crate::face::{Bounds, Face, Flaw, Limits, Quality, Shape, Strictness};
use crate::imaging::{Picture, Point, upright};
use crate::surface::Relief;

/// One face of an [`Observation`].
#[derive(Clone, Copy)]
pub struct Detection<'a> {
    pub(super) of: &'a Observation,
    /// Its place among the observation's faces.
    pub(super) number: usize,
}

impl<'a> Detection<'a> {
    /// In whole pixels of the upright file, and within it.
    pub fn bounds(&self) -> Bounds {
        self.square_bounds().in_file_of(self.of.picture())
    }

    /// The same, were the file's pixels square.
    pub fn square_bounds(&self) -> Bounds {
        self.face().bounds().scaled(self.shrink()).clipped(self.of.picture().size)
    }

    /// In pixels of the upright file.
    pub fn landmarks(&self) -> Shape {
        let square = self.shape().mapped(&upright(0.0, 0.0, self.shrink()));
        Shape(square.0.map(|point| self.of.picture().to_file(point)))
    }

    /// The landmarks in pixels of the observation's picture.
    pub fn shape(&self) -> &'a Shape {
        &self.face().shape
    }

    /// The picture that it is in.
    pub fn picture(&self) -> &'a Picture {
        self.of.picture()
    }

    /// From 0 to 1: how surely this is a face.
    pub fn score(&self) -> f32 {
        self.face().score()
    }

    /// Its size, sharpness, light and pose.
    pub fn quality(&self) -> Quality {
        match &self.of.source {
            Source::Photo => Quality::of(&self.of.picture().pixels, self.face(), self.shrink()),
            Source::Scan { heads, .. } => scanned::quality(&heads[self.number], self.of.picture(), self.face()),
        }
    }

    /// The first thing to change before this model can enroll it, or decide on it.
    pub fn flaw(&self, model: &Model, strictness: Strictness) -> Option<Flaw> {
        let calibration = model.calibration();
        self.quality().flaw(&match strictness {
            Strictness::Enrolment => Limits::ENROLMENT,
            Strictness::Probe => Limits {
                least_exposure: calibration.probe_exposure,
                least_sharpness: calibration.probe_sharpness,
                least_odds: calibration.probe_odds,
                most_yaw: calibration.probe_yaw,
                most_pitch: calibration.probe_pitch,
                ..Limits::PROBE
            },
        })
    }

    /// What a model takes its features from.
    pub fn input(&self, model: &Model) -> FaceInput<'a> {
        match &self.of.source {
            Source::Photo if self.is_whole(model) => FaceInput::Whole(self.of.picture().grey()),
            Source::Photo => FaceInput::Fitted(&self.of.picture().pixels, self.shape()),
            Source::Scan { heads, .. } => FaceInput::Scan(&heads[self.number]),
        }
    }

    /// Its coefficients. A model for the other kind of picture, photo or scan, gives an embedding
    /// with none, which matches nobody.
    pub fn embed(&self, model: &Model) -> Embedding {
        if matches!(self.of.source, Source::Scan { .. }) != model.recipe().takes_scans() {
            return Vec::new().into();
        }
        model.embed(self.input(model))
    }

    /// What to keep of it, so that another model can derive its own coefficients.
    pub fn crop(&self, model: &Model) -> Crop {
        match &self.of.source {
            Source::Photo => Crop::cut(&self.of.picture().pixels, self.face(), self.is_whole(model)),
            Source::Scan { heads, .. } => Crop::of_head(&heads[self.number]),
        }
    }

    /// A scanned face, aligned and completed. `None` for a photo.
    pub fn relief(&self) -> Option<Relief> {
        match &self.of.source {
            Source::Photo => None,
            Source::Scan { atlas, heads } => Some(atlas.relief(&heads[self.number])),
        }
    }

    /// How far two scanned faces are from being bendings of one surface, in millimetres, by generalised
    /// MDS. It takes a few tenths of a second. `None` for photos.
    pub fn surface_stress(&self, other: &Detection) -> Option<f32> {
        Some(self.relief()?.intrinsic().stress(&other.relief()?.intrinsic()))
    }

    /// Whether both are the same face of the same observation.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self.face(), other.face())
    }

    /// Grows with its size and its nearness to the centre.
    pub(super) fn prominence(&self) -> f32 {
        let bounds = self.face().bounds().scaled(self.shrink());
        let (width, height) = self.of.picture().size;
        let centre = Point::new(width as f32, height as f32) / 2.0;
        bounds.width / (1.0 + 4.0 * (bounds.centre() - centre).norm_squared() / centre.coords.norm_squared())
    }

    fn face(&self) -> &'a Face {
        &self.of.faces[self.number]
    }

    fn is_whole(&self, model: &Model) -> bool {
        self.of.is_cropped && model.recipe().resize_only
    }

    fn shrink(&self) -> f32 {
        self.of.picture().shrink as f32
    }
}
