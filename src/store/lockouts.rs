use super::rows::{self, row};
use super::{Db, Result};

/// Ordered so that the more severe state is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, sqlx::FromRow)]
pub struct Lockout {
    pub locked_until: i64,
    /// Locks since the last success.
    pub locks: i64,
    /// Counted failures since the last success or lock.
    pub failures: i64,
    pub last_failure: i64,
}

#[derive(sqlx::FromRow)]
pub struct LockoutRow {
    pub id: String,
    #[sqlx(flatten)]
    pub state: Lockout,
}

pub async fn all(db: &mut Db) -> Result<Vec<LockoutRow>> {
    Ok(sqlx::query_as("SELECT * FROM lockouts").fetch_all(db).await?)
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<Lockout>> {
    Ok(sqlx::query_as("SELECT * FROM lockouts WHERE id = $1").bind(id).fetch_optional(db).await?)
}

/// `None` clears it.
pub async fn set(db: &mut Db, id: &str, state: Option<Lockout>) -> Result<()> {
    sqlx::query("DELETE FROM lockouts WHERE id = $1").bind(id).execute(&mut *db).await?;
    let values =
        |Lockout { failures, locks, last_failure, locked_until }| row![id, failures, locks, last_failure, locked_until];
    rows::insert(db, "lockouts", state.into_iter().map(values).collect()).await
}

pub async fn forget_before(db: &mut Db, time: i64) -> Result<()> {
    sqlx::query("DELETE FROM lockouts WHERE last_failure < $1").bind(time).execute(db).await?;
    Ok(())
}
