//! Proposes places that may hold a face, by a boosted cascade of ferns.
//!
//! A fern makes the same four comparisons in every window and looks its vote up in a table of 16,
//! so one vector instruction serves 64 neighbouring windows.

use fearless_simd::{i16x32, prelude::*, u8x16, u8x64};
use serde::{Deserialize, Serialize};

use crate::imaging::{Grey, Patch, Pyramid, Similarity, upright};
use crate::simd::vectorised;

/// Pixels to a face's width. Windows are two pixels apart.
const UNIT: f32 = 20.0;
/// A window's side, in cells of 2×2 pixels.
pub const WINDOW: usize = 11;
/// A cell's four pixels and their mean, then its edge strength across and down.
pub const PLANES: usize = 7;
pub const GREY_PLANES: usize = 5;
pub const FEATURES: usize = PLANES * WINDOW * WINDOW;
pub const STAGE_FERNS: usize = 8;
/// A stage's votes must add up within a byte.
pub const MAX_VOTE: u8 = 31;
/// Windows may reach this many pixels beyond the picture, for faces that its edge cuts.
const MARGIN: f32 = 6.0;
const SCALE_STEP: f32 = 1.26;
const LANES: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fern {
    /// Bit k of the leaf is whether the first feature of pair k exceeds the second.
    pub pairs: [[u16; 2]; 4],
    pub votes: [u8; 16],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    pub ferns: [Fern; STAGE_FERNS],
    /// The least sum of all votes so far that goes on.
    pub least: i16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ferns {
    pub stages: Vec<Stage>,
}

impl Ferns {
    pub fn is_consistent(&self) -> bool {
        let fits = |fern: &Fern| {
            fern.pairs.as_flattened().iter().all(|&feature| usize::from(feature) < FEATURES)
                && fern.votes.iter().all(|&vote| vote <= MAX_VOTE)
        };
        (1..128).contains(&self.stages.len()) && self.stages.iter().flat_map(|stage| &stage.ferns).all(fits)
    }

    /// Poses of faces from `smallest` pixels wide up, best first, with no two nearly the same.
    pub fn propose(&self, picture: &Pyramid, smallest: f32) -> Vec<Similarity> {
        let mut proposals = Vec::new();
        for level in Level::all(picture, smallest) {
            proposals.extend(self.passing(&level).iter().map(|&(at, score)| (level.pose(at), score)));
        }
        proposals.sort_by_key(|&(_, score)| -score);
        let base = picture.base();
        let most = 48 + ((base.width() * base.height()) as f32 / (smallest * smallest)).min(1000.0) as usize;
        let mut kept: Vec<Similarity> = Vec::new();
        for (pose, _) in proposals.into_iter().take(20 * most) {
            if kept.len() < most && !kept.iter().any(|better| is_near(better, &pose)) {
                kept.push(pose);
            }
        }
        kept
    }

    /// The windows that pass every stage, with their scores.
    pub fn passing(&self, level: &Level) -> Vec<(usize, i16)> {
        let mut found = Vec::new();
        vectorised!(simd => self.scan(simd, level, &mut found));
        found.retain(|(at, _)| at % level.width + WINDOW < level.width);
        found
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, level: &Level, found: &mut Vec<(usize, i16)>) {
        let offsets: Vec<[[[u32; 2]; 4]; STAGE_FERNS]> = (self.stages.iter())
            .map(|stage| {
                stage.ferns.each_ref().map(|fern| fern.pairs.map(|pair| pair.map(|f| level.offset(f.into()) as u32)))
            })
            .collect();
        let windows = level.width * level.height.saturating_sub(WINDOW);
        'blocks: for start in (0..windows).step_by(LANES) {
            let cells = &level.cells[start..];
            let mut sums = [i16x32::splat(simd, 0); 2];
            let mut alive = u64::MAX >> (LANES - LANES.min(windows - start));
            for (stage, offsets) in self.stages.iter().zip(&offsets) {
                let mut votes = u8x64::splat(simd, 0);
                for (fern, pairs) in stage.ferns.iter().zip(offsets) {
                    let mut leaf = u8x64::splat(simd, 0);
                    for (bit, &[a, b]) in pairs.iter().enumerate() {
                        let a = u8x64::from_slice(simd, &cells[a as usize..a as usize + LANES]);
                        let b = u8x64::from_slice(simd, &cells[b as usize..b as usize + LANES]);
                        leaf = a.simd_gt(b).select(leaf + (1 << bit), leaf);
                    }
                    let table = u8x64::block_splat(u8x16::load_array_ref(simd, &fern.votes));
                    votes += table.swizzle_dyn_within_blocks(leaf);
                }
                let (low, high) = votes.widen();
                sums = [sums[0] + low.cast_signed(), sums[1] + high.cast_signed()];
                alive &= sums[0].simd_ge(stage.least).to_bitmask() | sums[1].simd_ge(stage.least).to_bitmask() << 32;
                if alive == 0 {
                    continue 'blocks;
                }
            }
            let lanes = (0..LANES).filter(|lane| alive >> lane & 1 == 1);
            let scores = [sums[0].to_array(), sums[1].to_array()];
            found.extend(lanes.map(|lane| (start + lane, scores.as_flattened()[lane])));
        }
    }
}

fn is_near(a: &Similarity, b: &Similarity) -> bool {
    let small = a.scaling().min(b.scaling());
    let large = a.scaling().max(b.scaling());
    let apart = a.isometry.translation.vector - b.isometry.translation.vector;
    large < 1.4 * small && apart.norm() < 0.25 * small
}

/// The picture at one scale, as planes of cells.
pub struct Level {
    cells: Vec<u8>,
    width: usize,
    height: usize,
    to_picture: Similarity,
}

impl Level {
    pub fn all(picture: &Pyramid, smallest: f32) -> impl Iterator<Item = Self> {
        let width = picture.base().width() as f32;
        let height = picture.base().height() as f32;
        // The first level's windows suit faces within half a step either way.
        let first = smallest * SCALE_STEP.sqrt() / UNIT;
        std::iter::successors(Some(first), |step| Some(step * SCALE_STEP))
            .take_while(move |step| step * UNIT < 1.5 * width.min(height))
            .map(move |step| {
                let cells = |pixels: f32| ((pixels / step / 2.0 + MARGIN) as usize).max(WINDOW) + 1;
                let to_picture = upright(-MARGIN * step, -MARGIN * step, step);
                Self::new(picture, to_picture, cells(width), cells(height))
            })
    }

    /// The one window at this pose.
    pub fn at(picture: &Pyramid, pose: &Similarity) -> Self {
        let corner = -(WINDOW as f32) / UNIT;
        Self::new(picture, pose * upright(corner, corner, 1.0 / UNIT), WINDOW + 1, WINDOW + 1)
    }

    pub fn features(&self, window: usize) -> [u8; FEATURES] {
        let mut features = [0; FEATURES];
        for (line, out) in features.chunks_exact_mut(WINDOW).enumerate() {
            out.copy_from_slice(&self.cells[window + self.offset(line * WINDOW)..][..WINDOW]);
        }
        features
    }

    pub fn pose(&self, window: usize) -> Similarity {
        let centre = |cell: usize| (2 * cell + WINDOW) as f32;
        self.to_picture * upright(centre(window % self.width), centre(window / self.width), UNIT)
    }

    fn new(picture: &Pyramid, to_picture: Similarity, width: usize, height: usize) -> Self {
        let grey = Patch::warp(picture, &to_picture, 2 * width, 2 * height).to_grey();
        let mut cells = vec![0; PLANES * width * height + LANES];
        vectorised!(_ => split_planes(&grey, &mut cells));
        Self { cells, width, height, to_picture }
    }

    #[inline(always)]
    fn offset(&self, feature: usize) -> usize {
        let plane = feature / (WINDOW * WINDOW);
        let y = feature / WINDOW % WINDOW;
        let x = feature % WINDOW;
        (plane * self.height + y) * self.width + x
    }
}

#[inline(always)]
fn split_planes(grey: &Grey, cells: &mut [u8]) {
    let width = grey.width() / 2;
    let area = grey.pixels().len() / 4;
    let (pixels, derived) = cells.split_at_mut(4 * area);
    for (y, row) in grey.pixels().chunks_exact(2 * width).enumerate() {
        let (even, odd) = pixels[y % 2 * 2 * area + y / 2 * width..].split_at_mut(area);
        for ((even, odd), &pair) in even.iter_mut().zip(odd).zip(row.as_chunks::<2>().0) {
            let pair = u16::from_le_bytes(pair);
            (*even, *odd) = (pair as u8, (pair >> 8) as u8);
        }
    }
    let count = area - width;
    let plane = |index: usize, shift: usize| &pixels[index * area + shift..][..count];
    let a = plane(0, 0);
    let b = plane(1, 0);
    let c = plane(2, 0);
    let d = plane(3, 0);
    let a_right = plane(0, 1);
    let c_right = plane(2, 1);
    let a_below = plane(0, width);
    let b_below = plane(1, width);
    let (means, edges) = derived.split_at_mut(area);
    let (across, down) = edges.split_at_mut(area);
    let means = &mut means[..count];
    let across = &mut across[..count];
    let down = &mut down[..count];
    let mean = |p: u8, q: u8| ((u16::from(p) + u16::from(q) + 1) >> 1) as u8;
    let path = |p: u8, q: u8, r: u8| p.abs_diff(q).saturating_add(q.abs_diff(r));
    for i in 0..count {
        means[i] = mean(mean(a[i], b[i]), mean(c[i], d[i]));
        across[i] = mean(path(a[i], b[i], a_right[i]), path(c[i], d[i], c_right[i]));
        down[i] = mean(path(a[i], c[i], a_below[i]), path(b[i], d[i], b_below[i]));
    }
}
