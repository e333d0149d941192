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

/// Reduces by 2, 4 or 8 as far as `detail` allows. Of an upright, sequential file that is cut short, it
/// gives the rows that arrived.
pub(super) fn decode(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    let quickly = |header: Header| {
        let size = (header.width, header.height);
        let shrink = shrink_for(size, detail).ok()?;
        let grey = sequential::decode(&header, shrink)?;
        let is_cut_short = grey.height() < header.height.div_ceil(shrink);
        if is_cut_short && orientation(header.exif) != Orientation::NoTransforms {
            return None;
        }
        let mut picture = finished(file, grey, shrink, size, header.exif);
        picture.is_cut_short = is_cut_short;
        Some(picture)
    };
    Header::read(file).and_then(quickly).map_or_else(|| general::decode(file, detail), Ok)
}

fn shrink_for((width, height): (usize, usize), detail: Detail) -> Result<usize, DecodeError> {
    check_pixels(width as u64, height as u64)?;
    Ok([8, 4, 2].into_iter().find(|&shrink| detail.allows(shrink, width.min(height))).unwrap_or(1))
}

fn finished(file: &[u8], grey: Grey, shrink: usize, (width, height): (usize, usize), exif: Option<&[u8]>) -> Picture {
    let orientation = orientation(exif);
    let mut image = DynamicImage::from(grey.into_image());
    image.apply_orientation(orientation);
    let pixel_shape = pixel_shape(file).unwrap_or(1.0);
    // EXIF's values from 5 up exchange rows and columns.
    let (size, pixel_shape) =
        if orientation.to_exif() >= 5 { ((height, width), 1.0 / pixel_shape) } else { ((width, height), pixel_shape) };
    Picture::reduced(image.into_luma8().into(), shrink, size).unsqueezed(pixel_shape)
}

fn orientation(exif: Option<&[u8]>) -> Orientation {
    exif.and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}

/// JFIF's two densities with no unit, which ffmpeg and cameras fill with a pixel's width and height.
fn pixel_shape(file: &[u8]) -> Option<f32> {
    let (signature, rest) = file.get(6..)?.split_first_chunk::<5>()?;
    let &[_, _, 0, w1, w0, h1, h0] = rest.first_chunk()? else { return None };
    let [width, height] = [[w1, w0], [h1, h0]].map(|bytes| f32::from(u16::from_be_bytes(bytes)));
    (signature == b"JFIF\0").then_some(width / height)
}
