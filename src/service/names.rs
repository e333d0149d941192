//! What subjects, collections and groups are called.

use std::cmp::Ordering;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

use super::error::{Error, Result};

/// A subject's name, with its accents composed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<str>);

impl Name {
    pub fn parse(text: &str) -> Result<Self> {
        let name: String = text.nfc().take(257).collect();
        let fault = match name.as_str() {
            _ if name.trim().is_empty() => "must not be empty",
            "." | ".." => "must not be . or .., which no URL can carry",
            _ if name.chars().count() > 256 => "must be at most 256 characters",
            _ if name.contains(char::is_control) => "must not hold control characters, such as line breaks",
            // What a decoder leaves for bytes that are not UTF-8. Different names would become one.
            _ if name.contains('\u{fffd}') => "must be UTF-8",
            _ => return Ok(Self(name.into())),
        };
        Err(Error::invalid(format!("a subject's name {fault}")))
    }

    /// For a name that was parsed before it was stored.
    pub fn stored(name: &str) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What a subject is known by besides its unique name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// Two subjects may share one.
    pub display_name: Option<String>,
    /// Such as a staff number. It is unique in its collection.
    pub external_id: Option<String>,
}

/// Ids grow with time, which keeps the database's indexes compact. They are ordered by their
/// random end, so that the first few hundred in a gallery are a fair sample of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubjectId(Uuid);

impl SubjectId {
    pub fn new() -> Self {
        Self(Uuid::now_v7())
    }

    /// Six of its random digits.
    pub fn short(self) -> String {
        self.to_string()[30..].into()
    }

    pub fn stored(id: &str) -> Result<Self> {
        id.parse().map(Self).map_err(|_| Error::Internal("the database holds a subject id that is no UUID".into()))
    }
}

impl Ord for SubjectId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.to_u128_le().cmp(&other.0.to_u128_le())
    }
}

impl PartialOrd for SubjectId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for SubjectId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

pub fn new_id() -> String {
    Uuid::now_v7().to_string()
}

/// For the name of a collection or a door.
pub fn check_plain(name: &str, what: &str) -> Result<()> {
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let rule = format!("{what} is up to 64 letters, digits, '-', '_' and '.', and starts with a letter or digit");
    Error::unless(is_plain && name.len() <= 64, &rule)
}

/// For the name of a key or a group, a display name or an external id.
pub fn label(text: &str, what: &str) -> Result<String> {
    let label: String = text.trim().nfc().collect();
    let is_sound = (1..=128).contains(&label.chars().count()) && !label.contains(char::is_control);
    Error::unless(is_sound, &format!("{what} is 1 to 128 characters on one line")).map(|()| label)
}

pub fn groups(groups: &[String]) -> Result<Vec<String>> {
    Error::unless(groups.len() <= 256, "there can be at most 256 groups")?;
    let mut labels = groups.iter().map(|group| label(group, "a group's name")).collect::<Result<Vec<_>>>()?;
    labels.sort_by_cached_key(|label| group_key(label));
    labels.dedup_by_key(|label| group_key(label));
    Ok(labels)
}

/// Two groups are the same if these are.
pub fn group_key(group: &str) -> String {
    group.to_lowercase()
}
