//! The faces of visits, at doors that keep them for a few days.

use super::value::{params, record};
use super::{Db, Result};

record! {
    pub struct VisitCropRow {
        pub id: String,
        /// The door's id.
        pub door: String,
        pub collection: String,
        /// The subject whose erasure takes this crop with it.
        pub nearest: Option<String>,
        /// Whether the face is like enough to that subject to suggest it.
        pub resembles: bool,
        pub result: String,
        pub created: i64,
        pub place: String,
        pub png: Vec<u8>,
    }
}

record! {
    /// The same without its crop.
    pub struct VisitListing {
        pub id: String,
        pub door: String,
        pub nearest: Option<String>,
        pub resembles: bool,
        pub result: String,
        pub created: i64,
    }
}

pub struct Filter<'a> {
    pub collection: &'a str,
    pub only_refused: bool,
    /// Only ids below this one.
    pub before: Option<&'a str>,
}

/// Newest first.
pub async fn page(db: &mut Db, filter: Filter<'_>, limit: usize) -> Result<Vec<VisitListing>> {
    let source = "visit_crops WHERE collection = $1 AND ($2 = 0 OR result <> 'match') AND ($3 = '' OR id < $3)
        ORDER BY id DESC LIMIT $4";
    db.select(source, params![filter.collection, filter.only_refused, filter.before.unwrap_or(""), limit as i64]).await
}

pub async fn find(db: &mut Db, collection: &str, id: &str) -> Result<Option<VisitCropRow>> {
    Ok(db.select("visit_crops WHERE collection = $1 AND id = $2", params![collection, id]).await?.pop())
}

/// The visits at which this subject was recognised. One that only resembles it may show somebody else.
pub async fn of_subject(db: &mut Db, subject: &str) -> Result<Vec<VisitCropRow>> {
    let source = "visit_crops WHERE nearest = $1 AND result NOT IN ('no_match', 'ambiguous') ORDER BY id";
    db.select(source, params![subject]).await
}

pub async fn insert(db: &mut Db, row: VisitCropRow) -> Result<()> {
    db.insert("visit_crops", vec![row], "").await
}

pub async fn delete(db: &mut Db, id: &str) -> Result<()> {
    db.execute("DELETE FROM visit_crops WHERE id = $1", params![id]).await.map(drop)
}

/// The ids of the doors that have any.
pub async fn doors(db: &mut Db) -> Result<Vec<String>> {
    db.all("SELECT DISTINCT door FROM visit_crops", params![]).await
}

/// Keeps of a door's crops only the `most` newest from `time` on. Says whether any went.
pub async fn trim(db: &mut Db, door: &str, time: i64, most: i64) -> Result<bool> {
    let delete = "DELETE FROM visit_crops WHERE door = $1 AND id NOT IN
        (SELECT id FROM visit_crops WHERE door = $1 AND created >= $2 ORDER BY id DESC LIMIT $3)";
    Ok(db.execute(delete, params![door, time, most]).await? > 0)
}
