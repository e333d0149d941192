//! A convolution that mixes channels, or a fully connected layer: nearly all of a network's time.
//!
//! It multiplies in 16-bit integers, which is twice as fast as in floats. Each tile's inputs and
//! each output's weights are scaled to a length of 32,000. No dot product can then exceed 32,000²,
//! which fits 32 bits, and rounding costs under a thousandth. Where the processor has VNNI, the
//! compiler joins the multiplication and the addition into one instruction.

use std::ops::Range;

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*};

use super::step::{Step, Window};
use crate::simd::vectorised;

const LENGTH: f32 = 32_000.0;
/// A tile of this many pixels by this many outputs is summed in registers.
const TILE_PIXELS: usize = 5;
const PANEL_OUTPUTS: usize = 16;
/// The inputs of this many pixels stay in the cache while all the weights pass by.
const BLOCK_PIXELS: usize = 40 * TILE_PIXELS;

/// Two neighbouring inputs, which one instruction multiplies and adds.
type Pair = [i16; 2];

/// The weights of one pair of inputs for a panel of outputs. They fill one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([i16; 2 * PANEL_OUTPUTS]);

pub struct Dense {
    window: Window,
    /// Of each output.
    pairs: usize,
    /// Panel by panel, and within a panel pair by pair.
    weights: Vec<Lanes>,
    /// The value of one level of each output's weights.
    scales: Vec<f32>,
}

impl Dense {
    /// `weights_of` gives one output's weights, channel by channel as ONNX has them.
    pub fn new(window: Window, channels: usize, outputs: usize, weights_of: impl Fn(usize) -> Vec<f32>) -> Self {
        let taps = window.size[0] * window.size[1];
        let pairs = (taps * channels).div_ceil(2);
        let mut weights = vec![Lanes([0; 2 * PANEL_OUTPUTS]); outputs.div_ceil(PANEL_OUTPUTS) * pairs];
        let mut scales = vec![0.0; outputs.next_multiple_of(PANEL_OUTPUTS)];
        let mut by_tap = vec![0.0; taps * channels];
        let mut rounded = vec![[0; 2]; pairs];
        for output in 0..outputs {
            for (channel, of_channel) in weights_of(output).chunks_exact(taps).enumerate() {
                for (tap, &weight) in of_channel.iter().enumerate() {
                    by_tap[tap * channels + channel] = weight;
                }
            }
            scales[output] = vectorised!(_ => quantise(&by_tap, &mut rounded));
            let panel = &mut weights[output / PANEL_OUTPUTS * pairs..][..pairs];
            for (lanes, pair) in panel.iter_mut().zip(&rounded) {
                lanes.0[output % PANEL_OUTPUTS * 2..][..2].copy_from_slice(pair);
            }
        }
        Self { window, pairs, weights, scales }
    }

    pub fn run(&self, step: &Step, input: &[f32], output: &mut [f32]) {
        match step.output.pixels() {
            1 => self.run_in_tiles::<1>(step, input, output),
            _ => self.run_in_tiles::<TILE_PIXELS>(step, input, output),
        }
    }

    fn run_in_tiles<const PIXELS: usize>(&self, step: &Step, input: &[f32], output: &mut [f32]) {
        let outputs = step.output.channels;
        let tiles = step.output.pixels().min(BLOCK_PIXELS).div_ceil(PIXELS);
        let mut rounded = vec![[0; 2]; tiles * PIXELS * self.pairs];
        let mut tile_scales = vec![0.0; tiles];
        let mut gathered = vec![0.0; PIXELS * 2 * self.pairs];
        for (block, output) in output.chunks_mut(BLOCK_PIXELS * outputs).enumerate() {
            let end = block * BLOCK_PIXELS + output.len() / outputs;
            let starts = (block * BLOCK_PIXELS..end).step_by(PIXELS);
            vectorised!(_ => {
                let tiles = rounded.chunks_exact_mut(PIXELS * self.pairs).zip(&mut tile_scales);
                for ((tile, scale), start) in tiles.zip(starts) {
                    *scale = quantise(self.inputs_of(step, input, start..end.min(start + PIXELS), &mut gathered), tile);
                }
            });
            vectorised!(simd => self.multiply::<_, PIXELS>(simd, step, &rounded, &tile_scales, output));
        }
    }

    /// What the kernel covers at each of some output pixels. It is put in `gathered` unless it lies in one piece.
    #[inline(always)]
    fn inputs_of<'a>(&self, step: &Step, input: &'a [f32], pixels: Range<usize>, gathered: &'a mut [f32]) -> &'a [f32] {
        let channels = step.input.channels;
        if self.window.size == [1, 1] && self.window.stride == [1, 1] && channels == 2 * self.pairs {
            return &input[pixels.start * channels..pixels.end * channels];
        }
        gathered.fill(0.0);
        for (pixel, patch) in pixels.zip(gathered.chunks_exact_mut(2 * self.pairs)) {
            let (down, top) = self.window.taps(0, pixel / step.output.width, step.input.height);
            let (across, left) = self.window.taps(1, pixel % step.output.width, step.input.width);
            let len = across.len() * channels;
            for (y, tap) in (top..).zip(down) {
                let line = &input[(y * step.input.width + left) * channels..][..len];
                patch[(tap * self.window.size[1] + across.start) * channels..][..len].copy_from_slice(line);
            }
        }
        gathered
    }

    /// One block of pixels by all the weights.
    #[inline(always)]
    fn multiply<S: Simd, const PIXELS: usize>(
        &self,
        simd: S,
        step: &Step,
        rounded: &[Pair],
        tile_scales: &[f32],
        output: &mut [f32],
    ) {
        let outputs = step.output.channels;
        for (panel, weights) in self.weights.chunks_exact(self.pairs).enumerate() {
            let first = panel * PANEL_OUTPUTS;
            let count = PANEL_OUTPUTS.min(outputs - first);
            let gains = lanes(simd, &step.finish.gains[first..]) * lanes(simd, &self.scales[first..]);
            let biases = lanes(simd, &step.finish.biases[first..]);
            let slopes = lanes(simd, &step.finish.slopes[first..]);
            let tiles = rounded.chunks_exact(PIXELS * self.pairs).zip(tile_scales);
            for (output, (tile, &scale)) in output.chunks_mut(PIXELS * outputs).zip(tiles) {
                let sums = sum_tile::<S, PIXELS>(simd, tile, weights);
                let gains = gains * scale;
                let mut finished = [gains; PIXELS];
                for (finished, sum) in finished.iter_mut().zip(sums) {
                    let scaled = sum.to_float::<f32x16<S>>().mul_add(gains, biases);
                    *finished = scaled.min(0.0).mul_add(slopes, scaled.max(0.0));
                }
                if count == PANEL_OUTPUTS && output.len() == PIXELS * outputs {
                    for (row, finished) in finished.into_iter().enumerate() {
                        finished.store_slice(&mut output[row * outputs + first..][..PANEL_OUTPUTS]);
                    }
                    continue;
                }
                // The last tile or the last panel, which is partly empty.
                for (pixel, finished) in output.chunks_exact_mut(outputs).zip(finished) {
                    pixel[first..][..count].copy_from_slice(&finished.to_array()[..count]);
                }
            }
        }
    }
}

#[inline(always)]
fn sum_tile<S: Simd, const PIXELS: usize>(simd: S, tile: &[Pair], weights: &[Lanes]) -> [i32x16<S>; PIXELS] {
    let pairs = weights.len();
    let mut rows = [tile; PIXELS];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = &tile[number * pairs..][..pairs];
    }
    let mut sums = [i32x16::splat(simd, 0); PIXELS];
    for (pair, lanes) in weights.iter().enumerate() {
        let panel = i16x32::load_array_ref(simd, &lanes.0);
        for (sum, row) in sums.iter_mut().zip(rows) {
            let [low, high] = row[pair];
            let both = i32::from(low.cast_unsigned()) | i32::from(high) << 16;
            let repeated: i16x32<S> = i32x16::splat(simd, both).bitcast();
            *sum += panel.pairwise_dot_product(repeated);
        }
    }
    sums
}

/// The first values, and zeros where they run out.
#[inline(always)]
fn lanes<S: Simd>(simd: S, values: &[f32]) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(0.0))
}

/// Scales `values` to [`LENGTH`] and rounds them into `out`. Returns the value of one level.
#[inline(always)]
fn quantise(values: &[f32], out: &mut [Pair]) -> f32 {
    let (blocks, rest) = values.as_chunks::<16>();
    let mut squares = [0.0; 16];
    for block in blocks {
        for lane in 0..16 {
            squares[lane] += block[lane] * block[lane];
        }
    }
    let sum = squares.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>();
    let step = sum.sqrt().max(1e-20) / LENGTH;
    let gain = step.recip();
    for (level, value) in out.as_flattened_mut().iter_mut().zip(values) {
        // Adding 1.5 × 2^23 leaves the rounded value in the low bits; unlike a cast, it vectorises.
        *level = (value * gain + 12_582_912.0).to_bits() as i16;
    }
    step
}
