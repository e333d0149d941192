//! Reads the audit trail, as pages and as a stream of events.

mod entries;
mod failing;
mod feed;

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt, stream};

pub use entries::{DayOfEntries, Grouping};
pub use failing::Failing;
pub use feed::{Event, Feed, Published};

use super::clock::{Clock, millis};
use super::database::Database;
use super::error::{Error, Result};
use super::events::{EventKind, EventLog};
use super::memory::{Caller, Keyring, Registry};
use crate::store::changes::Change;
use crate::store::events::{self, EventRow, Filter};
use crate::store::keys;

/// How long a reader waits for the latest decisions to be stored. What is on disk is worth reading without them.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);

pub struct Audit {
    pub(super) database: Arc<Database>,
    pub(super) events: Arc<EventLog>,
    pub(super) feed: Arc<Feed>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) collections: Arc<Registry>,
    pub(super) clock: Arc<Clock>,
    pub(super) retention: Duration,
}

impl Audit {
    pub async fn page(&self, caller: &Caller, filter: Filter, limit: usize) -> Result<Vec<EventRow>> {
        let filter = self.within_sight(caller, filter)?;
        tokio::time::timeout(FLUSH_PATIENCE, self.database.flush_events()).await.ok();
        Ok(events::page(&mut self.database.read().await?, &filter, limit).await?)
    }

    pub fn named(&self, row: EventRow) -> Event {
        self.feed.named(row)
    }

    /// Events after `filter.after`, or from now on, until the key ends or the service stops.
    pub async fn stream(
        self: &Arc<Self>,
        caller: Caller,
        filter: Filter,
        kind: Option<EventKind>,
    ) -> Result<impl Stream<Item = Result<Event>> + use<>> {
        let filter = self.within_sight(&caller, filter)?;
        if filter.after.is_none() && kind != Some(EventKind::Door) {
            tokio::time::timeout(FLUSH_PATIENCE, self.database.flush_events()).await.ok();
        }
        let start = filter.after.unwrap_or(i64::MAX).min(self.events.last());
        let audit = self.clone();
        let pages = stream::try_unfold(start, move |after| {
            let audit = audit.clone();
            let caller = caller.clone();
            let filter = filter.clone();
            async move { audit.next_events(&caller, after, &filter, kind).await }
        });
        Ok(pages.map_ok(|events| stream::iter(events.into_iter().map(Ok::<_, Error>))).try_flatten())
    }

    /// The trail holds nothing from before this time.
    pub fn oldest_kept(&self) -> i64 {
        self.clock.settled_now() - millis(self.retention)
    }

    /// Deletes what is older than the retention, a little at a time.
    pub async fn expire(&self) -> Result<()> {
        loop {
            let mut write = self.database.write().await?;
            let oldest = self.oldest_kept();
            let may_be_more = events::expire(&mut write.db, oldest).await;
            // Reading the old end of the trail can show damage, though not that it is gone.
            if may_be_more.is_err() {
                self.database.note_trail(&may_be_more);
            }
            let may_be_more = may_be_more?;
            if keys::forget_revoked_before(&mut write.db, oldest).await? {
                write.changed(Change::Keys);
            }
            write.commit().await?;
            if !may_be_more {
                return Ok(());
            }
        }
    }

    /// With the id to go on from. `None` ends the stream.
    async fn next_events(
        &self,
        caller: &Caller,
        after: i64,
        filter: &Filter,
        kind: Option<EventKind>,
    ) -> Result<Option<(Vec<Event>, i64)>> {
        let Some(page) = self.feed.next_page(after, filter, kind).await? else { return Ok(None) };
        if self.keyring.check_valid(&caller.key).is_err() || self.database.check_current().is_err() {
            return Ok(None);
        }
        Ok(Some((page.events.iter().filter_map(|published| self.feed.deliverable(published)).collect(), page.reached)))
    }

    /// A bound key sees its collection, and not an earlier one of the same name.
    fn within_sight(&self, caller: &Caller, filter: Filter) -> Result<Filter> {
        if caller.collection().is_none() {
            return Ok(filter);
        }
        let own = self.collections.for_caller(caller, filter.collection.as_deref())?;
        Ok(Filter { collection: Some(own.name.clone()), from: filter.from.max(Some(own.created)), ..filter })
    }
}
