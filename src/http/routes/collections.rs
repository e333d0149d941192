use super::prelude::*;
use super::wire::present;
use crate::service::{CollectionSummary, Settings, SettingsChange};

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
    subjects: usize,
    samples: usize,
    created: Time,
}

#[derive(Serialize, ToSchema)]
struct Collections {
    collections: Vec<Collection>,
}

/// What is left out is kept.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CollectionFields {
    /// A new one derives every sample again from its crop, and then takes over at once.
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
}

impl From<CollectionSummary> for Collection {
    fn from(CollectionSummary { name, model, settings, subjects, samples, created }: CollectionSummary) -> Self {
        let Settings { false_match_rate, threshold, keep_crops, door_frames } = settings;
        Self {
            name,
            model,
            false_match_rate,
            threshold,
            keep_crops,
            door_frames,
            subjects,
            samples,
            created: created.into(),
        }
    }
}

/// List collections
#[utoipa::path(get, path = "/v1/collections", tag = "collections", responses((status = 200, description = "All that the key sees", body = Collections)))]
async fn list_collections(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Reply<Collections> {
    Reply(Collections { collections: app.service.collections(&caller).into_iter().map(Into::into).collect() })
}

/// Show a collection
#[utoipa::path(get, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The collection", body = Collection)))]
async fn get_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Collection>> {
    Ok(Reply(app.service.collection_summary(&caller, Some(&name))?.into()))
}

/// Make a collection, or change its settings
#[utoipa::path(put, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path, pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")), request_body = CollectionFields,
    responses((status = 200, description = "Changed", body = Collection), (status = 201, description = "Made", body = Collection)))]
async fn put_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    Json(fields): Json<CollectionFields>,
) -> Result<impl IntoResponse> {
    let CollectionFields { model, false_match_rate, threshold, keep_crops, door_frames } = fields;
    let (summary, is_new) = app
        .service
        .put_collection(&caller, &name, SettingsChange { model, false_match_rate, threshold, keep_crops, door_frames })
        .await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Reply(Collection::from(summary))))
}

/// Erase a collection, with its subjects, keys and webhooks
#[utoipa::path(delete, path = "/v1/collections/{name}", tag = "collections", params(("name" = String, Path)), responses((status = 204, description = "Erased")))]
async fn delete_collection(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.delete_collection(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
