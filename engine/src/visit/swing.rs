//! Evidence of life from a head that turns. A flat picture has no parallax, however it is held.

use std::collections::BTreeMap;

use super::{Alike, FrameFace};
use crate::model::Embedding;

/// The nose must travel this far sideways, in outer-eye distances: a turn of about 30° in all.
/// On a print that is bent and rocked, it travels less than half of that.
const LEAST_SWING: f32 = 0.25;
/// It must also be seen at least this share of the way from both ends, which two photos cannot show.
const MIDWAY: f32 = 0.3;
/// One frame is kept for each stretch of this length.
const STRETCH: f32 = 0.05;

#[derive(Default)]
pub struct Swing {
    /// The nose's place in the latest frames.
    recent: Vec<f32>,
    stops: BTreeMap<i32, Stop>,
}

/// One frame on the way.
struct Stop {
    place: f32,
    /// The median of its place and the two before it, which a single bad fit does not move.
    steady_place: f32,
    embedding: Embedding,
}

impl Swing {
    pub fn see(&mut self, face: &FrameFace) {
        let place = face.detection.shape().parallax().x;
        self.recent.push(place);
        let Some(mut latest) = self.recent.last_chunk::<3>().copied() else { return };
        self.recent = latest[1..].to_vec();
        latest.sort_by(f32::total_cmp);
        let steady_place = latest[1];
        let stretch = (place / STRETCH).round() as i32;
        let lag = (place - steady_place).abs();
        let is_steadier = |stop: &Stop| lag + STRETCH / 2.0 < (stop.place - stop.steady_place).abs();
        if self.stops.get(&stretch).is_none_or(is_steadier) {
            self.stops.insert(stretch, Stop { place, steady_place, embedding: face.embedding().clone() });
        }
    }

    /// Only the frames that are like `recognised` count, so that nobody can turn his own head for a photo.
    pub fn shows_life(&mut self, recognised: &Embedding, alike: Alike) -> bool {
        if !self.is_wide() {
            return false;
        }
        self.stops.retain(|_, stop| alike(recognised, &stop.embedding));
        self.is_wide()
    }

    fn is_wide(&self) -> bool {
        let stops = || self.stops.values();
        let spans = |low: &Stop, high: &Stop| {
            let width = high.place.min(high.steady_place) - low.place.max(low.steady_place);
            let margin = MIDWAY * (high.place - low.place);
            width >= LEAST_SWING && stops().any(|stop| (low.place + margin..=high.place - margin).contains(&stop.place))
        };
        stops().any(|low| stops().any(|high| spans(low, high)))
    }
}
