//! Gradient descriptors at the landmarks. Each is averaged with its mirror image from the other
//! side, which halves the noise and makes a selfie's mirroring harmless.

use super::Features;
use crate::face::{Shape, View, mirror_of};
use crate::imaging::{Channels, Point, Pyramid, Similarity, normalise};

/// The left side but its lip points, and the middle line.
pub const POINTS: [usize; 23] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 34, 35, 36, 37, 38, 39, 40, 41];
const VIEW: View = View { width: 130, height: 138, unit: 100.0, middle: 0.09 };
const MIRRORED_DIRECTION: [usize; 8] = [4, 3, 2, 1, 0, 7, 6, 5];

pub struct Describer {
    channels: Channels,
    /// In the view's pixels.
    shape: Shape,
    to_picture: Similarity,
    picture_size: Point,
    /// How much the left side counts: more when it is turned toward the camera.
    left_share: f32,
}

impl Describer {
    pub fn new(picture: &Pyramid, shape: &Shape) -> Self {
        let pose = shape.pose();
        let base = picture.base();
        let to_picture = VIEW.to_picture(&pose);
        let picture_size = Point::new(base.width() as f32, base.height() as f32);
        let left_share = 1.0 / (1.0 + (-8.0 * shape.nose_offset().x).exp());
        Self {
            left_share,
            channels: Channels::new(&VIEW.cut(picture, &pose)),
            shape: shape.mapped(&to_picture.inverse()),
            to_picture,
            picture_size,
        }
    }

    pub fn add(&self, cell: f32, features: &mut Features) {
        let pooled = self.channels.pooled(0.33 * cell, 1);
        for index in POINTS {
            let share = if mirror_of(index) == index { 0.5 } else { self.left_share };
            let [(near, near_seen), (far, far_seen)] =
                [(index, share), (mirror_of(index), 1.0 - share)].map(|(index, share)| {
                    let mut descriptor = pooled.describe(self.shape.0[index], cell);
                    let seen = self.seen(self.shape.0[index], cell);
                    normalise(&mut descriptor);
                    // Cells outside the picture are empty, which would inflate the others.
                    let gain = (seen.iter().sum::<f32>() / 16.0).sqrt();
                    descriptor.as_flattened_mut().iter_mut().for_each(|value| *value *= gain);
                    (descriptor, seen.map(|seen| share * seen * seen))
                });
            for (here, there) in (0..16).map(|cell| (cell, cell ^ 3)) {
                let start = features.values.len() as u32;
                let missing = 1.0 - near_seen[here] - far_seen[there];
                let joined =
                    |d: usize| near_seen[here] * near[here][d] + far_seen[there] * far[there][MIRRORED_DIRECTION[d]];
                features.values.extend(std::array::from_fn::<_, 8, _>(joined));
                if missing > 1e-4 {
                    features.missing.extend((start..start + 8).map(|index| (index, missing)));
                }
            }
        }
    }

    /// How much of each cell lies inside the picture.
    fn seen(&self, centre: Point, cell: f32) -> [f32; 16] {
        let depth = |at: Point| {
            let at = self.to_picture * at;
            at.coords.min().min((self.picture_size - at).min()) / (self.to_picture.scaling() * cell)
        };
        if depth(centre) > 3.0 {
            return [1.0; 16];
        }
        std::array::from_fn(|index| {
            let offset = nalgebra::Vector2::new((index % 4) as f32 - 1.5, (index / 4) as f32 - 1.5);
            (depth(centre + offset * cell) + 0.5).clamp(0.0, 1.0)
        })
    }
}
