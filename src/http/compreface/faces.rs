use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{delete, get, post};
use axum::{Json as Reply, Router};
use serde_json::{Value, json};

use super::{ApiKey, App, Options, Result, missing, pictures, spelling};
use crate::http::request::{EnrollerOrTrainer, Incoming, Path, Trainer};
use crate::service::enrolment::{Enrolment, Source};
use crate::service::{Caller, Error, Name, Resource};
use engine::model::Framing;

const MAX_LIST_BYTES: usize = 1_000_000;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/faces", get(list).post(add).delete(erase_all))
        .route("/recognition/faces/", get(list).post(add))
        .route("/recognition/faces/delete", post(erase_some))
        .route("/recognition/faces/{id}", delete(erase))
        .route("/recognition/faces/{id}/img", get(picture))
        .route("/static/{key}/images/{id}", get(linked_picture))
}

async fn add(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<EnrollerOrTrainer>,
    body: Incoming,
) -> Result<impl IntoResponse> {
    let ([file], options, _form) = pictures(body, &["file"]).await?;
    let subject = spelling(&app, &caller, options.subject()?.ok_or_else(|| missing("subject"))?)?;
    let source = Source::Pictures { files: vec![file], framing: Framing::default(), at: None };
    let enrolment = Enrolment { subject: subject.clone(), source, force: false };
    let enrolled = app.service.enrolments.enroll(&caller, None, enrolment).await?;
    let status = if enrolled.is_pending { StatusCode::ACCEPTED } else { StatusCode::CREATED };
    Ok((status, Reply(json!({"image_id": enrolled.samples[0].id, "subject": subject.as_str()}))))
}

async fn list(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>, options: Options) -> Result {
    let page: u32 = options.get("page")?.unwrap_or(0);
    let size: usize = options.get("size")?.unwrap_or(20);
    Error::unless((1..=10_000).contains(&size), "size must be from 1 to 10000")?;
    let skip = page as usize * size;
    let face = |id: &str, subject: &str| json!({"image_id": id, "subject": subject});
    let (faces, total) = match options.subject()? {
        None => {
            let samples = app.service.subjects.all_samples(&caller, skip, size).await?;
            let faces: Vec<_> = samples.iter().map(|sample| face(&sample.id, &sample.name)).collect();
            (faces, app.service.collections.get(&caller, None)?.samples)
        }
        Some(name) => {
            let name = spelling(&app, &caller, name)?;
            let ids = ids_of(&app, &caller, &name).await?;
            (ids.iter().skip(skip).take(size).map(|id| face(id, name.as_str())).collect(), ids.len())
        }
    };
    Ok(Reply(json!({
        "faces": faces,
        "page_number": page,
        "page_size": size,
        "total_pages": total.div_ceil(size),
        "total_elements": total,
    })))
}

/// One subject or, with none named, everybody. It counts their samples.
async fn erase_all(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>, options: Options) -> Result {
    let Some(name) = options.subject()? else {
        if !caller.is_admin() {
            return Err(Error::Forbidden("erase everybody").into());
        }
        Error::unless(
            options.0.is_empty(),
            "name the subject with subject=NAME; only a request with no options erases everybody",
        )?;
        let samples = app.service.collections.get(&caller, None)?.samples;
        app.service.subjects.erase_everyone(&caller).await?;
        return Ok(Reply(json!({"deleted": samples})));
    };
    let mut samples = 0;
    for name in app.service.subjects.names_like(&caller, &name)? {
        samples += ids_of(&app, &caller, &name).await?.len();
        app.service.subjects.erase(&caller, None, &name).await?;
    }
    Ok(Reply(json!({"deleted": samples})))
}

/// An id that is not known is passed over.
async fn erase_some(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>, mut body: Incoming) -> Result {
    let (list, _lease) = body.read(MAX_LIST_BYTES).await?;
    let ids: Vec<String> =
        serde_json::from_slice(&list).map_err(|_| Error::invalid("send a JSON array of image ids"))?;
    let mut erased = Vec::new();
    for id in ids {
        match erase_sample(&app, &caller, id).await {
            Err(Error::NotFound(_)) => {}
            face => erased.push(face?),
        }
    }
    Ok(Reply(erased.into()))
}

async fn erase(State(app): State<App>, ApiKey(caller, _): ApiKey<Trainer>, Path(id): Path<String>) -> Result {
    Ok(Reply(erase_sample(&app, &caller, id).await?))
}

async fn erase_sample(app: &App, caller: &Caller, id: String) -> std::result::Result<Value, Error> {
    let name = app.service.subjects.sample_owner(caller, &id).await?;
    app.service.subjects.erase_samples(caller, None, &name, std::slice::from_ref(&id)).await?;
    Ok(json!({"image_id": id, "subject": name.as_str()}))
}

async fn picture(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Trainer>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    crop(&app, &caller, &id).await
}

/// For an `img` element, which can send no header. The log has only the route's pattern, so never the key.
async fn linked_picture(
    State(app): State<App>,
    Path((key, id)): Path<(String, String)>,
    mut parts: Parts,
) -> Result<impl IntoResponse> {
    let caller = Trainer::of(&app, &key, &mut parts).await?.0;
    crop(&app, &caller, &id).await
}

async fn crop(app: &App, caller: &Caller, id: &str) -> Result<impl IntoResponse + use<>> {
    let name = app.service.subjects.sample_owner(caller, id).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], app.service.subjects.crop(caller, None, &name, id).await?))
}

/// None for a subject that does not exist.
async fn ids_of(app: &App, caller: &Caller, name: &Name) -> Result<Vec<String>> {
    match app.service.subjects.samples(caller, None, name).await {
        Err(Error::NotFound(Resource::Subject)) => Ok(Vec::new()),
        samples => Ok(samples?.into_iter().map(|sample| sample.id).collect()),
    }
}
