//! What a depth model knows of faces at large: their mean, and how they vary about it. With that,
//! the part of a face that a scan shows says what the rest is like.

use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grid::{CELLS, FACE};
use super::unroll::Unrolled;
use super::{Head, Relief, Template};
use crate::subspace::{FitError, Linear, Partial, Ridge, columns};

const COMPONENTS: usize = 100;
/// In millimetres. Neighbouring cells err together, so this is more than any one of them does.
const NOISE: f32 = 3.0;
/// A cell this far from the fitted face counts a quarter as much.
const STRAY: f32 = 5.0;
/// At this weight a cell is half reading and half fitted face.
const HALF_TRUSTED: f32 = 0.1;
/// Below this likeness a head is too often a wrong fit to learn from.
const SOUND: f32 = 0.25;
const ROUNDS: usize = 3;

#[derive(Debug, Serialize, Deserialize)]
pub struct Atlas {
    /// Of the mean face, for each cell of the grid.
    radii: Vec<f32>,
    /// Of the offsets from those, over the cells of the face.
    variation: Partial,
    /// From a head's turn to the offsets that any face shows at it: a camera misreads slanted skin.
    slant: Linear,
    #[serde(skip)]
    template: OnceLock<Template>,
}

impl Atlas {
    /// Also gives the heads as the new mean face finds them.
    pub fn learn(heads: &[&Head]) -> Result<(Self, Vec<Head>), FitError> {
        let mut template = mean_face(heads, Template::plain());
        for _ in 1..ROUNDS {
            template = mean_face(heads, &template);
        }
        let heads: Vec<_> = heads.par_iter().map(|head| template.find_again(head)).collect();
        let seen = unroll_sound(&Vec::from_iter(&heads), &template);
        // Expectation maximisation: what was not seen starts at the mean, and each fit fills it in for the next.
        let fit = |faces: Vec<Vec<f32>>| Partial::fit(&columns(&faces), COMPONENTS, NOISE);
        let mut variation = fit(seen.iter().map(|face| on_face(&face.offsets)).collect())?;
        for _ in 0..ROUNDS {
            variation = fit(seen.par_iter().map(|face| complete(&variation, face, 1)).collect())?;
        }
        let slant = slant(&variation, &seen)?;
        Ok((Self { radii: template.radii.clone(), variation, slant, template: template.into() }, heads))
    }

    /// Whether a head is surely enough a face, well aligned, to learn from.
    pub fn trusts(head: &Head) -> bool {
        head.likeness >= SOUND
    }

    pub fn is_consistent(&self) -> bool {
        self.radii.len() == CELLS
            && self.radii.iter().all(|radius| (1.0..300.0).contains(radius))
            && self.variation.takes(FACE.len())
            && self.slant.takes(terms((0.0, 0.0)).len())
            && self.slant.outputs() == FACE.len()
    }

    pub fn template(&self) -> &Template {
        self.template.get_or_init(|| Template::new(self.radii.clone()))
    }

    /// The whole face, fitted to the points that were seen.
    pub fn relief(&self, head: &Head) -> Relief {
        let seen = Unrolled::of(head, self.template());
        let mut radii = self.radii.clone();
        let mut offsets = vec![0.0; CELLS];
        let usual = self.slant.apply(&terms(seen.turn));
        for ((&cell, offset), usual) in FACE.iter().zip(complete(&self.variation, &seen, 2)).zip(usual) {
            offsets[cell] = offset - usual;
            radii[cell] += offsets[cell];
        }
        Relief { radii, offsets, is_seen: seen.weights.iter().map(|&weight| weight > HALF_TRUSTED).collect() }
    }
}

/// The heads that can be trusted, and their mirror images.
fn unroll_sound(heads: &[&Head], template: &Template) -> Vec<Unrolled> {
    let faces = heads.par_iter().filter(|head| Atlas::trusts(head)).map(|head| Unrolled::of(head, template));
    faces.flat_map_iter(|face| [face.mirrored(), face]).collect()
}

/// A cell that few heads show stays near where it was.
fn mean_face(heads: &[&Head], start: &Template) -> Template {
    let faces = unroll_sound(heads, start);
    let radius = |cell: usize| {
        let sum: f32 = faces.iter().map(|face| face.weights[cell] * face.offsets[cell]).sum();
        (start.radii[cell] + sum / (faces.iter().map(|face| face.weights[cell]).sum::<f32>() + 2.0)).max(20.0)
    };
    Template::new((0..CELLS).map(radius).collect())
}

fn slant(variation: &Partial, faces: &[Unrolled]) -> Result<Linear, FitError> {
    let completed = |face: &Unrolled| (terms(face.turn), complete(variation, face, 2));
    let (mut turns, mut offsets): (Vec<_>, Vec<_>) = faces.par_iter().map(completed).unzip();
    // The mean face at every turn keeps a few scans' own features from being put down to their turns.
    turns.extend((0..25).map(|n| terms((20.0 * (n % 5 - 2) as f32, 12.0 * (n / 5 - 2) as f32))));
    offsets.resize(turns.len(), variation.mean().to_vec());
    let mut ridge = Ridge::new(turns[0].len(), FACE.len());
    ridge.add(columns(&turns), &columns(&offsets));
    ridge.solve(1e-3)
}

fn terms((yaw, pitch): (f32, f32)) -> [f32; 6] {
    let yaw = (yaw / 40.0).clamp(-1.8, 1.8);
    let pitch = (pitch / 25.0).clamp(-1.8, 1.8);
    [yaw, pitch, yaw * yaw, pitch * pitch, yaw * pitch, yaw.powi(3)]
}

/// The readings where they are good, and the fitted face elsewhere. Each pass after the first
/// discounts the readings that the last could not explain.
fn complete(variation: &Partial, face: &Unrolled, passes: usize) -> Vec<f32> {
    let offsets = on_face(&face.offsets);
    let facing = on_face(&face.weights);
    let mut fitted = Vec::new();
    let mut weights = facing.clone();
    for _ in 0..passes {
        fitted = variation.nearest(&offsets, &weights);
        let discounted = |n: usize| facing[n] / (1.0 + ((offsets[n] - fitted[n]) / STRAY).powi(2)).powi(2);
        weights = (0..FACE.len()).map(discounted).collect();
    }
    (0..FACE.len()).map(|n| fitted[n] + (offsets[n] - fitted[n]) * weights[n] / (weights[n] + HALF_TRUSTED)).collect()
}

fn on_face(values: &[f32]) -> Vec<f32> {
    FACE.iter().map(|&cell| values[cell]).collect()
}
