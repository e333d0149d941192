//! Faces of nobody, drawn by code, for the demo and for tests.

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::Finder;
use super::relief::{self, bump};
use super::training::{Example, normal};
use crate::imaging::{Grey, Patch, Point, Pyramid, Similarity, upright};

/// A 320×320 portrait. `person` chooses the features, and `shot` the place, roll, light and noise.
pub fn portrait(person: u64, shot: u64) -> Grey {
    scene(320, 320, &[(person, 160.0, 165.0, 130.0)], shot)
}

/// A portrait with the head turned by these degrees: toward the picture's right, and downward.
pub fn turned(finder: &Finder, person: u64, shot: u64, [yaw, pitch]: [f32; 2]) -> Grey {
    let picture = Pyramid::new(portrait(person, shot));
    let shape = finder.fit(&picture, &upright(160.0, 165.0, 130.0)).shape;
    Example { picture, shape }.turned_by(yaw.to_radians(), pitch.to_radians()).picture.base().clone()
}

/// Each of `faces` is a person, the centre of the face, and its width.
pub fn scene(width: usize, height: usize, faces: &[(u64, f32, f32, f32)], shot: u64) -> Grey {
    let mut rng = SmallRng::seed_from_u64(!shot);
    let wall = rng.random_range(150.0..200.0);
    let mut levels: Vec<f32> =
        (0..width * height).map(|index| wall - 30.0 * (index / width) as f32 / height as f32).collect();
    for &(person, x, y, size) in faces {
        let [right, down, roll, growth] = [0.04, 0.03, 0.05, 0.04].map(|deviation| normal(&mut rng, deviation));
        let to_face = (upright(x, y, size) * Similarity::new([right, down].into(), roll, growth.exp())).inverse();
        let shading = Pyramid::new(relief::shading(Vector3::new(normal(&mut rng, 0.1), -0.35, 1.0)));
        let light = Patch::warp(&shading, &(relief::shading_to_face().inverse() * to_face), width, height);
        let person = Person::new(person);
        for (index, (level, light)) in levels.iter_mut().zip(light.levels).enumerate() {
            let at = to_face * Point::new((index % width) as f32, (index / width) as f32);
            if at.x.abs() < 1.3 && (-1.2..1.8).contains(&at.y) {
                *level = person.paint(at, 0.35 + 0.65 * light / 255.0, *level);
            }
        }
    }
    levels.iter_mut().for_each(|level| *level += normal(&mut rng, 1.0));
    Grey::from_levels(width, height, &levels)
}

struct Person {
    /// Each from −1 to 1; `paint` gives them their meanings.
    traits: [f32; 16],
    /// Folds of the skin, the same on both sides: a centre, a direction and a depth.
    folds: Vec<(Similarity, f32)>,
}

impl Person {
    fn new(seed: u64) -> Self {
        let mut rng = SmallRng::seed_from_u64(seed);
        let traits = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let fold = |_| {
            let centre = [rng.random_range(0.0..0.48), rng.random_range(-0.55..0.6)];
            let place = Similarity::new(centre.into(), rng.random_range(0.0..3.2), rng.random_range(0.7..1.4));
            (place.inverse(), rng.random_range(-0.2..0.2))
        };
        Self { traits, folds: (0..70).map(fold).collect() }
    }

    fn paint(&self, at: Point, light: f32, behind: f32) -> f32 {
        let [
            tone,
            jaw,
            hairline,
            hair,
            eye_gap,
            eye_size,
            brow_rise,
            brow_slope,
            brow_weight,
            nose_width,
            nose_length,
            mouth_width,
            mouth_drop,
            lips,
            smile,
            chin,
        ] = self.traits;
        let side = Point::new(at.x.abs(), at.y);
        let oval = |at: Point, centre: [f32; 2], radii: [f32; 2]| {
            let reach = ((at.x - centre[0]) / radii[0]).hypot((at.y - centre[1]) / radii[1]);
            (0.5 + (1.0 - reach) * radii[0].min(radii[1]) / 0.014).clamp(0.0, 1.0)
        };
        let over = |under: f32, level: f32, cover: f32| under + (level - under) * cover;
        let skin = 195.0 + 30.0 * tone;
        let hair = 50.0 + 25.0 * hair;
        let mut level = over(behind, 0.55 * skin, oval(at, [0.0, 0.65], [0.31, 0.5]));
        level = over(level, 70.0 + 40.0 * jaw, oval(at, [0.0, 1.5], [1.2, 0.65]));
        level = over(level, hair, oval(at, [0.0, -0.4], [0.57, 0.58]));
        level = over(level, 0.65 * skin, oval(side, [0.52, -0.07], [0.06, 0.14]));
        let taper = 1.0 + (0.12 + 0.15 * jaw) * at.y.max(0.0);
        let head = oval(Point::new(at.x * taper, at.y), [0.0, -0.08], [0.5, 0.7 + 0.03 * chin])
            * oval(at, [0.0, 0.15], [0.75, 0.85 + 0.06 * hairline]);
        if head == 0.0 {
            return level;
        }
        let fold = |(to_fold, depth): &(Similarity, f32)| {
            let at = to_fold * side;
            if at.coords.norm_squared() < 0.04 { depth * bump(at, [0.0, 0.0], [0.06, 0.018]) } else { 0.0 }
        };
        let mut face = skin * (1.0 + self.folds.iter().map(fold).sum::<f32>());
        let eye = [0.215 + 0.02 * eye_gap, -0.222];
        face *= 1.0 - 0.3 * bump(side, [eye[0], -0.24], [0.1, 0.045]);
        let opening = [0.088 + 0.008 * eye_size, 0.03 + 0.006 * eye_size];
        face = over(face, 45.0, oval(side, [eye[0], eye[1] - 0.008], [opening[0] + 0.008, opening[1] + 0.004]));
        face = over(face, over(170.0, 35.0, oval(side, eye, [0.04, 0.04])), oval(side, eye, opening));
        let arched = Point::new(side.x, side.y - 2.2 * (side.x - 0.25).powi(2) + 0.18 * brow_slope * (side.x - 0.23));
        face = over(
            face,
            hair,
            0.85 * oval(arched, [0.235, -0.36 - 0.025 * brow_rise], [0.15, 0.026 + 0.011 * brow_weight]),
        );
        let nose = 0.09 + 0.02 * nose_length;
        face *= 1.0 - 0.75 * bump(side, [0.065 + 0.012 * nose_width, nose], [0.028, 0.014]);
        face *= 1.0 - 0.35 * bump(side, [0.135 + 0.025 * nose_width, nose - 0.04], [0.014, 0.04]);
        let mouth = 0.28 + 0.025 * mouth_drop;
        let half = 0.18 + 0.03 * mouth_width;
        let curved = Point::new(at.x, at.y + (0.4 + 0.7 * smile) * at.x * at.x);
        face *= 1.0 - 0.25 * oval(curved, [0.0, mouth + 0.005], [half, 0.052 + 0.018 * lips]);
        face *= 1.0 - 0.65 * oval(curved, [0.0, mouth], [half + 0.01, 0.011]);
        face *= 1.0 - 0.2 * bump(at, [0.0, mouth + 0.11], [0.09, 0.025]);
        over(level, face * light, head)
    }
}
