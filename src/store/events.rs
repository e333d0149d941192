//! The audit trail, which the event stream and webhooks follow too.

use std::fmt::Write;

use super::value::{Value, params, record};
use super::{Db, Result};

const EXPIRED_AT_ONCE: i64 = 5000;

record! {
    pub struct EventRow {
        /// The event's id.
        pub seq: i64,
        pub time: i64,
        pub key: Option<String>,
        pub collection: Option<String>,
        pub action: String,
        pub result: String,
        pub subject: Option<String>,
        pub door: Option<String>,
        pub method: Option<String>,
        pub liveness: Option<String>,
        pub detail: Option<String>,
        /// Of a visit that matched nobody: the subject that it nearly matched.
        pub resembles: Option<String>,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub collection: Option<String>,
    pub key: Option<String>,
    pub action: Option<String>,
    pub result: Option<String>,
    pub subject: Option<String>,
    pub door: Option<String>,
    pub from: Option<i64>,
    pub until: Option<i64>,
    /// Only ids above this one.
    pub after: Option<i64>,
    /// Only ids below this one.
    pub before: Option<i64>,
    pub newest_first: bool,
}

pub async fn insert(db: &mut Db, events: Vec<EventRow>) -> Result<()> {
    db.insert("events", events, "").await
}

pub async fn find(db: &mut Db, id: i64) -> Result<Option<EventRow>> {
    Ok(db.select("events WHERE seq = $1", params![id]).await?.pop())
}

pub async fn latest(db: &mut Db) -> Result<Option<EventRow>> {
    Ok(db.select("events ORDER BY seq DESC LIMIT 1", params![]).await?.pop())
}

pub async fn doors_since(db: &mut Db, time: i64) -> Result<Vec<EventRow>> {
    let mut rows: Vec<EventRow> =
        db.select("events WHERE action = 'door' AND result = 'match' AND time >= $1", params![time]).await?;
    rows.sort_by_key(|row| row.seq);
    Ok(rows)
}

pub async fn page(db: &mut Db, filter: &Filter, limit: usize) -> Result<Vec<EventRow>> {
    let conditions: [(&str, Value); 10] = [
        ("door =", filter.door.as_deref().into()),
        ("collection =", filter.collection.as_deref().into()),
        ("key =", filter.key.as_deref().into()),
        ("action =", filter.action.as_deref().into()),
        ("result =", filter.result.as_deref().into()),
        ("subject =", filter.subject.as_deref().into()),
        ("time >=", filter.from.into()),
        ("time <", filter.until.into()),
        ("seq >", filter.after.into()),
        ("seq <", filter.before.into()),
    ];
    let mut source = "events WHERE true".to_owned();
    let mut params = Vec::new();
    for (test, value) in conditions.into_iter().filter(|(_, value)| *value != Value::Null) {
        params.push(value);
        write!(source, " AND {test} ${}", params.len()).expect("a string takes any text");
    }
    let order = if filter.newest_first { "DESC" } else { "ASC" };
    db.select(&format!("{source} ORDER BY seq {order} LIMIT {limit}"), params).await
}

/// Deletes some of the rows before `time`, and says whether more may be left.
pub async fn expire(db: &mut Db, time: i64) -> Result<bool> {
    let some = "DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE time < $1 LIMIT $2)";
    Ok(db.execute(some, params![time, EXPIRED_AT_ONCE]).await? == EXPIRED_AT_ONCE as u64)
}
