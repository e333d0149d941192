//! How a face is lit, in a few numbers.

use std::f32::consts::{PI, SQRT_2};

use super::{Shape, View};
use crate::imaging::Pyramid;

const VIEW: View = View { width: 24, height: 28, unit: 28.0, middle: 0.05 };
/// Brightness is averaged over squares of this many of the view's pixels, which gives a 6×7 map.
const CELL: usize = 4;
const COLUMNS: usize = VIEW.width / CELL;
const ROWS: usize = VIEW.height / CELL;
/// Added to a grey level, so that noise in the dark does not count as light.
const BLACK: f32 = 8.0;
/// The half periods, across and down, of the slowest cosine waves over that map.
const WAVES: [(usize, usize); 8] = [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (1, 2), (2, 1)];
const LEVELS_PER_UNIT: f32 = 100.0;

/// The slow waves of log brightness over a face. Exposure drops out, and little of the person is in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light(pub [i8; WAVES.len()]);

impl Light {
    pub fn of(picture: &Pyramid, shape: &Shape) -> Self {
        let mut map = [[0.0; COLUMNS]; ROWS];
        for (y, row) in VIEW.cut(picture, &shape.pose()).levels.chunks_exact(VIEW.width).enumerate() {
            for (x, level) in row.iter().enumerate() {
                map[y / CELL][x / CELL] += level / (CELL * CELL) as f32;
            }
        }
        let map = map.map(|row| row.map(|level| (level + BLACK).ln()));
        Self(WAVES.map(|(across, down)| {
            let across = wave::<COLUMNS>(across);
            let mut sum = 0.0;
            for (row, down) in map.iter().zip(wave::<ROWS>(down)) {
                sum += down * row.iter().zip(across).map(|(level, across)| level * across).sum::<f32>();
            }
            (LEVELS_PER_UNIT * sum / (COLUMNS * ROWS) as f32).round() as i8
        }))
    }

    /// The root mean square difference in log brightness.
    pub fn difference(&self, other: &Self) -> f32 {
        let squares = self.0.iter().zip(other.0).map(|(&a, b)| (f32::from(a) - f32::from(b)).powi(2));
        squares.sum::<f32>().sqrt() / LEVELS_PER_UNIT
    }
}

/// A cosine wave with a mean square of 1.
fn wave<const N: usize>(half_periods: usize) -> [f32; N] {
    let height = if half_periods == 0 { 1.0 } else { SQRT_2 };
    std::array::from_fn(|place| height * (PI * half_periods as f32 * (place as f32 + 0.5) / N as f32).cos())
}
