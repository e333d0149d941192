//! Enroll, identify, verify, retrain and erase: the only place that joins the store to the mathematics.
//!
//! The database is the truth. A write commits there, with entries in the change log, and memory
//! then follows that log, exactly as it does for a write on another replica.

mod access;
mod audit;
mod caller;
mod chores;
mod collection_model;
mod collections;
mod delivery;
mod door;
mod encoding;
mod enrol;
mod error;
mod follow;
mod keys;
mod lockout;
mod memory;
mod metrics;
mod models;
mod names;
mod probe;
mod recognise;
mod retrain;
mod samples;
mod study;
mod subjects;
mod trainer;
mod validation;
mod webhooks;
mod workers;
mod write;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

pub use access::Access;
pub use audit::{Event, EventKind};
pub use caller::{Caller, Key, Role, Terms};
pub use collections::{CollectionReport, CollectionSummary, SettingsChange};
pub use enrol::{Enrolled, Enrolment};
pub use error::{Error, Result};
pub use keys::{MIN_KEY_LENGTH, replace_first_key};
pub use memory::Settings;
pub use metrics::Metrics;
pub use models::{ModelFacts, ModelSummary};
pub use names::{Name, SubjectId};
pub use probe::{Probe, Vector};
pub use recognise::{Decision, Reason};
pub use retrain::{Adopt, Job, JobState, Validation};
pub use samples::{MAX_SAMPLES, Sample};
pub use study::{Detection, Projection};
pub use subjects::{Subject, SubjectChange, SubjectExport};
pub use webhooks::{Webhook, WebhookTerms};

use crate::store::{Folder, Location, Store};

#[derive(Clone)]
pub struct Config {
    pub folder: Folder,
    /// PostgreSQL, in place of SQLite in the folder.
    pub database_url: Option<String>,
    pub admin_key: Option<String>,
    /// Failed verifications in a row; 0 turns lockout off.
    pub lockout_after: u32,
    pub audit_retention: Duration,
    /// How long doors keep working from memory while the database cannot be reached.
    pub offline_grace: Duration,
}

impl Config {
    pub fn new(folder: Folder) -> Self {
        let (audit_retention, offline_grace) = (Duration::from_hours(24 * 30), Duration::from_secs(60));
        Self { folder, database_url: None, admin_key: None, lockout_after: 5, audit_retention, offline_grace }
    }

    pub fn location(&self) -> Location {
        self.database_url.clone().map_or_else(|| Location::Sqlite(self.folder.clone()), Location::Postgres)
    }
}

pub struct Service {
    config: Config,
    store: Store,
    memory: memory::Memory,
    follower: follow::Follower,
    writer: write::Writer,
    workers: workers::Workers,
    recorder: audit::Recorder,
    visits: door::Visits,
    metrics: Metrics,
    stopping: watch::Sender<bool>,
    folder_lock: parking_lot::Mutex<Option<std::fs::File>>,
}

impl Service {
    /// Opens the database, loads every gallery, and starts the chores.
    pub async fn start(config: Config) -> Result<Arc<Self>> {
        if config.admin_key.as_deref().is_some_and(|key| !keys::is_acceptable(key)) {
            return Err(Error::invalid(format!(
                "the admin key must be at least {MIN_KEY_LENGTH} characters of printable ASCII"
            )));
        }
        let folder_lock = config.database_url.is_none().then(|| config.folder.lock()).transpose()?;
        let service = Arc::new(Self {
            store: Store::open(config.location(), &config.folder).await?,
            memory: Default::default(),
            follower: Default::default(),
            writer: Default::default(),
            workers: workers::Workers::new(),
            recorder: Default::default(),
            visits: Default::default(),
            metrics: Metrics::new(),
            stopping: watch::Sender::new(false),
            folder_lock: folder_lock.into(),
            config,
        });
        // Before the write, which would hold up every other replica for as long as this takes.
        service.follow(None).await?;
        let mut write = service.write().await?;
        service.ensure_default_collection(&mut write).await?;
        service.ensure_first_key(&mut write).await?;
        write.commit().await?;
        chores::start(&service);
        Ok(service)
    }

    /// Ends event streams and chores. Requests are still answered.
    pub fn begin_stopping(&self) {
        self.stopping.send_replace(true);
    }

    /// Writes what is still in memory, and lets go of the database.
    pub async fn stop(self: &Arc<Self>) {
        self.begin_stopping();
        let finish = async {
            chores::report("writing the last of the audit trail", self.tidy().await);
            chores::report("clearing erased data", self.store.scrub().await.map_err(Error::from));
            self.store.close().await;
        };
        tokio::time::timeout(Duration::from_secs(10), finish).await.ok();
        self.folder_lock.lock().take();
    }

    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    async fn stopped(&self) {
        self.stopping.subscribe().wait_for(|&stopping| stopping).await.ok();
    }
}

/// In milliseconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The inverse of [`now`].
pub fn timestamp(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or(jiff::Timestamp::MAX)
}
