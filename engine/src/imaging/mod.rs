//! Bytes to pixels, warps and gradient channels. Knows nothing of faces.
//!
//! Coordinates are continuous: the top-left pixel covers 0 to 1 and its centre is (0.5, 0.5).

mod channels;
mod decode;
mod grey;
#[cfg_attr(not(feature = "heic"), path = "no_heic.rs")]
mod heic;
mod jpeg;
mod limits;
mod patch;
mod picture;
mod tiff;

pub use channels::{Channels, DESCRIPTOR_LEN, Descriptor, normalise};
pub use decode::{decode_colour, memory_to_decode, pixel_count};
pub use grey::{Grey, Pyramid};
pub use limits::{DecodeError, MAX_BYTES, MAX_PIXELS};
pub use patch::Patch;
pub use picture::{Detail, Picture};

/// A place in a picture.
pub type Point = nalgebra::Point2<f32>;
/// A shift, turn and uniform scaling.
pub type Similarity = nalgebra::Similarity2<f32>;

/// Scales by `scale`, then shifts by (`x`, `y`).
pub fn upright(x: f32, y: f32, scale: f32) -> Similarity {
    Similarity::new([x, y].into(), 0.0, scale)
}
