//! `If-Match`, as RFC 9110 has it.

use axum::extract::FromRequestParts;
use axum::http::{header, request::Parts};

use crate::http::{App, Problem};
use crate::service::collections::Precondition;

pub struct IfMatch(pub Precondition);

impl FromRequestParts<App> for IfMatch {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Problem> {
        let lines = parts.headers.get_all(header::IF_MATCH).into_iter().map(|line| line.to_str().unwrap_or_default());
        let tags: Vec<_> = lines.flat_map(|line| line.split(',')).map(str::trim).collect();
        // A proxy that compresses replies marks their tags as weak, and the version in them still holds.
        let version = |tag: &&str| tag.trim_start_matches("W/").trim_matches('"').to_owned();
        Ok(Self(match tags[..] {
            [] => Precondition::None,
            ["*"] => Precondition::Exists,
            _ => Precondition::Version(tags.iter().map(version).collect()),
        }))
    }
}
