use serde_json::{Map, Value};

use super::audit::AuditEntry;
use super::prelude::*;
use super::samples::Sample;
use crate::http::request::{BackEnd, Enroller};
use crate::http::wire::{page, page_size, present};
use crate::service::subjects::{self, Listing, SubjectChange};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_subjects, create_subject))
        .routes(routes!(get_subject, change_subject, erase_subject))
        .routes(routes!(unlock_subject))
        .routes(routes!(export_subject))
        .routes(routes!(is_enrolled))
}

#[derive(Serialize, ToSchema)]
struct Subject {
    subject: String,
    /// As the audit trail has it.
    id: String,
    #[schema(value_type = Object)]
    metadata: Value,
    samples: usize,
    disabled: bool,
    valid_from: Option<Time>,
    valid_until: Option<Time>,
    groups: Vec<String>,
    /// How many cards and PINs it has.
    credentials: usize,
    /// When the subject will be erased.
    expires: Option<Time>,
    locked_until: Option<Time>,
    created: Time,
}

/// What is left out is kept, and null clears a time.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SubjectFields {
    /// The name: needed to make a subject, and a new one renames it.
    subject: Option<String>,
    /// Replaces the metadata whole. At most 64 KiB.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Object>)]
    metadata: Option<Option<Map<String, Value>>>,
    disabled: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    valid_from: Option<Option<Time>>,
    #[serde(default, deserialize_with = "present")]
    valid_until: Option<Option<Time>>,
    groups: Option<Vec<String>>,
    /// The numbers of all its cards, and its PINs. Only their keyed hashes are stored.
    credentials: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    expires: Option<Option<Time>>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ListOptions {
    collection: Option<String>,
    #[param(default = 100, minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    after: Option<String>,
    /// Part of a name.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SubjectPage {
    subjects: Vec<Subject>,
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SubjectExport {
    subject: Subject,
    /// The model that the coefficients are of.
    model: String,
    samples: Vec<ExportedSample>,
    /// Pictures that wait for approval.
    pending: Vec<ExportedPending>,
    /// Models that learned from this person.
    trained_models: Vec<String>,
    audit: Vec<AuditEntry>,
}

#[derive(Serialize, ToSchema)]
struct ExportedSample {
    #[serde(flatten)]
    sample: Sample,
    coefficients: Vec<f32>,
    doubt: f32,
    /// A PNG file in base64.
    crop: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ExportedPending {
    id: String,
    created: Time,
    /// A PNG file in base64.
    crop: String,
}

impl From<subjects::Subject> for Subject {
    fn from(subject: subjects::Subject) -> Self {
        Self {
            subject: subject.name.as_str().into(),
            id: subject.id.to_string(),
            metadata: subject.metadata,
            samples: subject.samples,
            disabled: subject.access.disabled,
            valid_from: subject.access.valid_from.map(Time::from),
            valid_until: subject.access.valid_until.map(Time::from),
            groups: subject.access.groups,
            credentials: subject.access.credentials.len(),
            expires: subject.access.expires.map(Time::from),
            locked_until: subject.locked_until.map(Time::from),
            created: subject.created.into(),
        }
    }
}

impl SubjectExport {
    fn of(app: &App, export: subjects::SubjectExport) -> Self {
        let base64 = |png: Vec<u8>| base64_simd::STANDARD.encode_to_string(png);
        let samples = export.samples.into_iter().map(|subjects::ExportedSample { sample, crop }| ExportedSample {
            sample: Sample::from(&sample),
            coefficients: sample.embedding.coefficients,
            doubt: sample.embedding.doubt,
            crop: crop.map(base64),
        });
        let pending = export.pending.into_iter().map(|row| ExportedPending {
            id: row.id,
            created: row.created.into(),
            crop: base64(row.png),
        });
        Self {
            subject: export.subject.into(),
            model: export.model,
            samples: samples.collect(),
            pending: pending.collect(),
            trained_models: export.trained_models,
            audit: export.audit.into_iter().map(|row| AuditEntry::of(app, row)).collect(),
        }
    }
}

impl SubjectFields {
    fn into_change(self) -> Result<SubjectChange> {
        let milliseconds = |field: Option<Option<Time>>| field.map(|time| time.map(i64::from));
        Ok(SubjectChange {
            name: self.subject.as_deref().map(Name::parse).transpose()?,
            metadata: self.metadata.map(|object| object.unwrap_or_default().into()),
            disabled: self.disabled,
            valid_from: milliseconds(self.valid_from),
            valid_until: milliseconds(self.valid_until),
            expires: milliseconds(self.expires),
            groups: self.groups,
            credentials: self.credentials,
        })
    }
}

/// List subjects, by name
#[utoipa::path(get, path = "/v1/subjects", tag = "subjects", params(ListOptions), responses((status = 200, description = "One page", body = SubjectPage)))]
async fn list_subjects(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<ListOptions>,
) -> Result<Reply<SubjectPage>> {
    let size = page_size(options.limit)?;
    let listing = Listing {
        after: options.after.as_deref().unwrap_or_default(),
        search: options.search.as_deref().unwrap_or_default(),
        limit: size + 1,
    };
    let found = app.service.subjects.list(&caller, options.collection.as_deref(), listing).await?;
    let (found, next) = page(found, size, |last| last.name.as_str().into());
    Ok(Reply(SubjectPage { subjects: found.into_iter().map(Into::into).collect(), next }))
}

/// Make a subject with no samples
#[utoipa::path(post, path = "/v1/subjects", tag = "subjects", params(InCollection), request_body = SubjectFields, responses((status = 201, description = "The subject", body = Subject)))]
async fn create_subject(
    State(app): State<App>,
    Auth(caller): Enroller,
    Query(collection): Query<InCollection>,
    Json(fields): Json<SubjectFields>,
) -> Result<impl IntoResponse> {
    let mut change = fields.into_change()?;
    let name = change.name.take().ok_or(Error::invalid("give the name, as {\"subject\": NAME}"))?;
    let subject = app.service.subjects.create(&caller, collection.name(), &name, change).await?;
    Ok((StatusCode::CREATED, Reply(Subject::from(subject))))
}

/// Show a subject
#[utoipa::path(get, path = "/v1/subjects/{subject}", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 200, description = "The subject", body = Subject)))]
async fn get_subject(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<Reply<Subject>> {
    Ok(Reply(app.service.subjects.get(&caller, collection.name(), &Name::parse(&name)?).await?.into()))
}

/// Rename a subject, or change its metadata or access
#[utoipa::path(patch, path = "/v1/subjects/{subject}", tag = "subjects", params(("subject" = String, Path), InCollection), request_body = SubjectFields, responses((status = 200, description = "The subject", body = Subject)))]
async fn change_subject(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
    Json(fields): Json<SubjectFields>,
) -> Result<Reply<Subject>> {
    let subject =
        app.service.subjects.change(&caller, collection.name(), &Name::parse(&name)?, fields.into_change()?).await?;
    Ok(Reply(subject.into()))
}

/// Erase a subject and all that is held on it
#[utoipa::path(delete, path = "/v1/subjects/{subject}", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 204, description = "Erased")))]
async fn erase_subject(
    State(app): State<App>,
    Auth(caller): BackEnd,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.subjects.erase(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lift a lock, and forget the failures that led to it
#[utoipa::path(delete, path = "/v1/subjects/{subject}/lock", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 204, description = "Not locked")))]
async fn unlock_subject(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.lockouts.unlock(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Export all that is held on a subject
#[utoipa::path(get, path = "/v1/subjects/{subject}/export", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 200, description = "Everything", body = SubjectExport)))]
async fn export_subject(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<Reply<SubjectExport>> {
    let export = app.service.subjects.export(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(Reply(SubjectExport::of(&app, export)))
}

#[derive(Serialize, ToSchema)]
struct Enrolment {
    enrolled: bool,
}

/// Say whether a name has a sample
#[utoipa::path(get, path = "/v1/subjects/{subject}/enrolled", tag = "sign-in", params(("subject" = String, Path), InCollection), responses((status = 200, description = "The answer", body = Enrolment)))]
async fn is_enrolled(
    State(app): State<App>,
    Auth(caller): BackEnd,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<Reply<Enrolment>> {
    Ok(Reply(Enrolment {
        enrolled: app.service.subjects.is_enrolled(&caller, collection.name(), &Name::parse(&name)?)?,
    }))
}
