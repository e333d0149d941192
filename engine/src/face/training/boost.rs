//! Grows the fern cascade by boosting, with fresh hard negatives for each stage.

use fearless_simd::{prelude::*, u8x64};
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use super::scenes::{SMALLEST, Scenes};
use crate::face::ferns::{FEATURES, Fern, Ferns, GREY_PLANES, Level, MAX_VOTE, PLANES, Stage, WINDOW};
use crate::simd::vectorised;

/// Votes to one unit of the boosted score.
const VOTE_UNIT: f32 = 28.0;
const LEARNING_RATE: f32 = 0.6;
/// The share of the remaining faces that a stage may reject. A face has several windows.
const STAGE_LOSS: f32 = 0.0012;
/// Each fern is chosen on this many windows of each class, in words of 64, drawn by weight.
const WORDS: usize = 96;
const CANDIDATES: usize = 1500;

pub struct Sample {
    features: Box<[u8; FEATURES]>,
    score: i16,
}

impl Sample {
    pub fn new(level: &Level, window: usize, score: i16) -> Self {
        Self { features: Box::new(level.features(window)), score }
    }

    fn leaf(&self, pairs: &[[u16; 2]; 4]) -> usize {
        let bit = |[a, b]: [u16; 2]| usize::from(self.features[usize::from(a)] > self.features[usize::from(b)]);
        pairs.iter().rev().fold(0, |leaf, &pair| 2 * leaf + bit(pair))
    }
}

pub fn grow(mut faces: Vec<Sample>, scenes: &Scenes, stages: usize, step_done: impl Fn()) -> Ferns {
    let mut cascade = Ferns::default();
    let mut others = Vec::new();
    let mut rng = SmallRng::seed_from_u64(0);
    let pool = faces.len();
    for stage in 0..stages {
        let wanted = pool.saturating_sub(others.len());
        others.extend(scenes.mine(stage as u64, wanted, pool as u64 / 16, |scene, rng| {
            let levels: Vec<_> = Level::all(scene, SMALLEST).collect();
            let passing = |level| cascade.passing(level).into_iter().map(move |(at, score)| (level, at, score));
            let windows: Vec<_> = levels.iter().flat_map(passing).collect();
            windows.sample(rng, 48).map(|&(level, at, score)| Sample::new(level, at, score)).collect()
        }));
        if others.is_empty() {
            break;
        }
        let ferns = std::array::from_fn(|_| add_fern(&mut faces, &mut others, &mut rng));
        let least = bar(&faces, STAGE_LOSS);
        faces.retain(|face| face.score >= least);
        others.retain(|other| other.score >= least);
        cascade.stages.push(Stage { ferns, least });
        step_done();
    }
    cascade
}

/// Raises each stage's bar until it rejects this share of the remaining faces' windows.
pub fn tighten(cascade: &mut Ferns, mut faces: Vec<Sample>, stage_loss: f32) {
    for stage in &mut cascade.stages {
        for face in &mut faces {
            let votes = stage.ferns.iter().map(|fern| i16::from(fern.votes[face.leaf(&fern.pairs)]));
            face.score += votes.sum::<i16>();
        }
        stage.least = stage.least.max(bar(&faces, stage_loss));
        faces.retain(|face| face.score >= stage.least);
    }
}

/// The score that this share of the faces stay below.
fn bar(faces: &[Sample], share: f32) -> i16 {
    let mut scores: Vec<_> = faces.iter().map(|face| face.score).collect();
    scores.sort_unstable();
    scores.get((share * faces.len() as f32) as usize).copied().unwrap_or(0)
}

fn add_fern(faces: &mut [Sample], others: &mut [Sample], rng: &mut SmallRng) -> Fern {
    let weights = [weights(faces, -1.0), weights(others, 1.0)];
    let candidates: Vec<_> = (0..CANDIDATES).map(|_| random_pair(rng)).collect();
    let seed = rng.random();
    let outcomes = rayon::join(
        || outcomes(faces, &weights[0], &candidates, seed),
        || outcomes(others, &weights[1], &candidates, seed),
    );
    let pairs = best_four([&outcomes.0, &outcomes.1]).map(|index| candidates[index]);
    let leaves =
        [&*faces, &*others].map(|class| class.par_iter().map(|sample| sample.leaf(&pairs)).collect::<Vec<_>>());
    let mut mass = [[1e-3; 16]; 2];
    for class in 0..2 {
        leaves[class].iter().zip(&weights[class]).for_each(|(&leaf, weight)| mass[class][leaf] += weight);
    }
    let vote = |leaf: usize| 0.5 * (mass[0][leaf] / mass[1][leaf]).ln() * LEARNING_RATE * VOTE_UNIT;
    let votes = std::array::from_fn(|leaf| ((vote(leaf) + 16.5) as u8).min(MAX_VOTE));
    for (sample, &leaf) in faces.iter_mut().chain(others).zip(leaves.iter().flatten()) {
        sample.score += i16::from(votes[leaf]);
    }
    Fern { pairs, votes }
}

/// Exponential in the error, and adding up to 1 within the class.
fn weights(class: &[Sample], sign: f32) -> Vec<f32> {
    let errors: Vec<f32> = class.iter().map(|sample| sign * f32::from(sample.score) / VOTE_UNIT).collect();
    let worst = errors.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = errors.iter().map(|error| (error - worst).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// Two features of the same kind, more often near each other than not.
fn random_pair(rng: &mut SmallRng) -> [u16; 2] {
    let planes = if rng.random_bool(0.65) { 0..GREY_PLANES } else { GREY_PLANES..PLANES };
    let x = rng.random_range(0..WINDOW);
    let y = rng.random_range(0..WINDOW);
    [0, [1, 2, 4, WINDOW][rng.random_range(0..4)]].map(|reach| {
        let mut near = |at: usize| rng.random_range(at.saturating_sub(reach)..WINDOW.min(at + reach + 1));
        let cell = near(y) * WINDOW + near(x);
        (rng.random_range(planes.clone()) * WINDOW * WINDOW + cell) as u16
    })
}

type Bits = [u64; WORDS];

/// For each candidate, its outcome on each of the drawn windows.
fn outcomes(class: &[Sample], weights: &[f32], candidates: &[[u16; 2]], seed: u64) -> Vec<Bits> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let by_weight = WeightedIndex::new(weights).expect("the worst sample has weight");
    let mut bits = vec![[0; WORDS]; candidates.len()];
    let mut block = [[0; 64]; FEATURES];
    for word in 0..WORDS {
        for lane in 0..64 {
            let drawn = &class[rng.sample(&by_weight)];
            block.iter_mut().zip(*drawn.features).for_each(|(lanes, value)| lanes[lane] = value);
        }
        vectorised!(simd => {
            for (bits, &[a, b]) in bits.iter_mut().zip(candidates) {
                let first = u8x64::load_array_ref(simd, &block[usize::from(a)]);
                bits[word] = first.simd_gt(u8x64::load_array_ref(simd, &block[usize::from(b)])).to_bitmask();
            }
        });
    }
    bits
}

/// Greedily, the candidates that leave the classes least mixed.
fn best_four(outcomes: [&[Bits]; 2]) -> [usize; 4] {
    let mut leaves = vec![[[u64::MAX; WORDS]; 2]];
    std::array::from_fn(|_| {
        let sizes: Vec<_> = leaves.iter().map(|leaf| leaf.each_ref().map(|class| count(class, class))).collect();
        let mixing = |candidate: usize| {
            let split = |(leaf, size): (&[Bits; 2], &[f32; 2])| {
                let [faces, others] = [0, 1].map(|class| count(&leaf[class], &outcomes[class][candidate]));
                (faces * others).sqrt() + ((size[0] - faces) * (size[1] - others)).sqrt()
            };
            (leaves.iter().zip(&sizes).map(split).sum::<f32>().to_bits(), candidate)
        };
        let best = (0..CANDIDATES).into_par_iter().map(mixing).min().map_or(0, |(_, best)| best);
        let side = |leaf: &[Bits; 2], flip: u64| {
            [0, 1].map(|class| std::array::from_fn(|word| leaf[class][word] & (outcomes[class][best][word] ^ flip)))
        };
        leaves = leaves.iter().flat_map(|leaf| [side(leaf, 0), side(leaf, u64::MAX)]).collect();
        best
    })
}

fn count(a: &Bits, b: &Bits) -> f32 {
    vectorised!(_ => a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>()) as f32
}
