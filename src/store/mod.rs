//! SQLite or PostgreSQL, through one set of statements. Knows blobs, not mathematics.

pub mod backup;
pub mod changes;
pub mod collections;
pub mod events;
mod folder;
pub mod keys;
pub mod lockouts;
pub mod models;
mod open;
mod restore;
mod rows;
pub mod samples;
mod scrub;
pub mod subjects;
mod sweep;
pub mod webhooks;

use std::time::Duration;

use sqlx::postgres::PgListener;
use sqlx::{Any, AnyConnection, AnyPool, Connection};

pub use folder::Folder;
pub use open::Location;

pub type Db = AnyConnection;
pub type Transaction = sqlx::Transaction<'static, Any>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

const CHANNEL: &str = "eigengate";
/// Names the PostgreSQL advisory lock of the replica that does the chores.
const LEADER_LOCK: i64 = 0x6569_6765_6e67_6174;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the disk is full; free some space")]
    Full,
    #[error("the database cannot be reached: {0}")]
    Unreachable(sqlx::Error),
    #[error("the database failed: {0}")]
    Failed(sqlx::Error),
    #[error("the database has schema {0}, from a newer release; upgrade eigengate")]
    Newer(i64),
    #[error("another eigengate process is using {0}")]
    InUse(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Io(std::io::Error),
}

pub struct Store {
    writer: AnyPool,
    readers: AnyPool,
    location: Location,
    leadership: tokio::sync::Mutex<Option<AnyConnection>>,
    /// SQLite's file. Closing any handle to it drops the process's locks, so this one stays open.
    file: tokio::sync::Mutex<Option<std::sync::Arc<std::fs::File>>>,
}

/// The site's row.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Site {
    pub id: String,
    pub last_change: i64,
    pub last_event: i64,
}

impl Store {
    pub fn is_shared(&self) -> bool {
        matches!(self.location, Location::Postgres(_))
    }

    pub async fn read(&self) -> Result<sqlx::pool::PoolConnection<Any>> {
        Ok(self.readers.acquire().await?)
    }

    /// Reads that all see one moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let begin = if self.is_shared() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" };
        Ok(self.readers.begin_with(begin).await?)
    }

    /// Waits for every other writer, on any replica. So sequence numbers commit in order, with no gaps.
    pub async fn write(&self) -> Result<(Transaction, Site)> {
        let mut db = self.writer.begin_with(if self.is_shared() { "BEGIN" } else { "BEGIN IMMEDIATE" }).await?;
        let site = sqlx::query_as("UPDATE site SET id = id RETURNING *").fetch_all(&mut *db).await?.pop();
        Ok((db, site.ok_or(sqlx::Error::RowNotFound)?))
    }

    /// Stores the site's counters, and wakes the replicas.
    pub async fn commit(&self, mut db: Transaction, site: &Site) -> Result<()> {
        let update = sqlx::query("UPDATE site SET id = $1, last_change = $2, last_event = $3");
        update.bind(&site.id).bind(site.last_change).bind(site.last_event).execute(&mut *db).await?;
        if self.is_shared() {
            sqlx::query("NOTIFY eigengate").execute(&mut *db).await?;
        }
        Ok(db.commit().await?)
    }

    /// Calls `wake` at each commit on PostgreSQL, until the connection fails.
    pub async fn listen(&self, wake: impl Fn()) -> Result<()> {
        let Location::Postgres(url) = &self.location else { return std::future::pending().await };
        let mut listener = PgListener::connect(url).await?;
        listener.listen(CHANNEL).await?;
        loop {
            wake();
            listener.try_recv().await?;
        }
    }

    /// Whether this process is the one to do the chores. It stays so until its connection ends.
    pub async fn is_leader(&self) -> bool {
        if !self.is_shared() {
            return true;
        }
        let mut held = self.leadership.lock().await;
        let claim = async {
            let mut db = match held.take() {
                Some(db) => db,
                None => {
                    let mut db = self.readers.acquire().await?.detach();
                    // So that a process that is frozen, and not dead, gives way too.
                    sqlx::query("SET idle_session_timeout = '45s'").execute(&mut db).await?;
                    db
                }
            };
            let is_leader =
                sqlx::query_scalar("SELECT pg_try_advisory_lock($1)").bind(LEADER_LOCK).fetch_one(&mut db).await?;
            *held = Some(db);
            Ok::<_, Error>(is_leader)
        };
        matches!(tokio::time::timeout(Duration::from_secs(3), claim).await, Ok(Ok(true)))
    }

    pub async fn close(&self) {
        if let Some(db) = self.leadership.lock().await.take() {
            db.close().await.ok();
        }
        self.readers.close().await;
        self.writer.close().await;
    }
}

pub async fn site(db: &mut Db) -> Result<Site> {
    Ok(sqlx::query_as("SELECT * FROM site").fetch_one(db).await?)
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code()).unwrap_or_default().into_owned();
        match (&error, code.as_str()) {
            // SQLITE_FULL, SQLITE_IOERR_WRITE (a quota), SQLITE_IOERR_SHMSIZE, and PostgreSQL's disk_full.
            (_, "13" | "778" | "4874" | "53100") => Self::Full,
            (sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed, _) => {
                Self::Unreachable(error)
            }
            // SQLITE_BUSY; then PostgreSQL stopping, starting, read-only after a failover, or timing out a lock.
            (_, "5" | "57P01" | "57P02" | "57P03" | "25006" | "55P03") => Self::Unreachable(error),
            _ => Self::Failed(error),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull { Self::Full } else { Self::Io(error) }
    }
}
