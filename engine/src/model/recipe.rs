//! What a model is made of. The named recipes are values of one type, not separate code paths.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Input;
use crate::network::Network;
use crate::subspace::{FisherOptions, Keep, PcaOptions};
use crate::surface::{FOCAL_LENGTHS, Measure};

/// The longest side of a pixel block.
pub const MAX_SIDE: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub name: String,
    pub blocks: Vec<Block>,
    /// Width and height of the blocks that are grids of pixels.
    pub size: (usize, usize),
    /// The PCA of the joined blocks.
    pub pca: PcaOptions,
    #[serde(default)]
    pub fisher: Option<FisherOptions>,
    /// Scales coefficients to length 1. Without it, the distance is plain MSE and there is no ratio test.
    #[serde(default)]
    pub unit_length: bool,
    /// A picture said to be cropped is only resized, not aligned.
    #[serde(default)]
    pub resize_only: bool,
    /// Teaches Fisher's discriminant to ignore light, cropping, blur, masks and glasses.
    #[serde(default)]
    pub alterations: bool,
    /// How many types of face to learn, so as to take out what a type has in common.
    #[serde(default)]
    pub types: usize,
    /// Takes gross errors out of the training features first, by robust PCA.
    #[serde(default)]
    pub robust: bool,
    /// Difference PCA with this many components, in place of Fisher's discriminant.
    #[serde(default)]
    pub differences: Option<usize>,
    /// Divides each final coefficient by its deviation to this power, so that the first few decide less.
    #[serde(default)]
    pub evenness: f32,
    /// What the blocks are taken from. In JSON it is `focal_length`, which only a recipe for range scans has.
    #[serde(default, rename = "focal_length", with = "super::input::as_focal_length")]
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub feature: Feature,
    /// Among several blocks, each is scaled so that its total deviation is its weight.
    #[serde(default = "one")]
    pub weight: f32,
    /// Models each part of the block apart, in this many values, before the blocks are joined.
    #[serde(default)]
    pub reduce: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// Grey levels from 0 to 255.
    Pixels,
    /// Grey levels with each picture's mean and deviation taken out.
    StandardPixels,
    DerivativeX,
    DerivativeY,
    /// Gradient descriptors at the landmarks, with cells of this many hundredths of a face's width.
    Descriptors(u8),
    /// The landmarks after Procrustes alignment.
    Shape,
    /// The pixels inside the landmarks, warped onto the mean shape.
    Texture,
    /// Of a range scan's surface, smoothed over this many millimetres.
    Surface(Measure, u8),
    /// The output of a face network, at length 1.
    Network,
}

impl Feature {
    pub fn needs_landmarks(self) -> bool {
        matches!(self, Self::Descriptors(_) | Self::Shape | Self::Texture | Self::Network)
    }
}

fn one() -> f32 {
    1.0
}

impl Recipe {
    pub const NAMES: [&str; 4] = ["textbook", "fisher", "door", "depth"];

    /// Plain eigenfaces: the PCA of grey levels.
    pub fn textbook() -> Self {
        Self {
            name: "textbook".into(),
            blocks: vec![Block { feature: Feature::Pixels, weight: 1.0, reduce: None }],
            size: (56, 64),
            pca: Keep::AtMost(150).into(),
            fisher: None,
            unit_length: false,
            resize_only: false,
            alterations: false,
            types: 0,
            robust: false,
            differences: None,
            evenness: 0.0,
            input: Input::Photo,
        }
    }

    /// One of [`Recipe::NAMES`].
    pub fn named(name: &str) -> Option<Self> {
        let block = |feature, reduce| Block { feature, weight: 1.0, reduce };
        let textbook = Self { name: name.to_owned(), ..Self::textbook() };
        match name {
            "textbook" => Some(textbook),
            "fisher" => Some(Self {
                blocks: vec![block(Feature::StandardPixels, None)],
                pca: Keep::AtMost(300).into(),
                fisher: Some(FisherOptions { directions: 128, shrinkage: 0.1 }),
                unit_length: true,
                ..textbook
            }),
            "door" => Some(Self {
                blocks: [3, 5, 9].map(|cell| block(Feature::Descriptors(cell), Some(32))).into(),
                pca: Keep::AtMost(700).into(),
                fisher: Some(FisherOptions { directions: 256, shrinkage: 0.05 }),
                unit_length: true,
                alterations: true,
                types: 256,
                ..textbook
            }),
            "depth" => Some(Self {
                blocks: [(Measure::SlopeX, 4), (Measure::SlopeY, 4), (Measure::SlopeX, 10), (Measure::SlopeY, 10)]
                    .map(|(measure, scale)| block(Feature::Surface(measure, scale), None))
                    .into(),
                pca: Keep::AtMost(120).into(),
                fisher: Some(FisherOptions { directions: 120, shrinkage: 0.3 }),
                unit_length: true,
                evenness: 0.3,
                input: Input::Scan { focal_length: 365.0 },
                ..textbook
            }),
            _ => None,
        }
    }

    /// On top of a network. Unless the recipe has a `network` block, one takes the place of its blocks.
    pub fn on_network(mut self, network: Arc<Network>) -> Self {
        if self.blocks.iter().all(|block| block.feature != Feature::Network) {
            self.blocks = vec![Block { feature: Feature::Network, weight: 1.0, reduce: None }];
            self.unit_length = true;
            self.alterations = false;
            self.types = 0;
        }
        Self { input: Input::Network(network), resize_only: false, ..self }
    }

    /// Sets how many coefficients the model gives.
    pub fn set_components(&mut self, count: usize) {
        match &mut self.fisher {
            Some(fisher) => fisher.directions = count,
            None => self.pca.keep = Keep::Count(count),
        }
    }

    pub fn needs_landmarks(&self) -> bool {
        self.blocks.iter().any(|block| block.feature.needs_landmarks())
    }

    /// Whether its coefficients are principal components of its features, with no further scaling.
    pub fn is_plain_pca(&self) -> bool {
        let is_rescaled = self.unit_length || self.pca.standardise || self.pca.whiten > 0.0 || self.evenness > 0.0;
        !is_rescaled && self.fisher.is_none() && self.differences.is_none() && self.types == 0
    }

    /// Whether it is for range scans rather than photos.
    pub fn takes_scans(&self) -> bool {
        matches!(self.input, Input::Scan { .. })
    }

    /// Says what is wrong, if anything.
    pub fn check(&self) -> Result<(), &'static str> {
        let all = |holds: fn(&Block) -> bool| self.blocks.iter().all(holds);
        let rules = [
            (self.name.len() <= 64, "its name must be at most 64 bytes"),
            ((1..=32).contains(&self.blocks.len()), "it needs 1 to 32 blocks"),
            (
                [self.size.0, self.size.1].iter().all(|side| (2..=MAX_SIDE).contains(side)),
                "its size must be 2 to 1024 pixels each way",
            ),
            (all(|block| block.weight > 0.0 && block.weight <= 1000.0), "a weight must be above 0 and at most 1000"),
            (
                all(|block| !matches!(block.feature, Feature::Descriptors(cell) if !(2..=16).contains(&cell))),
                "a descriptor's cell must be 2 to 16",
            ),
            (!(self.resize_only && self.needs_landmarks()), "blocks at landmarks cannot be resize_only"),
            (
                all(|block| block.feature != Feature::Network) != matches!(self.input, Input::Network(_)),
                "a network block needs a network, given by --network, and a network needs such a block",
            ),
            (self.unit_length || self.types == 0, "types need unit_length"),
            (self.fisher.is_some() || !self.alterations, "alterations need fisher"),
            ((0.0..=1.0).contains(&self.pca.whiten), "whiten must be from 0 to 1"),
            ((0.0..=1.0).contains(&self.evenness), "evenness must be from 0 to 1"),
            (self.fisher.is_none() || self.differences.is_none(), "it cannot have both fisher and differences"),
            (
                self.blocks.iter().all(|block| matches!(block.feature, Feature::Surface(..)) == self.takes_scans()),
                "surface blocks need a focal_length, and no other block can have one",
            ),
            (
                all(|block| !matches!(block.feature, Feature::Surface(_, scale) if !(1..=30).contains(&scale))),
                "a surface block's scale must be 1 to 30",
            ),
            (
                !matches!(self.input, Input::Scan { focal_length } if !FOCAL_LENGTHS.contains(&focal_length)),
                "focal_length must be 100 to 5000",
            ),
            (
                !self.takes_scans() || !(self.resize_only || self.alterations),
                "scans take no resize_only or alterations",
            ),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, fault)| Err(fault))
    }
}
