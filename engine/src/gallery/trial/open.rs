//! Some people are enrolled and come back; the rest are strangers. Galleries rotate through everyone.

use rand::{SeedableRng, rngs::SmallRng, seq::index};
use rayon::prelude::*;
use serde::Serialize;

use super::{Role, Shot, key, members};
use crate::evaluation::Rate;
use crate::gallery::{Gallery, Outcome, Policy, Verification};
use crate::model::Model;

/// The most attempts by strangers, over all galleries. Beyond them, a repeatable sample is tried.
const FALSE_CLAIMS: usize = 40_000;
const STRANGER_SEARCHES: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub struct Rotation {
    /// People enrolled at a time: from 1 to all who have a sample.
    pub gallery_size: usize,
    pub policy: Policy,
}

/// A refused enrolment, a poor picture and a face not found all turn a person away.
#[derive(Clone, Debug, Serialize)]
pub struct OpenSet {
    pub gallery_size: usize,
    pub galleries: usize,
    /// Samples that the guards kept out.
    pub refused: Rate,
    /// Returning people whom verify turns away.
    pub fnmr: Rate,
    /// Strangers whom verify lets in.
    pub fmr: Rate,
    /// Returning people whom identify fails to name.
    pub fnir: Rate,
    /// Strangers whom identify names.
    pub fpir: Rate,
    /// Returning people whom identify takes for someone else.
    pub wrong: Rate,
    /// Each comparison has its own threshold; this is the median over returning people.
    pub threshold: Option<f32>,
}

impl OpenSet {
    /// Panics if the gallery size is 0.
    pub fn run(model: &Model, shots: &[Shot], rotation: Rotation) -> Self {
        let members = members(shots);
        let groups = members.par_chunks_exact(rotation.gallery_size);
        let galleries = groups.len();
        let turns: Vec<_> = groups.map(|group| Turn::take(model, shots, group, rotation.policy, galleries)).collect();
        let rate = |flags: fn(&Turn) -> &Vec<bool>| turns.iter().flat_map(flags).copied().collect();
        let visits = || turns.iter().flat_map(|turn| &turn.visits);
        let mut thresholds: Vec<_> = visits().filter_map(|visit| Some(visit.verified?.threshold)).collect();
        thresholds.sort_by(f32::total_cmp);
        Self {
            gallery_size: rotation.gallery_size,
            galleries,
            refused: rate(|turn| &turn.refused),
            fnmr: visits().map(|visit| !is_match(visit.verified)).collect(),
            fmr: rate(|turn| &turn.let_in),
            fnir: visits().map(|visit| visit.named_rightly != Some(true)).collect(),
            fpir: rate(|turn| &turn.named),
            wrong: visits().map(|visit| visit.named_rightly == Some(false)).collect(),
            threshold: thresholds.get(thresholds.len() / 2).copied(),
        }
    }
}

/// What happened at one gallery.
struct Turn {
    refused: Vec<bool>,
    visits: Vec<Visit>,
    let_in: Vec<bool>,
    named: Vec<bool>,
}

/// An enrolled person's return.
struct Visit {
    verified: Option<Verification>,
    /// `None` if no name was given.
    named_rightly: Option<bool>,
}

impl Turn {
    fn take(model: &Model, shots: &[Shot], group: &[usize], policy: Policy, turns: usize) -> Self {
        let (crowd, rest): (Vec<_>, Vec<_>) = shots.iter().partition(|shot| shot.role == Role::Crowd);
        let (own, strangers): (Vec<&Shot>, Vec<_>) =
            rest.iter().partition(|shot| group.binary_search(&shot.person).is_ok());
        let (samples, probes): (Vec<&Shot>, Vec<_>) = own.iter().partition(|shot| shot.role == Role::Sample);
        let mut door = Door { gallery: Gallery::new(model), policy };
        for (person, embedding) in crowd.iter().filter_map(|shot| Some((shot.person, shot.embedding.as_ref()?))) {
            door.gallery.add(key(person), embedding);
        }
        let refused = samples.iter().map(|shot| !door.enroll(shot)).collect();
        let enrolled: Vec<_> = group.iter().filter(|&&person| door.gallery.samples_of(&key(person)) > 0).collect();
        let visit = |shot: &&Shot| Visit {
            verified: door.verify(shot.person, shot),
            named_rightly: door.identify(shot).map(|name| name == key(shot.person)),
        };
        let some = |count: usize, most: usize| {
            index::sample(&mut SmallRng::seed_from_u64(group[0] as u64), count, count.min(most.div_ceil(turns)))
                .into_vec()
        };
        let claim = |&n: &usize| is_match(door.verify(*enrolled[n % enrolled.len()], strangers[n / enrolled.len()]));
        let search = |&n: &usize| door.identify(strangers[n]).is_some();
        Self {
            refused,
            visits: probes.iter().map(visit).collect(),
            let_in: some(enrolled.len() * strangers.len(), FALSE_CLAIMS).iter().map(claim).collect(),
            named: some(strangers.len(), STRANGER_SEARCHES).iter().map(search).collect(),
        }
    }
}

/// A gallery behind the service's guards.
struct Door {
    gallery: Gallery<u64>,
    policy: Policy,
}

impl Door {
    fn enroll(&mut self, shot: &Shot) -> bool {
        let subject = key(shot.person);
        let is_fit =
            |sample: &_| shot.may_enroll && self.gallery.objection(&subject, sample, &[], &self.policy).is_none();
        match shot.embedding.as_ref().filter(|sample| is_fit(sample)) {
            Some(sample) => self.gallery.add(subject, sample),
            None => false,
        }
    }

    fn verify(&self, person: usize, shot: &Shot) -> Option<Verification> {
        self.gallery.verify(&key(person), shot.embedding.as_ref().filter(|_| shot.may_pass)?, &self.policy)
    }

    fn identify(&self, shot: &Shot) -> Option<u64> {
        let found = self.gallery.identify(shot.embedding.as_ref().filter(|_| shot.may_pass)?, 1, &self.policy);
        (found.outcome == Outcome::Match).then(|| found.candidates[0].subject)
    }
}

fn is_match(verified: Option<Verification>) -> bool {
    verified.is_some_and(|verified| verified.is_match())
}
