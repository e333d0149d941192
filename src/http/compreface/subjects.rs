use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{get, put};
use axum::{Json as Reply, Router};
use serde::Deserialize;
use serde_json::json;

use super::{ApiKey, App, Options, Result, missing, spelling};
use crate::http::Problem;
use crate::http::request::{Admin, EnrollerOrTrainer, Json, Path, Trainer};
use crate::service::subjects::SubjectChange;
use crate::service::{Error, Name};

type Body = std::result::Result<Json<Named>, Problem>;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/subjects", get(list).post(create).delete(erase_all))
        // What a client sends to delete a subject with an empty name must not wipe the collection.
        .route("/recognition/subjects/", get(list).post(create).delete(async || missing("the subject")))
        .route("/recognition/subjects/{*name}", put(rename).delete(erase))
}

#[derive(Deserialize)]
struct Named {
    subject: Option<String>,
}

fn name_in(body: Body) -> Result<Name> {
    Ok(Name::parse(&body?.0.subject.ok_or_else(|| missing("subject"))?)?)
}

async fn list(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>) -> Result {
    Ok(Reply(json!({"subjects": Vec::from_iter(app.service.subjects.names(&caller)?.iter().map(Name::as_str))})))
}

async fn create(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<EnrollerOrTrainer>,
    body: Body,
) -> Result<impl IntoResponse> {
    let subject = app
        .service
        .subjects
        .create(&caller, None, &spelling(&app, &caller, name_in(body)?)?, SubjectChange::default())
        .await?;
    Ok((StatusCode::CREATED, Reply(json!({"subject": subject.name.as_str()}))))
}

async fn rename(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Admin>,
    Path(old): Path<String>,
    body: Body,
) -> Result {
    let old = spelling(&app, &caller, Name::parse(&old)?)?;
    let new = name_in(body)?;
    let change = SubjectChange { name: Some(new.clone()), ..SubjectChange::default() };
    match app.service.subjects.change(&caller, None, &old, change).await {
        Ok(_) => {}
        Err(Error::SubjectExists) => app.service.subjects.merge(&caller, &old, &new).await?,
        Err(other) => return Err(other.into()),
    }
    Ok(Reply(json!({"updated": old != new})))
}

async fn erase(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>, Path(name): Path<String>) -> Result {
    app.service.subjects.erase(&caller, None, &spelling(&app, &caller, Name::parse(&name)?)?).await?;
    Ok(Reply(json!({"subject": name})))
}

async fn erase_all(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, options: Options) -> Result {
    Error::unless(options.0.is_empty(), "this erases everybody, and takes no options; name one subject in the path")?;
    Ok(Reply(json!({"deleted": app.service.subjects.erase_everyone(&caller).await?})))
}
