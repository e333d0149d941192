//! Vectors in memory, and an exact nearest-neighbour scan over half their bytes.
//!
//! A vector is held as 16-bit levels. The scan reads the high bytes alone, which bound the true
//! distance from below, and only a row that might beat the cutoff is then measured in full.

use fearless_simd::{f32x16, i8x64, i16x32, i32x16, prelude::*};

use crate::simd::vectorised;
use crate::subspace::{dot, mean_squared_error};

const LANES: usize = 64;
/// Rows come in blocks, so that growing never moves them.
const BLOCK_ROWS: usize = 4096;

pub(super) struct Index {
    dimensions: usize,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    high: Vec<i8>,
    low: Vec<u8>,
    measures: Vec<Measures>,
}

#[derive(Clone, Copy)]
struct Measures {
    /// The value of one level.
    step: f32,
    length: f32,
    /// The length of what the high bytes leave out.
    slack: f32,
}

/// A vector as the index would hold it, so that equal vectors are at a distance of exactly zero.
pub(super) fn rounded(vector: &[f32]) -> Vec<f32> {
    let (levels, step) = levels(vector, f32::from(i16::MAX));
    levels.iter().map(|&level| f32::from(level) * step).collect()
}

impl Index {
    pub fn new(dimensions: usize) -> Self {
        Self { dimensions, blocks: Vec::new() }
    }

    pub fn push(&mut self, vector: &[f32]) {
        assert_eq!(vector.len(), self.dimensions);
        if self.blocks.last().is_none_or(|block| block.measures.len() == BLOCK_ROWS) {
            let room = if self.blocks.is_empty() { 0 } else { BLOCK_ROWS * self.stride() };
            self.blocks.push(Block {
                high: Vec::with_capacity(room),
                low: Vec::with_capacity(room),
                measures: Vec::new(),
            });
        }
        let (mut levels, step) = levels(vector, f32::from(i16::MAX));
        levels.resize(self.stride(), 0);
        let block = self.blocks.last_mut().expect("one was just added");
        let (squares, lost) = vectorised!(_ => {
            // The low byte is signed, so that the high byte alone is the nearest coarse level.
            block.high.extend(levels.iter().map(|&level| (level.saturating_add(128) >> 8) as i8));
            let high = &block.high[block.high.len() - levels.len()..];
            block.low.extend(levels.iter().map(|&level| level as u8));
            let square = |level: i32| u64::from((level * level) as u32);
            let lost = levels.iter().zip(high).map(|(&level, &high)| square(i32::from(level) - 256 * i32::from(high)));
            (levels.iter().map(|&level| square(level.into())).sum::<u64>(), lost.sum::<u64>())
        });
        let [length, slack] = [squares, lost].map(|sum| (sum as f32).sqrt() * step);
        block.measures.push(Measures { step, length, slack });
    }

    /// The last row takes this one's place.
    pub fn swap_remove(&mut self, row: usize) {
        let stride = self.stride();
        let last = self.blocks.last_mut().expect("the row exists");
        let measures = last.measures.pop().expect("no block is empty");
        let kept = last.measures.len() * stride;
        let (high, low): (Vec<_>, Vec<_>) = (last.high.drain(kept..).collect(), last.low.drain(kept..).collect());
        self.blocks.pop_if(|block| block.measures.is_empty());
        let place = row % BLOCK_ROWS;
        if let Some(block) = self.blocks.get_mut(row / BLOCK_ROWS).filter(|block| place < block.measures.len()) {
            block.high[place * stride..][..stride].copy_from_slice(&high);
            block.low[place * stride..][..stride].copy_from_slice(&low);
            block.measures[place] = measures;
        }
    }

    pub fn vector(&self, row: usize) -> Vec<f32> {
        let block = &self.blocks[row / BLOCK_ROWS];
        let place = row % BLOCK_ROWS;
        let start = place * self.stride();
        let step = block.measures[place].step;
        let bytes = block.high[start..][..self.dimensions].iter().zip(&block.low[start..][..self.dimensions]);
        let level = |high: i8, low: u8| 256 * i32::from(high) + i32::from(low as i8);
        vectorised!(_ => bytes.map(|(&high, &low)| level(high, low) as f32 * step).collect())
    }

    pub fn mse(&self, row: usize, probe: &[f32]) -> f32 {
        mean_squared_error(&self.vector(row), probe)
    }

    /// Offers `keep` every row, with its `mse`, that is within the cutoff that `keep` last returned.
    pub fn scan(&self, probe: &[f32], mut keep: impl FnMut(usize, f32) -> f32) {
        // Sixteen 32-bit sums share the products, and none may overflow.
        let (mut coarse, step) = levels(probe, (2.6e8 / self.stride() as f32).min(32767.0));
        coarse.resize(self.stride(), 0);
        let length = dot(probe, probe).sqrt();
        let count = self.dimensions as f32;
        let slack = step * count.sqrt() / 2.0;
        let mut cutoff = f32::INFINITY;
        let mut floors = Vec::with_capacity(BLOCK_ROWS);
        for (number, block) in self.blocks.iter().enumerate() {
            floors.clear();
            vectorised!(simd => {
                let probe = coarse.as_chunks().0;
                for (row, of_row) in block.high.as_chunks().0.chunks_exact(probe.len()).zip(&block.measures) {
                    let product = coarse_dot(simd, row, probe) * (256.0 * step) * of_row.step;
                    let error = (length + slack) * of_row.slack + of_row.length * slack;
                    // The last factor allows for rounding in the sums.
                    floors.push((length * length + of_row.length * of_row.length) * 0.9999 - 2.0 * (product + error));
                }
            });
            for (place, &floor) in floors.iter().enumerate() {
                if floor <= cutoff {
                    let row = number * BLOCK_ROWS + place;
                    cutoff = keep(row, self.mse(row, probe)) * count;
                }
            }
        }
    }

    fn stride(&self) -> usize {
        self.dimensions.next_multiple_of(LANES)
    }
}

/// Whole levels up to `top`, and the value of one.
fn levels(vector: &[f32], top: f32) -> (Vec<i16>, f32) {
    vectorised!(_ => {
        let largest = f32::from_bits(vector.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
        // The margin keeps the high byte's rounding within its range.
        let step = largest.max(1e-30) / (top * 0.995);
        // Adding 1.5 × 2^23 leaves the rounded value in the low bits; unlike a cast, it vectorises.
        (vector.iter().map(|value| (value / step + 12_582_912.0).to_bits() as i16).collect(), step)
    })
}

#[inline(always)]
fn coarse_dot<S: Simd>(simd: S, row: &[[i8; LANES]], probe: &[[i16; LANES]]) -> f32 {
    let mut sums = i32x16::splat(simd, 0);
    for (row, probe) in row.iter().zip(probe) {
        let (first, second) = i8x64::load_array_ref(simd, row).widen();
        sums += first.pairwise_dot_product(i16x32::from_slice(simd, &probe[..32]))
            + second.pairwise_dot_product(i16x32::from_slice(simd, &probe[32..]));
    }
    sums.to_float::<f32x16<S>>().reduce_sum()
}
