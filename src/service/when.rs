//! Times as people give them: exact, or on the site's own clock and calendar.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::error::Error;

/// RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, example = "2027-01-31")]
pub struct When(Given);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Given {
    Exact(Timestamp),
    Local(DateTime),
    Day(Date),
}

impl When {
    /// In milliseconds since 1970.
    pub fn as_start(self, zone: &TimeZone) -> i64 {
        let local = match self.0 {
            Given::Exact(time) => return time.as_millisecond(),
            Given::Local(time) => time,
            Given::Day(date) => date.into(),
        };
        // Only the first and last days of the calendar have no timestamp.
        let edge = if local.year() < 0 { Timestamp::MIN } else { Timestamp::MAX };
        zone.to_timestamp(local).unwrap_or(edge).as_millisecond()
    }

    /// The first millisecond that is no longer included.
    pub fn as_end(self, zone: &TimeZone) -> i64 {
        match self.0 {
            Given::Day(date) => Self::from(date.tomorrow().unwrap_or(date)).as_start(zone),
            _ => self.as_start(zone),
        }
    }
}

impl From<Date> for When {
    fn from(date: Date) -> Self {
        Self(Given::Day(date))
    }
}

impl From<Timestamp> for When {
    fn from(time: Timestamp) -> Self {
        Self(Given::Exact(time))
    }
}

impl From<DateTime> for When {
    fn from(time: DateTime) -> Self {
        Self(Given::Local(time))
    }
}

impl FromStr for When {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let local = || if text.contains(':') { text.parse().map(Given::Local) } else { text.parse().map(Given::Day) };
        let given = text.parse().map(Given::Exact).or_else(|_| local());
        given.map(Self).map_err(|_| Error::invalid("a time is written as 2027-01-31, or as 2027-01-31T18:00:00Z"))
    }
}

impl TryFrom<String> for When {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
