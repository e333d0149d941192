//! Vectors under a collection's next model. See the table's comment in the migrations.

use super::samples::VectorRow;
use super::value::{Record, params, record};
use super::{Db, Result, Rows};

const MOVED_AT_ONCE: i64 = 250;
/// The vectors whose model has taken over.
const UNSETTLED: &str = "staged_vectors WHERE (collection, model) IN (SELECT name, model FROM collections) LIMIT $1";

record! {
    pub struct StagedRow {
        pub sample: String,
        pub model: String,
        pub collection: String,
        pub vector: Vec<u8>,
    }
}

/// The samples of a collection that have no vector under this model yet.
pub async fn missing(db: &mut Db, collection: &str, model: &str) -> Result<Vec<String>> {
    let select = "SELECT samples.id FROM subjects JOIN samples ON subject = subjects.id WHERE collection = $1
        AND NOT EXISTS (SELECT 1 FROM staged_vectors WHERE sample = samples.id AND model = $2)";
    db.all(select, params![collection, model]).await
}

/// Passes over a sample that was erased meanwhile.
pub async fn insert(db: &mut Db, row: StagedRow) -> Result<()> {
    let insert = "INSERT INTO staged_vectors (sample, model, collection, vector)
        SELECT id, $2, $3, $4 FROM samples WHERE id = $1 ON CONFLICT DO NOTHING";
    db.execute(insert, row.into_values()).await.map(drop)
}

/// As [`VectorRow`]s.
pub fn vectors<'a>(db: &'a mut Db, collection: &str, model: &str) -> Rows<'a> {
    let source = "(SELECT collection, subject, learned_from, staged.vector FROM staged_vectors AS staged
        JOIN samples ON sample = samples.id WHERE collection = $1 AND model = $2) AS staged";
    db.stream(&format!("SELECT {} FROM {source}", VectorRow::COLUMNS), params![collection, model])
}

pub async fn has_unsettled(db: &mut Db) -> Result<bool> {
    Ok(!db.select::<StagedRow>(UNSETTLED, params![1]).await?.is_empty())
}

/// Moves some of them to their samples.
pub async fn settle_some(db: &mut Db) -> Result<()> {
    let rows: Vec<StagedRow> = db.select(UNSETTLED, params![MOVED_AT_ONCE]).await?;
    for row in rows {
        db.execute("UPDATE samples SET vector = $1 WHERE id = $2", params![row.vector, row.sample.as_str()]).await?;
        // What a change that was given up had staged goes too.
        db.execute("DELETE FROM staged_vectors WHERE sample = $1", params![row.sample]).await?;
    }
    Ok(())
}
