//! Types that several routes share.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::service::{Error, clock};
use engine::face::Bounds;

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(#[expect(dead_code, reason = "it only describes")] Vec<u8>);

/// In pixels of the upright picture.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct FaceBox {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl From<Bounds> for FaceBox {
    fn from(Bounds { x, y, width, height }: Bounds) -> Self {
        Self { x: x as u32, y: y as u32, width: width as u32, height: height as u32 }
    }
}

/// RFC 3339, with an offset.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub jiff::Timestamp);

impl From<i64> for Time {
    fn from(milliseconds: i64) -> Self {
        Self(clock::timestamp(milliseconds))
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InCollection {
    /// The gallery. By default the key's own, or `default`.
    collection: Option<String>,
}

impl InCollection {
    pub fn name(&self) -> Option<&str> {
        self.collection.as_deref()
    }
}

/// A spreadsheet takes a cell that starts with an apostrophe for text, whatever follows.
pub fn as_spreadsheet_text(text: String) -> String {
    if text.is_empty() || text.starts_with(char::is_alphabetic) { text } else { format!("'{text}") }
}

pub fn zone_name(zone: &jiff::tz::TimeZone) -> String {
    zone.iana_name().unwrap_or("UTC").into()
}

/// Tells a field that is null from one that is left out.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

pub fn page_size(limit: Option<usize>) -> Result<usize, Error> {
    let size = limit.unwrap_or(100);
    Error::unless((1..=1000).contains(&size), "limit must be from 1 to 1000")?;
    Ok(size)
}

/// Takes up to one row more than a page, and says where the next page starts.
pub fn page<T, C>(mut rows: Vec<T>, size: usize, cursor: impl Fn(&T) -> C) -> (Vec<T>, Option<C>) {
    let next = (rows.len() > size).then(|| cursor(&rows[size - 1]));
    rows.truncate(size);
    (rows, next)
}
