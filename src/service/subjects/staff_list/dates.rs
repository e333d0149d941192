//! Dates as spreadsheets write them.

use jiff::civil::{Date, Time, date};
use jiff::{Span, fmt::strtime};
use serde::{Deserialize, Serialize};

use crate::service::folding::words;
use crate::service::when::When;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// What people type for no date.
const BLANKS: [&str; 4] = ["", "n a", "na", "none"];
/// A year of two digits below this is of the 2000s.
const CENTURY_PIVOT: i16 = 70;

/// How `03/04/2027` is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

pub enum DateFault {
    Unreadable,
    Ambiguous { day_first: Date, month_first: Date },
}

/// The order that the list's dates show, unless they show none or both.
pub fn order_of<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    let shown = |cell| match [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| day_in(split_time(cell).0, order))
    {
        [Some(_), None] => Some(DateOrder::DayFirst),
        [None, Some(_)] => Some(DateOrder::MonthFirst),
        _ => None,
    };
    let mut orders = cells.filter_map(shown);
    let first = orders.next()?;
    orders.all(|order| order == first).then_some(first)
}

/// `None` for a blank cell.
pub fn read(cell: &str, order: Option<DateOrder>) -> Result<Option<When>, DateFault> {
    if BLANKS.contains(&words(cell).as_str()) {
        return Ok(None);
    }
    let (day, time) = split_time(cell);
    let day = match (order, day_in(day, DateOrder::DayFirst), day_in(day, DateOrder::MonthFirst)) {
        (None, Some(day_first), Some(month_first)) if day_first != month_first => {
            return Err(DateFault::Ambiguous { day_first, month_first });
        }
        (None, day_first, month_first) => day_first.or(month_first),
        (Some(DateOrder::DayFirst), day, _) | (Some(DateOrder::MonthFirst), _, day) => day,
    };
    let day = day.ok_or(DateFault::Unreadable)?;
    // Payroll systems end an open contract in the year 9999.
    if day.year() == Date::MAX.year() {
        return Ok(None);
    }
    if let Ok(exact) = cell.parse::<jiff::Timestamp>() {
        return Ok(Some(exact.into()));
    }
    let time = if time.is_empty() { Time::midnight() } else { time_of_day(time).ok_or(DateFault::Unreadable)? };
    // A spreadsheet gives a plain date as its midnight.
    Ok(Some(if time == Time::midnight() { day.into() } else { day.to_datetime(time).into() }))
}

fn split_time(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.find(':') else { return (cell, "") };
    let start = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    (cell[..start].trim_end_matches([' ', ',', 'T']), &cell[start..])
}

fn time_of_day(text: &str) -> Option<Time> {
    let formats = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    formats.iter().find_map(|format| strtime::parse(format, text).ok()?.to_time().ok())
}

/// `order` matters only for three numbers that end in the year, with no full stops between them.
fn day_in(text: &str, order: DateOrder) -> Option<Date> {
    let spelled = words(text);
    let parts = Vec::from_iter(spelled.split(' '));
    let (year, month, day) = match parts[..] {
        [digits] if digits.len() == 8 && digits.is_ascii() => (&digits[..4], &digits[4..6], &digits[6..]),
        // A cell that has lost its format shows Excel's count of days.
        [days] if days.len() == 5 => {
            return date(1899, 12, 30).checked_add(Span::new().days(days.parse::<i32>().ok()?)).ok();
        }
        [year, month, day] if year.len() == 4 && year.parse::<i16>().is_ok() => (year, month, day),
        [month, day, year] if month.starts_with(char::is_alphabetic) => (year, month, day),
        [day, month, year] if month.starts_with(char::is_alphabetic) || text.contains('.') => (year, month, day),
        [day, month, year] if order == DateOrder::DayFirst => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let year = match (year.len(), year.parse().ok()?) {
        (2, short @ ..CENTURY_PIVOT) => 2000 + short,
        (2, short) => 1900 + short,
        (4, year) => year,
        _ => return None,
    };
    let named =
        || (1..).zip(MONTHS).find(|(_, name)| month.len() >= 3 && name.starts_with(month)).map(|(number, _)| number);
    Date::new(year, month.parse().ok().or_else(named)?, day.trim_end_matches(char::is_alphabetic).parse().ok()?).ok()
}
