//! Collections, and the latest training job of each.

use super::value::{params, record};
use super::{Db, Result};

record! {
    pub struct CollectionRow {
        pub name: String,
        pub model: String,
        pub created: i64,
        pub false_match_rate: f64,
        pub threshold: Option<f64>,
        pub keep_crops: bool,
        pub door_frames: i64,
        pub min_face: Option<i64>,
        pub learn: bool,
        /// Counts the changes to its settings and model.
        pub revision: i64,
    }
}

record! {
    pub struct TrainingRow {
        pub collection: String,
        pub job: String,
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<CollectionRow>> {
    db.select("collections WHERE is_deleted = 0 ORDER BY name", params![]).await
}

pub async fn find(db: &mut Db, name: &str) -> Result<Option<CollectionRow>> {
    Ok(db.select("collections WHERE is_deleted = 0 AND name = $1", params![name]).await?.pop())
}

pub async fn put(db: &mut Db, row: CollectionRow) -> Result<()> {
    let update = "ON CONFLICT (name) DO UPDATE SET model = excluded.model, revision = excluded.revision,
        false_match_rate = excluded.false_match_rate, threshold = excluded.threshold,
        keep_crops = excluded.keep_crops, door_frames = excluded.door_frames,
        min_face = excluded.min_face, learn = excluded.learn";
    db.insert("collections", vec![row], update).await
}

/// Hides a collection, and ends its keys, tokens, webhooks and training. [`erase_some`] does the rest.
pub async fn mark_deleted(db: &mut Db, name: &str, now: i64) -> Result<()> {
    let keep_names = "INSERT INTO revoked_keys (id, collection, terms, revoked)
        SELECT id, NULL, terms, $2 FROM keys WHERE collection = $1 ON CONFLICT DO NOTHING";
    db.execute(keep_names, params![name, now]).await?;
    let statements = [
        "UPDATE collections SET is_deleted = 1 WHERE name = $1",
        "INSERT INTO erasures (id) SELECT 'collection ' || name || ' ' || created FROM collections WHERE name = $1
         UNION ALL SELECT id FROM keys WHERE collection = $1 UNION ALL SELECT id FROM webhooks WHERE collection = $1
         UNION ALL SELECT id FROM doors WHERE collection = $1
         ON CONFLICT DO NOTHING",
        // A later collection of this name must not see them.
        "UPDATE revoked_keys SET collection = NULL WHERE collection = $1",
        "DELETE FROM doors WHERE collection = $1",
        "DELETE FROM checks WHERE collection = $1",
        "DELETE FROM tokens WHERE collection = $1",
        "DELETE FROM keys WHERE collection = $1",
        "DELETE FROM webhooks WHERE collection = $1",
        "DELETE FROM trainings WHERE collection = $1",
    ];
    db.execute_each(&statements, params![name]).await
}

/// The names of those that are hidden, and not yet gone.
pub async fn being_deleted(db: &mut Db) -> Result<Vec<String>> {
    db.all("SELECT name FROM collections WHERE is_deleted = 1", params![]).await
}

/// Erases some subjects of a hidden collection, and says whether it is now gone. With it go the models
/// trained on it that no other uses.
pub async fn erase_some(db: &mut Db, name: &str) -> Result<bool> {
    if !being_deleted(db).await?.iter().any(|hidden| hidden == name) {
        return Ok(true);
    }
    let some = "DELETE FROM subjects WHERE id IN (SELECT id FROM subjects WHERE collection = $1 LIMIT 1000)";
    if db.execute(some, params![name]).await? > 0 {
        return Ok(false);
    }
    let statements = [
        "DELETE FROM collections WHERE name = $1",
        "INSERT INTO erasures (id) SELECT id FROM models WHERE trained_on = $1 AND id NOT IN (SELECT model FROM collections)
         ON CONFLICT DO NOTHING",
        "DELETE FROM models WHERE trained_on = $1 AND id NOT IN (SELECT model FROM collections)",
        // A later collection of this name must not inherit them.
        "UPDATE models SET trained_on = NULL WHERE trained_on = $1",
    ];
    db.execute_each(&statements, params![name]).await?;
    Ok(true)
}

pub async fn trainings(db: &mut Db) -> Result<Vec<TrainingRow>> {
    db.select("trainings ORDER BY collection", params![]).await
}

pub async fn training(db: &mut Db, collection: &str) -> Result<Option<String>> {
    db.optional("SELECT job FROM trainings WHERE collection = $1", params![collection]).await
}

pub async fn put_training(db: &mut Db, row: TrainingRow) -> Result<()> {
    db.insert("trainings", vec![row], "ON CONFLICT (collection) DO UPDATE SET job = excluded.job").await
}
