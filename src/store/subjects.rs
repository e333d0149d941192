use futures_util::{Stream, TryStreamExt};

use super::rows::{self, row};
use super::{Db, Error, Result, changes};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SubjectRow {
    pub id: String,
    pub collection: String,
    pub name: String,
    pub access: Option<String>,
    pub expires: Option<i64>,
    pub created: i64,
    /// When `access` or `expires` last changed.
    pub access_changed: i64,
    pub metadata: String,
}

/// What a decision needs: the id, collection, name, access and expiry.
pub type Brief = (String, String, String, Option<String>, Option<i64>);

/// Which subjects to read into memory.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    /// In the order that they lie on disk, which is much the quickest.
    Everyone,
    Collection(&'a str),
    /// Those of a collection that the change log names after this entry.
    ChangedSince(&'a str, i64),
}

pub fn briefs<'a>(db: &'a mut Db, among: Among<'a>) -> impl Stream<Item = Result<Brief>> + Send + Unpin + 'a {
    let query = match among {
        Among::Everyone => sqlx::query_as("SELECT id, collection, name, access, expires FROM subjects"),
        Among::Collection(name) => {
            sqlx::query_as("SELECT id, collection, name, access, expires FROM subjects WHERE collection = $1")
                .bind(name)
        }
        Among::ChangedSince(name, seq) => sqlx::query_as(
            "SELECT id, collection, name, access, expires FROM subjects
             WHERE id IN (SELECT target FROM changes WHERE collection = $1 AND seq > $2)",
        )
        .bind(name)
        .bind(seq),
    };
    query.fetch(db).map_err(Error::from)
}

pub async fn find(db: &mut Db, collection: &str, name: &str) -> Result<Option<SubjectRow>> {
    let query = sqlx::query_as("SELECT * FROM subjects WHERE collection = $1 AND name = $2");
    Ok(query.bind(collection).bind(name).fetch_optional(db).await?)
}

/// By name. `search` is part of a name, with no regard to the case of ASCII letters.
pub async fn page(db: &mut Db, collection: &str, after: &str, search: &str, limit: usize) -> Result<Vec<SubjectRow>> {
    let query = sqlx::query_as(
        "SELECT * FROM subjects WHERE collection = $1 AND name > $2 AND lower(name) LIKE $3 ESCAPE '!' ORDER BY name LIMIT $4",
    );
    let pattern = format!("%{}%", search.to_ascii_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_"));
    Ok(query.bind(collection).bind(after).bind(pattern).bind(limit as i64).fetch_all(db).await?)
}

pub async fn expired(db: &mut Db, now: i64) -> Result<Vec<SubjectRow>> {
    Ok(sqlx::query_as("SELECT * FROM subjects WHERE expires <= $1 LIMIT 500").bind(now).fetch_all(db).await?)
}

pub async fn insert(db: &mut Db, subjects: Vec<SubjectRow>) -> Result<()> {
    rows::insert(db, "subjects", subjects.into_iter().map(values).collect()).await
}

pub async fn update(db: &mut Db, subject: SubjectRow) -> Result<()> {
    // A token for the old name would enroll a new subject, and outlive this one's erasure.
    let stale = "DELETE FROM tokens WHERE (collection, subject) IN (SELECT collection, name FROM subjects WHERE id = $1 AND name <> $2)";
    sqlx::query(stale).bind(&subject.id).bind(&subject.name).execute(&mut *db).await?;
    let update = "ON CONFLICT (id) DO UPDATE SET name = excluded.name, access = excluded.access,
        expires = excluded.expires, access_changed = excluded.access_changed, metadata = excluded.metadata";
    rows::insert_with(db, "subjects", vec![values(subject)], update).await
}

/// With its samples, crops, tokens and lockout.
pub async fn erase(db: &mut Db, id: &str) -> Result<()> {
    let statements = [
        "DELETE FROM tokens WHERE (collection, subject) IN (SELECT collection, name FROM subjects WHERE id = $1)",
        "DELETE FROM lockouts WHERE id = $1",
        "DELETE FROM subjects WHERE id = $1",
    ];
    for statement in statements {
        sqlx::query(statement).bind(id).execute(&mut *db).await?;
    }
    changes::record_erasure(db, id).await
}

/// Gives one subject's samples, and its place in trained models, to another.
pub async fn hand_over(db: &mut Db, from: &str, to: &str) -> Result<()> {
    let statements = [
        "UPDATE samples SET subject = $2 WHERE subject = $1",
        "UPDATE model_subjects SET subject = $2 WHERE subject = $1 AND model NOT IN (SELECT model FROM model_subjects WHERE subject = $2)",
        "DELETE FROM model_subjects WHERE subject = $1 AND subject <> $2",
    ];
    for statement in statements {
        sqlx::query(statement).bind(from).bind(to).execute(&mut *db).await?;
    }
    Ok(())
}

fn values(subject: SubjectRow) -> Vec<rows::Value> {
    let SubjectRow { id, collection, name, access, expires, created, access_changed, metadata } = subject;
    row![id, collection, name, access, expires, created, access_changed, metadata]
}
