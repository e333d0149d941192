//! From features to coefficients.

use serde::{Deserialize, Serialize};

use super::features::{FaceInput, Features, layout};
use super::{Embedding, Projection, Recipe};
use crate::face::Light;
use crate::subspace::{Linear, Matrix, dot, to_unit_length};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projector {
    pub joiner: Joiner,
    /// PCA and Fisher's discriminant, folded into one map.
    pub projection: Linear,
    /// Takes the projection's outputs to an orthonormal basis of the same subspace.
    pub orthonormaliser: Linear,
    /// From the joined features to an [`Embedding`]'s doubt.
    pub doubt: Option<Linear>,
    pub unit_length: bool,
    pub types: Option<Types>,
}

/// The first level: each part of each block is centred, perhaps reduced, and scaled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joiner {
    pub mean: Vec<f32>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub len: usize,
    pub reducer: Option<Linear>,
    pub gain: f32,
}

/// Types of face, such as an age and sex. People of one type are more alike than strangers at large,
/// and a site's people are often of a few types, so what a face shares with its type is taken out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Types {
    /// A unit vector's likeness to each type, as an exponent.
    pub likeness: Linear,
    /// From shares of the types to the vector that they have in common.
    pub common: Linear,
}

impl Projector {
    /// Passes this many features on as they are, at length 1.
    pub fn identity(len: usize) -> Self {
        let zeros = vec![0.0; len];
        let same = Linear::centred(&Matrix::identity(len, len), &zeros);
        Self {
            joiner: Joiner { mean: zeros, parts: vec![Part { len, reducer: None, gain: 1.0 }] },
            projection: same.clone(),
            orthonormaliser: same,
            doubt: None,
            unit_length: true,
            types: None,
        }
    }

    pub fn dimensions(&self) -> usize {
        self.projection.outputs()
    }

    pub fn fits(&self, recipe: &Recipe) -> bool {
        let lengths = recipe
            .blocks
            .iter()
            .map(|block| layout(block.feature, recipe))
            .flat_map(|(parts, len)| std::iter::repeat_n(len, parts));
        let Joiner { mean, parts } = &self.joiner;
        let dimensions = self.dimensions();
        lengths.eq(parts.iter().map(|part| part.len))
            && mean.len() == parts.iter().map(|part| part.len).sum::<usize>()
            && mean.iter().chain(parts.iter().map(|part| &part.gain)).all(|value| value.abs() < 1e12)
            && parts.iter().all(|part| part.reducer.as_ref().is_none_or(|reducer| reducer.takes(part.len)))
            && self.projection.takes(self.joiner.joined_len())
            && self.doubt.as_ref().is_none_or(|doubt| doubt.takes(self.joiner.joined_len()))
            && self.orthonormaliser.takes(dimensions)
            && self.unit_length == recipe.unit_length
            && self.types.as_ref().is_none_or(|Types { likeness, common }| {
                likeness.takes(dimensions) && common.takes(likeness.outputs()) && common.outputs() == dimensions
            })
    }

    /// A range scan must come as its relief.
    pub fn project(&self, recipe: &Recipe, face: FaceInput) -> Projection {
        let joined = self.joiner.join(recipe, face);
        let projected = self.projection.apply(&joined);
        let unexplained = self.unexplained(&joined, &projected);
        let doubt = self.doubt.as_ref().map_or(0.0, |learned| {
            (learned.apply(&joined)[0].max(0.0) + strangeness(recipe, projected.len(), unexplained)).min(1.0)
        });
        let turn = face.fitted().map(|(_, shape)| shape.turn());
        let light = face.fitted().map(|(picture, shape)| Light::of(picture, shape));
        Projection {
            embedding: Embedding { coefficients: self.finish(projected), doubt, turn, light },
            residual: unexplained / joined.len() as f32,
        }
    }

    /// The coefficients alone.
    pub fn coefficients(&self, recipe: &Recipe, face: FaceInput) -> Vec<f32> {
        self.finish(self.projection.apply(&self.joiner.join(recipe, face)))
    }

    /// What follows the linear projection.
    pub fn finish(&self, mut coefficients: Vec<f32>) -> Vec<f32> {
        if self.unit_length {
            to_unit_length(&mut coefficients);
        }
        if let Some(types) = &self.types {
            types.take_out(&mut coefficients);
        }
        coefficients
    }

    /// The squared distance from the subspace.
    fn unexplained(&self, joined: &[f32], projected: &[f32]) -> f32 {
        let within = self.orthonormaliser.apply(projected);
        (dot(joined, joined) - dot(&within, &within)).max(0.0)
    }
}

/// The doubt that comes of lying far from face space. A covering that training never saw is mostly
/// outside it, and makes all who wear one alike.
fn strangeness(recipe: &Recipe, dimensions: usize, unexplained: f32) -> f32 {
    /// Ordinary faces stay below this multiple of the variance that the subspace leaves.
    const ORDINARY: f32 = 1.16;
    /// Each of the first 256 directions takes about this share of the variance.
    const SHARE: f32 = 0.001;
    const GAIN: f32 = 1.8;
    // Only joined blocks are scaled to a known variance.
    let variance: f32 = recipe.blocks.iter().map(|block| block.weight.powi(2)).sum();
    let left = variance * (1.0 - SHARE * dimensions.min(256) as f32);
    if recipe.blocks.len() == 1 { 0.0 } else { GAIN * (unexplained / (ORDINARY * left)).max(1.0).ln() }
}

impl Joiner {
    pub fn joined_len(&self) -> usize {
        self.parts.iter().map(|part| part.reducer.as_ref().map_or(part.len, Linear::outputs)).sum()
    }

    pub fn join(&self, recipe: &Recipe, face: FaceInput) -> Vec<f32> {
        let mut features = Features::of(recipe, face);
        Features::centre(recipe, &mut features.values, &features.missing, &self.mean);
        self.join_centred(&features.values)
    }

    pub fn join_centred(&self, mut rest: &[f32]) -> Vec<f32> {
        let mut joined = Vec::with_capacity(self.joined_len());
        for part in &self.parts {
            let (input, after) = rest.split_at(part.len);
            let reduced = part.reducer.as_ref().map(|reducer| reducer.apply(input));
            joined.extend(reduced.as_deref().unwrap_or(input).iter().map(|value| value * part.gain));
            rest = after;
        }
        joined
    }
}

impl Types {
    fn take_out(&self, vector: &mut [f32]) {
        let mut shares: Vec<f32> =
            self.likeness.apply(vector).iter().map(|power| power.clamp(-60.0, 60.0).exp()).collect();
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        vector.iter_mut().zip(self.common.apply(&shares)).for_each(|(value, common)| *value -= common);
        to_unit_length(vector);
    }
}
