//! Lists subjects, searched and filtered.

use serde::Deserialize;

use super::{Subject, Subjects};
use crate::service::error::Result;
use crate::service::memory::{Caller, Origin, People, Position, Search};
use crate::service::names::{Name, SubjectId};
use crate::service::reason::Bar;
use crate::store::subjects;

/// Parts a cursor's two names. Neither can hold it.
const SEPARATOR: char = '\t';

/// Which subjects to list.
#[derive(Default)]
pub struct Listing {
    /// A [`Subject::cursor`].
    pub after: Option<String>,
    /// Parts of a name, a display name or an external id.
    pub search: String,
    pub group: Option<String>,
    pub state: Option<State>,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Enabled, and within its dates.
    Active,
    Disabled,
    /// Enabled, and before or after its dates.
    OutsideDates,
    /// Enabled, and with no sample.
    NoPhoto,
    Visitor,
}

impl Subject {
    /// Where a listing goes on after this subject, even once it is erased.
    pub fn cursor(&self) -> String {
        match &self.labels.display_name {
            Some(shown) => format!("{shown}{SEPARATOR}{}", self.name.as_str()),
            None => self.name.as_str().into(),
        }
    }
}

impl Subjects {
    /// By display name, or else by name.
    pub async fn list(&self, caller: &Caller, collection: Option<&str>, listing: Listing) -> Result<Vec<Subject>> {
        let collection = self.collections.for_caller(caller, collection)?;
        let now = self.clock.now();
        let searched = collection.clone();
        let search = move || {
            let search = Search::new(&listing.search, listing.after.as_deref().map(position), listing.limit);
            searched.search(search, |people, id| listing.admits(people, id, now))
        };
        let found = tokio::task::spawn_blocking(search).await?;
        let ids = found.into_iter().map(|(_, id)| id.to_string());
        let rows = subjects::find_each(&mut self.database.read().await?, ids).await?;
        rows.into_iter().map(|row| self.subject_of(&collection, row)).collect()
    }

    /// Those whose groups the caller may give.
    pub async fn visitors(&self, caller: &Caller, collection: Option<&str>) -> Result<Vec<Subject>> {
        let listing = Listing { state: Some(State::Visitor), limit: usize::MAX, ..Listing::default() };
        let mut visitors = self.list(caller, collection, listing).await?;
        visitors.retain(|visitor| caller.may_give(&visitor.access.groups));
        Ok(visitors)
    }

    /// Of the caller's collection, in order.
    pub fn names(&self, caller: &Caller) -> Result<Vec<Name>> {
        Ok(self.collections.for_caller(caller, None)?.people().all().map(|(name, _)| name.clone()).collect())
    }

    /// This very name if a subject has it, or else all that differ from it only in case.
    pub fn names_like(&self, caller: &Caller, name: &Name) -> Result<Vec<Name>> {
        let collection = self.collections.for_caller(caller, None)?;
        if collection.people().id(name).is_some() {
            return Ok(vec![name.clone()]);
        }
        let wanted = name.as_str().to_lowercase();
        let is_same =
            |people: &People, id| people.name(id).is_some_and(|other| other.as_str().to_lowercase() == wanted);
        let found = collection.search(Search::new(name.as_str(), None, usize::MAX), is_same);
        Ok(found.into_iter().map(|(name, _)| name).collect())
    }
}

impl Listing {
    fn admits(&self, people: &People, id: SubjectId, now: i64) -> bool {
        let Some(access) = people.access(id) else { return false };
        let is_in_state = match self.state {
            None => true,
            Some(State::Active) => access.bar(now, &[]).is_none(),
            Some(State::Disabled) => access.disabled,
            Some(State::OutsideDates) => access.bar(now, &[]) == Some(Bar::Dates),
            Some(State::NoPhoto) => !access.disabled && people.gallery().samples_of(&id) == 0,
            Some(State::Visitor) => access.origin == Origin::Visitor,
        };
        is_in_state && (self.group.is_none() || access.is_in_any(self.group.as_slice()))
    }
}

fn position(cursor: &str) -> Position {
    match cursor.split_once(SEPARATOR) {
        Some((shown, name)) => Position::of(Name::stored(name), Some(shown)),
        None => Position::of(Name::stored(cursor), None),
    }
}
