//! Sends one kind of event to one webhook, in order, signed as Standard Webhooks specifies.

use std::sync::Arc;
use std::time::Duration;

use base64_simd::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use tokio::time::sleep;

use super::webhooks::SECRET_PREFIX;
use super::{Delivery, kind_of};
use crate::service::audit::{Event, Published};
use crate::service::clock::millis;
use crate::service::encoding;
use crate::service::error::{Result, report};
use crate::service::events::STALE_AFTER;
use crate::service::memory::Webhook;
use crate::service::outbound::Client;
use crate::store::events::Filter;
use crate::store::webhooks::{self, Lane};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A change is still worth having late, so it is tried more slowly and for longer.
const LONGEST_PAUSE_FOR_CHANGES: Duration = Duration::from_secs(60);
const LIFE_OF_CHANGES: Duration = Duration::from_hours(24);
/// A lane with nothing to send still stores its place after this many ids, so that a restart reads little.
const MOST_IDS_UNSAVED: i64 = 10_000_000;

pub struct Worker {
    delivery: Arc<Delivery>,
    webhook: Arc<Webhook>,
    lane: Lane,
    client: Client,
    /// The id of the last event that was dealt with, and the same as it was last handed over for storing.
    after: i64,
    noted: i64,
}

impl Worker {
    pub fn new(delivery: Arc<Delivery>, webhook: Arc<Webhook>, lane: Lane) -> Self {
        let after = webhook.row.last_sent(lane);
        Self { client: Client::trusting(webhook.terms.ca.as_deref()), delivery, webhook, lane, after, noted: after }
    }

    pub async fn run(mut self) {
        while let outcome @ Err(_) = self.deliver_all().await {
            report("delivering events", outcome);
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// Until the service stops.
    async fn deliver_all(&mut self) -> Result<()> {
        if self.lane != Lane::Doors {
            // The last leader has gone on since this replica read the webhook.
            let rows = webhooks::all(&mut self.delivery.database.read().await?).await?;
            let stored = rows.iter().find(|row| row.id == self.webhook.row.id).map(|row| row.last_sent(self.lane));
            self.after = self.after.max(stored.unwrap_or(0));
        }
        let filter = Filter { collection: Some(self.webhook.row.collection.clone()), ..Filter::default() };
        while let Some(page) = self.delivery.feed.next_page(self.after, &filter, Some(kind_of(self.lane))).await? {
            for event in &page.events {
                if self.wants(event) {
                    self.deliver(event).await;
                    self.note_place(event.row.seq);
                }
            }
            self.after = page.reached;
            if self.after - self.noted > MOST_IDS_UNSAVED {
                self.note_place(self.after);
            }
        }
        Ok(())
    }

    fn wants(&self, event: &Published) -> bool {
        let keys = &self.webhook.terms.keys;
        event.is_ours && (keys.is_empty() || event.row.key.as_ref().is_some_and(|key| keys.contains(key)))
    }

    fn note_place(&mut self, id: i64) {
        self.noted = id;
        self.delivery.unsaved.lock().sent.insert((self.webhook.row.id.clone(), self.lane), id);
    }

    /// Retries until it is taken, or too old.
    async fn deliver(&self, published: &Published) {
        let Delivery { feed, clock, metrics, unsaved, .. } = &*self.delivery;
        let is_too_old = || match self.lane {
            Lane::Changes | Lane::Notices => clock.settled_now() - published.row.time > millis(LIFE_OF_CHANGES),
            Lane::Decisions | Lane::Doors => clock.elapsed(published.happened) > STALE_AFTER,
        };
        let longest_pause =
            if matches!(self.lane, Lane::Changes | Lane::Notices) { LONGEST_PAUSE_FOR_CHANGES } else { LONGEST_PAUSE };
        let mut pause = FIRST_PAUSE;
        while let Some(event) = feed.deliverable(published).filter(|_| !is_too_old()) {
            let outcome = self.post(&event).await;
            metrics.count_delivery(outcome.is_ok());
            let Err(cause) = outcome else { return };
            tracing::warn!(webhook = self.webhook.row.id, %cause, "an event was not taken");
            unsaved.lock().errors.insert(self.webhook.row.id.clone(), (cause, clock.now()));
            sleep(pause).await;
            pause = longest_pause.min(pause * 2);
        }
    }

    async fn post(&self, event: &Event) -> Result<(), String> {
        let id = format!("msg_{}_{}", self.webhook.row.id, event.id);
        let time = (self.delivery.clock.now() / 1000).to_string();
        let body = encoding::to_json(event);
        let signature =
            signature(&self.webhook.terms.secret, &format!("{id}.{time}.{body}")).ok_or("its secret is damaged")?;
        let headers = [("webhook-id", id), ("webhook-timestamp", time), ("webhook-signature", signature)];
        self.client.post_json(&self.webhook.terms.url, headers.into(), &body).await
    }
}

fn signature(secret: &str, content: &str) -> Option<String> {
    let key = STANDARD.decode_to_vec(secret.trim_start_matches(SECRET_PREFIX)).ok()?;
    let signer = Hmac::<sha2::Sha256>::new_from_slice(&key).ok()?;
    Some(format!("v1,{}", STANDARD.encode_to_string(signer.chain_update(content).finalize().into_bytes())))
}
