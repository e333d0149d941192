use super::prelude::*;
use crate::http::wire::File;
use crate::service::subjects;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_samples)).routes(routes!(erase_sample)).routes(routes!(get_crop))
}

#[derive(Serialize, ToSchema)]
pub struct Sample {
    id: String,
    /// In the picture that was sent; null for coefficients.
    r#box: Option<FaceBox>,
    created: Time,
    /// Whether it came from a live visit, and not from an enrolment.
    learned: bool,
}

#[derive(Serialize, ToSchema)]
struct Samples {
    samples: Vec<Sample>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SamplePath {
    subject: String,
    sample: String,
}

impl From<&subjects::Sample> for Sample {
    fn from(sample: &subjects::Sample) -> Self {
        Self {
            id: sample.id.clone(),
            r#box: sample.bounds.map(Into::into),
            created: sample.created.into(),
            learned: sample.is_learned,
        }
    }
}

/// List a subject's samples, oldest first
#[utoipa::path(get, path = "/v1/subjects/{subject}/samples", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 200, description = "The samples", body = Samples)))]
async fn list_samples(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<Reply<Samples>> {
    let samples = app.service.subjects.samples(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(Reply(Samples { samples: samples.iter().map(Into::into).collect() }))
}

/// Erase one sample, and those that were learned from it
#[utoipa::path(delete, path = "/v1/subjects/{subject}/samples/{sample}", tag = "subjects", params(SamplePath, InCollection), responses((status = 204, description = "Erased")))]
async fn erase_sample(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(path): Path<SamplePath>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service
        .subjects
        .erase_samples(&caller, collection.name(), &Name::parse(&path.subject)?, &[path.sample])
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Fetch a sample's crop
#[utoipa::path(get, path = "/v1/subjects/{subject}/samples/{sample}/crop", tag = "subjects", params(SamplePath, InCollection), responses((status = 200, description = "The crop", body = File, content_type = "image/png")))]
async fn get_crop(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(path): Path<SamplePath>,
    Query(collection): Query<InCollection>,
) -> Result<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, "image/png")],
        app.service.subjects.crop(&caller, collection.name(), &Name::parse(&path.subject)?, &path.sample).await?,
    ))
}
