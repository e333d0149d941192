use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{delete, get};
use axum::{Json as Reply, Router};
use serde_json::json;

use super::{ApiKey, App, Options, Result, missing, pictures};
use crate::http::request::{Admin, Enroller, Incoming, Path};
use crate::model::Framing;
use crate::service::{Caller, Enrolment, Error, Name};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/faces", get(list).post(add).delete(erase_all))
        .route("/recognition/faces/", get(list).post(add))
        .route("/recognition/faces/{id}", delete(erase))
        .route("/recognition/faces/{id}/img", get(picture))
}

async fn add(State(app): State<App>, ApiKey(caller, _): ApiKey<Enroller>, body: Incoming) -> Result<impl IntoResponse> {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let subject = options.subject()?.ok_or_else(|| missing("subject"))?;
    let enrolment = Enrolment {
        subject: subject.clone(),
        pictures: vec![file],
        vector: None,
        framing: Framing::default(),
        at: None,
        force: false,
    };
    let samples = app.service.enroll(&caller, None, enrolment).await?;
    Ok((StatusCode::CREATED, Reply(json!({"image_id": samples[0].id, "subject": subject.as_str()}))))
}

async fn list(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, options: Options) -> Result {
    let (page, size): (u32, u32) = (options.get("page")?.unwrap_or(0), options.get("size")?.unwrap_or(20));
    Error::unless((1..=10_000).contains(&size), "size must be from 1 to 10000")?;
    let (skip, size) = (page as usize * size as usize, size as usize);
    let (faces, total) = match options.subject()? {
        None => app.service.all_samples(&caller, skip, size).await?,
        Some(name) => {
            let ids = ids_of(&app, &caller, &name).await?;
            (ids.iter().skip(skip).take(size).map(|id| (id.clone(), name.as_str().to_owned())).collect(), ids.len())
        }
    };
    let faces: Vec<_> = faces.iter().map(|(id, subject)| json!({"image_id": id, "subject": subject})).collect();
    Ok(Reply(
        json!({"faces": faces, "page_number": page, "page_size": size, "total_pages": total.div_ceil(size), "total_elements": total}),
    ))
}

/// The samples of one subject, which stays; or, with none named, everybody.
async fn erase_all(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, options: Options) -> Result {
    let Some(name) = options.subject()? else {
        Error::unless(
            options.0.is_empty(),
            "name the subject with subject=NAME; only a request with no options erases everybody",
        )?;
        let samples = app.service.collection_summary(&caller, None)?.samples;
        app.service.erase_everyone(&caller).await?;
        return Ok(Reply(json!({"deleted": samples})));
    };
    let ids = ids_of(&app, &caller, &name).await?;
    app.service.erase_samples(&caller, None, &name, &ids).await?;
    Ok(Reply(json!({"deleted": ids.len()})))
}

async fn erase(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, Path(id): Path<String>) -> Result {
    let name = app.service.sample_owner(&caller, &id).await?;
    app.service.erase_samples(&caller, None, &name, std::slice::from_ref(&id)).await?;
    Ok(Reply(json!({"image_id": id, "subject": name.as_str()})))
}

async fn picture(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Admin>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    let name = app.service.sample_owner(&caller, &id).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], app.service.crop(&caller, None, &name, &id).await?))
}

/// None for a subject that does not exist.
async fn ids_of(app: &App, caller: &Caller, name: &Name) -> Result<Vec<String>> {
    match app.service.samples(caller, None, name).await {
        Err(Error::NotFound("subject")) => Ok(Vec::new()),
        samples => Ok(samples?.into_iter().map(|sample| sample.id).collect()),
    }
}
