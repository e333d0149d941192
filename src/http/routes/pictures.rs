use std::collections::BTreeMap;

use super::prelude::*;
use crate::http::request::{Look, Nothing, Previewer, Upload};
use crate::service::{Reason, recognition};
use engine::face::{self, landmark_name};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(detect)).routes(routes!(project)).routes(routes!(compare))
}

#[derive(Serialize, ToSchema)]
struct Detected {
    /// Largest first.
    faces: Vec<DetectedFace>,
}

#[derive(Serialize, ToSchema)]
struct DetectedFace {
    r#box: FaceBox,
    /// From 0 to 1: how surely this is a face.
    score: f32,
    /// `[x, y]` by name. `left` is the picture's left.
    #[schema(value_type = BTreeMap<String, Vec<f32>>)]
    landmarks: BTreeMap<String, [f32; 2]>,
    quality: Quality,
}

#[derive(Serialize, ToSchema)]
struct Quality {
    /// From 0 to 1; lower scores go with more errors.
    score: f32,
    /// The face's width in pixels.
    size: f32,
    /// Near 1 when crisp, and toward 0 when blurred.
    sharpness: f32,
    /// The mean grey level, from 0 to 1.
    exposure: f32,
    pose: Pose,
    /// What to change before enrolling; null when the face is good enough.
    advice: Option<String>,
}

/// In degrees: toward the picture's right, downward, and clockwise.
#[derive(Serialize, ToSchema)]
struct Pose {
    yaw: f32,
    pitch: f32,
    roll: f32,
}

#[derive(Serialize, ToSchema)]
struct Projected {
    model: String,
    faces: Vec<ProjectedFace>,
}

#[derive(Serialize, ToSchema)]
struct ProjectedFace {
    r#box: FaceBox,
    coefficients: Vec<f32>,
    /// From 0 to 1: how much was hidden or poor. Send it back with the coefficients.
    doubt: f32,
    /// The mean squared distance from the model's subspace.
    residual: f32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct CompareOptions {
    /// For range scans: also lay one surface on the other, which is slow.
    #[serde(default)]
    stress: bool,
}

#[derive(Serialize, ToSchema)]
struct Compared {
    r#match: bool,
    reason: Reason,
    mse: Option<f32>,
    threshold: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stress: Option<f32>,
}

/// Find the faces of a picture
#[utoipa::path(post, path = "/v1/detect", tag = "pictures", params(Look), responses((status = 200, description = "The faces", body = Detected)))]
async fn detect(State(app): State<App>, Auth(caller): Previewer, upload: Upload<Nothing>) -> Result<Reply<Detected>> {
    let found =
        app.service.pictures.detect(&caller, upload.collection.as_deref(), upload.picture()?, upload.framing).await?;
    let face = |recognition::DetectedFace { bounds, score, landmarks, quality, flaw }| {
        let face::Quality { size, sharpness, exposure, yaw, pitch, roll, .. } = quality;
        let advice = flaw.map(|flaw| flaw.to_string());
        let quality =
            Quality { score: quality.score, size, sharpness, exposure, pose: Pose { yaw, pitch, roll }, advice };
        let landmarks = landmarks
            .0
            .iter()
            .enumerate()
            .map(|(index, at)| (landmark_name(index), [at.x, at.y].map(|place| (place * 100.0).round() / 100.0)))
            .collect();
        DetectedFace { r#box: bounds.into(), score, landmarks, quality }
    };
    Ok(Reply(Detected { faces: found.into_iter().map(face).collect() }))
}

/// Give each face's coefficients
#[utoipa::path(post, path = "/v1/project", tag = "pictures", params(Look), responses((status = 200, description = "The faces", body = Projected)))]
async fn project(State(app): State<App>, Auth(caller): Admin, upload: Upload<Nothing>) -> Result<Reply<Projected>> {
    let projected =
        app.service.pictures.project(&caller, upload.collection.as_deref(), upload.picture()?, upload.framing).await?;
    let face = |recognition::ProjectedFace { bounds, projection }| ProjectedFace {
        r#box: bounds.into(),
        coefficients: projection.embedding.coefficients,
        doubt: projection.embedding.doubt,
        residual: projection.residual,
    };
    Ok(Reply(Projected { model: projected.model, faces: projected.faces.into_iter().map(face).collect() }))
}

/// Say whether two pictures are of one person
#[utoipa::path(post, path = "/v1/compare", tag = "pictures", params(CompareOptions, Look), responses((status = 200, description = "The decision", body = Compared)))]
async fn compare(
    State(app): State<App>,
    Auth(caller): Admin,
    upload: Upload<CompareOptions, 2>,
) -> Result<Reply<Compared>> {
    let files = upload.pictures()?.try_into().map_err(|_| {
        Error::invalid("compare takes two pictures: two parts named `image`, or JSON {\"images\": [a, b]}")
    })?;
    let compared = app
        .service
        .pictures
        .compare(&caller, upload.collection.as_deref(), files, upload.framing, upload.options.stress)
        .await?;
    let recognition::Decision { reason, scores, .. } = compared.decision;
    Ok(Reply(Compared {
        r#match: reason == Reason::Match,
        reason,
        mse: scores.mse,
        threshold: scores.threshold,
        stress: compared.stress,
    }))
}
