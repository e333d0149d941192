//! Files to upright pixels, within limits. The format is told from the bytes alone.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::limits::{DecodeError, MAX_DECODED_BYTES, check_pixels, check_size};
use super::{Detail, Grey, Picture, heic, jpeg, tiff};

impl Picture {
    /// In grey, upright, and with square pixels.
    pub fn decode(file: &[u8], detail: Detail) -> Result<Self, DecodeError> {
        let picture = Self::decode_what_arrived(file, detail)?;
        if picture.is_cut_short { Err(DecodeError::cut_short()) } else { Ok(picture) }
    }

    /// The same, but a camera's JPEG may lack its end.
    pub fn decode_what_arrived(file: &[u8], detail: Detail) -> Result<Self, DecodeError> {
        check_size(file)?;
        if jpeg::is_jpeg(file) {
            return jpeg::decode(file, detail);
        }
        let picture = Self::from(Grey::from_colour(decode_colour(file)?));
        Ok(picture.unsqueezed(png_pixel_shape(file).unwrap_or(1.0)))
    }
}

/// The two numbers of a `pHYs` chunk with no unit, which ffmpeg fills with a pixel's width and height.
fn png_pixel_shape(file: &[u8]) -> Option<f32> {
    let mut rest = file.strip_prefix(b"\x89PNG\r\n\x1a\n")?;
    loop {
        let (&[l3, l2, l1, l0, ref kind @ ..], body) = rest.split_first_chunk::<8>()?;
        if let (b"pHYs", &[w3, w2, w1, w0, h3, h2, h1, h0, 0, ..]) = (kind, body) {
            return Some(u32::from_be_bytes([w3, w2, w1, w0]) as f32 / u32::from_be_bytes([h3, h2, h1, h0]) as f32);
        }
        // A checksum follows the body.
        rest = body.get(u32::from_be_bytes([l3, l2, l1, l0]) as usize..)?.get(4..)?;
    }
}

/// The upright picture, in its own colour type.
pub fn decode_colour(file: &[u8]) -> Result<DynamicImage, DecodeError> {
    check_size(file)?;
    if is_heic(file) {
        return heic::decode(file);
    }
    if let Some(rare) = tiff::Rare::open(file) {
        return rare.decode();
    }
    let mut decoder = open(file)?;
    if jpeg::is_jpeg(file) {
        // The general decoder fills what is missing with grey and reports nothing.
        Picture::decode(file, Detail::ShorterSide(0))?;
    }
    let orientation = orientation(&mut decoder);
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| explain(file, error))?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Some programs begin a WebP's chunk as they would a JPEG's segment.
fn orientation(decoder: &mut impl ImageDecoder) -> Orientation {
    let exif = decoder.exif_metadata().ok().flatten().unwrap_or_default();
    let prefixed = exif.strip_prefix(b"Exif\0\0").and_then(Orientation::from_exif_chunk);
    prefixed.or_else(|| decoder.orientation().ok()).unwrap_or(Orientation::NoTransforms)
}

/// The number of pixels that the header declares.
pub fn pixel_count(file: &[u8]) -> Result<u64, DecodeError> {
    check_size(file)?;
    let (width, height) = match tiff::Rare::open(file) {
        Some(rare) => rare.size,
        None if is_heic(file) => heic::size(file)?,
        None => open(file)?.dimensions(),
    };
    Ok(u64::from(width) * u64::from(height))
}

/// About how many bytes decoding needs at its peak, from the header alone. 0 for a file that will be refused.
pub fn memory_to_decode(file: &[u8]) -> u64 {
    let needed = |(width, height): (u32, u32), per_pixel: u64| u64::from(width) * u64::from(height) * per_pixel;
    // The pixels, and a working copy of them or of their coefficients.
    let in_general = || open(file).map_or(0, |decoder| decoder.total_bytes() + needed(decoder.dimensions(), 5));
    match file {
        _ if check_size(file).is_err() => 0,
        _ if is_heic(file) => heic::size(file).map_or(0, |size| needed(size, 10)),
        _ if let Some(rare) = tiff::Rare::open(file) => needed(rare.size, 10),
        _ => jpeg::memory_to_decode(file).unwrap_or_else(in_general),
    }
}

fn open(file: &[u8]) -> Result<impl ImageDecoder, DecodeError> {
    if let Some(name) = foreign_format(file) {
        return Err(DecodeError::Unsupported(name.into()));
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format_of(file));
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| explain(file, error))?;
    let (width, height) = decoder.dimensions();
    check_pixels(width.into(), height.into())?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(DecodeError::TooManyPixels);
    }
    Ok(decoder)
}

/// TGA has no signature, so it is what remains; an uncompressed one starts like a Windows icon.
fn format_of(file: &[u8]) -> ImageFormat {
    image::guess_format(file).unwrap_or(ImageFormat::Tga)
}

fn explain(file: &[u8], error: ImageError) -> DecodeError {
    match (format_of(file), error) {
        (ImageFormat::Tga, _) => DecodeError::NotAPicture,
        (_, ImageError::Limits(_)) => DecodeError::TooManyPixels,
        (format, ImageError::Unsupported(_)) => {
            let kind = if format.reading_enabled() { "this kind of " } else { "" };
            DecodeError::Unsupported(format!("{kind}{}", format!("{format:?}").to_uppercase()))
        }
        (_, error) => DecodeError::Damaged(error.to_string()),
    }
}

/// Formats that people send and that nothing here reads, by offset and signature.
fn foreign_format(file: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(usize, &[u8], &str); 11] = [
        (4, b"ftypavi", "AVIF"),
        (4, b"ftypcrx", "Canon raw"),
        (4, b"ftyp", "MP4 or QuickTime video"),
        (0, b"\xff\x0a", "JPEG XL"),
        (4, b"JXL ", "JPEG XL"),
        (4, b"jP  ", "JPEG 2000"),
        (0, b"\xff\x4f\xff\x51", "JPEG 2000"),
        (0, b"%PDF", "PDF"),
        (0, b"8BPS", "Photoshop"),
        (0, b"<svg", "SVG"),
        (128, b"DICM", "DICOM"),
    ];
    let has = |at: usize, bytes| file.get(at..).is_some_and(|rest| rest.starts_with(bytes));
    SIGNATURES.iter().find(|(at, bytes, _)| has(*at, bytes)).map(|(.., name)| *name)
}

fn is_heic(file: &[u8]) -> bool {
    const BRANDS: [&[u8]; 6] = [b"heic", b"heix", b"heim", b"hevc", b"mif1", b"msf1"];
    file.get(4..12).is_some_and(|head| head.starts_with(b"ftyp") && BRANDS.contains(&&head[4..]))
}
