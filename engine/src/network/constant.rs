//! The weights in an ONNX file.

use std::ops::Range;
use std::rc::Rc;

use rten_onnx::onnx::{DataLocation, DataType, TensorProto};

use super::{NetworkError, unsupported};

#[derive(Clone)]
pub struct Constant {
    pub shape: Vec<usize>,
    values: Rc<Values>,
}

enum Values {
    Floats(Vec<f32>),
    Signed(Vec<u8>),
    Unsigned(Vec<u8>),
    /// Expanded only a row at a time, since all at once would take four times the memory.
    Quantised(Quantised),
}

/// Each row of `row_len` levels is cut into blocks, and each block has its own scale and zero.
struct Quantised {
    levels: Constant,
    scales: Vec<f32>,
    zeros: Vec<f32>,
    row_len: usize,
    block_len: usize,
}

impl Constant {
    pub fn read(tensor: TensorProto) -> Result<Self, NetworkError> {
        if tensor.data_location == Some(DataLocation::EXTERNAL) {
            return Err(unsupported("its weights are in another file; export it as one file"));
        }
        let raw = tensor.raw_data.map(|bytes| bytes.into_inner()).unwrap_or_default();
        let bytes = |raw: Vec<u8>| raw.into_iter().chain(tensor.int32_data.iter().map(|&level| level as u8)).collect();
        let values = match tensor.data_type.unwrap_or(DataType::FLOAT) {
            DataType::FLOAT => {
                let packed = raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
                Values::Floats(packed.chain(tensor.float_data).collect())
            }
            DataType::INT64 => {
                let packed = raw.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes));
                Values::Floats(packed.chain(tensor.int64_data).map(|value| value as f32).collect())
            }
            DataType::INT8 => Values::Signed(bytes(raw)),
            DataType::UINT8 | DataType::BOOL => Values::Unsigned(bytes(raw)),
            other => {
                let name = other.name().unwrap_or("an unknown type");
                return Err(unsupported(format!("it has weights in {name}; export it with 32-bit floats")));
            }
        };
        let flat = Self { shape: Vec::new(), values: Rc::new(values) };
        flat.reshaped(tensor.dims.iter().map(|&len| len as usize).collect())
    }

    pub fn len(&self) -> usize {
        match &*self.values {
            Values::Floats(values) => values.len(),
            Values::Signed(levels) | Values::Unsigned(levels) => levels.len(),
            Values::Quantised(quantised) => quantised.levels.len(),
        }
    }

    pub fn reshaped(&self, shape: Vec<usize>) -> Result<Self, NetworkError> {
        if shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len)) != Some(self.len()) {
            return Err(unsupported("a tensor's shape does not fit its values"));
        }
        Ok(Self { shape, values: self.values.clone() })
    }

    /// ONNX's `DequantizeLinear`, where neighbouring levels share a scale. `block_len` is 0 without blocks.
    pub fn dequantised(
        &self,
        scales: &Self,
        zeros: Option<&Self>,
        axis: i64,
        block_len: usize,
    ) -> Result<Self, NetworkError> {
        let rank = self.shape.len() as i64;
        let axis = if axis < 0 { axis + rank } else { axis };
        let (row_len, block_len) = match block_len {
            _ if scales.len() == 1 => (self.len(), self.len()),
            0 if axis == 0 => (self.len() / scales.len().max(1), self.len()),
            1.. if axis == rank - 1 => (self.shape.last().copied().unwrap_or(0), block_len),
            _ => return Err(unsupported("weights must be quantised whole, by output, or in blocks of the last axis")),
        };
        let zeros = zeros.map_or_else(|| vec![0.0; scales.len()], Self::all);
        let is_bytes = matches!(*self.values, Values::Signed(_) | Values::Unsigned(_));
        let fits = row_len > 0
            && self.len().is_multiple_of(row_len)
            && scales.len() == self.len() / row_len * row_len.div_ceil(block_len)
            && zeros.len() == scales.len();
        if !is_bytes || !fits {
            return Err(unsupported("quantised weights do not fit their scales"));
        }
        let quantised = Quantised { levels: self.clone(), scales: scales.all(), zeros, row_len, block_len };
        Ok(Self { shape: self.shape.clone(), values: Rc::new(Values::Quantised(quantised)) })
    }

    pub fn all(&self) -> Vec<f32> {
        self.part(0..self.len())
    }

    pub fn part(&self, range: Range<usize>) -> Vec<f32> {
        match &*self.values {
            Values::Floats(values) => values[range].to_vec(),
            Values::Signed(levels) => levels[range].iter().map(|&level| f32::from(level.cast_signed())).collect(),
            Values::Unsigned(levels) => levels[range].iter().map(|&level| f32::from(level)).collect(),
            Values::Quantised(quantised) => quantised.part(range),
        }
    }
}

impl Quantised {
    fn part(&self, range: Range<usize>) -> Vec<f32> {
        let mut values = self.levels.part(range.clone());
        let mut at = range.start;
        while at < range.end {
            let column = at % self.row_len;
            let block = at / self.row_len * self.row_len.div_ceil(self.block_len) + column / self.block_len;
            let run = (self.block_len - column % self.block_len).min(self.row_len - column).min(range.end - at);
            for value in &mut values[at - range.start..][..run] {
                *value = (*value - self.zeros[block]) * self.scales[block];
            }
            at += run;
        }
        values
    }
}
