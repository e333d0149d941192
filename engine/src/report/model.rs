//! What a model has learned, through the pictures that best go with its coefficients.

use super::axis::Axis;
use super::plot::{Mark, Plot, numbered};
use super::tile;
use crate::imaging::Grey;
use crate::model::Likeness;

pub fn mean_face(likeness: &Likeness) -> Grey {
    face_at(likeness, &[])
}

/// How the face changes along a coefficient, counted from 0, with no change as mid-grey. `None`
/// beyond the leading coefficients that the model keeps pictures of.
pub fn component(likeness: &Likeness, index: usize) -> Option<Grey> {
    let Likeness { size, map, .. } = likeness;
    let change = || Vec::from_iter((0..map.outputs()).map(|pixel| map.weights(pixel)[index]));
    (index < map.inputs()).then(|| Grey::from_levels(size.0, size.1, &tile::signed(&change())))
}

/// Missing coefficients count as zero, and those beyond the leading ones are ignored.
pub fn face_at(likeness: &Likeness, coefficients: &[f32]) -> Grey {
    let Likeness { size, map, .. } = likeness;
    let mut leading = coefficients.to_vec();
    leading.resize(map.inputs(), 0.0);
    Grey::from_levels(size.0, size.1, &map.apply(&leading))
}

/// Each coefficient's share of the variance, as SVG.
pub fn spectrum(likeness: &Likeness) -> String {
    let variances = likeness.variances.iter().map(|&variance| f64::from(variance));
    let total: f64 = variances.clone().sum();
    Plot::new(
        "Spectrum",
        Axis::new("Component").whole(),
        Axis::new("Share of the model's variance").percent().including(0.0),
    )
    .with("", Mark::Area, numbered(variances.map(|variance| variance / total)))
    .to_svg()
}
