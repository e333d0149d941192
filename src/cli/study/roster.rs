//! Decides which pictures are enrolled and which come back, and shows them to a model.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::cli::files;
use crate::cli::study::reading::{PictureFace, read_all};
use engine::face::Strictness;
use engine::gallery::trial::{Role, Shot};
use engine::model::sources::{self, Source, turns};
use engine::model::training::Skipped;
use engine::model::{Fingerprint, Framing, Model};

/// Each probe's distance to each person is held in memory.
const MAX_COMPARISONS: usize = 200_000_000;

/// Pictures, each with its role.
pub struct Roster {
    pub sources: Vec<Source>,
    roles: Vec<Role>,
}

impl Roster {
    /// Each person's first `enrolled` pictures are samples, and the rest probes.
    pub fn first_of_each(pictures: &Path, enrolled: usize) -> Result<Self> {
        let sources = sources::find(pictures)?;
        let roles = turns(&sources).map(|turn| if turn < enrolled { Role::Sample } else { Role::Probe }).collect();
        Ok(Self { sources, roles })
    }

    /// The same, if that leaves a probe.
    pub fn split(pictures: &Path, enrolled: usize) -> Result<Self> {
        let roster = Self::first_of_each(pictures, enrolled)?;
        ensure!(
            roster.roles.contains(&Role::Probe),
            "no picture is left to probe with, as nobody in {} has more than {enrolled}; \
             give a folder per person, a lower --enroll, or --gallery and --probes",
            pictures.display()
        );
        Ok(roster)
    }

    pub fn of(gallery: &Path, probes: &Path) -> Result<Self> {
        let samples = sources::find(gallery)?;
        let probes = sources::find(probes)?;
        let people: HashSet<_> = samples.iter().map(|sample| &sample.person).collect();
        ensure!(
            probes.iter().any(|probe| people.contains(&probe.person)),
            "no probe is of a person in the gallery: one has {:?} and the other {:?}; \
             a person is named by their folder or, in a flat folder, by the file",
            samples[0].person,
            probes[0].person
        );
        let files: HashSet<_> = samples.iter().filter_map(|sample| sample.path.canonicalize().ok()).collect();
        let shared = probes.iter().filter(|probe| probe.path.canonicalize().is_ok_and(|path| files.contains(&path)));
        if let count @ 1.. = shared.count() {
            eprintln!("warning: {count} of the probes are also in the gallery, which flatters the result");
        }
        let roles = [vec![Role::Sample; samples.len()], vec![Role::Probe; probes.len()]].concat();
        Ok(Self { sources: [samples, probes].concat(), roles })
    }

    /// Adds the first picture of each person in `crowd`.
    pub fn add_crowd(&mut self, crowd: &Path) -> Result<()> {
        let crowd = sources::find(crowd)?;
        // No file name holds a slash, so these people stay apart from any namesake.
        let apart = |source: &Source| Source { path: source.path.clone(), person: format!("/{}", source.person) };
        self.sources
            .extend(crowd.iter().zip(turns(&crowd)).filter(|(_, turn)| *turn == 0).map(|(first, _)| apart(first)));
        self.roles.resize(self.sources.len(), Role::Crowd);
        Ok(())
    }

    pub fn warn_of_training_pictures(&self, model: &Model) {
        let is_known = |source: &&Source| {
            files::picture(&source.path).is_ok_and(|file| model.was_trained_on(Fingerprint::of(&file)))
        };
        let probes = self.sources.par_iter().zip(&self.roles).filter(|(_, role)| **role == Role::Probe);
        if let count @ 1.. = probes.map(|(source, _)| source).filter(is_known).count() {
            eprintln!(
                "warning: model {} was trained on {count} of the probes, which flatters the result; test on other people, or train with --first",
                model.id()
            );
        }
    }

    pub fn check_size(&self) -> Result<()> {
        let probes = self.count(Role::Probe);
        let people = HashSet::<_>::from_iter(self.sources.iter().map(|source| &source.person)).len();
        ensure!(
            probes * people <= MAX_COMPARISONS,
            "{probes} probes of {people} people are more than the limit of 200 million comparisons; use fewer"
        );
        Ok(())
    }

    pub fn count(&self, role: Role) -> usize {
        self.roles.iter().filter(|&&other| other == role).count()
    }

    /// The people who have a sample.
    pub fn members(&self) -> usize {
        let samples = self.sources.iter().zip(&self.roles).filter(|(_, role)| **role == Role::Sample);
        HashSet::<_>::from_iter(samples.map(|(source, _)| &source.person)).len()
    }

    /// A crowd comes from other cameras, so it is never taken as cropped.
    pub fn is_cropped(&self, picture: usize, cropped: bool) -> bool {
        cropped && self.roles[picture] != Role::Crowd
    }

    pub fn shots(&self, model: &Model, cropped: bool) -> (Vec<Shot>, Vec<Skipped>) {
        let people = sources::labels(self.sources.iter().map(|source| source.person.as_str()));
        let faceless = |n: usize| Shot {
            person: people[n],
            role: self.roles[n],
            embedding: None,
            may_enroll: false,
            may_pass: false,
        };
        let (shots, skipped) = read_all(&self.sources, |n, path| {
            // As in the service, only enrolment looks a second time.
            let is_enrolled = self.roles[n] != Role::Probe;
            let framing = Framing { cropped: self.is_cropped(n, cropped), thorough: is_enrolled, ..Framing::default() };
            PictureFace::with(model, path, framing, |picture_face| {
                let PictureFace::Found { face, is_rivalled } = picture_face else {
                    let embedding = Some(model.embed(picture_face.input(model)));
                    return Shot { embedding, may_enroll: true, may_pass: true, ..faceless(n) };
                };
                // The service derives an enrolled vector from the crop that it keeps.
                let of_crop = if is_enrolled { face.crop(model).embed(model).ok() } else { None };
                let is_fit = |strictness| !is_rivalled && face.flaw(model, strictness).is_none();
                Shot {
                    embedding: of_crop.or_else(|| Some(face.embed(model))),
                    may_enroll: is_fit(Strictness::Enrolment),
                    may_pass: is_fit(Strictness::Probe),
                    ..faceless(n)
                }
            })
        });
        (shots.into_iter().enumerate().map(|(n, shot)| shot.unwrap_or_else(|| faceless(n))).collect(), skipped)
    }
}
