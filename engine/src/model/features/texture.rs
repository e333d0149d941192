//! Shape-free texture: a face's pixels, warped triangle by triangle onto the mean shape.

use std::sync::LazyLock;

use nalgebra::{Matrix2, Vector2};

use super::{pixel_view, standardised};
use crate::face::{Shape, View};
use crate::imaging::{Point, Pyramid};

/// The Delaunay triangles of the mean shape, as landmark numbers.
pub fn mesh() -> &'static [[usize; 3]] {
    static MESH: LazyLock<Vec<[usize; 3]>> = LazyLock::new(|| {
        let points = Shape::mean().0.map(|at| delaunator::Point { x: at.x.into(), y: at.y.into() });
        delaunator::triangulate(&points).triangles.as_chunks().0.into()
    });
    &MESH
}

/// Standardised inside the mesh, and zero outside it.
pub fn texture(picture: &Pyramid, shape: &Shape, size: (usize, usize)) -> Vec<f32> {
    let pose = shape.pose();
    let grid = pixel_view(size);
    let side = (3.0 * grid.unit) as usize + 2;
    let wide = View { width: side, height: side, unit: 1.5 * grid.unit, middle: grid.middle };
    let source = wide.cut(picture, &pose);
    let from = shape.mapped(&wide.to_picture(&pose).inverse());
    let to = Shape::mean().mapped(&grid.to_picture(&nalgebra::one()).inverse());
    let mut levels = vec![None; size.0 * size.1];
    for corners in mesh() {
        let edges = |shape: &Shape| Matrix2::from_columns(&[1, 2].map(|k| shape.0[corners[k]] - shape.0[corners[0]]));
        let Some(to_weights) = edges(&to).try_inverse() else { continue };
        let (low, high) = corners
            .iter()
            .fold((to.0[corners[0]], to.0[corners[0]]), |(low, high), &k| (low.inf(&to.0[k]), high.sup(&to.0[k])));
        for y in low.y as usize..(high.y as usize + 1).min(size.1) {
            for x in low.x as usize..(high.x as usize + 1).min(size.0) {
                let weights: Vector2<f32> =
                    to_weights * (Point::new(x as f32 + 0.5, y as f32 + 0.5) - to.0[corners[0]]);
                if weights.min() >= -1e-4 && weights.sum() <= 1.0001 {
                    levels[y * size.0 + x] = Some(source.at(from.0[corners[0]] + edges(&from) * weights));
                }
            }
        }
    }
    let mut inside = standardised(levels.iter().flatten().copied().collect()).into_iter();
    levels.iter().map(|level| level.and_then(|_| inside.next()).unwrap_or(0.0)).collect()
}
