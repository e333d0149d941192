use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::{Grey, Point, Pyramid, Similarity};
use crate::simd::vectorised;

/// A piece of a picture, resampled. Beyond the picture, its edge repeats.
#[derive(Clone, Debug)]
pub struct Patch {
    pub width: usize,
    pub height: usize,
    /// Grey levels, row by row.
    pub levels: Vec<f32>,
    /// For each row, the columns that lie inside the picture.
    pub inside: Vec<Range<usize>>,
}

impl Patch {
    /// Samples bilinearly; `to_picture` maps the patch's coordinates to the picture's.
    pub fn warp(picture: &Pyramid, to_picture: &Similarity, width: usize, height: usize) -> Self {
        let (source, shrink) = picture.level_for(to_picture.scaling());
        let step = to_picture * nalgebra::Vector2::x() / shrink;
        let start = |y: usize| to_picture * Point::new(0.5, y as f32 + 0.5) / shrink;
        let mut levels = vec![f32::from(source.pixels()[0]); width * height];
        if source.shorter_side() > 1 {
            let lines: Vec<_> = (0..height).map(start).collect();
            vectorised!(simd => sample(simd, source, &lines, step.into(), &mut levels));
        }
        let inside = (0..height).map(|y| {
            let across = span(start(y).x, step.x, source.width() as f32);
            let down = span(start(y).y, step.y, source.height() as f32);
            let end = (across.end.min(down.end) as usize).min(width);
            (across.start.max(down.start).ceil() as usize).min(end)..end
        });
        Self { width, height, levels, inside: inside.collect() }
    }

    pub fn to_grey(&self) -> Grey {
        Grey::from_levels(self.width, self.height, &self.levels)
    }

    /// Bilinear, with the edge repeating.
    pub fn at(&self, point: Point) -> f32 {
        let axis = |at: f32, len: usize| {
            let at = (at - 0.5).clamp(0.0, (len - 1) as f32);
            (at as usize, (at as usize + 1).min(len - 1), at.fract())
        };
        let (left, right, across) = axis(point.x, self.width);
        let (top, bottom, down) = axis(point.y, self.height);
        let along = |y: usize| {
            self.levels[y * self.width + left] * (1.0 - across) + self.levels[y * self.width + right] * across
        };
        along(top) * (1.0 - down) + along(bottom) * down
    }

    /// The grey levels that come from inside the picture.
    pub fn seen(&self) -> impl Iterator<Item = &[f32]> {
        self.levels.chunks_exact(self.width).zip(&self.inside).map(|(row, span)| &row[span.clone()])
    }

    /// The mean grey level of the part inside the picture, or 0 if there is none.
    pub fn mean(&self) -> f32 {
        let count: usize = self.inside.iter().map(Range::len).sum();
        let sum: u32 = vectorised!(_ => {
            // Whole numbers, because a float sum may not be reordered and so does not vectorise.
            let whole = |level: &f32| (level + 8_388_608.0).to_bits() & 0x1ff;
            self.seen().map(|row| row.iter().map(whole).sum::<u32>()).sum()
        });
        sum as f32 / count.max(1) as f32
    }
}

/// The values of `n` for which `start + n * step` lies between 0 and `limit`; the end is exclusive.
fn span(start: f32, step: f32, limit: f32) -> Range<f32> {
    let step = if step.abs() < 1e-9 { 1e-9 } else { step };
    let enters = -start / step;
    let leaves = (limit - start) / step;
    enters.min(leaves)..enters.max(leaves) + 1.0
}

/// Works a row at a time in three passes, since the middle one is scalar.
#[inline(always)]
fn sample<S: Simd>(simd: S, source: &Grey, lines: &[Point], step: [f32; 2], out: &mut [f32]) {
    let pixels = source.pixels();
    let stride = source.width();
    let width = out.len() / lines.len().max(1);
    let blocks = width.div_ceil(16);
    let mut offsets = vec![[0i32; 16]; blocks];
    let mut corners = vec![[0u32; 16]; blocks];
    let mut fractions = vec![[[0f32; 16]; 2]; blocks];
    let mut row = vec![[0f32; 16]; blocks];
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    let last = [stride as f32 - 1.0, source.height() as f32 - 1.0];
    for (line, out) in lines.iter().zip(out.chunks_exact_mut(width.max(1))) {
        for (block, (offset, fraction)) in offsets.iter_mut().zip(&mut fractions).enumerate() {
            let column = lanes + (16 * block) as f32;
            let x = column.mul_add(step[0], line.x - 0.5).max(0.0).min(last[0]);
            let y = column.mul_add(step[1], line.y - 0.5).max(0.0).min(last[1]);
            let left: i32x16<S> = x.min(last[0] - 1.0).to_int();
            let top: i32x16<S> = y.min(last[1] - 1.0).to_int();
            (top * stride as i32 + left).store_array(offset);
            (x - left.to_float::<f32x16<S>>()).store_array(&mut fraction[0]);
            (y - top.to_float::<f32x16<S>>()).store_array(&mut fraction[1]);
        }
        let fetches = corners.as_flattened_mut().iter_mut().zip(&offsets.as_flattened()[..width]);
        for (corner, &offset) in fetches {
            let at = (offset as u32 as usize).min(pixels.len() - stride - 2);
            let near = &pixels[at..at + stride + 2];
            let upper = u16::from_le_bytes([near[0], near[1]]);
            let lower = u16::from_le_bytes([near[stride], near[stride + 1]]);
            *corner = u32::from(upper) | u32::from(lower) << 16;
        }
        for ((out, corner), [x, y]) in row.iter_mut().zip(&corners).zip(&fractions) {
            let corner = u32x16::load_array_ref(simd, corner);
            let [a, b, c, d] = [corner, corner >> 8, corner >> 16, corner >> 24];
            let a: f32x16<S> = (a & 255).cast_signed().to_float();
            let b: f32x16<S> = (b & 255).cast_signed().to_float();
            let c: f32x16<S> = (c & 255).cast_signed().to_float();
            let d: f32x16<S> = d.cast_signed().to_float();
            let x = f32x16::load_array_ref(simd, x);
            let y = f32x16::load_array_ref(simd, y);
            let upper = (b - a).mul_add(x, a);
            let lower = (d - c).mul_add(x, c);
            (lower - upper).mul_add(y, upper).store_array(out);
        }
        out.copy_from_slice(&row.as_flattened()[..width]);
    }
}
