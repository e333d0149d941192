//! How far a job has got, shared between its thread and the task that stores that.

use std::sync::atomic::{AtomicBool, Ordering};

use engine::progress::Progress;
use parking_lot::Mutex;

/// Reading, three folds of validation, the fit, and up to five folds for the prior.
const STAGES: f32 = 10.0;

#[derive(Default)]
pub struct Gauge {
    place: Mutex<Place>,
    is_cancelled: AtomicBool,
}

#[derive(Default)]
struct Place {
    stage: String,
    stages_begun: usize,
    steps: usize,
    steps_done: usize,
}

impl Gauge {
    pub fn stage(&self) -> String {
        self.place.lock().stage.clone()
    }

    /// From 0 to just under 1.
    pub fn progress(&self) -> f32 {
        let place = self.place.lock();
        let within_stage = place.steps_done as f32 / place.steps.max(1) as f32;
        ((place.stages_begun.saturating_sub(1) as f32 + within_stage) / STAGES).min(0.99)
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Progress for Gauge {
    fn begin(&self, stage: &str, steps: usize) {
        let mut place = self.place.lock();
        *place = Place { stage: stage.into(), stages_begun: place.stages_begun + 1, steps, steps_done: 0 };
    }

    fn advance(&self) {
        self.place.lock().steps_done += 1;
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
