//! Vectors as small pictures.

/// Grey levels for signed values: zero is mid-grey, and the largest magnitude black or white.
pub fn signed(values: &[f32]) -> Vec<f32> {
    let most = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    values.iter().map(|value| 128.0 + 127.0 * (value / most)).collect()
}
