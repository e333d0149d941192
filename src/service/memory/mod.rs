//! All that a decision needs, so that none waits for the database. `database::Follower` keeps it current.

mod access;
mod caller;
mod collection;
mod keyring;
mod lockouts;
mod people;
mod webhooks;

use std::sync::Arc;

pub use access::Access;
pub use caller::{Account, Caller};
pub use collection::{Collection, DEFAULT_COLLECTION, Registry, Settings};
pub use keyring::{Key, Keyring, Role, Terms};
pub use lockouts::{Claim, LOCKOUT_MEMORY, LockoutTable};
pub use people::People;
pub use webhooks::{Webhook, WebhookTable, WebhookTerms};

/// The tables that mirror the database.
#[derive(Clone)]
pub struct Memory {
    pub keys: Arc<Keyring>,
    pub collections: Arc<Registry>,
    pub lockouts: Arc<LockoutTable>,
    pub webhooks: Arc<WebhookTable>,
}
