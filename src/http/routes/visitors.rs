use jiff::civil::Date;

use super::prelude::*;
use crate::http::request::{Look, Reception, Upload};
use crate::service::enrolment::NewVisitor;
use crate::service::subjects::Subject;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_visitors, admit_visitor)).routes(routes!(erase_visitor))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct VisitorOptions {
    /// As people see it. It need not be unique.
    name: String,
    /// One group, or a JSON list of them. By default all that the key may give.
    groups: Option<String>,
    /// The day, on the site's calendar. By default today.
    #[param(value_type = Option<String>, format = Date)]
    date: Option<Date>,
}

#[derive(Serialize, ToSchema)]
struct Visitor {
    /// The unique name that the service has given them.
    subject: String,
    display_name: Option<String>,
    groups: Vec<String>,
    valid_from: Option<Time>,
    /// When they are erased.
    expires: Option<Time>,
}

#[derive(Serialize, ToSchema)]
struct Visitors {
    visitors: Vec<Visitor>,
}

impl From<Subject> for Visitor {
    fn from(subject: Subject) -> Self {
        Self {
            subject: subject.name.as_str().into(),
            display_name: subject.labels.display_name,
            groups: subject.access.groups,
            valid_from: subject.access.valid_from.map(Time::from),
            expires: subject.access.expires.map(Time::from),
        }
    }
}

/// List the visitors whose groups the key may give
#[utoipa::path(get, path = "/v1/visitors", tag = "visitors", params(InCollection), responses((status = 200, description = "Today's, and those to come", body = Visitors)))]
async fn list_visitors(
    State(app): State<App>,
    Auth(caller): Reception,
    Query(collection): Query<InCollection>,
) -> Result<Reply<Visitors>> {
    let visitors = app.service.subjects.visitors(&caller, collection.name()).await?;
    Ok(Reply(Visitors { visitors: visitors.into_iter().map(Into::into).collect() }))
}

/// Give a visitor a day's access
///
/// The visitor is erased when the day ends. A face that is enrolled already is refused.
#[utoipa::path(post, path = "/v1/visitors", tag = "visitors", params(VisitorOptions, Look), responses((status = 201, description = "The visitor", body = Visitor)))]
async fn admit_visitor(
    State(app): State<App>,
    Auth(caller): Reception,
    upload: Upload<VisitorOptions>,
) -> Result<impl IntoResponse> {
    let VisitorOptions { name, groups, date } = &upload.options;
    let as_list = |text: &String| serde_json::from_str(text).unwrap_or_else(|_| vec![text.clone()]);
    let visitor = NewVisitor {
        display_name: name.clone(),
        groups: groups.as_ref().map(as_list).unwrap_or_default(),
        date: *date,
        picture: upload.picture()?,
        framing: upload.framing,
    };
    let collection = upload.collection.as_deref();
    let name = app.service.enrolments.admit_visitor(&caller, collection, visitor).await?;
    Ok((StatusCode::CREATED, Reply(Visitor::from(app.service.subjects.get(&caller, collection, &name).await?))))
}

/// Erase a visitor before their day ends
#[utoipa::path(delete, path = "/v1/visitors/{subject}", tag = "visitors", params(("subject" = String, Path), InCollection), responses((status = 204, description = "Erased")))]
async fn erase_visitor(
    State(app): State<App>,
    Auth(caller): Reception,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<StatusCode> {
    app.service.subjects.erase_visitor(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(StatusCode::NO_CONTENT)
}
