//! The settings that all doors share.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Doors;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Broker, Caller, SECRET_ROW, SETTINGS_ROW, SiteSettings};
use crate::service::{address, encoding};
use crate::store::changes::Change;
use crate::store::doors;
use crate::tls;

/// What is `None` is kept.
pub struct SiteChange {
    pub time_zone: Option<Option<String>>,
    pub holidays: Option<Vec<Date>>,
    pub mqtt: Option<Option<Broker>>,
}

pub struct SiteReport {
    pub time_zone: String,
    pub holidays: Vec<Date>,
    /// Without its password. Only a key that is bound to no collection sees it.
    pub mqtt: Option<Broker>,
    /// Why this replica is not connected to the broker.
    pub mqtt_error: Option<String>,
}

impl Doors {
    pub fn site(&self, caller: &Caller) -> SiteReport {
        let site = self.table.site();
        let broker = site.settings.mqtt.clone().filter(|_| caller.is_admin() && caller.collection().is_none());
        SiteReport {
            time_zone: site.zone().iana_name().unwrap_or("UTC").into(),
            holidays: site.settings.holidays.clone(),
            mqtt_error: broker.as_ref().and_then(|_| self.outputs.mqtt.fault()),
            mqtt: broker.map(|broker| Broker { url: address::without_passwords(&broker.url), ..broker }),
        }
    }

    pub async fn change_site(&self, caller: &Caller, change: SiteChange) -> Result<()> {
        caller.check_unbound()?;
        let mut write = self.database.write_as(caller).await?;
        let before = self.table.site().settings.clone();
        let mut settings = SiteSettings {
            time_zone: change.time_zone.unwrap_or(before.time_zone),
            holidays: change.holidays.unwrap_or(before.holidays),
            mqtt: change.mqtt.unwrap_or(before.mqtt.clone()),
        };
        let is_known = settings.time_zone.as_deref().is_none_or(|name| TimeZone::get(name).is_ok());
        Error::unless(is_known, "the time zone must be a name such as Europe/Berlin")?;
        Error::unless(settings.holidays.len() <= 1000, "there can be at most 1000 holidays")?;
        settings.holidays.sort();
        settings.holidays.dedup();
        if let Some(Broker { url, ca }) = &mut settings.mqtt {
            *url = address::with_passwords(url.clone(), before.mqtt.as_ref().map(|broker| broker.url.as_str()))?;
            address::check(url, &["mqtt", "mqtts"], "the broker's address")?;
            Error::unless(
                ca.as_ref().is_none_or(|pem| !tls::certificates(pem.as_bytes()).is_empty()),
                "ca must be a certificate in PEM",
            )?;
        }
        doors::put_setting(&mut write.db, SETTINGS_ROW, encoding::to_json(&settings)).await?;
        write.changed(Change::Doors);
        write.audit(Entry::new(Action::SiteChange));
        write.commit().await
    }

    pub async fn ensure_secret(&self) -> Result<()> {
        if self.table.site().has_secret() {
            return Ok(());
        }
        let mut write = self.database.write().await?;
        // Another replica may have been quicker.
        if !self.table.site().has_secret() {
            let secret = base64_simd::STANDARD.encode_to_string(rand::random::<[u8; 32]>());
            doors::put_setting(&mut write.db, SECRET_ROW, secret).await?;
            write.changed(Change::Doors);
        }
        write.commit().await
    }
}
