//! Regression through small rectified layers, for the decisions that no one plane makes well.

use nalgebra::DVector;
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::SliceRandom};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::algebra::{product, view};
use super::{Linear, Matrix};

const BATCH: usize = 256;
/// A batch is split this way whatever the machine, so that training is repeatable.
const SHARDS: usize = 2;
const LEARNING_RATE: f32 = 0.002;
const WEIGHT_DECAY: f32 = 0.1;
const DROPOUT: f32 = 0.1;

/// Output 0 is the log odds of a class; any others are values predicted for its members.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Perceptron {
    layers: Vec<Linear>,
}

/// One training example, packed into bytes because there are millions.
#[derive(Clone)]
pub struct TrainingCase {
    input: Vec<u8>,
    /// Left out of the class loss when `None`.
    is_member: Option<bool>,
    /// Left out of the value loss when empty.
    values: Vec<f32>,
}

impl TrainingCase {
    /// Inputs must lie between 0 and 0.5.
    pub fn new(input: &[f32], is_member: Option<bool>, values: Vec<f32>) -> Self {
        Self { input: input.iter().map(|value| (value * 510.0 + 0.5) as u8).collect(), is_member, values }
    }
}

impl Perceptron {
    /// `widths` are those of the hidden layers, then of the output. Uses Adam with a cosine schedule.
    pub fn fit(cases: &[&TrainingCase], widths: &[usize], epochs: usize) -> Self {
        let mut rng = SmallRng::seed_from_u64(1);
        let mut order = cases.to_vec();
        order.shuffle(&mut rng);
        let scaling = Scaling::of(&order[..order.len().min(4096)]);
        let inputs = std::iter::once(scaling.mean.len()).chain(widths.iter().copied());
        let mut layers: Vec<_> = inputs.zip(widths).map(|(i, &o)| Layer::random(i, o, &mut rng)).collect();
        let mut step = 0;
        let steps = epochs * order.len().div_ceil(BATCH);
        for _ in 0..epochs {
            order.shuffle(&mut rng);
            for batch in order.chunks(BATCH) {
                step += 1;
                let shards = batch.par_chunks(BATCH / SHARDS).enumerate();
                let gradients: Vec<_> =
                    shards.map(|(shard, cases)| gradients(&layers, &scaling, cases, step * SHARDS + shard)).collect();
                let warm_up = (step as f32 / 200.0).min(1.0);
                let cool_down = 0.5 + 0.5 * (std::f32::consts::PI * step as f32 / steps as f32).cos();
                for (index, layer) in layers.iter_mut().enumerate() {
                    layer.descend(gradients.iter().map(|shard| &shard[index]), LEARNING_RATE * warm_up * cool_down);
                }
            }
        }
        let pack = |(index, layer): (usize, &Layer)| {
            let (weights, biases) = layer.split();
            let map = match index {
                0 => Linear::centred(&(weights * scaling.gain * 510.0), (&scaling.mean / 510.0).as_slice()),
                _ => Linear::centred(&weights, &vec![0.0; weights.nrows()]),
            };
            map.shifted(&biases)
        };
        Self { layers: layers.iter().enumerate().map(pack).collect() }
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        self.layers[1..].iter().fold(self.layers[0].apply(input), |mut values, layer| {
            values.iter_mut().for_each(|value| *value = value.max(0.0));
            layer.apply(&values)
        })
    }

    /// Whether a stored network is consistent and of this size.
    pub fn maps(&self, inputs: usize, outputs: usize) -> bool {
        let through = |width, layer: &Linear| layer.takes(width).then(|| layer.outputs());
        !self.layers.is_empty() && self.layers.iter().try_fold(inputs, through) == Some(outputs)
    }
}

/// Brings packed inputs to zero mean and a fixed spread.
struct Scaling {
    mean: DVector<f32>,
    gain: f32,
}

impl Scaling {
    fn of(cases: &[&TrainingCase]) -> Self {
        let inputs = Matrix::from_fn(cases[0].input.len(), cases.len(), |i, n| cases[n].input[i].into());
        let spread = inputs.column_variance().sum().sqrt();
        Self { mean: inputs.column_mean(), gain: 12.0 / spread.max(1.0) }
    }

    /// With a last row of ones, and some inputs dropped.
    fn inputs(&self, cases: &[&TrainingCase], rng: &mut SmallRng) -> Matrix {
        let len = self.mean.len();
        let keep = |_| if rng.random::<f32>() < DROPOUT { 0.0 } else { self.gain / (1.0 - DROPOUT) };
        let gains: Vec<f32> = (0..len + cases.len()).map(keep).collect();
        let mut values = Vec::with_capacity((len + 1) * cases.len());
        for (shift, case) in cases.iter().enumerate() {
            let terms = case.input.iter().zip(self.mean.as_slice()).zip(&gains[shift..]);
            values.extend(terms.map(|((&value, mean), gain)| (f32::from(value) - mean) * gain));
            values.push(1.0);
        }
        Matrix::from_vec(len + 1, cases.len(), values)
    }
}

struct Layer {
    /// One column for each output; the last row holds the biases.
    weights: Matrix,
    momentum: Matrix,
    energy: Matrix,
}

impl Layer {
    fn random(inputs: usize, outputs: usize, rng: &mut SmallRng) -> Self {
        let spread = (1.0 / inputs as f32).sqrt();
        let weights = Matrix::from_fn(inputs + 1, outputs, |_, _| spread * rng.sample::<f32, _>(StandardNormal));
        let zeros = Matrix::zeros(inputs + 1, outputs);
        Self { weights, momentum: zeros.clone(), energy: zeros }
    }

    fn split(&self) -> (Matrix, Vec<f32>) {
        let last = self.weights.nrows() - 1;
        (self.weights.clone().remove_row(last), self.weights.row(last).iter().copied().collect())
    }

    fn descend<'a>(&mut self, shards: impl Iterator<Item = &'a Matrix>, rate: f32) {
        let gradient: Matrix = shards.sum();
        let state = self.momentum.as_mut_slice().iter_mut().zip(self.energy.as_mut_slice());
        let steps = self.weights.as_mut_slice().iter_mut().zip(gradient.as_slice()).zip(state);
        crate::simd::vectorised!(_ => {
            for ((weight, gradient), (momentum, energy)) in steps {
                // The small offsets keep the state of an idle unit from becoming subnormal, which is slow.
                *momentum += 0.1 * (gradient + 1e-12 - *momentum);
                *energy += 0.01 * (gradient * gradient + 1e-10 - *energy);
                *weight -= rate * (*momentum / energy.sqrt() + WEIGHT_DECAY * *weight);
            }
        });
    }
}

fn gradients(layers: &[Layer], scaling: &Scaling, cases: &[&TrainingCase], seed: usize) -> Vec<Matrix> {
    let mut inputs = vec![scaling.inputs(cases, &mut SmallRng::seed_from_u64(seed as u64))];
    let mut errors = Matrix::zeros(0, 0);
    for layer in layers {
        errors = product(view(&layer.weights).transpose(), view(&inputs[inputs.len() - 1]));
        inputs.push(errors.map(|value| value.max(0.0)).insert_row(errors.nrows(), 1.0));
    }
    for (mut outputs, case) in errors.column_iter_mut().zip(cases) {
        let chance = 1.0 / (1.0 + (-outputs[0].max(-30.0)).exp());
        outputs[0] = case.is_member.map_or(0.0, |is_member| chance - f32::from(is_member));
        for (k, output) in outputs.iter_mut().skip(1).enumerate() {
            *output = case.values.get(k).map_or(0.0, |value| 0.3 * (*output - value).clamp(-0.5, 0.5));
        }
    }
    let mut gradients = Vec::new();
    for (index, layer) in layers.iter().enumerate().rev() {
        gradients.insert(0, product(view(&inputs[index]), view(&errors).transpose()));
        if index > 0 {
            let behind = product(view(&layer.weights), view(&errors));
            let active = behind.zip_map(&inputs[index], |error, input| if input > 0.0 { error } else { 0.0 });
            errors = active.remove_row(behind.nrows() - 1);
        }
    }
    gradients
}
