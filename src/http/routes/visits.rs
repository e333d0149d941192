use super::prelude::*;
use crate::http::wire::{File, page, page_size};
use crate::service::enrolment::{KeptVisit, Review};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_visits))
        .routes(routes!(erase_visit))
        .routes(routes!(get_visit_crop))
        .routes(routes!(assign_visit))
}

#[derive(Serialize, ToSchema)]
struct Visit {
    id: String,
    door: Option<String>,
    result: String,
    time: Time,
    /// Whom it matched. For `no_match` and `ambiguous` it is only a guess, and null unless somebody is near.
    subject: Option<String>,
    display_name: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct VisitPage {
    visits: Vec<Visit>,
    next: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct VisitOptions {
    collection: Option<String>,
    /// Only those that opened nothing.
    #[serde(default)]
    refused: bool,
    #[param(default = 100, minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    after: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Assignment {
    subject: String,
}

impl From<KeptVisit> for Visit {
    fn from(KeptVisit { id, door, result, time, subject }: KeptVisit) -> Self {
        let (name, labels) = subject.unzip();
        let subject = name.map(|name| name.as_str().into());
        Self {
            id,
            door,
            result,
            time: time.into(),
            subject,
            display_name: labels.and_then(|labels| labels.display_name),
        }
    }
}

/// List the visits whose faces doors have kept, newest first
#[utoipa::path(get, path = "/v1/visits", tag = "doors", params(VisitOptions), responses((status = 200, description = "One page", body = VisitPage)))]
async fn list_visits(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<VisitOptions>,
) -> Result<Reply<VisitPage>> {
    let size = page_size(options.limit)?;
    let review = Review { only_refused: options.refused, after: options.after.as_deref(), limit: size + 1 };
    let found = app.service.enrolments.visits(&caller, options.collection.as_deref(), review).await?;
    let (found, next) = page(found, size, |last| last.id.clone());
    Ok(Reply(VisitPage { visits: found.into_iter().map(Into::into).collect(), next }))
}

/// Fetch the face of a visit
#[utoipa::path(get, path = "/v1/visits/{id}/crop", tag = "doors", params(("id" = String, Path), InCollection), responses((status = 200, description = "The crop", body = File, content_type = "image/png")))]
async fn get_visit_crop(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, "image/png")],
        app.service.enrolments.visit_crop(&caller, collection.name(), &id).await?,
    ))
}

/// Say whose visit it was, which makes its face one of their samples
///
/// Look at it first: whoever it shows gets all that the subject may do.
#[utoipa::path(post, path = "/v1/visits/{id}/assign", tag = "doors", params(("id" = String, Path), InCollection), request_body = Assignment, responses((status = 204, description = "Assigned")))]
async fn assign_visit(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
    Json(Assignment { subject }): Json<Assignment>,
) -> Result<StatusCode> {
    app.service.enrolments.assign_visit(&caller, collection.name(), &id, &Name::parse(&subject)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Erase the face of a visit
#[utoipa::path(delete, path = "/v1/visits/{id}", tag = "doors", params(("id" = String, Path), InCollection), responses((status = 204, description = "Erased")))]
async fn erase_visit(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.enrolments.erase_visit(&caller, collection.name(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
