use super::rows::{self, row};
use super::{Db, Result};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct CollectionRow {
    pub name: String,
    pub model: String,
    pub settings: String,
    pub created: i64,
}

pub async fn all(db: &mut Db) -> Result<Vec<CollectionRow>> {
    Ok(sqlx::query_as("SELECT * FROM collections ORDER BY name").fetch_all(db).await?)
}

pub async fn find(db: &mut Db, name: &str) -> Result<Option<CollectionRow>> {
    Ok(sqlx::query_as("SELECT * FROM collections WHERE name = $1").bind(name).fetch_optional(db).await?)
}

pub async fn put(db: &mut Db, CollectionRow { name, model, settings, created }: CollectionRow) -> Result<()> {
    let update = "ON CONFLICT (name) DO UPDATE SET model = excluded.model, settings = excluded.settings";
    rows::insert_with(db, "collections", vec![row![name, model, settings, created]], update).await
}

/// With its subjects, keys and webhooks, and the models trained on it that no other uses.
pub async fn delete(db: &mut Db, name: &str) -> Result<()> {
    let statements = [
        "INSERT INTO erasures SELECT id FROM subjects WHERE collection = $1
         UNION ALL SELECT id FROM keys WHERE collection = $1 UNION ALL SELECT id FROM webhooks WHERE collection = $1",
        "DELETE FROM collections WHERE name = $1",
        "INSERT INTO erasures SELECT id FROM models WHERE trained_on = $1 AND id NOT IN (SELECT model FROM collections)
         ON CONFLICT DO NOTHING",
        "DELETE FROM models WHERE trained_on = $1 AND id NOT IN (SELECT model FROM collections)",
        // A later collection of this name must not inherit them.
        "UPDATE models SET trained_on = NULL WHERE trained_on = $1",
    ];
    for statement in statements {
        sqlx::query(statement).bind(name).execute(&mut *db).await?;
    }
    Ok(())
}

/// The last training job of each collection that has had one.
pub async fn trainings(db: &mut Db) -> Result<Vec<(String, String)>> {
    Ok(sqlx::query_as("SELECT collection, job FROM trainings ORDER BY collection").fetch_all(db).await?)
}

pub async fn training(db: &mut Db, collection: &str) -> Result<Option<String>> {
    Ok(sqlx::query_scalar("SELECT job FROM trainings WHERE collection = $1")
        .bind(collection)
        .fetch_optional(db)
        .await?)
}

pub async fn put_training(db: &mut Db, collection: &str, job: String) -> Result<()> {
    rows::insert_with(
        db,
        "trainings",
        vec![row![collection, job]],
        "ON CONFLICT (collection) DO UPDATE SET job = excluded.job",
    )
    .await
}
