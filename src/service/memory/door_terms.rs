//! What an admin sets for a door. It is stored as JSON, so a field that is added needs a default.

use std::collections::BTreeMap;

use jiff::civil::{Date, DateTime, Weekday};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::service::error::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DoorTerms {
    pub camera: Option<String>,
    pub min_face: Option<u32>,
    pub region: Option<[f32; 4]>,
    pub rotation: u16,
    pub aspect: Option<f32>,
    /// Let in at any time. With no groups and no schedule, everybody is.
    pub groups: Vec<String>,
    pub schedule: Vec<Period>,
    pub needs: Needs,
    pub liveness: bool,
    pub liveness_always: bool,
    pub prompts: bool,
    /// For this many days, the faces of visits are kept for review.
    pub keep_visits_days: u16,
    pub relay: Option<Relay>,
    pub state: DoorState,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    Face,
    /// A card or a PIN of the same person, before the face or after it.
    CardAndFace,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DoorState {
    Normal,
    HeldOpen,
    LockedDown,
}

/// Hours of each week in which some groups are let in, on the site's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Period {
    /// With none, everybody.
    #[serde(default)]
    pub groups: Vec<String>,
    /// The days that it starts on. A holiday is none of the others.
    pub days: Vec<Day>,
    pub from: TimeOfDay,
    /// One that is not after `from` is on the next day.
    pub until: TimeOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
    Holiday,
}

/// From `00:00` to `24:00`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, example = "18:00")]
pub struct TimeOfDay(u16);

/// What opens a door: an HTTP call to `url`, or an MQTT message to `topic`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Relay {
    pub url: Option<String>,
    /// By default GET, or POST with a body.
    pub method: Option<String>,
    pub headers: BTreeMap<String, String>,
    pub topic: Option<String>,
    pub body: Option<String>,
    /// A second call, which locks again. It has the method and headers of the first.
    pub lock: Option<Relock>,
}

/// What is left out is as in the call that opens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Relock {
    pub url: Option<String>,
    pub topic: Option<String>,
    pub body: Option<String>,
    /// How long the door stays unlocked. By default 5.
    pub seconds: Option<u16>,
}

impl Default for DoorTerms {
    fn default() -> Self {
        Self {
            camera: None,
            min_face: None,
            region: None,
            rotation: 0,
            aspect: None,
            groups: Vec::new(),
            schedule: Vec::new(),
            needs: Needs::Face,
            liveness: true,
            liveness_always: false,
            prompts: false,
            keep_visits_days: 0,
            relay: None,
            state: DoorState::Normal,
        }
    }
}

impl DoorTerms {
    pub fn named_groups(&self) -> impl Iterator<Item = &String> {
        self.groups.iter().chain(self.schedule.iter().flat_map(|period| &period.groups))
    }
}

impl Period {
    /// It goes by what the site's clock shows, so a change of the clock moves nobody's hours.
    pub fn covers(&self, now: DateTime, holidays: &[Date]) -> bool {
        let time = TimeOfDay(now.hour() as u16 * 60 + now.minute() as u16);
        let starts_on = |date: Date| self.days.contains(&Day::of(date, holidays));
        if self.from < self.until {
            return starts_on(now.date()) && self.from <= time && time < self.until;
        }
        (starts_on(now.date()) && self.from <= time)
            || (now.date().yesterday().is_ok_and(starts_on) && time < self.until)
    }
}

impl Day {
    fn of(date: Date, holidays: &[Date]) -> Self {
        match date.weekday() {
            _ if holidays.contains(&date) => Self::Holiday,
            Weekday::Monday => Self::Mon,
            Weekday::Tuesday => Self::Tue,
            Weekday::Wednesday => Self::Wed,
            Weekday::Thursday => Self::Thu,
            Weekday::Friday => Self::Fri,
            Weekday::Saturday => Self::Sat,
            Weekday::Sunday => Self::Sun,
        }
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let numbers =
            text.trim().split_once(':').and_then(|(hour, minute)| Some((hour.parse().ok()?, minute.parse().ok()?)));
        match numbers {
            Some((hour @ 0..24, minute @ 0..60) | (hour @ 24, minute @ 0)) => Ok(Self(hour * 60 + minute)),
            _ => Err(Error::invalid("a time of day is from 00:00 to 24:00")),
        }
    }
}

impl From<TimeOfDay> for String {
    fn from(TimeOfDay(minutes): TimeOfDay) -> Self {
        format!("{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

impl Relay {
    /// The call that locks again, if it has one.
    pub fn locking(&self) -> Option<Self> {
        let lock = self.lock.clone()?;
        Some(Self {
            url: lock.url.or(self.url.clone()),
            topic: lock.topic.or(self.topic.clone()),
            body: lock.body.or(self.body.clone()),
            lock: None,
            ..self.clone()
        })
    }
}
