//! What the service does unasked.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use super::Service;
use super::error::{Error, Result, report};

const TICK: Duration = Duration::from_millis(250);
/// Also how a change made on the host reaches a running service.
const POLL: Duration = Duration::from_millis(150);
const TIDY: Duration = Duration::from_secs(30);
const BACKUP_LIFE: Duration = Duration::from_hours(24 * 7);
/// A connection that only listens cannot tell that it is lost, so it is made again this often.
const LISTENER_LIFE: Duration = Duration::from_mins(5);
/// Well within the time after which the database gives the lead to another replica.
const LEADER_PATIENCE: Duration = Duration::from_secs(4);

pub fn start(service: &Arc<Service>) {
    let wake = Arc::new(Notify::new());
    let (leadership, is_leader) = watch::channel(!service.database.store().is_shared());
    spawn(service, listen(service.clone(), wake.clone()));
    spawn(service, follow(service.clone(), wake));
    spawn(service, flush(service.clone()));
    spawn(service, save(service.clone()));
    spawn(service, scrub(service.clone()));
    spawn(service, tidy_often(service.clone()));
    spawn(service, seek_lead(service.clone(), leadership));
    spawn(service, service.delivery.clone().run(is_leader.clone()));
    spawn(service, service.doors.cameras.clone().run(is_leader.clone()));
    spawn(service, service.doors.outputs.relays.clone().run(is_leader.clone()));
    // It outlasts the others, so that doors can be locked through it when the service stops.
    tokio::spawn(service.doors.outputs.mqtt.clone().run());
    spawn(service, end_visits(service.clone()));
    spawn(service, take_faces(service.clone()));
    spawn(service, train(service.clone(), is_leader.clone()));
    spawn(service, erase(service.clone(), is_leader));
}

/// Stores all that is only in memory.
pub async fn save_everything(service: &Service) -> Result<()> {
    service.database.flush_events().await?;
    service.lockouts.save().await?;
    service.delivery.save_progress().await?;
    service.keys.tidy().await
}

fn spawn(service: &Service, chore: impl Future<Output = ()> + Send + 'static) {
    let mut stopping = service.stopping.subscribe();
    tokio::spawn(async move {
        tokio::select! {
            () = chore => {}
            _ = stopping.wait_for(|&is_stopping| is_stopping) => {}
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
        if let Ok(outcome) = timeout(LISTENER_LIFE, service.database.store().listen(|| wake.notify_one())).await {
            pace("listening for changes", outcome.map_err(Error::from)).await;
        }
    }
}

async fn follow(service: Arc<Service>, wake: Arc<Notify>) {
    loop {
        timeout(POLL, wake.notified()).await.ok();
        pace("following changes", service.database.follow().await).await;
    }
}

async fn flush(service: Arc<Service>) {
    loop {
        timeout(TICK, service.events.write_is_urgent()).await.ok();
        pace("writing the audit trail", service.database.flush_events().await).await;
    }
}

async fn save(service: Arc<Service>) {
    loop {
        sleep(TICK).await;
        pace("storing lockouts", service.lockouts.save().await).await;
        pace("storing what was delivered", service.delivery.save_progress().await).await;
    }
}

async fn end_visits(service: Arc<Service>) {
    loop {
        sleep(TICK).await;
        let visits = service.visits.clone();
        tokio::task::spawn_blocking(move || visits.tidy()).await.ok();
    }
}

async fn take_faces(service: Arc<Service>) {
    let mut faces = service.visit_faces.lock().await;
    while let Some(face) = faces.recv().await {
        pace("keeping a visit's face", service.enrolments.take_face(face).await).await;
    }
}

async fn scrub(service: Arc<Service>) {
    loop {
        sleep(TICK).await;
        pace("clearing erased data", service.database.scrub_if_needed().await).await;
    }
}

async fn tidy_often(service: Arc<Service>) {
    let clock = &service.config.clock;
    let mut last = None;
    loop {
        sleep(TICK).await;
        if last.is_none_or(|last| clock.elapsed(last) >= TIDY) {
            last = Some(clock.moment());
            report("tidying", tidy(&service).await);
        }
    }
}

/// Forgets what has run out.
async fn tidy(service: &Service) -> Result<()> {
    let folder = &service.config.folder;
    let now = SystemTime::UNIX_EPOCH + Duration::from_millis(service.config.clock.settled_now().max(0) as u64);
    folder.remove_automatic_backups(now.checked_sub(BACKUP_LIFE))?;
    folder.remove_abandoned_scratch()?;
    service.keys.tidy().await?;
    service.checks.tidy().await?;
    service.lockouts.forget_quiet().await?;
    service.enrolments.forget_old_visits().await?;
    service.audit.expire().await?;
    if !service.database.store().is_shared() {
        folder.keep_reserve();
    }
    Ok(())
}

/// Of several replicas, one at a time trains, erases, and delivers all but door events.
async fn seek_lead(service: Arc<Service>, leadership: watch::Sender<bool>) {
    loop {
        let is_leader = timeout(LEADER_PATIENCE, service.database.store().is_leader()).await.unwrap_or(false);
        if is_leader != *leadership.borrow() {
            leadership.send_replace(is_leader);
        }
        sleep(TICK).await;
    }
}

async fn train(service: Arc<Service>, is_leader: watch::Receiver<bool>) {
    let mut running = None;
    loop {
        sleep(TICK).await;
        if *is_leader.borrow() {
            pace("attending to training", service.training.attend(&mut running).await).await;
        } else {
            running = None;
        }
    }
}

async fn erase(service: Arc<Service>, is_leader: watch::Receiver<bool>) {
    loop {
        sleep(TICK).await;
        if *is_leader.borrow() {
            pace("erasing expired subjects", service.subjects.erase_expired().await).await;
            pace("erasing a collection", service.collections.finish_deletions().await).await;
            pace("settling a change of model", service.collections.settle_vectors().await).await;
        }
    }
}
