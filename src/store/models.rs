use super::rows::{self, row};
use super::{Db, Result, changes};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ModelRow {
    pub id: String,
    pub summary: String,
    /// The collection whose crops it learned from.
    pub trained_on: Option<String>,
    pub created: i64,
    /// How many of the people that it learned from have been erased since.
    pub erased_subjects: i64,
}

pub async fn all(db: &mut Db) -> Result<Vec<ModelRow>> {
    let query = "SELECT id, summary, trained_on, created, (
            SELECT count(*) FROM model_subjects WHERE model = models.id
            AND NOT EXISTS (SELECT 1 FROM subjects WHERE subjects.id = model_subjects.subject)
        ) AS erased_subjects FROM models ORDER BY created, id";
    Ok(sqlx::query_as(query).fetch_all(db).await?)
}

pub async fn exists(db: &mut Db, id: &str) -> Result<bool> {
    Ok(sqlx::query("SELECT id FROM models WHERE id = $1").bind(id).fetch_optional(db).await?.is_some())
}

pub async fn file(db: &mut Db, id: &str) -> Result<Option<Vec<u8>>> {
    Ok(sqlx::query_scalar("SELECT file FROM models WHERE id = $1").bind(id).fetch_optional(db).await?)
}

pub async fn insert(db: &mut Db, model: ModelRow, file: Vec<u8>, learned_from: &[String]) -> Result<()> {
    let id = model.id.as_str();
    rows::insert(db, "models", vec![row![id, model.summary, model.trained_on, model.created, file]]).await?;
    sqlx::query("DELETE FROM erasures WHERE id = $1").bind(id).execute(&mut *db).await?;
    rows::insert(db, "model_subjects", learned_from.iter().map(|subject| row![id, subject.as_str()]).collect()).await
}

pub async fn holding(db: &mut Db, subject: &str) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT model FROM model_subjects WHERE subject = $1 ORDER BY model")
        .bind(subject)
        .fetch_all(db)
        .await?)
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM models WHERE id = $1").bind(id).execute(&mut *db).await?;
    changes::record_erasure(db, id).await
}
