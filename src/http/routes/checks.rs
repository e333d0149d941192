use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use qrcode::render::svg;

use super::prelude::*;
use crate::http::request::{BackEnd, Incoming, bearer_secret};
use crate::http::wire::File;
use crate::service::Hint;
use crate::service::checks::{self, Bearer, CheckState, NewCheck, Purpose, Step};

/// The one route that pages of any origin may call, since its token is good for nothing else.
pub const FRAMES_PATH: &str = "/v1/check/frame";
const MAX_FRAME_BYTES: usize = 2_000_000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_check))
        .routes(routes!(get_check))
        .routes(routes!(send_frame))
        .routes(routes!(get_public_keys))
        .routes(routes!(draw_qr_code))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CheckFields {
    subject: String,
    purpose: Purpose,
    /// Your own value, such as one kept in the user's session. It comes back in the proof.
    nonce: Option<String>,
    collection: Option<String>,
    /// How long the token lasts: at most 600, or a week to enroll.
    #[schema(default = 180, minimum = 1)]
    seconds: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Check {
    id: String,
    /// For the browser. It is shown only when the check is started.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    subject: String,
    purpose: Purpose,
    nonce: Option<String>,
    state: CheckState,
    /// Why it failed.
    reason: Option<String>,
    /// Once it has passed: a JWT that lasts two minutes.
    proof: Option<String>,
    expires: Time,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
enum CheckStep {
    Running { prompt: Hint, advice: &'static str, progress: f32 },
    Done { proof: Option<String> },
    Failed { reason: &'static str },
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct QrFields {
    text: String,
}

struct CheckToken(Bearer);

impl FromRequestParts<App> for CheckToken {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let bearer = app.service.checks.authenticate(&bearer_secret(parts)?).await?;
        parts.extensions.insert(bearer.caller.clone());
        Ok(Self(bearer))
    }
}

impl From<checks::Check> for Check {
    fn from(checks::Check { id, subject, purpose, nonce, expires, state, reason, proof }: checks::Check) -> Self {
        Self { id, token: None, subject, purpose, nonce, state, reason, proof, expires: expires.into() }
    }
}

/// Start a check, to enroll or to verify a live face in a browser
#[utoipa::path(post, path = "/v1/checks", tag = "sign-in", request_body = CheckFields, responses((status = 201, description = "The check, with its token", body = Check)))]
async fn start_check(
    State(app): State<App>,
    Auth(caller): BackEnd,
    _: NoQuery,
    Json(fields): Json<CheckFields>,
) -> Result<impl IntoResponse> {
    let CheckFields { subject, purpose, nonce, collection, seconds } = fields;
    let new = NewCheck { subject: Name::parse(&subject)?, purpose, nonce, seconds: seconds.unwrap_or(180) };
    let (check, token) = app.service.checks.start(&caller, collection.as_deref(), new).await?;
    Ok((StatusCode::CREATED, Reply(Check { token: Some(token), ..check.into() })))
}

/// Read a check's result
#[utoipa::path(get, path = "/v1/checks/{id}", tag = "sign-in", params(("id" = String, Path)), responses((status = 200, description = "The check", body = Check)))]
async fn get_check(
    State(app): State<App>,
    Auth(caller): BackEnd,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<Reply<Check>> {
    Ok(Reply(app.service.checks.get(&caller, &id).await?.into()))
}

/// Send a check's next frame
///
/// The check's token goes where a key does. The frame must not be mirrored.
#[utoipa::path(post, path = "/v1/check/frame", tag = "sign-in", request_body(content = File, content_type = "application/octet-stream"), responses((status = 200, description = "What to do next", body = CheckStep)))]
async fn send_frame(
    State(app): State<App>,
    CheckToken(bearer): CheckToken,
    _: NoQuery,
    mut body: Incoming,
) -> Result<Reply<CheckStep>> {
    let (frame, _lease) = body.read(MAX_FRAME_BYTES).await?;
    Ok(Reply(match app.service.checks.take_frame(bearer, frame).await? {
        Step::Go { hint, progress } => CheckStep::Running { prompt: hint, advice: hint.text(), progress },
        Step::Done { proof } => CheckStep::Done { proof },
        Step::Failed(reason) => CheckStep::Failed { reason },
    }))
}

/// Publish the key that signs proofs
#[utoipa::path(get, path = "/.well-known/jwks.json", tag = "sign-in", security(()), responses((status = 200, description = "A JSON Web Key Set", body = Object)))]
async fn get_public_keys(State(app): State<App>) -> Result<Reply<serde_json::Value>> {
    Ok(Reply(app.service.checks.public_keys()?))
}

/// Draw a link as a QR code, to open a check on a phone
#[utoipa::path(post, path = "/v1/qr", tag = "sign-in", request_body = QrFields, responses((status = 200, description = "The code", body = String, content_type = "image/svg+xml")))]
async fn draw_qr_code(_: BackEnd, _: NoQuery, Json(fields): Json<QrFields>) -> Result<impl IntoResponse> {
    let code = qrcode::QrCode::new(fields.text).map_err(|_| Error::invalid("the text is too long for a QR code"))?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], code.render::<svg::Color>().min_dimensions(240, 240).build()))
}
