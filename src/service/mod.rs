//! Enroll, identify, verify, retrain and erase: the only place that joins the store to the mathematics.
//!
//! [`Service`] only builds its parts and hands each what it needs. Imports point down this list:
//!
//! - what callers ask for: `training`, `enrolment`, `collections`, `recognition`, `subjects`, `models`,
//!   `delivery`, `audit`, `keys`, `lockouts` and `doors`;
//! - `database`, which keeps memory and the store in step, and `work`, which shares out the processor;
//! - the state in `memory` and `events`;
//! - `clock`, `names`, `error` and the other single files.

pub mod audit;
mod chores;
pub mod clock;
pub mod collections;
mod config;
mod database;
pub mod delivery;
mod doors;
mod encoding;
pub mod enrolment;
mod error;
mod events;
pub mod keys;
mod lockouts;
mod memory;
mod metrics;
pub mod models;
mod names;
mod reason;
pub mod recognition;
pub mod subjects;
pub mod training;
mod work;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

pub use config::{Config, ModelName, Networks};
pub use error::{Error, Resource, Result};
pub use events::EventKind;
pub use memory::{Caller, Key, Role, Terms, Webhook};
pub use names::Name;
pub use reason::Reason;
pub use work::{Lease, lower_priority_of_parallel_work};

use crate::store;
use audit::{Audit, Feed};
use collections::Collections;
use database::Database;
use delivery::{Delivery, Webhooks};
use doors::Doors;
use enrolment::{Enrolments, Refusals};
use events::EventLog;
use keys::Keys;
use lockouts::Lockouts;
use memory::{Keyring, LockoutTable, Memory, Registry};
use metrics::Metrics;
use models::Models;
use recognition::{Pictures, Recognition};
use subjects::Subjects;
use training::Training;
use work::{Budget, Workers};

/// More ids than a process that was killed can have published and not stored.
const IDS_SKIPPED_AT_START: i64 = 1_000_000;
/// A start this long after the latest event may be a clock that is wrong.
const ORDINARY_DOWNTIME: Duration = Duration::from_hours(24);

pub struct Service {
    pub keys: Keys,
    pub recognition: Arc<Recognition>,
    pub pictures: Pictures,
    pub enrolments: Enrolments,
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
        };
        let events = Arc::new(EventLog::new(clock.clone()));
        let database = Arc::new(Database::open(&config, memory.clone(), events.clone()).await?);
        let service = Arc::new(Self::assemble(config, database, memory, events));
        *service.folder_lock.lock() = folder_lock;
        service.resume_events().await?;
        service.collections.ensure_default().await?;
        service.keys.ensure_first_key(&service.config).await?;
        chores::start(&service);
        Ok(service)
    }

    /// Whether doors can rely on this process.
    pub fn check_ready(&self) -> Result<()> {
        self.database.check_ready()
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

    fn assemble(config: Config, database: Arc<Database>, memory: Memory, events: Arc<EventLog>) -> Self {
        let clock = config.clock.clone();
        let keyring = memory.keys;
        let registry = memory.collections;
        let workers = Arc::new(Workers::new());
        let metrics = Arc::new(Metrics::new(events.lost()));
        let stopping = watch::Sender::new(false);
        let lockouts = Arc::new(Lockouts {
            database: database.clone(),
            table: memory.lockouts.clone(),
            clock: clock.clone(),
            saving: Default::default(),
        });
        let models = Arc::new(Models {
            database: database.clone(),
            collections: registry.clone(),
            workers: workers.clone(),
            networks: config.networks.clone(),
            preferred: config.model,
            fetching: Default::default(),
        });
        let collections = Arc::new(Collections {
            database: database.clone(),
            registry: registry.clone(),
            models: models.clone(),
            workers: workers.clone(),
        });
        let feed = Arc::new(Feed {
            database: database.clone(),
            events: events.clone(),
            keyring: keyring.clone(),
            collections: registry.clone(),
            clock: clock.clone(),
            stopping: stopping.subscribe(),
        });
        Self {
            keys: Keys {
                database: database.clone(),
                keyring: keyring.clone(),
                collections: registry.clone(),
                clock: clock.clone(),
            },
            recognition: Arc::new(Recognition {
                collections: registry.clone(),
                keyring: keyring.clone(),
                lockouts: lockouts.clone(),
                doors: Doors::new(events.clone(), clock.clone()),
                events: events.clone(),
                workers: workers.clone(),
                metrics: metrics.clone(),
                clock: clock.clone(),
            }),
            pictures: Pictures {
                collections: registry.clone(),
                events: events.clone(),
                workers: workers.clone(),
                metrics: metrics.clone(),
            },
            enrolments: Enrolments {
                database: database.clone(),
                collections: registry.clone(),
                keyring: keyring.clone(),
                events: events.clone(),
                workers,
                metrics: metrics.clone(),
                refusals: Refusals::new(clock.clone()),
            },
            subjects: Subjects {
                database: database.clone(),
                collections: registry.clone(),
                lockouts: memory.lockouts,
                events: events.clone(),
                clock: clock.clone(),
            },
            training: Arc::new(Training {
                database: database.clone(),
                registry: registry.clone(),
                collections: collections.clone(),
                models: models.clone(),
            }),
            audit: Arc::new(Audit {
                database: database.clone(),
                events: events.clone(),
                feed: feed.clone(),
                keyring: keyring.clone(),
                collections: registry.clone(),
                clock: clock.clone(),
                retention: config.audit_retention,
            }),
            webhooks: Webhooks { database: database.clone(), events: events.clone(), keyring },
            delivery: Arc::new(Delivery {
                database: database.clone(),
                table: memory.webhooks,
                feed,
                metrics: metrics.clone(),
                clock,
                unsaved: Default::default(),
            }),
            lockouts,
            collections,
            models,
            metrics,
            budget: Budget::default(),
            config,
            database,
            registry,
            events,
            stopping,
            folder_lock: Default::default(),
        }
    }
}
