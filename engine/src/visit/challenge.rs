//! Asks for moves at random, one at a time, so that a recording fits only by luck.

use nalgebra::Vector2;
use rand::{Rng, RngExt};

use super::{Alike, FrameFace};
use crate::model::Embedding;

/// Of four ways each, and not all of them nods, so a recording fits once in 240 tries.
const MOVES: usize = 4;
/// How far the nose goes sideways, and up or down, in a move: about 17° either way.
const REACH: Vector2<f32> = Vector2::new(0.14, 0.09);
/// The head is back when it is within this share of that.
const AT_REST: f32 = 0.55;
/// A move counts once it is seen in this many frames in a row.
const FRAMES_NEEDED: usize = 2;
/// The place of rest is the mean of this many frames in a row that look at the camera.
const RESTING_FRAMES: usize = 3;
const MOST_RESTING_YAW: f32 = 18.0;

/// Left and right are the person's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Left,
    Right,
    Up,
    Down,
}

impl Move {
    fn is_nod(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prompt {
    LookAhead,
    Make(Move),
    Passed,
    /// A wrong move was made, or another face made it.
    Failed,
}

pub struct Challenge {
    /// The last is the next.
    moves: Vec<Move>,
    prompt: Prompt,
    resting: Vec<Vector2<f32>>,
    /// The move in the latest frame, and in how many in a row it was.
    held: (Option<Move>, usize),
}

impl Challenge {
    pub fn new(rng: &mut impl Rng) -> Self {
        let mut moves = Vec::new();
        while moves.iter().copied().all(Move::is_nod) {
            moves =
                (0..MOVES).map(|_| [Move::Left, Move::Right, Move::Up, Move::Down][rng.random_range(0..4)]).collect();
        }
        Self { moves, prompt: Prompt::LookAhead, resting: Vec::new(), held: (None, 0) }
    }

    pub fn prompt(&self) -> Prompt {
        self.prompt
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        1.0 - self.moves.len() as f32 / MOVES as f32
    }

    pub(super) fn see(&mut self, face: &FrameFace, recognised: &Embedding, alike: Alike) {
        let place = face.detection.shape().parallax();
        if self.resting.len() < RESTING_FRAMES {
            return self.find_rest(place, face.detection.shape().turn()[0]);
        }
        let offset = (place - self.rest()).component_div(&REACH);
        let made = direction(offset);
        self.held = (made, if made == self.held.0 { self.held.1 + 1 } else { 1 });
        match (self.prompt, made) {
            (Prompt::LookAhead, None) if offset.amax() < AT_REST && alike(recognised, face.embedding()) => {
                self.prompt = self.moves.last().map_or(Prompt::Passed, |&next| Prompt::Make(next));
            }
            (Prompt::Make(asked), Some(made)) if self.held.1 >= FRAMES_NEEDED => {
                self.moves.pop();
                // A weak model does not know a face that nods, so that one is known at rest, before and after.
                let is_right = made == asked && (made.is_nod() || alike(recognised, face.embedding()));
                self.prompt = if is_right { Prompt::LookAhead } else { Prompt::Failed };
            }
            _ => {}
        }
    }

    fn find_rest(&mut self, place: Vector2<f32>, yaw: f32) {
        let has_moved = |earlier: &Vector2<f32>| (place - earlier).component_div(&REACH).amax() > AT_REST;
        if self.resting.iter().any(has_moved) {
            self.resting.clear();
        }
        if yaw.abs() <= MOST_RESTING_YAW {
            self.resting.push(place);
        }
    }

    fn rest(&self) -> Vector2<f32> {
        self.resting.iter().sum::<Vector2<f32>>() / self.resting.len() as f32
    }
}

/// A person's left is the right of a picture that is not mirrored.
fn direction(offset: Vector2<f32>) -> Option<Move> {
    if offset.amax() < 1.0 {
        None
    } else if offset.x.abs() >= offset.y.abs() {
        Some(if offset.x > 0.0 { Move::Left } else { Move::Right })
    } else {
        Some(if offset.y > 0.0 { Move::Down } else { Move::Up })
    }
}
