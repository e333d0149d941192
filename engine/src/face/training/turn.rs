//! Turns the head in a photo, since news pictures seldom show one at 45°.
//!
//! The landmarks get the depths of a mean head. They are turned in space, and the picture is drawn
//! again on their triangles, nearest first. What surrounds the head stays where it is.

use nalgebra::{Matrix2, Matrix2x3, Matrix3, Point3, Rotation3, Vector2, Vector3};
use rand::{RngExt, rngs::SmallRng};

use super::alter::{Example, normal};
use crate::face::{LANDMARKS, Shape, mean_depth};
use crate::imaging::{Grey, Patch, Point, Pyramid, upright};

/// Points above the brows, where there is no landmark: x, y and depth in face widths.
const FOREHEAD: [[f32; 3]; 6] = [
    [0.0, -0.65, -0.1],
    [-0.3, -0.62, 0.0],
    [0.3, -0.62, 0.0],
    [-0.48, -0.48, 0.28],
    [0.48, -0.48, 0.28],
    [0.0, -0.88, 0.2],
];
/// The point that a head turns about.
const PIVOT: [f32; 3] = [0.0, -0.05, 0.42];
/// The surroundings start this far from the pivot, across and down, in face widths.
const SURROUND: [f32; 2] = [0.8, 1.05];
const SURROUND_POINTS: usize = 16;
/// In radians. Beyond these, too much of the face would be made up.
const MOST_YAW: f32 = 0.95;
const MOST_PITCH: f32 = 0.65;

impl Example {
    /// Turned further aside, the way that it already faces so that no hidden part is needed, and up or down.
    pub fn turned(&self, rng: &mut SmallRng) -> Self {
        let [yaw, pitch] = self.shape.turn().map(f32::to_radians);
        let aside = if rng.random_bool(0.8) { rng.random_range(0.15f32..0.7) } else { 0.0 };
        let aside = aside.min(MOST_YAW - yaw.abs()).max(0.0) * (yaw + normal(rng, 0.05)).signum();
        let down = (pitch + rng.random_range(-0.5..0.55)).clamp(-MOST_PITCH, MOST_PITCH) - pitch;
        self.turned_by(aside, down)
    }

    /// By radians toward the picture's right, and downward.
    pub fn turned_by(&self, yaw: f32, pitch: f32) -> Self {
        let pose = self.shape.pose();
        let (head, pivot) = in_space(&self.shape.aligned());
        let rotation = Rotation3::from_axis_angle(&Vector3::y_axis(), -yaw)
            * Rotation3::from_axis_angle(&Vector3::x_axis(), pitch);
        let mut from: Vec<Point> = head.iter().map(|point| pose * point.xy()).collect();
        let turned = head.iter().map(|point| pivot + rotation * (point - pivot));
        let mut to: Vec<(Point, f32)> = turned.map(|point| (pose * point.xy(), point.z)).collect();
        for step in 0..SURROUND_POINTS {
            let (sine, cosine) = (std::f32::consts::TAU * step as f32 / SURROUND_POINTS as f32).sin_cos();
            let point = pose * (pivot.xy() + Vector2::new(SURROUND[0] * cosine, SURROUND[1] * sine));
            from.push(point);
            to.push((point, pivot.z + 0.3));
        }
        let shape = Shape(std::array::from_fn(|index| to[index].0));
        Self { picture: Pyramid::new(redrawn(&self.picture, &from, &to)), shape }
    }
}

/// The landmarks and the forehead with their depths, and the pivot, for a shape in face coordinates.
fn in_space(shape: &Shape) -> (Vec<Point3<f32>>, Point3<f32>) {
    let mean = |index: usize| Shape::mean().0[index].coords.push(mean_depth(index));
    let mean_centre = (0..LANDMARKS).map(mean).sum::<Vector3<f32>>() / LANDMARKS as f32;
    let centre = shape.0.iter().map(|point| point.coords).sum::<Vector2<f32>>() / LANDMARKS as f32;
    // The affine camera that takes the mean head nearest to these landmarks, by least squares.
    let mut scatter = Matrix3::zeros();
    let mut cross = Matrix2x3::zeros();
    for (index, point) in shape.0.iter().enumerate() {
        let offset = mean(index) - mean_centre;
        scatter += offset * offset.transpose();
        cross += (point.coords - centre) * offset.transpose();
    }
    let camera = cross * scatter.try_inverse().unwrap_or_else(Matrix3::identity);
    let away = camera.row(0).cross(&camera.row(1)).transpose().try_normalize(1e-9).unwrap_or_else(Vector3::z);
    let seen = |point: Vector3<f32>| {
        let offset = point - mean_centre;
        Point3::from((centre + camera * offset).push(away.dot(&offset)))
    };
    let landmarks = shape.0.iter().enumerate().map(|(index, point)| Point3::new(point.x, point.y, seen(mean(index)).z));
    (landmarks.chain(FOREHEAD.map(|point| seen(point.into()))).collect(), seen(PIVOT.into()))
}

/// Moves each triangle of the points `from` to the same points of `to`, which come with their depths.
fn redrawn(picture: &Pyramid, from: &[Point], to: &[(Point, f32)]) -> Grey {
    let width = picture.base().width();
    let height = picture.base().height();
    let source = Patch::warp(picture, &upright(0.0, 0.0, 1.0), width, height);
    let mut levels = source.levels.clone();
    let mut depths = vec![f32::INFINITY; levels.len()];
    let points: Vec<_> = from.iter().map(|at| delaunator::Point { x: at.x.into(), y: at.y.into() }).collect();
    for &[a, b, c] in delaunator::triangulate(&points).triangles.as_chunks().0 {
        let old_edges = Matrix2::from_columns(&[from[b] - from[a], from[c] - from[a]]);
        let new_edges = Matrix2::from_columns(&[to[b].0 - to[a].0, to[c].0 - to[a].0]);
        let Some(to_weights) = new_edges.try_inverse() else { continue };
        let low = to[a].0.inf(&to[b].0).inf(&to[c].0);
        let high = to[a].0.sup(&to[b].0).sup(&to[c].0);
        for y in low.y as usize..(high.y as usize + 1).min(height) {
            for x in low.x as usize..(high.x as usize + 1).min(width) {
                let weights = to_weights * (Point::new(x as f32 + 0.5, y as f32 + 0.5) - to[a].0);
                let depth = to[a].1 + weights.x * (to[b].1 - to[a].1) + weights.y * (to[c].1 - to[a].1);
                if weights.min() >= -1e-4 && weights.sum() <= 1.0001 && depth < depths[y * width + x] {
                    depths[y * width + x] = depth;
                    levels[y * width + x] = source.at(from[a] + old_edges * weights);
                }
            }
        }
    }
    Grey::from_levels(width, height, &levels)
}
