//! Paths, queries and JSON bodies.

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Incoming;
use crate::http::problem::Result;
use crate::http::{App, Problem};
use crate::whole_numbers;

const MAX_JSON_BYTES: usize = 1_000_000;
const FLAGS: [&str; 4] = ["cropped", "force", "refused", "stress"];
const COUNTS: [&str; 3] = ["limit", "min_face", "top"];

pub struct Path<T>(pub T);
pub struct Query<T>(pub T);
/// An empty body counts as `{}`.
pub struct Json<T>(pub T);

/// For a route with no options, so that a stray one is an error there too.
pub type NoQuery = Query<Nothing>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, app).await;
        Ok(Self(path.map_err(|rejection| Problem::invalid(rejection.body_text()))?.0))
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        from_pairs(form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect())
            .map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let (body, _lease) = Incoming::from_request(request, app).await?.read(MAX_JSON_BYTES).await?;
        from_json(if body.trim_ascii().is_empty() { b"{}" } else { &body }).map(Self)
    }
}

/// Whatever `Content-Type` claims.
pub fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    from_json_with_path(body, |_, detail| Problem::invalid(detail))
}

/// `refuse` gets the top-level field that is at fault, and the message.
pub fn from_json_with_path<T: DeserializeOwned>(
    body: &[u8],
    refuse: impl Fn(Option<&str>, String) -> Problem,
) -> Result<T> {
    let text = engine::text::decode(body).ok_or_else(|| Problem::invalid("the JSON must be UTF-8"))?;
    // Serde would also take an array for a struct, field by field.
    if !text.trim_start().starts_with('{') {
        return Err(Problem::invalid("the JSON must be an object"));
    }
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = match serde_path_to_error::deserialize(&mut reader) {
        Ok(value) => value,
        Err(error) => {
            let field = match error.path().iter().next() {
                Some(serde_path_to_error::Segment::Map { key }) => Some(key.as_str()),
                _ => None,
            };
            return whole_numbers::from_json(&text).ok_or_else(|| refuse(field, format!("bad JSON: {error}")));
        }
    };
    reader.end().map_err(|error| Problem::invalid(format!("bad JSON: {error}")))?;
    Ok(value)
}

/// An option may come twice, as long as it says the same.
pub fn from_pairs<T: DeserializeOwned>(mut pairs: Vec<(String, String)>) -> Result<T> {
    for (_, value) in pairs.iter_mut().filter(|(name, _)| FLAGS.contains(&name.as_str())) {
        value.make_ascii_lowercase();
    }
    for (_, value) in pairs.iter_mut().filter(|(name, _)| COUNTS.contains(&name.as_str())) {
        *value = whole_numbers::without_point(value).unwrap_or(value).into();
    }
    pairs.sort();
    pairs.dedup();
    let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    let reader = serde_urlencoded::Deserializer::new(form_urlencoded::parse(encoded.as_bytes()));
    serde_path_to_error::deserialize(reader)
        .map_err(|error| Problem::invalid(format!("bad option: {error}").replace("field", "option")))
}
