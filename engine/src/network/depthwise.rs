//! A convolution that treats each channel apart.

use fearless_simd::{f32x16, prelude::*};

use super::step::{Step, Window};
use crate::simd::vectorised;

const LANES: usize = 16;
/// The sums of this many neighbouring pixels stay in registers, and share each load of weights.
const RUN: usize = 4;

pub struct Depthwise {
    window: Window,
    /// Tap by tap, with the channels side by side.
    weights: Vec<f32>,
}

/// Where the inputs of one tap of the kernel start, and where its weights do.
#[derive(Clone, Copy)]
struct Tap {
    input: usize,
    weight: usize,
}

impl Depthwise {
    /// `weights` are channel by channel, as ONNX has them.
    pub fn new(window: Window, channels: usize, weights: &[f32]) -> Self {
        let taps = window.size[0] * window.size[1];
        let transposed = (0..weights.len()).map(|index| weights[index % channels * taps + index / channels]);
        Self { window, weights: transposed.collect() }
    }

    pub fn run(&self, step: &Step, input: &[f32], output: &mut [f32]) {
        let channels = step.input.channels;
        let width = step.output.width;
        let is_inside = |x: usize| x < width && self.window.taps(1, x, step.input.width).0.len() == self.window.size[1];
        let mut taps = Vec::new();
        vectorised!(simd => {
            for (y, row) in output.chunks_exact_mut(width * channels).enumerate() {
                let mut x = 0;
                while x < width {
                    self.find_taps(step, y, x, &mut taps);
                    if is_inside(x) && is_inside(x + RUN - 1) {
                        self.sum::<_, RUN>(simd, step, &taps, input, &mut row[x * channels..]);
                        x += RUN;
                    } else {
                        self.sum::<_, 1>(simd, step, &taps, input, &mut row[x * channels..]);
                        x += 1;
                    }
                }
            }
        });
    }

    /// Those of one output pixel that fall inside the input.
    #[inline(always)]
    fn find_taps(&self, step: &Step, y: usize, x: usize, taps: &mut Vec<Tap>) {
        let channels = step.input.channels;
        let (down, top) = self.window.taps(0, y, step.input.height);
        let (across, left) = self.window.taps(1, x, step.input.width);
        taps.clear();
        for (input_y, tap_y) in (top..).zip(down) {
            for (input_x, tap_x) in (left..).zip(across.clone()) {
                let input = (input_y * step.input.width + input_x) * channels;
                taps.push(Tap { input, weight: (tap_y * self.window.size[1] + tap_x) * channels });
            }
        }
    }

    /// Fills the first `PIXELS` pixels of `output`. `taps` are those of the first.
    #[inline(always)]
    fn sum<S: Simd, const PIXELS: usize>(&self, simd: S, step: &Step, taps: &[Tap], input: &[f32], output: &mut [f32]) {
        let channels = step.input.channels;
        let pixel_step = self.window.stride[1] * channels;
        let finish = &step.finish;
        for first in (0..channels - channels % LANES).step_by(LANES) {
            let mut sums = [f32x16::splat(simd, 0.0); PIXELS];
            for tap in taps {
                let weights = load(simd, &self.weights, tap.weight + first);
                for (pixel, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, input, tap.input + first + pixel * pixel_step).mul_add(weights, *sum);
                }
            }
            let gains = load(simd, &finish.gains, first);
            let biases = load(simd, &finish.biases, first);
            let slopes = load(simd, &finish.slopes, first);
            for (pixel, sum) in sums.into_iter().enumerate() {
                let scaled = sum.mul_add(gains, biases);
                let finished = scaled.min(0.0).mul_add(slopes, scaled.max(0.0));
                finished.store_slice(&mut output[pixel * channels + first..][..LANES]);
            }
        }
        for channel in channels - channels % LANES..channels {
            for pixel in 0..PIXELS {
                let term =
                    |tap: &Tap| input[tap.input + channel + pixel * pixel_step] * self.weights[tap.weight + channel];
                output[pixel * channels + channel] = finish.of_channel(channel, taps.iter().map(term).sum());
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[start..start + LANES])
}
