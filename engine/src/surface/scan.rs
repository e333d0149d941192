//! A range scan: a depth for each pixel, and the lens that turns those into points.

use std::io::Cursor;
use std::ops::RangeInclusive;

use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageFormat, Luma};
use nalgebra::Vector3;

use super::Point3;
use super::clean::{self, Readings};
use crate::imaging::{DecodeError, Grey, Point, decode_colour, pixel_count};

pub const MAX_SCAN_PIXELS: u64 = 4_200_000;
/// Those that a depth camera may have, in pixels.
pub const FOCAL_LENGTHS: RangeInclusive<f32> = 100.0..=5000.0;
/// A finer scan is reduced by a whole factor, to a focal length of no less than this.
const ENOUGH_FOCAL_LENGTH: f32 = 300.0;
/// Neighbours further apart in depth than this lie on different surfaces.
const CLIFF: f32 = 40.0;
const NOT_A_SCAN: DecodeError = DecodeError::WrongKind(
    "this model takes depth scans, not photos: send a 16-bit grey PNG or PGM in millimetres, of at most 4 megapixels",
);

/// A pinhole camera, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub focal_length: f32,
    pub centre: Point,
}

impl Lens {
    pub fn project(&self, point: &Point3) -> Point {
        self.centre + point.coords.xy() * (self.focal_length / point.z)
    }

    pub fn lift(&self, pixel: Point, depth: f32) -> Point3 {
        ((pixel - self.centre) * (depth / self.focal_length)).push(depth).into()
    }
}

#[derive(Debug)]
pub struct Scan {
    readings: Readings,
    /// The readings, cleaned and smoothed; 0 where there is none.
    depths: Vec<f32>,
    /// Whether a pixel and those to its right and below it have readings, with no cliff between them.
    is_even: Vec<bool>,
    lens: Lens,
    /// The file's pixels to one of ours, each way.
    pub shrink: usize,
    /// In the file's pixels.
    pub size: (usize, usize),
}

impl Scan {
    /// Reads 16-bit millimetres, with 0 for no reading. The optical axis goes through `centre`, or
    /// else through the middle of the picture.
    pub fn decode(file: &[u8], focal_length: f32, centre: Option<Point>) -> Result<Self, DecodeError> {
        if !FOCAL_LENGTHS.contains(&focal_length) {
            return Err(DecodeError::WrongKind("the focal length must be 100 to 5000 pixels"));
        }
        let readings = millimetres(file)?;
        let (width, height) = readings.dimensions();
        let centre = centre.unwrap_or(Point::new(width as f32, height as f32) / 2.0);
        let shrink = ((focal_length / ENOUGH_FOCAL_LENGTH) as u32).clamp(1, width.min(height));
        let readings = if shrink > 1 { clean::reduced(&readings, shrink) } else { readings };
        let depths = clean::smoothed(&clean::mended(&readings));
        Ok(Self {
            is_even: even(&depths, readings.width() as usize),
            depths,
            readings,
            lens: Lens { focal_length: focal_length / shrink as f32, centre: centre / shrink as f32 },
            shrink: shrink as usize,
            size: (width as usize, height as usize),
        })
    }

    pub fn width(&self) -> usize {
        self.readings.width() as usize
    }

    pub fn height(&self) -> usize {
        self.readings.height() as usize
    }

    pub fn lens(&self) -> Lens {
        self.lens
    }

    /// `None` outside the scan, and where there is no reading.
    pub fn depth(&self, x: isize, y: isize) -> Option<f32> {
        let is_inside = (x as usize) < self.width() && (y as usize) < self.height();
        is_inside.then(|| self.depths[y as usize * self.width() + x as usize]).filter(|&depth| depth > 0.0)
    }

    pub fn point(&self, x: isize, y: isize) -> Option<Point3> {
        Some(self.lens.lift(Point::new(x as f32 + 0.5, y as f32 + 0.5), self.depth(x, y)?))
    }

    /// Of unit length, toward the camera.
    pub fn normal(&self, x: isize, y: isize) -> Option<Vector3<f32>> {
        let here = self.point(x, y)?;
        let near = |x, y| self.point(x, y).filter(|point| (point.z - here.z).abs() < CLIFF).unwrap_or(here);
        (near(x, y + 1) - near(x, y - 1)).cross(&(near(x + 1, y) - near(x - 1, y))).try_normalize(1e-6)
    }

    /// The pixel that a point is seen in. It may lie outside the scan, but by little.
    pub(super) fn pixel_of(&self, point: &Point3) -> (isize, isize) {
        let at = self.lens.project(point);
        let whole = |at: f32, len: usize| (at.clamp(-1.0, len as f32) + 1.0) as isize - 1;
        (whole(at.x, self.width()), whole(at.y, self.height()))
    }

    /// Between pixels, on the ray through a point. `None` beside a gap or a cliff.
    #[inline]
    pub(super) fn depth_toward(&self, point: &Point3) -> Option<f32> {
        let at = self.lens.project(point) - nalgebra::Vector2::repeat(0.5);
        let x = at.x as u32;
        let y = at.y as u32;
        let width = self.width();
        let index = y as usize * width + x as usize;
        if !(at.x >= 0.0 && at.y >= 0.0 && x < self.readings.width() && *self.is_even.get(index)?) {
            return None;
        }
        let &[a, b] = self.depths[index..].first_chunk()?;
        let &[c, d] = self.depths[index + width..].first_chunk()?;
        let across = at.x - x as f32;
        let down = at.y - y as f32;
        let upper = a + across * (b - a);
        let lower = c + across * (d - c);
        Some(upper + down * (lower - upper))
    }

    /// The columns and rows that can see a ball.
    pub(super) fn window(&self, centre: &Point3, radius: f32) -> [std::ops::Range<isize>; 2] {
        let at = self.lens.project(centre);
        let reach = radius * self.lens.focal_length / centre.z.max(radius);
        [(at.x, self.width()), (at.y, self.height())].map(|(at, len)| {
            let first = ((at - reach) as isize).clamp(0, len as isize - 1);
            first..((at + reach) as isize).clamp(first + 1, len as isize)
        })
    }

    /// The raw readings that lie in a ball, as a 16-bit PNG, and the lens that goes with them.
    pub fn cut(&self, centre: &Point3, radius: f32) -> (Vec<u8>, Lens) {
        let [columns, rows] = self.window(centre, radius);
        let kept = Readings::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let x = columns.start as u32 + x;
            let y = rows.start as u32 + y;
            let reading = self.readings[(x, y)];
            let point = self.lens.lift(Point::new(x as f32, y as f32), reading[0].into());
            if (point - centre).norm() < radius { reading } else { Luma([0]) }
        });
        let corner = nalgebra::Vector2::new(columns.start as f32, rows.start as f32);
        (to_png(&kept), Lens { centre: self.lens.centre - corner, ..self.lens })
    }

    /// As a 16-bit PNG, without the readings at some pixels, to try how much of a face can be spared.
    pub(super) fn without(&self, is_missing: impl Fn(Point) -> bool) -> Vec<u8> {
        let mut readings = self.readings.clone();
        let missing = readings.enumerate_pixels_mut().filter(|&(x, y, _)| is_missing(Point::new(x as f32, y as f32)));
        missing.for_each(|(.., reading)| *reading = Luma([0]));
        to_png(&readings)
    }

    /// The surface as if lit from the camera, for people to look at.
    pub fn shaded(&self) -> Grey {
        let light = |x, y| self.normal(x as isize, y as isize).map_or(0, |normal| (-230.0 * normal.z) as u8);
        Grey::from_fn(self.width(), self.height(), light)
    }
}

pub(super) fn to_png(readings: &Readings) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    readings.write_to(&mut file, ImageFormat::Png).expect("writing to memory cannot fail");
    file.into_inner()
}

fn even(depths: &[f32], width: usize) -> Vec<bool> {
    let is_even = |(n, (upper, lower)): (usize, (&[f32], &[f32]))| {
        let corners = nalgebra::Vector4::new(upper[0], upper[1], lower[0], lower[1]);
        (n + 1) % width > 0 && corners.min() > 0.0 && corners.max() - corners.min() < CLIFF
    };
    depths.windows(2).zip(depths[width..].windows(2)).enumerate().map(is_even).collect()
}

fn millimetres(file: &[u8]) -> Result<Readings, DecodeError> {
    let format = image::guess_format(file).ok();
    if pixel_count(file)? > MAX_SCAN_PIXELS || !matches!(format, Some(ImageFormat::Png | ImageFormat::Pnm)) {
        return Err(NOT_A_SCAN);
    }
    let DynamicImage::ImageLuma16(mut readings) = decode_colour(file)? else { return Err(NOT_A_SCAN) };
    if let Ok(pgm) = PnmDecoder::new(Cursor::new(file)) {
        // The decoder stretches the header's greatest value to 65535, as suits a photo.
        let stretch = 65535.0 / f64::from(pgm.header().maximal_sample());
        readings.iter_mut().for_each(|reading| *reading = (f64::from(*reading) / stretch).round() as u16);
    }
    Ok(readings)
}
