//! An endless supply of pictures without an upright face.

use std::f32::consts::{PI, TAU};

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use super::alter::{Example, normal};
use crate::face::Shape;
use crate::imaging::{Grey, Patch, Pyramid, Similarity, upright};

/// The smallest face to look for in a scene.
pub const SMALLEST: f32 = 22.0;

pub struct Scenes<'a> {
    pub photos: &'a [Pyramid],
    pub faces: &'a [Example],
}

impl Scenes<'_> {
    /// Searches new scenes until they have given `wanted` finds, or `most` have been searched.
    pub fn mine<T: Send>(
        &self,
        seed: u64,
        wanted: usize,
        most: u64,
        search: impl Fn(&Pyramid, &mut SmallRng) -> Vec<T> + Sync,
    ) -> Vec<T> {
        const BATCH: u64 = 200;
        let mut found = Vec::new();
        for start in (0..most).step_by(BATCH as usize) {
            found.par_extend((start..start + BATCH).into_par_iter().flat_map_iter(|index| {
                let mut rng = SmallRng::seed_from_u64(seed << 32 | index);
                search(&self.random(&mut rng), &mut rng)
            }));
            if found.len() >= wanted {
                break;
            }
        }
        found
    }

    /// The portraits serve too, turned so far that neither the subject nor a bystander counts: they
    /// bring hair, clothes and lettering, and teach the finder which way is up.
    fn random(&self, rng: &mut SmallRng) -> Pyramid {
        let grey = match rng.random_range(0..40) {
            0 => texture(rng),
            1..24 => {
                let quarter_turns = rng.random_range(0..4) as f32 * PI / 2.0;
                let turn = [0.0, quarter_turns, rng.random_range(0.0..TAU)][rng.random_range(0..3)];
                part(&self.photos[rng.random_range(0..self.photos.len())], turn + normal(rng, 0.05), rng)
            }
            _ => part(
                &self.faces[rng.random_range(0..self.faces.len())].picture,
                rng.random_range(1.45..TAU - 1.45),
                rng,
            ),
        };
        let mut scene = Example { picture: Pyramid::new(grey), shape: Shape::mean().clone() };
        if rng.random_bool(0.5) {
            scene = scene.mirrored();
        }
        if rng.random_bool(0.2) {
            scene = scene.shaded(|_, _, level| 255.0 - level);
        }
        if rng.random_bool(0.4) { scene.exposed(rng).picture } else { scene.picture }
    }
}

fn part(photo: &Pyramid, turn: f32, rng: &mut SmallRng) -> Grey {
    let width = photo.base().width() as f32;
    let height = photo.base().height() as f32;
    let step = rng.random_range(-0.4f32..1.1).exp();
    let side = (width.min(height) / step * rng.random_range(0.6..1.0)).clamp(32.0, 200.0);
    let mut place = |len: f32| len / 2.0 + rng.random_range(-0.5..0.5) * (len - side * step).max(0.0);
    let centre = [place(width), place(height)];
    let to_photo = Similarity::new(centre.into(), turn, step) * upright(-side / 2.0, -side / 2.0, 1.0);
    Patch::warp(photo, &to_photo, side as usize, side as usize).to_grey()
}

/// Noise of a random grain.
fn texture(rng: &mut SmallRng) -> Grey {
    let side = rng.random_range(12..160);
    let spread = rng.random_range(1..128);
    Grey::from_fn(side, side, |_, _| rng.random_range(128 - spread..128 + spread)).resized(160, 160)
}
