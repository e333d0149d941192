//! Everyone is enrolled at once, with no guard, and every probe is measured against every subject.

use rayon::prelude::*;

use super::{Role, Shot, members};
use crate::evaluation::{Ranks, Rate, Scores, ladder, rank_of};
use crate::model::Model;
use crate::subspace::{mean_squared_error, to_unit_length};

pub struct ClosedSet {
    pub subjects: usize,
    pub ranks: Ranks,
    /// Rank-1 accuracy with only this many leading coefficients.
    pub by_components: Vec<(usize, Rate)>,
    pub scores: Scores,
    /// Worst first.
    pub mistakes: Vec<Mistake>,
}

/// A probe that was nearer to another person than to its own. Pictures are places among the shots.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    pub probe: usize,
    pub wrong: usize,
    pub wrong_mse: f32,
    pub right: usize,
    pub right_mse: f32,
}

impl ClosedSet {
    /// `None` unless some probe is of an enrolled person, and some comparison is of two people.
    pub fn run(model: &Model, shots: &[Shot]) -> Option<Self> {
        let (members, all) = (members(shots), Space::new(model, shots, model.dimensions()));
        let is_member = |probe: &usize| members.binary_search(&shots[*probe].person).is_ok();
        let probes: Vec<_> = (0..shots.len()).filter(|&n| shots[n].role == Role::Probe).collect();
        let rows: Vec<_> = probes.par_iter().map(|&probe| all.distances(probe)).collect();
        let (mut genuine, mut impostor, mut places, mut mistakes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (probe, row) in probes.iter().zip(rows) {
            let own = shots[*probe].person;
            // A comparison that could not be made is no evidence that strangers are kept out.
            impostor.extend(
                row.iter().enumerate().filter(|&(person, mse)| person != own && mse.is_finite()).map(|at| at.1),
            );
            if is_member(probe) {
                let place = rank_of(&row, own);
                genuine.push(row[own]);
                places.push(place);
                mistakes.extend((place > 1).then(|| all.mistake(*probe)).flatten());
            }
        }
        let badness = |mistake: &Mistake| mistake.right_mse / mistake.wrong_mse.max(f32::MIN_POSITIVE);
        mistakes.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
        let (scores, ranks) = (Scores::new(genuine, impostor)?, Ranks::from_iter(places));
        let returning: Vec<_> = probes.into_iter().filter(is_member).collect();
        let accuracy = |count: usize| {
            if count == model.dimensions() {
                return ranks.within(1);
            }
            let space = Space::new(model, shots, count);
            let places: Vec<_> =
                returning.par_iter().map(|&probe| rank_of(&space.distances(probe), shots[probe].person)).collect();
            Ranks::from_iter(places).within(1)
        };
        let by_components = ladder(model.dimensions()).into_iter().map(|count| (count, accuracy(count))).collect();
        let subjects = members.len() + shots.iter().filter(|shot| shot.role == Role::Crowd).count();
        Some(Self { subjects, ranks, by_components, scores, mistakes })
    }
}

/// The shots' leading coefficients, at unit length again if the model's are.
struct Space<'a> {
    shots: &'a [Shot],
    vectors: Vec<Option<Vec<f32>>>,
    enrolled: Vec<usize>,
    people: usize,
}

impl<'a> Space<'a> {
    fn new(model: &Model, shots: &'a [Shot], count: usize) -> Self {
        let leading = |shot: &Shot| {
            let mut vector = shot.embedding.as_ref()?.coefficients[..count].to_vec();
            if model.recipe().unit_length {
                to_unit_length(&mut vector);
            }
            Some(vector)
        };
        Self {
            shots,
            vectors: shots.iter().map(leading).collect(),
            enrolled: (0..shots.len()).filter(|&n| shots[n].role != Role::Probe).collect(),
            people: shots.iter().map(|shot| shot.person + 1).max().unwrap_or(0),
        }
    }

    /// Each enrolled picture that has a face, with its `mse`.
    fn samples(&self, probe: usize) -> impl Iterator<Item = (usize, f32)> {
        let mse = move |sample: usize| {
            Some(mean_squared_error(self.vectors[probe].as_ref()?, self.vectors[sample].as_ref()?))
        };
        self.enrolled.iter().filter_map(move |&sample| Some((sample, mse(sample)?)))
    }

    /// To each person's nearest sample.
    fn distances(&self, probe: usize) -> Vec<f32> {
        let mut row = vec![f32::INFINITY; self.people];
        for (sample, mse) in self.samples(probe) {
            let nearest = &mut row[self.shots[sample].person];
            *nearest = nearest.min(mse);
        }
        row
    }

    fn mistake(&self, probe: usize) -> Option<Mistake> {
        let nearest = |is_own: bool| {
            let kind = |&(sample, _): &(usize, f32)| (self.shots[sample].person == self.shots[probe].person) == is_own;
            self.samples(probe).filter(kind).min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let ((wrong, wrong_mse), (right, right_mse)) = (nearest(false)?, nearest(true)?);
        Some(Mistake { probe, wrong, wrong_mse, right, right_mse })
    }
}
