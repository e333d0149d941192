//! Scans of nobody, drawn by code, for tests.

use image::Luma;
use nalgebra::Rotation3;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::clean::Readings;
use super::scan::to_png;
use super::{Lens, Pose, grid};
use crate::imaging::Point;

/// Of every drawn scan, in pixels.
pub const FOCAL_LENGTH: f32 = 365.0;
const SIZE: (u32, u32) = (120, 150);

/// A 16-bit PNG of a head turned `yaw` degrees to the right. `person` chooses the features, and
/// `shot` the place, tilt and noise.
pub fn scan(person: u64, shot: u64, yaw: f32) -> Vec<u8> {
    let mut rng = SmallRng::seed_from_u64(person);
    let bump = |_| [1.2, 90.0, 4.0].map(|reach: f32| rng.random_range(-reach..reach));
    let bumps: Vec<_> = (0..40).map(bump).collect();
    let mut rng = SmallRng::seed_from_u64(!shot ^ person << 32);
    let [right, down, away, pitch, roll] =
        [20.0, 20.0, 60.0, 0.1, 0.1].map(|reach: f32| rng.random_range(-reach..reach));
    let turn = Rotation3::from_euler_angles(pitch, -yaw.to_radians(), roll);
    let pose = Pose::from_parts([right, down, 880.0 + away].into(), turn);
    let lens = Lens { focal_length: FOCAL_LENGTH, centre: Point::new(SIZE.0 as f32, SIZE.1 as f32) / 2.0 };
    let mut readings = Readings::new(SIZE.0, SIZE.1);
    for (angle, y) in (-125..=125).flat_map(|angle| (-100..75).map(move |y| (0.018 * angle as f32, 1.3 * y as f32))) {
        let height = |&[at, level, height]: &[f32; 3]| {
            height * (1.0 - ((angle - at) / 0.45).powi(2) - ((y - level) / 35.0).powi(2)).max(0.0).powi(2)
        };
        // Behind the ears the head is a plain egg.
        let radius = grid::plain_radius(angle.clamp(-1.6, 1.6), y) + bumps.iter().map(height).sum::<f32>();
        let point = pose * grid::point((angle, y), radius);
        let at = lens.project(&point);
        let depth = (point.z + rng.random_range(-1.0..1.0)) as u16;
        if let Some(Luma([reading])) = readings.get_pixel_mut_checked(at.x as u32, at.y as u32) {
            *reading = if *reading == 0 { depth } else { depth.min(*reading) };
        }
    }
    to_png(&readings)
}
