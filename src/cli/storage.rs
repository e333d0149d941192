//! Where the data is.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::files;
use crate::service::Config;
use crate::store::{self, Folder};
use crate::tls;

#[derive(clap::Args)]
pub struct Storage {
    /// The folder of the SQLite file and of admin.key
    #[arg(long, env = "EIGENGATE_DATA", value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// A PostgreSQL URL, in place of SQLite
    #[arg(long, env = "EIGENGATE_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    pub fn folder(&self) -> Folder {
        Folder::at(&self.data)
    }

    /// Runs a command that opens the database. Call it before any thread is started.
    pub fn run<T>(&self, command: impl AsyncFnOnce(Config) -> Result<T>) -> Result<T> {
        let database_url = self.database_url.clone().filter(|url| !url.is_empty());
        if let Some(authority) = database_url.as_deref().and_then(store::pinned_authority) {
            let pem = files::read(&authority)?;
            ensure!(!tls::certificates(&pem).is_empty(), "{} holds no certificate in PEM", authority.display());
            // SAFETY: each command calls this first, and the runtime's threads start below.
            unsafe { tls::pin_database_authority(&authority) };
        }
        tokio::runtime::Runtime::new()?.block_on(command(Config { database_url, ..Config::new(self.folder()) }))
    }
}
