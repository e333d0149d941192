//! A plain model of a head's surface, to shade faces with.

use nalgebra::Vector3;

use crate::imaging::{Grey, Point, Similarity, upright};

const SIDE: usize = 64;
/// A shading map reaches this far from the origin, in face coordinates.
const REACH: f32 = 0.8;

/// A Gaussian hill of height 1.
pub fn bump(at: Point, centre: [f32; 2], spread: [f32; 2]) -> f32 {
    (-0.5 * (((at.x - centre[0]) / spread[0]).powi(2) + ((at.y - centre[1]) / spread[1]).powi(2))).exp()
}

/// Toward the camera, in face widths.
pub fn height(at: Point) -> f32 {
    let side = Point::new(at.x.abs(), at.y);
    let skull = 0.5 * (1.0 - (at.x / 0.54).powi(2) - ((at.y + 0.1) / 0.85).powi(2)).max(0.0).sqrt();
    let nose = 0.15 * bump(at, [0.0, 0.05], [0.07, if at.y < 0.05 { 0.15 } else { 0.045 }]);
    let sockets = -0.06 * bump(side, [0.19, -0.22], [0.09, 0.06]);
    let eyes = 0.025 * bump(side, [0.22, -0.22], [0.05, 0.03]);
    let cheeks = 0.025 * bump(side, [0.28, 0.02], [0.1, 0.1]);
    let lips = 0.03 * bump(at, [0.0, 0.28], [0.12, 0.05]);
    let chin = 0.06 * bump(at, [0.0, 0.53], [0.12, 0.07]);
    skull + nose + sockets + eyes + cheeks + lips + chin
}

/// The light that a matte head gets from one direction, cast shadows included. `toward` has x to
/// the right, y down and z toward the camera.
pub fn shading(toward: Vector3<f32>) -> Grey {
    let light = toward.normalize();
    let to_face = shading_to_face();
    let map = Grey::from_fn(SIDE, SIDE, |x, y| {
        let at = to_face * Point::new(x as f32 + 0.5, y as f32 + 0.5);
        let slope = |x: f32, y: f32| (height(at + nalgebra::Vector2::new(x, y)) - height(at)) / (x + y);
        let normal = Vector3::new(-slope(0.01, 0.0), -slope(0.0, 0.01), 1.0).normalize();
        let mut ray = (1..24).map(|step| light * 0.025 * step as f32);
        let is_shadowed = ray.any(|ray| height(at + ray.xy()) > height(at) + ray.z + 0.004);
        if is_shadowed { 0 } else { (255.0 * normal.dot(&light)) as u8 }
    });
    map.blurred(0.8)
}

/// Maps a shading map's pixels to face coordinates.
pub fn shading_to_face() -> Similarity {
    upright(-REACH, -REACH, 2.0 * REACH / SIDE as f32)
}
