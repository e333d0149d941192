//! The kinds of TIFF that scanners write and `image` refuses: with a palette, grey with alpha, and in YCbCr,
//! as JPEG compression has it.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, RgbImage};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::limits::{DecodeError, check_pixels};

/// Values of the tag for the photometric interpretation.
const GREY: u8 = 1;
const PALETTE: u8 = 3;
const YCBCR: u8 = 6;

pub struct Rare<'a> {
    pub size: (u32, u32),
    file: &'a [u8],
    kind: Kind,
    orientation: Orientation,
}

enum Kind {
    /// All reds, then all greens, then all blues, in 16 bits.
    Palette(Vec<u16>),
    GreyAlpha,
    YCbCr,
}

impl<'a> Rare<'a> {
    /// `None` for any other file.
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let mut decoder = Decoder::new(Cursor::new(file)).ok()?;
        let mut number = |tag| decoder.find_tag_unsigned::<u8>(tag).ok().flatten();
        let orientation =
            number(Tag::Orientation).and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms);
        let kind = match (number(Tag::PhotometricInterpretation)?, number(Tag::SamplesPerPixel)) {
            (PALETTE, _) => Kind::Palette(decoder.get_tag_u16_vec(Tag::ColorMap).ok()?),
            (GREY, Some(2)) => Kind::GreyAlpha,
            (YCBCR, _) => Kind::YCbCr,
            _ => return None,
        };
        Some(Self { size: decoder.dimensions().ok()?, file, kind, orientation })
    }

    pub fn decode(&self) -> Result<DynamicImage, DecodeError> {
        let (width, height) = self.size;
        check_pixels(width.into(), height.into())?;
        let image = match &self.kind {
            Kind::Palette(colours) => {
                let indices = samples(&as_grey(self.file).ok_or_else(unsupported)?)?;
                let pixels = looked_up(&indices, colours, width as usize).ok_or_else(unsupported)?;
                RgbImage::from_raw(width, height, pixels).map(DynamicImage::from)
            }
            Kind::GreyAlpha => GrayAlphaImage::from_raw(width, height, samples(self.file)?).map(DynamicImage::from),
            Kind::YCbCr => {
                let pixels = samples(self.file)?.as_chunks().0.iter().flat_map(to_rgb).collect();
                RgbImage::from_raw(width, height, pixels).map(DynamicImage::from)
            }
        };
        let mut image = image.ok_or_else(unsupported)?;
        image.apply_orientation(self.orientation);
        Ok(image)
    }
}

fn unsupported() -> DecodeError {
    DecodeError::Unsupported("this kind of TIFF".into())
}

fn samples(file: &[u8]) -> Result<Vec<u8>, DecodeError> {
    match Decoder::new(Cursor::new(file)).and_then(|mut decoder| decoder.read_image()) {
        Ok(DecodingResult::U8(samples)) => Ok(samples),
        Ok(DecodingResult::U16(samples)) => Ok(samples.iter().map(|sample| sample.to_be_bytes()[0]).collect()),
        Ok(_) | Err(tiff::TiffError::UnsupportedError(_)) => Err(unsupported()),
        Err(tiff::TiffError::LimitsExceeded) => Err(DecodeError::TooManyPixels),
        Err(error) => Err(DecodeError::Damaged(error.to_string())),
    }
}

/// The decoder reads no file with a palette, so this copy says that the indices are grey levels.
fn as_grey(file: &[u8]) -> Option<Vec<u8>> {
    let is_big_endian = file.starts_with(b"MM");
    let directory = *file.get(4..)?.first_chunk()?;
    let directory = if is_big_endian { u32::from_be_bytes(directory) } else { u32::from_le_bytes(directory) } as usize;
    // The tag 262, which holds one number of 16 bits, and where in its entry of 12 bytes that number's low byte is.
    let (start, low_byte) = if is_big_endian { ([1, 6, 0, 3], 9) } else { ([6, 1, 3, 0], 8) };
    let mut copy = file.to_vec();
    let entries = copy.get_mut(directory..)?.get_mut(2..)?.as_chunks_mut::<12>().0;
    entries.iter_mut().find(|entry| entry.starts_with(&start))?[low_byte] = GREY;
    Some(copy)
}

/// An index has 1, 2, 4 or 8 bits, and each row starts on a whole byte.
fn looked_up(indices: &[u8], colours: &[u16], width: usize) -> Option<Vec<u8>> {
    let count = colours.len() / 3;
    let bits = [1, 2, 4, 8].into_iter().find(|bits| count == 1 << bits)?;
    let index = |row: &[u8], x: usize| usize::from(row[x * bits / 8] >> (8 - bits - x * bits % 8)) % count;
    let colour = |index: usize| [0, 1, 2].map(|channel| colours[channel * count + index].to_be_bytes()[0]);
    let rows = indices.chunks_exact((width * bits).div_ceil(8));
    Some(rows.flat_map(|row| (0..width).flat_map(move |x| colour(index(row, x)))).collect())
}

/// By Rec. 601 at full range, as in JPEG.
fn to_rgb(&[y, cb, cr]: &[u8; 3]) -> [u8; 3] {
    let [y, cb, cr] = [f32::from(y), f32::from(cb) - 128.0, f32::from(cr) - 128.0];
    [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb].map(|level| level.round() as u8)
}
