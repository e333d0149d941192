//! Events in the order of their ids, for the stream and for webhooks alike. Door events come from
//! memory, and all others from the database.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::watch;

use crate::service::clock::{Clock, Moment, timestamp};
use crate::service::database::Database;
use crate::service::error::Result;
use crate::service::events::{EventKind, EventLog, STALE_AFTER};
use crate::service::memory::{Keyring, Registry};
use crate::service::names::{Labels, Name, SubjectId};
use crate::store::events::{self, EventRow, Filter};

const PAGE: usize = 500;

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
    pub display_name: Option<String>,
    pub external_id: Option<String>,
    pub subject_id: Option<String>,
    pub door: Option<String>,
    /// Of a visit: `face`, `card_and_face`, `verify` or `admin`.
    pub method: Option<String>,
    /// Of a visit: `turn`, `prompts`, `depth`, `not_checked` or `not_shown`.
    pub liveness: Option<String>,
    /// Why it was refused or failed; of a prompt, its words.
    pub detail: Option<String>,
    /// Of a change to a key: that key's name. `detail` is its id.
    pub changed_key: Option<String>,
}

/// An event whose names are not looked up yet, so that no queue holds one.
pub struct Published {
    pub row: EventRow,
    pub happened: Moment,
    /// False for a door event that another replica sends to webhooks.
    pub is_ours: bool,
}

pub struct Page {
    pub events: Vec<Published>,
    /// The id to go on from.
    pub reached: i64,
}

pub struct Feed {
    pub(in crate::service) database: Arc<Database>,
    pub(in crate::service) events: Arc<EventLog>,
    pub(in crate::service) keyring: Arc<Keyring>,
    pub(in crate::service) collections: Arc<Registry>,
    pub(in crate::service) clock: Arc<Clock>,
    pub(in crate::service) stopping: watch::Receiver<bool>,
}

impl Feed {
    /// Waits for events after an id, and gives those of this kind, collection and key. `None` when the service stops.
    pub async fn next_page(&self, after: i64, filter: &Filter, kind: Option<EventKind>) -> Result<Option<Page>> {
        let mut stopping = self.stopping.clone();
        let news = tokio::select! {
            news = self.events.news_after(after) => news,
            _ = stopping.wait_for(|&is_stopping| is_stopping) => return Ok(None),
        };
        let mut rows = Vec::new();
        if !matches!(kind, Some(EventKind::Door | EventKind::Prompt)) && after < news.last_stored {
            let filter = Filter { after: Some(after), before: Some(news.last_stored + 1), ..filter.clone() };
            rows = events::page(&mut self.database.read().await?, &filter, PAGE).await?;
        }
        let reached = if rows.len() == PAGE { rows[PAGE - 1].seq } else { news.last };
        let stored = rows.into_iter().filter(|row| EventKind::of(row) != EventKind::Door);
        let stored = stored.map(|row| Published { happened: self.clock.to_moment(row.time), row, is_ours: true });
        let is_wanted = |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        let doors = news.doors.into_iter().filter(|door| {
            door.row.seq <= reached
                && is_wanted(&filter.collection, &door.row.collection)
                && is_wanted(&filter.key, &door.row.key)
        });
        let doors = doors.map(|door| Published { row: door.row, happened: door.happened, is_ours: door.is_ours });
        let mut events: Vec<_> = stored.chain(doors).collect();
        events.retain(|event| kind.is_none_or(|kind| kind == EventKind::of(&event.row)));
        events.sort_by_key(|event| event.row.seq);
        Ok(Some(Page { events, reached }))
    }

    /// The one rule for what is sent. A door event opens a door, so it is withheld once it is stale or
    /// its subject is erased.
    pub fn deliverable(&self, published: &Published) -> Option<Event> {
        let event = self.named(published.row.clone());
        let is_erased = event.subject_id.is_some() && event.subject.is_none();
        let is_of_the_moment = matches!(event.kind, EventKind::Door | EventKind::Prompt);
        let is_withheld = is_of_the_moment && (is_erased || self.clock.elapsed(published.happened) > STALE_AFTER);
        (!is_withheld).then_some(event)
    }

    /// Names are looked up on reading, so that an erasure holds.
    pub fn named(&self, row: EventRow) -> Event {
        let key_name = |id: &Option<String>| self.keyring.name_of(id.as_deref()?);
        let (name, labels) = self.names_of_subject(&row).unzip();
        let Labels { display_name, external_id } = labels.unwrap_or_default();
        Event {
            id: row.seq,
            kind: EventKind::of(&row),
            subject: name.map(|name| name.as_str().into()),
            display_name,
            external_id,
            key_name: key_name(&row.key),
            changed_key: key_name(&row.detail),
            time: timestamp(row.time),
            collection: row.collection,
            key: row.key,
            action: row.action,
            result: row.result,
            subject_id: row.subject,
            door: row.door,
            method: row.method,
            liveness: row.liveness,
            detail: row.detail,
        }
    }

    fn names_of_subject(&self, row: &EventRow) -> Option<(Name, Labels)> {
        let collection = self.collections.find(row.collection.as_ref()?)?;
        let id = SubjectId::stored(row.subject.as_ref()?).ok()?;
        let people = collection.people();
        Some((people.name(id)?, people.labels(id)))
    }
}
