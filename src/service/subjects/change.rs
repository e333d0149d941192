//! A change to a subject's name, metadata or access.

use crate::service::error::{Error, Result};
use crate::service::memory::{Access, Caller, Origin, Role, Site};
use crate::service::names::{self, Name, SubjectId};
use crate::store::subjects::SubjectRow;

const MAX_METADATA_BYTES: usize = 65_536;

/// What is `None` is kept.
#[derive(Clone, Debug, Default)]
pub struct SubjectChange {
    pub name: Option<Name>,
    pub display_name: Option<Option<String>>,
    pub external_id: Option<Option<String>>,
    /// A JSON object, as it was written.
    pub metadata: Option<String>,
    pub origin: Option<Origin>,
    pub disabled: Option<bool>,
    pub valid_from: Option<Option<i64>>,
    pub valid_until: Option<Option<i64>>,
    pub expires: Option<Option<i64>>,
    pub groups: Option<Vec<String>>,
    /// The numbers of all its cards, and its PINs.
    pub credentials: Option<Vec<String>>,
}

impl SubjectChange {
    pub fn applied_to(self, row: SubjectRow, now: i64, site: &Site) -> Result<SubjectRow> {
        Error::unless(
            self.credentials.as_ref().is_none_or(|all| all.len() <= 16),
            "a person has at most 16 cards and PINs",
        )?;
        let before = Access::stored(row.access.as_deref(), row.expires)?;
        // An admin's own word on a leaver holds when the list has them again.
        let is_overruled = before.origin == Origin::LeftStaffList && self.disabled.is_some();
        let access = Access {
            origin: self.origin.unwrap_or(if is_overruled { Origin::StaffList } else { before.origin }),
            disabled: self.disabled.unwrap_or(before.disabled),
            valid_from: self.valid_from.unwrap_or(before.valid_from),
            valid_until: self.valid_until.unwrap_or(before.valid_until),
            expires: self.expires.unwrap_or(before.expires),
            groups: names::groups(self.groups.as_ref().unwrap_or(&before.groups))?,
            credentials: match self.credentials {
                Some(numbers) => numbers.iter().map(|number| site.hash_credential(number)).collect::<Result<_>>()?,
                None => before.credentials.clone(),
            },
        };
        Error::unless(
            access.valid_from.zip(access.valid_until).is_none_or(|(from, until)| from < until),
            "access would end before it begins",
        )?;
        Error::unless(
            access.expires == before.expires || access.expires.is_none_or(|time| time > now),
            "the time of erasure is in the past, which would erase the person now; check the year",
        )?;
        let metadata = self.metadata.unwrap_or(row.metadata);
        Error::unless(metadata.len() <= MAX_METADATA_BYTES, "metadata must be at most 64 KiB")?;
        let access_changed = if access == before { row.access_changed } else { now.max(row.access_changed + 1) };
        Ok(SubjectRow {
            name: self.name.map_or(row.name, |name| name.as_str().into()),
            display_name: label(self.display_name.unwrap_or(row.display_name), "a display name")?,
            external_id: label(self.external_id.unwrap_or(row.external_id), "an external id")?,
            metadata,
            access: access.to_stored(),
            expires: access.expires,
            access_changed,
            ..row
        })
    }
}

/// An empty one is none.
fn label(text: Option<String>, what: &str) -> Result<Option<String>> {
    text.filter(|text| !text.trim().is_empty()).map(|text| names::label(&text, what)).transpose()
}

pub fn new_row(id: SubjectId, collection: &str, name: &Name, maker: &Caller, now: i64) -> SubjectRow {
    SubjectRow {
        id: id.to_string(),
        collection: collection.into(),
        name: name.as_str().into(),
        access: None,
        expires: None,
        created: now,
        access_changed: now,
        metadata: "{}".into(),
        made_by: matches!(maker.key.terms.role, Role::Enroll | Role::Trainer).then(|| maker.key.id.clone()),
        display_name: None,
        external_id: None,
    }
}
