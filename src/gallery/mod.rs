//! Enrolled vectors in memory, and the decisions made on them.
//!
//! Every answer is a function of the vectors that are held now. Nothing is learned along the way,
//! so the order of enrolments and deletions, a restart or another replica changes nothing.

mod calibration;
mod cohort;
mod decision;
mod drift;
mod health;
mod index;
pub mod trial;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use decision::{Candidate, Identification, Objection, Outcome, Policy, Verification};
pub use drift::Drift;
pub use health::{Forecast, Health, Histogram, LookAlike, Need};

use crate::model::{Embedding, Model};
use calibration::Calibration;
use cohort::Cohort;
use index::Index;

/// Thresholds are judged against this many subjects at most: those with the least keys.
const COHORT: usize = 256;

/// Subjects, each under a key. Beyond a few hundred, keys should be in no meaningful order.
pub struct Gallery<K> {
    calibration: Calibration,
    index: Index,
    /// One for each row of the index.
    rows: Vec<Row<K>>,
    subjects: BTreeMap<K, Vec<u32>>,
    cohort: OnceLock<Cohort<K>>,
}

struct Row<K> {
    owner: K,
    doubt: f32,
    turn: Option<[f32; 2]>,
}

impl<K: Ord + Clone> Gallery<K> {
    /// Takes embeddings from this model only.
    pub fn new(model: &Model) -> Self {
        let (calibration, index) = (Calibration::of(model), Index::new(model.dimensions()));
        Self { calibration, index, rows: Vec::new(), subjects: BTreeMap::new(), cohort: OnceLock::new() }
    }

    pub fn subject_count(&self) -> usize {
        self.subjects.len()
    }

    pub fn sample_count(&self) -> usize {
        self.rows.len()
    }

    pub fn samples_of(&self, subject: &K) -> usize {
        self.subjects.get(subject).map_or(0, Vec::len)
    }

    /// Adds a sample, with no guard; see [`Gallery::objection`].
    pub fn add(&mut self, subject: K, sample: &Embedding) {
        self.touch(&subject);
        self.index.push(&sample.coefficients);
        self.subjects.entry(subject.clone()).or_default().push(self.rows.len() as u32);
        self.rows.push(Row { owner: subject, doubt: sample.doubt, turn: sample.turn });
    }

    /// Removes a subject with all its samples.
    pub fn remove(&mut self, subject: &K) {
        let Some(mut rows) = self.subjects.remove(subject) else { return };
        self.touch(subject);
        rows.sort_unstable();
        for row in rows.into_iter().rev() {
            self.index.swap_remove(row as usize);
            self.rows.swap_remove(row as usize);
            let moved = self.rows.get(row as usize).and_then(|moved| self.subjects.get_mut(&moved.owner));
            moved
                .into_iter()
                .flatten()
                .filter(|place| **place as usize == self.rows.len())
                .for_each(|place| *place = row);
        }
    }

    fn touch(&mut self, subject: &K) {
        if self.cohort.get().is_some_and(|cohort| cohort.keys.get(COHORT - 1).is_none_or(|last| subject <= last)) {
            self.cohort.take();
        }
    }

    fn cohort(&self) -> &Cohort<K> {
        let mean = |rows: &Vec<u32>| {
            let sum = cohort::total(rows.iter().map(|&row| self.index.vector(row as usize)));
            sum.into_iter().map(|sum| sum / rows.len() as f32).collect()
        };
        self.cohort.get_or_init(|| {
            let (keys, means) = self.subjects.iter().take(COHORT).map(|(key, rows)| (key.clone(), mean(rows))).unzip();
            Cohort::new(keys, means)
        })
    }

    fn sample(&self, row: usize) -> Embedding {
        Embedding { coefficients: self.index.vector(row), doubt: self.rows[row].doubt, turn: self.rows[row].turn }
    }
}
