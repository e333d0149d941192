//! The audit trail, which the event stream and webhooks follow too.

use std::fmt::Write;

use sqlx::AssertSqlSafe;

use super::rows::{self, row};
use super::{Db, Result, Site};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct EventRow {
    /// Given when the row is appended.
    pub seq: i64,
    pub time: i64,
    pub key: Option<String>,
    pub collection: Option<String>,
    pub action: String,
    pub result: String,
    pub subject: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub collection: Option<String>,
    pub key: Option<String>,
    pub action: Option<String>,
    pub result: Option<String>,
    pub subject: Option<String>,
    pub from: Option<i64>,
    pub until: Option<i64>,
    /// Continues past this sequence number, in the order asked for.
    pub after: Option<i64>,
    pub newest_first: bool,
}

pub async fn append(db: &mut Db, site: &mut Site, events: Vec<EventRow>) -> Result<()> {
    let numbered = |EventRow { time, key, collection, action, result, subject, .. }| {
        site.last_event += 1;
        row![site.last_event, time, key, collection, action, result, subject]
    };
    rows::insert(db, "events", events.into_iter().map(numbered).collect()).await
}

pub async fn page(db: &mut Db, filter: &Filter, limit: usize) -> Result<Vec<EventRow>> {
    let Filter { collection, key, action, result, subject, .. } = filter;
    let (past, order) = if filter.newest_first { ("seq <", "DESC") } else { ("seq >", "ASC") };
    let texts = [
        ("collection =", collection),
        ("key =", key),
        ("action =", action),
        ("result =", result),
        ("subject =", subject),
    ];
    let numbers = [("time >=", filter.from), ("time <", filter.until), (past, filter.after)];
    let texts = Vec::from_iter(texts.into_iter().filter_map(|(test, text)| Some((test, text.as_deref()?))));
    let numbers = Vec::from_iter(numbers.into_iter().filter_map(|(test, number)| Some((test, number?))));
    let mut sql = "SELECT * FROM events WHERE true".to_owned();
    for (number, test) in (1..).zip(texts.iter().map(|text| text.0).chain(numbers.iter().map(|number| number.0))) {
        write!(sql, " AND {test} ${number}").expect("a string takes any text");
    }
    let query = sqlx::query_as(AssertSqlSafe(format!("{sql} ORDER BY seq {order} LIMIT {limit}")));
    let query = texts.iter().fold(query, |query, text| query.bind(text.1));
    Ok(numbers.iter().fold(query, |query, number| query.bind(number.1)).fetch_all(db).await?)
}

/// Deletes some of the rows before `time`, and says whether more may be left.
pub async fn expire(db: &mut Db, time: i64) -> Result<bool> {
    let query = sqlx::query("DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE time < $1 LIMIT 20000)");
    Ok(query.bind(time).execute(db).await?.rows_affected() == 20_000)
}
