//! Tries a model on labelled pictures: whom it finds nearest, and whom a door would let in.

pub mod calibrate;
mod closed;
mod open;

pub use closed::{ClosedSet, Mistake};
pub use open::{OpenSet, Rotation};

use crate::model::Embedding;

/// One picture, as a model saw it.
#[derive(Clone, Debug)]
pub struct Shot {
    /// People are numbered from 0.
    pub person: usize,
    pub role: Role,
    /// `None` without a face. Such a picture counts against the model.
    pub embedding: Option<Embedding>,
    /// Whether the picture is good enough to enroll.
    pub may_enroll: bool,
    /// Whether it is good enough to be let in.
    pub may_pass: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Enrolled before any probe comes.
    Sample,
    /// Presented later. One of a person with no sample is a stranger's.
    Probe,
    /// Enrolled in every gallery, and never presented.
    Crowd,
}

/// The people who have a sample, in order.
fn members(shots: &[Shot]) -> Vec<usize> {
    let people = shots.iter().filter(|shot| shot.role == Role::Sample).map(|shot| shot.person);
    std::collections::BTreeSet::from_iter(people).into_iter().collect()
}

/// A gallery wants its keys in no meaningful order.
fn key(person: usize) -> u64 {
    (person as u64).reverse_bits()
}
