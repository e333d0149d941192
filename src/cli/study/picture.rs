//! Single pictures, in their own colours.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding::Binary};
use image::{DynamicImage, ImageFormat};

use crate::cli::files;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    files::picture(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Call it before the work, so that a bad name fails at once.
pub fn format_of(path: &Path) -> Result<ImageFormat> {
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled);
    format.with_context(|| format!("{} must end in .png, .jpg, .webp, .tiff, .bmp, .pgm or .ppm", path.display()))
}

/// In the format that the name ends in.
pub fn write(path: &Path, image: &DynamicImage) -> Result<()> {
    let format = format_of(path)?;
    let mut file = Cursor::new(Vec::new());
    let ends_in = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    // Left to itself, the Netpbm encoder writes PAM under every name.
    let netpbm = |file, subtype| PnmEncoder::new(file).with_subtype(subtype);
    let written = match format {
        _ if ends_in("pgm") => image.to_luma8().write_with_encoder(netpbm(&mut file, PnmSubtype::Graymap(Binary))),
        _ if ends_in("ppm") => image.to_rgb8().write_with_encoder(netpbm(&mut file, PnmSubtype::Pixmap(Binary))),
        format => image.write_to(&mut file, format),
    };
    written.with_context(|| format!("cannot write {}", path.display()))?;
    files::write(path, file.get_ref())
}
