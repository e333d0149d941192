//! Turk and Pentland's search: slide a window over the picture, and score each place by its distance
//! from face space.
//!
//! The plain distance is least on flat walls and hard edges, which a few smooth eigenfaces rebuild
//! almost exactly. So a window must have some contrast, its brightness, slope and contrast are taken
//! out, and its distance from the mean face within the space counts too.

use nalgebra::DVector;
use rayon::prelude::*;

use super::{Likeness, Model};
use crate::face::Bounds;
use crate::imaging::{Grey, Patch, Pyramid, upright};
use crate::subspace::algebra::{eigen, gram, orthonormal, product, view};
use crate::subspace::{FitError, Matrix, column, dot};

/// Windows are compared at no more than this many pixels a side.
const SIDE: usize = 28;
/// A window whose grey levels stray less than this from a plane is a wall.
const LEAST_CONTRAST: f32 = 4.0;
/// A window that correlates less than this with the mean face is not scored.
const LEAST_CORRELATION: f32 = 0.25;
/// Along a component of this variance, a step counts half as much as a step out of face space.
const NOISE: f32 = 0.02;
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
    /// Orthonormal patterns that are taken out of each window; none in the plain search.
    lighting: Option<Matrix>,
    mean: DVector<f32>,
    axes: Matrix,
    /// How much of a step along each axis is forgiven.
    leeway: Vec<f32>,
}

impl FaceSpace {
    /// With `plain`, the score is the bare mean squared distance in grey levels, traps and all.
    pub fn of(model: &Model, plain: bool) -> Result<Self, FitError> {
        let Likeness { size: full, map, variances } = model.likeness();
        let height = model.recipe().size.1 as f32;
        let window = (height * full.0 as f32 / full.1 as f32, height);
        let shrink = (full.0.max(full.1) as f32 / SIDE as f32).max(1.0);
        let size = (((full.0 as f32 / shrink) as usize).max(2), ((full.1 as f32 / shrink) as usize).max(2));
        let weights: Vec<_> = (0..map.outputs()).map(|pixel| map.weights(pixel)).collect();
        let mode = |k: usize| reduced(weights.iter().map(|row| row[k]).collect(), *full, size) * variances[k].sqrt();
        let mut modes = Matrix::from_columns(&Vec::from_iter((0..map.inputs()).map(mode)));
        let mut mean = reduced(map.apply(&vec![0.0; map.inputs()]), *full, size);
        let ramps = Matrix::from_fn(mean.len(), 3, |pixel, k| [1, pixel % size.0, pixel / size.0][k] as f32);
        let lighting = (!plain).then(|| orthonormal(&ramps));
        if let Some(lighting) = &lighting {
            mean -= lighting * lighting.tr_mul(&mean);
            modes -= lighting * lighting.tr_mul(&modes);
            let typical_length = (mean.norm_squared() + modes.norm_squared()).sqrt().max(1e-6);
            (mean, modes) = (mean / typical_length, modes / typical_length);
        }
        let (spreads, turn) = eigen(&gram(view(&modes).transpose()))?;
        let axes = orthonormal(&(modes * turn));
        let leeway = spreads.iter().map(|spread| if plain { 1.0 } else { spread / (spread + NOISE) }).collect();
        Ok(Self { window, size, lighting, mean, axes, leeway })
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
        let (step, (width, height)) = (self.step(scale), self.level(picture.base(), scale));
        let level = Patch::warp(picture, &upright(0.0, 0.0, step), width, height);
        let row = |top: usize| {
            let scored = self.score_row(&level, top);
            let is_least =
                |&n: &usize| scored[n.saturating_sub(1)..].iter().take(3).all(|other| other.1 >= scored[n].1);
            let find = |n: usize| {
                let (x, y, width, height) = (scored[n].0 as f32, top as f32, self.size.0 as f32, self.size.1 as f32);
                Find { bounds: Bounds { x, y, width, height }.scaled(step), distance: scored[n].1 }
            };
            Vec::from_iter((0..scored.len()).filter(is_least).map(find))
        };
        (0..=height - self.size.1).into_par_iter().flat_map_iter(row).collect()
    }

    /// The left edge and the distance of each window that is worth scoring.
    fn score_row(&self, level: &Patch, top: usize) -> Vec<(usize, f32)> {
        let (mut lefts, mut offsets, mut window) = (Vec::new(), Vec::new(), Vec::new());
        let least_likeness = LEAST_CORRELATION * self.mean.norm();
        for left in 0..=level.width - self.size.0 {
            window.clear();
            (top..top + self.size.1)
                .for_each(|y| window.extend(&level.levels[y * level.width + left..][..self.size.0]));
            let is_worthy =
                |lighting| normalise(&mut window, lighting) && dot(&window, self.mean.as_slice()) >= least_likeness;
            if self.lighting.as_ref().is_none_or(is_worthy) {
                lefts.push(left);
                offsets.extend(window.iter().zip(self.mean.as_slice()).map(|(level, mean)| level - mean));
            }
        }
        let offsets = Matrix::from_vec(self.mean.len(), lefts.len(), offsets);
        let steps = product(view(&self.axes).transpose(), view(&offsets));
        let unit = if self.lighting.is_some() { 1.0 } else { self.mean.len() as f32 };
        let distance = |n: usize| {
            let forgiven: f32 =
                column(&steps, n).iter().zip(&self.leeway).map(|(step, share)| share * step * step).sum();
            (dot(column(&offsets, n), column(&offsets, n)) - forgiven).max(0.0) / unit
        };
        lefts.iter().enumerate().map(|(n, &left)| (left, distance(n))).collect()
    }
}

/// Takes the lighting out and scales to length 1. False if too little is left.
fn normalise(window: &mut [f32], lighting: &Matrix) -> bool {
    for pattern in lighting.as_slice().chunks_exact(window.len()) {
        let amount = dot(window, pattern);
        window.iter_mut().zip(pattern).for_each(|(level, part)| *level -= amount * part);
    }
    let length = dot(window, window).sqrt();
    let gain = length.max(1e-6).recip();
    window.iter_mut().for_each(|level| *level *= gain);
    length >= LEAST_CONTRAST * (window.len() as f32).sqrt()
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
