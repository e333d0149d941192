//! Model files, and whose faces each learned from.

use super::value::{params, record};
use super::{Db, Result, changes};

record! {
    pub struct ModelRow {
        pub id: String,
        pub summary: String,
        /// The collection whose crops it learned from, while that exists.
        pub trained_on: Option<String>,
        pub created: i64,
        pub file: Vec<u8>,
    }
}

record! {
    /// A model without its file.
    pub struct ModelListing {
        pub id: String,
        pub summary: String,
        pub trained_on: Option<String>,
        pub created: i64,
        /// How many enrolled people it learned from.
        pub subjects: i64,
        /// How many of those have been erased since.
        pub erased_subjects: i64,
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<ModelListing>> {
    let source = "(SELECT id, summary, trained_on, created,
            (SELECT count(*) FROM model_subjects WHERE model = models.id) AS subjects,
            (SELECT count(*) FROM model_subjects WHERE model = models.id
                AND NOT EXISTS (SELECT 1 FROM subjects WHERE subjects.id = model_subjects.subject)) AS erased_subjects
        FROM models) AS listing ORDER BY created, id";
    db.select(source, params![]).await
}

pub async fn exists(db: &mut Db, id: &str) -> Result<bool> {
    Ok(db.one::<i64>("SELECT count(*) FROM models WHERE id = $1", params![id]).await? > 0)
}

pub async fn file(db: &mut Db, id: &str) -> Result<Option<Vec<u8>>> {
    db.optional("SELECT file FROM models WHERE id = $1", params![id]).await
}

pub async fn insert(db: &mut Db, model: ModelRow, learned_from: &[String]) -> Result<()> {
    let id = model.id.clone();
    db.insert("models", vec![model], "").await?;
    db.execute("DELETE FROM erasures WHERE id = $1", params![id.as_str()]).await?;
    let rows = learned_from.iter().map(|subject| params![id.as_str(), subject.as_str()]);
    db.insert_values("model_subjects", "model, subject", rows.collect(), "").await
}

/// The models that learned from a subject.
pub async fn holding(db: &mut Db, subject: &str) -> Result<Vec<String>> {
    db.all("SELECT model FROM model_subjects WHERE subject = $1 ORDER BY model", params![subject]).await
}

/// The subjects that a model learned from.
pub async fn subjects_of(db: &mut Db, model: &str) -> Result<Vec<String>> {
    db.all("SELECT subject FROM model_subjects WHERE model = $1", params![model]).await
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    db.execute("DELETE FROM models WHERE id = $1", params![id]).await?;
    changes::record_erasure(db, id).await
}
