//! What a service is started with.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use crate::store::{Folder, Location};

/// On any day, the whole of the calendar month before is still there.
pub const AUDIT_DAYS: u16 = 65;

#[derive(Clone)]
pub struct Config {
    pub folder: Folder,
    /// PostgreSQL, in place of SQLite in the folder.
    pub database_url: Option<String>,
    pub admin_key: Option<String>,
    /// Failed verifications in a row; 0 turns lockout off.
    pub lockout_after: u32,
    pub audit_retention: Duration,
    /// How long doors keep working from memory while the database cannot be reached.
    pub offline_grace: Duration,
    /// The model of new collections. By default `sface` where it can be had.
    pub model: Option<ModelName>,
    pub networks: Networks,
    pub clock: Arc<Clock>,
}

/// The ready-made models.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ModelName {
    /// Eigenfaces, with nothing to download
    BuiltIn,
    /// The SFace network, which knows people on another day
    Sface,
}

/// Where pretrained networks come from.
#[derive(Clone, Debug, Default)]
pub struct Networks {
    /// `None` for a user with no home.
    pub folder: Option<PathBuf>,
    /// The address of the makers' hub. `None` forbids downloads.
    pub hub: Option<String>,
}

impl Config {
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            database_url: None,
            admin_key: None,
            lockout_after: 5,
            audit_retention: Duration::from_hours(24 * u64::from(AUDIT_DAYS)),
            offline_grace: Duration::from_secs(60),
            model: None,
            networks: Networks::default(),
            clock: Arc::new(Clock::system()),
        }
    }

    pub fn location(&self) -> Location {
        self.database_url.clone().map_or_else(|| Location::Sqlite(self.folder.clone()), Location::Postgres)
    }
}

impl ModelName {
    pub fn parse(text: &str) -> Option<Self> {
        clap::ValueEnum::from_str(text, false).ok()
    }
}
