//! JPEG, which cameras send all day: luma only, and no larger than the job needs.

use std::ffi::c_int;
use std::panic::{catch_unwind, resume_unwind};

use image::{DynamicImage, metadata::Orientation};
use mozjpeg::{ColorSpace, Decompress, Marker};
use mozjpeg_sys as ffi;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};

use super::decode::{DecodeError, check_pixels};
use super::{Detail, Grey, Picture};

/// Each scan of a progressive file is a pass over the whole picture. Encoders write about ten.
const MAX_SCANS: usize = 100;

pub(super) fn is_jpeg(file: &[u8]) -> bool {
    file.starts_with(b"\xff\xd8\xff")
}

/// A progressive file holds every coefficient until its last scan.
pub(super) fn memory_to_decode(file: &[u8]) -> u64 {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    let header = decoder.decode_headers().ok().and_then(|()| decoder.info());
    header.map_or(0, |info| {
        let held = if info.sof.is_progressive() || info.components > 3 { 2 * u64::from(info.components) } else { 0 };
        u64::from(info.width) * u64::from(info.height) * (2 + held)
    })
}

/// Reduces by 2, 4 or 8 as far as `detail` allows.
pub(super) fn decode(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    // libjpeg reports errors by unwinding.
    catch_unwind(|| decode_or_unwind(file, detail))
        .unwrap_or_else(|cause| Err(DecodeError::Damaged(cause.downcast().map(|text| *text).unwrap_or_default())))
}

fn decode_or_unwind(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    let damaged = |error: std::io::Error| DecodeError::Damaged(error.to_string());
    let builder = Decompress::with_markers(&[Marker::APP(1)]).with_err(strict_errors());
    let mut jpeg = builder.from_mem(file).map_err(damaged)?;
    let (width, height) = jpeg.size();
    check_pixels(width as u64, height as u64)?;
    if memchr::memmem::find_iter(file, b"\xff\xda\x00\x08\x01").nth(MAX_SCANS).is_some() {
        return Err(DecodeError::Unsupported(format!("JPEG of more than {MAX_SCANS} scans")));
    }
    let mut exif = jpeg.markers().filter_map(|marker| marker.data.strip_prefix(b"Exif\0\0"));
    let orientation = exif.find_map(Orientation::from_exif_chunk);
    let fits = |&shrink: &usize| detail.allows(shrink, width.min(height));
    let shrink = [8, 4, 2].into_iter().find(fits).unwrap_or(1);
    jpeg.scale(8 / shrink as u8);
    let is_ink = matches!(jpeg.color_space(), ColorSpace::JCS_CMYK | ColorSpace::JCS_YCCK);
    let space = if is_ink { ColorSpace::JCS_CMYK } else { ColorSpace::JCS_GRAYSCALE };
    let mut rows = jpeg.to_colorspace(space).map_err(damaged)?;
    let samples: Vec<u8> = rows.read_scanlines().map_err(damaged)?;
    let (columns, lines) = (rows.width(), rows.height());
    let grey = match is_ink {
        true => from_ink(columns, lines, &samples),
        false => Grey::new(columns, lines, samples),
    };
    let mut image = DynamicImage::from(grey.into_image());
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    let is_turned = image.width() as usize != columns;
    let size = if is_turned { (height, width) } else { (width, height) };
    Ok(Picture::reduced(image.into_luma8().into(), shrink, size))
}

/// CMYK is stored inverted, as Adobe writes it.
fn from_ink(width: usize, height: usize, samples: &[u8]) -> Grey {
    let rgb = samples
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| (u16::from(ink) * u16::from(k) / 255) as u8));
    let image = image::RgbImage::from_raw(width as u32, height as u32, rgb.collect());
    Grey::from_colour(image.expect("four samples a pixel").into())
}

/// libjpeg only warns of missing or corrupt data, and paints it grey. These handlers refuse it.
#[expect(unsafe_code, reason = "the wrapper has no safe way to see libjpeg's warnings")]
fn strict_errors() -> ffi::jpeg_error_mgr {
    extern "C-unwind" fn fail(_: &mut ffi::jpeg_common_struct) {
        resume_unwind(Box::new("not a whole JPEG file".to_owned()));
    }
    extern "C-unwind" fn warn(state: &mut ffi::jpeg_common_struct, _level: c_int) {
        // SAFETY: libjpeg calls this through `state.err`, so that pointer is valid.
        let code = unsafe { (*state.err).msg_code };
        let lost = [ffi::JWRN_HIT_MARKER, ffi::JWRN_HUFF_BAD_CODE, ffi::JWRN_MUST_RESYNC];
        if lost.contains(&code) {
            fail(state);
        }
    }
    // SAFETY: the struct holds only numbers and nullable pointers, and `jpeg_std_error` fills it in.
    let mut errors = unsafe { std::mem::zeroed() };
    unsafe { ffi::jpeg_std_error(&mut errors) };
    ffi::jpeg_error_mgr { error_exit: Some(fail), emit_message: Some(warn), ..errors }
}
