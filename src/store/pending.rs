//! Pictures that wait for an admin's approval.

use super::value::{params, record};
use super::{Db, Result, changes};

record! {
    pub struct PendingRow {
        pub id: String,
        pub subject: String,
        /// The key that offered it, itself or through a token.
        pub key: String,
        pub digest: String,
        pub bounds: Option<String>,
        pub created: i64,
        pub place: String,
        pub png: Vec<u8>,
    }
}

record! {
    /// The same without its crop.
    pub struct PendingListing {
        pub id: String,
        pub subject: String,
        pub key: String,
        pub created: i64,
    }
}

/// Oldest first.
pub async fn page(db: &mut Db, collection: &str, after: &str, limit: usize) -> Result<Vec<PendingListing>> {
    let source = "pending_samples WHERE id > $2
        AND EXISTS (SELECT 1 FROM subjects WHERE subjects.id = subject AND collection = $1) ORDER BY id LIMIT $3";
    db.select(source, params![collection, after, limit as i64]).await
}

pub async fn of_subject(db: &mut Db, subject: &str) -> Result<Vec<PendingRow>> {
    db.select("pending_samples WHERE subject = $1 ORDER BY id", params![subject]).await
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<PendingRow>> {
    Ok(db.select("pending_samples WHERE id = $1", params![id]).await?.pop())
}

pub async fn insert(db: &mut Db, rows: Vec<PendingRow>) -> Result<()> {
    db.insert("pending_samples", rows, "").await
}

/// For one that has become a sample, under the same id.
pub async fn remove(db: &mut Db, id: &str) -> Result<()> {
    db.execute("DELETE FROM pending_samples WHERE id = $1", params![id]).await.map(drop)
}

pub async fn erase(db: &mut Db, id: &str) -> Result<()> {
    remove(db, id).await?;
    changes::record_erasure(db, id).await
}
