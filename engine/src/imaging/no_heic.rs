//! Takes the place of `heic` in a build without that feature.

use image::DynamicImage;

use super::limits::DecodeError;

pub fn size(_: &[u8]) -> Result<(u32, u32), DecodeError> {
    Err(left_out())
}

pub fn decode(_: &[u8]) -> Result<DynamicImage, DecodeError> {
    Err(left_out())
}

fn left_out() -> DecodeError {
    DecodeError::Unsupported("in this build, HEIC".into())
}
