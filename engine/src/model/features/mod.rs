//! From a face to the numbers that a recipe's blocks ask for.

mod descriptors;
mod network;
mod texture;

use std::cell::LazyCell;
use std::sync::OnceLock;

pub use texture::{mesh, texture};

use super::{Feature, Input, Recipe, scanned};
use crate::face::{LANDMARKS, Shape, View};
use crate::imaging::{DESCRIPTOR_LEN, Grey, Pyramid};
use crate::subspace::{dot, to_unit_length};
use crate::surface::{Head, Relief};

/// A face, as training and serving both hand it over.
#[derive(Clone, Copy)]
pub enum FaceInput<'a> {
    /// The whole picture, for recipes that only resize.
    Whole(&'a Grey),
    /// A photo with the landmarks of one face.
    Fitted(&'a Pyramid, &'a Shape),
    /// The same with a place to keep a network's output, since training asks for it many times.
    Cached(&'a Pyramid, &'a Shape, &'a OnceLock<Vec<f32>>),
    /// A face in a range scan.
    Scan(&'a Head),
    /// The same once a depth model has aligned and completed it, which is what its features are taken from.
    Relief(&'a Relief),
}

impl<'a> FaceInput<'a> {
    /// The photo and the landmarks, where it has those.
    pub fn fitted(self) -> Option<(&'a Pyramid, &'a Shape)> {
        match self {
            Self::Fitted(picture, shape) | Self::Cached(picture, shape, _) => Some((picture, shape)),
            Self::Whole(_) | Self::Scan(_) | Self::Relief(_) => None,
        }
    }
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
    /// The face must be of the kind that the recipe's blocks describe.
    pub fn of(recipe: &Recipe, face: FaceInput) -> Self {
        const WRONG_KIND: &str = "a recipe is given only the kind of face that its blocks describe";
        let mut features = Self::default();
        let pixels = LazyCell::new(|| pixels(face, recipe.size));
        let fitted = || face.fitted().expect(WRONG_KIND);
        let describer = LazyCell::new(|| descriptors::Describer::new(fitted().0, fitted().1));
        for block in &recipe.blocks {
            match (block.feature, &recipe.input, face) {
                (Feature::Pixels, ..) => features.values.extend(&*pixels),
                (Feature::StandardPixels, ..) => features.values.extend(standardised(pixels.clone())),
                (Feature::DerivativeX, ..) => features.values.extend(derivative(&pixels, recipe.size, (1, 0))),
                (Feature::DerivativeY, ..) => features.values.extend(derivative(&pixels, recipe.size, (0, 1))),
                (Feature::Descriptors(cell), ..) => describer.add(cell.into(), &mut features),
                (Feature::Shape, ..) => {
                    features.values.extend(fitted().1.aligned().0.iter().flat_map(|at| [at.x, at.y]))
                }
                (Feature::Texture, ..) => features.values.extend(texture(fitted().0, fitted().1, recipe.size)),
                (Feature::Network, Input::Network(network), _) => {
                    let run = || network::network_output(network, fitted().0, fitted().1);
                    let mut output = match face {
                        FaceInput::Cached(.., cache) => cache.get_or_init(run).clone(),
                        _ => run(),
                    };
                    to_unit_length(&mut output);
                    features.values.extend(output);
                }
                (Feature::Surface(measure, scale), _, FaceInput::Relief(relief)) => {
                    features.values.extend(measure.of(relief, scale.into()))
                }
                (Feature::Network | Feature::Surface(..), ..) => unreachable!("{WRONG_KIND}"),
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
            let (parts, len) = layout(block.feature, recipe);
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
pub fn layout(feature: Feature, recipe: &Recipe) -> (usize, usize) {
    match (feature, &recipe.input) {
        (Feature::Descriptors(_), _) => (descriptors::POINTS.len(), DESCRIPTOR_LEN),
        (Feature::Shape, _) => (1, 2 * LANDMARKS),
        (Feature::Surface(measure, _), _) => (1, measure.count()),
        (Feature::Network, Input::Network(network)) => (1, network.outputs()),
        _ => (1, recipe.size.0 * recipe.size.1),
    }
}

/// Brows to chin, and as wide as the size allows.
pub fn pixel_view((width, height): (usize, usize)) -> View {
    View { width, height, unit: height as f32 / 1.15, middle: 0.07 }
}

pub fn pixels(input: FaceInput, (width, height): (usize, usize)) -> Vec<f32> {
    match input {
        FaceInput::Whole(grey) => grey.resized(width, height).pixels().iter().map(|&level| level.into()).collect(),
        FaceInput::Fitted(picture, shape) | FaceInput::Cached(picture, shape, _) => {
            pixel_view((width, height)).cut(picture, &shape.pose()).levels
        }
        FaceInput::Scan(head) => {
            pixels(FaceInput::Fitted(&scanned::picture(&head.scan).pixels, &scanned::face(head).shape), (width, height))
        }
        FaceInput::Relief(relief) => pixels(FaceInput::Whole(&relief.shaded()), (width, height)),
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
        let x = index % width;
        let y = index / width;
        let ahead = (y + down).min(height - 1) * width + (x + across).min(width - 1);
        levels[ahead] - levels[y.saturating_sub(down) * width + x.saturating_sub(across)]
    };
    standardised((0..levels.len()).map(slope).collect())
}
