//! The doors and people of a collection that keep failing.

use std::time::Duration;

use super::Audit;
use crate::service::clock::millis;
use crate::service::error::Result;
use crate::service::events::Action;
use crate::service::failures::{self, Culprit};
use crate::service::memory::Caller;
use crate::service::names::{Name, SubjectId};
use crate::store::events::{EventRow, Filter};

const RECENT: Duration = Duration::from_hours(24 * 14);
/// Of each action.
const MOST_ROWS: usize = 10_000;

/// One of `door`, `key_name` and `subject` is set.
#[derive(Default)]
pub struct Failing {
    pub door: Option<String>,
    pub key_name: Option<String>,
    pub subject: Option<Name>,
    pub advice: String,
}

impl Audit {
    /// Doors first. It leaves out keys that were revoked, and people who were erased.
    pub async fn failing(&self, caller: &Caller, collection: &str) -> Result<Vec<Failing>> {
        let collection = self.collections.for_caller(caller, Some(collection))?;
        let mut rows = Vec::new();
        for action in [Action::Door, Action::Verify, Action::Identify] {
            let filter = Filter {
                collection: Some(collection.name.clone()),
                action: Some(action.as_str().into()),
                from: Some(collection.created.max(self.clock.now() - millis(RECENT))),
                newest_first: true,
                ..Filter::default()
            };
            rows.extend(self.page(caller, filter, MOST_ROWS).await?);
        }
        rows.sort_by_key(|row: &EventRow| -row.seq);
        let named = |(culprit, advice)| {
            let failing = Failing { advice, ..Failing::default() };
            Some(match culprit {
                Culprit::Door(name) => Failing { door: Some(name), ..failing },
                Culprit::Key(id) => Failing { key_name: Some(self.keyring.by_id(&id)?.terms.name.clone()), ..failing },
                Culprit::Subject(id) => {
                    Failing { subject: Some(collection.people().name(SubjectId::stored(&id).ok()?)?), ..failing }
                }
            })
        };
        Ok(failures::find(&rows).into_iter().filter_map(named).collect())
    }
}
