//! One face, from frame to frame.

use super::carrier::Carrier;
use super::swing::Swing;
use super::{Alike, Challenge, FrameFace, Prompt};
use crate::face::{Bounds, Flaw, Strictness};
use crate::model::{Crop, Embedding};
use crate::subspace::to_unit_length;

/// The most frames that are judged together.
const MOST_BEST: usize = 5;
/// A frame takes the place of one of those when it ranks this much higher. That soon becomes rare.
const BETTER: f32 = 0.03;
/// A turn of this many degrees costs a frame as much rank as the worst quality does.
const TURN_COST: f32 = 60.0;
/// The face is embedded at least this often, to see that it is still the same.
const CHECK_EVERY: usize = 15;
/// Two frames are compared surely while the head's turn differs by less than this many degrees.
const SAME_TURN: f32 = 12.0;
/// Evidence of life starts again after this many frames without the face.
const LONGEST_GAP: usize = 4;
/// A carrier needs this many frames to show itself.
const LEAST_FRAMES_FOR_LIFE: usize = 10;

/// What a track must show.
pub enum Proof {
    None,
    Turn,
    Moves(Challenge),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// A depth camera has seen its relief.
    Relief,
    Turned,
    MadeMoves,
    NotYet,
    Asked(Prompt),
    /// It is on a screen or a sheet.
    Carried,
}

#[derive(PartialEq)]
pub enum Continuity {
    Same,
    /// The track has ignored the frame. Call [`Track::start_again`], and show it once more.
    ChangedHands,
}

pub struct Track {
    /// In the latest frame that had it.
    pub bounds: Bounds,
    /// What was wrong with that frame.
    pub flaw: Option<Flaw>,
    /// Cutting a crop takes time, so it is done only if this is set.
    pub wants_crop: bool,
    /// Of its best frame.
    pub crop: Option<Crop>,
    frames_needed: usize,
    /// Best first.
    best: Vec<Ranked>,
    changes_of_best: usize,
    fit_frames: usize,
    frames_since_check: usize,
    frames_missed: usize,
    is_scan: bool,
    proof: Proof,
    swing: Swing,
    carrier: Carrier,
}

struct Ranked {
    rank: f32,
    embedding: Embedding,
}

impl Track {
    /// It has no [`Track::embedding`] until `frames_needed` frames were fit to decide on.
    pub fn new(bounds: Bounds, frames_needed: usize, proof: Proof) -> Self {
        Self {
            bounds,
            flaw: None,
            wants_crop: false,
            crop: None,
            frames_needed,
            best: Vec::new(),
            changes_of_best: 0,
            fit_frames: 0,
            frames_since_check: 0,
            frames_missed: 0,
            is_scan: false,
            proof,
            swing: Swing::default(),
            carrier: Carrier::default(),
        }
    }

    /// Forgets the face, though not what carries it.
    pub fn start_again(&mut self, proof: Proof) {
        let carrier = std::mem::take(&mut self.carrier);
        *self = Self { carrier, wants_crop: self.wants_crop, ..Self::new(self.bounds, self.frames_needed, proof) };
    }

    pub fn set_proof(&mut self, proof: Proof) {
        self.proof = proof;
    }

    /// How far a face is from this track, in face widths. `None` if it is too far to be the same.
    pub fn distance(&self, face: Bounds) -> Option<f32> {
        let distance = (face.centre() - self.bounds.centre()).norm() / self.bounds.width;
        (distance < 0.8 && (0.6..1.7).contains(&(face.width / self.bounds.width))).then_some(distance)
    }

    /// For a frame that did not have it.
    pub fn miss(&mut self) {
        self.frames_missed += 1;
        if self.frames_missed == LONGEST_GAP {
            self.swing = Swing::default();
        }
    }

    pub fn see(&mut self, face: &FrameFace, alike: Alike) -> Continuity {
        self.bounds = face.detection.square_bounds();
        self.is_scan = face.model.recipe().takes_scans();
        self.flaw = face.detection.flaw(face.model, Strictness::Probe);
        if matches!(self.proof, Proof::Turn) && !self.is_scan {
            self.carrier.see(face.detection.picture(), self.bounds);
        }
        if self.flaw.is_some() {
            self.miss();
            return Continuity::Same;
        }
        if self.rank_and_check(face, alike) == Continuity::ChangedHands {
            return Continuity::ChangedHands;
        }
        self.fit_frames += 1;
        self.frames_missed = 0;
        match &mut self.proof {
            Proof::Turn if face.is_fresh => self.swing.see(face),
            Proof::Moves(challenge) if face.is_fresh => challenge.see(face, &self.best[0].embedding, alike),
            _ => {}
        }
        Continuity::Same
    }

    /// Of its best frames together.
    pub fn embedding(&self, is_unit_length: bool) -> Option<Embedding> {
        let mut joined = self.best.first().filter(|_| self.fit_frames >= self.frames_needed)?.embedding.clone();
        let count = self.best.len() as f32;
        for (place, value) in joined.coefficients.iter_mut().enumerate() {
            *value = self.best.iter().map(|frame| frame.embedding.coefficients[place]).sum::<f32>() / count;
        }
        if is_unit_length {
            to_unit_length(&mut joined.coefficients);
        }
        joined.doubt = self.best.iter().map(|frame| frame.embedding.doubt).sum::<f32>() / count;
        Some(joined)
    }

    /// Grows whenever [`Track::embedding`] changes.
    pub fn revision(&self) -> usize {
        self.changes_of_best + usize::from(self.fit_frames >= self.frames_needed)
    }

    pub fn life(&mut self, alike: Alike) -> Life {
        let Some(best) = self.best.first() else { return Life::NotYet };
        match &self.proof {
            _ if self.is_scan => Life::Relief,
            Proof::Moves(challenge) if challenge.prompt() == Prompt::Passed => Life::MadeMoves,
            Proof::Moves(challenge) => Life::Asked(challenge.prompt()),
            _ if self.carrier.is_seen() => Life::Carried,
            _ if self.fit_frames >= LEAST_FRAMES_FOR_LIFE && self.swing.shows_life(&best.embedding, alike) => {
                Life::Turned
            }
            _ => Life::NotYet,
        }
    }

    /// Of the moves that were asked for, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if let Proof::Moves(challenge) = &self.proof { challenge.progress() } else { 0.0 }
    }

    fn rank_and_check(&mut self, face: &FrameFace, alike: Alike) -> Continuity {
        let quality = face.detection.quality();
        let rank = quality.score - quality.yaw.hypot(quality.pitch) / TURN_COST;
        let room = self.frames_needed.min(MOST_BEST);
        let is_among_best = self.best.get(room - 1).is_none_or(|worst| rank > worst.rank + BETTER);
        self.frames_since_check += 1;
        let is_due = self.frames_since_check >= CHECK_EVERY || self.frames_missed > 0;
        if !(is_among_best || is_due || face.embedding.get().is_some()) {
            return Continuity::Same;
        }
        self.frames_since_check = 0;
        let embedding = face.embedding();
        if let Some(best) = self.best.first().filter(|best| !alike(&best.embedding, embedding)) {
            // A weak model may not know a face that has turned away, and then the frame says nothing.
            let turns = best.embedding.turn.zip(embedding.turn);
            let has_turned = turns.is_some_and(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]) > SAME_TURN);
            return if has_turned && rank <= best.rank { Continuity::Same } else { Continuity::ChangedHands };
        }
        if self.wants_crop && is_among_best && self.best.first().is_none_or(|best| rank > best.rank) {
            self.crop = Some(face.detection.crop(face.model));
        }
        if is_among_best {
            self.best.push(Ranked { rank, embedding: embedding.clone() });
            self.best.sort_by(|a, b| b.rank.total_cmp(&a.rank));
            self.best.truncate(room);
            self.changes_of_best += 1;
        }
        Continuity::Same
    }
}
