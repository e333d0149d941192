//! Sends events to webhooks, in order, signed as Standard Webhooks specifies.
//!
//! A webhook keeps only its place in the audit trail, so no queue holds a name.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use base64_simd::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use tokio::task::JoinHandle;

use super::webhooks::SECRET_PREFIX;
use super::{Error, EventKind, Result, Service, Webhook, audit, chores, encoding, now};
use crate::store::events::{EventRow, Filter};
use crate::store::webhooks::{self, Lane};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);
/// A change is given up when it is this old.
const PERSISTENCE_MS: i64 = 86_400_000;

/// The tasks that deliver, one for each lane of each webhook.
#[derive(Default)]
pub struct Couriers(HashMap<(String, Lane), Courier>);

struct Courier(JoinHandle<()>);

impl Drop for Courier {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Couriers {
    /// Starts those that are missing or have failed, and ends those whose webhook is gone.
    pub async fn muster(&mut self, service: &Arc<Service>) -> Result<()> {
        let rows = webhooks::all(&mut *service.store.read().await?).await?;
        self.0.retain(|(id, _), courier| !courier.0.is_finished() && rows.iter().any(|row| row.id == *id));
        for row in rows {
            for (lane, sent) in [
                (Lane::Changes, row.last_change_sent),
                (Lane::Decisions, row.last_decision_sent),
                (Lane::Doors, row.last_door_sent),
            ] {
                if let std::collections::hash_map::Entry::Vacant(place) = self.0.entry((row.id.clone(), lane)) {
                    let deliveries = deliver_all(service.clone(), Webhook::stored(row.clone())?, lane, sent);
                    place
                        .insert(Courier(tokio::spawn(async { chores::report("delivering events", deliveries.await) })));
                }
            }
        }
        Ok(())
    }
}

async fn deliver_all(service: Arc<Service>, webhook: Webhook, lane: Lane, mut after: i64) -> Result<()> {
    let Webhook { terms, .. } = &webhook;
    let kind = match lane {
        Lane::Changes => EventKind::Change,
        Lane::Decisions => EventKind::Decision,
        Lane::Doors => EventKind::Door,
    };
    if !terms.kinds.contains(&kind) {
        return std::future::pending().await;
    }
    let is_from_wanted_key =
        |row: &EventRow| terms.keys.is_empty() || row.key.as_ref().is_some_and(|key| terms.keys.contains(key));
    let filter =
        Filter { collection: Some(webhook.collection.clone()), from: Some(webhook.created), ..Filter::default() };
    let mut stored = after;
    while let Some((rows, reached)) = service.events_after(after, filter.clone()).await? {
        let mut has_sent = false;
        for row in rows.into_iter().filter(|row| EventKind::of(row) == kind && is_from_wanted_key(row)) {
            has_sent |= deliver(&service, &webhook, row).await?;
        }
        after = reached;
        if has_sent || after - stored > 100_000 {
            let mut write = service.write().await?;
            webhooks::advance(&mut write.db, &webhook.id, lane, after).await?;
            write.commit().await?;
            stored = after;
        }
    }
    Ok(())
}

/// Retries until it is taken, too old, or its webhook is deleted.
async fn deliver(service: &Service, webhook: &Webhook, row: EventRow) -> Result<bool> {
    let is_change = EventKind::of(&row) == EventKind::Change;
    let is_too_old = || if is_change { now() - row.time > PERSISTENCE_MS } else { audit::is_stale(&row) };
    let mut pause = FIRST_RETRY;
    while !is_too_old() && webhooks::find(&mut *service.store.read().await?, &webhook.id).await?.is_some() {
        let (event, to) = (service.event(row.clone()), webhook.clone());
        if event.kind == EventKind::Door && event.subject.is_none() {
            break;
        }
        let outcome = tokio::task::spawn_blocking(move || post(&to, event.id, &encoding::to_json(&event))).await?;
        service.metrics.count_delivery(outcome.is_ok());
        let Err(cause) = outcome else { return Ok(true) };
        tracing::warn!(webhook = webhook.id, %cause, "an event was not taken");
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(if is_change { SLOWEST_RETRY } else { Duration::from_secs(1) });
    }
    Ok(false)
}

fn post(webhook: &Webhook, event: i64, body: &str) -> Result<()> {
    static AGENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
        let config = ureq::Agent::config_builder().max_redirects(0).http_status_as_error(false).proxy(None);
        config.timeout_global(Some(Duration::from_secs(5))).build().into()
    });
    let (id, time) = (format!("msg_{}_{event}", webhook.id), (now() / 1000).to_string());
    let request = AGENT
        .post(&webhook.terms.url)
        .content_type("application/json")
        .header("webhook-id", &id)
        .header("webhook-timestamp", &time);
    let sent = request
        .header("webhook-signature", signature(&webhook.terms.secret, &format!("{id}.{time}.{body}"))?)
        .send(body);
    match sent.map_err(|cause| Error::Internal(cause.to_string()))?.status() {
        status if status.is_success() => Ok(()),
        status => Err(Error::Internal(format!("the receiver answered {status}"))),
    }
}

fn signature(secret: &str, content: &str) -> Result<String> {
    let key = STANDARD.decode_to_vec(secret.trim_start_matches(SECRET_PREFIX)).ok();
    let signer = key
        .and_then(|key| Hmac::<sha2::Sha256>::new_from_slice(&key).ok())
        .ok_or(Error::Internal("a webhook's secret is damaged".into()))?;
    Ok(format!("v1,{}", STANDARD.encode_to_string(signer.chain_update(content).finalize().into_bytes())))
}
