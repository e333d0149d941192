//! One step of a compiled network.

use super::dense::Dense;
use super::depthwise::Depthwise;
use crate::simd::vectorised;

/// The size of a value. It is laid out row by row, with the channels of a pixel side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Volume {
    pub fn pixels(self) -> usize {
        self.height * self.width
    }

    pub fn len(self) -> usize {
        self.pixels() * self.channels
    }
}

/// How a convolution's kernel moves over its input. Pairs are down, then across.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    /// The zeros above the input, and to its left.
    pub padding: [usize; 2],
}

impl Window {
    /// Along one axis, for one output: the kernel's taps that fall inside the input, and where the first does.
    #[inline(always)]
    pub fn taps(&self, axis: usize, output: usize, input_len: usize) -> (std::ops::Range<usize>, usize) {
        let start = output * self.stride[axis];
        let first = self.padding[axis].saturating_sub(start);
        let end = self.size[axis].min(input_len + self.padding[axis] - start);
        (first..end, start + first - self.padding[axis])
    }
}

pub enum Operation {
    Dense(Dense),
    Depthwise(Depthwise),
    /// Passes its input on, so that only the step's finish applies.
    Copy,
    /// Adds this other value.
    Add(usize),
    /// Averages each channel over the picture.
    Average,
}

/// What is done to each channel of a step's result: a gain, a bias, and then a slope for negative values.
pub struct Finish {
    pub gains: Vec<f32>,
    pub biases: Vec<f32>,
    /// All 1 where there is no activation.
    pub slopes: Vec<f32>,
}

impl Finish {
    pub fn none(channels: usize) -> Self {
        Self { gains: vec![1.0; channels], biases: vec![0.0; channels], slopes: vec![1.0; channels] }
    }

    pub fn is_linear(&self) -> bool {
        self.slopes.iter().all(|&slope| slope == 1.0)
    }

    /// Follows a linear finish with another gain and bias.
    pub fn then_scale(&mut self, gains: &[f32], biases: &[f32]) {
        for channel in 0..self.gains.len() {
            self.gains[channel] *= gains[channel];
            self.biases[channel] = self.biases[channel] * gains[channel] + biases[channel];
        }
    }

    #[inline(always)]
    pub fn of_channel(&self, channel: usize, value: f32) -> f32 {
        finished(value, self.gains[channel], self.biases[channel], self.slopes[channel])
    }

    /// With no index to check, so that it is vectorised.
    #[inline(always)]
    fn apply_to_pixel(&self, pixel: &mut [f32]) {
        for (((value, gain), bias), slope) in pixel.iter_mut().zip(&self.gains).zip(&self.biases).zip(&self.slopes) {
            *value = finished(*value, *gain, *bias, *slope);
        }
    }
}

#[inline(always)]
fn finished(value: f32, gain: f32, bias: f32, slope: f32) -> f32 {
    let scaled = value * gain + bias;
    if scaled < 0.0 { scaled * slope } else { scaled }
}

pub struct Step {
    pub operation: Operation,
    pub finish: Finish,
    /// The number of the value that it reads.
    pub source: usize,
    pub input: Volume,
    pub output: Volume,
    /// The values that no later step reads.
    pub last_reader_of: Vec<usize>,
}

impl Step {
    /// The numbers of all the values that it reads.
    pub fn sources(&self) -> Vec<usize> {
        match self.operation {
            Operation::Add(other) if other != self.source => vec![self.source, other],
            _ => vec![self.source],
        }
    }

    pub fn run(&self, values: &[Vec<f32>], output: &mut [f32]) {
        let input = &values[self.source][..self.input.len()];
        match &self.operation {
            Operation::Dense(dense) => return dense.run(self, input, output),
            Operation::Depthwise(depthwise) => return depthwise.run(self, input, output),
            Operation::Copy => output.copy_from_slice(input),
            Operation::Add(other) => {
                for (sum, (first, second)) in output.iter_mut().zip(input.iter().zip(&values[*other])) {
                    *sum = first + second;
                }
            }
            Operation::Average => {
                output.fill(0.0);
                for pixel in input.chunks_exact(output.len()) {
                    for (mean, value) in output.iter_mut().zip(pixel) {
                        *mean += value / self.input.pixels() as f32;
                    }
                }
            }
        }
        vectorised!(_ => {
            for pixel in output.chunks_exact_mut(self.output.channels) {
                self.finish.apply_to_pixel(pixel);
            }
        });
    }
}
