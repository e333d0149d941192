//! Surfaces whose geometry is known, and one small depth model for all tests to share.

use std::io::Cursor;
use std::sync::LazyLock;

use engine::model::training::{self, Portrait};
use engine::model::{Embedding, Framing, Model, Observation, Recipe};
use engine::surface::{Mesh, Point3, Scan, Template, drawn, grid_triangles};
use image::{ImageBuffer, ImageFormat, Luma};

pub type Readings = ImageBuffer<Luma<u16>, Vec<u16>>;

/// Drawn people below this number are the model's training set.
pub const STRANGERS: u64 = 40;

pub static PORTRAITS: LazyLock<Vec<Portrait>> = LazyLock::new(|| {
    let portrait = |(person, (shot, yaw)): (u64, (u64, f32))| {
        let scan = Scan::decode(&drawn::scan(person, shot, yaw), drawn::FOCAL_LENGTH, None).unwrap();
        Portrait::of_head(&person.to_string(), "", Template::plain().find(&scan.into()).remove(0))
    };
    (0..STRANGERS)
        .flat_map(|person| [(0, 0.0), (1, -25.0), (2, 25.0)].map(|shot| (person, shot)))
        .map(portrait)
        .collect()
});

pub static MODEL: LazyLock<Model> = LazyLock::new(|| {
    training::train(&Recipe::named("depth").unwrap(), Model::built_in().finder(), &PORTRAITS, &()).unwrap().model
});

pub fn observe(file: &[u8]) -> Observation {
    MODEL.observe(file, Framing::default()).unwrap()
}

pub fn embed(file: &[u8]) -> Embedding {
    observe(file).dominant().face().unwrap().embed(&MODEL)
}

pub fn readings(file: &[u8]) -> Readings {
    image::load_from_memory(file).unwrap().into_luma16()
}

pub fn png(width: u32, height: u32, depth: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    Readings::from_fn(width, height, |x, y| Luma([depth(x, y)])).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A scan with each reading changed.
pub fn edited(file: &[u8], edit: impl Fn(u32, u32, u16) -> u16) -> Vec<u8> {
    let readings = readings(file);
    png(readings.width(), readings.height(), |x, y| edit(x, y, readings[(x, y)][0]))
}

/// `at` takes two numbers from 0 to 1.
pub fn sheet(side: usize, at: impl Fn(f32, f32) -> [f32; 3]) -> Mesh {
    let share = |n: usize| n as f32 / (side - 1) as f32;
    let vertices = (0..side * side).map(|n| Point3::from(at(share(n % side), share(n / side))));
    Mesh::new(vertices.collect(), grid_triangles(side, side)).unwrap()
}

/// A 2×1 sheet, rolled through an angle without stretching.
pub fn rolled(side: usize, angle: f32) -> Mesh {
    let radius = 2.0 / angle;
    sheet(side, |u, v| [radius * (angle * (u - 0.5)).sin(), v, radius * (1.0 - (angle * (u - 0.5)).cos())])
}

/// Of radius 1, from an octahedron whose faces are cut in four again and again.
pub fn sphere() -> Mesh {
    let octant = |n: usize| [0, 1, 2].map(|axis| nalgebra::Vector3::ith(axis, [1.0f32, -1.0][n >> axis & 1]));
    let mut faces: Vec<_> = (0..8).map(octant).collect();
    for _ in 0..4 {
        let quarters = |&[a, b, c]: &[nalgebra::Vector3<f32>; 3]| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(|middle| middle.normalize());
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        faces = faces.iter().flat_map(quarters).collect();
    }
    let triangles = (0..faces.len()).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Mesh::new(faces.as_flattened().iter().map(|&corner| corner.into()).collect(), triangles).unwrap()
}
