//! Connects, and brings the schema up to date.

use super::backup::Protection;
use super::pool::Pool;
use super::schema::{self, Dialect};
use super::{Error, Folder, Location, Result, Store};

const SQLITE_WRITER: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864";
const SQLITE_READER: &str = "PRAGMA busy_timeout = 10000; PRAGMA query_only = ON; PRAGMA temp_store = MEMORY";
/// A replica that freezes or loses its connection in the middle of a write must not hold up the others for long.
const POSTGRES_WRITER: &str = "SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '15s'";
const POSTGRES_READER: &str =
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3";
/// Nor may it stay the leader.
const POSTGRES_LEADER: &str = "SET idle_session_timeout = '8s'";
const READERS: u32 = 6;

impl Store {
    /// Creates or migrates the database. The backup that precedes a migration goes to `folder`.
    pub async fn open(location: Location, folder: &Folder) -> Result<Self> {
        if let Location::Sqlite(folder) = &location {
            folder.create_database()?;
        }
        let store = Self::connect(location)?;
        let version = store.schema().await?;
        if version == 0 && !store.is_shared() && !folder.is_being_set_up() {
            return Err(Error::Refused(format!(
                "{} is empty, so the site's data is lost; restore a backup, or delete the file to start a new site",
                folder.database().display()
            )));
        }
        if (1..schema::LATEST).contains(&version) {
            folder.create()?;
            store.back_up(&folder.automatic_backup(version), &Protection::None).await?;
        }
        if version < schema::LATEST {
            store.migrate().await?;
        }
        folder.finish_set_up()?;
        Ok(store)
    }

    /// Connects to a database that a service has made, and may be using.
    pub async fn open_existing(location: Location) -> Result<Self> {
        if let Location::Sqlite(folder) = &location
            && !folder.database().is_file()
        {
            return Err(Error::Refused(format!("there is no database at {}; set --data", folder.database().display())));
        }
        let store = Self::connect(location)?;
        match store.schema().await? {
            0 => Err(Error::Refused("the database is empty; start the service once".into())),
            _ => Ok(store),
        }
    }

    pub(super) fn connect(location: Location) -> Result<Self> {
        let address = location.address()?;
        let (for_writer, for_readers) = match location {
            Location::Sqlite(_) => (SQLITE_WRITER, SQLITE_READER),
            Location::Postgres(_) => (POSTGRES_WRITER, POSTGRES_READER),
        };
        Ok(Self {
            writer: Pool::new(address.clone(), 1, for_writer),
            readers: Pool::new(address.clone(), READERS, for_readers),
            leadership: Pool::new(address, 1, POSTGRES_LEADER),
            location,
            file: Default::default(),
        })
    }

    pub(super) async fn schema(&self) -> Result<i64> {
        let read = async || schema::version(&mut self.read().await?, self.dialect()).await;
        match (read().await, &self.location) {
            // Even reading needs room for the log's index.
            (Err(Error::Full), Location::Sqlite(folder)) => {
                folder.release_reserve();
                read().await
            }
            (outcome, _) => outcome,
        }
    }

    pub(super) async fn migrate(&self) -> Result<()> {
        schema::migrate(&mut self.writer.borrow().await?, self.dialect(), schema::LATEST).await
    }

    fn dialect(&self) -> Dialect {
        if self.is_shared() { Dialect::Postgres } else { Dialect::Sqlite }
    }
}
