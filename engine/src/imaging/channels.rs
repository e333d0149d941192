//! Gradient channels: the one kernel behind finding, landmarks and recognition.

use std::f32::consts::SQRT_2;

use fearless_simd::{f32x8, prelude::*};

use super::{Patch, Point};
use crate::simd::vectorised;

pub const DESCRIPTOR_LEN: usize = 128;
/// A 4×4 grid of cells, row by row, each with 8 directions clockwise from the right.
pub type Descriptor = [[f32; 8]; 16];

/// Gradient strength in 8 directions, on a grid coarser than the patch that it came from.
#[derive(Clone, Debug)]
pub struct Channels {
    width: usize,
    height: usize,
    cells: Vec<[f32; 8]>,
    /// Patch pixels between grid points.
    step: f32,
    /// The patch coordinate of the first grid point.
    origin: f32,
}

impl Channels {
    /// Gradients are taken relative to the local brightness, so that shade matters little. Those
    /// from outside the picture are zero. The patch needs even sides of 4 or more.
    pub fn new(patch: &Patch) -> Self {
        let width = patch.width / 2 - 1;
        let height = patch.height / 2 - 1;
        let mut cells = vec![[0.0; 8]; width * height];
        let dark = 0.1 * patch.mean() + 2.0;
        vectorised!(simd => bin_gradients(simd, patch, dark, &mut cells));
        Self { width, height, cells, step: 2.0, origin: 2.0 }
    }

    /// Blurred by `sigma` patch pixels, keeping every `stride`th grid point each way.
    pub fn pooled(&self, sigma: f32, stride: usize) -> Self {
        let sigma = sigma / self.step;
        let radius = (2.2 * sigma).round().max(1.0) as usize;
        let bell = |tap: usize| (-0.5 * ((tap as f32 - radius as f32) / sigma).powi(2)).exp();
        let total: f32 = (0..=2 * radius).map(bell).sum();
        let taps: Vec<f32> = (0..=2 * radius).map(|tap| bell(tap) / total).collect();
        let width = self.width.div_ceil(stride);
        let height = self.height.div_ceil(stride);
        let mut cells = vec![[0.0; 8]; width * height];
        vectorised!(simd => self.blur(simd, &taps, stride, &mut cells));
        Self { width, height, cells, step: self.step * stride as f32, origin: self.origin }
    }

    /// The raw cells, `cell` patch pixels apart, around a point of the patch.
    pub fn describe(&self, centre: Point, cell: f32) -> Descriptor {
        let mut out = [[0.0; 8]; 16];
        let axis = |centre: f32, len: usize| {
            [-1.5f32, -0.5, 0.5, 1.5].map(|offset| {
                let at = (centre + offset * cell - self.origin) / self.step;
                let at = at.clamp(0.0, (len - 1) as f32);
                (at as usize, (at as usize + 1).min(len - 1), at - (at as usize) as f32)
            })
        };
        let columns = axis(centre.x, self.width);
        let rows = axis(centre.y, self.height);
        vectorised!(simd => {
            for (out, (top, bottom, down)) in out.chunks_exact_mut(4).zip(rows) {
                let top = self.row(top);
                let bottom = self.row(bottom);
                for (out, (left, right, across)) in out.iter_mut().zip(columns) {
                    let a = load(simd, &top[left]);
                    let b = load(simd, &top[right]);
                    let c = load(simd, &bottom[left]);
                    let d = load(simd, &bottom[right]);
                    let upper = (b - a).mul_add(across, a);
                    let lower = (d - c).mul_add(across, c);
                    (lower - upper).mul_add(down, upper).store_array(out);
                }
            }
        });
        out
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &[[f32; 8]] {
        &self.cells[y * self.width..][..self.width]
    }

    #[inline(always)]
    fn blur<S: Simd>(&self, simd: S, taps: &[f32], stride: usize, out: &mut [[f32; 8]]) {
        let radius = taps.len() / 2;
        let mut line = vec![[0.0; 8]; self.width + 2 * radius];
        for (y, out) in out.chunks_exact_mut(self.width.div_ceil(stride)).enumerate() {
            let sums = line[radius..][..self.width].as_flattened_mut();
            sums.fill(0.0);
            for (tap, &weight) in taps.iter().enumerate() {
                let source = (y * stride + tap).wrapping_sub(radius);
                if source < self.height {
                    for (sum, value) in sums.iter_mut().zip(self.row(source).as_flattened()) {
                        *sum += weight * value;
                    }
                }
            }
            for (out, window) in out.iter_mut().zip(line.windows(taps.len()).step_by(stride)) {
                let mut sum = f32x8::splat(simd, 0.0);
                for (cell, &weight) in window.iter().zip(taps) {
                    sum = load(simd, cell).mul_add(weight, sum);
                }
                sum.store_array(out);
            }
        }
    }
}

/// Divides by the sum and takes square roots, so that contrast drops out. The result has a length
/// of about 1, or less where the picture is flat.
pub fn normalise(descriptor: &mut Descriptor) {
    vectorised!(simd => {
        let mut sum = f32x8::splat(simd, 0.0);
        for cell in descriptor.iter() {
            sum += load(simd, cell);
        }
        let gain = 1.0 / (sum.reduce_sum() + 0.5);
        for value in descriptor.as_flattened_mut() {
            *value = (*value * gain).sqrt();
        }
    });
}

#[inline(always)]
fn load<S: Simd>(simd: S, cell: &[f32; 8]) -> f32x8<S> {
    f32x8::load_array_ref(simd, cell)
}

/// A gradient is the sum of its parts along the two nearest of the 8 directions. Each part is the
/// smaller of two linear forms in (x, y), where that is positive: no angle is needed.
const FORMS: [[f32; 8]; 4] = [
    [1.0, SQRT_2, 1.0, -SQRT_2, -1.0, -SQRT_2, 1.0, SQRT_2],
    [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, -1.0, 0.0],
    [1.0, 0.0, -1.0, 0.0, -1.0, 0.0, -1.0, 0.0],
    [-1.0, SQRT_2, 1.0, SQRT_2, -1.0, -SQRT_2, -1.0, -SQRT_2],
];

#[inline(always)]
fn bin_gradients<S: Simd>(simd: S, patch: &Patch, dark: f32, cells: &mut [[f32; 8]]) {
    let width = patch.width;
    let count = patch.levels.len() - 2 * patch.width - 2;
    let mut xs = vec![0.0; count + 2];
    let mut ys = vec![0.0; count + 2];
    sobel(&patch.levels, width, dark, &mut xs[..count], &mut ys[..count]);
    let ax = load(simd, &FORMS[0]);
    let ay = load(simd, &FORMS[1]);
    let bx = load(simd, &FORMS[2]);
    let by = load(simd, &FORMS[3]);
    let rows = xs.chunks_exact_mut(width).zip(ys.chunks_exact_mut(width));
    for (y, (xs, ys)) in rows.enumerate() {
        let inside = &patch.inside[y + 1];
        for row in [&mut *xs, &mut *ys] {
            if inside.len() < width {
                row[..inside.start].fill(0.0);
                row[inside.end.saturating_sub(2)..].fill(0.0);
            }
        }
        let cells = &mut cells[y / 2 * (width / 2 - 1)..][..width / 2 - 1];
        let pairs = xs.as_chunks::<2>().0.iter().zip(ys.as_chunks::<2>().0);
        for (cell, (xs, ys)) in cells.iter_mut().zip(pairs) {
            let mut sum = load(simd, cell);
            for (&x, &y) in xs.iter().zip(ys) {
                sum += ax.mul_add(x, ay * y).min(bx.mul_add(x, by * y)).max(0.0);
            }
            sum.store_array(cell);
        }
    }
}

/// Output `i` is centred on input `i + width + 1`, and its length is the square root of the contrast.
#[inline(always)]
fn sobel(levels: &[f32], width: usize, dark: f32, xs: &mut [f32], ys: &mut [f32]) {
    let count = xs.len();
    let at = |x: usize, y: usize| &levels[y * width + x..][..count];
    let [nw, n, ne] = [at(0, 0), at(1, 0), at(2, 0)];
    let [w, c, e] = [at(0, 1), at(1, 1), at(2, 1)];
    let [sw, s, se] = [at(0, 2), at(1, 2), at(2, 2)];
    let ys = &mut ys[..count];
    for i in 0..count {
        let left = nw[i] + 2.0 * w[i] + sw[i];
        let right = ne[i] + 2.0 * e[i] + se[i];
        let above = nw[i] + 2.0 * n[i] + ne[i];
        let below = sw[i] + 2.0 * s[i] + se[i];
        let x = right - left;
        let y = below - above;
        let brightness = (left + right + 4.0 * c[i] + 2.0 * (n[i] + s[i])) / 16.0 + dark;
        let gain = 1.0 / (((x * x + y * y).sqrt() + 1.5) * brightness).sqrt();
        xs[i] = x * gain;
        ys[i] = y * gain;
    }
}
