//! Range scans compared by the stress that is left when each is placed on the other.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::cast::Cast;
use crate::cli::output::Bar;
use crate::cli::study::sitting::{Sitting, thorough};
use crate::gallery::trial::{ClosedSet, Role, Shot};
use crate::model::Model;
use crate::model::features::Sitter;
use crate::progress::Progress;

/// Each scan's geodesic distances are held in memory, and each pair is a fit of its own.
const MAX_SCANS: usize = 300;

pub fn check_size(cast: &Cast) -> Result<()> {
    ensure!(
        cast.sources.len() <= MAX_SCANS,
        "--gmds takes at most {MAX_SCANS} scans, and there are {}",
        cast.sources.len()
    );
    Ok(())
}

pub fn run(model: &Model, cast: &Cast, shots: &[Shot], cropped: bool) -> Option<ClosedSet> {
    let (atlas, bar, probes) = (model.atlas()?, Bar::new(), cast.count(Role::Probe));
    let surface = |n: usize| {
        let intrinsic = |sitting: Sitting| match sitting.sitter(model) {
            Sitter::Scan(head) => Some(atlas.relief(head).intrinsic()),
            _ => None,
        };
        Sitting::with(model, &cast.sources[n].path, thorough(cast.is_cropped(n, cropped)), intrinsic).ok()?
    };
    bar.begin("Placing surfaces", probes * (shots.len() - probes));
    let surfaces: Vec<_> = (0..shots.len()).into_par_iter().map(surface).collect();
    ClosedSet::by(shots, |probe, sample| {
        bar.advance();
        Some(surfaces[probe].as_ref()?.stress(surfaces[sample].as_ref()?))
    })
}
