//! From a face to the numbers that a recipe's blocks ask for.

mod descriptors;
mod texture;

use std::cell::LazyCell;

pub use texture::{mesh, texture};

use super::{Feature, Recipe, scanned};
use crate::face::{LANDMARKS, Shape, View};
use crate::imaging::{DESCRIPTOR_LEN, Grey, Pyramid};
use crate::subspace::{dot, to_unit_length};
use crate::surface::{Head, Relief};

/// A face, as training and serving both hand it over.
#[derive(Clone, Copy)]
pub enum Sitter<'a> {
    /// The whole picture, for recipes that only resize.
    Whole(&'a Grey),
    Fitted(&'a Pyramid, &'a Shape),
    /// A face in a range scan.
    Scan(&'a Head),
    /// The same once a depth model has aligned and completed it, which is what its features are taken from.
    Relief(&'a Relief),
}

/// The blocks, end to end.
#[derive(Clone, Debug, Default)]
pub struct Features {
    pub values: Vec<f32>,
    /// The values that were not fully seen, and the share of each that is missing. A missing share
    /// counts as zero in `values`.
    pub missing: Vec<(u32, f32)>,
}

impl Features {
    pub fn of(recipe: &Recipe, sitter: Sitter) -> Self {
        let mut features = Self::default();
        let pixels = LazyCell::new(|| pixels(sitter, recipe.size));
        let mut channels = None;
        for block in &recipe.blocks {
            match (block.feature, sitter) {
                (Feature::Pixels, _) => features.values.extend(&*pixels),
                (Feature::StandardPixels, _) => features.values.extend(standardised(pixels.clone())),
                (Feature::DerivativeX, _) => features.values.extend(derivative(&pixels, recipe.size, (1, 0))),
                (Feature::DerivativeY, _) => features.values.extend(derivative(&pixels, recipe.size, (0, 1))),
                (Feature::Descriptors(cell), Sitter::Fitted(picture, shape)) => {
                    channels
                        .get_or_insert_with(|| descriptors::Describer::new(picture, shape))
                        .add(cell.into(), &mut features);
                }
                (Feature::Shape, Sitter::Fitted(_, shape)) => {
                    features.values.extend(shape.aligned().0.iter().flat_map(|at| [at.x, at.y]))
                }
                (Feature::Texture, Sitter::Fitted(picture, shape)) => {
                    features.values.extend(texture(picture, shape, recipe.size))
                }
                (Feature::Surface(measure, scale), Sitter::Relief(relief)) => {
                    features.values.extend(measure.of(relief, scale.into()))
                }
                _ => unreachable!("a recipe is given only the kind of face that its blocks describe"),
            }
        }
        features
    }

    /// Takes `mean` from what was seen. What is missing ends at zero, and so tells nothing of the face.
    ///
    /// A descriptor far from its mean is more often hidden or in shadow than distinctive, so each
    /// is drawn part of the way toward a common length.
    pub fn centre(recipe: &Recipe, values: &mut [f32], missing: &[(u32, f32)], mean: &[f32]) {
        values.iter_mut().zip(mean).for_each(|(value, mean)| *value -= mean);
        missing.iter().for_each(|&(index, share)| values[index as usize] += share * mean[index as usize]);
        let mut rest = values;
        for block in &recipe.blocks {
            let (parts, len) = layout(block.feature, recipe.size);
            let (values, after) = rest.split_at_mut(parts * len);
            for part in values.chunks_exact_mut(len).filter(|_| matches!(block.feature, Feature::Descriptors(_))) {
                let gain = (dot(part, part).sqrt() + 0.07).sqrt().recip();
                part.iter_mut().for_each(|value| *value *= gain);
            }
            rest = after;
        }
    }
}

/// How many parts a block has, and how many values each part.
pub fn layout(feature: Feature, (width, height): (usize, usize)) -> (usize, usize) {
    match feature {
        Feature::Descriptors(_) => (descriptors::POINTS.len(), DESCRIPTOR_LEN),
        Feature::Shape => (1, 2 * LANDMARKS),
        Feature::Surface(measure, _) => (1, measure.count()),
        _ => (1, width * height),
    }
}

/// Brows to chin, and as wide as the size allows.
pub fn pixel_view((width, height): (usize, usize)) -> View {
    View { width, height, unit: height as f32 / 1.15, middle: 0.07 }
}

pub fn pixels(sitter: Sitter, (width, height): (usize, usize)) -> Vec<f32> {
    match sitter {
        Sitter::Whole(grey) => grey.resized(width, height).pixels().iter().map(|&level| level.into()).collect(),
        Sitter::Fitted(picture, shape) => pixel_view((width, height)).cut(picture, &shape.pose()).levels,
        Sitter::Scan(head) => {
            pixels(Sitter::Fitted(&scanned::picture(&head.scan).pixels, &scanned::face(head).shape), (width, height))
        }
        Sitter::Relief(relief) => pixels(Sitter::Whole(&relief.shaded()), (width, height)),
    }
}

/// With a mean of 0 and a deviation of 1; a flat picture becomes all zeros.
pub fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let count = values.len() as f32;
    let mean = (values.iter().map(|&value| f64::from(value)).sum::<f64>() / f64::from(count)) as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    to_unit_length(&mut values);
    values.iter_mut().for_each(|value| *value *= count.sqrt());
    values
}

/// Central differences along (1, 0) or (0, 1), with the contrast taken out.
pub fn derivative(levels: &[f32], (width, height): (usize, usize), (across, down): (usize, usize)) -> Vec<f32> {
    let slope = |index: usize| {
        let (x, y) = (index % width, index / width);
        let ahead = (y + down).min(height - 1) * width + (x + across).min(width - 1);
        levels[ahead] - levels[y.saturating_sub(down) * width + x.saturating_sub(across)]
    };
    standardised((0..levels.len()).map(slope).collect())
}
