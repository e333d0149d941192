use super::prelude::*;
use crate::http::request::{Door, Look, Upload};
use crate::service::doors::DoorAnswer;
use crate::service::recognition::{self, Decision};
use crate::service::{Bar, Hint, Reason};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(identify)).routes(routes!(verify))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct IdentifyOptions {
    /// How many candidates to list.
    #[param(default = 5, minimum = 1, maximum = 100)]
    top: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct VerifyOptions {
    subject: String,
}

#[derive(Serialize, ToSchema)]
struct Identified {
    /// Largest first.
    faces: Vec<IdentifiedFace>,
    /// For devices.
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<Visit>,
}

/// What has become of the visit that this frame is part of. A face that matches may be a photo, so act on this.
#[derive(Serialize, ToSchema)]
struct Visit {
    /// True from the frame that opens the door until the visit ends.
    opened: bool,
    /// Once it has opened.
    subject: Option<String>,
    /// Null until there is enough to decide on.
    reason: Option<Reason>,
    /// For `not_allowed`: why.
    detail: Option<Bar>,
    /// What the person should do, as a code and in words.
    prompt: Option<Hint>,
    advice: Option<&'static str>,
}

impl From<DoorAnswer> for Visit {
    fn from(answer: DoorAnswer) -> Self {
        Self {
            opened: answer.has_opened,
            subject: answer.subject.map(|name| name.as_str().into()),
            reason: answer.reason,
            detail: answer.bar,
            prompt: answer.hint,
            advice: answer.hint.map(Hint::text),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct IdentifiedFace {
    r#box: Option<FaceBox>,
    /// Null unless the reason is `match`.
    subject: Option<String>,
    reason: Reason,
    /// For `low_quality`: what to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
    /// For admins: the nearest candidate's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f32>)]
    threshold: Option<Option<f32>>,
    /// For admins: nearest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<Candidate>>,
}

#[derive(Serialize, ToSchema)]
struct Candidate {
    subject: String,
    mse: f32,
}

#[derive(Serialize, ToSchema)]
struct Verified {
    /// For a key that names a door.
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<Visit>,
    r#match: bool,
    reason: Reason,
    /// For `low_quality`: what to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
    /// For admins. A match needs `mse <= threshold`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f32>)]
    mse: Option<Option<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f32>)]
    threshold: Option<Option<f32>>,
}

/// Say who is in a picture
#[utoipa::path(post, path = "/v1/identify", tag = "recognise", params(IdentifyOptions, Look), responses((status = 200, description = "A decision for each face", body = Identified)))]
async fn identify(
    State(app): State<App>,
    Auth(caller): Door,
    upload: Upload<IdentifyOptions>,
) -> Result<Reply<Identified>> {
    let answer = app
        .service
        .recognition
        .identify(&caller, upload.collection.as_deref(), upload.probe()?, upload.options.top.unwrap_or(5))
        .await?;
    let candidate = |one: &recognition::Candidate| Candidate { subject: one.subject.as_str().into(), mse: one.mse };
    let face = |decision: Decision| IdentifiedFace {
        r#box: decision.bounds.map(Into::into),
        subject: decision.subject.as_ref().map(|name| name.as_str().into()),
        reason: decision.reason,
        advice: advice(&decision),
        threshold: caller.is_admin().then_some(decision.scores.threshold),
        candidates: caller.is_admin().then(|| decision.scores.candidates.iter().map(candidate).collect()),
    };
    Ok(Reply(Identified { faces: answer.decided.into_iter().map(face).collect(), door: answer.door.map(Into::into) }))
}

/// Say whether a picture is of one subject
///
/// 429 while the subject is locked. To a device key, a name that nobody has answers like a mismatch.
#[utoipa::path(post, path = "/v1/verify", tag = "recognise", params(VerifyOptions, Look), responses((status = 200, description = "The decision", body = Verified)))]
async fn verify(State(app): State<App>, Auth(caller): Door, upload: Upload<VerifyOptions>) -> Result<Reply<Verified>> {
    let recognition::Answer { decided: decision, door } = app
        .service
        .recognition
        .verify(&caller, upload.collection.as_deref(), Name::parse(&upload.options.subject)?, upload.probe()?)
        .await?;
    Ok(Reply(Verified {
        door: door.filter(|_| caller.key.terms.door.is_some()).map(Into::into),
        r#match: decision.reason == Reason::Match,
        reason: decision.reason,
        advice: advice(&decision),
        mse: caller.is_admin().then_some(decision.scores.mse),
        threshold: caller.is_admin().then_some(decision.scores.threshold),
    }))
}

fn advice(decision: &Decision) -> Option<String> {
    decision.flaw.filter(|_| decision.reason == Reason::LowQuality).map(|flaw| flaw.to_string())
}
