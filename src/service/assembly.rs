//! Builds the service's parts, and hands each what it needs.

use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::Service;
use super::audit::{Audit, Feed};
use super::checks::Checks;
use super::collections::Collections;
use super::config::Config;
use super::database::Database;
use super::delivery::{Delivery, Webhooks};
use super::doors::{Cameras, Doors, Mqtt, Outputs, Relays, Visits};
use super::enrolment::{Enrolments, Refusals};
use super::events::EventLog;
use super::keys::Keys;
use super::lockouts::Lockouts;
use super::memory::Memory;
use super::metrics::Metrics;
use super::models::Models;
use super::recognition::{Pictures, Recognition};
use super::subjects::Subjects;
use super::training::Training;
use super::work::{Budget, Workers};

/// The faces of this many visits may wait to be stored.
const FACES_WAITING: usize = 256;

impl Service {
    pub(super) fn assemble(config: Config, database: Arc<Database>, memory: Memory, events: Arc<EventLog>) -> Self {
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
        let enrolments = Arc::new(Enrolments {
            database: database.clone(),
            collections: registry.clone(),
            keyring: keyring.clone(),
            events: events.clone(),
            workers: workers.clone(),
            metrics: metrics.clone(),
            site: memory.doors.clone(),
            clock: clock.clone(),
            refusals: Refusals::new(clock.clone()),
        });
        let mqtt = Arc::new(Mqtt::new(memory.doors.clone(), clock.clone()));
        let relays = Arc::new(Relays::new(memory.doors.clone(), events.clone(), mqtt.clone(), clock.clone()));
        let outputs = Arc::new(Outputs { events: events.clone(), mqtt, relays, clock: clock.clone() });
        let (faces, visit_faces) = mpsc::channel(FACES_WAITING);
        let visits =
            Arc::new(Visits::new(memory.doors.clone(), memory.lockouts.clone(), outputs.clone(), faces, clock.clone()));
        let cameras = Arc::new(Cameras {
            database: database.clone(),
            table: memory.doors.clone(),
            collections: registry.clone(),
            workers: workers.clone(),
            visits: visits.clone(),
            outputs: outputs.clone(),
            metrics: metrics.clone(),
            latest: Default::default(),
        });
        Self {
            keys: Keys {
                doors: memory.doors.clone(),
                database: database.clone(),
                keyring: keyring.clone(),
                collections: registry.clone(),
                clock: clock.clone(),
            },
            recognition: Arc::new(Recognition {
                collections: registry.clone(),
                keyring: keyring.clone(),
                lockouts: lockouts.clone(),
                doors: memory.doors.clone(),
                visits: visits.clone(),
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
            doors: Doors {
                database: database.clone(),
                table: memory.doors.clone(),
                collections: registry.clone(),
                outputs,
                cameras,
            },
            checks: Arc::new(Checks {
                database: database.clone(),
                collections: registry.clone(),
                keyring: keyring.clone(),
                site: memory.doors.clone(),
                enrolments: enrolments.clone(),
                lockouts: lockouts.clone(),
                workers,
                clock: clock.clone(),
                running: Default::default(),
            }),
            subjects: Subjects {
                site: memory.doors,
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
            enrolments,
            visits,
            visit_faces: visit_faces.into(),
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
