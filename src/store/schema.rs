//! The migrations. Never edit one that has been released.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::value::params;
use super::{Db, Error, Result};

/// The name, then the statements for SQLite and for PostgreSQL.
macro_rules! migration {
    ($file:literal) => {
        (
            $file,
            include_str!(concat!("../../migrations/sqlite/", $file, ".sql")),
            include_str!(concat!("../../migrations/postgres/", $file, ".sql")),
        )
    };
}

const MIGRATIONS: [(&str, &str, &str); 4] = [
    migration!("0001_schema"),
    migration!("0002_settings_and_approval"),
    migration!("0003_doors_and_checks"),
    migration!("0004_staff_and_visits"),
];
pub const LATEST: i64 = MIGRATIONS.len() as i64;

#[derive(Clone, Copy)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

/// The last migration applied, or 0. One that this release does not know is an error.
pub async fn version(db: &mut Db, dialect: Dialect) -> Result<i64> {
    let count_tables = match dialect {
        Dialect::Sqlite => "SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'",
        Dialect::Postgres => "SELECT count(to_regclass('_sqlx_migrations'))",
    };
    if db.one::<i64>(count_tables, params![]).await? == 0 {
        return Ok(0);
    }
    match db.one("SELECT coalesce(max(version), 0) FROM _sqlx_migrations", params![]).await? {
        known @ ..=LATEST => Ok(known),
        newer => Err(Error::Newer(newer)),
    }
}

pub async fn migrate(db: &mut Db, dialect: Dialect, schema: i64) -> Result<()> {
    let migration = |(version, (name, for_sqlite, for_postgres)): (i64, (&'static str, &str, &str))| {
        let text = match dialect {
            Dialect::Sqlite => for_sqlite,
            Dialect::Postgres => for_postgres,
        };
        // The checksum covers the line ends, which a checkout on Windows may have changed.
        let sql = AssertSqlSafe(text.replace("\r\n", "\n")).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    };
    db.migrate(&Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect()), schema).await
}
