//! Keys and enrolment tokens, by hash.

use super::value::{params, record};
use super::{Db, Result, changes};

record! {
    pub struct KeyRow {
        pub id: String,
        pub hash: String,
        pub collection: Option<String>,
        pub terms: String,
        pub created: i64,
        pub last_used: Option<i64>,
    }
}

record! {
    pub struct TokenRow {
        pub hash: String,
        /// The key that made it.
        pub issuer: String,
        pub collection: String,
        /// A name, since the subject need not exist yet.
        pub subject: String,
        pub expires: i64,
    }
}

record! {
    pub struct RevokedKeyRow {
        pub id: String,
        pub collection: Option<String>,
        pub terms: String,
        pub revoked: i64,
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<KeyRow>> {
    db.select("keys ORDER BY created, id", params![]).await
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<KeyRow>> {
    Ok(db.select("keys WHERE id = $1", params![id]).await?.pop())
}

/// An existing key gets the new hash, and loses the tokens that it made.
pub async fn put(db: &mut Db, row: KeyRow) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE issuer = $1", params![row.id.as_str()]).await?;
    db.execute("DELETE FROM checks WHERE issuer = $1", params![row.id.as_str()]).await?;
    db.insert("keys", vec![row], "ON CONFLICT (id) DO UPDATE SET hash = excluded.hash").await
}

pub async fn set_terms(db: &mut Db, id: &str, terms: &str) -> Result<()> {
    db.execute("UPDATE keys SET terms = $1 WHERE id = $2", params![terms, id]).await.map(drop)
}

pub async fn mark_used(db: &mut Db, id: &str, time: i64) -> Result<()> {
    let update = "UPDATE keys SET last_used = $1 WHERE id = $2 AND coalesce(last_used, 0) < $1";
    db.execute(update, params![time, id]).await.map(drop)
}

pub async fn revoked(db: &mut Db) -> Result<Vec<RevokedKeyRow>> {
    db.select("revoked_keys", params![]).await
}

/// Says whether there were any.
pub async fn forget_revoked_before(db: &mut Db, time: i64) -> Result<bool> {
    Ok(db.execute("DELETE FROM revoked_keys WHERE revoked < $1", params![time]).await? > 0)
}

pub async fn revoke(db: &mut Db, id: &str, now: i64) -> Result<()> {
    let keep_name = "INSERT INTO revoked_keys (id, collection, terms, revoked)
        SELECT id, collection, terms, $2 FROM keys WHERE id = $1 ON CONFLICT DO NOTHING";
    db.execute(keep_name, params![id, now]).await?;
    db.execute("DELETE FROM keys WHERE id = $1", params![id]).await?;
    changes::record_erasure(db, id).await
}

pub async fn insert_token(db: &mut Db, row: TokenRow) -> Result<()> {
    db.insert("tokens", vec![row], "").await
}

pub async fn token(db: &mut Db, hash: &str, now: i64) -> Result<Option<TokenRow>> {
    Ok(db.select("tokens WHERE hash = $1 AND expires > $2", params![hash, now]).await?.pop())
}

/// False if it is already spent.
pub async fn spend_token(db: &mut Db, hash: &str) -> Result<bool> {
    Ok(db.execute("DELETE FROM tokens WHERE hash = $1", params![hash]).await? == 1)
}

pub async fn expire_tokens(db: &mut Db, now: i64) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE expires <= $1", params![now]).await.map(drop)
}
