//! The doors that exist, and the settings of the site as a whole.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::DoorTerms;
use crate::service::clock::Moment;
use crate::service::encoding;
use crate::service::error::{Error, Result};
use crate::store::doors::{DoorRow, SettingRow};

/// The names of the rows of the site's settings.
pub const SETTINGS_ROW: &str = "settings";
pub const SECRET_ROW: &str = "secret";
/// A card or a PIN waits this long for its holder's face.
pub const CREDENTIAL_LIFE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Door {
    pub id: String,
    pub name: String,
    pub collection: String,
    pub terms: DoorTerms,
    pub created: i64,
}

/// It is stored as JSON, so a field that is added needs a default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteSettings {
    /// An IANA name. By default the machine's zone.
    pub time_zone: Option<String>,
    pub holidays: Vec<Date>,
    pub mqtt: Option<Broker>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Broker {
    /// `mqtt://` or `mqtts://`, with any user and password.
    pub url: String,
    /// A certificate in PEM: the only authority to trust for it, in place of the system's.
    pub ca: Option<String>,
}

#[derive(Default)]
pub struct Site {
    pub doors: BTreeMap<String, Arc<Door>>,
    pub settings: SiteSettings,
    secret: Option<String>,
}

#[derive(Default)]
pub struct DoorTable {
    site: watch::Sender<Arc<Site>>,
    /// By door: the hash of the card or PIN that was last presented there, and when.
    presented: Mutex<HashMap<String, (String, Moment)>>,
}

impl Site {
    pub fn zone(&self) -> TimeZone {
        self.settings.time_zone.as_deref().and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system)
    }

    pub fn has_secret(&self) -> bool {
        self.secret.is_some()
    }

    /// A key for one purpose. Every replica, and every restored copy of the site, derives the same.
    pub fn key_for(&self, purpose: &str) -> Result<[u8; 32]> {
        let secret =
            self.secret.as_ref().ok_or(Error::Internal("the site has no secret; restart the service".into()))?;
        Ok(blake3::derive_key(purpose, secret.as_bytes()))
    }

    /// A card's number or a PIN, as it is stored.
    pub fn hash_credential(&self, number: &str) -> Result<String> {
        let number = number.trim().to_uppercase();
        Error::unless((1..=128).contains(&number.len()), "a card's number or a PIN is 1 to 128 characters")?;
        Ok(blake3::keyed_hash(&self.key_for("eigengate credentials")?, number.as_bytes()).to_hex()[..32].into())
    }
}

impl DoorTable {
    pub fn replace(&self, rows: Vec<DoorRow>, settings: Vec<SettingRow>) -> Result<()> {
        let setting = |name: &str| settings.iter().find(|row| row.name == name).map(|row| row.value.as_str());
        let mut site = Site {
            doors: BTreeMap::new(),
            settings: setting(SETTINGS_ROW).map(encoding::from_json).transpose()?.unwrap_or_default(),
            secret: setting(SECRET_ROW).map(String::from),
        };
        for DoorRow { id, name, collection, terms, created } in rows {
            let terms = encoding::from_json(&terms)?;
            site.doors.insert(name.clone(), Arc::new(Door { id, name, collection, terms, created }));
        }
        self.site.send_replace(Arc::new(site));
        Ok(())
    }

    pub fn site(&self) -> Arc<Site> {
        self.site.borrow().clone()
    }

    pub fn find(&self, name: &str) -> Option<Arc<Door>> {
        self.site.borrow().doors.get(name).cloned()
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<Site>> {
        self.site.subscribe()
    }

    pub fn present(&self, door: &str, hash: String, time: Moment) {
        self.presented.lock().insert(door.into(), (hash, time));
    }

    /// The hash of the card or PIN that waits at a door.
    pub fn presented(&self, door: &str, now: Moment) -> Option<String> {
        let presented = self.presented.lock();
        presented.get(door).filter(|(_, time)| now.since(*time) <= CREDENTIAL_LIFE).map(|(hash, _)| hash.clone())
    }

    pub fn spend_credential(&self, door: &str) {
        self.presented.lock().remove(door);
    }
}
