//! The ready-made model `sface`: our finder, the SFace network on grey, and our calibration.
//!
//! SFace is by Zhong and others (2021), from OpenCV's model zoo, under Apache-2.0. Its weights are not
//! part of this project.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::input::FrontEnd;
use super::projector::Projector;
use super::{Body, Calibration, Model, Prior, Recipe, Spread, TrainingSummary};
use crate::network::{InputRange, Network};

/// The model's name, and its recipe's.
pub const NAME: &str = "sface";
/// The makers' repository on Hugging Face.
pub const REPOSITORY: &str = "opencv/face_recognition_sface";
/// The makers' name for the file.
pub const FILE: &str = "face_recognition_sface_2021dec_int8bq.onnx";
pub const BYTES: u64 = 10_667_852;
pub const SHA256: &str = "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee";

/// Measured on the people of `lfw-dev`.
const PRIOR: Prior = Prior { spread: Spread { mean: -0.1, deviation: 0.09 }, unseen_people: 577 };

/// Strangers are about as alike to it in any pose and light, so nothing eases its thresholds.
/// `eigengate calibrate` fitted the two shifts: see `docs/calibration.md`.
const CALIBRATION: Calibration = Calibration {
    site_shift: 0.154,
    site_spread: 0.05,
    ordinary_doubt: 0.35,
    doubt_shift: 1.768,
    local_spread: 0.05,
    turn_relief: 0.0,
    light_relief: 0.0,
    most_easing: 0.0,
    probe_exposure: 0.04,
    probe_odds: 1.5,
    probe_yaw: 65.0,
    probe_pitch: 55.0,
    ..Calibration::FORMAT_1
};

/// Why some bytes are not the makers' file.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("it is not the makers' {FILE}, which has {BYTES} bytes and the SHA-256 {SHA256}")]
pub struct NotSface;

/// Takes only the makers' own file, since the calibration suits no other network.
pub fn model(onnx: Vec<u8>) -> Result<Model, NotSface> {
    let hash: String = Sha256::digest(&onnx).iter().map(|byte| format!("{byte:02x}")).collect();
    if hash != SHA256 {
        return Err(NotSface);
    }
    let network = Arc::new(Network::from_onnx(onnx, InputRange::BYTES).map_err(|_| NotSface)?);
    Ok(Model::new(Body {
        recipe: Recipe { name: NAME.into(), ..Recipe::textbook() }.on_network(network.clone()),
        finder: Model::built_in().finder().clone(),
        projector: Projector::identity(network.outputs()),
        front_end: FrontEnd::on_network(network),
        prior: PRIOR,
        calibration: CALIBRATION,
        training: TrainingSummary { people: 0, pictures: 0 },
        fingerprints: Vec::new(),
        likeness: None,
        held_out: Vec::new(),
        total_variance: None,
    }))
}
