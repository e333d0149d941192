//! The HEIC photos of phones.

use image::DynamicImage;

use super::limits::{DecodeError, MAX_PIXELS, check_pixels};

pub fn size(file: &[u8]) -> Result<(u32, u32), DecodeError> {
    let container = heifer::heifer_isobmff::HeifFile::parse(file);
    let size = container.and_then(|container| container.image_size(container.primary_id));
    size.map_err(|error| explain(error.into()))?.ok_or(DecodeError::NotAPicture)
}

/// HEIF turns the picture by its own boxes, which the decoder applies; its EXIF tag only repeats them.
pub fn decode(file: &[u8]) -> Result<DynamicImage, DecodeError> {
    let (width, height) = size(file)?;
    check_pixels(width.into(), height.into())?;
    let options = heifer::Options { max_threads: 1, max_pixels: MAX_PIXELS };
    let image = heifer::decode_rgba8(file, &options).map_err(explain)?;
    check_pixels(image.width.into(), image.height.into())?;
    let rgba = image::RgbaImage::from_raw(image.width, image.height, image.data);
    rgba.map(DynamicImage::from).ok_or(DecodeError::NotAPicture)
}

fn explain(error: heifer::Error) -> DecodeError {
    match error {
        heifer::Error::Unsupported(what) => DecodeError::Unsupported(format!("HEIF ({what})")),
        error => DecodeError::Damaged(error.to_string()),
    }
}
