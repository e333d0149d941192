//! Notices when probes stop looking like the enrolled pictures, from running means alone.

use super::Gallery;
use crate::model::Embedding;

/// The means follow about this many probes, and say nothing before half as many were seen.
const MEMORY: u64 = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Drift {
    pub probes: u64,
    doubt: f32,
    affinity: f32,
}

impl Drift {
    pub fn observe<K: Ord + Clone>(&mut self, gallery: &Gallery<K>, probe: &Embedding) {
        self.probes += 1;
        let share = 1.0 / self.probes.min(MEMORY) as f32;
        self.doubt += share * (probe.doubt - self.doubt);
        self.affinity += share * (gallery.cohort().affinity(&probe.coefficients) - self.affinity);
    }

    /// What has changed, and what to do about it.
    pub fn warning<K: Ord + Clone>(&self, gallery: &Gallery<K>) -> Option<&'static str> {
        let sampled = gallery.rows.iter().step_by(gallery.rows.len() / 1000 + 1);
        let enrolled_doubt = sampled.clone().map(|row| row.doubt).sum::<f32>() / sampled.len() as f32;
        let is_foreign = |mean_similarity: f32| {
            gallery.rule.is_unit && mean_similarity > 0.06 && self.affinity < 0.5 * mean_similarity
        };
        if self.probes < MEMORY / 2 {
            None
        } else if self.doubt > enrolled_doubt + 0.15 {
            Some(
                "recent probes are darker, blurrier or more covered than the enrolled pictures: check the camera and the light",
            )
        } else if gallery.subject_count() >= 5 && gallery.cohort().mean_similarity().is_some_and(is_foreign) {
            Some("recent probes seem to come from another camera than the enrolled pictures: enroll people at the door")
        } else {
            None
        }
    }
}
