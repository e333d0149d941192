//! Enroll, identify, verify, retrain and erase: the only place that joins the store to the mathematics.
//!
//! [`Service`] only builds its parts and hands each what it needs. Imports point down this list:
//!
//! - what callers ask for: `checks`, `training`, `enrolment`, `collections`, `recognition`, `subjects`, `models`,
//!   `delivery`, `audit`, `keys`, `lockouts` and `doors`;
//! - `database`, which keeps memory and the store in step, and `work`, which shares out the processor;
//! - the state in `memory` and `events`;
//! - `clock`, `names`, `error` and the other single files.

mod address;
mod assembly;
pub mod audit;
pub mod checks;
mod chores;
pub mod clock;
pub mod collections;
mod config;
mod database;
pub mod delivery;
pub mod doors;
mod encoding;
pub mod enrolment;
mod error;
mod events;
mod failures;
mod folding;
mod hint;
pub mod keys;
mod ladder;
mod lockouts;
mod memory;
mod metrics;
pub mod models;
mod names;
mod outbound;
mod reason;
pub mod recognition;
mod replay;
pub mod subjects;
pub mod training;
mod when;
mod work;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

pub use config::{AUDIT_DAYS, Config, ModelName, Networks};
pub use error::{Error, Resource, Result};
pub use events::EventKind;
pub use hint::Hint;
pub use memory::{Broker, Caller, DoorState, Key, Needs, Period, Relay, RevokedKey, Role, Terms, Webhook};
pub use names::Name;
pub use reason::{Bar, Reason};
pub use when::When;
pub use work::{Lease, lower_priority_of_parallel_work};

use crate::store;
use audit::Audit;
use checks::Checks;
use collections::Collections;
use database::Database;
use delivery::{Delivery, Webhooks};
use doors::{Doors, VisitFace, Visits};
use enrolment::Enrolments;
use events::EventLog;
use keys::Keys;
use lockouts::Lockouts;
use memory::{Keyring, LockoutTable, Memory, Registry};
use metrics::Metrics;
use models::Models;
use recognition::{Pictures, Recognition};
use subjects::Subjects;
use training::Training;
use work::Budget;

/// More ids than a process that was killed can have published and not stored.
const IDS_SKIPPED_AT_START: i64 = 1_000_000;
/// A start this long after the latest event may be a clock that is wrong.
const ORDINARY_DOWNTIME: Duration = Duration::from_hours(24);

pub struct Service {
    pub keys: Keys,
    pub recognition: Arc<Recognition>,
    pub pictures: Pictures,
    pub enrolments: Arc<Enrolments>,
    pub doors: Doors,
    pub checks: Arc<Checks>,
    pub subjects: Subjects,
    pub lockouts: Arc<Lockouts>,
    pub collections: Arc<Collections>,
    pub models: Arc<Models>,
    pub training: Arc<Training>,
    pub audit: Arc<Audit>,
    pub webhooks: Webhooks,
    pub metrics: Arc<Metrics>,
    pub budget: Budget,
    pub config: Config,
    database: Arc<Database>,
    registry: Arc<Registry>,
    events: Arc<EventLog>,
    delivery: Arc<Delivery>,
    visits: Arc<Visits>,
    visit_faces: tokio::sync::Mutex<mpsc::Receiver<VisitFace>>,
    stopping: watch::Sender<bool>,
    folder_lock: parking_lot::Mutex<Option<std::fs::File>>,
}

impl Service {
    /// Opens the database, loads every gallery, and starts the chores.
    pub async fn start(config: Config) -> Result<Arc<Self>> {
        config.admin_key.as_deref().map(keys::check_supplied).transpose()?;
        let folder_lock = config.database_url.is_none().then(|| config.folder.lock()).transpose()?;
        let clock = &config.clock;
        let memory = Memory {
            keys: Arc::new(Keyring::new(clock.clone())),
            collections: Arc::default(),
            lockouts: Arc::new(LockoutTable::new(config.lockout_after, clock.clone())),
            webhooks: Arc::default(),
            doors: Arc::default(),
        };
        let events = Arc::new(EventLog::new(clock.clone()));
        let database = Arc::new(Database::open(&config, memory.clone(), events.clone()).await?);
        let service = Arc::new(Self::assemble(config, database, memory, events));
        *service.folder_lock.lock() = folder_lock;
        service.resume_events().await?;
        service.collections.ensure_default().await?;
        service.keys.ensure_first_key(&service.config).await?;
        // On a full disk doors must still open, and only cards and checks need it.
        error::report("making the site's secret", service.doors.ensure_secret().await);
        chores::start(&service);
        Ok(service)
    }

    /// Whether doors can rely on this process.
    pub fn check_ready(&self) -> Result<()> {
        self.database.check_ready()
    }

    /// That of the site's clock and calendar.
    pub fn zone(&self) -> jiff::tz::TimeZone {
        self.doors.table.site().zone()
    }

    /// In the OpenMetrics text format.
    pub fn metrics_text(&self) -> String {
        self.metrics.text(&self.registry)
    }

    /// Ends event streams and chores. Requests are still answered.
    pub fn begin_stopping(&self) {
        self.stopping.send_replace(true);
    }

    /// Writes what is still in memory, and lets go of the database.
    pub async fn stop(&self) {
        self.begin_stopping();
        let finish = async {
            self.doors.outputs.relays.lock_all_now().await;
            error::report("writing the last of the audit trail", chores::save_everything(self).await);
            error::report("clearing erased data", self.database.store().scrub().await.map_err(Error::from));
            self.database.store().close().await;
        };
        tokio::time::timeout(Duration::from_secs(10), finish).await.ok();
        self.folder_lock.lock().take();
    }

    /// Goes on from the trail that the last process left.
    async fn resume_events(&self) -> Result<()> {
        let clock = &self.config.clock;
        let latest = store::events::latest(&mut self.database.read().await?).await?;
        let Some(latest) = latest else { return Ok(()) };
        clock.doubt_beyond(latest.time + clock::millis(ORDINARY_DOWNTIME));
        let skip_ids = async {
            let mut write = self.database.write().await?;
            write.skip_event_ids(IDS_SKIPPED_AT_START);
            write.commit().await
        };
        match skip_ids.await {
            // Doors must open all the same. The time in microseconds is beyond any id so far, and grows.
            Err(Error::Store(store::Error::Full)) => self.events.skip_to(1000 * clock.now()),
            outcome => outcome?,
        }
        Ok(())
    }
}
