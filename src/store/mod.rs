//! SQLite or PostgreSQL, through one set of statements. Knows blobs, not mathematics.

pub mod backup;
pub mod changes;
pub mod checks;
pub mod collections;
mod connection;
pub mod doors;
mod error;
pub mod events;
mod folder;
pub mod keys;
mod location;
pub mod lockouts;
pub mod models;
mod open;
pub mod pending;
mod pool;
pub mod restore;
pub mod samples;
mod scan;
mod schema;
mod scrub;
pub mod staged;
pub mod subjects;
mod sweep;
mod value;
pub mod visit_crops;
pub mod webhooks;

use std::sync::Arc;

pub use error::{Error, Result};
pub use folder::Folder;
pub use location::{Location, pinned_authority};
pub use pool::{Db, Rows};
pub use scan::Scanner;
pub use value::Row;

use pool::Pool;
use value::{params, record};

/// Names the PostgreSQL advisory lock of the replica that does the chores.
const LEADER_LOCK: i64 = 0x6569_6765_6e67_6174;

pub struct Store {
    location: Location,
    writer: Arc<Pool>,
    readers: Arc<Pool>,
    /// One connection, which holds the leader's lock for as long as it lives.
    leadership: Arc<Pool>,
    /// SQLite's file. Closing any handle to it drops the process's locks, so this one stays open.
    file: tokio::sync::Mutex<Option<Arc<std::fs::File>>>,
}

record! {
    /// The site's one row.
    pub struct Site {
        pub id: String,
        pub last_change: i64,
        pub last_event: i64,
    }
}

impl Store {
    /// Whether other replicas may be using it.
    pub fn is_shared(&self) -> bool {
        matches!(self.location, Location::Postgres(_))
    }

    pub async fn read(&self) -> Result<Db> {
        self.readers.borrow().await
    }

    /// Reads that all see one moment.
    pub async fn snapshot(&self) -> Result<Db> {
        let mut db = self.readers.borrow().await?;
        db.begin(if self.is_shared() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" }).await?;
        Ok(db)
    }

    /// Waits for every other writer, on any replica. So sequence numbers commit in order.
    pub async fn write(&self) -> Result<(Db, Site)> {
        let mut db = self.writer.borrow().await?;
        db.begin(if self.is_shared() { "BEGIN" } else { "BEGIN IMMEDIATE" }).await?;
        let site = db.one("UPDATE site SET id = id RETURNING id, last_change, last_event", params![]).await?;
        Ok((db, site))
    }

    /// Stores the site's counters, and wakes the replicas.
    pub async fn commit(&self, mut db: Db, site: &Site) -> Result<()> {
        let counters = params![site.id.as_str(), site.last_change, site.last_event];
        db.execute("UPDATE site SET id = $1, last_change = $2, last_event = $3", counters).await?;
        if self.is_shared() {
            db.script("NOTIFY eigengate").await?;
        }
        db.commit().await
    }

    /// Calls `wake` at each commit on PostgreSQL, until the connection fails.
    pub async fn listen(&self, wake: impl Fn()) -> Result<()> {
        let Location::Postgres(url) = &self.location else { return std::future::pending().await };
        let options = location::postgres_options(url)?;
        let pool = sqlx::postgres::PgPoolOptions::new().max_connections(1).connect_lazy_with(options);
        let mut listener = sqlx::postgres::PgListener::connect_with(&pool).await?;
        listener.listen("eigengate").await?;
        loop {
            wake();
            listener.try_recv().await?;
        }
    }

    /// Whether this process is the one to do the chores. It stays so until its connection ends.
    pub async fn is_leader(&self) -> bool {
        let claim = async {
            let mut db = self.leadership.borrow().await?;
            db.one::<i64>("SELECT pg_try_advisory_lock($1)::int::bigint", params![LEADER_LOCK]).await
        };
        !self.is_shared() || matches!(claim.await, Ok(1))
    }

    pub async fn close(&self) {
        for pool in [&self.leadership, &self.readers, &self.writer] {
            pool.close().await;
        }
    }
}

pub async fn site(db: &mut Db) -> Result<Site> {
    db.one("SELECT id, last_change, last_event FROM site", params![]).await
}
