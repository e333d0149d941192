//! CompreFace's API, for the clients that already speak it. Like CompreFace, it ignores options that
//! it does not know.

mod embeddings;
mod faces;
mod recognise;
mod subjects;

use axum::Router;
use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::request::{Auth, Form, Incoming};
use super::{App, Problem};
use crate::service::{Caller, Error, Name, Resource};

type Result<T = axum::Json<serde_json::Value>> = std::result::Result<T, Refusal>;

pub(super) fn routes() -> Router<App> {
    subjects::routes().merge(faces::routes()).merge(recognise::routes()).merge(embeddings::routes())
}

/// A problem, with CompreFace's status and code for it.
struct Refusal(Problem, u16, u8);

/// The caller, if `A` admits it. The key picks the collection.
struct ApiKey<A>(Caller, std::marker::PhantomData<A>);

/// The options of the query string, and of a form.
struct Options(Vec<(String, String)>);

impl<const OTHERS: u8> FromRequestParts<App> for ApiKey<Auth<OTHERS>> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let secret = parts.headers.get("x-api-key").cloned().ok_or(Refusal(
            Problem::invalid("send the key in x-api-key"),
            400,
            20,
        ))?;
        let Auth(caller) = Auth::<OTHERS>::of(app, secret.to_str().unwrap_or_default(), parts).await?;
        Ok(Self(caller, std::marker::PhantomData))
    }
}

impl FromRequestParts<App> for Options {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        Ok(Self(form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect()))
    }
}

impl Options {
    fn get<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        // Clients send an empty value for a number that they leave to its default.
        let is_given = |text: &&String| !text.is_empty() || name == "subject";
        let text = self.0.iter().find(|(found, _)| found == name).map(|(_, text)| text).filter(is_given);
        Ok(text
            .map(|text| text.parse().map_err(|_| Error::invalid(format!("{name} has an invalid value"))))
            .transpose()?)
    }

    /// An empty one is refused: CompreFace would take it for everybody.
    fn subject(&self) -> Result<Option<Name>> {
        Ok(self.get::<String>("subject")?.as_deref().map(Name::parse).transpose()?)
    }
}

/// One picture for each field. The form holds the memory that they take.
async fn pictures<const N: usize>(
    body: Incoming,
    fields: &'static [&'static str; N],
) -> Result<([Bytes; N], Options, Form)> {
    let mut form = Form::read(body, fields, N).await?;
    let files = fields.map(|field| form.pictures.iter().find(|(name, _)| *name == field).map(|(_, file)| file.clone()));
    match files.iter().position(Option::is_none) {
        Some(place) => Err(missing(fields[place])),
        None => Ok((files.map(Option::unwrap_or_default), Options(std::mem::take(&mut form.fields)), form)),
    }
}

/// CompreFace ignores case. This is the name as its subject spells it, or unchanged if nobody has it.
fn spelling(app: &App, caller: &Caller, name: Name) -> Result<Name> {
    let mut found = app.service.subjects.names_like(caller, &name)?;
    Error::unless(found.len() <= 1, "several subjects have that name in other cases; spell it as one of them does")?;
    Ok(found.pop().unwrap_or(name))
}

fn missing(what: &str) -> Refusal {
    Refusal(Problem::invalid(format!("{what} is missing")), 400, 33)
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let (status, code) = match problem.code {
            "unauthorized" => (404, 10),
            "not_found" if problem.missing == Some(Resource::Subject) => (404, 42),
            "not_found" => (404, 11),
            "no_picture"
            | "not_a_picture"
            | "unsupported_format"
            | "damaged_picture"
            | "picture_too_large"
            | "wrong_kind_of_picture" => (400, 21),
            "no_face" => (400, 28),
            "several_faces" => (400, 31),
            "subject_exists" => (400, 43),
            _ if [400, 409, 413, 422].contains(&problem.status) => (400, 26),
            _ => (problem.status, 0),
        };
        Self(problem, status, code)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(problem, status, code) = self;
        problem.respond(status, json!({"message": problem.detail, "code": code}), "application/json")
    }
}
