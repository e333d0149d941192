//! Turk and Pentland's search: slide a window over the picture, and score each place by its distance
//! from face space.
//!
//! The plain distance is least on flat walls and hard edges, which a few smooth eigenfaces rebuild
//! almost exactly. So a window must have some contrast, its lighting and contrast are taken
//! out, and its distance from the mean face within the space counts too.

use std::f32::consts::PI;

use nalgebra::DVector;
use rayon::prelude::*;

use super::{Likeness, Model};
use crate::face::Bounds;
use crate::imaging::{Grey, Patch, Pyramid, upright};
use crate::subspace::algebra::{eigen, gram, orthonormal, product, view};
use crate::subspace::{FitError, Matrix, column, dot};

/// Windows are compared at no more than this many pixels a side.
const SIDE: usize = 28;
/// A window whose grey levels vary less than this, once its lighting is taken out, is a wall.
const LEAST_CONTRAST: f32 = 3.0;
/// A window that correlates less than this with the mean face is not scored.
const LEAST_CORRELATION: f32 = 0.25;
/// Along a component of this variance, a step counts half as much as a step out of face space.
const NOISE: f32 = 0.02;
/// Waves of up to this many half periods, across and down together, count as lighting.
const LIGHTING_ORDER: usize = 5;
/// Two finds that share this much of the smaller overlap.
const OVERLAP: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Find {
    pub bounds: Bounds,
    /// Lower is more like a face.
    pub distance: f32,
}

pub struct FaceSpace {
    /// The model's window, in a picture's pixels at scale 1.
    window: (f32, f32),
    /// The size at which windows are compared.
    size: (usize, usize),
    /// What each window is multiplied by: the mean face, the axes of face space, then any lighting patterns.
    patterns: Matrix,
    /// The mean face's products with itself and with each axis.
    centre: Vec<f32>,
    /// How much of a step along each axis is forgiven.
    leeway: Vec<f32>,
    is_plain: bool,
}

impl FaceSpace {
    /// With `plain`, the score is the bare mean squared distance in grey levels, traps and all.
    pub fn of(model: &Model, plain: bool) -> Result<Self, FitError> {
        let Likeness { size: full, map, variances } = model.likeness().ok_or(FitError::NoComponents)?;
        let height = model.recipe().size.1 as f32;
        let window = (height * full.0 as f32 / full.1 as f32, height);
        let shrink = (full.0.max(full.1) as f32 / SIDE as f32).max(1.0);
        let size = (((full.0 as f32 / shrink) as usize).max(2), ((full.1 as f32 / shrink) as usize).max(2));
        let weights: Vec<_> = (0..map.outputs()).map(|pixel| map.weights(pixel)).collect();
        let mode = |k: usize| reduced(weights.iter().map(|row| row[k]).collect(), *full, size) * variances[k].sqrt();
        let mut modes = Matrix::from_columns(&Vec::from_iter((0..map.inputs()).map(mode)));
        let mut mean = reduced(map.apply(&vec![0.0; map.inputs()]), *full, size);
        let lighting = if plain { Matrix::zeros(mean.len(), 0) } else { lighting(size) };
        if !plain {
            mean -= &lighting * lighting.tr_mul(&mean);
            modes -= &lighting * lighting.tr_mul(&modes);
            let typical_length = (mean.norm_squared() + modes.norm_squared()).sqrt().max(1e-6);
            (mean, modes) = (mean / typical_length, modes / typical_length);
        }
        let (spreads, turn) = eigen(&gram(view(&modes).transpose()))?;
        let count = spreads.iter().take_while(|&&spread| spread > 1e-5 * spreads[0]).count();
        let axes = orthonormal(&(modes * turn.columns(0, count)));
        let leeway =
            spreads[..count].iter().map(|spread| if plain { 1.0 } else { spread / (spread + NOISE) }).collect();
        let patterns = Matrix::from_vec(
            mean.len(),
            1 + count + lighting.ncols(),
            [mean.as_slice(), axes.as_slice(), lighting.as_slice()].concat(),
        );
        let centre = (0..=count).map(|k| dot(column(&patterns, k), mean.as_slice())).collect();
        Ok(Self { window, size, patterns, centre, leeway, is_plain: plain })
    }

    /// The width and height of the window at scale 1.
    pub fn window(&self) -> (f32, f32) {
        self.window
    }

    /// How many places a search at this scale looks at.
    pub fn places(&self, picture: &Grey, scale: f32) -> usize {
        let (width, height) = self.level(picture, scale);
        (width.saturating_sub(self.size.0 - 1)).saturating_mul(height.saturating_sub(self.size.1 - 1))
    }

    /// The best `count` places that do not overlap, best first. Scales multiply the window.
    pub fn search(&self, picture: &Pyramid, scales: &[f32], count: usize) -> Vec<Find> {
        let usable = scales.iter().filter(|&&scale| self.places(picture.base(), scale) > 0);
        let mut finds: Vec<_> = usable.flat_map(|&scale| self.scan(picture, scale)).collect();
        finds.par_sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut kept: Vec<Find> = Vec::new();
        for find in finds {
            if kept.len() < count && kept.iter().all(|other| other.bounds.overlap(&find.bounds) < OVERLAP) {
                kept.push(find);
            }
        }
        kept
    }

    /// The picture's pixels to one of the window's.
    fn step(&self, scale: f32) -> f32 {
        scale * self.window.1 / self.size.1 as f32
    }

    fn level(&self, picture: &Grey, scale: f32) -> (usize, usize) {
        [picture.width(), picture.height()].map(|side| (side as f32 / self.step(scale) + 0.01) as usize).into()
    }

    /// The places that beat their neighbours in the row.
    fn scan(&self, picture: &Pyramid, scale: f32) -> Vec<Find> {
        let step = self.step(scale);
        let (width, height) = self.level(picture.base(), scale);
        let level = Patch::warp(picture, &upright(0.0, 0.0, step), width, height);
        let row = |top: usize| {
            let scored = self.score_row(&level, top);
            let is_least =
                |&n: &usize| scored[n.saturating_sub(1)..].iter().take(3).all(|other| other.1 >= scored[n].1);
            let find = |n: usize| {
                let x = scored[n].0 as f32;
                let y = top as f32;
                let width = self.size.0 as f32;
                let height = self.size.1 as f32;
                Find { bounds: Bounds { x, y, width, height }.scaled(step), distance: scored[n].1 }
            };
            Vec::from_iter((0..scored.len()).filter(is_least).map(find))
        };
        (0..=height - self.size.1).into_par_iter().flat_map_iter(row).collect()
    }

    /// The left edge and the distance of each window that is worth scoring.
    fn score_row(&self, level: &Patch, top: usize) -> Vec<(usize, f32)> {
        let count = level.width - self.size.0 + 1;
        let len = self.patterns.nrows();
        let mut windows = Vec::with_capacity(count * len);
        for left in 0..count {
            (top..top + self.size.1)
                .for_each(|y| windows.extend_from_slice(&level.levels[y * level.width + left..][..self.size.0]));
        }
        let windows = Matrix::from_vec(len, count, windows);
        let products = product(view(&self.patterns).transpose(), view(&windows));
        (0..count)
            .filter_map(|left| Some((left, self.distance(column(&windows, left), column(&products, left))?)))
            .collect()
    }

    /// From a window's products with the patterns. `None` if it is flat, or nothing like a face.
    fn distance(&self, window: &[f32], products: &[f32]) -> Option<f32> {
        let (face, lighting) = products.split_at(self.centre.len());
        let len = window.len() as f32;
        let squares = dot(window, window) - dot(lighting, lighting);
        let gain = if self.is_plain { 1.0 } else { squares.sqrt().recip() };
        let is_worthy =
            squares >= LEAST_CONTRAST.powi(2) * len && gain * face[0] >= LEAST_CORRELATION * self.centre[0].sqrt();
        (self.is_plain || is_worthy).then(|| {
            let steps = face.iter().zip(&self.centre).skip(1).map(|(product, centre)| gain * product - centre);
            let forgiven: f32 = steps.zip(&self.leeway).map(|(step, share)| share * step * step).sum();
            let from_mean = gain * gain * squares - 2.0 * gain * face[0] + self.centre[0];
            (from_mean - forgiven).max(0.0) / if self.is_plain { len } else { 1.0 }
        })
    }
}

/// The slowest cosine waves over a window, orthonormal. They hold most of a shadow or an edge, and little of a face.
fn lighting((width, height): (usize, usize)) -> Matrix {
    let waves = (0..=LIGHTING_ORDER).flat_map(|across| (0..=LIGHTING_ORDER - across).map(move |down| (across, down)));
    let waves: Vec<_> = waves.filter(|&(across, down)| across < width / 2 && down < height / 2).collect();
    let wave = |halves: usize, at: usize, len: usize| (PI * halves as f32 * (at as f32 + 0.5) / len as f32).cos();
    let level =
        |pixel: usize, k: usize| wave(waves[k].0, pixel % width, width) * wave(waves[k].1, pixel / width, height);
    orthonormal(&Matrix::from_fn(width * height, waves.len(), level))
}

/// Resamples signed values, averaging as it shrinks.
fn reduced(values: Vec<f32>, from: (usize, usize), to: (usize, usize)) -> DVector<f32> {
    let shares = |from: usize, to: usize| {
        let step = from as f32 / to as f32;
        let share = |new: f32, old: f32| (((new + 1.0) * step).min(old + 1.0) - (new * step).max(old)).max(0.0) / step;
        Matrix::from_fn(to, from, |new, old| share(new as f32, old as f32))
    };
    let picture = shares(from.0, to.0) * Matrix::from_vec(from.0, from.1, values) * shares(from.1, to.1).transpose();
    DVector::from_column_slice(picture.as_slice())
}
