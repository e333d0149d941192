//! Runs a convolutional network from an ONNX file. Knows nothing of faces.
//!
//! The graph is compiled once into a list of steps. Each normalisation and activation is folded into
//! the convolution before it, and values are held with their channels last.

mod compile;
mod constant;
mod dense;
mod depthwise;
mod step;

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use step::{Step, Volume};

/// The largest network file.
pub const MAX_NETWORK_BYTES: usize = 190_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NetworkError {
    #[error("this is not an ONNX file")]
    NotOnnx,
    #[error("the network uses the operator {0}, which is not supported; these are: {list}", list = compile::OPERATORS)]
    Operator(String),
    #[error("the network cannot be used: {0}")]
    Unsupported(String),
}

/// The values that stand for black and white at a network's input. An ONNX file does not say.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputRange {
    pub black: f32,
    pub white: f32,
}

impl InputRange {
    /// From 0 to 255.
    pub const BYTES: Self = Self { black: 0.0, white: 255.0 };
}

/// A network that takes one square picture and gives one vector.
pub struct Network {
    /// Kept so that a model file holds the makers' own bytes, whatever form the steps take later.
    onnx: Vec<u8>,
    range: InputRange,
    input: Volume,
    /// The last one gives the output.
    steps: Vec<Step>,
}

impl Network {
    pub fn from_onnx(onnx: Vec<u8>, range: InputRange) -> Result<Self, NetworkError> {
        if onnx.len() > MAX_NETWORK_BYTES {
            return Err(unsupported("its file is larger than 190 MB"));
        }
        if !(range.black.abs() < 1e4 && range.white.abs() < 1e4 && range.black < range.white) {
            return Err(unsupported("its input range must rise from black to white"));
        }
        let (input, steps) = compile::compile(&onnx)?;
        Ok(Self { onnx, range, input, steps })
    }

    /// The width and height of the input, in pixels.
    pub fn side(&self) -> usize {
        self.input.width
    }

    pub fn outputs(&self) -> usize {
        self.steps.last().map_or(0, |step| step.output.len())
    }

    /// `levels` are `side` × `side` grey levels from 0 to 255, row by row. Every channel gets the same.
    pub fn run(&self, levels: &[f32]) -> Vec<f32> {
        thread_local! {
            /// Fresh memory for each step would cost a tenth of the time, in page faults.
            static SPARE_BUFFERS: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
        }
        assert_eq!(levels.len(), self.input.pixels());
        SPARE_BUFFERS.with_borrow_mut(|spare| {
            let mut input = buffer(spare, self.input.len());
            let gain = (self.range.white - self.range.black) / 255.0;
            for (pixel, level) in input.chunks_exact_mut(self.input.channels).zip(levels) {
                pixel.fill(self.range.black + gain * level);
            }
            // Value 0 is the input, and value n + 1 is the output of step n.
            let mut values = vec![input];
            for step in &self.steps {
                let mut output = buffer(spare, step.output.len());
                step.run(&values, &mut output[..step.output.len()]);
                values.push(output);
                spare.extend(step.last_reader_of.iter().map(|&value| std::mem::take(&mut values[value])));
            }
            let last = values.pop().unwrap_or_default();
            let output = last[..self.outputs()].iter().map(|&value| if value.abs() < 1e12 { value } else { 0.0 });
            let output = output.collect();
            spare.push(last);
            output
        })
    }
}

/// At least `len` values, which may hold anything.
fn buffer(spare: &mut Vec<Vec<f32>>, len: usize) -> Vec<f32> {
    let mut buffer = spare.pop().unwrap_or_default();
    if buffer.len() < len {
        buffer = vec![0.0; len];
    }
    buffer
}

fn unsupported(cause: impl Into<String>) -> NetworkError {
    NetworkError::Unsupported(cause.into())
}

impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        self.onnx == other.onnx && self.range == other.range
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Network({} steps, {} outputs)", self.steps.len(), self.outputs())
    }
}

impl Serialize for Network {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (self.range, serde_bytes::Bytes::new(&self.onnx)).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (range, onnx): (InputRange, serde_bytes::ByteBuf) = Deserialize::deserialize(input)?;
        Self::from_onnx(onnx.into_vec(), range).map_err(serde::de::Error::custom)
    }
}
