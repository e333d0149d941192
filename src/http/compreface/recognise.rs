use axum::extract::State;
use axum::routing::post;
use axum::{Json as Reply, Router};
use serde_json::{Value, json};

use super::{ApiKey, App, Options, Result, pictures};
use crate::face::Bounds;
use crate::http::request::{Admin, Door, Enroller, Incoming, Path};
use crate::http::routes::wire::FaceBox;
use crate::model::Framing;
use crate::service::{Decision, Error, Probe, Reason};

/// All that a device key learns of a match, and of none.
const DEVICE_SIMILARITY: (f64, f64) = (0.99, 0.0);

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/recognize", post(recognise))
        .route("/recognition/faces/{id}/verify", post(verify))
        .route("/detection/detect", post(detect))
        .route("/verification/verify", post(compare))
}

async fn recognise(State(app): State<App>, ApiKey(caller, _): ApiKey<Door>, body: Incoming) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let top = options.get("prediction_count")?.unwrap_or(1).min(100);
    let decisions = app.service.identify(&caller, None, Probe::Picture(file, options.framing()?), top).await?;
    let face = |decision: &Decision| {
        let scored = decision.candidates.iter().enumerate().map(|(place, (name, mse))| {
            (name, similarity(place == 0 && decision.reason == Reason::Match, Some(*mse).zip(decision.threshold)))
        });
        let bare = decision
            .subject
            .iter()
            .filter(|_| decision.candidates.is_empty())
            .map(|name| (name, similarity(true, None)));
        let subjects: Vec<_> = scored
            .chain(bare)
            .map(|(name, similarity)| json!({"subject": name.as_str(), "similarity": similarity}))
            .collect();
        (decision.score, json!({"box": corners(decision.bounds, decision.score), "subjects": subjects}))
    };
    Ok(Reply(json!({"result": options.select(decisions.iter().map(face))?})))
}

/// Against the subject that the sample is of.
async fn verify(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Door>,
    Path(id): Path<String>,
    body: Incoming,
) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let name = app.service.sample_owner(&caller, &id).await?;
    let decision = app.service.verify(&caller, None, name.clone(), Probe::Picture(file, options.framing()?)).await?;
    let (is_match, scores) = (decision.reason == Reason::Match, decision.mse.zip(decision.threshold));
    let subject = (is_match || caller.is_admin()).then(|| name.as_str());
    let face = json!({"box": corners(decision.bounds, decision.score), "subject": subject, "similarity": similarity(is_match, scores)});
    Ok(Reply(json!({"result": options.select(decision.bounds.map(|_| (decision.score, face)))?})))
}

async fn detect(State(app): State<App>, ApiKey(caller, _): ApiKey<Enroller>, body: Incoming) -> Result {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let found = app.service.detect(&caller, None, file, options.framing()?).await?;
    Ok(Reply(
        json!({"result": options.select(found.iter().map(|face| (Some(face.score), json!({"box": corners(Some(face.bounds), Some(face.score))}))))?}),
    ))
}

async fn compare(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, body: Incoming) -> Result {
    let (files, options, _form) = pictures(body, &["source_image", "target_image"]).await?;
    let ((bounds, score), targets) = app.service.compare_with_each(&caller, files, options.framing()?).await?;
    let face = |decision: &Decision| {
        let scores = decision.mse.zip(decision.threshold);
        (
            decision.score,
            json!({"box": corners(decision.bounds, decision.score), "similarity": similarity(decision.reason == Reason::Match, scores)}),
        )
    };
    Ok(Reply(
        json!({"result": [{"source_image_face": {"box": corners(bounds, Some(score))}, "face_matches": options.select(targets.iter().map(face))?}]}),
    ))
}

impl Options {
    fn framing(&self) -> Result<Framing> {
        let cropped = self.get::<String>("detect_faces")?.is_some_and(|detect| detect.eq_ignore_ascii_case("false"));
        Ok(Framing { cropped, ..Framing::default() })
    }

    /// Takes faces with their scores, largest first. That none is left is an error here.
    fn select(&self, faces: impl IntoIterator<Item = (Option<f32>, Value)>) -> Result<Vec<Value>> {
        let (least, limit) =
            (self.get("det_prob_threshold")?.unwrap_or(0.0), self.get("limit")?.filter(|&limit| limit > 0));
        let faces =
            faces.into_iter().filter(|(score, _)| score.is_none_or(|score| score >= least)).map(|(_, face)| face);
        Ok(Some(faces.take(limit.unwrap_or(usize::MAX)).collect::<Vec<_>>())
            .filter(|faces| !faces.is_empty())
            .ok_or(Error::NoFace)?)
    }
}

/// Clients accept from 0.5, 0.6 or 0.9, so a match is at least 0.9 and anything else under 0.5.
/// `scores` is an `mse` and a threshold.
fn similarity(is_match: bool, scores: Option<(f32, f32)>) -> f64 {
    let ratio = scores.map(|(mse, threshold)| f64::from(mse) / f64::from(threshold.max(f32::MIN_POSITIVE)));
    match is_match {
        true => ratio.map_or(DEVICE_SIMILARITY.0, |ratio| 1.0 - 0.09 * ratio),
        false => ratio.map_or(DEVICE_SIMILARITY.1, |ratio| 0.49 / (1.0 + ratio.powi(4) / 4.0)),
    }
}

fn corners(bounds: Option<Bounds>, score: Option<f32>) -> Value {
    let corners = |FaceBox { x, y, width, height }| json!({"probability": score.unwrap_or(1.0), "x_min": x, "y_min": y, "x_max": x + width, "y_max": y + height});
    bounds.map(FaceBox::from).map_or(Value::Null, corners)
}
