//! Sign-in checks.

use super::value::{params, record};
use super::{Db, Result};

record! {
    pub struct CheckRow {
        pub id: String,
        /// Of the browser's token.
        pub hash: String,
        /// The key that started it.
        pub issuer: String,
        pub collection: String,
        /// A name, since the subject need not exist yet.
        pub subject: String,
        pub purpose: String,
        pub nonce: Option<String>,
        pub expires: i64,
        /// When the first move was asked for.
        pub begun: Option<i64>,
        pub ended: Option<i64>,
        pub result: Option<String>,
    }
}

pub async fn insert(db: &mut Db, check: CheckRow) -> Result<()> {
    db.insert("checks", vec![check], "").await
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<CheckRow>> {
    Ok(db.select("checks WHERE id = $1", params![id]).await?.pop())
}

pub async fn by_hash(db: &mut Db, hash: &str) -> Result<Option<CheckRow>> {
    Ok(db.select("checks WHERE hash = $1", params![hash]).await?.pop())
}

/// False if it had begun already.
pub async fn begin(db: &mut Db, id: &str, now: i64) -> Result<bool> {
    Ok(db.execute("UPDATE checks SET begun = $1 WHERE id = $2 AND begun IS NULL", params![now, id]).await? == 1)
}

/// False if it had ended already.
pub async fn end(db: &mut Db, id: &str, result: &str, now: i64) -> Result<bool> {
    let update = "UPDATE checks SET ended = $1, result = $2 WHERE id = $3 AND ended IS NULL";
    Ok(db.execute(update, params![now, result, id]).await? == 1)
}

pub async fn forget_expired_before(db: &mut Db, time: i64) -> Result<()> {
    db.execute("DELETE FROM checks WHERE expires <= $1", params![time]).await.map(drop)
}
