use super::rows::{self, row};
use super::{Db, Result, changes};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct WebhookRow {
    pub id: String,
    pub collection: String,
    pub terms: String,
    pub created: i64,
    pub last_change_sent: i64,
    pub last_decision_sent: i64,
    pub last_door_sent: i64,
}

/// Each has its own place in the events, so that nothing that is slow or being retried holds up a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Changes,
    Decisions,
    Doors,
}

pub async fn all(db: &mut Db) -> Result<Vec<WebhookRow>> {
    Ok(sqlx::query_as("SELECT * FROM webhooks ORDER BY id").fetch_all(db).await?)
}

pub async fn find(db: &mut Db, id: &str) -> Result<Option<WebhookRow>> {
    Ok(sqlx::query_as("SELECT * FROM webhooks WHERE id = $1").bind(id).fetch_optional(db).await?)
}

pub async fn insert(db: &mut Db, webhook: WebhookRow) -> Result<()> {
    let WebhookRow { id, collection, terms, created, last_change_sent, last_decision_sent, last_door_sent } = webhook;
    rows::insert(
        db,
        "webhooks",
        vec![row![id, collection, terms, created, last_change_sent, last_decision_sent, last_door_sent]],
    )
    .await
}

pub async fn advance(db: &mut Db, id: &str, lane: Lane, sent: i64) -> Result<()> {
    let statement = match lane {
        Lane::Changes => "UPDATE webhooks SET last_change_sent = $1 WHERE id = $2",
        Lane::Doors => "UPDATE webhooks SET last_door_sent = $1 WHERE id = $2",
        Lane::Decisions => "UPDATE webhooks SET last_decision_sent = $1 WHERE id = $2",
    };
    sqlx::query(statement).bind(sent).bind(id).execute(db).await?;
    Ok(())
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM webhooks WHERE id = $1").bind(id).execute(&mut *db).await?;
    changes::record_erasure(db, id).await
}
