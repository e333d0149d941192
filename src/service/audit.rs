//! The audit trail. A change is recorded in its own transaction; decisions wait in memory for the
//! next write, so that none waits for the disk.

use std::sync::Arc;

use futures_util::{Stream, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use super::{Caller, Result, Service, SubjectId, now, timestamp};
use crate::store::events::{self, EventRow, Filter};

pub(super) const DOOR: &str = "door";
/// A match that is older than this must open nothing.
const STALE_MS: i64 = 10_000;
/// While nothing can be written, this many decisions are kept.
const MOST_WAITING: usize = 200_000;

#[derive(Default)]
pub struct Recorder {
    waiting: parking_lot::Mutex<Vec<EventRow>>,
    /// Asks for a write now.
    pub urgent: Notify,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A device matched somebody, who should be let in.
    Door,
    /// Any answer of identify, verify or compare.
    Decision,
    Change,
}

/// An audit row with its names looked up, as the stream and webhooks send it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Event {
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: EventKind,
    #[schema(value_type = String, format = DateTime)]
    pub time: jiff::Timestamp,
    pub collection: Option<String>,
    /// The key's id.
    pub key: Option<String>,
    pub key_name: Option<String>,
    pub action: String,
    pub result: String,
    /// Null once the subject is erased.
    pub subject: Option<String>,
    pub subject_id: Option<String>,
}

impl EventKind {
    pub(super) fn of(row: &EventRow) -> Self {
        match row.action.as_str() {
            DOOR => Self::Door,
            "identify" | "verify" | "compare" => Self::Decision,
            _ => Self::Change,
        }
    }
}

pub(super) fn is_stale(row: &EventRow) -> bool {
    now() - row.time > STALE_MS
}

pub(super) fn row(
    caller: Option<&Caller>,
    collection: Option<&str>,
    action: &str,
    result: &str,
    subject: Option<SubjectId>,
) -> EventRow {
    let (key, subject) = (caller.map(|caller| caller.key.id.clone()), subject.map(|id| id.to_string()));
    EventRow {
        seq: 0,
        time: now(),
        key,
        collection: collection.map(Into::into),
        action: action.into(),
        result: result.into(),
        subject,
    }
}

impl Recorder {
    pub fn take(&self) -> Vec<EventRow> {
        std::mem::take(&mut self.waiting.lock())
    }

    pub fn put_back(&self, rows: Vec<EventRow>) {
        let mut waiting = self.waiting.lock();
        waiting.splice(..0, rows);
        waiting.truncate(MOST_WAITING);
    }
}

impl Service {
    pub(super) fn record(
        &self,
        caller: &Caller,
        collection: &str,
        action: &str,
        result: &str,
        subject: Option<SubjectId>,
    ) {
        let mut waiting = self.recorder.waiting.lock();
        match waiting.len() {
            ..MOST_WAITING => waiting.push(row(Some(caller), Some(collection), action, result, subject)),
            _ => self.metrics.count_lost_event(),
        }
    }

    pub(super) async fn flush_audit(self: &Arc<Self>) -> Result<()> {
        if self.recorder.waiting.lock().is_empty() { Ok(()) } else { self.write().await?.commit().await }
    }

    pub async fn audit(self: &Arc<Self>, caller: &Caller, filter: Filter, limit: usize) -> Result<Vec<EventRow>> {
        let filter = self.within_sight(caller, filter)?;
        // What is on disk is still worth reading when the disk is full.
        self.flush_audit().await.ok();
        Ok(events::page(&mut *self.store.read().await?, &filter, limit).await?)
    }

    /// Events after `filter.after`, or from now on, until the key is revoked or the service stops.
    pub async fn events(
        self: &Arc<Self>,
        caller: Caller,
        filter: Filter,
    ) -> Result<impl Stream<Item = Result<Event>> + use<>> {
        let (filter, service) = (self.within_sight(&caller, filter)?, self.clone());
        self.flush_audit().await.ok();
        let last = *self.follower.last_event.borrow();
        let start = filter.after.unwrap_or(last).min(last);
        let next_page = move |after: i64| {
            let (service, caller, filter) = (service.clone(), caller.clone(), filter.clone());
            async move {
                let Some((rows, after)) = service.events_after(after, filter).await? else { return Ok(None) };
                if service.check_still_valid(&caller).is_err() {
                    return Ok(None);
                }
                let is_worth_sending = |row: &EventRow| EventKind::of(row) != EventKind::Door || !is_stale(row);
                Result::<_>::Ok(Some((
                    stream::iter(rows.into_iter().filter(is_worth_sending).map(move |row| Ok(service.event(row)))),
                    after,
                )))
            }
        };
        Ok(stream::try_unfold(start, next_page).try_flatten())
    }

    /// Waits for newer events. Returns those that pass the filter, and where to go on from.
    pub(super) async fn events_after(&self, after: i64, filter: Filter) -> Result<Option<(Vec<EventRow>, i64)>> {
        const PAGE: usize = 500;
        let mut watch = self.follower.last_event.subscribe();
        let last = tokio::select! {
            Ok(last) = watch.wait_for(|&last| last > after) => *last,
            () = self.stopped() => return Ok(None),
        };
        let rows = events::page(&mut *self.store.read().await?, &Filter { after: Some(after), ..filter }, PAGE).await?;
        let reached = rows.last().map_or(last, |row| if rows.len() == PAGE { row.seq } else { row.seq.max(last) });
        Ok(Some((rows, reached)))
    }

    pub(super) fn event(&self, row: EventRow) -> Event {
        let subject = || {
            let (collection, id) =
                (self.collection_named(row.collection.as_ref()?).ok()?, SubjectId::stored(row.subject.as_ref()?).ok()?);
            Some(collection.people.read().name(id)?.as_str().to_owned())
        };
        let key_name = self
            .memory
            .keys
            .load()
            .values()
            .find(|key| Some(&key.id) == row.key.as_ref())
            .map(|key| key.terms.name.clone());
        let (kind, subject) = (EventKind::of(&row), subject());
        let EventRow { seq, time, key, collection, action, result, subject: subject_id } = row;
        Event { id: seq, kind, time: timestamp(time), collection, key, key_name, action, result, subject, subject_id }
    }

    /// A bound key sees its collection, and not an earlier one of the same name.
    fn within_sight(&self, caller: &Caller, filter: Filter) -> Result<Filter> {
        if caller.collection().is_none() {
            return Ok(filter);
        }
        let own = self.collection(caller, filter.collection.as_deref())?;
        Ok(Filter { collection: Some(own.name.clone()), from: filter.from.max(Some(own.created)), ..filter })
    }
}
