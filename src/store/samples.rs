use futures_util::{Stream, TryStreamExt};

use super::rows::{self, row};
use super::subjects::Among;
use super::{Db, Error, Result, changes};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SampleRow {
    pub id: String,
    pub subject: String,
    /// Of what was sent, so that sending it again adds nothing.
    pub digest: String,
    pub bounds: Option<String>,
    pub created: i64,
    pub vector: Vec<u8>,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct CropRow {
    pub sample: String,
    pub place: String,
    pub png: Vec<u8>,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OwnedCrop {
    pub subject: String,
    #[sqlx(flatten)]
    pub crop: CropRow,
}

/// Each sample's subject and vector.
pub fn vectors<'a>(
    db: &'a mut Db,
    among: Among<'a>,
) -> impl Stream<Item = Result<(String, Vec<u8>)>> + Send + Unpin + 'a {
    let query = match among {
        Among::Everyone => sqlx::query_as("SELECT subject, vector FROM samples"),
        Among::Collection(name) => sqlx::query_as("SELECT subject, vector FROM samples WHERE subject IN (SELECT id FROM subjects WHERE collection = $1)").bind(name),
        Among::ChangedSince(name, seq) => sqlx::query_as(
            "SELECT subject, vector FROM samples WHERE subject IN (SELECT target FROM changes WHERE collection = $1 AND seq > $2)",
        ).bind(name).bind(seq),
    };
    query.fetch(db).map_err(Error::from)
}

/// Oldest first.
pub async fn of_subject(db: &mut Db, subject: &str) -> Result<Vec<SampleRow>> {
    Ok(sqlx::query_as("SELECT * FROM samples WHERE subject = $1 ORDER BY id").bind(subject).fetch_all(db).await?)
}

/// Each sample's id and digest.
pub async fn digests(db: &mut Db, subject: &str) -> Result<Vec<(String, String)>> {
    Ok(sqlx::query_as("SELECT id, digest FROM samples WHERE subject = $1").bind(subject).fetch_all(db).await?)
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<SampleRow>> {
    Ok(sqlx::query_as("SELECT * FROM samples WHERE id = $1").bind(id).fetch_optional(db).await?)
}

/// Each sample's id and its subject's name, by name.
pub async fn page(db: &mut Db, collection: &str, skip: usize, limit: usize) -> Result<Vec<(String, String)>> {
    let query = sqlx::query_as(
        "SELECT samples.id, name FROM subjects JOIN samples ON subject = subjects.id
         WHERE collection = $1 ORDER BY name, samples.id LIMIT $2 OFFSET $3",
    );
    Ok(query.bind(collection).bind(limit as i64).bind(skip as i64).fetch_all(db).await?)
}

pub async fn insert(db: &mut Db, samples: Vec<SampleRow>, crops: Vec<CropRow>) -> Result<()> {
    let of_sample =
        |SampleRow { id, subject, digest, bounds, created, vector }| row![id, subject, digest, bounds, created, vector];
    rows::insert(db, "samples", samples.into_iter().map(of_sample).collect()).await?;
    rows::insert(
        db,
        "crops",
        crops.into_iter().map(|CropRow { sample, place, png }| row![sample, place, png]).collect(),
    )
    .await
}

pub async fn set_vector(db: &mut Db, id: &str, vector: Vec<u8>) -> Result<()> {
    sqlx::query("UPDATE samples SET vector = $1 WHERE id = $2").bind(vector).bind(id).execute(db).await?;
    Ok(())
}

pub async fn erase(db: &mut Db, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM samples WHERE id = $1").bind(id).execute(&mut *db).await?;
    changes::record_erasure(db, id).await
}

pub async fn crop(db: &mut Db, sample: &str) -> Result<Option<OwnedCrop>> {
    let query =
        sqlx::query_as("SELECT subject, crops.* FROM crops JOIN samples ON sample = samples.id WHERE sample = $1");
    Ok(query.bind(sample).fetch_optional(db).await?)
}

/// The samples of a collection that have a crop, by subject.
pub async fn with_crops(db: &mut Db, collection: &str) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT sample FROM subjects JOIN samples ON subject = subjects.id JOIN crops ON sample = samples.id
         WHERE collection = $1 ORDER BY subject, sample",
    );
    Ok(query.bind(collection).fetch_all(db).await?)
}

/// How many subjects have a sample with no crop.
pub async fn stranded(db: &mut Db, collection: &str) -> Result<i64> {
    let query = sqlx::query_scalar(
        "SELECT count(DISTINCT subject) FROM subjects JOIN samples ON subject = subjects.id
         WHERE collection = $1 AND NOT EXISTS (SELECT 1 FROM crops WHERE sample = samples.id)",
    );
    Ok(query.bind(collection).fetch_one(db).await?)
}

pub async fn erase_crops(db: &mut Db, collection: &str) -> Result<()> {
    let statements = [
        "INSERT INTO erasures SELECT 'crop ' || sample FROM subjects JOIN samples ON subject = subjects.id
         JOIN crops ON sample = samples.id WHERE collection = $1",
        "INSERT INTO erasures VALUES ('crops of ' || $1) ON CONFLICT DO NOTHING",
        "DELETE FROM crops WHERE sample IN (SELECT samples.id FROM subjects JOIN samples ON subject = subjects.id WHERE collection = $1)",
    ];
    for statement in statements {
        sqlx::query(statement).bind(collection).execute(&mut *db).await?;
    }
    Ok(())
}

/// Undoes what `erase_crops` tells a restore about crops to come.
pub async fn allow_crops(db: &mut Db, collection: &str) -> Result<()> {
    sqlx::query("DELETE FROM erasures WHERE id = 'crops of ' || $1").bind(collection).execute(db).await?;
    Ok(())
}
