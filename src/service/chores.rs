//! What the service does unasked.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

use super::delivery::Couriers;
use super::{Error, Result, Service, lockout, now};
use crate::store::{events, keys, lockouts, subjects};

const TICK: Duration = Duration::from_millis(250);
/// Also how a change made on the host reaches a running service.
const POLL: Duration = Duration::from_millis(150);
const TIDY: Duration = Duration::from_secs(30);
const BACKUP_LIFE: Duration = Duration::from_hours(24 * 7);

pub fn start(service: &Arc<Service>) {
    // A process may have been killed between an erasure and its scrub.
    service.writer.needs_scrub.store(true, Ordering::SeqCst);
    let wake = Arc::new(Notify::new());
    spawn(service, listen(service.clone(), wake.clone()));
    spawn(service, follow(service.clone(), wake));
    spawn(service, flush(service.clone()));
    spawn(service, scrub(service.clone()));
    spawn(service, tidy(service.clone()));
    spawn(service, lead(service.clone()));
}

/// Logs a failure that nobody is waiting to hear of.
pub fn report<T>(doing: &str, outcome: Result<T>) {
    if let Err(cause) = outcome {
        tracing::warn!(%cause, "{doing} failed");
    }
}

fn spawn(service: &Arc<Service>, chore: impl Future<Output = ()> + Send + 'static) {
    let service = service.clone();
    tokio::spawn(async move {
        tokio::select! {
            () = chore => {}
            () = service.stopped() => {}
        }
    });
}

/// Slows down after a failure, so that the log is not flooded.
async fn pace<T>(doing: &str, outcome: Result<T>) {
    if outcome.is_err() {
        report(doing, outcome);
        sleep(Duration::from_secs(1)).await;
    }
}

async fn listen(service: Arc<Service>, wake: Arc<Notify>) {
    loop {
        pace("listening for changes", service.store.listen(|| wake.notify_one()).await.map_err(Error::from)).await;
    }
}

async fn follow(service: Arc<Service>, wake: Arc<Notify>) {
    loop {
        tokio::time::timeout(POLL, wake.notified()).await.ok();
        pace("following changes", service.follow(None).await).await;
    }
}

async fn flush(service: Arc<Service>) {
    loop {
        tokio::time::timeout(TICK, service.recorder.urgent.notified()).await.ok();
        pace("writing the audit trail", service.flush_audit().await).await;
    }
}

async fn scrub(service: Arc<Service>) {
    loop {
        sleep(TICK).await;
        pace("clearing erased data", service.scrub_if_needed().await).await;
    }
}

async fn tidy(service: Arc<Service>) {
    loop {
        sleep(Duration::from_secs(1)).await;
        report("tidying", service.tidy().await);
        sleep(TIDY).await;
    }
}

/// Of several replicas, one at a time purges, delivers and trains.
async fn lead(service: Arc<Service>) {
    let (mut couriers, mut trainer) = (Couriers::default(), None);
    loop {
        sleep(TICK).await;
        if !service.store.is_leader().await {
            (couriers, trainer) = (Couriers::default(), None);
            continue;
        }
        let outcomes = [
            couriers.muster(&service).await,
            service.attend_training(&mut trainer).await,
            service.purge_expired().await,
        ];
        pace("a chore", outcomes.into_iter().collect::<Result<()>>()).await;
    }
}

impl Service {
    /// Stores when keys were last used, and forgets what has run out.
    pub(super) async fn tidy(self: &Arc<Self>) -> Result<()> {
        let quiet_since = now() - lockout::MEMORY_MS;
        self.memory.lockouts.lock().retain(|_, state| state.last_failure >= quiet_since);
        self.config.folder.expire_backups(BACKUP_LIFE)?;
        loop {
            let mut write = self.write().await?;
            for key in self.memory.keys.load_full().values() {
                keys::mark_used(&mut write.db, &key.id, key.last_used().unwrap_or(0)).await?;
            }
            keys::expire_tokens(&mut write.db, now()).await?;
            lockouts::forget_before(&mut write.db, quiet_since).await?;
            let has_more =
                events::expire(&mut write.db, now() - self.config.audit_retention.as_millis() as i64).await?;
            write.commit().await?;
            if !has_more {
                return Ok(());
            }
        }
    }

    async fn purge_expired(self: &Arc<Self>) -> Result<()> {
        if subjects::expired(&mut *self.store.read().await?, now()).await?.is_empty() {
            return Ok(());
        }
        let mut write = self.write().await?;
        for row in subjects::expired(&mut write.db, now()).await? {
            write.erase_subject(None, &row.collection, super::SubjectId::stored(&row.id)?).await?;
        }
        write.commit().await
    }
}
