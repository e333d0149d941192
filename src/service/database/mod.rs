//! Keeps memory and the database in step.
//!
//! The database is the truth. A write commits there, with entries in the change log, and memory
//! then follows that log, exactly as it does for a write on another replica.

mod follower;
mod loading;
mod write;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use follower::Prepared;
pub use loading::{load_model, staged_people};
pub use write::Write;

use super::clock::Clock;
use super::config::Config;
use super::error::{Error, Result};
use super::events::EventLog;
use super::memory::{Caller, Collection, Memory};
use crate::store::{self, Db, Folder, Store};
use follower::Follower;

const LONGEST_WAIT_TO_WRITE: Duration = Duration::from_secs(20);

pub struct Database {
    store: Arc<Store>,
    memory: Memory,
    follower: Follower,
    events: Arc<EventLog>,
    clock: Arc<Clock>,
    folder: Folder,
    offline_grace: Duration,
    /// Writers take it in the order that they came, so a long change in short steps holds up no other.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// Erased bytes may still be in the database's log.
    needs_scrub: AtomicBool,
    /// Whether the audit trail could not be written, for a cause that will not pass.
    is_damaged: AtomicBool,
}

impl Database {
    /// Loads every gallery.
    pub async fn open(config: &Config, memory: Memory, events: Arc<EventLog>) -> Result<Self> {
        let store = Arc::new(Store::open(config.location(), &config.folder).await?);
        let follower = Follower::new(store.clone(), memory.clone(), events.clone(), config.clock.clone());
        follower.catch_up(None).await?;
        Ok(Self {
            store,
            memory,
            follower,
            events,
            clock: config.clock.clone(),
            folder: config.folder.clone(),
            offline_grace: config.offline_grace,
            turn: Arc::default(),
            // A process may have been killed between an erasure and its scrub.
            needs_scrub: AtomicBool::new(true),
            is_damaged: AtomicBool::new(false),
        })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub async fn read(&self) -> Result<Db> {
        Ok(self.store.read().await?)
    }

    /// A replica that has long been cut off may not know that somebody was removed.
    pub fn check_current(&self) -> Result<()> {
        if self.store.is_shared() && self.follower.age() > self.offline_grace {
            return Err(Error::Offline);
        }
        Ok(())
    }

    /// How long ago memory was last known to equal the database.
    pub fn age(&self) -> Duration {
        self.follower.age()
    }

    /// Also fails while the database is damaged. Doors still open then, but nothing is recorded.
    pub fn check_ready(&self) -> Result<()> {
        self.check_current()?;
        if self.is_damaged.load(Ordering::SeqCst) { Err(Error::Damaged) } else { Ok(()) }
    }

    /// Applies what other processes have written.
    pub async fn follow(&self) -> Result<()> {
        self.follower.catch_up(None).await
    }

    /// A write that the service makes by itself.
    pub async fn write(self: &Arc<Self>) -> Result<Write> {
        let begin = async {
            let turn = self.turn.clone().lock_owned().await;
            // Before the site's row is locked, which would hold up every other replica for as long as this takes.
            if self.store.is_shared() && self.follower.is_busy() {
                self.follow().await?;
            }
            Ok::<_, Error>((turn, self.store.write().await?))
        };
        let waited_too_long = |_| self.check_current().err().unwrap_or(Error::Overloaded);
        let (turn, (db, site)) =
            tokio::time::timeout(LONGEST_WAIT_TO_WRITE, begin).await.map_err(waited_too_long)??;
        self.follower.catch_up(Some(site.last_change)).await?;
        Ok(Write::new(self.clone(), db, site, turn))
    }

    /// A write for a caller, whose key may have been revoked while its request was being read.
    pub async fn write_as(self: &Arc<Self>, caller: &Caller) -> Result<Write> {
        let write = self.write().await?;
        self.memory.keys.check_valid(&caller.key)?;
        Ok(write.by(caller))
    }

    /// The same, with the collection as it is once the write has begun.
    pub async fn write_in(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
    ) -> Result<(Write, Arc<Collection>)> {
        let write = self.write_as(caller).await?;
        Ok((write, self.memory.collections.for_caller(caller, collection)?))
    }

    /// Stores the audit rows that are waiting.
    pub async fn flush_events(self: &Arc<Self>) -> Result<()> {
        if self.events.has_waiting() { self.write().await?.commit().await } else { Ok(()) }
    }

    pub async fn scrub_if_needed(&self) -> Result<()> {
        if !self.needs_scrub.swap(false, Ordering::SeqCst) {
            return Ok(());
        }
        let is_done = self.store.scrub().await;
        if !matches!(is_done, Ok(true)) {
            self.needs_scrub.store(true, Ordering::SeqCst);
        }
        Ok(is_done.map(drop)?)
    }

    /// Takes note of how some work on the audit trail ended, for [`Database::check_ready`].
    pub fn note_trail<T>(&self, outcome: &store::Result<T>) {
        match outcome {
            Ok(_) => self.is_damaged.store(false, Ordering::SeqCst),
            Err(store::Error::Failed(_)) => self.is_damaged.store(true, Ordering::SeqCst),
            Err(_) => {}
        }
    }
}
