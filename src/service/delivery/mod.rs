//! Sends events to webhooks.

mod webhooks;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

pub use webhooks::{WebhookRequest, Webhooks};

use super::audit::Feed;
use super::clock::Clock;
use super::database::Database;
use super::error::Result;
use super::events::EventKind;
use super::memory::{Webhook, WebhookTable};
use super::metrics::Metrics;
use crate::store::webhooks::{self as stored, Lane};
use worker::Worker;

pub struct Delivery {
    pub(super) database: Arc<Database>,
    pub(super) table: Arc<WebhookTable>,
    pub(super) feed: Arc<Feed>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) clock: Arc<Clock>,
    pub(super) unsaved: Mutex<Progress>,
}

/// What the workers have done since it was last stored. No delivery waits for that.
#[derive(Clone, Default)]
pub struct Progress {
    /// By webhook and lane: the id of the last event that was dealt with.
    sent: HashMap<(String, Lane), i64>,
    /// By webhook: what went wrong, and when.
    errors: HashMap<String, (String, i64)>,
}

impl Delivery {
    /// Keeps one worker running for each lane of each webhook. Every replica sends its own door
    /// events, so that those need no database. The leader sends all others.
    pub async fn run(self: Arc<Self>, mut is_leader: watch::Receiver<bool>) {
        let mut table = self.table.subscribe();
        let mut tasks = JoinSet::new();
        let mut workers: HashMap<(String, Lane), AbortHandle> = HashMap::new();
        loop {
            let leads = *is_leader.borrow_and_update();
            let webhooks = table.borrow_and_update().clone();
            let mut wanted = HashMap::new();
            for webhook in webhooks {
                for lane in lanes(&webhook).filter(|&lane| leads || lane == Lane::Doors) {
                    let place = (webhook.row.id.clone(), lane);
                    let start = || tasks.spawn(Worker::new(self.clone(), webhook.clone(), lane).run());
                    let worker = workers.remove(&place).unwrap_or_else(start);
                    wanted.insert(place, worker);
                }
            }
            workers.values().for_each(AbortHandle::abort);
            workers = wanted;
            while tasks.try_join_next().is_some() {}
            tokio::select! {
                _ = table.changed() => {}
                _ = is_leader.changed() => {}
            }
        }
    }

    pub async fn save_progress(&self) -> Result<()> {
        let progress = self.unsaved.lock().clone();
        if progress.sent.is_empty() && progress.errors.is_empty() {
            return Ok(());
        }
        let mut write = self.database.write().await?;
        for ((webhook, lane), sent) in &progress.sent {
            stored::advance(&mut write.db, webhook, *lane, *sent).await?;
        }
        for (webhook, (error, time)) in &progress.errors {
            stored::set_last_error(&mut write.db, webhook, error, *time).await?;
        }
        write.commit().await?;
        let mut unsaved = self.unsaved.lock();
        unsaved.sent.retain(|place, sent| progress.sent.get(place) != Some(sent));
        unsaved.errors.retain(|webhook, error| progress.errors.get(webhook) != Some(error));
        Ok(())
    }
}

fn lanes(webhook: &Webhook) -> impl Iterator<Item = Lane> {
    [Lane::Changes, Lane::Decisions, Lane::Doors, Lane::Notices]
        .into_iter()
        .filter(|&lane| webhook.terms.kinds.contains(&kind_of(lane)))
}

fn kind_of(lane: Lane) -> EventKind {
    match lane {
        Lane::Changes => EventKind::Change,
        Lane::Decisions => EventKind::Decision,
        Lane::Doors => EventKind::Door,
        Lane::Notices => EventKind::Notice,
    }
}
