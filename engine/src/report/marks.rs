//! Boxes drawn on a photo.

use image::{RgbImage, imageops};

use crate::face::Bounds;

/// Green on a dark edge, which shows on any background. The boxes must lie inside the picture.
pub fn mark(picture: &mut RgbImage, boxes: impl IntoIterator<Item = Bounds>) {
    let thickness = (picture.width().max(picture.height()) / 400).max(2);
    for Bounds { x, y, width, height } in boxes {
        let left = x as i64;
        let top = y as i64;
        let right = (x + width) as i64;
        let bottom = (y + height) as i64;
        for (pen, colour) in [(thickness + 2, [0, 40, 10]), (thickness, [40, 230, 100])] {
            let line = |width: u32, height: u32| RgbImage::from_pixel(width + pen, height + pen, colour.into());
            let across = line(width as u32, 0);
            let down = line(0, height as u32);
            let half = i64::from(pen / 2);
            for (line, x, y) in [(&across, left, top), (&across, left, bottom), (&down, left, top), (&down, right, top)]
            {
                imageops::replace(picture, line, x - half, y - half);
            }
        }
    }
}
