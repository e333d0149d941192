//! The frames of one check: a face that looks at the camera, and then makes the moves that it is asked for.

use std::time::Duration;

use bytes::Bytes;
use engine::face::Strictness;
use engine::model::{Choice, Embedding, Framing};
use engine::visit::{Challenge, Continuity, FrameFace, Life, Prompt, Proof, Track};

use super::Purpose;
use crate::service::clock::Moment;
use crate::service::error::Result;
use crate::service::hint::Hint;
use crate::service::memory::Collection;

/// For each prompt. It leaves no time to pick a recording, and enough for a slow network.
const PATIENCE: Duration = Duration::from_secs(8);
const ABANDONED_AFTER: Duration = Duration::from_mins(2);
/// Frames that look at the camera, before the first move is asked for.
const FIRST_FRAMES: usize = 3;
const MOST_FIRST_YAW: f32 = 18.0;
/// Some minutes' worth.
const MOST_FRAMES: usize = 3000;

pub struct Session {
    purpose: Purpose,
    track: Option<Track>,
    /// The latest prompt and when it was given, once the moves have begun.
    asked: Option<(Prompt, Moment)>,
    frames: usize,
    last_frame: Moment,
    /// To enroll: one that looks at the camera, and then one of each move.
    pub kept: Vec<Bytes>,
}

pub enum Outcome {
    Go(Hint),
    /// The face that made the moves, from its best frames.
    Live(Embedding),
    /// With the reason.
    Failed(&'static str),
}

impl Session {
    pub fn new(purpose: Purpose, now: Moment) -> Self {
        Self { purpose, track: None, asked: None, frames: 0, last_frame: now, kept: Vec::new() }
    }

    pub fn has_begun(&self) -> bool {
        self.asked.is_some()
    }

    pub fn is_abandoned(&self, now: Moment) -> bool {
        now.since(self.last_frame) > ABANDONED_AFTER
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.track.as_ref().map_or(0.0, Track::progress)
    }

    /// Call it from a worker.
    pub fn see(&mut self, collection: &Collection, file: &Bytes, is_fresh: bool, now: Moment) -> Result<Outcome> {
        self.frames += 1;
        self.last_frame = now;
        if self.frames > MOST_FRAMES || self.asked.is_some_and(|(_, since)| now.since(since) > PATIENCE) {
            return Ok(Outcome::Failed("too_slow"));
        }
        let observation = collection.model.observe(file, Framing::default())?;
        let detection = match observation.dominant() {
            Choice::One(detection) => detection,
            Choice::Rivalled(_) => return Ok(Outcome::Go(Hint::OneAtATime)),
            Choice::None => {
                self.track.iter_mut().for_each(Track::miss);
                return Ok(Outcome::Go(self.asked.map_or(Hint::LookAhead, |(prompt, _)| prompt.into())));
            }
        };
        let mut face = FrameFace::new(detection, &collection.model, None);
        face.is_fresh = is_fresh;
        Ok(if self.has_begun() {
            self.follow(collection, &face, file, now)
        } else {
            self.prepare(collection, &face, file, now)
        })
    }

    /// Waits for a good look at the face. Nothing can fail yet.
    fn prepare(&mut self, collection: &Collection, face: &FrameFace, file: &Bytes, now: Moment) -> Outcome {
        let strictness = if self.purpose == Purpose::Enroll { Strictness::Enrolment } else { Strictness::Probe };
        if let Some(flaw) = face.detection.flaw(face.model, strictness) {
            return Outcome::Go(flaw.into());
        }
        if face.detection.quality().yaw.abs() > MOST_FIRST_YAW {
            return Outcome::Go(Hint::LookAhead);
        }
        let track =
            self.track.get_or_insert_with(|| Track::new(face.detection.square_bounds(), FIRST_FRAMES, Proof::None));
        if track.see(face, &|a, b| collection.are_alike(a, b)) == Continuity::ChangedHands {
            self.track = None;
        } else if track.embedding(false).is_some() {
            track.set_proof(Proof::Moves(Challenge::new(&mut rand::rng())));
            self.asked = Some((Prompt::LookAhead, now));
            self.kept = vec![file.clone()];
        }
        Outcome::Go(Hint::LookAhead)
    }

    fn follow(&mut self, collection: &Collection, face: &FrameFace, file: &Bytes, now: Moment) -> Outcome {
        let (Some(track), Some((asked, _))) = (&mut self.track, self.asked) else {
            return Outcome::Failed("interrupted");
        };
        let alike = |a: &Embedding, b: &Embedding| collection.are_alike(a, b);
        if track.see(face, &alike) == Continuity::ChangedHands {
            return Outcome::Failed("face_changed");
        }
        match track.life(&alike) {
            Life::Asked(Prompt::Failed) => Outcome::Failed("wrong_move"),
            Life::Asked(prompt) => {
                let has_made_a_move = prompt != asked && prompt == Prompt::LookAhead;
                if has_made_a_move && face.detection.flaw(face.model, Strictness::Enrolment).is_none() {
                    self.kept.push(file.clone());
                }
                if prompt != asked {
                    self.asked = Some((prompt, now));
                }
                Outcome::Go(prompt.into())
            }
            Life::MadeMoves => {
                track.embedding(face.model.recipe().unit_length).map_or(Outcome::Failed("interrupted"), Outcome::Live)
            }
            _ => Outcome::Failed("interrupted"),
        }
    }
}
