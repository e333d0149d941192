//! The webhooks that exist, so that a door event needs no database to find its receivers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::service::encoding;
use crate::service::error::Result;
use crate::service::events::EventKind;
use crate::store::webhooks::WebhookRow;

#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookTerms {
    pub url: String,
    pub kinds: Vec<EventKind>,
    /// Only the events of these keys, by id; with none, of all.
    pub keys: Vec<String>,
    /// Signs each delivery.
    pub secret: String,
    /// In PEM: the only authority to trust for this receiver, in place of the system's.
    #[serde(default)]
    pub ca: Option<String>,
}

#[derive(Clone)]
pub struct Webhook {
    pub terms: WebhookTerms,
    pub row: WebhookRow,
}

#[derive(Default)]
pub struct WebhookTable(watch::Sender<Vec<Arc<Webhook>>>);

impl Webhook {
    pub fn stored(row: WebhookRow) -> Result<Self> {
        Ok(Self { terms: encoding::from_json(&row.terms)?, row })
    }
}

impl WebhookTable {
    pub fn replace(&self, rows: Vec<WebhookRow>) -> Result<()> {
        let webhooks = rows.into_iter().map(|row| Webhook::stored(row).map(Arc::new));
        self.0.send_replace(webhooks.collect::<Result<_>>()?);
        Ok(())
    }

    pub fn subscribe(&self) -> watch::Receiver<Vec<Arc<Webhook>>> {
        self.0.subscribe()
    }
}
