use std::sync::Arc;

use super::features::FaceInput;
use super::input::FrontEnd;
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

/// All that is kept of an enrolled picture: unaligned, grey and lossless, so that any later model
/// can derive its own vector.
#[derive(Clone, Debug)]
pub enum Crop {
    Photo(PhotoCrop),
    Scan(ScanCrop),
}

#[derive(Clone, Debug)]
pub struct PhotoCrop {
    /// In 8 bits.
    pub png: Vec<u8>,
    /// Where the face lies in the crop: centre x and y, width, and roll in radians.
    pub place: [f32; 4],
    /// Whether the picture came cropped, and is kept as it was framed.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct ScanCrop {
    /// The raw readings, in 16 bits.
    pub png: Vec<u8>,
    /// Where the lens's axis meets the crop.
    pub centre: [f32; 2],
    pub focal_length: f32,
}

impl Crop {
    /// The face's box, with half its width around it.
    pub(super) fn cut(picture: &Pyramid, face: &Face, is_whole: bool) -> Self {
        let base = picture.base();
        let pose = face.shape.pose();
        let width = base.width() as f32;
        let height = base.height() as f32;
        let (region, step) = if is_whole {
            (Bounds { x: 0.0, y: 0.0, width, height }, width.max(height) / WHOLE_SIDE)
        } else {
            (face.bounds().grown(pose.scaling() / 2.0), pose.scaling() / FACE_WIDTH)
        };
        let region = region.clipped((base.width(), base.height()));
        let step = step.max(1.0);
        let to_picture = upright(region.x, region.y, step);
        let [width, height] = [region.width, region.height].map(|len| ((len / step) as usize).max(1));
        let pose = to_picture.inverse() * pose;
        let place =
            [pose.isometry.translation.x, pose.isometry.translation.y, pose.scaling(), pose.isometry.rotation.angle()];
        let png = Patch::warp(picture, &to_picture, width, height).to_grey().to_png();
        Self::Photo(PhotoCrop { png, place, is_whole })
    }

    pub(super) fn of_head(head: &Head) -> Self {
        let (png, lens) = head.scan.cut(&head.centre(), HEAD_RADIUS);
        Self::Scan(ScanCrop { png, centre: lens.centre.into(), focal_length: lens.focal_length })
    }

    pub fn as_photo(&self) -> Result<&PhotoCrop, DecodeError> {
        match self {
            Self::Photo(photo) => Ok(photo),
            Self::Scan(_) => {
                Err(DecodeError::WrongKind("a sample is a depth scan, which a model for photos cannot use"))
            }
        }
    }

    pub fn as_scan(&self) -> Result<&ScanCrop, DecodeError> {
        match self {
            Self::Scan(scan) => Ok(scan),
            Self::Photo(_) => {
                Err(DecodeError::WrongKind("a sample is a photo, which a model for depth scans cannot use"))
            }
        }
    }

    /// For a range scan, its shaded surface.
    pub fn grey(&self) -> Result<Grey, DecodeError> {
        match self {
            Self::Photo(photo) => Ok(Picture::decode(&photo.png, Detail::Full)?.grey().clone()),
            Self::Scan(scan) => Ok(scan.decode()?.shaded()),
        }
    }

    pub fn embed(&self, model: &Model) -> Result<Embedding, DecodeError> {
        if let FrontEnd::Scan(atlas) = &model.body.front_end {
            return Ok(model.embed(FaceInput::Scan(&self.as_scan()?.head(atlas.template())?)));
        }
        let photo = self.as_photo()?;
        if photo.is_whole && model.recipe().resize_only {
            return Ok(model.embed(FaceInput::Whole(&self.grey()?)));
        }
        let (picture, face) = photo.fitted(model)?;
        Ok(model.embed(FaceInput::Fitted(&picture, &face.shape)))
    }
}

impl PhotoCrop {
    /// The picture, and the face as this model's finder fits it.
    pub fn fitted(&self, model: &Model) -> Result<(Pyramid, Face), DecodeError> {
        let picture = Picture::decode(&self.png, Detail::Full)?.pixels;
        let [x, y, width, roll] = self.place;
        let face = model.finder().fit(&picture, &Similarity::new([x, y].into(), roll, width));
        Ok((picture, face))
    }
}

impl ScanCrop {
    /// The head, as this template finds it.
    pub fn head(&self, template: &Template) -> Result<Head, DecodeError> {
        template.find_best(&Arc::new(self.decode()?)).ok_or_else(|| DecodeError::Damaged("it holds no head".into()))
    }

    fn decode(&self) -> Result<Scan, DecodeError> {
        Scan::decode(&self.png, self.focal_length, Some(self.centre.into()))
    }
}
