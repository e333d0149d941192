//! Connections to borrow, each with a time limit on every wait.
//!
//! sqlx's own pool pings a returned connection with no such limit, so one that is lost without a
//! word would keep its place for ever.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::connection::{Address, Connection, Statement};
use super::error::{Error, Result};
use super::scan::Scanner;
use super::value::{Record, Row, Value};

/// How long PostgreSQL may be silent: while connecting or answering a ping, and during a statement.
const CONNECT_PATIENCE: Duration = Duration::from_secs(3);
const STATEMENT_PATIENCE: Duration = Duration::from_secs(12);
/// For a file on this machine, and for work that is known to be long.
const ENDLESS_PATIENCE: Duration = Duration::from_hours(24);
const LONGEST_QUEUE: Duration = Duration::from_secs(30);
pub const ROWS_AT_ONCE: usize = 250;

pub struct Pool {
    address: Address,
    /// Run on each new connection.
    setup: &'static str,
    idle: Mutex<Vec<Connection>>,
    places: Arc<Semaphore>,
    size: u32,
}

/// A borrowed connection. Dropping it undoes its transaction, if it has one.
pub struct Db {
    pool: Arc<Pool>,
    /// Both are taken only when it is dropped.
    connection: Option<Connection>,
    place: Option<OwnedSemaphorePermit>,
    patience: Duration,
    /// True while a statement is under way. If it stays so, the connection is not used again.
    is_in_doubt: bool,
    is_in_transaction: bool,
}

/// The rows of one statement, as they arrive.
pub struct Rows<'a> {
    stream: BoxStream<'a, Result<Vec<Value>>>,
    patience: Duration,
    is_in_doubt: &'a mut bool,
}

impl Pool {
    pub fn new(address: Address, size: u32, setup: &'static str) -> Arc<Self> {
        Arc::new(Self { address, setup, idle: Mutex::default(), places: Arc::new(Semaphore::new(size as usize)), size })
    }

    pub async fn borrow(self: &Arc<Self>) -> Result<Db> {
        let place = within(LONGEST_QUEUE, async {
            self.places.clone().acquire_owned().await.map_err(|_| Error::Unreachable("it was closed".into()))
        });
        let place = Some(place.await?);
        let connection = Some(self.connection().await?);
        let patience = if self.is_remote() { STATEMENT_PATIENCE } else { ENDLESS_PATIENCE };
        Ok(Db { pool: self.clone(), connection, place, patience, is_in_doubt: false, is_in_transaction: false })
    }

    async fn connection(&self) -> Result<Connection> {
        let idle = self.idle.lock().pop();
        if let Some(mut connection) = idle {
            if !self.is_remote() || within(CONNECT_PATIENCE, connection.script("SELECT 1")).await.is_ok() {
                return Ok(connection);
            }
            // Whatever ended this one has most likely ended the others.
            self.idle.lock().clear();
        }
        within(if self.is_remote() { CONNECT_PATIENCE } else { ENDLESS_PATIENCE }, async {
            let mut connection = Connection::open(&self.address).await?;
            connection.script(self.setup).await?;
            Ok(connection)
        })
        .await
    }

    /// Waits for every borrowed connection.
    pub async fn close(&self) {
        let _all = self.places.acquire_many(self.size).await;
        self.places.close();
        let idle = std::mem::take(&mut *self.idle.lock());
        for connection in idle {
            within(CONNECT_PATIENCE, connection.close()).await.ok();
        }
    }

    fn is_remote(&self) -> bool {
        matches!(self.address, Address::Postgres(_))
    }
}

impl Db {
    /// `None` on PostgreSQL.
    pub fn scanner(&self) -> Option<Scanner> {
        match &self.pool.address {
            Address::Sqlite(options) => Some(Scanner(options.get_filename().into())),
            Address::Postgres(_) => None,
        }
    }

    /// Lifts the time limit, for a migration, a backup or a restore.
    pub async fn be_patient(&mut self) -> Result<()> {
        self.patience = ENDLESS_PATIENCE;
        if self.pool.is_remote() && self.is_in_transaction {
            self.script("SET LOCAL idle_in_transaction_session_timeout = '10min'").await?;
        }
        Ok(())
    }

    pub async fn begin(&mut self, begin: &'static str) -> Result<()> {
        self.is_in_transaction = true;
        self.script(begin).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.script("COMMIT").await?;
        self.is_in_transaction = false;
        Ok(())
    }

    pub async fn script(&mut self, sql: &'static str) -> Result<()> {
        let outcome = within(self.patience, self.start().script(sql)).await;
        self.is_in_doubt = matches!(outcome, Err(Error::Unreachable(_)));
        outcome
    }

    /// Returns how many rows it changed.
    pub async fn execute(&mut self, sql: &str, params: Vec<Value>) -> Result<u64> {
        self.run(Statement { sql: sql.into(), params, is_frequent: true }).await
    }

    /// Runs each statement with the same parameters.
    pub async fn execute_each(&mut self, statements: &[&str], params: Vec<Value>) -> Result<()> {
        for sql in statements {
            self.execute(sql, params.clone()).await?;
        }
        Ok(())
    }

    pub fn stream(&mut self, sql: &str, params: Vec<Value>) -> Rows<'_> {
        self.is_in_doubt = true;
        let connection = self.connection.as_mut().expect("it is there until the drop");
        let stream = connection.fetch(Statement { sql: sql.into(), params, is_frequent: true });
        Rows { stream, patience: self.patience, is_in_doubt: &mut self.is_in_doubt }
    }

    pub async fn all<T: Row>(&mut self, sql: &str, params: Vec<Value>) -> Result<Vec<T>> {
        let mut rows = self.stream(sql, params);
        let mut all = Vec::new();
        while let Some(row) = rows.next().await? {
            all.push(row);
        }
        Ok(all)
    }

    pub async fn optional<T: Row>(&mut self, sql: &str, params: Vec<Value>) -> Result<Option<T>> {
        Ok(self.all(sql, params).await?.pop())
    }

    pub async fn one<T: Row>(&mut self, sql: &str, params: Vec<Value>) -> Result<T> {
        self.optional(sql, params).await?.ok_or_else(|| Error::Failed("a row is missing".into()))
    }

    /// `source` is what follows `FROM`.
    pub async fn select<T: Record>(&mut self, source: &str, params: Vec<Value>) -> Result<Vec<T>> {
        self.all(&format!("SELECT {} FROM {source}", T::COLUMNS), params).await
    }

    /// `on_conflict` is a conflict clause, or empty.
    pub async fn insert<T: Record>(&mut self, table: &str, records: Vec<T>, on_conflict: &str) -> Result<()> {
        self.insert_values(table, T::COLUMNS, records.into_iter().map(T::into_values).collect(), on_conflict).await
    }

    /// Many rows in few statements.
    pub async fn insert_values(
        &mut self,
        table: &str,
        columns: &str,
        rows: Vec<Vec<Value>>,
        on_conflict: &str,
    ) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let is_frequent = rows.len() == 1 || rows.len() >= ROWS_AT_ONCE;
            let mut sql = format!("INSERT INTO {table} ({columns}) VALUES ");
            let mut params = Vec::new();
            for row in rows.by_ref().take(ROWS_AT_ONCE) {
                sql.push('(');
                for value in row {
                    if value == Value::Null {
                        sql.push_str("NULL,");
                        continue;
                    }
                    params.push(value);
                    // SQLite looks up numbered parameters in time that grows with their count.
                    let written =
                        if self.pool.is_remote() { write!(sql, "${},", params.len()) } else { write!(sql, "?,") };
                    written.expect("a string takes any text");
                }
                sql.pop();
                sql.push_str("),");
            }
            sql.pop();
            self.run(Statement { sql: format!("{sql} {on_conflict}"), params, is_frequent }).await?;
        }
        Ok(())
    }

    pub async fn migrate(&mut self, migrator: &sqlx::migrate::Migrator, schema: i64) -> Result<()> {
        self.start().migrate(migrator, schema).await?;
        self.is_in_doubt = false;
        Ok(())
    }

    async fn run(&mut self, statement: Statement) -> Result<u64> {
        let outcome = within(self.patience, self.start().execute(statement)).await;
        self.is_in_doubt = matches!(outcome, Err(Error::Unreachable(_)));
        outcome
    }

    fn start(&mut self) -> &mut Connection {
        self.is_in_doubt = true;
        self.connection.as_mut().expect("it is there until the drop")
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take().filter(|_| !self.is_in_doubt) else { return };
        if !self.is_in_transaction {
            self.pool.idle.lock().push(connection);
            return;
        }
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let pool = self.pool.clone();
        let place = self.place.take();
        runtime.spawn(async move {
            if within(CONNECT_PATIENCE, connection.script("ROLLBACK")).await.is_ok() {
                pool.idle.lock().push(connection);
            }
            drop(place);
        });
    }
}

impl Rows<'_> {
    pub async fn next<T: Row>(&mut self) -> Result<Option<T>> {
        let row = within(self.patience, async { self.stream.next().await.transpose() }).await?;
        *self.is_in_doubt = row.is_some();
        row.map(T::from_values).transpose()
    }
}

async fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let silence = |_| Error::Unreachable(format!("it was silent for {} s", patience.as_secs()));
    tokio::time::timeout(patience, work).await.map_err(silence)?
}
