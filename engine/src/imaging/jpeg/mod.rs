//! JPEG, which cameras send all day: luma only, and no larger than the job needs.

mod general;
mod header;
mod huffman;
mod sequential;

use image::DynamicImage;
use image::metadata::Orientation;

use super::limits::{DecodeError, check_pixels};
use super::{Detail, Grey, Picture};
use header::Header;

pub(super) fn is_jpeg(file: &[u8]) -> bool {
    file.starts_with(b"\xff\xd8\xff")
}

/// `None` unless it is of the common, sequential kind.
pub(super) fn memory_to_decode(file: &[u8]) -> Option<u64> {
    Header::read(file).map(|header| (2 * header.width * header.height + file.len()) as u64)
}

/// Reduces by 2, 4 or 8 as far as `detail` allows.
pub(super) fn decode(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    let quickly = |header: Header| {
        let size = (header.width, header.height);
        let shrink = shrink_for(size, detail).ok()?;
        Some(finished(sequential::decode(&header, shrink)?, shrink, size, header.exif))
    };
    Header::read(file).and_then(quickly).map_or_else(|| general::decode(file, detail), Ok)
}

fn shrink_for((width, height): (usize, usize), detail: Detail) -> Result<usize, DecodeError> {
    check_pixels(width as u64, height as u64)?;
    Ok([8, 4, 2].into_iter().find(|&shrink| detail.allows(shrink, width.min(height))).unwrap_or(1))
}

fn finished(grey: Grey, shrink: usize, (width, height): (usize, usize), exif: Option<&[u8]>) -> Picture {
    let orientation = exif.and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from(grey.into_image());
    image.apply_orientation(orientation);
    // EXIF's values from 5 up exchange rows and columns.
    let size = if orientation.to_exif() >= 5 { (height, width) } else { (width, height) };
    Picture::reduced(image.into_luma8().into(), shrink, size)
}
