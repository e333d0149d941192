use std::sync::Arc;

use super::features::Sitter;
use super::{Embedding, Model};
use crate::face::{Bounds, Face};
use crate::imaging::{DecodeError, Detail, Grey, Patch, Picture, Pyramid, Similarity, upright};
use crate::surface::{Head, Scan, Template};

/// The widest that a face is kept.
const FACE_WIDTH: f32 = 128.0;
/// The longest side at which a whole picture is kept, for models that only resize.
const WHOLE_SIDE: f32 = 512.0;
/// Of a range scan, the readings within this many millimetres of the head's centre are kept.
const HEAD_RADIUS: f32 = 190.0;
/// Where a PNG file says how many bits a value has.
const PNG_BITS: usize = 24;

/// All that is kept of an enrolled picture: unaligned, grey and lossless, so that any later model
/// can derive its own vector. A photo's has 8 bits, and a range scan's has its raw 16.
#[derive(Clone, Debug)]
pub struct Crop {
    pub png: Vec<u8>,
    /// Where the face lies in the crop: centre x and y, width, and roll in radians. For a
    /// range scan, where the lens does: the x and y of its axis, its focal length, and 0.
    pub place: [f32; 4],
    /// Whether the picture came cropped, and is kept as it was framed.
    pub is_whole: bool,
}

impl Crop {
    /// The face's box, with half its width around it.
    pub(super) fn cut(picture: &Pyramid, face: &Face, is_whole: bool) -> Self {
        let (base, pose) = (picture.base(), face.shape.pose());
        let (width, height) = (base.width() as f32, base.height() as f32);
        let (region, step) = match is_whole {
            true => (Bounds { x: 0.0, y: 0.0, width, height }, width.max(height) / WHOLE_SIDE),
            false => (face.bounds().grown(pose.scaling() / 2.0), pose.scaling() / FACE_WIDTH),
        };
        let (region, step) = (region.clipped((base.width(), base.height())), step.max(1.0));
        let to_picture = upright(region.x, region.y, step);
        let [width, height] = [region.width, region.height].map(|len| ((len / step) as usize).max(1));
        let pose = to_picture.inverse() * pose;
        let place =
            [pose.isometry.translation.x, pose.isometry.translation.y, pose.scaling(), pose.isometry.rotation.angle()];
        Self { png: Patch::warp(picture, &to_picture, width, height).to_grey().to_png(), place, is_whole }
    }

    pub(super) fn of_head(head: &Head) -> Self {
        let (png, lens) = head.scan.cut(&head.centre(), HEAD_RADIUS);
        Self { png, place: [lens.centre.x, lens.centre.y, lens.focal_length, 0.0], is_whole: false }
    }

    pub fn is_scan(&self) -> bool {
        self.png.get(PNG_BITS) == Some(&16)
    }

    /// For a range scan, its shaded surface.
    pub fn grey(&self) -> Result<Grey, DecodeError> {
        if self.is_scan() {
            return Ok(self.scan()?.shaded());
        }
        Ok(Picture::decode(&self.png, Detail::Full)?.grey().clone())
    }

    /// The picture, and the face as this model's finder fits it.
    pub fn fitted(&self, model: &Model) -> Result<(Pyramid, Face), DecodeError> {
        if self.is_scan() {
            return Err(DecodeError::WrongKind("a sample is a depth scan, which a model for photos cannot use"));
        }
        let picture = Picture::decode(&self.png, Detail::Full)?.pixels;
        let [x, y, width, roll] = self.place;
        let face = model.finder().fit(&picture, &Similarity::new([x, y].into(), roll, width));
        Ok((picture, face))
    }

    /// The head in a range scan's crop, as this template finds it.
    pub fn head(&self, template: &Template) -> Result<Head, DecodeError> {
        if !self.is_scan() {
            return Err(DecodeError::WrongKind("a sample is a photo, which a model for depth scans cannot use"));
        }
        template.find_best(&Arc::new(self.scan()?)).ok_or_else(|| DecodeError::Damaged("it holds no head".into()))
    }

    pub fn embed(&self, model: &Model) -> Result<Embedding, DecodeError> {
        if let Some(atlas) = model.atlas() {
            return Ok(model.embed(Sitter::Scan(&self.head(atlas.template())?)));
        }
        let (picture, face) = self.fitted(model)?;
        let is_whole = self.is_whole && model.recipe().resize_only;
        let sitter = if is_whole { Sitter::Whole(picture.base()) } else { Sitter::Fitted(&picture, &face.shape) };
        Ok(model.embed(sitter))
    }

    fn scan(&self) -> Result<Scan, DecodeError> {
        let [x, y, focal_length, _] = self.place;
        Scan::decode(&self.png, focal_length, Some([x, y].into()))
    }
}
