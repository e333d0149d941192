//! All that a decision needs, so that none waits for the database. `database::Follower` keeps it current.

mod access;
mod caller;
mod collection;
mod directory;
mod door_terms;
mod doors;
mod keyring;
mod lockouts;
mod people;
mod webhooks;

use std::sync::Arc;

pub use access::{Access, Origin};
pub use caller::{Account, Caller};
pub use collection::{Collection, DEFAULT_COLLECTION, Registry, Settings};
pub use directory::{Position, Search};
pub use door_terms::{DoorState, DoorTerms, Needs, Period, Relay};
pub use doors::{Broker, Door, DoorTable, SECRET_ROW, SETTINGS_ROW, Site, SiteSettings};
pub use keyring::{Key, Keyring, RevokedKey, Role, Terms};
pub use lockouts::{Claim, LOCKOUT_MEMORY, LockoutTable};
pub use people::People;
pub use webhooks::{Webhook, WebhookTable, WebhookTerms};

/// The tables that mirror the database.
#[derive(Clone)]
pub struct Memory {
    pub keys: Arc<Keyring>,
    pub collections: Arc<Registry>,
    pub lockouts: Arc<LockoutTable>,
    pub doors: Arc<DoorTable>,
    pub webhooks: Arc<WebhookTable>,
}
