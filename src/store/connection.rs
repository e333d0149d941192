//! One connection to either database. This is the only file that runs a statement through sqlx, so
//! that its generic code is compiled once.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, PgConnection, Row, SqliteConnection, TypeInfo, ValueRef};

use super::error::{Error, Result};
use super::value::Value;

#[derive(Clone)]
pub enum Address {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

pub enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// The statement's text must hold nothing that a caller gave: that goes in `params`.
pub struct Statement {
    pub sql: String,
    /// None may be null, since PostgreSQL would need its type.
    pub params: Vec<Value>,
    /// Whether to keep it prepared, for the next time.
    pub is_frequent: bool,
}

macro_rules! bound {
    ($statement:expr) => {{
        let query = sqlx::query(AssertSqlSafe($statement.sql)).persistent($statement.is_frequent);
        $statement.params.into_iter().fold(query, |query, value| match value {
            Value::Null => query.bind(None::<String>),
            Value::Integer(integer) => query.bind(integer),
            Value::Real(real) => query.bind(real),
            Value::Text(text) => query.bind(text),
            Value::Blob(bytes) => query.bind(bytes),
        })
    }};
}

impl Connection {
    pub async fn open(address: &Address) -> Result<Self> {
        Ok(match address {
            Address::Sqlite(options) => Self::Sqlite(options.clone().disable_statement_logging().connect().await?),
            Address::Postgres(options) => Self::Postgres(options.clone().disable_statement_logging().connect().await?),
        })
    }

    /// Returns how many rows it changed.
    pub async fn execute(&mut self, statement: Statement) -> Result<u64> {
        Ok(match self {
            Self::Sqlite(connection) => bound!(statement).execute(connection).await?.rows_affected(),
            Self::Postgres(connection) => bound!(statement).execute(connection).await?.rows_affected(),
        })
    }

    /// Several statements, with no parameters.
    pub async fn script(&mut self, sql: &'static str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => _ = sqlx::Executor::execute(connection, sql).await?,
            Self::Postgres(connection) => _ = sqlx::Executor::execute(connection, sql).await?,
        }
        Ok(())
    }

    pub fn fetch(&mut self, statement: Statement) -> BoxStream<'_, Result<Vec<Value>>> {
        match self {
            Self::Sqlite(connection) => {
                bound!(statement).fetch(connection).map(|row| from_sqlite(&row?)).map_err(Error::from).boxed()
            }
            Self::Postgres(connection) => {
                bound!(statement).fetch(connection).map(|row| from_postgres(&row?)).map_err(Error::from).boxed()
            }
        }
    }

    pub async fn migrate(&mut self, migrator: &Migrator, schema: i64) -> Result<()> {
        let outcome = match self {
            Self::Sqlite(connection) => migrator.run_to(schema, connection).await,
            Self::Postgres(connection) => migrator.run_to(schema, connection).await,
        };
        outcome.map_err(|error| match error {
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            MigrateError::VersionMissing(schema) => Error::Newer(schema),
            error => Error::Failed(error.to_string()),
        })
    }

    pub async fn close(self) -> Result<()> {
        Ok(match self {
            Self::Sqlite(connection) => sqlx::Connection::close(connection).await,
            Self::Postgres(connection) => sqlx::Connection::close(connection).await,
        }?)
    }
}

fn from_sqlite(row: &SqliteRow) -> sqlx::Result<Vec<Value>> {
    let value = |column: usize| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Null,
            "TEXT" => Value::Text(row.try_get_unchecked(column)?),
            "BLOB" => Value::Blob(row.try_get_unchecked(column)?),
            "REAL" => Value::Real(row.try_get_unchecked(column)?),
            _ => Value::Integer(row.try_get_unchecked(column)?),
        })
    };
    (0..row.len()).map(value).collect()
}

fn from_postgres(row: &PgRow) -> sqlx::Result<Vec<Value>> {
    let value = |column: usize| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Null,
            "INT8" => Value::Integer(row.try_get_unchecked(column)?),
            "BYTEA" => Value::Blob(row.try_get_unchecked(column)?),
            "FLOAT8" => Value::Real(row.try_get_unchecked(column)?),
            _ => Value::Text(row.try_get(column)?),
        })
    };
    (0..row.len()).map(value).collect()
}
