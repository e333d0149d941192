//! One write at a time, with its entries in the change log and the audit trail.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::memory::Collection;
use super::{Caller, Error, Result, Service, SubjectId, audit};
use crate::store::changes::{self, Change};
use crate::store::events::{self, EventRow};
use crate::store::{Site, Transaction};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// A connection that is lost without a word would otherwise keep the turn until TCP gave up.
const LONGEST_COMMIT: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Writer {
    turn: Arc<Mutex<()>>,
    /// Erased bytes may still be in the database's log.
    pub needs_scrub: AtomicBool,
}

/// While one exists, memory equals the database, and nobody else writes. Dropping it undoes it.
pub struct Write {
    pub db: Transaction,
    pub site: Site,
    service: Arc<Service>,
    changes: Vec<Change>,
    events: Vec<EventRow>,
    erases: bool,
    turn: OwnedMutexGuard<()>,
}

impl Service {
    pub(super) async fn write(self: &Arc<Self>) -> Result<Write> {
        let begin = async {
            if self.check_ready().is_err() {
                self.follow(None).await?;
            }
            let turn = self.writer.turn.clone().lock_owned().await;
            Ok::<_, Error>((turn, self.store.write().await?))
        };
        let waited_too_long = if self.check_ready().is_ok() { Error::Overloaded } else { Error::Offline };
        let (turn, (db, site)) = tokio::time::timeout(LONGEST_WAIT, begin).await.map_err(|_| waited_too_long)??;
        self.follow(Some(site.last_change)).await?;
        Ok(Write { db, site, service: self.clone(), changes: Vec::new(), events: Vec::new(), erases: false, turn })
    }

    /// With the collection as it is once the write has begun.
    pub(super) async fn write_in(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
    ) -> Result<(Write, Arc<Collection>)> {
        let write = self.write_as(caller).await?;
        Ok((write, self.collection(caller, collection)?))
    }

    /// A key may have been revoked while its request was being read.
    pub(super) async fn write_as(self: &Arc<Self>, caller: &Caller) -> Result<Write> {
        let write = self.write().await?;
        self.check_still_valid(caller).map(|()| write)
    }

    pub(super) async fn scrub_if_needed(&self) -> Result<()> {
        if self.writer.needs_scrub.swap(false, Ordering::SeqCst) {
            let outcome = self.store.scrub().await;
            self.writer.needs_scrub.fetch_or(!matches!(outcome, Ok(true)), Ordering::SeqCst);
            outcome?;
        }
        Ok(())
    }
}

impl Write {
    pub fn changed(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub fn changed_subject(&mut self, collection: &str, id: SubjectId) {
        self.changed(Change::Subject { collection: collection.into(), id: id.to_string() });
    }

    /// `caller` is `None` for what the service does by itself.
    pub fn audit(
        &mut self,
        caller: Option<&Caller>,
        action: &str,
        collection: Option<&str>,
        subject: Option<SubjectId>,
    ) {
        self.events.push(audit::row(caller, collection, action, "ok", subject));
    }

    /// Says that this write deletes something whose bytes must not linger.
    pub fn erases(&mut self) {
        self.erases = true;
    }

    /// Returns once the write is on disk and in memory. It finishes even if the caller has gone.
    pub async fn commit(self) -> Result<()> {
        tokio::spawn(self.finish()).await?
    }

    async fn finish(self) -> Result<()> {
        let Self { mut db, mut site, service, changes, events, erases, turn: _turn } = self;
        if erases {
            service.config.folder.expire_backups(Duration::ZERO)?;
        }
        let decisions = service.recorder.take();
        let stored = async {
            let fresh = service.without_repeated_doors(&mut db, &site, &decisions).await?;
            events::append(&mut db, &mut site, [fresh, events].concat()).await?;
            changes::append(&mut db, &mut site, changes).await?;
            Ok::<_, Error>(service.store.commit(db, &site).await?)
        };
        let patience = if service.store.is_shared() { LONGEST_COMMIT } else { Duration::MAX };
        if let Err(error) = tokio::time::timeout(patience, stored).await.unwrap_or(Err(Error::Offline)) {
            service.recorder.put_back(decisions);
            return Err(error);
        }
        service.writer.needs_scrub.fetch_or(erases, Ordering::SeqCst);
        service.follow(None).await
    }
}
