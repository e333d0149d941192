//! The feature blocks that a recipe can take from a face, and the modes of shape and of texture.

use super::Page;
use super::modes::walk;
use super::tile::{self, Strip, Tile};
use crate::face::Shape;
use crate::imaging::{Grey, Point, Pyramid};
use crate::model::features::{self, FaceInput, derivative, mesh, pixel_view, standardised};
use crate::subspace::{Keep, Pca, columns};

const SIZE: (usize, usize) = (112, 128);
/// The margin that a drawing of the mesh leaves, as a share of the face.
const MESH_SHRINK: f32 = 0.8;
const SHOWN_FACES: usize = 3;
const MODES: usize = 4;
/// Grey levels to one standard deviation.
const CONTRAST: f32 = 48.0;

/// What is needed of one face.
pub struct Blocks {
    name: String,
    pixels: Vec<f32>,
    /// In face coordinates, x and y by turns.
    shape: Vec<f32>,
    texture: Vec<f32>,
}

impl Blocks {
    pub fn of(name: String, picture: &Pyramid, shape: &Shape) -> Self {
        Self {
            name,
            pixels: features::pixels(FaceInput::Fitted(picture, shape), SIZE),
            shape: shape.aligned().0.iter().flat_map(|at| [at.x, at.y]).collect(),
            texture: features::texture(picture, shape, SIZE),
        }
    }

    fn strip(&self) -> Strip {
        let aligned = Grey::from_levels(SIZE.0, SIZE.1, &self.pixels);
        let tiles = [
            ("Aligned pixels", aligned.clone()),
            ("Z-scored", scored(&standardised(self.pixels.clone()))),
            ("x derivative", scored(&derivative(&self.pixels, SIZE, (1, 0)))),
            ("y derivative", scored(&derivative(&self.pixels, SIZE, (0, 1)))),
            ("Landmark mesh", tile::wired(&aligned, edges(&self.shape, 1.0), 255)),
            ("Shape-free texture", scored(&self.texture)),
        ];
        Strip::new(&self.name, tiles.map(|(caption, grey)| Tile::grey(caption, grey)))
    }
}

impl Page {
    /// `origin` says where the faces are from. Without faces, nothing is added.
    pub fn blocks(&mut self, faces: &[Blocks], origin: &str) -> &mut Self {
        if faces.is_empty() {
            return self;
        }
        let shown = faces.iter().step_by(faces.len().div_ceil(SHOWN_FACES));
        self.section("Feature blocks", format!("What a recipe can take from a face, shown on {origin}."))
            .sheet("Feature blocks", shown.map(Blocks::strip));
        let fit = |block: fn(&Blocks) -> &Vec<f32>| {
            Pca::fit(&columns(&Vec::from_iter(faces.iter().map(block))), &Keep::AtMost(MODES).into())
        };
        let (Ok(shapes), Ok(textures)) = (fit(|face| &face.shape), fit(|face| &face.texture)) else { return self };
        let paper = Grey::from_fn(SIZE.0, SIZE.1, |_, _| 245);
        let mode = |kind: &str, pca: &Pca, k: usize, draw: &dyn Fn(&[f32]) -> Grey| {
            let at = |amount: f32| draw(&pca.reconstruct(&[vec![0.0; k], vec![amount]].concat())).into_image().into();
            Some(walk(format!("{kind} mode {}", k + 1), *pca.variances().get(k)?, at))
        };
        let pair = |k: usize| {
            let shape = mode("Shape", &shapes, k, &|shape| tile::wired(&paper, edges(shape, MESH_SHRINK), 50));
            [shape, mode("Texture", &textures, k, &scored)]
        };
        let note = format!("The landmarks and the shape-free texture, each with its own PCA of {} faces.", faces.len());
        self.section("Shape and texture", note).sheet("Shape and texture", (0..MODES).flat_map(pair).flatten())
    }
}

fn scored(values: &[f32]) -> Grey {
    Grey::from_levels(SIZE.0, SIZE.1, &Vec::from_iter(values.iter().map(|value| 128.0 + CONTRAST * value)))
}

/// The mesh's lines, in the pixels of a tile.
fn edges(shape: &[f32], scale: f32) -> impl Iterator<Item = [Point; 2]> {
    let to_tile = pixel_view(SIZE).to_picture(&nalgebra::one()).inverse();
    let at = move |k: usize| to_tile * (Point::new(shape[2 * k], shape[2 * k + 1]) * scale);
    mesh().iter().flat_map(move |&[a, b, c]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(at)))
}
