//! Fits a recipe to a collection's crops, and measures it beside the present model.

use std::collections::HashSet;

use engine::evaluation::Scores;
use engine::imaging::DecodeError;
use engine::model::training::{self, Portrait, TrainError};
use engine::model::{Crop, Fingerprint, Model, Recipe, sources};
use engine::progress::Progress;
use engine::subspace::{FitError, mean_squared_error};
use rayon::prelude::*;

use super::job::Validation;

const FOLDS: usize = 3;
/// Of each fold; all their pairs are compared.
const MOST_COMPARED: usize = 600;
/// A new model is better when its equal error rate is at most this share of the present one's,
const BETTER_SHARE: f64 = 0.8;
/// and the gap comes to at least this many same-person comparisons.
const BETTER_COMPARISONS: f64 = 3.0;

pub struct Example {
    pub subject: String,
    pub crop: Crop,
    pub fingerprint: Option<Fingerprint>,
}

pub struct Learned {
    pub model: Model,
    /// `None` if there are too few people that the present model has not learned from.
    pub validation: Option<Validation>,
}

#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    #[error("the collection has too little to learn from: {0}")]
    TooLittle(FitError),
    #[error(transparent)]
    Crop(#[from] DecodeError),
    #[error(transparent)]
    Training(TrainError),
}

/// `known` are the subjects that the present model is recorded to have learned from.
pub fn learn(
    present: &Model,
    known: &[String],
    mut recipe: Recipe,
    examples: &[Example],
    progress: &dyn Progress,
) -> Result<Learned, LearnError> {
    recipe.resize_only &= examples.iter().all(|example| example.crop.as_photo().is_ok_and(|photo| photo.is_whole));
    progress.begin("Reading crops", examples.len());
    let read = |example: &Example| {
        progress.advance();
        let mut portrait = Portrait::of_crop(&example.subject, "", &example.crop, present, &recipe)?;
        portrait.fingerprint = example.fingerprint;
        Ok(portrait)
    };
    let portraits = examples.par_iter().map(read).collect::<Result<Vec<_>, DecodeError>>()?;
    // An uploaded model may have learned from the very pictures that are enrolled.
    let was_shown = |example: &&Example| example.fingerprint.is_some_and(|file| present.was_trained_on(file));
    let shown = examples.iter().filter(was_shown).map(|example| &example.subject);
    let known: HashSet<_> = known.iter().chain(shown).collect();
    let is_fair_test: Vec<_> = examples.iter().map(|example| !known.contains(&example.subject)).collect();
    let validation = validate(present, &recipe, examples, &portraits, &is_fair_test, progress)?;
    Ok(Learned { model: training::train(&recipe, present.finder(), &portraits, progress)?.model, validation })
}

pub fn is_better(Validation { current_eer, new_eer, genuine }: Validation) -> bool {
    new_eer <= BETTER_SHARE * current_eer && (current_eer - new_eer) * genuine as f64 >= BETTER_COMPARISONS
}

/// Leaves out a third of the people at a time, and compares both models on those of them that are a fair test.
fn validate(
    present: &Model,
    recipe: &Recipe,
    examples: &[Example],
    portraits: &[Portrait],
    is_fair_test: &[bool],
    progress: &dyn Progress,
) -> Result<Option<Validation>, LearnError> {
    let labels = sources::labels(examples.iter().map(|example| example.subject.as_str()));
    let mut of_new = Distances::default();
    let mut of_present = Distances::default();
    for fold in 0..FOLDS {
        let (left_out, kept): (Vec<_>, Vec<_>) = (0..examples.len()).partition(|&n| labels[n] % FOLDS == fold);
        let tested: Vec<_> = left_out.into_iter().filter(|&n| is_fair_test[n]).take(MOST_COMPARED).collect();
        if tested.is_empty() {
            continue;
        }
        let kept: Vec<_> = kept.into_iter().map(|n| &portraits[n]).collect();
        let project = match training::projection(recipe, present.finder(), &kept, progress) {
            Err(TrainError::Fit(_)) => return Ok(None),
            project => project?,
        };
        let people: Vec<_> = tested.iter().map(|&n| labels[n]).collect();
        of_new.add(&people, &Vec::from_par_iter(tested.par_iter().map(|&n| project(&portraits[n]))));
        let embed = |&n: &usize| Ok(examples[n].crop.embed(present)?.coefficients);
        of_present.add(&people, &tested.par_iter().map(embed).collect::<Result<Vec<_>, DecodeError>>()?);
    }
    let both = Scores::new(of_new.genuine, of_new.impostor).zip(Scores::new(of_present.genuine, of_present.impostor));
    Ok(both.map(|(new, current)| Validation {
        current_eer: current.equal_error_rate(),
        new_eer: new.equal_error_rate(),
        genuine: new.genuine().len(),
    }))
}

#[derive(Default)]
struct Distances {
    genuine: Vec<f32>,
    impostor: Vec<f32>,
}

impl Distances {
    /// Of every pair. They are sums and not means, since folds may differ in their number of coefficients.
    fn add(&mut self, people: &[usize], vectors: &[Vec<f32>]) {
        for first in 0..vectors.len() {
            for second in 0..first {
                let distance = mean_squared_error(&vectors[first], &vectors[second]) * vectors[first].len() as f32;
                let kind = if people[first] == people[second] { &mut self.genuine } else { &mut self.impostor };
                kind.push(distance);
            }
        }
    }
}

impl From<TrainError> for LearnError {
    fn from(error: TrainError) -> Self {
        match error {
            TrainError::Fit(cause) => Self::TooLittle(cause),
            error => Self::Training(error),
        }
    }
}
