//! The landmarks, and the geometry between them and the picture.

use std::sync::LazyLock;

use nalgebra::{Complex, Matrix3, Matrix3x2, Vector2};

use crate::imaging::{Patch, Picture, Point, Pyramid, Similarity, upright};

pub const LANDMARKS: usize = 42;

/// The mean of the training faces, in face coordinates: the picture's left side, which the right
/// side mirrors, then the middle line.
const SIDE: [(&str, f32, f32); 17] = [
    ("brow_outer", -0.399, -0.320),
    ("brow_middle", -0.284, -0.378),
    ("brow_inner", -0.099, -0.360),
    ("eye_outer", -0.310, -0.220),
    ("eye_inner", -0.123, -0.210),
    ("eye_top", -0.230, -0.249),
    ("eye_bottom", -0.216, -0.196),
    ("nostril", -0.152, 0.043),
    ("mouth_corner", -0.188, 0.263),
    ("cheek", -0.286, 0.075),
    ("cheekbone", -0.449, -0.097),
    ("jaw", -0.401, 0.357),
    ("temple", -0.502, -0.187),
    ("ear", -0.492, 0.025),
    ("chin_side", -0.283, 0.492),
    ("upper_lip", -0.147, 0.233),
    ("lower_lip", -0.147, 0.317),
];
const MIDDLE: [(&str, f32); 8] = [
    ("nose_root", -0.242),
    ("nose_bridge", -0.090),
    ("nose_tip", 0.070),
    ("nose_base", 0.111),
    ("lip_top", 0.215),
    ("lip_bottom", 0.371),
    ("chin", 0.612),
    ("brow_centre", -0.352),
];
/// How far each of those points lies behind the outer eye corners, in face widths.
const SIDE_DEPTHS: [f32; 17] = [
    0.005, -0.102, -0.165, 0.0, -0.038, -0.057, -0.048, -0.106, -0.033, -0.073, 0.09, 0.255, 0.346, 0.381, 0.121,
    -0.111, -0.086,
];
const MIDDLE_DEPTHS: [f32; 8] = [-0.157, -0.259, -0.299, -0.191, -0.182, -0.136, -0.026, -0.17];
const OUTER_EYE: usize = 3;
const NOSE_TIP: usize = 36;

/// The landmarks that carry descriptors: all but the outline and the side lip points.
pub const INNER: [usize; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 34, 35, 36, 37, 38, 39, 40,
    41,
];

/// Such as `left_eye_outer`, where left is the picture's left.
pub fn landmark_name(index: usize) -> String {
    match index / SIDE.len() {
        0 => format!("left_{}", SIDE[index].0),
        1 => format!("right_{}", SIDE[index - SIDE.len()].0),
        _ => MIDDLE[index - 2 * SIDE.len()].0.to_owned(),
    }
}

/// How far a landmark of the mean face lies behind the outer eye corners, in face widths.
pub fn mean_depth(index: usize) -> f32 {
    if index < 2 * SIDE.len() { SIDE_DEPTHS[index % SIDE.len()] } else { MIDDLE_DEPTHS[index - 2 * SIDE.len()] }
}

/// The same landmark on the other side of the face.
pub fn mirror_of(index: usize) -> usize {
    if index < 2 * SIDE.len() { (index + SIDE.len()) % (2 * SIDE.len()) } else { index }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub [Point; LANDMARKS]);

impl Shape {
    pub fn mean() -> &'static Self {
        static MEAN: LazyLock<Shape> = LazyLock::new(|| {
            Shape(std::array::from_fn(|index| match index / SIDE.len() {
                0 => Point::new(SIDE[index].1, SIDE[index].2),
                1 => Point::new(-SIDE[mirror_of(index)].1, SIDE[mirror_of(index)].2),
                _ => Point::new(0.0, MIDDLE[index - 2 * SIDE.len()].1),
            }))
        });
        &MEAN
    }

    pub fn mapped(&self, by: &Similarity) -> Self {
        Self(self.0.map(|point| by * point))
    }

    /// The shape in the mirror image of a picture this wide.
    pub fn mirrored(&self, width: f32) -> Self {
        let flipped = |point: Point| Point::new(width - point.x, point.y);
        Self(std::array::from_fn(|index| flipped(self.0[mirror_of(index)])))
    }

    /// Procrustes: the pose that takes the mean's inner landmarks nearest to these.
    pub fn pose(&self) -> Similarity {
        procrustes(&INNER.map(|index| Self::mean().0[index]), &INNER.map(|index| self.0[index]))
    }

    /// In face coordinates: without its place, size and roll.
    pub fn aligned(&self) -> Self {
        self.mapped(&self.pose().inverse())
    }

    /// The mean distance to `truth`, as a share of its outer-eye distance.
    pub fn error(&self, truth: &Self) -> f32 {
        let total: f32 = INNER.iter().map(|&i| (self.0[i] - truth.0[i]).norm()).sum();
        total / INNER.len() as f32 / (truth.0[OUTER_EYE] - truth.0[mirror_of(OUTER_EYE)]).norm()
    }

    /// The eye centres, the nose tip and the mouth corners, by which face networks are aligned.
    pub fn five_points(&self) -> [Point; 5] {
        const EYE: [usize; 4] = [3, 4, 5, 6];
        const MOUTH_CORNER: usize = 8;
        let centre = |ring: [usize; 4]| Point::from(ring.iter().map(|&i| self.0[i].coords).sum::<Vector2<f32>>() / 4.0);
        [
            centre(EYE),
            centre(EYE.map(mirror_of)),
            self.0[NOSE_TIP],
            self.0[MOUTH_CORNER],
            self.0[mirror_of(MOUTH_CORNER)],
        ]
    }

    /// How far the nose tip is from its usual place, in face widths: turning the head moves it.
    pub fn nose_offset(&self) -> Vector2<f32> {
        self.pose().inverse() * self.0[NOSE_TIP] - Self::mean().0[NOSE_TIP]
    }

    /// Where the nose tip is against the brows, eyes, cheeks and mouth, in outer-eye distances. Those
    /// lie nearly in a plane, and this undoes any tilt of that plane, so a flat picture cannot change it.
    pub fn parallax(&self) -> Vector2<f32> {
        const PLANE: [usize; 9] = [0, 1, 2, 3, 4, 5, 6, 8, 9];
        let aligned = self.aligned();
        let mean = Self::mean();
        // The affine map onto the mean shape, by least squares.
        let mut products = Matrix3::zeros();
        let mut targets = Matrix3x2::zeros();
        for index in PLANE.into_iter().chain(PLANE.map(mirror_of)) {
            let point = aligned.0[index].to_homogeneous();
            products += point * point.transpose();
            targets += point * mean.0[index].coords.transpose();
        }
        let map = products.try_inverse().unwrap_or_default() * targets;
        let nose = map.transpose() * aligned.0[NOSE_TIP].to_homogeneous();
        (nose - mean.0[NOSE_TIP].coords) / (mean.0[OUTER_EYE] - mean.0[mirror_of(OUTER_EYE)]).norm()
    }

    /// Degrees toward the picture's right, and downward.
    pub fn turn(&self) -> [f32; 2] {
        /// The nose tip stands this many face widths before the other landmarks.
        const NOSE_DEPTH: f32 = 0.26;
        self.nose_offset().map(|offset| (offset / NOSE_DEPTH).atan().to_degrees()).into()
    }
}

/// The shift, turn and scaling that takes the points `from` nearest to the points `to`.
pub fn procrustes<const N: usize>(from: &[Point; N], to: &[Point; N]) -> Similarity {
    let from = from.map(|point| Complex::new(point.x, point.y));
    let to = to.map(|point| Complex::new(point.x, point.y));
    let from_centre = from.iter().sum::<Complex<f32>>() / N as f32;
    let to_centre = to.iter().sum::<Complex<f32>>() / N as f32;
    let covariance: Complex<f32> = from.iter().zip(to).map(|(a, b)| (a - from_centre).conj() * (b - to_centre)).sum();
    let turn = covariance / from.iter().map(|a| (a - from_centre).norm_sqr()).sum::<f32>();
    let shift = to_centre - turn * from_centre;
    Similarity::new(Vector2::new(shift.re, shift.im), turn.arg(), turn.norm().max(1e-3))
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Bounds {
    /// Forehead to chin, and temple to temple.
    pub fn of(pose: &Similarity) -> Self {
        let centre = pose * Point::new(0.0, 0.03);
        let width = pose.scaling();
        Self { x: centre.x - 0.5 * width, y: centre.y - 0.6 * width, width, height: 1.2 * width }
    }

    pub fn centre(&self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn contains(&self, point: Point) -> bool {
        (0.0..=self.width).contains(&(point.x - self.x)) && (0.0..=self.height).contains(&(point.y - self.y))
    }

    pub fn grown(&self, margin: f32) -> Self {
        let width = self.width + 2.0 * margin;
        let height = self.height + 2.0 * margin;
        Self { x: self.x - margin, y: self.y - margin, width, height }
    }

    pub fn scaled(&self, by: f32) -> Self {
        Self { x: self.x * by, y: self.y * by, width: self.width * by, height: self.height * by }
    }

    /// From a picture's square pixels to its file's own.
    pub fn in_file_of(&self, picture: &Picture) -> Self {
        let left = picture.to_file(Point::new(self.x, self.y)).x.round();
        let right = picture.to_file(Point::new(self.x + self.width, self.y)).x.round();
        Self { x: left, width: right - left, ..*self }
    }

    /// The whole pixels that it covers in a picture of this size: at least one.
    pub fn clipped(&self, (width, height): (usize, usize)) -> Self {
        let clip = |start: f32, len: f32, limit: usize| {
            let first = start.round().clamp(0.0, limit as f32 - 1.0);
            (first, (start + len).round().clamp(first + 1.0, limit as f32) - first)
        };
        let (x, width) = clip(self.x, self.width, width);
        let (y, height) = clip(self.y, self.height, height);
        Self { x, y, width, height }
    }

    /// The shared area, as a share of the smaller rectangle.
    pub fn overlap(&self, other: &Self) -> f32 {
        let across = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let down = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        across.max(0.0) * down.max(0.0) / (self.width * self.height).min(other.width * other.height)
    }
}

/// A way to cut an upright face of fixed size out of a picture.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub width: usize,
    pub height: usize,
    /// Pixels to a face's width.
    pub unit: f32,
    /// The face coordinate at the middle row.
    pub middle: f32,
}

impl View {
    /// Maps the view's pixels to the picture's.
    pub fn to_picture(&self, pose: &Similarity) -> Similarity {
        let half = |pixels: usize| pixels as f32 / 2.0 / self.unit;
        pose * upright(-half(self.width), self.middle - half(self.height), 1.0 / self.unit)
    }

    pub fn cut(&self, picture: &Pyramid, pose: &Similarity) -> Patch {
        Patch::warp(picture, &self.to_picture(pose), self.width, self.height)
    }
}
