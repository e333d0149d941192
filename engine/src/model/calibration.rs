//! The numbers behind a model's thresholds. `docs/calibration.md` has the equations that they go into.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Declares each parameter once: its meaning, its value in files of format 1, and its bounds.
macro_rules! parameters {
    ($($(#[doc = $meaning:literal])+ $name:ident = $format_1:literal in $least:literal..=$most:literal;)+) => {
        /// The named parameters of the rule that sets thresholds, and of the quality gate.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(into = "BTreeMap<String, f32>", try_from = "BTreeMap<String, f32>")]
        pub struct Calibration {
            $($(#[doc = $meaning])+ pub $name: f32,)+
        }

        impl Calibration {
            /// What models of file format 1 were released with. Never change these.
            pub const FORMAT_1: Self = Self { $($name: $format_1,)+ };

            /// Every parameter, to read or change by name.
            pub fn parameters(&mut self) -> Vec<Parameter<'_>> {
                vec![$(Parameter { name: stringify!($name), value: &mut self.$name, least: $least, most: $most },)+]
            }
        }
    };
}

pub struct Parameter<'a> {
    pub name: &'static str,
    pub value: &'a mut f32,
    pub least: f32,
    pub most: f32,
}

parameters! {
    /// The promise is an upper bound for unknown sites, so thresholds aim this many times lower.
    margin = 10.0 in 1.0..=100.0;
    /// Identify searches this many subjects for the risk of one comparison.
    identify_allowance = 10.0 in 1.0..=10.0;
    /// A subject's samples are so alike that n of them are only n to this power chances.
    sample_power = 0.1 in 0.0..=1.0;

    /// At an unknown site, strangers are this much more alike than in training.
    site_shift = 0.2 in -0.2..=0.5;
    /// And they spread this much more.
    site_spread = 0.089 in 0.0..=0.2;
    /// Up to this, doubt that both faces share counts for nothing.
    ordinary_doubt = 0.0 in 0.0..=0.5;
    /// What each unit of doubt beyond that adds to the shift.
    doubt_shift = 0.7 in 0.0..=3.0;
    /// Strangers are most alike when their heads are turned alike. Their likeness falls by up to this share,
    turn_relief = 0.21 in 0.0..=0.6;
    /// over about this many degrees.
    turn_degrees = 25.0 in 5.0..=60.0;
    /// The same for faces that are lit differently: the share,
    light_relief = 0.0 in 0.0..=0.6;
    /// and the difference in light that it takes.
    light_scale = 0.2 in 0.1..=1.0;

    /// The site's extra spread, once the neighbours have shown its shift.
    local_spread = 0.08 in 0.0..=0.2;
    /// What shared doubt adds to that.
    doubt_spread = 0.02 in 0.0..=0.2;
    /// The expected spread counts for this many measured residuals.
    prior_weight = 18.0 in 2.0..=100.0;
    /// The most that neighbours can lower the cosine that a match needs,
    most_easing = 0.12 in 0.0..=0.3;
    /// and the same as a multiple of their mean similarity.
    easing_per_similarity = 1.6 in 0.0..=4.0;
    /// A match that needs such easing must beat the probe's likeness to anyone else by this much.
    lead = 0.09 in 0.0..=0.3;
    /// Neighbours begin to count as sharing a camera at this mean similarity,
    camera_similarity = 0.015 in 0.0..=0.5;
    /// and count fully this much above it.
    camera_similarity_range = 0.04 in 0.001..=0.5;
    /// A face begins to belong with a group when its likeness to them is this share of theirs to each other.
    belonging = 0.4 in 0.05..=1.0;
    /// Neighbours ease fully up to this doubt, and not at all from twice as much.
    clear_doubt = 0.2 in 0.01..=1.0;
    /// A subject this like the sample may be the same person, enrolled twice, and is no neighbour.
    double_similarity = 0.75 in 0.3..=1.0;
    /// A cluster stands in for all subjects when its mean similarity is this many times theirs,
    cluster_contrast = 1.4 in 1.0..=4.0;
    /// and at least this.
    cluster_similarity = 0.12 in 0.0..=1.0;
    /// The search for a cluster ends below this mean similarity.
    least_cluster_similarity = 0.05 in 0.0..=1.0;
    /// For vectors of any length: a subject with no neighbours needs this many more deviations,
    lone_caution = 2.0 in 0.0..=10.0;
    /// and this many neighbours halve that.
    enough_neighbours = 4.0 in 2.0..=100.0;

    /// A runner-up within this factor of the winner's `mse` makes the answer ambiguous.
    ambiguity = 1.25 in 1.0..=2.0;
    /// A new picture must be nearer to its subject than all but this share of strangers at a hard site are.
    mismatch_risk = 0.1 in 0.001..=0.5;
    /// A double is refused only on this much surer a match than identify needs. One that gets through is
    /// safe, since it makes answers ambiguous, and an honest person who is refused cannot enroll at all.
    duplicate_caution = 30.0 in 1.0..=1e6;
    /// Health asks for a clearer picture beyond this doubt.
    poor_doubt = 0.35 in 0.0..=1.0;

    /// A probe is refused below this mean level, from 0 to 1,
    probe_exposure = 0.06 in 0.0..=0.5;
    /// below this sharpness,
    probe_sharpness = 0.28 in 0.0..=1.0;
    /// below these log odds of being a well-fitted face,
    probe_odds = 3.0 in -10.0..=20.0;
    /// beyond this yaw in degrees,
    probe_yaw = 55.0 in 0.0..=90.0;
    /// and beyond this pitch.
    probe_pitch = 45.0 in 0.0..=90.0;
}

impl Calibration {
    /// What `eigengate calibrate` fits unless it is told otherwise. The rest say how the rule is built.
    pub const FITTED: [&str; 4] = ["site_shift", "doubt_shift", "turn_relief", "light_relief"];
}

impl From<Calibration> for BTreeMap<String, f32> {
    fn from(mut calibration: Calibration) -> Self {
        calibration.parameters().into_iter().map(|parameter| (parameter.name.into(), *parameter.value)).collect()
    }
}

impl TryFrom<BTreeMap<String, f32>> for Calibration {
    type Error = String;

    /// A parameter that is left out has its value of format 1.
    fn try_from(mut values: BTreeMap<String, f32>) -> Result<Self, String> {
        let mut calibration = Self::FORMAT_1;
        for Parameter { name, value, least, most } in calibration.parameters() {
            *value = values.remove(name).unwrap_or(*value);
            if !(least..=most).contains(value) {
                return Err(format!("{name} must be from {least} to {most}"));
            }
        }
        match values.into_keys().next() {
            Some(unknown) => Err(format!("there is no parameter {unknown}")),
            None => Ok(calibration),
        }
    }
}
