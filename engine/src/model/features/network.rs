//! Features from a face network.

use crate::face::{Shape, procrustes};
use crate::imaging::{Patch, Point, Pyramid};
use crate::network::Network;

/// Where ArcFace, SFace and their kin expect the eyes, the nose tip and the mouth corners.
const FIVE_POINTS: [[f32; 2]; 5] = [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]];
const FIVE_POINTS_SIDE: f32 = 112.0;

/// The network's output for a face, at the length that the network gives it.
pub fn network_output(network: &Network, picture: &Pyramid, shape: &Shape) -> Vec<f32> {
    let side = network.side();
    // Those places count from the first pixel's centre, and ours from its corner.
    let places = FIVE_POINTS.map(|[x, y]| Point::new(x + 0.5, y + 0.5) * (side as f32 / FIVE_POINTS_SIDE));
    let to_picture = procrustes(&shape.five_points(), &places).inverse();
    let mut patch = Patch::warp(picture, &to_picture, side, side);
    // Repeated edge pixels would make all tightly cropped faces alike.
    for (row, inside) in patch.levels.chunks_exact_mut(side).zip(&patch.inside) {
        row[..inside.start].fill(0.0);
        row[inside.end..].fill(0.0);
    }
    network.run(&patch.levels)
}
