use serde::{Deserialize, Serialize};

use super::confirm::{self, Confirmer};
use super::ferns::Ferns;
use super::landmarks::Landmarker;
use super::window::{self, Refiner};
use super::{Bounds, Shape};
use crate::imaging::{Pyramid, Similarity, upright};
use crate::subspace::Perceptron;

/// Faces narrower than this many pixels are never looked for.
pub const LEAST_FACE: f32 = 20.0;
/// Log odds that a window needs before and after its first correction.
const WINDOW_ODDS: [f32; 2] = [-3.0, -1.0];
/// Log odds that a fit needs to count as a face; less when the caller says that there is one.
const FACE_ODDS: f32 = 1.5;
const CROPPED_ODDS: f32 = 0.0;
/// A fit between these log odds is worth a second try.
const HOPELESS: f32 = -3.0;
const SURE: f32 = 6.0;
/// Log odds beyond which a face counts as masked.
const MASK_ODDS: f32 = 3.0;
/// Two finds that share this much of the smaller are one face.
const SAME_FACE: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub enum Search {
    /// Every face at least this many pixels wide.
    From(f32),
    /// The picture is one face, however tight.
    Cropped,
}

#[derive(Clone, Debug)]
pub struct Face {
    pub shape: Shape,
    /// The log odds that this is a face with well-placed landmarks.
    pub odds: f32,
    /// Whether a mask or a scarf hides its lower half.
    pub is_masked: bool,
}

impl Face {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.shape.pose())
    }

    /// From 0 to 1.
    pub fn score(&self) -> f32 {
        1.0 / (1.0 + (-self.odds / 2.0).exp())
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.bounds().overlap(&other.bounds()) >= SAME_FACE
    }

    pub fn mapped(&self, by: &Similarity) -> Self {
        Self { shape: self.shape.mapped(by), ..*self }
    }
}

/// Four stages, each slower and surer than the last: ferns propose windows, a small network
/// corrects them, landmarks are fitted, and the fit is confirmed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finder {
    pub(super) ferns: Ferns,
    pub(super) refiner: Refiner,
    pub(super) landmarker: Landmarker,
    pub(super) confirmer: Confirmer,
    /// Gives the log odds of a mask. Model files of format 1 have none.
    pub(super) mask_detector: Option<Perceptron>,
}

/// A finder as model files of format 1 hold it.
#[derive(Deserialize)]
pub struct FinderV1(Ferns, Refiner, Landmarker, Confirmer);

impl From<FinderV1> for Finder {
    fn from(FinderV1(ferns, refiner, landmarker, confirmer): FinderV1) -> Self {
        Self { ferns, refiner, landmarker, confirmer, mask_detector: None }
    }
}

impl Finder {
    pub fn is_consistent(&self) -> bool {
        self.ferns.is_consistent()
            && self.refiner.0.maps(window::FEATURES, window::OUTPUTS)
            && self.landmarker.is_consistent()
            && self.confirmer.is_consistent()
            && self.mask_detector.as_ref().is_none_or(|detector| detector.maps(confirm::FEATURES, 1))
    }

    /// Largest first.
    pub fn find(&self, picture: &Pyramid, search: Search) -> Vec<Face> {
        match search {
            Search::From(smallest) => self.find_all(picture, smallest.max(LEAST_FACE)),
            Search::Cropped => self.find_cropped(picture).into_iter().collect(),
        }
    }

    /// The best fit from a rough pose, whatever its odds.
    pub fn fit(&self, picture: &Pyramid, rough: &Similarity) -> Face {
        let pose = (0..2).fold(*rough, |pose, _| self.refiner.refine(picture, &pose).1);
        self.settle(picture, &pose)
    }

    /// The face that had this pose a frame ago, if it is still about there.
    pub fn follow(&self, picture: &Pyramid, before: &Similarity) -> Option<Face> {
        Some(self.fit(picture, before)).filter(|face| face.odds >= SURE)
    }

    fn find_all(&self, picture: &Pyramid, smallest: f32) -> Vec<Face> {
        let proposals = self.ferns.propose(picture, smallest);
        let mut faces: Vec<Face> = Vec::new();
        for pose in refined(&self.refiner, picture, &proposals, WINDOW_ODDS) {
            if faces.iter().all(|face| face.bounds().overlap(&Bounds::of(&pose)) < SAME_FACE) {
                let face = self.settle(picture, &pose);
                let is_new = faces.iter().all(|other| !other.is_same_as(&face));
                let is_wanted = face.bounds().width >= 0.8 * smallest;
                if face.odds >= FACE_ODDS && is_new && is_wanted {
                    faces.push(face);
                }
            }
        }
        faces.sort_by(|a, b| b.bounds().width.total_cmp(&a.bounds().width));
        faces
    }

    /// Hard light can hide a face from the ferns, so the usual framings are tried as well.
    fn find_cropped(&self, picture: &Pyramid) -> Option<Face> {
        let side = picture.base().shorter_side() as f32;
        if side < LEAST_FACE * 0.8 {
            return None;
        }
        let x = picture.base().width() as f32 / 2.0;
        let y = picture.base().height() as f32 / 2.0;
        let mut proposals = self.ferns.propose(picture, (side / 4.0).max(LEAST_FACE));
        proposals.extend([0.6, 0.8, 1.0, 1.25].map(|width| upright(x, y, width * side)));
        let poses = refined(&self.refiner, picture, &proposals, [f32::MIN; 2]);
        let mut best: Option<Face> = None;
        for face in poses.iter().take(4).map(|pose| self.settle(picture, pose)) {
            let fills = face.bounds().width >= side / 5.0;
            if fills && face.odds >= best.as_ref().map_or(CROPPED_ODDS, |best| best.odds) {
                best = Some(face);
            }
            if best.as_ref().is_some_and(|best| best.odds >= SURE) {
                break;
            }
        }
        best
    }

    /// A doubtful fit gets a second try, from where the first one ended.
    fn settle(&self, picture: &Pyramid, pose: &Similarity) -> Face {
        let attempt = |pose: &Similarity| {
            let fit = self.landmarker.fit(picture, pose);
            let features = confirm::features(&self.confirmer.face_space, picture, &fit);
            let is_masked =
                self.mask_detector.as_ref().is_some_and(|detector| detector.apply(&features)[0] > MASK_ODDS);
            Face { odds: self.confirmer.score(&features), shape: fit.shape, is_masked }
        };
        let first = attempt(pose);
        if !(HOPELESS..SURE).contains(&first.odds) {
            return first;
        }
        let second = attempt(&first.shape.pose());
        Face { odds: (first.odds + second.odds) / 2.0, ..second }
    }
}

/// The proposals that keep the given odds through two corrections, best first, one for each place.
pub(super) fn refined(
    refiner: &Refiner,
    picture: &Pyramid,
    proposals: &[Similarity],
    least_odds: [f32; 2],
) -> Vec<Similarity> {
    least_odds.iter().fold(proposals.to_vec(), |poses, &least| {
        let mut scored: Vec<_> = poses.iter().map(|pose| refiner.refine(picture, pose)).collect();
        scored.retain(|(odds, _)| *odds >= least);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut kept: Vec<Similarity> = Vec::new();
        for (_, pose) in scored {
            let is_same = |other: &Similarity| window::correction(other, &pose).iter().all(|step| step.abs() < 1.2);
            if !kept.iter().any(is_same) {
                kept.push(pose);
            }
        }
        kept
    })
}
