//! Where events are sent.

use std::sync::Arc;

use crate::service::database::Database;
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry, EventKind, EventLog};
use crate::service::memory::{Caller, Keyring, Webhook, WebhookTerms};
use crate::service::{address, encoding, names};
use crate::store::changes::Change;
use crate::store::webhooks::{self, WebhookRow};
use crate::tls;

pub const SECRET_PREFIX: &str = "whsec_";
const MOST_PER_COLLECTION: usize = 256;

pub struct Webhooks {
    pub(in crate::service) database: Arc<Database>,
    pub(in crate::service) events: Arc<EventLog>,
    pub(in crate::service) keyring: Arc<Keyring>,
}

/// The fields are those of [`WebhookTerms`].
pub struct WebhookRequest {
    pub url: String,
    pub kinds: Vec<EventKind>,
    pub keys: Vec<String>,
    pub ca: Option<String>,
}

impl Webhooks {
    pub async fn list(&self, caller: &Caller) -> Result<Vec<Webhook>> {
        let rows = webhooks::all(&mut self.database.read().await?).await?;
        rows.into_iter().filter(|row| caller.sees(&row.collection)).map(Webhook::stored).collect()
    }

    pub async fn create(&self, caller: &Caller, collection: Option<&str>, request: WebhookRequest) -> Result<Webhook> {
        let WebhookRequest { url, kinds, keys, ca } = request;
        address::check(&url, address::WEB, "url")?;
        let are_sent = !kinds.is_empty() && !kinds.contains(&EventKind::Prompt);
        Error::unless(are_sent, "kinds must be some of door, notice, decision and change")?;
        Error::unless(
            ca.as_ref().is_none_or(|pem| !tls::certificates(pem.as_bytes()).is_empty()),
            "ca must be a certificate in PEM, from -----BEGIN CERTIFICATE----- to its end",
        )?;
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        if !keys.iter().all(|id| self.keyring.by_id(id).is_some_and(|key| caller.sees_key(&key))) {
            return Err(Error::NotFound(Resource::Key));
        }
        let existing = webhooks::all(&mut write.db).await?;
        if existing.iter().filter(|row| row.collection == collection.name).count() >= MOST_PER_COLLECTION {
            return Err(Error::InUse("a collection has at most 256 webhooks; delete one first"));
        }
        let secret = format!("{SECRET_PREFIX}{}", base64_simd::STANDARD.encode_to_string(rand::random::<[u8; 32]>()));
        let last = self.events.last();
        let row = WebhookRow {
            id: names::new_id(),
            collection: collection.name.clone(),
            terms: encoding::to_json(&WebhookTerms { url, kinds, keys, secret, ca }),
            created: write.now(),
            last_change_sent: last,
            last_decision_sent: last,
            last_door_sent: last,
            last_notice_sent: last,
            last_error: None,
            last_error_time: None,
        };
        webhooks::insert(&mut write.db, row.clone()).await?;
        write.changed(Change::Webhooks);
        write.audit(Entry::new(Action::WebhookCreate).within(&collection.name));
        write.commit().await?;
        Webhook::stored(row)
    }

    pub async fn delete(&self, caller: &Caller, id: &str) -> Result<()> {
        let mut write = self.database.write_as(caller).await?;
        let rows = webhooks::all(&mut write.db).await?;
        let row = rows.iter().find(|row| row.id == id && caller.sees(&row.collection));
        let row = row.ok_or(Error::NotFound(Resource::Webhook))?;
        webhooks::delete(&mut write.db, id).await?;
        write.changed(Change::Webhooks);
        write.audit(Entry::new(Action::WebhookDelete).within(&row.collection));
        write.commit().await
    }
}
