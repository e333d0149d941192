//! One write, with its entries in the change log and the audit trail.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;

use super::{Database, Prepared};
use crate::service::clock::millis;
use crate::service::error::Result;
use crate::service::events::{Entry, Waiting, is_same_event, is_same_visit};
use crate::service::memory::Caller;
use crate::service::names::SubjectId;
use crate::store::changes::{self, Change};
use crate::store::events::{self, EventRow};
use crate::store::{self, Db, Site};

/// Behind a load balancer, two replicas may each see part of a visit, and announce it this close together.
const SAME_VISIT: Duration = Duration::from_secs(5);

/// While one exists, memory equals the database, and nobody else writes. Dropping it undoes it.
pub struct Write {
    pub db: Db,
    site: Site,
    database: Arc<Database>,
    /// The key that asked for it.
    key: Option<String>,
    changes: Vec<Change>,
    events: Vec<EventRow>,
    prepared: Option<Prepared>,
    erases: bool,
    turn: OwnedMutexGuard<()>,
}

impl Write {
    pub(super) fn new(database: Arc<Database>, db: Db, site: Site, turn: OwnedMutexGuard<()>) -> Self {
        Self {
            db,
            site,
            database,
            key: None,
            changes: Vec::new(),
            events: Vec::new(),
            prepared: None,
            erases: false,
            turn,
        }
    }

    pub(super) fn by(self, caller: &Caller) -> Self {
        Self { key: Some(caller.key.id.clone()), ..self }
    }

    /// The time of day.
    pub fn now(&self) -> i64 {
        self.database.clock.now()
    }

    pub fn changed(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub fn changed_subject(&mut self, collection: &str, id: SubjectId) {
        self.changed(Change::Subject { collection: collection.into(), id: id.to_string() });
    }

    /// Adds a row to the audit trail, under the key that asked for this write.
    pub fn audit(&mut self, entry: Entry) {
        self.events.push(Entry { key: self.key.as_deref(), ..entry }.into_row(self.database.clock.now()));
    }

    /// Says that this write deletes something whose bytes must not linger.
    pub fn erases(&mut self) {
        self.erases = true;
    }

    /// Hands over the gallery for a change of model, so that it need not be built while others wait.
    pub fn with_gallery(&mut self, prepared: Prepared) {
        self.prepared = Some(prepared);
    }

    /// Leaves this many event ids unused.
    pub fn skip_event_ids(&mut self, count: i64) {
        self.site.last_event += count;
    }

    /// Returns once the write is on disk and in memory. It finishes even if the caller has gone.
    pub async fn commit(self) -> Result<()> {
        tokio::spawn(self.finish()).await?
    }

    async fn finish(self) -> Result<()> {
        let Self { mut db, mut site, database, changes, events, prepared, erases, turn: _turn, .. } = self;
        if erases {
            database.folder.remove_automatic_backups(None)?;
            database.folder.remove_abandoned_scratch()?;
        }
        database.follower.offer(prepared);
        let waiting = database.events.take_waiting();
        let stored = async {
            if !(waiting.doors.is_empty() && waiting.others.is_empty() && events.is_empty()) {
                let appended = append_events(&database, &mut db, &mut site, waiting.clone(), events).await;
                database.note_trail(&appended);
                appended?;
            }
            changes::append(&mut db, &mut site, changes).await?;
            database.store.commit(db, &site).await
        };
        if let Err(error) = stored.await {
            database.follower.offer(None);
            database.events.put_back(waiting);
            return Err(error.into());
        }
        if erases {
            database.needs_scrub.store(true, Ordering::SeqCst);
        }
        let followed = database.follow().await;
        database.follower.offer(None);
        followed
    }
}

async fn append_events(
    database: &Database,
    db: &mut Db,
    site: &mut Site,
    waiting: Waiting,
    changes: Vec<EventRow>,
) -> store::Result<()> {
    let mut numbered = Vec::new();
    let mut unnumbered = Vec::new();
    for door in waiting.doors {
        if database.store.is_shared() && is_announced(db, &door).await? {
            continue;
        }
        match events::find(db, door.seq).await? {
            None => numbered.push(door),
            // A commit that seemed to fail had gone through.
            Some(other) if is_same_event(&other, &door) => {}
            // Another replica took the same id at the same time.
            Some(_) => unnumbered.push(door),
        }
    }
    site.last_event = database.events.start_of_write(site.last_event);
    for row in unnumbered.into_iter().chain(waiting.others).chain(changes) {
        site.last_event += 1;
        numbered.push(EventRow { seq: site.last_event, ..row });
    }
    events::insert(db, numbered).await
}

async fn is_announced(db: &mut Db, door: &EventRow) -> store::Result<bool> {
    let is_same = |other: &EventRow| is_same_visit(other, door) && other.time < door.time + millis(SAME_VISIT);
    Ok(events::doors_since(db, door.time - millis(SAME_VISIT)).await?.iter().any(is_same))
}
