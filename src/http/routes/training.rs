use super::prelude::*;
use crate::service::training::{self, Adopt, JobState, Request};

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

#[derive(Serialize, ToSchema)]
struct Job {
    id: String,
    state: JobState,
    recipe: String,
    components: Option<usize>,
    adopt: Adopt,
    /// Whether models that learned from erased people are deleted afterwards.
    purge: bool,
    stage: String,
    /// From 0 to 1.
    progress: f32,
    validation: Option<Validation>,
    /// The new model's id.
    model: Option<String>,
    adopted: bool,
    /// Why it did not take over, or what to know now that it has.
    note: Option<String>,
    error: Option<String>,
}

/// Equal error rates on people whom neither model has learned from.
#[derive(Serialize, ToSchema)]
struct Validation {
    current_eer: f64,
    new_eer: f64,
    /// Same-person comparisons.
    genuine: usize,
}

impl From<training::Job> for Job {
    fn from(job: training::Job) -> Self {
        let validation =
            |training::Validation { current_eer, new_eer, genuine }| Validation { current_eer, new_eer, genuine };
        Self {
            id: job.id,
            state: job.state,
            recipe: job.recipe,
            components: job.components,
            adopt: job.adopt,
            purge: job.purge,
            stage: job.stage,
            progress: job.progress,
            validation: job.validation.map(validation),
            model: job.model,
            adopted: job.adopted,
            note: job.note,
            error: job.error,
        }
    }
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
    let request = Request::Train { recipe: fields.recipe, components: fields.components, adopt: fields.adopt };
    let job = app.service.training.start(&caller, &name, request).await?;
    Ok((StatusCode::ACCEPTED, Reply(Job::from(job))))
}

/// Show the latest training job
#[utoipa::path(get, path = "/v1/collections/{name}/train", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The job", body = Job)))]
async fn get_training(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Job>> {
    Ok(Reply(app.service.training.latest(&caller, &name).await?.into()))
}

/// Cancel training
#[utoipa::path(delete, path = "/v1/collections/{name}/train", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The job", body = Job)))]
async fn cancel_training(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Job>> {
    Ok(Reply(app.service.training.cancel(&caller, &name).await?.into()))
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
    let job = app.service.training.start(&caller, &name, Request::Purge).await?;
    Ok((StatusCode::ACCEPTED, Reply(Job::from(job))))
}
