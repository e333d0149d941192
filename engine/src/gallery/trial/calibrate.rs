//! Fits a model's calibration: the fewest members turned away that keeps the promise at every site.

use std::collections::HashSet;

use rand::{SeedableRng, rngs::SmallRng, seq::index};
use rayon::prelude::*;

use super::{Role, Shot, key, members};
use crate::face::drawn;
use crate::gallery::threshold::{Evidence, Rule};
use crate::gallery::{Gallery, Policy};
use crate::model::{Calibration, Embedding, Framing, Model, Observation};
use crate::subspace::dot;

/// The fit aims at this share of the promised rates, which leaves room for sites that it has not seen.
const AIM: f32 = 0.7;
/// Identify may name a stranger this many times as often as verify may let one in.
const IDENTIFY_PROMISE: f32 = 10.0;
/// Counts of strangers let in are small, so chance moves them. This many are added to both the count
/// and its aim, which keeps one odd pair at a small site from setting everybody's threshold.
const CHANCE_ALLOWANCE: f32 = 4.0;
/// An attempt counts partly when its cosine is within about this of the threshold. That gives the
/// search a slope, and makes near misses cost something.
const SOFTNESS: f32 = 0.006;
/// Strangers below this cosine are counted and not kept, since no threshold comes near them.
const HOPELESS_COSINE: f32 = 0.28;
/// Of each kind of attempt by strangers, at each site and gallery size.
const MOST_ATTEMPTS: usize = 20_000;
/// Each round tries a step up and down for every parameter. A step is a share of the parameter's range.
const STEPS: [f32; 5] = [0.05, 0.025, 0.012, 0.006, 0.003];
const ROUNDS_PER_STEP: usize = 8;

/// What members and strangers did at one site, recorded so that any calibration can be tried on it quickly.
pub struct Attempts {
    galleries: Vec<AtOneSize>,
    /// Pairs of people so alike that they may be one. They do not count as each other's strangers.
    pub doubles: Vec<[usize; 2]>,
}

#[derive(Default)]
struct AtOneSize {
    member_claims: Tries,
    member_searches: Tries,
    stranger_claims: Tries,
    stranger_searches: Tries,
}

#[derive(Default)]
struct Tries {
    count: usize,
    /// The cosine and the evidence of those that could match.
    near: Vec<(f32, Evidence)>,
}

/// Whether two people at a site may be one person, listed twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Labels {
    Certain,
    MayRepeat,
}

impl Attempts {
    /// With half of the people enrolled, with one, and with five in the site's crowd if it has one.
    /// The model's vectors must have length 1.
    pub fn record(model: &Model, shots: &[Shot], labels: Labels) -> Self {
        let usable = |shot: &&Shot| shot.may_pass && (shot.role == Role::Probe || shot.may_enroll);
        let faces: Vec<_> =
            shots.iter().filter(usable).filter_map(|shot| Some((shot, shot.embedding.as_ref()?))).collect();
        let (crowd, faces): (Vec<_>, Vec<_>) = faces.into_iter().partition(|(shot, _)| shot.role == Role::Crowd);
        let doubles = if labels == Labels::Certain { HashSet::new() } else { doubles(model, &faces) };
        let site = Site { model, faces: &faces, doubles: &doubles };
        let members = members(shots);
        let half = (members.len() / 2).max(1);
        let mut galleries = vec![site.rotate(&members, half, &[]), site.rotate(&members, 1, &[])];
        if !crowd.is_empty() {
            galleries.extend([site.rotate(&members, half, &crowd), site.rotate(&members, half.min(5), &crowd)]);
        }
        let mut doubles: Vec<_> = doubles.into_iter().filter(|[a, b]| a < b).collect();
        doubles.sort();
        Self { galleries, doubles }
    }

    /// Members turned away, and a steep price for every rate that is above its aim.
    fn cost(&self, rule: &Rule) -> f32 {
        let aim = AIM * Policy::default().false_match_rate as f32;
        let excess = |tries: &Tries, aim: f32| {
            let count = tries.count as f32;
            ((tries.matched(rule) * count + CHANCE_ALLOWANCE) / (aim * count + CHANCE_ALLOWANCE)).max(1.0).ln()
        };
        let mut cost = 0.0;
        for gallery in &self.galleries {
            cost -= gallery.member_claims.matched(rule) + 0.5 * gallery.member_searches.matched(rule);
            cost += 2.0 * excess(&gallery.stranger_claims, aim);
            cost += 2.0 * excess(&gallery.stranger_searches, IDENTIFY_PROMISE * aim);
        }
        cost / self.galleries.len() as f32
    }
}

/// A site of drawn people. They are unlike any model's training, and so are all alike to it. A
/// calibration that keeps them apart also holds for other faces that the model cannot make sense of.
pub fn drawn_site(model: &Model) -> Vec<Shot> {
    const PEOPLE: usize = 60;
    let shot = |number: usize| {
        let person = number / 2;
        let picture = drawn::portrait(1000 + person as u64, number as u64);
        let observation = Observation::of(model.finder(), picture.into(), Framing::default());
        let embedding = observation.dominant().face().map(|face| face.embed(model));
        let role = if number.is_multiple_of(2) { Role::Sample } else { Role::Probe };
        Shot { person, role, embedding, may_enroll: true, may_pass: true }
    };
    (0..2 * PEOPLE).into_par_iter().map(shot).collect()
}

/// Changes only the parameters that are named, starting from the model's own values.
pub fn fit(model: &Model, sites: &[&Attempts], names: &[String]) -> Calibration {
    let cost = |rule: &Rule| Vec::from_par_iter(sites.par_iter().map(|site| site.cost(rule))).iter().sum::<f32>();
    let mut best = Rule::of(model);
    let mut least_cost = cost(&best);
    for step in STEPS {
        for _ in 0..ROUNDS_PER_STEP {
            let cost_before = least_cost;
            for moves in moves(names, step) {
                let tried = Rule { calibration: moved(best.calibration, &moves), ..best };
                let tried_cost = cost(&tried);
                if tried_cost < least_cost - 1e-4 {
                    best = tried;
                    least_cost = tried_cost;
                }
            }
            if least_cost == cost_before {
                break;
            }
        }
    }
    best.calibration
}

/// Each parameter alone, and each against the first. The first should be one that moves every
/// threshold, so that the search can slide along the edge of the promise.
fn moves(names: &[String], step: f32) -> Vec<Vec<(&str, f32)>> {
    let mut moves = Vec::new();
    for (place, name) in names.iter().enumerate() {
        for step in [step, -step] {
            moves.push(vec![(name.as_str(), step)]);
            if place > 0 {
                moves.extend([0.25, -0.25].map(|share| vec![(name.as_str(), step), (names[0].as_str(), share * step)]));
            }
        }
    }
    moves
}

fn moved(mut calibration: Calibration, moves: &[(&str, f32)]) -> Calibration {
    for parameter in calibration.parameters() {
        for (_, step) in moves.iter().filter(|(name, _)| *name == parameter.name) {
            let value = *parameter.value + step * (parameter.most - parameter.least);
            *parameter.value = ((value * 1000.0).round() / 1000.0).clamp(parameter.least, parameter.most);
        }
    }
    calibration
}

type Face<'a> = (&'a Shot, &'a Embedding);

struct Site<'a> {
    model: &'a Model,
    faces: &'a [Face<'a>],
    doubles: &'a HashSet<[usize; 2]>,
}

impl Site<'_> {
    fn rotate(&self, members: &[usize], size: usize, crowd: &[Face]) -> AtOneSize {
        let most = MOST_ATTEMPTS.div_ceil((members.len() / size).max(1));
        let turns: Vec<_> =
            members.par_chunks_exact(size).map(|group| self.enroll_and_try(group, crowd, most)).collect();
        let mut all = AtOneSize::default();
        for turn in turns {
            all.member_claims.append(turn.member_claims);
            all.member_searches.append(turn.member_searches);
            all.stranger_claims.append(turn.stranger_claims);
            all.stranger_searches.append(turn.stranger_searches);
        }
        all
    }

    fn enroll_and_try(&self, group: &[usize], crowd: &[Face], most: usize) -> AtOneSize {
        let (own, strangers): (Vec<Face>, Vec<Face>) =
            self.faces.iter().partition(|(shot, _)| group.contains(&shot.person));
        let (samples, probes): (Vec<Face>, Vec<Face>) = own.iter().partition(|(shot, _)| shot.role == Role::Sample);
        let mut gallery = Gallery::new(self.model);
        for (shot, embedding) in samples.iter().chain(crowd) {
            gallery.add(key(shot.person), embedding);
        }
        let search = |probe: &Embedding| gallery.nearest(&probe.coefficients, 1).pop().map(|nearest| nearest.subject);
        let mut tries = AtOneSize::default();
        for (shot, probe) in probes {
            let own = key(shot.person);
            tries.member_claims.add(&gallery, Some(own), probe, 1);
            tries.member_searches.add(
                &gallery,
                search(probe).filter(|&found| found == own),
                probe,
                gallery.subject_count(),
            );
        }
        let mut rng = SmallRng::seed_from_u64(group[0] as u64);
        let claims = group.len() * strangers.len();
        for claim in index::sample(&mut rng, claims, claims.min(most)) {
            let (shot, probe) = strangers[claim / group.len()];
            let claimed = group[claim % group.len()];
            if !self.doubles.contains(&[claimed, shot.person]) {
                tries.stranger_claims.add(&gallery, Some(key(claimed)), probe, 1);
            }
        }
        for stranger in index::sample(&mut rng, strangers.len(), strangers.len().min(most)) {
            let (shot, probe) = strangers[stranger];
            if group.iter().all(|&member| !self.doubles.contains(&[member, shot.person])) {
                tries.stranger_searches.add(&gallery, search(probe), probe, gallery.subject_count());
            }
        }
        tries
    }
}

impl Tries {
    /// A probe against one subject, in a search among `searched` of them.
    fn add(&mut self, gallery: &Gallery<u64>, subject: Option<u64>, probe: &Embedding, searched: usize) {
        self.count += 1;
        let Some(nearest) = subject.and_then(|subject| gallery.nearest_of(&subject, probe)) else { return };
        let cosine = 1.0 - nearest.mse * gallery.rule.dimensions as f32 / 2.0;
        if cosine > HOPELESS_COSINE {
            self.near.push((cosine, gallery.evidence(nearest.row, probe, searched)));
        }
    }

    fn append(&mut self, other: Self) {
        self.count += other.count;
        self.near.extend(other.near);
    }

    /// The share that match.
    fn matched(&self, rule: &Rule) -> f32 {
        let chance = |(cosine, evidence): &(f32, Evidence)| {
            let lead = (cosine - rule.needed_cosine(evidence)) / SOFTNESS;
            if lead < -12.0 { 0.0 } else { 1.0 / (1.0 + (-lead).exp()) }
        };
        self.near.iter().map(chance).sum::<f32>() / self.count.max(1) as f32
    }
}

/// Each pair both ways round.
fn doubles(model: &Model, faces: &[Face]) -> HashSet<[usize; 2]> {
    let least = model.calibration().double_similarity;
    let of_face = |(shot, embedding): &Face| {
        let is_alike = |(other, of_other): &&Face| {
            other.person != shot.person && dot(&embedding.coefficients, &of_other.coefficients) > least
        };
        Vec::from_iter(faces.iter().filter(is_alike).map(|(other, _)| [shot.person, other.person]))
    };
    faces.par_iter().flat_map_iter(of_face).collect()
}
