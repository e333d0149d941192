//! Enrolled vectors in memory, and the decisions made on them.
//!
//! Every answer is a function of the vectors that are held now. Nothing is learned along the way,
//! so the order of enrolments and deletions, a restart or another replica changes nothing.

mod cohort;
mod decision;
mod drift;
mod growth;
mod health;
mod index;
mod threshold;
pub mod trial;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use decision::{Candidate, Identification, Objection, Outcome, Policy, Verification};
pub use drift::Drift;
pub use growth::MOST_LEARNED;
pub use health::{Forecast, Health, Histogram, LookAlike, Need};

use crate::face::Light;
use crate::model::{Embedding, Model};
use cohort::Cohort;
use index::Index;
use threshold::Rule;

/// Thresholds are judged against this many subjects at most: those with the least keys.
const COHORT: usize = 256;

/// Subjects, each under a key. Beyond a few hundred, keys should be in no meaningful order.
pub struct Gallery<K> {
    rule: Rule,
    index: Index,
    /// One for each row of the index.
    rows: Vec<Row<K>>,
    subjects: BTreeMap<K, Vec<u32>>,
    cohort: OnceLock<Cohort<K>>,
}

struct Row<K> {
    owner: K,
    is_learned: bool,
    doubt: f32,
    turn: Option<[f32; 2]>,
    light: Option<Light>,
}

impl<K: Ord + Clone> Gallery<K> {
    /// Takes embeddings from this model only.
    pub fn new(model: &Model) -> Self {
        Self::empty(Rule::of(model))
    }

    fn empty(rule: Rule) -> Self {
        let index = Index::new(rule.dimensions);
        Self { rule, index, rows: Vec::new(), subjects: BTreeMap::new(), cohort: OnceLock::new() }
    }

    /// How many subjects have a sample.
    pub fn subject_count(&self) -> usize {
        self.subjects.len()
    }

    /// How many samples there are in all.
    pub fn sample_count(&self) -> usize {
        self.rows.len()
    }

    /// The gallery's own copy of a subject's key.
    pub fn key(&self, subject: &K) -> Option<&K> {
        self.subjects.get_key_value(subject).map(|(key, _)| key)
    }

    /// How many samples a subject has.
    pub fn samples_of(&self, subject: &K) -> usize {
        self.subjects.get(subject).map_or(0, Vec::len)
    }

    /// Adds a sample, with no guard; see [`Gallery::objection`]. False if it cannot be of this
    /// gallery's model, and so was not added.
    pub fn add(&mut self, subject: K, sample: &Embedding) -> bool {
        self.add_row(subject, sample, false)
    }

    fn add_row(&mut self, subject: K, sample: &Embedding, is_learned: bool) -> bool {
        if !self.fits(sample) {
            return false;
        }
        self.touch(&subject);
        self.index.push(&sample.coefficients);
        self.subjects.entry(subject.clone()).or_default().push(self.rows.len() as u32);
        self.rows.push(Row { owner: subject, is_learned, doubt: sample.doubt, turn: sample.turn, light: sample.light });
        true
    }

    /// Removes a subject with all its samples.
    pub fn remove(&mut self, subject: &K) {
        let Some(mut rows) = self.subjects.remove(subject) else { return };
        self.touch(subject);
        rows.sort_unstable();
        for row in rows.into_iter().rev() {
            self.index.swap_remove(row as usize);
            self.rows.swap_remove(row as usize);
            // The row that was last has taken this one's place.
            let moved = self.rows.get(row as usize).and_then(|moved| self.subjects.get_mut(&moved.owner));
            if let Some(place) = moved.into_iter().flatten().find(|place| **place as usize == self.rows.len()) {
                *place = row;
            }
        }
    }

    fn fits(&self, embedding: &Embedding) -> bool {
        embedding.coefficients.len() == self.rule.dimensions
            && embedding.coefficients.iter().all(|value| value.is_finite())
    }

    /// Forgets the cohort if this subject is in it, or would be.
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
        let Row { doubt, turn, light, .. } = self.rows[row];
        Embedding { coefficients: self.index.vector(row), doubt, turn, light }
    }
}
