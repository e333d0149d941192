use serde::{Deserialize, Serialize};

use crate::service::encoding;
use crate::service::error::Result;

/// When, and at which doors, a subject is let in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub disabled: bool,
    pub valid_from: Option<i64>,
    pub valid_until: Option<i64>,
    pub groups: Vec<String>,
    /// When the subject is erased. It has a column of its own.
    #[serde(skip)]
    pub expires: Option<i64>,
}

impl Access {
    /// A door with no groups is open to every group.
    pub fn allows(&self, now: i64, door_groups: &[String]) -> bool {
        !self.disabled
            && self.valid_from.is_none_or(|from| from <= now)
            && [self.valid_until, self.expires].into_iter().flatten().all(|end| now < end)
            && (door_groups.is_empty() || door_groups.iter().any(|group| self.groups.contains(group)))
    }

    pub fn stored(json: Option<&str>, expires: Option<i64>) -> Result<Self> {
        Ok(Self { expires, ..json.map(encoding::from_json).transpose()?.unwrap_or_default() })
    }

    pub fn to_stored(&self) -> Option<String> {
        (*self != Self::default()).then(|| encoding::to_json(self))
    }
}
