//! Small captioned pictures, and sheets of them.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbImage, imageops};

use crate::imaging::{Grey, Point};

/// Pixels between the pictures of a montage.
const GAP: u32 = 4;

pub struct Tile {
    pub caption: String,
    pub image: DynamicImage,
}

/// Tiles in a line, under a label that may be empty.
pub struct Strip {
    pub label: String,
    pub tiles: Vec<Tile>,
}

impl Tile {
    pub fn new(caption: impl Into<String>, image: DynamicImage) -> Self {
        Self { caption: caption.into(), image }
    }

    pub fn grey(caption: impl Into<String>, grey: Grey) -> Self {
        Self::new(caption, grey.into_image().into())
    }
}

impl Strip {
    pub fn new(label: impl Into<String>, tiles: impl IntoIterator<Item = Tile>) -> Self {
        Self { label: label.into(), tiles: tiles.into_iter().collect() }
    }
}

/// How a picture is laid out as a vector: row by row, with any colours interleaved.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    pub size: (usize, usize),
    pub is_colour: bool,
}

impl Canvas {
    pub fn values(self) -> usize {
        self.size.0 * self.size.1 * if self.is_colour { 3 } else { 1 }
    }

    /// Rounds and clips levels.
    pub fn picture(self, levels: &[f32]) -> DynamicImage {
        let (width, height) = self.size;
        let bytes = Grey::from_levels(self.values() / height, height, levels).into_image();
        if !self.is_colour {
            return bytes.into();
        }
        RgbImage::from_raw(width as u32, height as u32, bytes.into_raw()).expect("three levels a pixel").into()
    }
}

/// Grey levels for signed values: zero is mid-grey, and the largest magnitude black or white.
pub fn signed(values: &[f32]) -> Vec<f32> {
    let most = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    values.iter().map(|value| 128.0 + 127.0 * (value / most)).collect()
}

/// Draws lines over a picture, at twice its size and then halved, so that they are smooth.
pub fn wired(picture: &Grey, lines: impl IntoIterator<Item = [Point; 2]>, ink: u8) -> Grey {
    let mut image = picture.resized(2 * picture.width(), 2 * picture.height()).into_image();
    for [from, to] in lines {
        let steps = (4.0 * (to - from).norm()) as usize + 1;
        for at in (0..=steps).map(|step| from.lerp(&to, step as f32 / steps as f32) * 2.0) {
            let nib = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (at.x as u32 + x, at.y as u32 + y));
            for (x, y) in nib.into_iter().filter(|_| at.coords.min() >= 0.0) {
                image.get_pixel_mut_checked(x, y).into_iter().for_each(|pixel| pixel.0 = [ink]);
            }
        }
    }
    Grey::from(image).halved()
}

/// One picture of all the strips, in cells as large as the largest tile.
pub fn montage(strips: &[Strip]) -> DynamicImage {
    let images = || strips.iter().flat_map(|strip| &strip.tiles).map(|tile| &tile.image);
    let (width, height) = images().fold((1, 1), |(w, h), image| (image.width().max(w), image.height().max(h)));
    let columns = strips.iter().map(|strip| strip.tiles.len() as u32).max().unwrap_or(0);
    let place = |index: u32, side: u32| GAP + index * (side + GAP);
    let mut sheet = RgbImage::from_pixel(place(columns, width), place(strips.len() as u32, height), [255; 3].into());
    for (row, strip) in (0..).zip(strips) {
        for (column, tile) in (0..).zip(&strip.tiles) {
            let cell = tile.image.resize(width, height, imageops::FilterType::Triangle).into_rgb8();
            imageops::replace(&mut sheet, &cell, place(column, width).into(), place(row, height).into());
        }
    }
    sheet.into()
}

pub fn png(image: &DynamicImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).expect("writing to memory cannot fail");
    file.into_inner()
}
