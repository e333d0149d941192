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
        let mut set = Self::by(shots, mse_at(model, shots, model.dimensions()))?;
        let lineup = Lineup::of(shots);
        let accuracy = |count: usize| {
            let mse = mse_at(model, shots, count);
            let place = |&probe: &usize| rank_of(&lineup.nearest(probe, &mse).0, shots[probe].person);
            let returning = lineup.probes.par_iter().filter(|&&probe| lineup.is_member(probe));
            Ranks::from_iter(Vec::from_par_iter(returning.map(place))).within(1)
        };
        let counts = ladder(model.dimensions()).into_iter();
        let accuracy = |count| if count == model.dimensions() { set.ranks.within(1) } else { accuracy(count) };
        set.by_components = counts.map(|count| (count, accuracy(count))).collect();
        Some(set)
    }

    /// By any distance from a probe to a sample, which is asked for once a pair. It has no components.
    pub fn by(shots: &[Shot], distance: impl Fn(usize, usize) -> Option<f32> + Sync) -> Option<Self> {
        let lineup = Lineup::of(shots);
        let measure = |&probe: &usize| {
            let (mut row, samples) = lineup.nearest(probe, &distance);
            let own = shots[probe].person;
            let place = rank_of(&row, own);
            let right_mse = std::mem::replace(&mut row[own], f32::INFINITY);
            let rival = (0..row.len()).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(own);
            let mistake =
                Mistake { probe, wrong: samples[rival], wrong_mse: row[rival], right: samples[own], right_mse };
            // A comparison that could not be made is no evidence that strangers are kept out.
            row.retain(|mse| mse.is_finite());
            (lineup.is_member(probe).then_some((place, mistake)), row)
        };
        let (returning, rows): (Vec<_>, Vec<_>) = lineup.probes.par_iter().map(measure).unzip();
        let returning = || returning.iter().flatten();
        let is_mistaken = |(place, mistake): &&(usize, Mistake)| *place > 1 && mistake.right_mse.is_finite();
        let mut mistakes: Vec<_> = returning().filter(is_mistaken).map(|&(_, mistake)| mistake).collect();
        let badness = |mistake: &Mistake| mistake.right_mse / mistake.wrong_mse.max(f32::MIN_POSITIVE);
        mistakes.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
        Some(Self {
            subjects: lineup.members.len() + shots.iter().filter(|shot| shot.role == Role::Crowd).count(),
            ranks: returning().map(|&(place, _)| place).collect(),
            by_components: Vec::new(),
            scores: Scores::new(
                returning().map(|(_, own)| own.right_mse).collect(),
                rows.into_iter().flatten().collect(),
            )?,
            mistakes,
        })
    }
}

/// Who is enrolled and who is presented, as places among the shots.
struct Lineup<'a> {
    shots: &'a [Shot],
    enrolled: Vec<usize>,
    probes: Vec<usize>,
    members: Vec<usize>,
    people: usize,
}

impl<'a> Lineup<'a> {
    fn of(shots: &'a [Shot]) -> Self {
        let (probes, enrolled) = (0..shots.len()).partition(|&n| shots[n].role == Role::Probe);
        let people = shots.iter().map(|shot| shot.person + 1).max().unwrap_or(0);
        Self { shots, enrolled, probes, members: members(shots), people }
    }

    fn is_member(&self, probe: usize) -> bool {
        self.members.binary_search(&self.shots[probe].person).is_ok()
    }

    /// The distance to each person's nearest sample, infinite if there is none, and which sample that is.
    fn nearest(&self, probe: usize, distance: &impl Fn(usize, usize) -> Option<f32>) -> (Vec<f32>, Vec<usize>) {
        let mut row = vec![f32::INFINITY; self.people];
        let mut samples = vec![0; self.people];
        for &sample in &self.enrolled {
            let person = self.shots[sample].person;
            if let Some(nearer) = distance(probe, sample).filter(|&distance| distance < row[person]) {
                (row[person], samples[person]) = (nearer, sample);
            }
        }
        (row, samples)
    }
}

/// The `mse` of two shots' leading coefficients, at unit length again if the model's are.
fn mse_at(model: &Model, shots: &[Shot], count: usize) -> impl Fn(usize, usize) -> Option<f32> {
    let leading = |shot: &Shot| {
        let mut vector = shot.embedding.as_ref()?.coefficients[..count].to_vec();
        if model.recipe().unit_length {
            to_unit_length(&mut vector);
        }
        Some(vector)
    };
    let vectors: Vec<_> = shots.iter().map(leading).collect();
    move |a, b| Some(mean_squared_error(vectors[a].as_ref()?, vectors[b].as_ref()?))
}
