//! Each surface block and method, alone and fused: learned from one set of scans and tried on another.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::NO_COMPARISON;
use crate::cli::output::{Bar, name_skipped};
use crate::cli::study::reading::{PictureFace, thorough};
use crate::cli::study::roster::Roster;
use engine::face::Strictness;
use engine::gallery::trial::{ClosedSet, OpenSet, Role, Rotation, Shot};
use engine::model::features::FaceInput;
use engine::model::training::{Aligned, Portrait};
use engine::model::{Block, Choice, Feature, Framing, Model, Recipe, sources};
use engine::progress::Progress;
use engine::report::Table;
use engine::report::evaluation::{Evaluation, at_fmr};
use engine::subspace::mean_squared_error;
use engine::surface::{Head, Measure, Relief};

const BLOCKS: [(&str, Measure, u8); 7] = [
    ("Depth", Measure::Depth, 4),
    ("Slope across", Measure::SlopeX, 4),
    ("Slope down", Measure::SlopeY, 4),
    ("Curvature", Measure::Curvature, 7),
    ("Straight distances", Measure::Distances, 4),
    ("Geodesic distances", Measure::Geodesics, 4),
    ("Canonical form", Measure::Canonical, 4),
];
const DIFFERENCES: usize = 40;
/// The fused distance is the `mse` times this power of the stress, which is much the weaker of the two.
const STRESS_POWER: f32 = 0.25;

/// `model` is for range scans, and its recipe is what each trial changes. `shots` are its own, of the roster.
pub fn run(
    training: &Path,
    model: &Model,
    roster: &Roster,
    shots: &[Shot],
    rotation: Rotation,
    gmds: bool,
) -> Result<Vec<Evaluation>> {
    let bar = Bar::new();
    let (portraits, skipped) =
        Portrait::load_all(&sources::find(training)?, model.recipe(), model.finder(), false, &bar);
    name_skipped(&skipped);
    let aligned = Aligned::learn(&Vec::from_iter(&portraits), &bar)?;
    let heads: Vec<_> = roster.sources.par_iter().map(|source| head(model, &source.path)).collect();
    let relief = |head: &Head| aligned.atlas.relief(&aligned.atlas.template().find_again(head));
    let reliefs: Vec<_> = heads.par_iter().map(|head| head.as_ref().map(relief)).collect();
    let recipes = recipes(model.recipe());
    let mut results = Vec::new();
    let mut add = |name: &str, closed: Option<ClosedSet>, open| {
        closed.context(NO_COMPARISON).map(|closed| results.push(Evaluation { name: name.into(), closed, open }))
    };
    bar.begin("Trying methods", recipes.len());
    for (name, recipe) in recipes {
        let project = aligned.projection(recipe, model.finder()).context(name)?;
        let vectors: Vec<_> = reliefs.par_iter().map(|relief| relief.as_ref().map(&project)).collect();
        add(
            name,
            ClosedSet::by(shots, |a, b| Some(mean_squared_error(vectors[a].as_ref()?, vectors[b].as_ref()?))),
            None,
        )?;
        bar.advance();
    }
    if gmds {
        let surfaces: Vec<_> = reliefs.par_iter().map(|relief| relief.as_ref().map(Relief::intrinsic)).collect();
        let vector = |n: usize| Some(&shots[n].embedding.as_ref()?.coefficients);
        let fused = |a: usize, b: usize| {
            let stress = surfaces[a].as_ref()?.stress(surfaces[b].as_ref()?);
            Some(mean_squared_error(vector(a)?, vector(b)?) * stress.powf(STRESS_POWER))
        };
        add("Fused with GMDS", ClosedSet::by(shots, fused), None)?;
    }
    let spoil = |n: usize| {
        heads[n].as_ref().filter(|_| shots[n].role == Role::Probe).map(|head| quartered(model, head, n, &shots[n]))
    };
    let partial: Vec<_> =
        (0..shots.len()).into_par_iter().map(|n| spoil(n).unwrap_or_else(|| shots[n].clone())).collect();
    add("A quarter missing", ClosedSet::run(model, &partial), Some(OpenSet::run(model, &partial, rotation)))?;
    Ok(results)
}

/// A row for each, as they are too many for a column each.
pub fn table(evaluations: &[Evaluation]) -> Table {
    let mut table = Table::new([
        "Block or method",
        "Rank-1",
        "Equal error rate",
        "FNMR at 1% FMR",
        "FNMR at 0.1% FMR",
        "Door FNMR",
        "Door FMR",
    ]);
    for Evaluation { name, closed, open } in evaluations {
        let [loose, strict] = [1e-2, 1e-3].map(|fmr| at_fmr(&closed.scores, fmr).map(|point| point.fnmr));
        let [fnmr, fmr] = open.as_ref().map_or([None; 2], |open| [open.fnmr.rate, open.fmr.rate]);
        let shares = [closed.ranks.within(1).rate, Some(closed.scores.equal_error_rate()), loose, strict, fnmr, fmr];
        table.row(name, shares.map(|share| share.map_or(String::new(), |share| format!("{:.2}%", 100.0 * share))));
    }
    table
}

fn recipes(base: &Recipe) -> Vec<(&'static str, Recipe)> {
    let blocks = BLOCKS.map(|(_, measure, scale)| Block {
        feature: Feature::Surface(measure, scale),
        weight: 1.0,
        reduce: None,
    });
    let of = |blocks: &[Block]| Recipe { blocks: blocks.to_vec(), ..base.clone() };
    let plain = Recipe { fisher: None, differences: None, evenness: 0.0, ..base.clone() };
    let fused = [
        ("The four maps", of(&blocks[..4])),
        ("All seven blocks", of(&blocks)),
        ("Robust PCA", Recipe { robust: true, ..base.clone() }),
        ("Difference PCA", Recipe { differences: Some(DIFFERENCES), evenness: base.evenness, ..plain.clone() }),
        ("PCA alone", plain),
    ];
    BLOCKS.iter().zip(blocks.chunks(1)).map(|((name, ..), block)| (*name, of(block))).chain(fused).collect()
}

fn head(model: &Model, path: &Path) -> Option<Head> {
    let take = |picture_face: PictureFace| {
        if let FaceInput::Scan(head) = picture_face.input(model) { Some(head.clone()) } else { None }
    };
    PictureFace::with(model, path, thorough(false), take).ok()?
}

/// The face must be found and judged afresh, as it would be at a door.
fn quartered(model: &Model, head: &Head, quarter: usize, whole: &Shot) -> Shot {
    let framing = Framing { focal_length: Some(head.scan.lens().focal_length), ..Framing::default() };
    let seen = model.observe(&head.quartered(quarter), framing).ok();
    let choice = seen.as_ref().map_or(Choice::None, |seen| seen.dominant());
    let may_pass = matches!(choice, Choice::One(face) if face.flaw(model, Strictness::Probe).is_none());
    Shot { embedding: choice.face().map(|face| face.embed(model)), may_pass, ..whole.clone() }
}
