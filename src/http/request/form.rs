//! The three shapes of a body that brings pictures: the file itself, multipart, and JSON.

use axum::body::Bytes;
use axum::http::StatusCode;
use serde_json::{Map, Value};

use super::{Incoming, from_json_with_path};
use crate::http::Problem;
use crate::http::problem::Result;
use crate::service::{Error, Lease};
use engine::imaging::{DecodeError, MAX_BYTES};

pub const MAX_PICTURES: usize = 32;
const MAX_BODY: usize = 200_000_000;
const MAX_FIELDS: usize = 64;

pub struct Form {
    /// Each under the name of its field.
    pub pictures: Vec<(&'static str, Bytes)>,
    /// The query's options, and the body's.
    pub fields: Vec<(String, String)>,
    pub coefficients: Option<Vec<f32>>,
    _lease: Lease,
}

impl Form {
    /// A body that is a bare file goes under the first of `picture_fields`.
    pub async fn read(mut incoming: Incoming, picture_fields: &'static [&'static str], most: usize) -> Result<Self> {
        // Base64 in lines is 37% longer than its file.
        let (body, lease) = incoming.read((most * MAX_BYTES * 7 / 5).min(MAX_BODY)).await?;
        let fields = form_urlencoded::parse(incoming.query.as_bytes()).into_owned().collect();
        let mut form = Self { pictures: Vec::new(), fields, coefficients: None, _lease: lease };
        match multer::parse_boundary(&incoming.content_type) {
            Ok(boundary) if body.trim_ascii_start().starts_with(b"--") => {
                form.add_parts(body, boundary, picture_fields).await?
            }
            _ if is_json(&body) => {
                let parse = move || form.add_json(body, picture_fields).map(|()| form);
                form = tokio::task::spawn_blocking(parse).await.map_err(Error::from)??;
            }
            _ if body.is_empty() => {}
            _ => form.pictures.push((picture_fields[0], body)),
        }
        if form.pictures.len() > most {
            return Err(too_many(most));
        }
        if form.pictures.iter().any(|(_, file)| file.len() > MAX_BYTES) {
            return Err(Error::from(DecodeError::TooManyBytes).into());
        }
        Ok(form)
    }

    async fn add_parts(&mut self, body: Bytes, boundary: String, picture_fields: &[&'static str]) -> Result<()> {
        let broken = |error: multer::Error| Problem::invalid(format!("bad multipart body: {error}"));
        let mut parts =
            multer::Multipart::new(futures_util::stream::iter([Ok::<_, std::convert::Infallible>(body)]), boundary);
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            let name = part.name().unwrap_or_default().to_owned();
            let is_file = part.file_name().is_some();
            match picture_fields.iter().find(|&&field| field == name.trim_end_matches("[]")) {
                Some(field) => self.add_picture(field, part.bytes().await.map_err(broken)?)?,
                None if is_file => {
                    return Err(Problem::invalid(format!(
                        "name the picture's part `{}`, not `{name}`",
                        picture_fields[0]
                    )));
                }
                None => self.add_field(name, part.text().await.map_err(broken)?)?,
            }
        }
        Ok(())
    }

    fn add_json(&mut self, body: Bytes, picture_fields: &[&'static str]) -> Result<()> {
        let bad_numbers = |detail: &str| {
            Problem::from(Error::BadVector(format!("the coefficients must be a list of finite numbers; {detail}")))
        };
        // A tree of values takes many times the room of its text.
        if memchr::memchr_iter(b',', &body).nth(100_000).is_some() {
            return Err(Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                "the JSON holds more than 100,000 values",
            ));
        }
        let object: Map<String, Value> = from_json_with_path(&body, |field, detail| match field {
            Some("coefficients") => bad_numbers(&detail),
            _ => Problem::invalid(detail),
        })?;
        drop(body);
        for (name, value) in object {
            match (picture_fields.iter().find(|&&field| field == name), value) {
                (_, Value::Null) => {}
                (Some(field), Value::Array(texts)) => {
                    texts.into_iter().try_for_each(|text| self.add_picture(field, from_base64(text)?))?
                }
                (Some(field), text) => self.add_picture(field, from_base64(text)?)?,
                (None, list) if name == "coefficients" => {
                    self.coefficients =
                        Some(serde_json::from_value(list).map_err(|error| bad_numbers(&error.to_string()))?)
                }
                (None, Value::String(text)) => self.add_field(name, text)?,
                (None, other) => self.add_field(name, other.to_string())?,
            }
        }
        Ok(())
    }

    fn add_picture(&mut self, field: &'static str, file: Bytes) -> Result<()> {
        self.pictures.push((field, file));
        if self.pictures.len() > MAX_PICTURES { Err(too_many(MAX_PICTURES)) } else { Ok(()) }
    }

    fn add_field(&mut self, name: String, value: String) -> Result<()> {
        Error::unless(
            self.fields.len() < MAX_FIELDS && name.len() <= 256,
            "there are too many options, or one has too long a name",
        )?;
        Error::unless(
            value.len() <= 65_536,
            &format!("`{name}` is not a picture's field, and is too long for an option"),
        )?;
        self.fields.push((name, value));
        Ok(())
    }
}

fn too_many(most: usize) -> Problem {
    Problem::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        "too_many_pictures",
        format!("this route takes at most {most} in one request"),
    )
}

/// No picture format starts with a brace and then a quote, or with a byte-order mark.
fn is_json(body: &[u8]) -> bool {
    let is_object = || {
        body.trim_ascii_start()
            .strip_prefix(b"{")
            .is_some_and(|rest| rest.trim_ascii_start().first().is_none_or(|byte| byte.is_ascii_graphic()))
    };
    encoding_rs::Encoding::for_bom(body).is_some() || is_object()
}

/// Plain or as a data URI, in either alphabet, in lines or not, padded or not.
pub fn from_base64(value: Value) -> Result<Bytes> {
    let refusal = || {
        Problem::invalid(
            "a picture in JSON must be base64 text or a data URI; the service fetches no URL and opens no path",
        )
    };
    let Value::String(text) = value else { return Err(refusal()) };
    let start = if text.starts_with("data:") { text.find(";base64,").ok_or_else(refusal)? + 8 } else { 0 };
    let mut text = text.into_bytes();
    text.drain(..start);
    for byte in &mut text {
        *byte = match *byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        };
    }
    let length = base64_simd::forgiving_decode_inplace(&mut text).map_err(|_| refusal())?.len();
    text.truncate(length);
    Ok(text.into())
}
