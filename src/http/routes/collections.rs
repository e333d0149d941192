use super::prelude::*;
use crate::http::request::IfMatch;
use crate::http::wire::present;
use crate::service::collections::{CollectionSummary, SettingsChange};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_collections)).routes(routes!(get_collection, put_collection, delete_collection))
}

#[derive(Serialize, ToSchema)]
pub struct Collection {
    name: String,
    model: String,
    false_match_rate: f64,
    threshold: Option<f32>,
    keep_crops: bool,
    door_frames: u32,
    min_face: Option<u32>,
    learn: bool,
    subjects: usize,
    samples: usize,
    created: Time,
    /// Changes with the settings and the model. In quotes it is the `ETag`, for `If-Match`.
    version: String,
    /// Why it lets nobody in, if that is so.
    warning: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Collections {
    collections: Vec<Collection>,
}

/// What is left out is kept.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CollectionFields {
    /// `sface`, `built-in` or an id. A new one derives every sample again from its crop, and then takes over at once.
    model: Option<String>,
    /// The most often that verify may let a stranger in. Identify may name one ten times as often.
    #[schema(default = 0.001, minimum = 1e-9, maximum = 0.1)]
    false_match_rate: Option<f64>,
    /// One `mse` for everybody, in place of calibration. Null clears it.
    #[serde(default, deserialize_with = "present")]
    #[schema(minimum = 0)]
    threshold: Option<Option<f32>>,
    /// Turning it off erases the crops that there are, and then the model cannot be changed.
    keep_crops: Option<bool>,
    /// Agreeing frames that identify needs for a door event.
    #[schema(default = 3, minimum = 1, maximum = 100)]
    door_frames: Option<u32>,
    /// The smallest face to look for, in pixels, where a request or a door does not say. Null clears it.
    #[serde(default, deserialize_with = "present")]
    #[schema(minimum = 16, maximum = 100_000)]
    min_face: Option<Option<u32>>,
    /// Whether a live visit that clearly matches an enrolled sample adds a sample.
    #[schema(default = false)]
    learn: Option<bool>,
}

impl From<CollectionSummary> for Collection {
    fn from(summary: CollectionSummary) -> Self {
        Self {
            name: summary.name,
            model: summary.model,
            false_match_rate: summary.settings.false_match_rate,
            threshold: summary.settings.threshold,
            keep_crops: summary.settings.keep_crops,
            door_frames: summary.settings.door_frames,
            min_face: summary.settings.min_face,
            learn: summary.settings.learn,
            subjects: summary.subjects,
            samples: summary.samples,
            created: summary.created.into(),
            version: summary.version,
            warning: summary.warning,
        }
    }
}

fn with_etag(summary: CollectionSummary) -> impl IntoResponse {
    ([(header::ETAG, format!("\"{}\"", summary.version))], Reply(Collection::from(summary)))
}

/// List collections
#[utoipa::path(get, path = "/v1/collections", tag = "collections", responses((status = 200, description = "All that the key sees", body = Collections)))]
async fn list_collections(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Reply<Collections> {
    Reply(Collections { collections: app.service.collections.list(&caller).into_iter().map(Into::into).collect() })
}

/// Show a collection
#[utoipa::path(get, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The collection", body = Collection)))]
async fn get_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    Ok(with_etag(app.service.collections.get(&caller, Some(&name))?))
}

/// Make a collection, or change its settings
///
/// With `If-Match`, it gives 412 and changes nothing if the collection has changed or gone since that version.
#[utoipa::path(put, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path, pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"), ("If-Match" = Option<String>, Header)), request_body = CollectionFields,
    responses((status = 200, description = "Changed", body = Collection), (status = 201, description = "Made", body = Collection)))]
async fn put_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    IfMatch(precondition): IfMatch,
    Json(fields): Json<CollectionFields>,
) -> Result<impl IntoResponse> {
    let CollectionFields { model, false_match_rate, threshold, keep_crops, door_frames, min_face, learn } = fields;
    let change = SettingsChange { false_match_rate, threshold, keep_crops, door_frames, min_face, learn, precondition };
    let saved = app.service.collections.put(&caller, &name, model.as_deref(), change).await?;
    Ok((if saved.is_new { StatusCode::CREATED } else { StatusCode::OK }, with_etag(saved.summary)))
}

/// Erase a collection, with its subjects, keys and webhooks
#[utoipa::path(delete, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path), ("If-Match" = Option<String>, Header)), responses((status = 204, description = "Erased")))]
async fn delete_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    IfMatch(precondition): IfMatch,
) -> Result<StatusCode> {
    app.service.collections.delete(&caller, &name, precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}
