use super::prelude::*;
use crate::http::wire::{File, page, page_size};
use crate::service::enrolment::Pending;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_pending))
        .routes(routes!(reject_pending))
        .routes(routes!(get_pending_crop))
        .routes(routes!(approve_pending))
}

#[derive(Serialize, ToSchema)]
struct PendingSample {
    id: String,
    subject: String,
    /// The id of the key that offered it.
    key: String,
    key_name: Option<String>,
    created: Time,
}

#[derive(Serialize, ToSchema)]
struct PendingPage {
    samples: Vec<PendingSample>,
    next: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PendingOptions {
    collection: Option<String>,
    #[param(default = 100, minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    after: Option<String>,
}

impl From<Pending> for PendingSample {
    fn from(Pending { id, subject, key, key_name, created }: Pending) -> Self {
        Self { id, subject: subject.as_str().into(), key, key_name, created: created.into() }
    }
}

/// List the pictures that wait for approval, oldest first
#[utoipa::path(get, path = "/v1/pending", tag = "subjects", params(PendingOptions), responses((status = 200, description = "One page", body = PendingPage)))]
async fn list_pending(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<PendingOptions>,
) -> Result<Reply<PendingPage>> {
    let size = page_size(options.limit)?;
    let after = options.after.unwrap_or_default();
    let found = app.service.enrolments.pending(&caller, options.collection.as_deref(), &after, size + 1).await?;
    let (found, next) = page(found, size, |last| last.id.clone());
    Ok(Reply(PendingPage { samples: found.into_iter().map(Into::into).collect(), next }))
}

/// Fetch the crop of a picture that waits
#[utoipa::path(get, path = "/v1/pending/{id}/crop", tag = "subjects", params(("id" = String, Path), InCollection), responses((status = 200, description = "The crop", body = File, content_type = "image/png")))]
async fn get_pending_crop(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<impl IntoResponse> {
    let png = app.service.enrolments.pending_crop(&caller, collection.name(), &id).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], png))
}

/// Make a picture that waits one of its subject's samples
///
/// Look at it first: whoever it shows gets all that the subject may do.
#[utoipa::path(post, path = "/v1/pending/{id}/approve", tag = "subjects", params(("id" = String, Path), InCollection), responses((status = 204, description = "Approved")))]
async fn approve_pending(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.enrolments.approve(&caller, collection.name(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Reject and erase a picture that waits
#[utoipa::path(delete, path = "/v1/pending/{id}", tag = "subjects", params(("id" = String, Path), InCollection), responses((status = 204, description = "Erased")))]
async fn reject_pending(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(id): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.enrolments.reject(&caller, collection.name(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
