//! Range scans compared by the stress that is left when each is placed on the other.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::cli::output::Bar;
use crate::cli::study::reading::{PictureFace, thorough};
use crate::cli::study::roster::Roster;
use engine::gallery::trial::{ClosedSet, Role, Shot};
use engine::model::Model;
use engine::progress::Progress;

/// Each scan's geodesic distances are held in memory, and each pair is a fit of its own.
const MAX_SCANS: usize = 300;

pub fn check_size(roster: &Roster) -> Result<()> {
    ensure!(
        roster.sources.len() <= MAX_SCANS,
        "--gmds takes at most {MAX_SCANS} scans, and there are {}",
        roster.sources.len()
    );
    Ok(())
}

pub fn run(model: &Model, roster: &Roster, shots: &[Shot], cropped: bool) -> Option<ClosedSet> {
    let bar = Bar::new();
    let probes = roster.count(Role::Probe);
    let surface = |n: usize| {
        let intrinsic = |picture_face: PictureFace| match picture_face {
            PictureFace::Found { face, .. } => Some(face.relief()?.intrinsic()),
            PictureFace::Whole(_) => None,
        };
        PictureFace::with(model, &roster.sources[n].path, thorough(roster.is_cropped(n, cropped)), intrinsic).ok()?
    };
    bar.begin("Placing surfaces", probes * (shots.len() - probes));
    let surfaces: Vec<_> = (0..shots.len()).into_par_iter().map(surface).collect();
    ClosedSet::by(shots, |probe, sample| {
        bar.advance();
        Some(surfaces[probe].as_ref()?.stress(surfaces[sample].as_ref()?))
    })
}
