//! Follows a face from frame to frame, and gathers the evidence that it is a live one.
//! It counts frames, and knows nothing of time, names or doors.

mod carrier;
mod challenge;
mod swing;
mod track;
mod view;

use std::cell::OnceCell;

pub use challenge::{Challenge, Move, Prompt};
pub use track::{Continuity, Life, Proof, Track};
pub use view::{CameraView, Scene};

use crate::model::{Detection, Embedding, Model};

/// A face in one frame. Its embedding is made only if it is asked for, since a network takes long.
pub struct FrameFace<'a> {
    pub detection: Detection<'a>,
    pub model: &'a Model,
    /// False for a frame that was seen before, which is no evidence of life.
    pub is_fresh: bool,
    embedding: OnceCell<Embedding>,
}

/// Says whether two faces may be one person, with less caution than a match needs.
pub type Alike<'a> = &'a dyn Fn(&Embedding, &Embedding) -> bool;

impl<'a> FrameFace<'a> {
    pub fn new(detection: Detection<'a>, model: &'a Model, known: Option<Embedding>) -> Self {
        Self { detection, model, is_fresh: true, embedding: known.map_or_else(OnceCell::new, OnceCell::from) }
    }

    pub fn embedding(&self) -> &Embedding {
        self.embedding.get_or_init(|| self.detection.embed(self.model))
    }
}
