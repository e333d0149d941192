//! A fixed camera's frames, looked at no harder than they need.

use crate::imaging::{DecodeError, Detail, Grey, Picture, Similarity};
use crate::model::{Framing, Model, NEAR_WIDTH, Observation};

/// A frame may be reduced while its shorter side keeps this many pixels.
const ENOUGH_PIXELS: usize = 480;
/// And while the smallest face that counts keeps this width.
const ENOUGH_WIDTH: f32 = 64.0;
/// While faces are being followed, the whole frame is searched for new ones this often.
const SEARCH_EVERY: usize = 5;
/// A still, empty scene is searched this often all the same.
const SEARCH_STILL_EVERY: usize = 50;
/// Motion is looked for at about this many points across and down.
const MOTION_POINTS: usize = 40;
/// A point has changed when its level differs by more than this, and a scene when this many points have.
const CHANGE: u8 = 16;
const CHANGED_POINTS: usize = 4;

/// How a camera's picture is made upright, and which part of it is watched.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraView {
    /// The true width over the true height, for a stream that is squeezed.
    pub aspect: Option<f32>,
    /// Clockwise.
    pub quarter_turns: usize,
    /// Left, top, width and height, as shares of the upright picture.
    pub region: Option<[f32; 4]>,
    pub min_face: Option<f32>,
}

/// What one camera has shown so far.
#[derive(Default)]
pub struct Scene {
    poses: Vec<Similarity>,
    /// Some levels of the frame that was last searched.
    searched: Vec<u8>,
    frames_since_search: usize,
}

impl CameraView {
    /// The whole of it, upright and unsqueezed.
    pub fn upright(&self, file: &[u8]) -> Result<Picture, DecodeError> {
        let shrink = self.min_face.unwrap_or(NEAR_WIDTH) / ENOUGH_WIDTH;
        let mut picture = Picture::decode_what_arrived(file, Detail::Both { shorter_side: ENOUGH_PIXELS, shrink })?;
        if let Some(aspect) = self.aspect {
            let width = picture.size.1.div_ceil(picture.shrink) as f32 * aspect;
            picture = picture.with_pixels(picture.grey().stretched((width as usize).max(1)));
        }
        Ok((0..self.quarter_turns).fold(picture, |picture, _| picture.turned()))
    }

    fn watched(&self, file: &[u8]) -> Result<Picture, DecodeError> {
        let picture = self.upright(file)?;
        let Some([left, top, width, height]) = self.region else { return Ok(picture) };
        let grey = picture.grey();
        let span = |start: f32, len: f32, whole: usize| {
            let first = ((start * whole as f32) as usize).min(whole - 1);
            (first, ((len * whole as f32) as usize).clamp(1, whole - first))
        };
        let (x, width) = span(left, width, grey.width());
        let (y, height) = span(top, height, grey.height());
        Ok(picture.with_pixels(grey.region(x, y, width, height)))
    }
}

impl Scene {
    /// `None` for a scene that was empty, and has not changed.
    pub fn observe(
        &mut self,
        model: &Model,
        view: &CameraView,
        file: &[u8],
    ) -> Result<Option<Observation>, DecodeError> {
        let framing = Framing { min_face: view.min_face, ..Framing::default() };
        if model.recipe().takes_scans() {
            return model.observe(file, framing).map(Some);
        }
        let picture = view.watched(file)?;
        let levels = some_levels(picture.grey());
        self.frames_since_search += 1;
        let observation = if self.poses.is_empty() {
            if self.frames_since_search < SEARCH_STILL_EVERY && is_still(&self.searched, &levels) {
                return Ok(None);
            }
            None
        } else if self.frames_since_search < SEARCH_EVERY {
            Observation::following(model.finder(), &picture, &self.poses)
        } else {
            None
        };
        let observation = observation.unwrap_or_else(|| {
            self.searched = levels;
            self.frames_since_search = 0;
            Observation::of(model.finder(), picture, framing)
        });
        self.poses = observation.faces().map(|face| face.shape().pose()).collect();
        Ok(Some(observation))
    }
}

fn some_levels(grey: &Grey) -> Vec<u8> {
    let rows = (0..grey.height()).step_by(grey.height().div_ceil(MOTION_POINTS));
    rows.flat_map(|y| grey.row(y).iter().step_by(grey.width().div_ceil(MOTION_POINTS))).copied().collect()
}

fn is_still(before: &[u8], now: &[u8]) -> bool {
    before.len() == now.len()
        && before.iter().zip(now).filter(|(a, b)| a.abs_diff(**b) > CHANGE).count() < CHANGED_POINTS
}
