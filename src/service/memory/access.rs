use serde::{Deserialize, Serialize};

use crate::service::error::Result;
use crate::service::reason::Bar;
use crate::service::{encoding, names};

/// When, and at which doors, a subject is let in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub disabled: bool,
    pub valid_from: Option<i64>,
    pub valid_until: Option<i64>,
    pub groups: Vec<String>,
    /// The keyed hashes of the subject's cards and PINs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub credentials: Vec<String>,
    #[serde(default)]
    pub origin: Origin,
    /// When the subject is erased. It has a column of its own.
    #[serde(skip)]
    pub expires: Option<i64>,
}

/// What governs a subject's access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Admin,
    /// An import disables it once the list no longer has it.
    StaffList,
    /// An import has disabled it, and enables it when the list has it again.
    LeftStaffList,
    Visitor,
}

impl Access {
    /// Why the subject may not pass where these groups may. With none, every group may.
    pub fn bar(&self, now: i64, groups: &[String]) -> Option<Bar> {
        let has_ended = [self.valid_until, self.expires].into_iter().flatten().any(|end| now >= end);
        if self.disabled {
            Some(Bar::Disabled)
        } else if has_ended || self.valid_from.is_some_and(|from| now < from) {
            Some(Bar::Dates)
        } else if !groups.is_empty() && !self.is_in_any(groups) {
            Some(Bar::Group)
        } else {
            None
        }
    }

    pub fn is_in_any(&self, groups: &[String]) -> bool {
        let own: Vec<_> = self.groups.iter().map(|group| names::group_key(group)).collect();
        groups.iter().any(|group| own.contains(&names::group_key(group)))
    }

    pub fn stored(json: Option<&str>, expires: Option<i64>) -> Result<Self> {
        Ok(Self { expires, ..json.map(encoding::from_json).transpose()?.unwrap_or_default() })
    }

    pub fn to_stored(&self) -> Option<String> {
        (*self != Self::default()).then(|| encoding::to_json(self))
    }
}
