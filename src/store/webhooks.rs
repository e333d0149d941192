//! Webhooks, each with how far its deliveries have got.

use super::value::{params, record};
use super::{Db, Result, changes};

record! {
    pub struct WebhookRow {
        pub id: String,
        pub collection: String,
        pub terms: String,
        pub created: i64,
        pub last_change_sent: i64,
        pub last_decision_sent: i64,
        pub last_door_sent: i64,
        pub last_notice_sent: i64,
        pub last_error: Option<String>,
        pub last_error_time: Option<i64>,
    }
}

/// Each kind of event has its own place in the trail, so that one being retried holds up no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Changes,
    Decisions,
    Doors,
    Notices,
}

impl WebhookRow {
    /// The id of the last event that a lane has dealt with.
    pub fn last_sent(&self, lane: Lane) -> i64 {
        match lane {
            Lane::Changes => self.last_change_sent,
            Lane::Decisions => self.last_decision_sent,
            Lane::Doors => self.last_door_sent,
            Lane::Notices => self.last_notice_sent,
        }
    }
}

pub async fn all(db: &mut Db) -> Result<Vec<WebhookRow>> {
    db.select("webhooks ORDER BY id", params![]).await
}

pub async fn insert(db: &mut Db, webhook: WebhookRow) -> Result<()> {
    db.insert("webhooks", vec![webhook], "").await
}

pub async fn advance(db: &mut Db, id: &str, lane: Lane, sent: i64) -> Result<()> {
    let column = match lane {
        Lane::Changes => "last_change_sent",
        Lane::Decisions => "last_decision_sent",
        Lane::Doors => "last_door_sent",
        Lane::Notices => "last_notice_sent",
    };
    let update = format!("UPDATE webhooks SET {column} = $1 WHERE id = $2 AND {column} < $1");
    db.execute(&update, params![sent, id]).await.map(drop)
}

pub async fn set_last_error(db: &mut Db, id: &str, error: &str, time: i64) -> Result<()> {
    let update = "UPDATE webhooks SET last_error = $1, last_error_time = $2 WHERE id = $3";
    db.execute(update, params![error, time, id]).await.map(drop)
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    db.execute("DELETE FROM webhooks WHERE id = $1", params![id]).await?;
    changes::record_erasure(db, id).await
}
