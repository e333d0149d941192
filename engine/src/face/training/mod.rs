//! Trains the finder, each stage on the mistakes of those before it.

mod alter;
mod boost;
mod scenes;
mod turn;

use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use rayon::prelude::*;

pub use alter::{Example, normal};
use scenes::{SMALLEST, Scenes};

use super::confirm::{self, Confirmer};
use super::ferns::{Ferns, Level};
use super::finder::refined;
use super::landmarks::{self, Landmarker};
use super::window::{self, Refiner};
use super::{Finder, LANDMARKS};
use crate::imaging::{Pyramid, Similarity, upright};
use crate::progress::Progress;
use crate::subspace::algebra::orthonormal;
use crate::subspace::{FitError, Keep, Linear, Pca, Perceptron, Ridge, TrainingCase, columns};

/// The share of the faces' windows that each stage of the finished ferns may reject.
const FINAL_STAGE_LOSS: f32 = 0.0035;

/// Needs at least one of each. The result depends on nothing but the data and the processor.
pub fn train(faces: &[Example], photos: &[Pyramid], progress: &dyn Progress) -> Result<Finder, FitError> {
    if faces.is_empty() || photos.is_empty() {
        return Err(FitError::TooFewSamples);
    }
    let trainer = Trainer { faces, scenes: Scenes { photos, faces }, progress };
    let mut ferns = trainer.ferns();
    let refiner = trainer.refiner(&ferns);
    let landmarker = trainer.landmarker(&refiner)?;
    let confirmer = trainer.confirmer(&ferns, &refiner, &landmarker)?;
    let mask_detector = Some(trainer.mask_detector(&refiner, &landmarker, &confirmer));
    // The later stages have learned from generous proposals. Fewer are quicker, and a face has many windows.
    boost::tighten(&mut ferns, trainer.face_windows(16..20), FINAL_STAGE_LOSS);
    Ok(Finder { ferns, refiner, landmarker, confirmer, mask_detector })
}

struct Trainer<'a> {
    faces: &'a [Example],
    scenes: Scenes<'a>,
    progress: &'a dyn Progress,
}

impl Trainer<'_> {
    fn ferns(&self) -> Ferns {
        const STAGES: usize = 48;
        self.progress.begin("Growing ferns", STAGES);
        boost::grow(self.face_windows(0..16), &self.scenes, STAGES, || self.progress.advance())
    }

    /// A window near the face of each copy, as the ferns' scan might meet it.
    fn face_windows(&self, seeds: std::ops::Range<u64>) -> Vec<boost::Sample> {
        self.copies(seeds, (48.0, true), |copy, rng| {
            let mut within = |half: f32| rng.random_range(-half..half);
            let pose = level(&copy.shape.pose()) * upright(within(0.055), within(0.055), within(0.125).exp());
            vec![boost::Sample::new(&Level::at(&copy.picture, &pose), 0, 0)]
        })
    }

    fn refiner(&self, ferns: &Ferns) -> Refiner {
        const WIDTHS: [usize; 3] = [96, 32, window::OUTPUTS];
        self.progress.begin("Learning windows", 3);
        let other = |picture: &Pyramid, pose: &Similarity| {
            TrainingCase::new(&window::features(picture, pose), Some(false), Vec::new())
        };
        let mut cases = self.copies(100..130, (56.0, true), |copy, rng| {
            let truth = copy.shape.pose();
            let mut poses =
                vec![shaken(&level(&truth), 1.0, rng), shaken(&truth, 0.5, rng), shaken(&level(&truth), 2.5, rng)];
            poses.extend(ferns.propose(&copy.picture, 0.4 * truth.scaling()).choose(rng));
            poses.iter().filter_map(|pose| window_case(copy, pose)).collect()
        });
        let wanted = cases.len() / 2;
        let most = 12 * self.faces.len() as u64;
        cases.extend(self.scenes.mine(1000, wanted, most, |scene, rng| {
            let mut poses = ferns.propose(scene, SMALLEST);
            poses.push(whole(scene, rng));
            poses.iter().map(|pose| other(scene, pose)).collect()
        }));
        self.progress.advance();
        let first = Refiner(Perceptron::fit(&cases.iter().collect::<Vec<_>>(), &WIDTHS, 2));
        self.progress.advance();
        cases.extend(self.scenes.mine(1001, wanted, 2 * most, |scene, rng| {
            let mut poses = ferns.propose(scene, SMALLEST);
            poses.push(whole(scene, rng));
            let tempting =
                poses.iter().map(|pose| (pose, first.refine(scene, pose))).filter(|(_, (odds, _))| *odds > -3.0);
            tempting.flat_map(|(pose, (_, moved))| [other(scene, pose), other(scene, &moved)]).collect()
        }));
        Refiner(Perceptron::fit(&cases.iter().collect::<Vec<_>>(), &WIDTHS, 8))
    }

    fn landmarker(&self, refiner: &Refiner) -> Result<Landmarker, FitError> {
        const COPIES: u64 = 16;
        self.progress.begin("Learning landmarks", landmarks::VIEWS.len() * COPIES as usize);
        let mut landmarker = Landmarker::default();
        for (step, view) in (2..).zip(&landmarks::VIEWS) {
            let mut ridge = Ridge::new(landmarks::FEATURES, 2 * LANDMARKS);
            for copy in 0..COPIES {
                let seed = 100 * step + copy;
                let pairs = self.copies(seed..seed + 1, (88.0, false), |copy, rng| {
                    let start = shaken(&start(refiner, copy, rng), 0.3, rng);
                    let shape = landmarker.fit(&copy.picture, &start).shape;
                    // A fit that is already lost would only bend the regression.
                    let is_near = shape.error(&copy.shape) < 0.5 / step as f32;
                    Vec::from_iter(is_near.then(|| {
                        (landmarks::features(&copy.picture, &shape, view), landmarks::moves(&shape, &copy.shape))
                    }))
                });
                let (inputs, targets): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
                if !inputs.is_empty() {
                    ridge.add(columns(&inputs), &columns(&targets));
                }
                self.progress.advance();
            }
            landmarker.steps.push(ridge.solve(0.1)?);
        }
        Ok(landmarker)
    }

    fn confirmer(&self, ferns: &Ferns, refiner: &Refiner, landmarker: &Landmarker) -> Result<Confirmer, FitError> {
        self.progress.begin("Learning to confirm", 3);
        let face_space = self.face_space()?;
        let case = |picture: &Pyramid, fit: &landmarks::Fit, is_face| {
            TrainingCase::new(&confirm::features(&face_space, picture, fit), Some(is_face), Vec::new())
        };
        let mut cases = self.copies(700..716, (88.0, true), |copy, rng| {
            let astray = shaken(&copy.shape.pose(), 3.5, rng);
            let start =
                if rng.random_bool(0.2) { refiner.refine(&copy.picture, &astray).1 } else { start(refiner, copy, rng) };
            let fit = landmarker.fit(&copy.picture, &start);
            let error = fit.shape.error(&copy.shape);
            Vec::from_iter((!(0.12..0.25).contains(&error)).then(|| case(&copy.picture, &fit, error < 0.12)))
        });
        self.progress.advance();
        cases.extend(self.scenes.mine(1002, cases.len(), 36 * self.faces.len() as u64, |scene, rng| {
            let mut poses = refined(refiner, scene, &ferns.propose(scene, SMALLEST), [-3.5, -3.0]);
            if rng.random_bool(0.1) {
                poses.push(refiner.refine(scene, &whole(scene, rng)).1);
            }
            poses.iter().map(|pose| case(scene, &landmarker.fit(scene, pose), false)).collect()
        }));
        self.progress.advance();
        let network = Perceptron::fit(&cases.iter().collect::<Vec<_>>(), &[32, 1], 4);
        Ok(Confirmer { face_space, network })
    }

    /// Learns to tell a masked face from a bare one, on the features that confirm a fit.
    fn mask_detector(&self, refiner: &Refiner, landmarker: &Landmarker, confirmer: &Confirmer) -> Perceptron {
        const COPIES: usize = 6;
        self.progress.begin("Learning masks", 1);
        let case = |number: usize| {
            let mut rng = SmallRng::seed_from_u64(800 << 32 | number as u64);
            let is_masked = number.is_multiple_of(3);
            let change: fn(Example, &mut SmallRng) -> Example =
                if is_masked { |copy, rng| copy.muffled(rng) } else { |copy, _| copy };
            let copy = self.faces[number / COPIES].altered_after(change, (88.0, true), &mut rng);
            let fit = landmarker.fit(&copy.picture, &start(refiner, &copy, &mut rng));
            let features = confirm::features(&confirmer.face_space, &copy.picture, &fit);
            TrainingCase::new(&features, Some(is_masked), Vec::new())
        };
        let cases: Vec<_> = (0..COPIES * self.faces.len()).into_par_iter().map(case).collect();
        Perceptron::fit(&cases.iter().collect::<Vec<_>>(), &[16, 1], 4)
    }

    fn face_space(&self) -> Result<Linear, FitError> {
        let faces =
            self.copies(600..601, (48.0, true), |copy, _| vec![confirm::pixels(&copy.picture, &copy.shape.pose())]);
        let pca = Pca::fit(&columns(&faces), &Keep::AtMost(31).into())?;
        let mut axes = pca.components().clone().insert_column(0, 0.0);
        axes.column_mut(0).copy_from_slice(pca.mean());
        Ok(Linear::centred(&orthonormal(&axes), &[0.0; confirm::PIXELS]))
    }

    /// What `study` makes of one altered copy of each face for each seed.
    fn copies<T: Send>(
        &self,
        seeds: std::ops::Range<u64>,
        (largest, smudge): (f32, bool),
        study: impl Fn(&Example, &mut SmallRng) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let study = &study;
        let of_face = |(index, face): (usize, &Example)| -> Vec<T> {
            let of_seed = |seed: u64| {
                let mut rng = SmallRng::seed_from_u64(seed << 32 | index as u64);
                study(&face.altered(largest, smudge, &mut rng), &mut rng)
            };
            seeds.clone().flat_map(of_seed).collect()
        };
        self.faces.par_iter().enumerate().flat_map_iter(of_face).collect()
    }
}

/// A near window is a face, a far one is not, and one between is only taught the way.
fn window_case(copy: &Example, pose: &Similarity) -> Option<TrainingCase> {
    let correction = window::correction(pose, &copy.shape.pose());
    let miss = correction[0].hypot(correction[1]).max(correction[2].abs() * 0.7);
    let features = window::features(&copy.picture, pose);
    match miss {
        ..2.0 => Some(TrainingCase::new(&features, Some(true), correction)),
        ..4.0 => Some(TrainingCase::new(&features, None, correction)),
        // Beyond this may be a bystander.
        ..8.0 => Some(TrainingCase::new(&features, Some(false), Vec::new())),
        _ => None,
    }
}

/// Where the refiner would leave a proposal of this face.
fn start(refiner: &Refiner, copy: &Example, rng: &mut SmallRng) -> Similarity {
    let proposal = shaken(&level(&copy.shape.pose()), 1.0, rng);
    (0..2).fold(proposal, |pose, _| refiner.refine(&copy.picture, &pose).1)
}

/// Without its roll, as the ferns propose it.
fn level(pose: &Similarity) -> Similarity {
    upright(pose.isometry.translation.x, pose.isometry.translation.y, pose.scaling())
}

fn shaken(pose: &Similarity, amount: f32, rng: &mut SmallRng) -> Similarity {
    let [x, y, turn, growth] = [0.08, 0.08, 0.08, 0.13].map(|deviation| normal(rng, amount * deviation));
    pose * Similarity::new([x, y].into(), turn, growth.exp())
}

/// The scene taken for a cropped face.
fn whole(scene: &Pyramid, rng: &mut SmallRng) -> Similarity {
    let side = scene.base().shorter_side() as f32;
    upright(side / 2.0, side / 2.0, side * rng.random_range(0.5..1.3))
}
