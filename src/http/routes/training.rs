use super::prelude::*;
use crate::service::{Adopt, Job};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(start_training, get_training, cancel_training)).routes(routes!(purge_models))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TrainingFields {
    /// By default, the present model's.
    recipe: Option<String>,
    #[schema(minimum = 1, maximum = 4096)]
    components: Option<usize>,
    #[serde(default)]
    adopt: Adopt,
}

/// Learn a model from the collection's own crops
///
/// Runs in the background, and is cross-validated beside the present model.
#[utoipa::path(post, path = "/v1/collections/{name}/train", tag = "collections", params(("name" = String, Path)), request_body = TrainingFields, responses((status = 202, description = "Begun", body = Job)))]
async fn start_training(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
    Json(fields): Json<TrainingFields>,
) -> Result<impl IntoResponse> {
    Ok((
        StatusCode::ACCEPTED,
        Reply(app.service.start_training(&caller, &name, fields.recipe, fields.components, fields.adopt, false).await?),
    ))
}

/// Show the latest training job
#[utoipa::path(get, path = "/v1/collections/{name}/train", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The job", body = Job)))]
async fn get_training(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Job>> {
    Ok(Reply(app.service.training(&caller, &name).await?))
}

/// Cancel training
#[utoipa::path(delete, path = "/v1/collections/{name}/train", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The job", body = Job)))]
async fn cancel_training(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Job>> {
    Ok(Reply(app.service.cancel_training(&caller, &name).await?))
}

/// Delete the models that learned from people who were erased
///
/// If the collection uses one, a new model is first trained and adopted. It is a training job, and is followed as one.
#[utoipa::path(post, path = "/v1/collections/{name}/purge", tag = "collections", params(("name" = String, Path)), responses((status = 202, description = "Begun", body = Job)))]
async fn purge_models(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    Ok((
        StatusCode::ACCEPTED,
        Reply(app.service.start_training(&caller, &name, None, None, Adopt::Always, true).await?),
    ))
}
