//! Counts of failed verifications.

use super::value::{params, record};
use super::{Db, Result};

/// A claim's own row, and those of `CLAIM/KEY`. The character after the slash is the digit 0.
const OF_CLAIM: &str = "lockouts WHERE id = $1 OR (id > $1 || '/' AND id < $1 || '0')";

record! {
    pub struct LockoutRow {
        /// A claim, for what holds at every door; or a claim, a slash and a key's id.
        pub id: String,
        pub failures: i64,
        pub locks: i64,
        pub last_failure: i64,
        pub locked_until: i64,
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<LockoutRow>> {
    db.select("lockouts", params![]).await
}

pub async fn of_claim(db: &mut Db, claim: &str) -> Result<Vec<LockoutRow>> {
    db.select(OF_CLAIM, params![claim]).await
}

/// With no rows, it clears the claim.
pub async fn replace(db: &mut Db, claim: &str, rows: Vec<LockoutRow>) -> Result<()> {
    db.execute(&format!("DELETE FROM {OF_CLAIM}"), params![claim]).await?;
    db.insert("lockouts", rows, "").await
}

pub async fn forget_before(db: &mut Db, time: i64) -> Result<()> {
    db.execute("DELETE FROM lockouts WHERE last_failure < $1", params![time]).await.map(drop)
}
