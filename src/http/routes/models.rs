use super::prelude::*;
use crate::http::request::Incoming;
use crate::http::wire::File;
use crate::service::Resource;
use crate::service::models::{self, ModelSummary, Source};
use engine::imaging::Grey;
use engine::model::Likeness;
use engine::report;

const MAX_MODEL_BYTES: usize = 200_000_000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models, add_model))
        .routes(routes!(get_model, delete_model))
        .routes(routes!(download_model))
        .routes(routes!(plot_spectrum))
        .routes(routes!(draw_component))
        .routes(routes!(draw_face))
}

#[derive(Serialize, ToSchema)]
struct Model {
    /// The start of the file's checksum.
    id: String,
    recipe: String,
    components: usize,
    /// That it was trained on.
    people: usize,
    pictures: usize,
    built_in: bool,
    source: Source,
    /// The collection whose crops it learned from.
    trained_on: Option<String>,
    /// How many of those people have been erased since. Purge the collection to forget them.
    erased_subjects: i64,
    used_by: Vec<String>,
    created: Time,
    /// Why it matches nobody unless a threshold is fixed. Only when one model is shown or added.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    /// The named parameters behind its thresholds. Only when one model is shown or added.
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<std::collections::BTreeMap<String, f32>>,
    /// The deviation of each coefficient. Only when one model is shown or added, and not for `sface`.
    #[serde(skip_serializing_if = "Option::is_none")]
    deviations: Option<Vec<f32>>,
    /// How many of the leading components its pictures can show. Only when one model is shown or added.
    #[serde(skip_serializing_if = "Option::is_none")]
    drawn_components: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Models {
    models: Vec<Model>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FaceFields {
    /// The leading ones; the rest count as zero. With none, the mean face.
    #[serde(default)]
    coefficients: Vec<f32>,
}

impl From<ModelSummary> for Model {
    fn from(summary: ModelSummary) -> Self {
        Self {
            id: summary.id,
            recipe: summary.facts.recipe,
            components: summary.facts.components,
            people: summary.facts.people,
            pictures: summary.facts.pictures,
            built_in: summary.source == Source::BuiltIn,
            source: summary.source,
            trained_on: summary.trained_on,
            erased_subjects: summary.erased_subjects,
            used_by: summary.used_by,
            created: summary.created.into(),
            warning: None,
            calibration: None,
            deviations: None,
            drawn_components: None,
        }
    }
}

impl Model {
    fn in_full(model: &engine::model::Model, summary: ModelSummary) -> Self {
        let likeness = model.likeness();
        Self {
            warning: models::warning(model),
            calibration: Some((*model.calibration()).into()),
            deviations: likeness.map(|likeness| likeness.variances.iter().map(|variance| variance.sqrt()).collect()),
            drawn_components: Some(likeness.map_or(0, |likeness| likeness.map.inputs())),
            ..summary.into()
        }
    }
}

/// List models
#[utoipa::path(get, path = "/v1/models", tag = "models", responses((status = 200, description = "All that the key sees", body = Models)))]
async fn list_models(State(app): State<App>, Auth(caller): Admin, _: NoQuery) -> Result<Reply<Models>> {
    Ok(Reply(Models { models: app.service.models.list(&caller).await?.into_iter().map(Into::into).collect() }))
}

/// Add a model file
#[utoipa::path(post, path = "/v1/models", tag = "models", request_body(content = File, content_type = "application/octet-stream"), responses((status = 201, description = "The model", body = Model)))]
async fn add_model(
    State(app): State<App>,
    Auth(caller): Admin,
    _: NoQuery,
    mut body: Incoming,
) -> Result<impl IntoResponse> {
    caller.check_unbound()?;
    let (file, _lease) = body.read(MAX_MODEL_BYTES).await?;
    let model = app.service.models.add(&caller, file).await?;
    let summary = app.service.models.summary(&caller, model.id()).await?;
    Ok((StatusCode::CREATED, Reply(Model::in_full(&model, summary))))
}

/// Show a model
#[utoipa::path(get, path = "/v1/models/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The model", body = Model)))]
async fn get_model(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<Reply<Model>> {
    let (model, summary) = app.service.models.get(&caller, &id).await?;
    Ok(Reply(Model::in_full(&model, summary)))
}

/// Delete a model that no collection uses
#[utoipa::path(delete, path = "/v1/models/{id}", tag = "models", params(("id" = String, Path)), responses((status = 204, description = "Deleted")))]
async fn delete_model(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.service.models.delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Fetch a model's file
#[utoipa::path(get, path = "/v1/models/{id}/file", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The file", body = File, content_type = "application/octet-stream")))]
async fn download_model(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<Vec<u8>> {
    let (model, _) = app.service.models.get(&caller, &id).await?;
    Ok(model.to_bytes())
}

/// Plot the variance of each component
#[utoipa::path(get, path = "/v1/models/{id}/spectrum", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The plot", body = String, content_type = "image/svg+xml")))]
async fn plot_spectrum(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    let (model, _) = app.service.models.get(&caller, &id).await?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], report::model::spectrum(likeness(&model)?)))
}

/// Draw one eigenface, with zero as mid-grey
#[utoipa::path(get, path = "/v1/models/{id}/components/{number}", tag = "models", params(("id" = String, Path), ("number" = usize, Path, description = "From 1")),
    responses((status = 200, description = "The picture", body = File, content_type = "image/png")))]
async fn draw_component(
    State(app): State<App>,
    Auth(caller): Admin,
    Path((id, number)): Path<(String, usize)>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    let (model, _) = app.service.models.get(&caller, &id).await?;
    let likeness = likeness(&model)?;
    let picture = number.checked_sub(1).and_then(|index| report::model::component(likeness, index));
    Ok(png(picture.ok_or(Error::NotFound(Resource::Component))?))
}

/// Draw the face that goes with some coefficients
#[utoipa::path(post, path = "/v1/models/{id}/face", tag = "models", params(("id" = String, Path)), request_body = FaceFields, responses((status = 200, description = "The picture", body = File, content_type = "image/png")))]
async fn draw_face(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    _: NoQuery,
    Json(fields): Json<FaceFields>,
) -> Result<impl IntoResponse> {
    let (model, _) = app.service.models.get(&caller, &id).await?;
    Ok(png(report::model::face_at(likeness(&model)?, &fields.coefficients)))
}

fn likeness(model: &engine::model::Model) -> Result<&Likeness> {
    let detail = "this model is a pretrained network, and has no eigenfaces to draw";
    model.likeness().ok_or(Problem::new(StatusCode::NOT_FOUND, "not_found", detail))
}

fn png(picture: Grey) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "image/png")], picture.to_png())
}
