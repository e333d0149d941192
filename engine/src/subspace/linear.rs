use fearless_simd::{f32x16, i16x32, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Matrix, column};
use crate::simd::vectorised;

const BLOCK: usize = 32;

/// A fitted affine map, with 16-bit weights so that it is small and quick to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    inputs: usize,
    /// One row for each output, padded to whole blocks.
    #[serde(with = "packed")]
    weights: Vec<i16>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear {
    /// Output k is column k of `weights` times the input less `origin`.
    pub fn centred(weights: &Matrix, origin: &[f32]) -> Self {
        let (inputs, outputs) = weights.shape();
        let scales: Vec<f32> = weights.column_iter().map(|w| w.amax().max(1e-30) / 32767.0).collect();
        let mut packed = vec![0; outputs * inputs.next_multiple_of(BLOCK)];
        for (k, row) in packed.chunks_exact_mut(inputs.next_multiple_of(BLOCK)).enumerate() {
            for (out, weight) in row.iter_mut().zip(column(weights, k)) {
                *out = (weight / scales[k]).round() as i16;
            }
        }
        let map = Self { inputs, weights: packed, scales, biases: vec![0.0; outputs] };
        let biases = map.apply(origin).iter().map(|value| -value).collect();
        Self { biases, ..map }
    }

    /// Adds to every output.
    pub fn shifted(mut self, by: &[f32]) -> Self {
        self.biases.iter_mut().zip(by).for_each(|(bias, shift)| *bias += shift);
        self
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// Whether a stored map is consistent and has this many inputs.
    pub fn takes(&self, inputs: usize) -> bool {
        let numbers = inputs.next_multiple_of(BLOCK).checked_mul(self.outputs());
        self.inputs == inputs
            && !self.weights.is_empty()
            && numbers == Some(self.weights.len())
            && self.scales.len() == self.outputs()
            && self.scales.iter().chain(&self.biases).all(|value| value.abs() < 1e12)
    }

    /// The weights of one output.
    pub fn weights(&self, output: usize) -> Vec<f32> {
        let row = &self.weights[output * self.inputs.next_multiple_of(BLOCK)..][..self.inputs];
        row.iter().map(|&weight| f32::from(weight) * self.scales[output]).collect()
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        assert_eq!(input.len(), self.inputs);
        let (blocks, rest) = input.as_chunks::<BLOCK>();
        let mut last = [0.0; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let rows = self.weights.as_chunks::<BLOCK>().0.chunks_exact(input.len().div_ceil(BLOCK));
        let mut outputs = self.biases.clone();
        vectorised!(simd => {
            for ((output, row), scale) in outputs.iter_mut().zip(rows).zip(&self.scales) {
                let zero = [f32x16::splat(simd, 0.0); 2];
                let mut even = zero;
                let mut odd = zero;
                for (weights, inputs) in row.iter().zip(blocks) {
                    (even, odd) = (odd, accumulate(simd, even, weights, inputs));
                }
                if let Some(weights) = row.get(blocks.len()) {
                    even = accumulate(simd, even, weights, &last);
                }
                *output += scale * (even[0] + even[1] + (odd[0] + odd[1])).reduce_sum();
            }
        });
        outputs
    }
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, sums: [f32x16<S>; 2], weights: &[i16; BLOCK], inputs: &[f32; BLOCK]) -> [f32x16<S>; 2] {
    let (low, high) = i16x32::load_array_ref(simd, weights).widen();
    [
        low.to_float::<f32x16<S>>().mul_add(f32x16::from_slice(simd, &inputs[..16]), sums[0]),
        high.to_float::<f32x16<S>>().mul_add(f32x16::from_slice(simd, &inputs[16..]), sums[1]),
    ]
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    vectorised!(_ => sum_pairs(a, b, |a, b| a * b))
}

pub fn mean_squared_error(a: &[f32], b: &[f32]) -> f32 {
    vectorised!(_ => sum_pairs(a, b, |a, b| (a - b) * (a - b))) / a.len() as f32
}

/// Sums in a fixed order, so that every processor gets the same bits.
#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    assert_eq!(a.len(), b.len());
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    sums.iter().sum::<f32>() + rest
}

/// Little-endian bytes, which load far faster than a list of numbers.
mod packed {
    pub fn serialize<S: serde::Serializer>(values: &[i16], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<i16>, D::Error> {
        let bytes: &[u8] = serde::Deserialize::deserialize(input)?;
        Ok(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect())
    }
}
