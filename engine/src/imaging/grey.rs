use image::{DynamicImage, GrayImage, ImageFormat, imageops};

use crate::simd::vectorised;

/// An 8-bit grey picture of at least one pixel, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Grey {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Grey {
    /// Panics unless there are `width * height` pixels, and at least one.
    pub fn new(width: usize, height: usize, pixels: Vec<u8>) -> Self {
        assert!(!pixels.is_empty() && pixels.len() == width * height);
        Self { width, height, pixels }
    }

    pub fn from_fn(width: usize, height: usize, mut level: impl FnMut(usize, usize) -> u8) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| level(x, y)));
        }
        Self::new(width, height, pixels)
    }

    /// Rounds and clips grey levels.
    pub fn from_levels(width: usize, height: usize, levels: &[f32]) -> Self {
        // Adding 2^23 leaves the rounded value in the low bits; unlike a cast, it vectorises.
        let byte = |level: &f32| (level.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8;
        Self::new(width, height, vectorised!(_ => levels.iter().map(byte).collect()))
    }

    /// Weights colours by Rec. 601, as JPEG does, so that a photo is the same in every format.
    /// Transparent parts show white.
    pub fn from_colour(image: DynamicImage) -> Self {
        let width = image.width() as usize;
        let height = image.height() as usize;
        let luma =
            |[r, g, b]: [u8; 3]| (19595 * u32::from(r) + 38470 * u32::from(g) + 7471 * u32::from(b) + 32768) >> 16;
        let over_white =
            |&[r, g, b, alpha]: &[u8; 4]| (255 - ((255 - luma([r, g, b])) * u32::from(alpha) + 127) / 255) as u8;
        let pixels = if let DynamicImage::ImageLuma16(deep) = &image {
            eight_bits(deep)
        } else if image.color().has_alpha() {
            let rgba = image.into_rgba8();
            vectorised!(_ => rgba.as_chunks().0.iter().map(over_white).collect())
        } else if image.color().has_color() {
            let rgb = image.into_rgb8();
            vectorised!(_ => rgb.as_chunks().0.iter().map(|&pixel| luma(pixel) as u8).collect())
        } else {
            image.into_luma8().into_raw()
        };
        Self::new(width, height, pixels)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn shorter_side(&self) -> usize {
        self.width.min(self.height)
    }

    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn into_image(self) -> GrayImage {
        GrayImage::from_raw(self.width as u32, self.height as u32, self.pixels)
            .expect("the size is checked on construction")
    }

    /// Bilinear, averaging when it shrinks.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        let image = self.clone().into_image();
        let filter = imageops::FilterType::Triangle;
        imageops::resize(&image, width as u32, height as u32, filter).into()
    }

    /// With this many columns in place of its own, by linear interpolation. It is for small changes of shape.
    pub fn stretched(&self, width: usize) -> Self {
        let step = self.width as f32 / width as f32;
        let source = |x: usize| {
            let place = ((x as f32 + 0.5) * step - 0.5).clamp(0.0, (self.width - 1) as f32);
            (place as usize, (place as usize + 1).min(self.width - 1), (256.0 * place.fract()) as u16)
        };
        let sources = Vec::from_iter((0..width).map(source));
        let mut pixels = Vec::with_capacity(width * self.height);
        for row in self.pixels.chunks_exact(self.width) {
            let blend = |&(left, right, share): &(usize, usize, u16)| {
                ((u16::from(row[left]) * (256 - share) + u16::from(row[right]) * share + 128) >> 8) as u8
            };
            pixels.extend(sources.iter().map(blend));
        }
        Self::new(width, self.height, pixels)
    }

    pub fn blurred(&self, sigma: f32) -> Self {
        imageops::blur(&self.clone().into_image(), sigma).into()
    }

    pub fn mirrored(&self) -> Self {
        imageops::flip_horizontal(&self.clone().into_image()).into()
    }

    /// A quarter turn clockwise.
    pub fn turned(&self) -> Self {
        imageops::rotate90(&self.clone().into_image()).into()
    }

    /// The region must lie inside the picture.
    pub fn region(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        let rows: Vec<_> = (top..top + height).map(|y| &self.row(y)[left..][..width]).collect();
        Self::new(width, height, rows.concat())
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut file = std::io::Cursor::new(Vec::new());
        let written = self.clone().into_image().write_to(&mut file, ImageFormat::Png);
        written.expect("writing to memory cannot fail");
        file.into_inner()
    }

    /// Averages 2×2 blocks. Needs two pixels each way.
    pub fn halved(&self) -> Self {
        let width = self.width / 2;
        let height = self.height / 2;
        let mut pixels = vec![0; width * height];
        vectorised!(_ => {
            for (y, out) in pixels.chunks_exact_mut(width).enumerate() {
                let upper = self.row(2 * y);
                let lower = self.row(2 * y + 1);
                let blocks = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
                for (out, (&upper, &lower)) in out.iter_mut().zip(blocks) {
                    let upper = u16::from_le_bytes(upper);
                    let lower = u16::from_le_bytes(lower);
                    let sum = (upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8);
                    *out = ((sum + 2) >> 2) as u8;
                }
            }
        });
        Self::new(width, height, pixels)
    }
}

impl From<GrayImage> for Grey {
    fn from(image: GrayImage) -> Self {
        Self::new(image.width() as usize, image.height() as usize, image.into_raw())
    }
}

/// A picture and its repeated halvings, so that a warp at any scale is free of aliasing.
#[derive(Clone, Debug)]
pub struct Pyramid {
    levels: Vec<Grey>,
}

impl Pyramid {
    pub fn new(grey: Grey) -> Self {
        let smaller = |grey: &Grey| (grey.shorter_side() >= 16).then(|| grey.halved());
        Self { levels: std::iter::successors(Some(grey), smaller).collect() }
    }

    pub fn base(&self) -> &Grey {
        &self.levels[0]
    }

    /// The level to sample with this step between samples, and how much smaller it is.
    pub(super) fn level_for(&self, step: f32) -> (&Grey, f32) {
        let index = ((step * 1.25).log2() as usize).min(self.levels.len() - 1);
        (&self.levels[index], (1 << index) as f32)
    }
}

/// Cameras keep 10, 12 or 14 bits in the low end of 16, and the file does not say which.
fn eight_bits(levels: &[u16]) -> Vec<u8> {
    let brightest = u32::from(levels.iter().copied().max().unwrap_or(0));
    let white = [1023, 4095, 16383].into_iter().find(|&white| brightest <= white).unwrap_or(65535);
    levels.iter().map(|&level| ((u32::from(level) * 255 + white / 2) / white) as u8).collect()
}
