//! Connects, and brings the schema up to date.

use std::time::Duration;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, ConnectOptions};

use super::{Error, Folder, Result, Store};

static SQLITE: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES: Migrator = sqlx::migrate!("migrations/postgres");

const SQLITE_WRITER: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864";
const SQLITE_READER: &str = "PRAGMA busy_timeout = 10000; PRAGMA query_only = ON; PRAGMA temp_store = MEMORY";
/// A replica that freezes in the middle of a write must not hold up the others for long.
const POSTGRES_WRITER: &str = "SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '30s'";
const POSTGRES_READER: &str =
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3";

/// Has no `Debug`, since a URL may hold a password.
#[derive(Clone)]
pub enum Location {
    Sqlite(Folder),
    Postgres(String),
}

impl Store {
    /// Creates or migrates the database. The backup that precedes a migration goes to `folder`.
    pub async fn open(location: Location, folder: &Folder) -> Result<Self> {
        let store = Self::connect(location).await?;
        let schema = store.schema().await?;
        if schema > 0 && schema < store.latest_schema() {
            folder.create()?;
            store.back_up(&folder.automatic_backup(schema)).await?;
        }
        if schema < store.latest_schema() {
            store.migrate(store.latest_schema()).await?;
        }
        Ok(store)
    }

    /// Connects to a database that a service has made, and may be using.
    pub async fn open_existing(location: Location) -> Result<Self> {
        if let Location::Sqlite(folder) = &location
            && !folder.database().is_file()
        {
            return Err(Error::Refused(format!("there is no database at {}; set --data", folder.database().display())));
        }
        let store = Self::connect(location).await?;
        match store.schema().await? {
            0 => Err(Error::Refused("the database is empty; start the service once".into())),
            _ => Ok(store),
        }
    }

    pub(super) async fn connect(location: Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (options, [for_writer, for_readers]) = match &location {
            Location::Sqlite(folder) => (sqlite_options(folder)?, [SQLITE_WRITER, SQLITE_READER]),
            Location::Postgres(url) => (postgres_options(url)?, [POSTGRES_WRITER, POSTGRES_READER]),
        };
        let is_shared = matches!(location, Location::Postgres(_));
        let pool = |size: u32, setup: &'static str| -> AnyPool {
            AnyPoolOptions::new()
                .max_connections(size)
                .test_before_acquire(is_shared)
                .acquire_timeout(Duration::from_secs(if is_shared { 3 } else { 30 }))
                .after_connect(move |db, _| Box::pin(async move { sqlx::Executor::execute(db, setup).await.map(drop) }))
                .connect_lazy_with(options.clone().disable_statement_logging())
        };
        let (writer, readers) = (pool(1, for_writer), pool(6, for_readers));
        if is_shared {
            // A pool retries until it times out, and then does not say why.
            options.connect().await?;
        }
        Ok(Self { writer, readers, location, leadership: Default::default(), file: Default::default() })
    }

    /// The last migration applied, or 0. One that this release does not know is an error.
    pub(super) async fn schema(&self) -> Result<i64> {
        let count = match self.is_shared() {
            true => "SELECT count(to_regclass('_sqlx_migrations'))",
            false => "SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'",
        };
        let mut db = match &self.location {
            // A pool would retry the pragmas on a damaged file until it timed out.
            Location::Sqlite(folder) => sqlite_options(folder)?.connect().await?,
            Location::Postgres(_) => self.readers.acquire().await?.detach(),
        };
        let mut schema = 0;
        if sqlx::query_scalar::<_, i64>(count).fetch_one(&mut db).await? > 0 {
            schema =
                sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").fetch_one(&mut db).await?;
        }
        sqlx::Connection::close(db).await?;
        if schema > self.latest_schema() { Err(Error::Newer(schema)) } else { Ok(schema) }
    }

    pub(super) async fn migrate(&self, schema: i64) -> Result<()> {
        self.migrator().run_to(schema, &self.writer).await.map_err(|error| match error {
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            MigrateError::VersionMissing(schema) => Error::Newer(schema),
            error => Error::Failed(error.into()),
        })
    }

    pub(super) fn latest_schema(&self) -> i64 {
        self.migrator().iter().last().map_or(0, |migration| migration.version)
    }

    fn migrator(&self) -> &'static Migrator {
        if self.is_shared() { &POSTGRES } else { &SQLITE }
    }
}

fn sqlite_options(folder: &Folder) -> Result<AnyConnectOptions> {
    let path = std::path::absolute(folder.database())?;
    // SQLite gives its log the database's permissions, so both are private even in an open folder.
    let mut private = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    private.write(true).create_new(true).open(&path).ok();
    Ok(AnyConnectOptions::from_url(&SqliteConnectOptions::new().filename(path).to_url_lossy())?)
}

fn postgres_options(url: &str) -> Result<AnyConnectOptions> {
    let is_postgres = |options: &AnyConnectOptions| matches!(options.database_url.scheme(), "postgres" | "postgresql");
    let options = url.parse().ok().filter(is_postgres);
    options.ok_or(Error::Refused("the database URL must look like postgres://user:password@host/database".into()))
}
