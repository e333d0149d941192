//! The numbers that can be taken from a face's surface.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::canonical::spans;
use super::grid::{self, CELLS, FACE, WIDTH};
use super::{CanonicalForm, Relief};

/// A map is divided by its strength within about this many millimetres, so that a smile or a fringe
/// cannot outweigh the rest of the face.
const LOCALITY: f32 = 28.0;
/// That strength is at least this share of the whole face's.
const LEAST_STRENGTH: f32 = 0.3;

/// Degrees to the side, and y: brow centre, nose root, tip and base, lips and chin; then, on each
/// side, the brow, both corners of the eye, nostril, cheekbone, cheek, mouth corner and jaw.
const MIDDLE: [f32; 6] = [-56.0, -32.0, 0.0, 16.0, 32.0, 64.0];
const SIDE: [(f32, f32); 8] =
    [(24.0, -48.0), (12.0, -32.0), (36.0, -32.0), (12.0, 8.0), (48.0, -8.0), (30.0, 8.0), (18.0, 32.0), (42.0, 48.0)];
static POINTS: LazyLock<Vec<(f32, f32)>> = LazyLock::new(|| {
    let sides = SIDE.iter().flat_map(|&(degrees, y)| [(-degrees, y), (degrees, y)]);
    MIDDLE.iter().map(|&y| (1.0, y)).chain(sides).collect()
});

/// Smoothed maps need only every second cell each way.
static SAMPLED: LazyLock<Vec<usize>> = LazyLock::new(|| {
    FACE.iter()
        .copied()
        .filter(|&cell| cell.min(grid::mirror_of(cell)) % 2 == 1 && (cell / WIDTH).is_multiple_of(2))
        .collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// How far the surface lies outside the mean face.
    Depth,
    /// The derivatives of that, across and down.
    SlopeX,
    SlopeY,
    /// Its Laplacian, which is how much the mean curvature differs from the mean face's.
    Curvature,
    /// Straight distances among 22 points near the eyes, nose and mouth.
    Distances,
    /// Distances among the same points, along the surface.
    Geodesics,
    /// Distances among the same points in their canonical form.
    Canonical,
}

impl Measure {
    /// How many values it gives.
    pub fn count(self) -> usize {
        match self {
            Self::Depth | Self::SlopeX | Self::SlopeY | Self::Curvature => SAMPLED.len(),
            Self::Distances | Self::Geodesics | Self::Canonical => POINTS.len() * (POINTS.len() - 1) / 2,
        }
    }

    /// Of the surface smoothed over `scale` millimetres, which must be above zero.
    pub fn of(self, relief: &Relief, scale: f32) -> Vec<f32> {
        let points = || relief.points(&POINTS, scale);
        let geodesics = || relief.geodesics(&POINTS, scale);
        match self {
            Self::Depth => map(relief, scale, |here, _| here),
            Self::SlopeX => map(relief, scale, |_, [left, right, ..]| right - left),
            Self::SlopeY => map(relief, scale, |_, [.., above, below]| below - above),
            Self::Curvature => map(relief, scale, |here, around| around.iter().sum::<f32>() - 4.0 * here),
            Self::Distances => spans(&points()),
            Self::Geodesics => {
                let all = geodesics();
                (0..all.ncols()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|pair| all[pair]).collect()
            }
            Self::Canonical => {
                spans(&CanonicalForm::of_distances(points(), &geodesics()).map_or_else(|_| points(), |form| form.after))
            }
        }
    }
}

/// `filter` takes a cell's smoothed offset, and those of its neighbours.
fn map(relief: &Relief, scale: f32, filter: impl Fn(f32, [f32; 4]) -> f32) -> Vec<f32> {
    let smooth = grid::blurred(&relief.offsets, FACE.iter().copied(), scale);
    let values: Vec<_> =
        (0..CELLS).map(|cell| filter(smooth[cell], grid::neighbours(cell).map(|n| smooth[n]))).collect();
    let squares: Vec<_> = values.iter().map(|value| value * value).collect();
    let least = LEAST_STRENGTH * FACE.iter().map(|&cell| squares[cell]).sum::<f32>() / FACE.len() as f32;
    let strength = grid::blurred(&squares, FACE.iter().copied(), LOCALITY);
    SAMPLED.iter().map(|&cell| values[cell] / (strength[cell] + least).sqrt().max(1e-6)).collect()
}
