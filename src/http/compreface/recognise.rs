use axum::body::Bytes;
use axum::extract::State;
use axum::routing::post;
use axum::{Json as Reply, Router};
use serde_json::{Value, json};

use super::{ApiKey, App, Options, Result, pictures};
use crate::http::request::{Admin, DoorOrTrainer, EnrollerOrTrainer, Incoming, Path};
use crate::http::wire::FaceBox;
use crate::service::recognition::{Decision, Probe};
use crate::service::{Caller, Error, Name, Reason};
use engine::face::Bounds;
use engine::model::Framing;

/// All that a device key learns of a match, and of none.
const DEVICE_MATCH: f64 = 0.99;
const DEVICE_NO_MATCH: f64 = 0.0;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/recognize", post(recognise))
        .route("/recognition/faces/{id}/verify", post(verify))
        .route("/detection/detect", post(detect))
        .route("/verification/verify", post(compare))
}

async fn recognise(State(app): State<App>, ApiKey(caller, _): ApiKey<DoorOrTrainer>, body: Incoming) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let top = options.get("prediction_count")?.unwrap_or(1).min(100);
    let probe = Probe::Picture(file.clone(), options.framing()?);
    let decisions = app.service.recognition.identify(&caller, None, probe, top).await?.decided;
    let face = |decision: &Decision| {
        let score = decision.scores.face;
        (score, json!({"box": corners(decision.bounds, score), "subjects": subjects(decision)}))
    };
    let mut faces = Vec::from_iter(decisions.iter().map(face));
    add_embeddings(&app, &caller, file, &options, &mut faces).await?;
    Ok(Reply(json!({"result": options.select(faces)?})))
}

/// An admin gets the candidates, and a device only the match.
pub(super) fn subjects(decision: &Decision) -> Vec<Value> {
    let entry = |name: &Name, similarity| json!({"subject": name.as_str(), "similarity": similarity});
    if decision.scores.candidates.is_empty() {
        return decision.subject.iter().map(|name| entry(name, DEVICE_MATCH)).collect();
    }
    let mut entries = Vec::new();
    for (place, candidate) in decision.scores.candidates.iter().enumerate() {
        let is_match = place == 0 && decision.reason == Reason::Match;
        entries
            .push(entry(&candidate.subject, similarity(is_match, Some(candidate.mse).zip(decision.scores.threshold))));
    }
    entries
}

/// Against the subject that the sample is of.
async fn verify(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<DoorOrTrainer>,
    Path(id): Path<String>,
    body: Incoming,
) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let name = app.service.subjects.sample_owner(&caller, &id).await?;
    let decision = app
        .service
        .recognition
        .verify(&caller, None, name.clone(), Probe::Picture(file, options.framing()?))
        .await?
        .decided;
    let subject = (decision.reason == Reason::Match || caller.is_admin()).then(|| name.as_str());
    let score = decision.scores.face;
    let face =
        json!({"box": corners(decision.bounds, score), "subject": subject, "similarity": similarity_of(&decision)});
    Ok(Reply(json!({"result": options.select(decision.bounds.map(|_| (score, face)))?})))
}

async fn detect(State(app): State<App>, ApiKey(caller, _): ApiKey<EnrollerOrTrainer>, body: Incoming) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let found = app.service.pictures.detect(&caller, None, file.clone(), options.framing()?).await?;
    let faces =
        found.iter().map(|face| (Some(face.score), json!({"box": corners(Some(face.bounds), Some(face.score))})));
    let mut faces = Vec::from_iter(faces);
    add_embeddings(&app, &caller, file, &options, &mut faces).await?;
    Ok(Reply(json!({"result": options.select(faces)?})))
}

async fn compare(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, body: Incoming) -> Result {
    let (files, options, _form) = pictures(body, &["source_image", "target_image"]).await?;
    let compared = app.service.pictures.compare_with_each(&caller, files, options.framing()?).await?;
    let face = |decision: &Decision| {
        let score = decision.scores.face;
        (score, json!({"box": corners(decision.bounds, score), "similarity": similarity_of(decision)}))
    };
    let source = json!({"box": corners(compared.source_bounds, Some(compared.source_score))});
    let matches = options.select(compared.decisions.iter().map(face))?;
    Ok(Reply(json!({"result": [{"source_image_face": source, "face_matches": matches}]})))
}

/// CompreFace's `calculator` plugin, for admins alone. `faces` are those of `file`, largest first.
async fn add_embeddings(
    app: &App,
    caller: &Caller,
    file: Bytes,
    options: &Options,
    faces: &mut [(Option<f32>, Value)],
) -> Result<()> {
    let plugins = options.get::<String>("face_plugins")?.unwrap_or_default();
    if caller.is_admin() && plugins.split(',').any(|plugin| plugin.trim() == "calculator") {
        let projected = app.service.pictures.project(caller, None, file, options.framing()?).await?;
        for ((_, face), projected) in faces.iter_mut().zip(projected.faces) {
            face["embedding"] = super::embeddings::as_embedding(&projected.projection.embedding).into();
        }
    }
    Ok(())
}

impl Options {
    fn framing(&self) -> Result<Framing> {
        let cropped = self.get::<String>("detect_faces")?.is_some_and(|detect| detect.eq_ignore_ascii_case("false"));
        Ok(Framing { cropped, ..Framing::default() })
    }

    /// Takes faces with their scores, largest first. That none is left is an error here.
    fn select(&self, faces: impl IntoIterator<Item = (Option<f32>, Value)>) -> Result<Vec<Value>> {
        let least = self.get("det_prob_threshold")?.unwrap_or(0.0);
        let limit = self.get("limit")?.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let likely = faces.into_iter().filter(|(score, _)| score.is_none_or(|score| score >= least));
        let selected: Vec<_> = likely.map(|(_, face)| face).take(limit).collect();
        if selected.is_empty() { Err(Error::NoFace.into()) } else { Ok(selected) }
    }
}

pub(super) fn similarity_of(decision: &Decision) -> f64 {
    similarity(decision.reason == Reason::Match, decision.scores.mse.zip(decision.scores.threshold))
}

/// Clients accept from 0.5, 0.6 or 0.9, so a match is at least 0.9 and anything else under 0.5.
/// `scores` is an `mse` and a threshold.
fn similarity(is_match: bool, scores: Option<(f32, f32)>) -> f64 {
    let ratio = scores.map(|(mse, threshold)| f64::from(mse) / f64::from(threshold.max(f32::MIN_POSITIVE)));
    if is_match {
        ratio.map_or(DEVICE_MATCH, |ratio| 1.0 - 0.09 * ratio)
    } else {
        ratio.map_or(DEVICE_NO_MATCH, |ratio| 0.49 / (1.0 + ratio.powi(4) / 4.0))
    }
}

fn corners(bounds: Option<Bounds>, score: Option<f32>) -> Value {
    let corners = |FaceBox { x, y, width, height }| json!({"probability": score.unwrap_or(1.0), "x_min": x, "y_min": y, "x_max": x + width, "y_max": y + height});
    bounds.map(FaceBox::from).map_or(Value::Null, corners)
}
