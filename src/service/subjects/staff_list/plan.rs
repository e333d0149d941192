//! What an import would do: who is added, who is changed, and who has left.

use std::collections::{HashMap, HashSet};

use jiff::tz::TimeZone;
use serde::Serialize;

use super::people::Person;
use crate::service::clock::timestamp;
use crate::service::error::Result;
use crate::service::folding::words;
use crate::service::memory::{Access, Caller, Origin, Site};
use crate::service::names::{Name, SubjectId};
use crate::service::subjects::{SubjectChange, new_row};
use crate::store::subjects::SubjectRow;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Added,
    Changed,
    Disabled,
    Unchanged,
    /// The list says that they have left, and they were never here.
    Skipped,
}

/// What becomes of one subject.
pub struct Step {
    pub effect: Effect,
    pub row: SubjectRow,
    /// For people to read.
    pub changes: Vec<String>,
    pub is_disabled: bool,
}

pub struct Planner<'a> {
    pub caller: &'a Caller,
    pub collection: &'a str,
    pub site: &'a Site,
    pub now: i64,
}

/// The subjects that there are, until each is matched with a person of the list.
pub struct Existing {
    rows: Vec<Option<SubjectRow>>,
    by_id: HashMap<String, usize>,
    /// By the words of the name that is shown. It leaves out visitors.
    by_name: HashMap<String, Vec<usize>>,
    taken_names: HashSet<String>,
}

impl Existing {
    pub fn new(rows: Vec<SubjectRow>) -> Result<Self> {
        let mut by_id = HashMap::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (place, row) in rows.iter().enumerate() {
            by_id.extend(row.external_id.clone().map(|id| (id, place)));
            if access_of(row)?.origin != Origin::Visitor {
                by_name.entry(words(row.display_name.as_ref().unwrap_or(&row.name))).or_default().push(place);
            }
        }
        let taken_names = rows.iter().map(|row| row.name.clone()).collect();
        Ok(Self { rows: rows.into_iter().map(Some).collect(), by_id, by_name, taken_names })
    }

    /// The subject of each person: by id, or else by a name that nobody else has. The error is for a
    /// subject that could be either of two people.
    pub fn take(&mut self, people: &[&Person]) -> Vec<Result<Option<SubjectRow>, String>> {
        let by_id = |person: &&Person| self.rows[*self.by_id.get(person.external_id.as_ref()?)?].take();
        let found = Vec::from_iter(people.iter().map(by_id));
        let mut unmatched = HashMap::<_, usize>::new();
        for (person, _) in people.iter().zip(&found).filter(|(_, found)| found.is_none()) {
            *unmatched.entry(words(&person.name)).or_default() += 1;
        }
        let by_name = |(person, found): (&&Person, Option<SubjectRow>)| match found {
            Some(row) => Ok(Some(row)),
            None => self.take_by_name(person, unmatched[&words(&person.name)]),
        };
        people.iter().zip(found).map(by_name).collect()
    }

    /// Those that no person of the list has claimed.
    pub fn rest(self) -> impl Iterator<Item = SubjectRow> {
        self.rows.into_iter().flatten()
    }

    fn take_by_name(&mut self, person: &Person, namesakes: usize) -> Result<Option<SubjectRow>, String> {
        let is_named_by_id = |id: &String| self.by_name.get(&words(id));
        let named = self.by_name.get(&words(&person.name)).into_iter().flatten();
        let places = named.chain(person.external_id.as_ref().and_then(is_named_by_id).into_iter().flatten());
        let mut open = Vec::from_iter(places.filter_map(|&place| Some((place, self.rows[place].as_ref()?))));
        open.dedup_by_key(|(place, _)| *place);
        // A spreadsheet that is opened and saved again loses the zeros of 007.
        let is_same_id = |id: &String, listed: &String| id.trim_start_matches('0') == listed.trim_start_matches('0');
        open.retain(|(_, row)| {
            row.external_id.as_ref().zip(person.external_id.as_ref()).is_none_or(|(a, b)| is_same_id(a, b))
        });
        match open[..] {
            [] => Ok(None),
            [(place, row)]
                if namesakes == 1 || row.external_id.is_some() || words(&row.name) != words(&person.name) =>
            {
                Ok(self.rows[place].take())
            }
            _ => Err(format!(
                "more than one person is called {}, and it is not clear which is enrolled; give the enrolled one their id first",
                person.name
            )),
        }
    }

    /// The person's own name if it is free, or else that with their id.
    fn claim_name(&mut self, person: &Person, id: SubjectId) -> Result<Name> {
        let with = |suffix: String| format!("{} ({suffix})", person.name);
        let options = [Some(person.name.clone()), person.external_id.clone().map(with)];
        let free = options.into_iter().flatten().find(|name| !self.taken_names.contains(name));
        let name = free.unwrap_or_else(|| with(id.short()));
        self.taken_names.insert(name.clone());
        Name::parse(&name)
    }
}

impl Planner<'_> {
    pub fn add(&self, person: &Person, existing: &mut Existing) -> Result<Step> {
        let id = SubjectId::new();
        let blank = new_row(id, self.collection, &existing.claim_name(person, id)?, self.caller, self.now);
        let step = self.update(person, blank)?;
        Ok(Step { effect: if person.has_left { Effect::Skipped } else { Effect::Added }, ..step })
    }

    pub fn update(&self, person: &Person, before: SubjectRow) -> Result<Step> {
        let zone = self.site.zone();
        let access = access_of(&before)?;
        // One whom an admin has disabled stays so, whatever the list says.
        let (disabled, origin) = match (person.has_left, access.origin) {
            (true, _) if !access.disabled => (true, Origin::LeftStaffList),
            (true, Origin::LeftStaffList) => (true, Origin::LeftStaffList),
            (false, Origin::LeftStaffList) => (false, Origin::StaffList),
            _ => (access.disabled, Origin::StaffList),
        };
        let change = SubjectChange {
            display_name: Some(Some(person.name.clone())),
            external_id: Some(before.external_id.clone().or(person.external_id.clone())),
            origin: Some(origin),
            disabled: Some(disabled),
            groups: person.groups.clone(),
            valid_from: person.valid_from.map(|time| time.map(|time| time.as_start(&zone))),
            valid_until: person.valid_until.map(|time| time.map(|time| time.as_end(&zone))),
            ..SubjectChange::default()
        };
        self.step(before, change)
    }

    /// `None` for a subject that never came from a list, or is disabled already.
    pub fn disable(&self, before: SubjectRow) -> Result<Option<Step>> {
        let access = access_of(&before)?;
        if access.disabled || access.origin != Origin::StaffList {
            return Ok(None);
        }
        let change =
            SubjectChange { disabled: Some(true), origin: Some(Origin::LeftStaffList), ..SubjectChange::default() };
        self.step(before, change).map(Some)
    }

    fn step(&self, before: SubjectRow, change: SubjectChange) -> Result<Step> {
        let row = SubjectRow { made_by: None, ..change.applied_to(before.clone(), self.now, self.site)? };
        let zone = self.site.zone();
        let facts = described(&before, &zone)?.into_iter().zip(described(&row, &zone)?);
        let changes = Vec::from_iter(facts.filter(|(old, new)| old != new).map(|((fact, old), (_, new))| {
            if old.is_empty() { format!("{fact}: {new}") } else { format!("{fact}: {old} → {}", or_none(&new)) }
        }));
        let is_disabled = access_of(&row)?.disabled;
        let effect = if is_disabled && !access_of(&before)?.disabled {
            Effect::Disabled
        } else if changes.is_empty() && row.access == before.access && row.display_name == before.display_name {
            Effect::Unchanged
        } else {
            Effect::Changed
        };
        Ok(Step { effect, row, changes, is_disabled })
    }
}

fn access_of(row: &SubjectRow) -> Result<Access> {
    Access::stored(row.access.as_deref(), row.expires)
}

fn or_none(text: &str) -> &str {
    if text.is_empty() { "none" } else { text }
}

/// Each fact that a list can change, under its name.
fn described(row: &SubjectRow, zone: &TimeZone) -> Result<[(&'static str, String); 6]> {
    let access = access_of(row)?;
    let day = |time: i64| zone.to_datetime(timestamp(time)).strftime("%-d %b %Y").to_string();
    Ok([
        ("name", row.display_name.clone().unwrap_or(row.name.clone())),
        ("id", row.external_id.clone().unwrap_or_default()),
        ("groups", access.groups.join("; ")),
        ("first day", access.valid_from.map(day).unwrap_or_default()),
        ("last day", access.valid_until.map(|end| day(end - 1)).unwrap_or_default()),
        ("access", if access.disabled { "disabled" } else { "enabled" }.into()),
    ])
}
