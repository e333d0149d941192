//! Who came in: each person's first and last entry of each day.

use std::collections::{BTreeSet, HashMap};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::{Audit, Event};
use crate::service::clock::timestamp;
use crate::service::error::{Error, Result};
use crate::service::events::Action;
use crate::service::folding::sort_key;
use crate::service::memory::Caller;
use crate::service::reason::Reason;
use crate::store::events::{EventRow, Filter};

const EVENTS_AT_ONCE: usize = 5000;
/// Four thousand people, on every day that the trail holds by default.
const MOST_ROWS: usize = 260_000;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    /// A row for each person and day.
    #[default]
    Person,
    /// A row for each door, day and person.
    Door,
}

pub struct DayOfEntries {
    pub date: Date,
    /// The day's first entry, which names the person.
    pub first: Event,
    pub last: jiff::Timestamp,
    pub entries: usize,
    /// A device that names no door counts as one, under its key's name.
    pub doors: BTreeSet<String>,
}

impl Audit {
    /// Sorted by what they are grouped by, and then by day. The filter's action and result are replaced.
    pub async fn entries(
        &self,
        caller: &Caller,
        filter: Filter,
        grouping: Grouping,
        zone: &TimeZone,
    ) -> Result<Vec<DayOfEntries>> {
        let mut filter = Filter {
            action: Some(Action::Door.as_str().into()),
            result: Some(Reason::Match.as_str().into()),
            newest_first: false,
            ..filter
        };
        let mut days = HashMap::new();
        loop {
            let rows = self.page(caller, filter.clone(), EVENTS_AT_ONCE).await?;
            let Some(last) = rows.last() else { break };
            filter.after = Some(last.seq);
            // An admin's unlocking lets in nobody in particular.
            for row in rows.into_iter().filter(|row| row.subject.is_some()) {
                let date = zone.to_datetime(timestamp(row.time)).date();
                let door = self.door_name(&row);
                let place = (date, row.subject.clone(), (grouping == Grouping::Door).then(|| door.clone()));
                let time = timestamp(row.time);
                let begin =
                    || DayOfEntries { date, first: self.named(row), last: time, entries: 0, doors: BTreeSet::new() };
                days.entry(place).or_insert_with(begin).add(time, door);
            }
            Error::unless(days.len() <= MOST_ROWS, "the report has over 260,000 rows; choose fewer days, or one door")?;
        }
        let mut days = Vec::from_iter(days.into_values());
        days.sort_by_cached_key(|day| day.order(grouping));
        Ok(days)
    }

    fn door_name(&self, row: &EventRow) -> String {
        let of_key = || row.key.as_ref().map(|id| self.keyring.name_of(id).unwrap_or(id.clone()));
        row.door.clone().or_else(of_key).unwrap_or_default()
    }
}

impl DayOfEntries {
    /// Replicas may store their entries a little out of order.
    fn add(&mut self, time: jiff::Timestamp, door: String) {
        self.first.time = self.first.time.min(time);
        self.last = self.last.max(time);
        self.entries += 1;
        self.doors.insert(door);
    }

    fn order(&self, grouping: Grouping) -> (bool, String, Option<String>, jiff::Timestamp) {
        let Event { display_name, subject, subject_id, time, .. } = &self.first;
        let name = display_name.as_ref().or(subject.as_ref());
        match grouping {
            Grouping::Person => (name.is_none(), sort_key(name.map_or("", String::as_str)), subject_id.clone(), *time),
            Grouping::Door => (false, sort_key(self.doors.first().map_or("", String::as_str)), None, *time),
        }
    }
}
