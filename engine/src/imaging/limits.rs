//! What a picture file may be, and why one is refused.

/// The largest picture file.
pub const MAX_BYTES: usize = 25_000_000;
/// The largest picture: a little above the 108 megapixels of phone cameras.
pub const MAX_PIXELS: u64 = 110_000_000;
/// Four bytes a pixel, so the deepest formats are held to fewer pixels.
pub(super) const MAX_DECODED_BYTES: u64 = 4 * MAX_PIXELS;
/// A panorama is about 12 times as wide as high. A far thinner strip holds no face, and is slow to search.
const MOST_ELONGATION: u64 = 32;
/// Up to this length, a strip of any shape is quickly searched.
const SHORT_SIDE: u64 = 2048;

/// Why a file could not be read as a picture.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    #[error("the picture is empty")]
    Empty,
    #[error("this is not a picture; send JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF, TGA or Netpbm")]
    NotAPicture,
    #[error("{0} cannot be read; convert it to JPEG or PNG")]
    Unsupported(String),
    #[error("the picture is damaged or cut short ({0})")]
    Damaged(String),
    #[error("the picture is larger than 25 MB")]
    TooManyBytes,
    #[error("the picture has more than 110 megapixels, or decodes to more than 440 MB")]
    TooManyPixels,
    #[error("the picture is a strip, over 32 times as long as it is wide")]
    TooThin,
    /// Readable, but not what this model takes: a photo for a depth model, or the reverse.
    #[error("{0}")]
    WrongKind(&'static str),
}

impl DecodeError {
    pub fn cut_short() -> Self {
        Self::Damaged("not a whole JPEG file".into())
    }
}

pub(super) fn check_size(file: &[u8]) -> Result<(), DecodeError> {
    match file.len() {
        0 => Err(DecodeError::Empty),
        1..=MAX_BYTES => Ok(()),
        _ => Err(DecodeError::TooManyBytes),
    }
}

pub(super) fn check_pixels(width: u64, height: u64) -> Result<(), DecodeError> {
    match width * height {
        0 => Err(DecodeError::Empty),
        1..=MAX_PIXELS if width.max(height) > SHORT_SIDE.max(MOST_ELONGATION * width.min(height)) => {
            Err(DecodeError::TooThin)
        }
        1..=MAX_PIXELS => Ok(()),
        _ => Err(DecodeError::TooManyPixels),
    }
}
