//! Where events are sent. `delivery` sends them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::{Caller, Error, EventKind, Result, Service, encoding, names, now};
use crate::store::webhooks::{self, WebhookRow};

pub(super) const SECRET_PREFIX: &str = "whsec_";
const MOST_PER_COLLECTION: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookTerms {
    pub url: String,
    pub kinds: Vec<EventKind>,
    /// Only the events of these keys, by id; with none, of all.
    pub keys: Vec<String>,
    /// Signs each delivery. It is made here.
    pub secret: String,
}

#[derive(Clone)]
pub struct Webhook {
    pub id: String,
    pub collection: String,
    pub terms: WebhookTerms,
    pub created: i64,
}

impl Webhook {
    pub(super) fn stored(row: WebhookRow) -> Result<Self> {
        Ok(Self {
            terms: encoding::from_json(&row.terms)?,
            id: row.id,
            collection: row.collection,
            created: row.created,
        })
    }
}

impl Service {
    pub async fn webhooks(&self, caller: &Caller) -> Result<Vec<Webhook>> {
        let rows = webhooks::all(&mut *self.store.read().await?).await?;
        rows.into_iter().filter(|row| caller.sees(&row.collection)).map(Webhook::stored).collect()
    }

    pub async fn create_webhook(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        url: String,
        kinds: Vec<EventKind>,
        keys: Vec<String>,
    ) -> Result<Webhook> {
        Error::unless(
            is_receiver(&url),
            "url must be an http or https address of at most 2000 characters, and not a link-local one",
        )?;
        Error::unless(!kinds.is_empty(), "kinds must name at least one of door, decision and change")?;
        let (mut write, collection) = self.write_in(caller, collection).await?;
        keys.iter().try_for_each(|id| self.key(caller, id).map(drop))?;
        if webhooks::all(&mut write.db).await?.iter().filter(|row| row.collection == collection.name).count()
            >= MOST_PER_COLLECTION
        {
            return Err(Error::InUse("a collection has at most 256 webhooks; delete one first"));
        }
        let secret = format!("{SECRET_PREFIX}{}", base64_simd::STANDARD.encode_to_string(rand::random::<[u8; 32]>()));
        let (terms, last) = (encoding::to_json(&WebhookTerms { url, kinds, keys, secret }), write.site.last_event);
        let row = WebhookRow {
            id: names::new_id(),
            collection: collection.name.clone(),
            terms,
            created: now(),
            last_change_sent: last,
            last_decision_sent: last,
            last_door_sent: last,
        };
        webhooks::insert(&mut write.db, row.clone()).await?;
        write.audit(Some(caller), "webhook.create", Some(&collection.name), None);
        write.commit().await?;
        Webhook::stored(row)
    }

    pub async fn delete_webhook(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<()> {
        let mut write = self.write_as(caller).await?;
        let found =
            webhooks::all(&mut write.db).await?.into_iter().find(|row| row.id == id && caller.sees(&row.collection));
        let row = found.ok_or(Error::NotFound("webhook"))?;
        webhooks::delete(&mut write.db, id).await?;
        write.audit(Some(caller), "webhook.delete", Some(&row.collection), None);
        write.commit().await
    }
}

/// Door controllers live on private networks, so those are allowed. Cloud metadata services are link-local.
fn is_receiver(url: &str) -> bool {
    let Ok(uri) = url.parse::<Uri>() else { return false };
    let is_link_local = |host: &str| match host
        .trim_matches(['[', ']'])
        .parse::<std::net::IpAddr>()
        .map(|address| address.to_canonical())
    {
        Ok(std::net::IpAddr::V4(address)) => address.is_link_local(),
        Ok(std::net::IpAddr::V6(address)) => address.is_unicast_link_local(),
        Err(_) => false,
    };
    url.len() <= 2000
        && matches!(uri.scheme_str(), Some("http" | "https"))
        && uri.host().is_some_and(|host| !host.is_empty() && !is_link_local(host))
}
