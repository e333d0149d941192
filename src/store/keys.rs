//! Keys and enrolment tokens, by hash.

use super::rows::{self, row};
use super::{Db, Result, changes};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct KeyRow {
    pub id: String,
    pub hash: String,
    pub collection: Option<String>,
    pub terms: String,
    pub created: i64,
    pub last_used: Option<i64>,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct TokenRow {
    pub hash: String,
    /// The key that made it.
    pub issuer: String,
    pub collection: String,
    /// A name, since the subject need not exist yet.
    pub subject: String,
    pub expires: i64,
}

pub async fn all(db: &mut Db) -> Result<Vec<KeyRow>> {
    Ok(sqlx::query_as("SELECT * FROM keys ORDER BY created, id").fetch_all(db).await?)
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<KeyRow>> {
    Ok(sqlx::query_as("SELECT * FROM keys WHERE id = $1").bind(id).fetch_optional(db).await?)
}

/// An existing key gets the new hash, and loses the tokens that it made.
pub async fn put(db: &mut Db, KeyRow { id, hash, collection, terms, created, last_used }: KeyRow) -> Result<()> {
    sqlx::query("DELETE FROM tokens WHERE issuer = $1").bind(&id).execute(&mut *db).await?;
    let key = row![id, hash, collection, terms, created, last_used];
    rows::insert_with(db, "keys", vec![key], "ON CONFLICT (id) DO UPDATE SET hash = excluded.hash").await
}

pub async fn mark_used(db: &mut Db, id: &str, time: i64) -> Result<()> {
    let query = sqlx::query("UPDATE keys SET last_used = $1 WHERE id = $2 AND coalesce(last_used, 0) < $1");
    query.bind(time).bind(id).execute(db).await?;
    Ok(())
}

pub async fn revoke(db: &mut Db, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM keys WHERE id = $1").bind(id).execute(&mut *db).await?;
    changes::record_erasure(db, id).await
}

pub async fn insert_token(
    db: &mut Db,
    TokenRow { hash, issuer, collection, subject, expires }: TokenRow,
) -> Result<()> {
    rows::insert(db, "tokens", vec![row![hash, issuer, collection, subject, expires]]).await
}

pub async fn token(db: &mut Db, hash: &str, now: i64) -> Result<Option<TokenRow>> {
    Ok(sqlx::query_as("SELECT * FROM tokens WHERE hash = $1 AND expires > $2")
        .bind(hash)
        .bind(now)
        .fetch_optional(db)
        .await?)
}

/// False if it is already spent.
pub async fn spend_token(db: &mut Db, hash: &str) -> Result<bool> {
    Ok(sqlx::query("DELETE FROM tokens WHERE hash = $1").bind(hash).execute(db).await?.rows_affected() == 1)
}

pub async fn expire_tokens(db: &mut Db, now: i64) -> Result<()> {
    sqlx::query("DELETE FROM tokens WHERE expires <= $1").bind(now).execute(db).await?;
    Ok(())
}
