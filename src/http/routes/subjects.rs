use jiff::tz::TimeZone;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::prelude::*;
use crate::http::request::{BackEnd, Enroller};
use crate::http::wire::{page, page_size, present};
use crate::service::subjects::{self, ChangeToMany, Listing, SubjectChange};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_subjects, create_subject, change_subjects))
        .routes(routes!(get_subject, change_subject, erase_subject))
        .routes(routes!(unlock_subject))
        .routes(routes!(is_enrolled))
}

#[derive(Serialize, ToSchema)]
pub struct Subject {
    subject: String,
    display_name: Option<String>,
    external_id: Option<String>,
    /// As the audit trail has it.
    id: String,
    #[schema(value_type = Object)]
    metadata: Box<RawValue>,
    samples: usize,
    disabled: bool,
    visitor: bool,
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

/// What is left out is kept, and null clears.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SubjectFields {
    /// The name: needed to make a subject, and a new one renames it.
    subject: Option<String>,
    /// What people see. Two subjects may share one.
    #[serde(default, deserialize_with = "present")]
    display_name: Option<Option<String>>,
    /// Such as a staff number. It is unique in its collection.
    #[serde(default, deserialize_with = "present")]
    external_id: Option<Option<String>>,
    /// Replaces the metadata whole. At most 64 KiB.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Object>)]
    metadata: Option<Option<Box<RawValue>>>,
    disabled: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    valid_from: Option<Option<When>>,
    #[serde(default, deserialize_with = "present")]
    valid_until: Option<Option<When>>,
    groups: Option<Vec<String>>,
    /// The numbers of all its cards, and its PINs. Only their keyed hashes are stored.
    credentials: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    expires: Option<Option<When>>,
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
    /// Parts of a name, a display name or an external id, in any case and with or without accents.
    search: Option<String>,
    group: Option<String>,
    #[param(inline)]
    state: Option<subjects::State>,
}

/// What is left out is kept, and null clears a time.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ManyFields {
    /// Their names. At most 10,000.
    subjects: Vec<String>,
    disabled: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    valid_from: Option<Option<When>>,
    #[serde(default, deserialize_with = "present")]
    valid_until: Option<Option<When>>,
    #[serde(default)]
    add_groups: Vec<String>,
    #[serde(default)]
    remove_groups: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct SubjectPage {
    subjects: Vec<Subject>,
    next: Option<String>,
}

impl From<subjects::Subject> for Subject {
    fn from(subject: subjects::Subject) -> Self {
        Self {
            visitor: subject.is_visitor(),
            subject: subject.name.as_str().into(),
            display_name: subject.labels.display_name,
            external_id: subject.labels.external_id,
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

impl SubjectFields {
    fn into_change(self, zone: &TimeZone) -> Result<SubjectChange> {
        Ok(SubjectChange {
            name: self.subject.as_deref().map(Name::parse).transpose()?,
            display_name: self.display_name,
            external_id: self.external_id,
            metadata: self.metadata.map(object_text).transpose()?,
            origin: None,
            disabled: self.disabled,
            valid_from: start(self.valid_from, zone),
            valid_until: end(self.valid_until, zone),
            expires: end(self.expires, zone),
            groups: self.groups,
            credentials: self.credentials,
        })
    }
}

/// It stays as it was written, since parsing would round a long number.
fn object_text(metadata: Option<Box<RawValue>>) -> Result<String> {
    let text = metadata.as_deref().map_or("{}", RawValue::get);
    Error::unless(serde_json::from_str::<Map<String, Value>>(text).is_ok(), "metadata must be a JSON object")?;
    Ok(text.into())
}

fn start(field: Option<Option<When>>, zone: &TimeZone) -> Option<Option<i64>> {
    field.map(|time| time.map(|time| time.as_start(zone)))
}

fn end(field: Option<Option<When>>, zone: &TimeZone) -> Option<Option<i64>> {
    field.map(|time| time.map(|time| time.as_end(zone)))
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
        after: options.after,
        search: options.search.unwrap_or_default(),
        group: options.group,
        state: options.state,
        limit: size + 1,
    };
    let found = app.service.subjects.list(&caller, options.collection.as_deref(), listing).await?;
    let (found, next) = page(found, size, subjects::Subject::cursor);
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
    let mut change = fields.into_change(&app.service.zone())?;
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
    let change = fields.into_change(&app.service.zone())?;
    Ok(Reply(app.service.subjects.change(&caller, collection.name(), &Name::parse(&name)?, change).await?.into()))
}

/// Change the access of many subjects: all of them, or none
#[utoipa::path(patch, path = "/v1/subjects", tag = "subjects", params(InCollection), request_body = ManyFields, responses((status = 204, description = "Changed")))]
async fn change_subjects(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(collection): Query<InCollection>,
    Json(fields): Json<ManyFields>,
) -> Result<StatusCode> {
    let zone = app.service.zone();
    let many = ChangeToMany {
        names: fields.subjects.iter().map(|name| Name::parse(name)).collect::<Result<_, _>>()?,
        change: SubjectChange {
            disabled: fields.disabled,
            valid_from: start(fields.valid_from, &zone),
            valid_until: end(fields.valid_until, &zone),
            ..SubjectChange::default()
        },
        add_groups: fields.add_groups,
        remove_groups: fields.remove_groups,
    };
    app.service.subjects.change_many(&caller, collection.name(), many).await?;
    Ok(StatusCode::NO_CONTENT)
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
