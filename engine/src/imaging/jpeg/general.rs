//! Any JPEG, through libjpeg: progressive, CMYK, with no tables, or damaged, whose fault it names.

use std::ffi::c_int;
use std::panic::{catch_unwind, resume_unwind};

use mozjpeg::{ColorSpace, Decompress, Marker};
use mozjpeg_sys as ffi;

use super::{finished, shrink_for};
use crate::imaging::{DecodeError, Detail, Grey, Picture};

/// Each scan of a progressive file is a pass over the whole picture. Encoders write about ten.
const MAX_SCANS: usize = 100;

pub fn decode(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    // libjpeg reports errors by unwinding.
    catch_unwind(|| decode_or_unwind(file, detail))
        .unwrap_or_else(|cause| Err(DecodeError::Damaged(cause.downcast().map(|text| *text).unwrap_or_default())))
}

fn decode_or_unwind(file: &[u8], detail: Detail) -> Result<Picture, DecodeError> {
    let damaged = |error: std::io::Error| DecodeError::Damaged(error.to_string());
    let builder = Decompress::with_markers(&[Marker::APP(1)]).with_err(strict_errors());
    let mut jpeg = builder.from_mem(file).map_err(damaged)?;
    let size = jpeg.size();
    let shrink = shrink_for(jpeg.size(), detail)?;
    if memchr::memmem::find_iter(file, b"\xff\xda\x00\x08\x01").nth(MAX_SCANS).is_some() {
        return Err(DecodeError::Unsupported(format!("JPEG of more than {MAX_SCANS} scans")));
    }
    let exif = jpeg.markers().find_map(|marker| marker.data.strip_prefix(b"Exif\0\0")).map(<[u8]>::to_vec);
    jpeg.scale(8 / shrink as u8);
    let is_ink = matches!(jpeg.color_space(), ColorSpace::JCS_CMYK | ColorSpace::JCS_YCCK);
    let space = if is_ink { ColorSpace::JCS_CMYK } else { ColorSpace::JCS_GRAYSCALE };
    let mut rows = jpeg.to_colorspace(space).map_err(damaged)?;
    let samples: Vec<u8> = rows.read_scanlines().map_err(damaged)?;
    let columns = rows.width();
    let lines = rows.height();
    let grey = if is_ink { from_ink(columns, lines, &samples) } else { Grey::new(columns, lines, samples) };
    Ok(finished(file, grey, shrink, size, exif.as_deref()))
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
